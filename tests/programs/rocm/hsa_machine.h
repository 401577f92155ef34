/* Finding the agents and pools that a direct HSA program works with. */
#pragma once

#include "expect.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>

enum {
    MOST_GPUS = 64
};

/** An agent, and its coarse-grained pool. */
struct place {
    hsa_agent_t agent;
    hsa_amd_memory_pool_t pool;
};

struct machine {
    struct place host, gpus[MOST_GPUS];
    int gpu_count;
};

static inline hsa_status_t consider_pool(hsa_amd_memory_pool_t pool, void *result)
{
    hsa_amd_segment_t segment;
    uint32_t flags;
    CHECK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    if (segment != HSA_AMD_SEGMENT_GLOBAL)
        return HSA_STATUS_SUCCESS;
    CHECK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    if (!(flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED))
        return HSA_STATUS_SUCCESS;
    *(hsa_amd_memory_pool_t *)result = pool;
    return HSA_STATUS_INFO_BREAK;
}

static inline hsa_status_t consider_agent(hsa_agent_t agent, void *data)
{
    struct machine *machine = (struct machine *)data;
    struct place place = {agent, {0}};
    hsa_device_type_t type;
    CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (hsa_amd_agent_iterate_memory_pools(agent, consider_pool, &place.pool) != HSA_STATUS_INFO_BREAK)
        return HSA_STATUS_SUCCESS;

    if (type == HSA_DEVICE_TYPE_CPU && !machine->host.agent.handle)
        machine->host = place;
    if (type == HSA_DEVICE_TYPE_GPU && machine->gpu_count < MOST_GPUS)
        machine->gpus[machine->gpu_count++] = place;
    return HSA_STATUS_SUCCESS;
}

/** Start the runtime, which must have a GPU. */
static inline void start_hsa(struct machine *machine)
{
    memset(machine, 0, sizeof *machine);
    CHECK(hsa_init());
    CHECK(hsa_iterate_agents(consider_agent, machine));
    REQUIRE(machine->host.agent.handle && machine->gpu_count > 0);
}

static inline void await_zero(hsa_signal_t signal)
{
    while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                                     HSA_WAIT_STATE_BLOCKED) != 0)
        continue;
}
