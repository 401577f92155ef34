/* The vendor's structures for streams, events and graphs. The checks beside this file compare their layouts.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "mock/cuda/abi/device/structs.h"
#include "mock/cuda/abi/memory/structs.h"

/** An attribute of a stream or a kernel node. All but the priority are only kept and given back. */
struct mock_stream_attribute {
    union {
        int priority;
        uint64_t words[8];
    };
};

struct mock_event_share {
    uint64_t mark, process, unused[6];
};

struct mock_memory_operation {
    union {
        struct {
            unsigned operation;
            unsigned long long address;
            uint64_t value64;
            unsigned flags;
        } writeValue; // a wait has the same layout
        uint64_t pad[6];
    };
};

struct mock_edge {
    unsigned char from_port, to_port, type, reserved[5];
};

#define KERNEL_NODE_FIELDS                                                                  \
    struct function *func;                                                                  \
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes; \
    void **kernelParams, **extra;
struct mock_first_kernel_node {
    KERNEL_NODE_FIELDS
};
struct mock_kernel_node {
    KERNEL_NODE_FIELDS
    void *kern;
    struct context *ctx;
};

struct mock_runtime_kernel_node {
    void *func;
    struct mock_dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};

struct mock_fill_node {
    unsigned long long dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
};

struct mock_host_node {
    void (*fn)(void *);
    void *userData;
};

struct mock_allocation_node {
    union {
        struct mock_pool_properties poolProps;
        uint64_t room[11];
    };
    struct {
        struct mock_location location;
        unsigned flags;
    } * accessDescs;
    size_t accessDescCount, bytesize;
    unsigned long long dptr;
};

struct mock_operations_node {
    struct context *ctx;
    unsigned count;
    struct mock_memory_operation *paramArray;
    unsigned flags;
};

/** Any node. The runtime's differs from the driver's only in a kernel's function, and in a copy. */
struct mock_node {
    unsigned type;
    int reserved0[3];
    union {
        long long reserved1[29];
        struct mock_kernel_node kernel;
        struct {
            int flags, reserved;
            struct context *copyCtx;
            union {
                struct mock_copy_3d copyParams;
                struct mock_runtime_copy runtime;
            };
        } memcpy;
        struct mock_fill_node memset;
        struct mock_host_node host;
        struct {
            struct graph *graph;
            unsigned ownership;
        } graph;
        struct {
            struct event *event;
        } eventRecord; // a wait has the same layout
        struct mock_allocation_node alloc;
        struct {
            unsigned long long dptr;
        } free;
        struct mock_operations_node memOp;
        struct {
            uint64_t handle;
            unsigned type, size;
            struct graph **phGraph_out;
        } conditional;
    };
    long long reserved2;
};

struct mock_instantiation {
    uint64_t flags;
    struct stream *hUploadStream;
    struct node *hErrNode_out;
    unsigned result_out;
};

struct mock_update_result {
    unsigned result;
    struct node *errorNode, *errorFromNode;
};
