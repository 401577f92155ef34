/*
 * Stream-ordered pools. What a pool reserves comes from its own attribute. Asking about a pool that another
 * thread has destroyed would crash, so a pool leaves the table before its end, and none enters it meanwhile.
 */
#pragma once

#include "hooks/hook.h"

/** Asks the vendor what the pool @handle reserves, and gives whether it answered. */
typedef bool pool_reader(struct call *call, void *handle, uint64_t *reserved);

struct pool {
    void *_Atomic handle; // NULL if the place is free.
    struct instance *_Atomic instance;
    struct device *_Atomic device;
    _Atomic enum gmt_memory memory;
    pool_reader
        *_Atomic own_reader; // For the pool of a device's graphs, which has no handle of the vendor's.

    _Atomic uint64_t reserved; // As last recorded.
    _Atomic unsigned requests; // For a new reading. Whoever makes the first serves them all.
    const struct call *_Atomic ender;
    void *ended_handle; // With `ended_reserved`, what to put back if the ender fails.
    uint64_t ended_reserved;
};

/** Take this before a call from which a pool's handle will be learned. */
uint64_t pools_era(void);

/** In place of an era, where the program itself names the pool and so must keep it alive during the call. */
#define POOL_IS_HELD UINT64_MAX

struct pool *pool_find(const void *handle);

/** Follow a pool of the call's device. NULL if there is no room, or if any pool may have ended since @era. */
struct pool *pool_follow(const struct call *call, void *handle, enum gmt_memory memory, uint64_t era);

/** Record what has changed in the pools that hold memory, and last in @grown, which may be NULL. */
void pools_refresh(struct call *call, pool_reader *read, struct pool *grown);

/** Record what has changed in one pool that has a reader of its own. */
void pool_refresh(struct call *call, struct pool *pool);

/** What the pools last reserved on the GPUs that @is_same takes for @device. */
uint64_t pools_reserved(const struct device *device,
                        bool (*is_same)(const struct device *, const struct device *));

/** As call_allocated(), for a block of @pool. With no pool to follow, the block counts as reserved itself. */
int pool_allocated(struct call *call, int status, uint64_t address, uint64_t size, const struct pool *pool);

/** Call these around a real call that ends the pool @handle, or every pool of @device. Either may be NULL. */
void pools_ending(struct call *call, const void *handle, const struct device *device);
int pools_ended(struct call *call, int status);
