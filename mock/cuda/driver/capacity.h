/*
 * How device memory takes a GPU's capacity. The plain mock counts exact bytes. A card gives out pages of 2
 * MiB: a smaller block is packed into one in steps of 512 bytes, and a page goes back with its last block.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Where a block was packed. All zero for one that was not. */
struct placement {
    struct shared_page *page;
    unsigned first_step;
};

/** What a pool or a device's graphs reserve to hold @size bytes. */
uint64_t capacity_whole_steps(uint64_t size);

/** Take just @size bytes of @gpu, or nothing. mock_gpu_give_back() undoes it. */
bool capacity_take(int gpu, uint64_t size);

/** Take what a block of @size bytes needs of @gpu, or nothing. These two may take the driver's lock. */
bool capacity_place(int gpu, size_t size, struct placement *result);
void capacity_vacate(int gpu, size_t size, struct placement placement);
