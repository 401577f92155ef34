/* What the driver gives a pool while that serves a request. */
#include "preload/supply.h"

THREAD_LOCAL bool supply_is_requested;
static THREAD_LOCAL struct pool_supply *receiver;

void recorder_begin_request(struct pool_supply *supply)
{
    receiver = supply;
    supply_is_requested = true;
}

void recorder_end_request(void)
{
    supply_is_requested = false;
}

bool supply_holds(const struct pool_supply *supply, uintptr_t address)
{
    for (size_t i = supply->count; i--;)
        if (address >= supply->ranges[i].start && address < supply->ranges[i].end)
            return true;
    return false;
}

void supply_see_range(uint64_t address, uint64_t size)
{
    if (!receiver)
        return;
    size_t count = receiver->count;
    if (count < SUPPLY_RANGES_MAX && !(count && receiver->ranges[count - 1].end == address)) {
        receiver->ranges[count].start = address;
        receiver->ranges[count].end = address + size;
        receiver->count = count + 1;
        return;
    }
    if (address < receiver->ranges[count - 1].start)
        receiver->ranges[count - 1].start = address;
    if (address + size > receiver->ranges[count - 1].end)
        receiver->ranges[count - 1].end = address + size;
}

void supply_see_allocation(struct call *call, int status, uint64_t address, uint64_t size,
                           enum gmt_memory memory)
{
    if (call->silent || (call->flags & (GMT_FLAG_NESTED | GMT_FLAG_INNER)))
        return;
    if (status)
        call->flags |= GMT_FLAG_BACKS_POOL;
    if (!receiver)
        return;
    receiver->device = call->device;
    receiver->memory = memory;
    if (!status && address && !(call->flags & GMT_FLAG_HANDLE))
        supply_see_range(address, size);
}
