/*
 * What a run on the mock GPU cannot tell. No kernel ran, so what the program read back is not its true
 * result. Where that set a size, or where the mock refused a function, the peak is only a lower bound.
 */
#pragma once

#include "analyzer/findings/balance/occupancy.h"
#include "analyzer/query/sites.h"

/** The read-backs of one operator that sizes its output by the data. */
struct read_backs {
    const char *sizing; // Its name, or NULL for all other read-backs.
    struct sites sites;
    struct sites lines; // The same, with one site standing for all that share its line.
};

/** All zeros is that of a real GPU. */
struct dry_run {
    bool exists;
    struct map tallies; // A struct site by stack.
    const struct occupancy *occupancy;

    // Set when the scan ends.
    enum vendor vendor;
    const char *left_out;                 // What a real GPU would hold besides, as a phrase.
    VECTOR(struct read_backs) read_backs; // By operator, most frequent first, and then the others.
    const char *lower_bound;              // Why the peak is one, as a clause. NULL if it is not.
};

/** Whether @event, which the ledger has seen, copied from a GPU to the host. */
bool event_is_read_back(const struct event *event);

/** It sees every read-back of the selected processes. Without @occupancy there is no `vendor` or `left_out`.
 */
struct accumulator dry_run_accumulator(struct dry_run *dry_run, const struct trace *trace,
                                       const struct occupancy *occupancy);

void dry_run_free(struct dry_run *dry_run);
