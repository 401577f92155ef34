/*
 * What HIP takes for itself. It gets all of its memory from HSA, so whatever it gets there and hands to the
 * program in no allocation is its own, and is recorded as an overhead of the HIP call that is open.
 *
 * Pools and graphs get their memory in the same way, and HIP says how much they reserve. Only what they have
 * taken beyond that is an overhead: memory that the program has freed, and that HIP has not given back.
 */
#pragma once

#include "hooks/hook.h"

/* For the HSA hooks. */

/** After the real call, which asked for @size bytes and got the address or handle @key. */
void own_allocated(struct call *call, int status, uint64_t key, uint64_t size, enum gmt_memory memory);

/** After the real call, which loaded @size bytes of code on its device. Any program's counts, not just HIP's.
 */
void own_loaded(struct call *call, int status, uint64_t executable, uint64_t size);

/** Before the real call that ends the address, handle or executable @key. */
void own_releasing(struct call *call, uint64_t key);

/* For the HIP hooks. */

/** Just before the real call: what HIP takes in it is of this @kind. */
void own_expect(const struct call *call, enum gmt_overhead kind);

/** Just after that real call. Gives whether it ran out of memory, which is now on record. */
bool own_conclude(struct call *call, int status);

/*
 * The hook of an allocation or of a graph's launch calls one of these two after the real call, to say which
 * of the memory that HSA gave out meanwhile is the program's.
 */

/** As call_allocated(). */
int hip_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory);

/** It backs a pool's new block of @size bytes of @memory, or with a @size of 0, any number of a graph's. */
void own_pool_grew(struct call *call, uint64_t size, enum gmt_memory memory);

/** Once the pools have been read: record what they hold beyond that. */
void own_compare_pools(struct call *call);

/** In its place, after a pool is destroyed. The trace has it reserve its memory until its last block goes. */
void own_pool_destroyed(struct call *call);
