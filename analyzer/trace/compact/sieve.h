/*
 * Which calls a checkpoint keeps. The calls that make, map, name and free one block stay or go together, and
 * go only if the block's whole life lies before the cut and touches none of the moments that matter.
 *
 * The sieve keeps a ledger outside scan(): it looks at the books before each event as well as after it, and a
 * running process's teardown must still count as one that may prove final.
 */
#pragma once

#include "analyzer/model/folded.h"
#include "analyzer/trace/compact/call_fates.h"
#include "analyzer/trace/compact/moments.h"

/** The verdict on one process. Its calls are numbered from 0, in its own order. */
struct verdict {
    uint64_t cut;     // The caller sets how many calls are in the segments to be compacted.
    bool has_timings; // And whether a copy among them was timed on the device.
    uint64_t passing; // And how many brief names and threads they define.
    const struct process_iterations *iterations; // And where its loop stood at the cut.
    bool is_retired;                             // Nothing of the process is kept but its counts.
    struct folded_counts inherited; // From processes that are retired. Their blocks are in `removed`.
    struct call_fates fates;        // Of the first calls, up to the horizon. The others are kept.
    struct map removed;             // A struct removal by device, and by REMOVAL_KIND.
};

struct removal {
    uint64_t allocations, frees;
};

#define REMOVAL_KIND(blocks) ((uint64_t)(blocks)->memory << 8 | (blocks)->views)

struct error *removals_add(struct map *removals, uint64_t device, uint64_t kind, struct removal added);

/** Fill in @verdicts, one for each of the trace's processes. */
struct error *sieve_judge(struct trace *trace, const struct moments *moments, struct verdict *verdicts);

void verdict_free(struct verdict *verdict);
