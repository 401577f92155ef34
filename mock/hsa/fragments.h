/*
 * A GPU's memory as ROCr hands it out. It takes whole slabs of 2 MiB from the driver. Blocks up to that size
 * are fragments that share one, and a larger block has slabs to itself. ROCr also keeps some empty slabs, but
 * it counts those as available and gives them up on demand, so here they go back at once.
 */
#pragma once

#include "agent.h"

struct slab;

/** Charge and map @size bytes of zeros. NULL if the GPU is full. @slab is for fragment_release(). */
char *fragment_take(struct pool *pool, size_t size, struct slab **slab);

void fragment_release(struct slab *slab, char *address, size_t size);
