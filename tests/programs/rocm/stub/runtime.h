/* The part of HIP 7.2 that the stub has. The types follow AMD's published driver_types.h. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    INVALID_VALUE = 1,
    INVALID_DEVICE = 101,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    RELAXED = 2,
    MANAGED = 2,
    UP = 1,
    DOWN = 2,
    GPUS = 2,
    IMPORTED_SIZE = 9000
};

#define CAPTURING_STREAM ((void *)0x100)

struct triple {
    size_t x, y, z;
};
struct pitched {
    void *base;
    size_t pitch, width, rows;
};
struct location {
    int type, id;
};
struct pool_properties {
    int type, handle_types;
    struct location location;
};
struct channels {
    int bits[4], kind;
};
struct array_shape {
    struct triple extent;
    int format;
    unsigned channels, flags;
};

struct peer_copy {
    struct {
        void *array;
        struct triple corner;
        struct pitched memory;
        int device;
    } from, to;
    struct triple extent;
};

struct operand {
    int type; // 1 pointer, 2 array
    union {
        struct {
            void *address;
            size_t row, layer;
            struct location hint;
        } pointer;
        struct {
            void *handle;
            struct triple corner;
        } array;
    };
};

struct box_copy {
    struct operand from, to;
    struct triple extent;
    int order;
    unsigned flags;
};

// clang-format off
/* These only look at their first argument: they fail if it is 0. */
#define IDLE_FUNCTIONS(X) \
    X(hipFreeMipmappedArray, void *first) \
    X(hipMipmappedArrayDestroy, void *first) \
    X(hipMemcpy3DPeer, struct peer_copy *first) \
    X(hipMemcpy3DPeerAsync, struct peer_copy *first, void *stream) \
    X(hipMemcpyBatchAsync, void **first, void **from, size_t *sizes, size_t count, void *attributes, size_t *starts, size_t attribute_count, size_t *failed, void *stream) \
    X(hipMemcpy3DBatchAsync, size_t first, struct box_copy *copies, size_t *failed, unsigned long long flags, void *stream) \
    X(hipMemcpyToSymbol, const void *first, const void *from, size_t size, size_t offset, int kind) \
    X(hipMemcpyToSymbol_spt, const void *first, const void *from, size_t size, size_t offset, int kind) \
    X(hipMemcpyToSymbolAsync, const void *first, const void *from, size_t size, size_t offset, int kind, void *stream) \
    X(hipMemcpyToSymbolAsync_spt, const void *first, const void *from, size_t size, size_t offset, int kind, void *stream) \
    X(hipMemcpyFromSymbol, void *first, const void *symbol, size_t size, size_t offset, int kind) \
    X(hipMemcpyFromSymbol_spt, void *first, const void *symbol, size_t size, size_t offset, int kind) \
    X(hipMemcpyFromSymbolAsync, void *first, const void *symbol, size_t size, size_t offset, int kind, void *stream) \
    X(hipMemcpyFromSymbolAsync_spt, void *first, const void *symbol, size_t size, size_t offset, int kind, void *stream) \
    X(hipMemPrefetchAsync, const void *first, size_t size, int device, void *stream) \
    X(hipMemPrefetchAsync_v2, const void *first, size_t size, struct location location, unsigned flags, void *stream) \
    X(hipGraphNodeSetParams, void *first, void *parameters) \
    X(hipHostRegister, void *first, size_t size, unsigned flags) \
    X(hipEventRecord, void *first, void *stream) \
    X(hipMemPoolTrimTo, void *first, size_t kept) \
    X(hipMemAdvise, const void *first) \
    X(hipMemcpyOfTheFuture, void *first)

/* These hand out an address that nothing is behind. */
#define GIVING_FUNCTIONS(X) \
    X(hipMalloc, void **result, size_t size) \
    X(hipMemPoolCreate, void **result, const struct pool_properties *properties) \
    X(hipMallocFromPoolAsync, void **result, size_t size, void *pool, void *stream) \
    X(hipMallocMipmappedArray, void **result, const struct channels *channels, struct triple extent, unsigned levels, unsigned flags) \
    X(hipMipmappedArrayCreate, void **result, struct array_shape *shape, unsigned levels) \
    X(hipGetMipmappedArrayLevel, void **result, void *levels, unsigned level) \
    X(hipMipmappedArrayGetLevel, void **result, void *levels, unsigned level) \
    X(hipHostGetDevicePointer, void **result, void *host, unsigned flags) \
    X(hipEventCreateWithFlags, void **result, unsigned flags) \
    X(hipMemPoolImportPointer, void **result, void *pool, void *shared) \
    X(hipExternalMemoryGetMappedBuffer, void **result, void *memory, const unsigned long long *offset_and_size)

#define LOOKUP_FUNCTIONS(X) \
    X(hipGetProcAddress, const char *name, void **result, int version, uint64_t flags, int *found) \
    X(hipGetProcAddress_spt, const char *name, void **result, int version, uint64_t flags, int *found) \
    X(hipGetDriverEntryPoint, const char *name, void **result, unsigned long long flags, int *found) \
    X(hipGetDriverEntryPoint_spt, const char *name, void **result, unsigned long long flags, int *found)
// clang-format on

#define DECLARE(name, ...) int name(__VA_ARGS__);
IDLE_FUNCTIONS(DECLARE)
GIVING_FUNCTIONS(DECLARE)
LOOKUP_FUNCTIONS(DECLARE)

int hipGetLastError(void);
int hipExtGetLastError(void);
int hipPeekAtLastError(void);
int hipMemPoolGetAttribute(void *pool, int attribute, void *value);
int hipRuntimeGetVersion(int *version);
int hipGetDeviceCount(int *count);
int hipGetDevice(int *device);
int hipSetDevice(int device);
int hipGetStreamDeviceId(void *stream);
int hipStreamBeginCapture(void *stream, int mode);
int hipStreamEndCapture(void *stream, void **graph);
int hipThreadExchangeStreamCaptureMode(int *mode);
int hipStreamIsCapturing(void *stream, int *status);
int hipMemGetAddressRange(void **base, size_t *size, void *address);
int hipStreamGetCaptureInfo_v2(void *stream, int *status, void *id, void *graph, void ***nodes,
                               size_t *count);
int hipMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream);
int hipEventElapsedTime(float *milliseconds, void *start, void *stop);
int hipDeviceGetPCIBusId(char *text, int size, int device);
int hipMemCreate(uint64_t *handle, size_t size, const struct pool_properties *properties,
                 unsigned long long flags);
