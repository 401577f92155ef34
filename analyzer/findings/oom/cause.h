/* Why a request failed, judged from its scene. docs/findings.md says what each cause stands for. */
#pragma once

#include "analyzer/findings/balance/occupancy.h"
#include "analyzer/findings/oom/scene.h"

enum oom_cause {
    CAUSE_TOO_LARGE,
    CAUSE_FRAGMENTATION,
    CAUSE_LEAK,
    CAUSE_OUTSIDE,
    CAUSE_LIMIT,
    CAUSE_HELD_ELSEWHERE,
};

/** Whether expandable segments get past the failing request. */
enum outlook {
    OUTLOOK_NO,
    OUTLOOK_CLOSE,
    OUTLOOK_YES,
};

struct oom_judgement {
    enum oom_cause cause;
    enum outlook expandable;
    bool is_pytorch; // The request was to its allocator.
    bool knows_free; // The device was read. Otherwise `free` is what the trace's blocks leave, or 0.
    uint64_t free;
    bool knows_size; // Otherwise `wanted` is a guess: what another context took, or just more than was free.
    uint64_t wanted;
    uint64_t segment;  // What the driver had to give for the request.
    uint64_t room;     // All that the asker had or could have had: in use, idle or free.
    uint64_t withheld; // Free, but too little to blame the limit that keeps it from the asker. Not in `room`.
    uint64_t outside;  // The rest of the card, or 0 if its size is unknown.
    uint64_t context;  // The part of that which is the process's own first context.
    uint64_t contexts; // The part that is all other contexts,
    uint32_t context_stack; // of which this created the latest.
    uint64_t leaked;
    uint64_t limit_needed; // The least limit under which the request would have been served.

    uint64_t peak;       // What the asker needs, had it got the request.
    bool peak_is_bound;  // It needs at least that: no step finished, or shapes vary.
    uint64_t step_needs; // The same, or a higher guess, as for a step with larger shapes.
};

static inline uint64_t oom_card_bytes(const struct oom_judgement *judged)
{
    return judged->room + judged->withheld + judged->outside;
}

/** @leaked is what had leaked on the GPU by then. */
struct oom_judgement oom_judge(const struct oom_scene *scene, const struct occupancy *occupancy,
                               uint64_t leaked);

/** "too_large", "fragmentation"... */
const char *oom_cause_name(enum oom_cause cause);
