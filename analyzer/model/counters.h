/* The one way in which a step changes counters: the ledger's own, or those of any part of its blocks. */
#pragma once

#include "analyzer/model/ledger.h"

/** A process's blocks end one after another. */
static inline void book_end(struct counters *counters, uint64_t size, uint32_t process)
{
    if (!counters->ended_processes || process != counters->last_ended_process) {
        counters->ended_processes++;
        counters->last_ended_process = process;
        counters->last_ended = 0;
    }
    counters->ended += size;
    counters->ended_blocks++;
    counters->last_ended += size;
    if (counters->last_ended > counters->ended_most)
        counters->ended_most = counters->last_ended;
}

static inline void book(struct counters *counters, enum change change, const struct block *block,
                        const struct step *step)
{
    uint64_t size = block->size;
    if (change == CHANGE_ALLOCATED) {
        counters->live += size;
        counters->live_blocks++;
        counters->allocations += !block->woken && !(step->event->flags & EVENT_REMAINDER);
        if (counters->live > counters->peak) {
            counters->peak = counters->live;
            counters->peak_step = step->number;
            counters->peak_time = step->time;
        }
        return;
    }
    counters->live -= size;
    counters->live_blocks--;
    if (change == CHANGE_FREED) {
        counters->frees += !(step->event->flags & EVENT_REMAINDER);
    } else if (change == CHANGE_ENDED) {
        book_end(counters, size, step->event->process);
    }
}

/** Count @step, which changes a block. */
static inline void counters_apply(struct counters *counters, const struct step *step)
{
    book(counters, step->change, step->block, step);
}
