/*
 * This process's trace, opened at its first event. There is no background thread: the producer that finds
 * the ring half full drains a block of it into a segment. Everything here keeps errno.
 */
#pragma once

#include "preload/files.h"
#include "preload/replay.h"
#include "preload/seen.h"

#define SIZE_CLASSES 24

struct trace {
    int pid;
    uint32_t epoch; // Tells this trace from those of the processes that this one was forked from.
    _Atomic uint32_t last_id;
    _Atomic uint32_t expired_names; // Brief names up to this id may have been compacted away.
    _Atomic bool has_mark;          // See peers.h.
    _Atomic bool eager;             // The ring's file is gone, so every record must go straight to a segment.
    _Atomic uint64_t awaited_tail;  // If not 0, records are dropped until the tail has got this far.
    struct ring ring;

    _Alignas(64) _Atomic bool draining;
    _Atomic int error;                           // Why the last drain failed, or 0.
    _Atomic uint64_t retry_time;                 // No drain is tried before this.
    _Atomic uint64_t stalled_tail;               // One more than a tail that did not move for a whole wait.
    _Atomic uint64_t budget_times[SIZE_CLASSES]; // How far early drains have used up their allowances.
    _Atomic uint64_t compaction_waits; // The sleeps for a compaction since the last block was written.
    struct files files;
    struct block block;

    struct seen seen;
    struct replay_cache replay;
};

/**
 * Read the settings and note the time, once. Another library's constructor may need this before ours runs.
 */
void process_start(void);

/** When it did, on the clock of events. */
uint64_t process_birth_time(void);

/** The trace, opened if need be. NULL if it cannot be, in which case the event counts as dropped. */
struct trace *trace_open(void);

/** The trace if this very process has opened one. A vfork child sees its parent's memory, but gets NULL. */
struct trace *trace_if_open(void);

/** The trace that an event would go to, if that is open. Unlike the above, it makes no system call. */
struct trace *trace_current(void);

bool process_is_forked(void);

bool trace_write_any(struct trace *trace, const struct record *record);
void trace_drain_eagerly(struct trace *trace, uint64_t end);

/** Add @record, or count it as dropped and return false. */
__attribute__((always_inline)) static inline bool trace_write(struct trace *trace,
                                                              const struct record *record)
{
    uint64_t position;
    if (!ring_try_put(&trace->ring, record, &position))
        return trace_write_any(trace, record);
    // The claim came before this look, so a flush that we miss has seen the claim and waits for it.
    if (trace->eager)
        trace_drain_eagerly(trace, position + 1);
    return true;
}

/** The same for a record that others will refer to: true means that it is certainly in the trace. */
bool trace_define(struct trace *trace, const struct record *record);

/** A new id, or 0 if they have run out. */
uint32_t trace_new_id(struct trace *trace);

/** Call after an event. If readers cannot see the ring, this drains it while events are rare or @urgent. */
void trace_secure(struct trace *trace, bool urgent);

/** The same after an allocation of @size, which no burst of smaller ones can keep from being drained. */
void trace_secure_block(struct trace *trace, uint64_t size);

/** Drain, or wait for others to, until the tail reaches @goal. False if the disk refuses or hangs. */
bool trace_drain_until(struct trace *trace, uint64_t goal);

/** Drain everything and, with @remove_ring, leave only segments behind. Later records are still kept. */
void trace_flush(struct trace *trace, bool remove_ring);
