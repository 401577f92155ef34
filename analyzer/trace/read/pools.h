/*
 * Which of a process's driver allocations are made for a pool that reports its blocks. That shows only after
 * the call, so the events are followed a little ahead of the replay that needs the answer: see lookahead.h.
 * Each is followed once, however many replays there are, and a few bits are kept for each allocation.
 *
 * A process's driver allocations are numbered from 0, failed ones included.
 */
#pragma once

#include "analyzer/model/trace.h"

struct pools;
struct recording;

/** Give @recording its `pools`, if it has a pool that reports blocks. */
struct error *pools_start(struct recording *recording, struct trace *trace);
void pools_destroy(struct pools *pools);

/** Take in the process's event at @place, counted from 0, unless an earlier replay has brought it. */
struct error *pools_follow(struct pools *pools, uint64_t place, const struct event *event);

/** Read whatever has not been followed yet, which settles every allocation. */
struct error *pools_follow_to_end(struct pools *pools);

/** False if the rest is not written yet. What is not settled by now then counts as no pool's. */
bool pools_can_read_ahead(const struct pools *pools);

/** Whether the process's end has been followed. */
bool pools_are_complete(const struct pools *pools);

/** Whether no event to come can change what pools_mark() does to @allocation, which has been followed. */
bool pools_is_settled(const struct pools *pools, uint64_t number, const struct event *allocation);

/** Settle @allocation as no pool's, if its stack shows that a library took it for its own use. */
struct error *pools_settle_by_stack(struct pools *pools, uint64_t number, const struct event *allocation);

/** Flag @allocation, which is settled, if it is made for a pool. */
void pools_mark(const struct pools *pools, uint64_t number, struct event *allocation);

/** The times of the first and the last of some calls, or 0. */
struct call_times {
    uint64_t first, last;
};

/**
 * The handles that the events so far end with making and not mapping. Only what comes next will show whether
 * they are in vain.
 */
struct call_times pools_idle_handles(const struct pools *pools);
