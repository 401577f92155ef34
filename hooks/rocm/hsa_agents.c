/*
 * Which GPU an HSA pool or agent is. Handles are heap addresses that change when the runtime restarts, so the
 * agents are walked on each call, which takes no lock and costs little beside the call itself.
 */
#include "hooks/rocm/rocm_hooks.h"

struct search {
    const struct instance *runtime;
    uint64_t agent, pool; // One of them is wanted.
    int gpus;             // Passed so far.
    bool nested, found, is_gpu;
    uint64_t capacity;
};

static bool is_gpu(const struct instance *runtime, hsa_agent_t agent)
{
    hsa_device_type_t type;
    return ASK(runtime, hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type) &&
           type == HSA_DEVICE_TYPE_GPU;
}

static hsa_status_t visit_pool(hsa_amd_memory_pool_t pool, void *data)
{
    struct search *search = data;
    search->found |= pool.handle == search->pool;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t visit_agent(hsa_agent_t agent, void *data)
{
    struct search *search = data;
    if (search->found)
        return HSA_STATUS_SUCCESS;
    if (search->pool)
        (void)ASK(search->runtime, hsa_amd_agent_iterate_memory_pools, agent, visit_pool, search);
    else
        search->found = agent.handle == search->agent;
    search->is_gpu = is_gpu(search->runtime, agent);
    if (search->found)
        search->agent = agent.handle;
    else
        search->gpus += search->is_gpu;
    return HSA_STATUS_SUCCESS;
}

// A GPU's coarse and fine pools are the same memory, so its capacity is the largest and not the sum.
static hsa_status_t measure_pool(hsa_amd_memory_pool_t pool, void *data)
{
    struct search *search = data;
    size_t size;
    if (ASK(search->runtime, hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size) &&
        size > search->capacity)
        search->capacity = size;
    return HSA_STATUS_SUCCESS;
}

static void identify(struct device *device, const struct instance *runtime, hsa_agent_t agent)
{
    char uuid[64] = {0};
    uint32_t place, domain = 0;
    if (ASK(runtime, hsa_agent_get_info, agent, HSA_AMD_AGENT_INFO_UUID, uuid))
        rocm_set_uuid(device, uuid + strlen("GPU-"));
    if (ASK(runtime, hsa_agent_get_info, agent, HSA_AMD_AGENT_INFO_BDFID, &place)) {
        (void)ASK(runtime, hsa_agent_get_info, agent, HSA_AMD_AGENT_INFO_DOMAIN, &domain);
        char *end = stpcpy(put_number(device->pci, domain, 16, 4), ":");
        end = stpcpy(put_number(end, place >> 8 & 255, 16, 2), ":");
        put_number(stpcpy(put_number(end, place >> 3 & 31, 16, 2), "."), place & 7, 16, 1);
    }
}

// The partitions of a GPU can share its UUID or its PCI address, and some cards have no UUID.
bool rocm_same_gpu(const struct device *first, const struct device *second)
{
    bool has_uuid = *first->uuid && *second->uuid, has_pci = *first->pci && *second->pci;
    return (has_uuid || has_pci) && (!has_uuid || strcmp(first->uuid, second->uuid) == 0) &&
           (!has_pci || strcmp(first->pci, second->pci) == 0);
}

bool hsa_agent_is(const struct instance *runtime, hsa_agent_t agent, const struct device *device)
{
    struct device seen = {0};
    if (!is_gpu(runtime, agent))
        return false;
    identify(&seen, runtime, agent);
    return rocm_same_gpu(&seen, device);
}

static void describe(struct device *device, const void *source)
{
    struct search search = *(const struct search *)source;
    const struct instance *runtime = search.runtime;
    hsa_agent_t agent = {search.agent};

    // HIP numbers its devices its own way, so our count means nothing beneath it.
    device->ordinal = search.nested ? -1 : search.gpus;
    if (!ASK(runtime, hsa_agent_get_info, agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME, device->name) ||
        !*device->name)
        (void)ASK(runtime, hsa_agent_get_info, agent, HSA_AGENT_INFO_NAME, device->name);
    if (ASK(runtime, hsa_amd_agent_iterate_memory_pools, agent, measure_pool, &search))
        device->capacity = search.capacity;
    identify(device, runtime, agent);
    device->measure = rocm_measure;
}

static void find(struct call *call, struct search *search)
{
    KEEP_ERRNO;
    struct instance *runtime = route_of(call)->instance;
    search->runtime = runtime;
    search->nested = call->flags & GMT_FLAG_NESTED;
    if (!call->silent && ASK(runtime, hsa_iterate_agents, visit_agent, search) && search->found &&
        search->is_gpu)
        call->device = instance_device(runtime, 2 * search->gpus + search->nested, describe, search);
}

enum gmt_memory hsa_note_pool(struct call *call, uint64_t pool)
{
    struct search search = {.pool = pool};
    find(call, &search);
    return !search.found ? GMT_MEMORY_UNKNOWN : search.is_gpu ? GMT_MEMORY_DEVICE : GMT_MEMORY_PINNED;
}

enum gmt_side hsa_note_agent(struct call *call, hsa_agent_t agent)
{
    struct search search = {.agent = agent.handle};
    find(call, &search);
    return !search.found ? GMT_SIDE_UNKNOWN : search.is_gpu ? GMT_SIDE_DEVICE : GMT_SIDE_HOST;
}
