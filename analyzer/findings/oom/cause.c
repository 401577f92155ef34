#include "analyzer/findings/oom/cause.h"

#include "analyzer/findings/balance/overheads.h"
#include "analyzer/query/roles.h"

#define MIB (UINT64_C(1) << 20)

// PyTorch gives a tensor that is not small, but under this, a segment the size of a large page.
#define MEDIUM_TENSOR_MAX (10 * MIB)

// A driver refuses a request that would leave it less than this, or on a tiny card that part of it.
#define DRIVER_SLACK (64 * MIB)
#define DRIVER_SLACK_PARTS 32

#define UNSEEN_CONTEXT \
    (2048 * MIB) // What a context and the usual libraries may take, where none is recorded.

// How far the replay of expandable segments may be off, to either side: a few pages.
#define REPLAY_DOUBT (3 * LARGE_PAGE)

// A culprit is blamed if it has at least one part in so many of the room.
#define LEAK_PARTS 10
#define SLOW_LEAK_PARTS 100 // If that is all that the request lacked.
#define OUTSIDE_PARTS 10    // Of the card. A context and the usual libraries take less.
#define WITHHELD_PARTS 10   // Of the card.
#define HELD_PARTS 20
#define GLARING_GAP_PARTS 5 // Smaller gaps are blamed only if the step would fit without them.

const char *oom_cause_name(enum oom_cause cause)
{
    static const char *const names[] = {"too_large", "fragmentation", "leak",
                                        "outside",   "limit",         "held_elsewhere"};
    return names[cause];
}

static uint64_t minus(uint64_t left, uint64_t right)
{
    return left > right ? left - right : 0;
}

static uint64_t segment_for(const struct oom_scene *scene, bool is_pytorch)
{
    uint64_t size = scene->failure->event.size;
    if (!is_pytorch || size > UINT64_MAX - LARGE_PAGE)
        return size;
    if (size < MEDIUM_TENSOR_MAX)
        return size <= SMALL_TENSOR_MAX ? SMALL_PAGE : LARGE_PAGE;
    uint64_t unit = scene->is_expandable ? LARGE_PAGE : SMALL_PAGE;
    return (size + unit - 1) / unit * unit;
}

static void measure_contexts(struct oom_judgement *result, const struct oom_scene *scene,
                             const struct occupancy *occupancy)
{
    const struct failure *failure = scene->failure;
    uint64_t left = minus(result->outside, scene->foreign.bytes + scene->others);
    VECTOR_FOR_EACH(context, &occupancy->gpus.items[failure->event.device].contexts) {
        if (!context_is_open(context, failure->step))
            continue;
        uint64_t bytes = context->bytes < left ? context->bytes : left;
        left -= bytes;
        if (failure->event.kind == EVENT_CONTEXT)
            result->wanted = context->bytes;
        if (context->process == failure->event.process && !result->context) {
            result->context = bytes;
        } else {
            result->contexts += bytes;
            result->context_stack = context->stack;
        }
    }
}

static void measure_card(struct oom_judgement *result, const struct oom_scene *scene,
                         const struct occupancy *occupancy)
{
    const struct event *event = &scene->failure->event;
    uint64_t own = result->room = scene->in_use + scene->gaps + scene->held;
    if (event->memory != MEMORY_DEVICE || event->device == NO_DEVICE)
        return;
    uint64_t capacity = scene->trace->devices.items[event->device].capacity;
    int64_t free_bytes = failure_free_bytes(scene->failure, scene->trace);
    result->knows_free = free_bytes >= 0;
    result->free = result->knows_free ? (uint64_t)free_bytes
                                      : minus(capacity, own + scene->foreign.bytes + scene->others);
    // With no context there is no reading, but there cannot have been much room.
    if (event->kind == EVENT_CONTEXT && !result->knows_free)
        result->free = 0;
    // A profiler sees nothing but its framework. All that the failure shows is that the segment was not free.
    if (scene->trace->owner && !result->knows_free) {
        result->free = 0;
        result->outside = minus(minus(capacity, own), result->segment);
        result->context = result->outside < UNSEEN_CONTEXT ? result->outside : UNSEEN_CONTEXT;
        return;
    }
    result->room += result->free;
    result->outside = minus(capacity, result->room);
    measure_contexts(result, scene, occupancy);
}

/** A pool in one piece would only have to be larger. Any other needs a new segment. */
static uint64_t growth_needed(const struct oom_judgement *judged, const struct oom_scene *scene)
{
    return scene->is_preallocated ? minus(judged->segment, scene->gaps) : judged->segment;
}

static bool had_room(const struct oom_judgement *judged, const struct oom_scene *scene)
{
    const struct event *event = &scene->failure->event;
    if (event->memory != MEMORY_DEVICE) // Managed memory is not bound by the card's.
        return event->flags & EVENT_LIMITED;
    uint64_t slack = oom_card_bytes(judged) / DRIVER_SLACK_PARTS;
    return judged->knows_size && (judged->knows_free || (event->flags & EVENT_LIMITED)) &&
           minus(judged->free, growth_needed(judged, scene)) > (slack < DRIVER_SLACK ? slack : DRIVER_SLACK);
}

/** The blocks would have fitted under its limit, had they been placed well. */
static bool is_fragmented_within(const struct oom_judgement *within, const struct oom_scene *scene)
{
    return scene->is_own_refusal && within->step_needs <= within->room &&
           scene->gaps >= within->room / HELD_PARTS;
}

static bool is_leak(const struct oom_judgement *judged, const struct oom_scene *scene)
{
    // No leak is to blame for a request that would not fit without it either.
    if (!judged->leaked || ((judged->knows_free || scene->trace->owner) &&
                            judged->wanted > minus(judged->room + judged->leaked, scene->in_use)))
        return false;
    // Nor is a small one for a step that is far larger than the others.
    return judged->leaked >= judged->room / LEAK_PARTS ||
           (judged->leaked >= judged->room / SLOW_LEAK_PARTS &&
            judged->leaked >= minus(judged->segment, judged->free) &&
            judged->step_needs <= judged->room + judged->leaked);
}

/** The rest of such a step mostly needs more than a little idle memory would give. */
static bool is_in_first_pass(const struct oom_scene *scene)
{
    return scene->failure->circumstances.phase && !lead_up_has_whole_step(&scene->lead_up);
}

static bool is_fragmented(const struct oom_judgement *judged, const struct oom_scene *scene)
{
    if (judged->step_needs > judged->room)
        return false;
    if (scene->gaps >= judged->room / GLARING_GAP_PARTS)
        return true;
    if (!judged->is_pytorch)
        return oom_is_of_pool(scene) && scene->gaps >= judged->room / HELD_PARTS;
    return !is_in_first_pass(scene) && !scene->is_expandable &&
           judged->room - judged->step_needs >= scene->pages.peak_waste;
}

/** Of those whose memory would have been enough, the one that has most. */
static enum oom_cause find_culprit(const struct oom_judgement *judged, const struct oom_scene *scene)
{
    uint64_t outside = judged->outside - judged->context;
    uint64_t wanted = judged->wanted;
    const struct {
        enum oom_cause cause;
        uint64_t bytes;
        bool would_do;
    } suspects[] = {
        {CAUSE_HELD_ELSEWHERE, scene->held,
         scene->held >= judged->room / HELD_PARTS && wanted <= judged->room - scene->in_use &&
             judged->step_needs <= judged->room},
        {CAUSE_OUTSIDE, outside,
         outside >= (judged->room + judged->outside) / OUTSIDE_PARTS &&
             judged->step_needs <= judged->room + outside},
        {CAUSE_FRAGMENTATION, scene->gaps, is_fragmented(judged, scene)},
    };
    enum oom_cause cause = CAUSE_TOO_LARGE;
    uint64_t most = 0;
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        if (suspects[i].would_do && suspects[i].bytes > most) {
            cause = suspects[i].cause;
            most = suspects[i].bytes;
        }
    }
    return cause;
}

/** They give back the gaps of every stream, but nothing of a private pool or a stream-ordered one. */
static enum outlook judge_expandable(const struct oom_judgement *judged, const struct oom_scene *scene)
{
    if (!judged->is_pytorch || scene->is_expandable || !judged->knows_free)
        return OUTLOOK_NO;
    uint64_t room = minus(judged->room, scene->cache.unused_private + scene->pooled_idle + scene->spare);
    if (scene->failure->event.size > minus(room, scene->in_use) || scene->pages.peak > room + REPLAY_DOUBT)
        return OUTLOOK_NO;
    return scene->pages.peak + REPLAY_DOUBT <= room ? OUTLOOK_YES : OUTLOOK_CLOSE;
}

/** A limit that leaves a pool nearly all of the card is not to blame. */
static void withhold(struct oom_judgement *judged, const struct oom_scene *scene)
{
    bool is_little = judged->free < oom_card_bytes(judged) / WITHHELD_PARTS ||
                     (scene->asker && judged->free <= scene->asker->pool->left_free);
    if (!scene->is_own_refusal || !judged->knows_free || !is_little)
        return;
    judged->withheld = judged->free;
    judged->room -= judged->free;
    judged->free = 0;
}

struct oom_judgement oom_judge(const struct oom_scene *scene, const struct occupancy *occupancy,
                               uint64_t leaked)
{
    const struct event *event = &scene->failure->event;
    const struct lead_up *lead_up = &scene->lead_up;
    struct oom_judgement judged = {
        .is_pytorch = event->layer == LAYER_POOL && event->memory == MEMORY_DEVICE && !scene->asker &&
                      trace_has_tensors(scene->trace),
        .leaked = leaked > lead_up->piled ? leaked : lead_up->piled,
        .knows_size = event->kind == EVENT_ALLOCATE || event->size,
        .wanted = event->size,
        .peak = lead_up_peak(lead_up, event->size),
        .peak_is_bound = !lead_up_has_whole_step(lead_up) || lead_up_shapes_vary(lead_up),
    };
    uint64_t guess = lead_up_scaled_peak(lead_up);
    // What a library takes in a first pass stays, and is there at the peak of the next.
    if (!oom_is_of_pool(scene) && is_in_first_pass(scene))
        guess = lead_up->peak + event->size;
    judged.step_needs = guess > judged.peak ? guess : judged.peak;
    judged.segment = segment_for(scene, judged.is_pytorch);
    measure_card(&judged, scene, occupancy);
    if (!judged.knows_size)
        judged.segment = judged.wanted = judged.wanted > judged.free ? judged.wanted : judged.free + 1;
    withhold(&judged, scene);

    // Under a limit, the room is at least what the asker had.
    struct oom_judgement within = judged;
    bool is_limited = had_room(&judged, scene);
    if (is_limited) {
        within.room -= within.free;
        within.free = 0;
    }
    judged.expandable = judge_expandable(&within, scene);
    judged.cause = is_leak(&within, scene)                ? CAUSE_LEAK
                   : !is_limited                          ? find_culprit(&judged, scene)
                   : is_fragmented_within(&within, scene) ? CAUSE_FRAGMENTATION
                                                          : CAUSE_LIMIT;
    judged.limit_needed = within.room + growth_needed(&judged, scene);
    return judged;
}
