/* With `skip_actions`, PyTorch leaves whole kinds of event out of a history, and the file does not say so. */
#pragma once

#include "analyzer/import/torch/snapshot.h"

/**
 * Let `free_requested` stand in for a skipped `free_completed`, and otherwise remove it. Refuse @history if
 * it shows that it lacks a kind for which nothing can stand in. Warn if it shows that freed blocks were
 * removed.
 */
struct error *skipped_mend(struct history *history, struct trace *trace, const char *path);
