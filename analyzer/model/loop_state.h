/*
 * What an EVENT_LOOP says: how far a process's main loop had got, where compaction took the evidence away,
 * or where a profiler counted the steps itself.
 */
#pragma once

#include "analyzer/model/event.h"

/** What tells a loop's iterations apart. Checkpoints and packed traces hold these as numbers. */
enum iteration_rule {
    RULE_NONE,
    RULE_UPDATE,   // An optimizer's steps.
    RULE_BACKWARD, // Backward passes.
    RULE_FORWARD,  // The first stack of a loop that calls a model,
    RULE_REUSE,    // of one that reuses its memory,
    RULE_GROWTH,   // or of one that keeps much of it, and so may be set-up.
    RULE_STATED,   // A profiler says where each begins and ends.
    RULE_COUNT,
};

struct loop_state {
    uint64_t count; // The iteration that the events after it are in, or 0.
    enum iteration_rule rule;

    // The rest is only for the end of a checkpoint, where `count` is how many have begun.
    bool resumes;
    uint64_t beats, stride; // How often the event's stack has come so far, and how often it does in each.
    bool is_open;           // The latest has yet to reach the pass that lets another begin.
};

enum {
    LOOP_RULE_MASK = 0xff,
    LOOP_RESUMES = 1 << 8,
    LOOP_IS_OPEN = 1 << 9,
};

static inline struct loop_state event_loop_state(const struct event *event)
{
    uint64_t rule = event->handle & LOOP_RULE_MASK;
    return (struct loop_state){.count = event->size,
                               .resumes = event->handle & LOOP_RESUMES,
                               .rule = rule < RULE_COUNT ? rule : RULE_NONE,
                               .beats = event->address,
                               .stride = event->owner,
                               .is_open = event->handle & LOOP_IS_OPEN};
}

static inline void event_set_loop_state(struct event *event, struct loop_state state)
{
    event->size = state.count;
    event->address = state.beats;
    event->owner = state.stride;
    event->handle = state.rule | (state.resumes ? LOOP_RESUMES : 0) | (state.is_open ? LOOP_IS_OPEN : 0);
}
