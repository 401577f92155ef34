/*
 * The one detector of leaks. The scan follows each site's level in each process, and growth_judge() sets that
 * against the process's steps (cadence.h), or against its work where steps do not settle it (trend.h).
 */
#pragma once

#include "analyzer/findings/balance/occupancy.h"
#include "analyzer/findings/growth/cadence.h"
#include "analyzer/findings/growth/trend.h"
#include "analyzer/stacks/suppressions.h"

/** What piles up. */
enum growth_kind {
    GROWTH_BLOCKS,
    GROWTH_RESERVE, // A pool's segments.
    GROWTH_CONTEXTS,
    GROWTH_IMPORTS, // Of blocks that their owner has freed.
    GROWTH_MODULES,
    GROWTH_STREAMS,
    GROWTH_EVENTS,
    GROWTH_GRAPHS,
};

struct growing_site {
    enum growth_kind kind;
    int32_t device; // NO_DEVICE for pinned memory that is shown apart.
    enum memory_kind memory;
    uint32_t stack_id;
    struct stack stack;
    enum trend_kind trend;
    uint64_t bytes; // The sustained growth. 0 if it levelled off.
    uint64_t rate;  // In bytes a second, or 0 where there are no times.
    uint64_t held;  // Just after its last allocation.
    uint64_t live_at_exit, allocations;
    uint32_t process; // One that it is in.
    bool is_summed;   // It is in others too, which need not have run at once.

    // Only if it is growing.
    uint64_t leaked, count; // Over the whole run, in bytes and in blocks.
    uint64_t per_step;      // 0 if it does not go by steps.
    bool is_bound;          // More may have leaked in the steps that were compacted.
    bool is_buffer;         // It is replaced by ever larger ones.

    // Only in `found`.
    struct stairs stairs; // Up to `set_up` + `leaked`.
    uint64_t set_up;      // What it held apart from the leak.
    uint32_t lent_stack;  // Of imports: where their owner allocated them.
    bool is_suppressed;
};

/** Where a pool with workers ran out. Its caller hears of that only when it next waits for a result. */
struct standstill {
    uint64_t step; // The ledger's, or 0.
    struct work work;
};

struct growth_process {
    struct work work;
    uint64_t start, end;            // The times of its first tick and of its end.
    uint64_t first_step, last_step; // The ledger's, at its first and latest ticks.
    uint64_t end_step;              // And at its end.
    uint64_t folded_ticks; // An estimate of those that a size limit removed and `work` does not have yet.
    uint64_t last_older;   // The serial of its last block that is older than the history, or 0.
    uint64_t older_freed;  // The bytes of those that have gone.
    uint64_t forward, backward_step; // Its forward passes, and the step at which a backward pass last ran.
    uint64_t backward;
    bool ran_out; // A request of its failed for want of memory.
    struct standstill first_standstill, last_standstill;
    struct main_loop loop; // Set by growth_judge().
};

/** What one process allocated of one kind on one device from one stack. */
struct growth_track {
    uint32_t process, stack;
    int32_t device;
    uint8_t memory; // enum memory_kind
    uint8_t kind;   // enum growth_kind
    uint16_t roles; // A bit for each role that a block of its had when it went.
    struct history history;
    struct stairs stairs;
    uint64_t first_step, last_step; // The ledger's, at its first and latest allocations.
    uint32_t blocks, held_blocks;   // Now, and just after the latter.
    uint64_t last_size;
    uint64_t swelling_since,
        swellings; // Since when no request was smaller than the last, and how many were larger.
    bool swells_in_training;
    bool captures_rise;
    uint32_t
        captures; // For how many sizes it has served a capture, while each went the same way from the last.
    uint64_t capture_size;                // The latest of those, or 0 once it has done anything else.
    uint64_t first_forward, last_forward; // Its process's, at its first and latest allocations.
    uint64_t first_peak, last_peak;       // Of a reserve: that of allocated memory, at its second and latest.
    uint64_t ended;
    // The blocks that outlived the compacted time, and how many bytes of them went since: so far, and by the
    // site's latest allocation.
    uint64_t survivors, retired, replaced;
    // Its process's `older_freed` at the site's first and latest allocations, and how many of those saw it
    // rise.
    uint64_t older_freed_first, older_freed_last, successions;
};

struct growth {
    VECTOR(struct growing_site) sites; // The growing ones and then the others, largest first.
    VECTOR(struct growing_site) found; // The same by process and whole stack, which suppressions go by.
    VECTOR(struct growth_process) processes;
    struct map tracks;
    VECTOR(struct recent_track {
        uint32_t place; // Of the track that had the stack last, from 1.
        uint32_t alike; // The first stack that differs only in the interpreter's frames, from 1.
    })
    recent;                // By stack.
    struct map alike;      // By a hash of the other frames: that stack, from 1.
    uint64_t folded_until; // 0 if nothing was compacted.
};

/** @growth can be freed whether or not this succeeds. */
struct error *growth_start(struct growth *growth, const struct trace *trace);

struct accumulator growth_accumulator(struct growth *growth);

/** Fill `found` and `sites`, after a scan with @filter that also had the other two. */
struct error *growth_judge(struct growth *growth, struct trace *trace, const struct filter *filter,
                           const struct iterations *iterations, const struct occupancy *occupancy);

/** Whether @process was then capturing a graph for each of a row of sizes, as a server does when it starts.
 */
bool growth_is_in_capture_sweep(const struct growth *growth, uint32_t process, uint64_t step);

/** List `sites` again, without what @suppressions hide. */
struct error *growth_suppress(struct growth *growth, struct suppressions *suppressions);

/** "blocks", "reserve", "contexts"... */
const char *growth_kind_name(enum growth_kind kind);

void growth_free(struct growth *growth);
