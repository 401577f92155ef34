/* One dry run of `fit`: the command with a value in place of {}, traced into a scratch folder. */
#pragma once

#include "analyzer/cli/fit/search.h"
#include "analyzer/cli/run/child.h"

#define PLACEHOLDER "{}"

struct trial {
    struct attempt attempt;
    struct ending ending;
    char *lower_bound; // Why the run may need more than it showed, as a clause. Or NULL.
    bool recovered;    // It got over an OOM that it was told of.
};

/**
 * Run @command for the value in trial->attempt, and fill in the rest unless ending.is_interrupted is set. A
 * failure that is no OOM is an error, and the end of what the command printed then goes to stderr.
 */
struct error *trial_run_value(char *const *command, const char *task, struct trial *trial);

void trial_free(struct trial *trial);
