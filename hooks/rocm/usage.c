/*
 * The device's own figure. It is asked of HSA, which has no last error to disturb and no streams to capture.
 */
#include "hooks/rocm/rocm_hooks.h"

// HSA_AMD_AGENT_INFO_MEMORY_AVAIL. A runtime that is too old to know it answers with an error.
#define AGENT_INFO_MEMORY_AVAILABLE ((hsa_agent_info_t)0xa015)

struct inquiry {
    const struct instance *runtime;
    const struct device *device;
    uint64_t available;
    bool answered;
};

static hsa_status_t ask_agent(hsa_agent_t agent, void *data)
{
    struct inquiry *inquiry = data;
    if (!inquiry->answered && hsa_agent_is(inquiry->runtime, agent, inquiry->device))
        inquiry->answered = ASK(inquiry->runtime, hsa_agent_get_info, agent, AGENT_INFO_MEMORY_AVAILABLE,
                                &inquiry->available);
    return HSA_STATUS_SUCCESS;
}

bool rocm_measure(const struct device *device, uint64_t *used)
{
    struct inquiry inquiry = {.runtime = hsa_runtime.instances, .device = device};
    for (; inquiry.runtime && !inquiry.answered; inquiry.runtime = inquiry.runtime->next)
        (void)ASK(inquiry.runtime, hsa_iterate_agents, ask_agent, &inquiry);
    if (!inquiry.answered || inquiry.available > device->capacity)
        return false;
    *used = device->capacity - inquiry.available;
    return true;
}
