/*
 * A cue is a place in a process's code where an iteration could begin: an allocation or a copy outside any
 * pass, or the first allocation of a forward pass. training.h and repetition.h each choose among them.
 */
#pragma once

#include "analyzer/query/iterations/iterations.h"

/** Just after so many of a process's events. */
struct position {
    uint64_t events;
    struct cut cut;
};

/** Where an iteration begins, if its cue turns out to be the one. */
struct opening {
    struct position after;
    uint64_t time;
    uint64_t cue_event; // The cue's own event. Frees and a pool's new segment may lead up to it.
    uint64_t closed_at; // The event from which another iteration could begin, or 0 if there is none yet.
    uint64_t number;
};

typedef VECTOR(struct opening) openings;

/** What ends a leg of training. */
enum closer {
    CLOSER_UPDATE,
    CLOSER_BACKWARD,
    CLOSER_COUNT,
};

struct cue {
    uint32_t stack; // The first that it came with.
    bool is_copy, is_forward;
    bool is_run; // Of a compiled function.
    struct opening first;
    uint64_t runs;   // Between runs: one more than its process had had when it last came.
    uint64_t launch; // The time of the last launch of a graph that came here.

    struct membership {
        uint32_t family; // From 1, or 0.
        bool is_known, has_opened;
    } memberships[CLOSER_COUNT];

    struct recurrence {
        uint32_t strand; // From 1: that of the first thread to come here. Other threads are not counted.
        uint64_t count, bytes, address, forward;
        uint64_t first_tick, last_tick;      // On its strand's clock of all events.
        uint64_t tick, gap, longest, stride; // On the clock for its kind.
        uint64_t modules; // So many of its first times were each in a module that had not been called before.
        bool is_inner;    // An earlier cue has come again since this one first did.
        bool was_freed, reuses;      // It came again after a block of its was freed, or to the same address.
        enum iteration_rule resumed; // Its stride and its rule were settled before a compaction.
        openings log;
        uint32_t known_cues; // How many there were when it last came.
        bool is_pools;       // It is a block of JAX, TensorFlow or CuPy.
        bool ran_out;        // One of its requests failed for want of memory.
    } recurrence;
};

typedef VECTOR(struct cue) cues;

/** What a rule makes of a process. The openings are there only if a list is wanted. */
struct reckoning {
    enum iteration_rule rule;
    uint64_t count;
    bool is_resumed;     // It goes on from the checkpoint's count.
    openings openings;   // Less those that the checkpoint has.
    struct position end; // The last iteration lasts at least up to here.
};
