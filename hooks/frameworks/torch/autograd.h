/* The backward pass: which node a thread runs, and for which thread that waits in backward(). */
#pragma once

#include "preload/framework.h"

/** If the calling thread works on a backward pass, fill in @place. */
void autograd_locate(struct framework_place *place);

/** The calling thread has allocated the block at @address, or with a negative @size freed it. */
void autograd_see_block(uint64_t address, int64_t size);
