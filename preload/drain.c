/*
 * Writing to a trace: when the ring is drained, how long a producer waits for room, and what it then drops.
 */
#include "preload/notice.h"
#include "preload/settings.h"
#include "preload/system.h"
#include "preload/trace.h"

// Waits are counted in sleeps and not read from a clock, so that time spent stopped in a debugger is free.
#define HOLE_WAIT_MILLISECONDS 1000
#define DRAIN_WAIT_MILLISECONDS 5000
#define COMPACTION_WAIT_MILLISECONDS 120000

#define COMPACTION_RETRY_NANOSECONDS 2000000u
#define RETRY_NANOSECONDS 100000000u
#define SPARE_SLOTS 64

// Early drains: a burst of this many, and then one in each interval.
#define EARLY_DRAIN_BURST 1000u
#define EARLY_DRAIN_NANOSECONDS 50000000ull
#define SMALL_BLOCK_BITS 20 // Each doubling above this has an allowance of its own.

static bool is_resting(const struct trace *trace)
{
    return trace->error && clock_now() < trace->retry_time;
}

/** Move one block to a segment, unless another thread is doing so. Returns whether this one did. */
__attribute__((noinline)) static bool drain_block(struct trace *trace, uint64_t overdue)
{
    uint64_t tail = ring_tail(&trace->ring);
    bool ready = tail < overdue || ring_published(&trace->ring, tail) || ring_is_retired(&trace->ring, tail);
    if (!ready || trace->draining || is_resting(trace))
        return false;

    KEEP_ERRNO;
    BLOCK_SIGNALS;
    if (trace->pid != getpid() || atomic_exchange(&trace->draining, true))
        return false;
    uint64_t segments_before = trace->files.segments;
    int error = files_check_room(&trace->files);
    bool packed = !error && block_pack(&trace->block, &trace->ring, overdue);
    if (packed)
        error = files_append(&trace->files, &trace->block);
    if (error) {
        trace->retry_time =
            clock_now() + (error == FILES_COMPACTING ? COMPACTION_RETRY_NANOSECONDS : RETRY_NANOSECONDS);
    } else if (packed) {
        ring_release(&trace->ring, trace->block.header.next);
        trace->compaction_waits = 0;
    }
    if (settings.max_size && trace->files.segments != segments_before)
        trace->expired_names = trace->last_id;
    trace->error = error;
    trace->draining = false;
    return packed && !error;
}

/** Sleep once for a compaction that is making room. False if it has had all its time, as @waits counts it. */
static bool await_compaction(struct trace *trace, uint64_t *waits)
{
    if (*waits >= COMPACTION_WAIT_MILLISECONDS || trace->pid != getpid())
        return false;
    if (++*waits > trace->compaction_waits)
        trace->compaction_waits = *waits;
    sleep_a_millisecond();
    return true;
}

bool trace_drain_until(struct trace *trace, uint64_t goal)
{
    KEEP_ERRNO;
    uint64_t tail = ring_tail(&trace->ring), head = ring_head(&trace->ring);
    uint64_t compaction_waits = trace->compaction_waits;
    for (int waited = 0; tail < goal; waited++) {
        if (!drain_block(trace, waited >= HOLE_WAIT_MILLISECONDS ? head : 0) &&
            tail == ring_tail(&trace->ring)) {
            int error = trace->error;
            if (error == FILES_COMPACTING && await_compaction(trace, &compaction_waits)) {
                waited = 0;
                continue;
            }
            if (waited >= DRAIN_WAIT_MILLISECONDS)
                trace->stalled_tail = tail + 1;
            if (error || trace->stalled_tail == tail + 1 || trace->pid != getpid())
                return false;
            sleep_a_millisecond();
        }
        if (tail != ring_tail(&trace->ring)) {
            tail = ring_tail(&trace->ring);
            head = ring_head(&trace->ring);
            waited = 0;
            compaction_waits = 0;
        }
    }
    return true;
}

static void complain(const struct trace *trace)
{
    int error = trace->error;
    if (trace->pid != getpid())
        return;
    if (error == FILES_AT_LIMIT || error == FILES_COMPACTING)
        NOTICE_ONCE("the trace has reached GPUMEMTRACE_MAX_SIZE, and later calls are only counted, since "
                    "`gpumemtrace` in the bin folder beside the library's did not compact it");
    else
        NOTICE_ONCE("the trace may be incomplete: cannot write to ", settings.output, ": ",
                    error_text(error ? error : ETIMEDOUT));
}

/** Drops count what the program did. A definition is tried again at its next use, and an end is no call. */
static bool counts_as_drop(enum gmt_record id)
{
    switch (id) {
    case GMT_RECORD_NONE:
    case GMT_RECORD_name:
    case GMT_RECORD_stack:
    case GMT_RECORD_python_frame:
    case GMT_RECORD_python_stack:
    case GMT_RECORD_module:
    case GMT_RECORD_device:
    case GMT_RECORD_thread:
    case GMT_RECORD_outcome:
    case GMT_RECORD_device_time:
    case GMT_RECORD_push:
    case GMT_RECORD_pop:
    case GMT_RECORD_usage:
    case GMT_RECORD_note:
    case GMT_RECORD_end:
        return false;
    default:
        return true;
    }
}

static void drop(struct trace *trace, const struct record *record)
{
    // Without this outcome, a free that failed would pass for one that worked.
    bool undoes =
        record->id == GMT_RECORD_outcome && ((const struct record_outcome *)record->fields.data)->status;
    if (undoes || counts_as_drop(record->id))
        ring_count_drops(&trace->ring, 1);
}

/**
 * Once a record has found no room, none is taken until a drain works: an event may fit where its stack did
 * not.
 */
static bool is_refusing(struct trace *trace)
{
    uint64_t awaited = trace->awaited_tail;
    if (!awaited)
        return false;
    if (!trace_drain_until(trace, awaited))
        return true;
    trace->awaited_tail = 0;
    return false;
}

static bool claim(struct trace *trace, uint64_t count, uint64_t *position)
{
    struct ring *ring = &trace->ring;
    while (!ring_claim(ring, count, position)) {
        uint64_t goal = ring_head(ring) + count;
        if (goal > ring->size && !trace_drain_until(trace, goal - ring->size)) {
            trace->awaited_tail = goal - ring->size;
            return false;
        }
    }
    return true;
}

void trace_drain_eagerly(struct trace *trace, uint64_t end)
{
    if (!trace_drain_until(trace, end))
        complain(trace);
}

/** The ring is half full. If the disk refuses, stop short of filling it, so that the process's end fits. */
static void relieve(struct trace *trace, uint64_t next)
{
    uint64_t tail = ring_tail(&trace->ring);
    int error = drain_block(trace, 0) ? 0 : trace->error;
    if (error && error != FILES_COMPACTING && next + SPARE_SLOTS > tail + trace->ring.size)
        trace->awaited_tail = tail + 1;
    // Said early, while the trace still has room for it.
    if (trace->files.allowance.lacks_keeper && atomic_exchange(&trace->files.allowance.lacks_keeper, false))
        recorder_note(GMT_NOTE_WARNING,
                      "the trace is not compacted, because `gpumemtrace` in the bin folder beside "
                      "the library's is missing or fails; recording stops at the size limit");
}

static bool put(struct trace *trace, const struct record *record, uint64_t *position)
{
    struct ring *ring = &trace->ring;
    uint64_t count = ring_slots_needed(record);
    if (count > GMT_RECORD_SLOTS_MAX) {
        drop(trace, record);
        return false;
    }
    if ((is_refusing(trace) && record->id != GMT_RECORD_end) || !claim(trace, count, position)) {
        drop(trace, record);
        complain(trace);
        return false;
    }
    ring_publish(ring, *position, count, record);

    if (trace->eager)
        trace_drain_eagerly(trace, *position + count);
    else if ((int64_t)(*position - ring_tail(ring)) >= (int64_t)ring->size / 2)
        relieve(trace, *position + count);
    return true;
}

bool trace_write_any(struct trace *trace, const struct record *record)
{
    uint64_t position;
    return put(trace, record, &position);
}

bool trace_define(struct trace *trace, const struct record *record)
{
    uint64_t position;
    if (!put(trace, record, &position))
        return false;
    trace->last_id += 0; // A full barrier between publishing and asking; TSan supports no bare fence.
    return !ring_is_retired(&trace->ring, position);
}

static bool may_drain_early(_Atomic uint64_t *budget_time)
{
    uint64_t now = clock_now(), used = *budget_time;
    if (used > now + EARLY_DRAIN_BURST * EARLY_DRAIN_NANOSECONDS)
        return false;
    *budget_time = (used > now ? used : now) + EARLY_DRAIN_NANOSECONDS;
    return true;
}

void trace_secure(struct trace *trace, bool urgent)
{
    if (trace->files.ring_is_elsewhere && (urgent || may_drain_early(&trace->budget_times[0])))
        trace_drain_until(trace, ring_head(&trace->ring));
}

void trace_secure_block(struct trace *trace, uint64_t size)
{
    if (!trace->files.ring_is_elsewhere)
        return;
    size_t class = 0;
    for (size >>= SMALL_BLOCK_BITS; size && class < SIZE_CLASSES - 1; size >>= 1)
        class += 1;
    trace_secure(trace, class && may_drain_early(&trace->budget_times[class]));
}

/** A keeper that outlived us would fall to an ancestor, and change the files after the program has ended. */
static void settle_limit(struct trace *trace, bool ring_is_gone)
{
    for (int waited = 0; waited < COMPACTION_WAIT_MILLISECONDS; waited++) {
        {
            BLOCK_SIGNALS;
            struct allowance *allowance = &trace->files.allowance;
            if (!atomic_exchange(&trace->draining, true)) {
                if (ring_is_gone)
                    limit_return_ring(allowance);
                bool is_running = keeper_is_running(&allowance->keeper);
                trace->draining = false;
                if (!is_running)
                    return;
            } else if (trace->stalled_tail || (!allowance->keeper.go_between && !allowance->ring)) {
                return;
            }
        }
        sleep_a_millisecond();
    }
}

/** A ring that no reader will see cannot be drained: leave word of all that is lost with it. */
static void write_off_ring(struct trace *trace)
{
    BLOCK_SIGNALS;
    if (atomic_exchange(&trace->draining, true))
        return;
    struct ring *ring = &trace->ring;
    uint64_t tail = ring_tail(ring), head = ring_head(ring), lost = ring_dropped(ring);
    for (uint64_t position = tail; position < head; position++)
        lost += counts_as_drop(GMT_SLOT_RECORD(ring_published(ring, position)));
    files_amend_drops(&trace->files, &trace->block, tail, lost);
    trace->draining = false;
}

void trace_flush(struct trace *trace, bool remove_ring)
{
    KEEP_ERRNO;
    if (remove_ring)
        trace->eager = true;
    trace->retry_time = 0;
    bool drained = trace_drain_until(trace, ring_head(&trace->ring));
    if (!drained)
        complain(trace);
    if (!drained && trace->files.ring_is_elsewhere)
        write_off_ring(trace);
    // Shared memory is the node's RAM, so nothing is left there, even where that loses records.
    remove_ring &= drained || trace->files.ring_is_elsewhere;
    if (remove_ring)
        files_remove_ring(&trace->files);
    settle_limit(trace, remove_ring);
}
