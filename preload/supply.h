#pragma once

#include "preload/framework.h"

/** The calling thread's pool is serving a request. */
extern HIDDEN THREAD_LOCAL bool supply_is_requested;

/** While it is: the driver has answered @call, an allocation. A failure is marked as the pool's. */
void supply_see_allocation(struct call *call, int status, uint64_t address, uint64_t size,
                           enum gmt_memory memory);

/** While it is: the driver has mapped memory. */
void supply_see_range(uint64_t address, uint64_t size);
