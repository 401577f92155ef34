// What the memory pools say of themselves. Regions, the older interface, have the same handles.
#include "agent.h"

#include "mock/machine.h"

enum {
    POOL_INFO_LOCATION = 17,
    POOL_INFO_RECOMMENDED_GRANULE = 18,
};

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t handle,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *),
                                                void *data)
{
    if (!runtime_is_up())
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    const struct agent *agent = agent_from(handle);
    if (!agent)
        return HSA_STATUS_ERROR_INVALID_AGENT;

    hsa_status_t status = callback ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (int i = 0; i < POOLS_PER_AGENT && status == HSA_STATUS_SUCCESS; i++)
        status = callback((hsa_amd_memory_pool_t){(uintptr_t)&agent->pools[i]}, data);
    return status;
}

// As on real hardware, a GPU lists the host's regions after its own.
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t handle, hsa_status_t (*callback)(hsa_region_t, void *),
                                       void *data)
{
    if (!runtime_is_up())
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    const struct agent *agent = agent_from(handle);
    if (!agent)
        return HSA_STATUS_ERROR_INVALID_AGENT;

    hsa_status_t status = callback ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (int i = 0; i < POOLS_PER_AGENT && status == HSA_STATUS_SUCCESS; i++)
        status = callback((hsa_region_t){(uintptr_t)&agent->pools[i]}, data);
    if (status == HSA_STATUS_SUCCESS && agent_is_gpu(agent))
        return hsa_agent_iterate_regions(agent_handle(agent_cpu()), callback, data);
    return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle, hsa_amd_memory_pool_info_t attribute,
                                          void *value)
{
    const struct pool *pool = pool_from(handle.handle);
    if (!pool)
        return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    bool global = pool->segment == HSA_AMD_SEGMENT_GLOBAL;

    switch ((int)attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return ANSWER(value, hsa_amd_segment_t, pool->segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return ANSWER(value, uint32_t, pool->flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return ANSWER(value, size_t, global ? pool->owner->capacity : (size_t)mock_card()->shared_per_block);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
        return ANSWER(value, size_t, global ? pool->owner->capacity : 0);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
        return ANSWER(value, bool, global);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    case POOL_INFO_RECOMMENDED_GRANULE:
        return ANSWER(value, size_t, global ? GRANULE : 0);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
        return ANSWER(value, bool, !agent_is_gpu(pool->owner));
    case POOL_INFO_LOCATION:
        return ANSWER(value, uint32_t, agent_is_gpu(pool->owner));
    default:
        return refuse_attribute(__func__, attribute);
    }
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value)
{
    const struct pool *pool = pool_from(region.handle);
    if (!pool)
        return HSA_STATUS_ERROR_INVALID_REGION;
    if ((int)attribute == HSA_AMD_REGION_INFO_HOST_ACCESSIBLE)
        return ANSWER(value, bool, !agent_is_gpu(pool->owner));

    // Every other attribute has the same number in both interfaces.
    hsa_amd_memory_pool_info_t same = attribute == HSA_REGION_INFO_ALLOC_MAX_SIZE
                                          ? HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE
                                          : (hsa_amd_memory_pool_info_t)attribute;
    return hsa_amd_memory_pool_get_info((hsa_amd_memory_pool_t){region.handle}, same, value);
}

static hsa_amd_memory_pool_access_t access_of(const struct agent *agent, const struct pool *pool)
{
    if (pool->owner == agent)
        return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
    // The cards have a large BAR, so HIP keeps kernels' arguments in their memory, and copies small blocks
    // itself. The GPU that is no card has none, and so every copy passes through HSA.
    if ((!agent_is_gpu(agent) && !mock_is_card()) || pool->segment != HSA_AMD_SEGMENT_GLOBAL)
        return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent_id, hsa_amd_memory_pool_t pool_id,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value)
{
    const struct agent *agent = agent_from(agent_id);
    const struct pool *pool = pool_from(pool_id.handle);
    if (!agent)
        return HSA_STATUS_ERROR_INVALID_AGENT;
    if (!pool)
        return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;

    switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        return ANSWER(value, hsa_amd_memory_pool_access_t, access_of(agent, pool));
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
        return ANSWER(value, uint32_t, pool->owner != agent);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        return ANSWER(value, hsa_amd_memory_pool_link_info_t, .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                      .atomic_support_32bit = true, .atomic_support_64bit = true, .numa_distance = 20);
    default:
        return refuse_attribute(__func__, attribute);
    }
}

// AMD's runtime migrates between no two pools either.
hsa_status_t hsa_amd_memory_pool_can_migrate(hsa_amd_memory_pool_t from, hsa_amd_memory_pool_t to,
                                             bool *result)
{
    return ANSWER(result, bool, false);
}
