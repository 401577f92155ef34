/* The memory that the driver knows, and who pays for it. A new block reads as zeros. */
#pragma once

#include <stdbool.h>

#include "mock/cuda/common.h"
#include "mock/cuda/driver/capacity.h"

enum memory_kind {
    MEMORY_NONE,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_KINDS
};

/** Which calls made a region, and so which may free it. */
enum origin {
    FROM_ALLOCATION,
    FROM_POOL,
    FROM_GRAPH,
    FROM_ARRAY,
    FROM_MODULE,
    FROM_REGISTRATION,
    FROM_MAPPING,
    FROM_IPC
};

/** A range of addresses that the driver knows. */
struct region {
    char *start;
    size_t size;
    enum memory_kind kind;
    CUdevice device;
    CUcontext owner; // the context that it dies with, or NULL
    enum origin origin;
    bool imported;              // someone else's: it takes no capacity, and is not in the books
    bool aliased;               // other addresses may show the same pages
    bool synchronous;           // CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
    unsigned char host_flags;   // what pinned memory was asked for with
    void *holder;               // its pool, graph block, array or mapping
    unsigned long long id;      // 0 until the program asks
    struct advice *advice;      // on managed memory, or NULL; the heap frees it
    struct placement placement; // set by books_charge()
};

/** Allocate what @wanted describes, and set its start. */
CUresult memory_allocate(struct region *wanted);
/** What cuMemAlloc and its kin do: allocate in the current context. */
CUresult memory_allocate_plain(CUdeviceptr *address, size_t size, enum memory_kind kind, unsigned host_flags);
/** Undo memory_allocate(). */
CUresult memory_free(const struct region *region);
/** Whether the driver knows @pointer. If not, @result is all zero. */
bool memory_find(const void *pointer, struct region *result);
/** The driver's own record for @pointer, or NULL. The caller holds the driver's lock. */
struct region *memory_record(const void *pointer);
/** Whether the driver knows all @size bytes at @pointer: in one region, or in mappings that adjoin. */
bool memory_covers(const char *pointer, size_t size);
/** Make @size bytes at @start read as zeros, and touch no page that was never written. */
void memory_clear(char *start, size_t size);
/** The same, for a part of @region. */
void region_clear(const struct region *region, char *start, size_t size);
/** What cuMemFree does, to device or managed memory of any origin. */
CUresult memory_free_device(const void *start);
void memory_free_owned(CUcontext owner);
/** The kind and device that a location in a program's request stands for. */
CUresult memory_locate(CUmemLocation location, struct region *result);

/** Count @region against its device's capacity, if it lives there, and enter it in the books. */
CUresult books_charge(struct region *region);
void books_refund(const struct region *region);

/** Undo what @owner registered from @start up to @end. The caller holds the driver's lock. */
void pinned_unregister_owned(CUcontext owner, CUdeviceptr start, CUdeviceptr end);

CUresult pool_free(const struct region *region);
/** Let each pool give back what it holds beyond its threshold, as it does whenever the program waits. */
void pools_release(void);
