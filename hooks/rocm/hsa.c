/* The HSA runtime's allocations and copies. */
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hsa_runtime

// HIP also calls HSA from functions that we do not wrap, from its own threads, and at exit.
static void enter(struct call *call)
{
    call->owner = (uintptr_t)route_of(call)->instance;
    hsa_note_unified_memory(route_of(call)->instance);
    if (library_holds(&hip_runtime, call->caller))
        call->flags |= GMT_FLAG_NESTED;
}

static int missing(void)
{
    return HSA_STATUS_ERROR;
}

struct library hsa_runtime = {
    .prefix = "libhsa-runtime64",
    .level = LEVEL_BENEATH,
    .per_caller = true,
    .missing = missing,
    .left_out = &rocm_left_out,
    .queries = (const char *const[]){HSA_QUERIES(QUERY_NAME) HSA_VALUE_QUERIES(QUERY_NAME) NULL},
    .enter = enter,
    .timing = &hsa_timing,
};

static int allocated(struct call *call, int status, uint64_t address, size_t size, enum gmt_memory memory)
{
    call_allocated(call, status, address, size, memory);
    own_allocated(call, status, address, size, memory);
    return status;
}

static int allocate_from_pool(struct call *call, hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                              void **address)
{
    enum gmt_memory memory = hsa_note_pool(call, pool.handle);
    int status = REAL(call, hsa_amd_memory_pool_allocate)(pool, size, flags, address);
    return allocated(call, status, RESULT(status, address), size, memory);
}

// A region has the handle of its pool.
static int allocate_from_region(struct call *call, hsa_region_t region, size_t size, void **address)
{
    enum gmt_memory memory = hsa_note_pool(call, region.handle);
    int status = REAL(call, hsa_memory_allocate)(region, size, address);
    return allocated(call, status, RESULT(status, address), size, memory);
}

static int free_any(struct call *call, void *address)
{
    own_releasing(call, (uintptr_t)address);
    call_freeing(call, (uintptr_t)address);
    return REAL(call, hsa_memory_free)(address);
}

static int copy(struct call *call, void *to, const void *from, size_t size)
{
    return call_copied(call, REAL(call, hsa_memory_copy)(to, from, size), (uintptr_t)from, (uintptr_t)to,
                       size, 0);
}

/** Between two GPUs, the copy is the source's. */
static unsigned note_agents(struct call *call, hsa_agent_t from, hsa_agent_t to)
{
    enum gmt_side destination = hsa_note_agent(call, to), source = hsa_note_agent(call, from);
    return GMT_SIDES(source, destination);
}

static int copy_async(struct call *call, void *to, hsa_agent_t to_agent, const void *from,
                      hsa_agent_t from_agent, size_t size, uint32_t wait_count, const hsa_signal_t *waits,
                      hsa_signal_t done)
{
    unsigned sides = note_agents(call, from_agent, to_agent);
    if (recorder_times_copies)
        hsa_time_copy(call, done);
    int status =
        REAL(call, hsa_amd_memory_async_copy)(to, to_agent, from, from_agent, size, wait_count, waits, done);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, sides);
}

static int copy_on_engine(struct call *call, void *to, hsa_agent_t to_agent, const void *from,
                          hsa_agent_t from_agent, size_t size, uint32_t wait_count, const hsa_signal_t *waits,
                          hsa_signal_t done, hsa_amd_sdma_engine_id_t engine, bool force)
{
    unsigned sides = note_agents(call, from_agent, to_agent);
    if (recorder_times_copies)
        hsa_time_copy(call, done);
    int status = REAL(call, hsa_amd_memory_async_copy_on_engine)(to, to_agent, from, from_agent, size,
                                                                 wait_count, waits, done, engine, force);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, sides);
}

static uint64_t corner_of(const hsa_pitched_ptr_t *memory, const hsa_dim3_t *corner)
{
    return memory && corner
               ? (uintptr_t)memory->base + corner->x + corner->y * memory->pitch + corner->z * memory->slice
               : 0;
}

// The directions are numbered like HIP's kinds.
static int copy_box(struct call *call, const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_corner,
                    const hsa_pitched_ptr_t *from, const hsa_dim3_t *from_corner, const hsa_dim3_t *range,
                    hsa_agent_t agent, hsa_amd_copy_direction_t direction, uint32_t wait_count,
                    const hsa_signal_t *waits, hsa_signal_t done)
{
    hsa_note_agent(call, agent);
    if (recorder_times_copies)
        hsa_time_copy(call, done);
    int status = REAL(call, hsa_amd_memory_async_copy_rect)(to, to_corner, from, from_corner, range, agent,
                                                            direction, wait_count, waits, done);
    return call_copied(call, status, corner_of(from, from_corner), corner_of(to, to_corner),
                       range ? box_size(range->x, range->y, range->z) : 0, sides_of_kind(direction));
}

static hsa_status_t ignore_agent(hsa_agent_t agent, void *data)
{
    (void)agent;
    (void)data;
    return HSA_STATUS_SUCCESS;
}

// The runtime counts its users. Only when the last has gone does it free everything, and stop answering.
static int shut_down(struct call *call)
{
    if (recorder_times_copies)
        timer_empty(call->owner);
    int status = REAL(call, hsa_shut_down)();
    call->flags |= GMT_FLAG_CLOSING;
    KEEP_ERRNO;
    if (!status && call->owner && !recorder_is_idle() &&
        !ASK(route_of(call)->instance, hsa_iterate_agents, ignore_agent, NULL))
        call_tearing_down(call);
    return status;
}

HSA_RUNTIME_HOOKS(DEFINE_VOID_HOOK)
HSA_UNSEEN_HOOKS(DEFINE_FORWARDING_HOOK)
HSA_7_UNSEEN_HOOKS(DEFINE_FORWARDING_HOOK)
HSA_HOOKS(DEFINE_HOOK)
HSA_NEWER_HOOKS(DEFINE_HOOK)
