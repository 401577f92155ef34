/* The state of the accumulator: watch.c follows the events, and iterations.c draws the conclusions. */
#pragma once

#include "analyzer/query/iterations/repetition.h"
#include "analyzer/query/iterations/training.h"

#define LEAD_INS_MAX 8

/** A run of frees with one stack, which may turn out to be the top of the loop's body. */
struct lead_in {
    uint32_t stack;
    struct position after;
    uint64_t time;
};

/** When a place in the code was first and last met. */
struct sighting {
    uint64_t first;
    struct position last;
};

/** What is known of one process. */
struct watch {
    cues cues;
    struct training trainings[CLOSER_COUNT];
    struct repetition repetition;
    struct passes passes;
    bool has_passes;             // They are recorded, and need not be told from the stacks.
    bool awaits_forward;         // A forward pass has begun, and has not allocated yet.
    bool awaits_backward;        // An update has ended inside a backward pass, which has not.
    uint64_t backward_at_update; // The count of backward passes when the last update ended.
    uint64_t thread;             // That of the latest pass.
    uint64_t runner;             // The thread that first ran a compiled function.
    uint64_t runs;               // How many such runs have allocated.
    uint64_t phase;              // That of the latest allocation.
    const char *root;            // That of the latest forward pass, where passes are not recorded.
    uint64_t employer;           // The thread that stands for all, where a pool has workers. Otherwise 0.
    struct position now;         // After the latest event.
    bool has_ended;
    bool is_compacted;       // The count was resumed from a checkpoint,
    struct position resumed; // here,
    uint64_t resumed_count;  // when so many had begun.
    uint64_t stated_count;   // A profiler's, which goes before any rule.

    // Only for a list.
    struct position settled; // After the latest event that did more than prepare for another.
    uint64_t next_time;      // That of the event after it.
    struct lead_in lead_ins[LEAD_INS_MAX];
    size_t lead_in_count;
    struct map sightings;  // By identity.
    openings stated;       // By a checkpoint or a profiler. A number of 0 is the loop's end.
    uint64_t last_forward; // The latest event up to the pause that began a forward pass.
};

/** What has been worked out about a stack. */
struct stack_facts {
    uint64_t identity;
    const char *root;      // See identity_guess_phase().
    uint32_t process, cue; // The latter is from 1, or 0, and holds for that process.
    uint8_t phase, guessed_phase, work;
    bool has_phase, has_guess, has_identity, has_python;
    bool is_between_runs; // It is in a framework that names its runs, and outside one.
};

struct finder {
    const struct iterations *request;
    struct trace *trace;
    VECTOR(struct watch) watches;     // By process.
    VECTOR(struct stack_facts) facts; // By stack.
    struct map cues;                  // By process and identity: the place from 1, as a uint32_t.
};

/** Follow the own step of an event. */
struct error *watch_observe(struct finder *finder, const struct step *step);

/** Make @watch, which is all zeros or in use, ready to count from nothing. */
void watch_reset(struct watch *watch, bool wants_list);
