/*
 * The files that a command makes in /dev/shm, such as semaphores and a data loader's batches. A process that
 * is killed cannot remove its own, and they would take the host's memory until it restarts.
 */
#pragma once

#include "analyzer/base/map.h"
#include "analyzer/cli/run/family.h"

/** Sets of inodes. */
struct shared_memory {
    struct map earlier; // They were there before the command.
    struct map made;    // They have come since, and are the command's.
};

/** Call it before the command starts. */
void shared_memory_begin(struct shared_memory *shared);

/** Note the new files that @family has mapped, or that a library has named after a member. */
void shared_memory_note(struct shared_memory *shared, struct family *family);

/** Once the command is gone: remove them, unless another process has them mapped. */
void shared_memory_remove(struct shared_memory *shared);

void shared_memory_free(struct shared_memory *shared);
