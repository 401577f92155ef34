#include "analyzer/findings/oom/oom.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/findings/leak/leaks.h"
#include "analyzer/findings/oom/driver_memory.h"
#include "analyzer/findings/oom/framework_pools.h"
#include "analyzer/query/roles.h"
#include "analyzer/stacks/owners.h"
#include "analyzer/stacks/site.h"

#define SIZE(bytes) text_size(bytes).text

// What is not the cause is mentioned if it has at least one part in so many of the room.
#define MENTIONED_PARTS 20

#define EMPTY_CACHE "Call torch.cuda.empty_cache() before this request."

struct draft {
    struct summary *summary;
    struct trace *trace;
    const struct oom_scene *scene;
    const struct oom_judgement *judged;
    uint64_t wanted;
    struct finding *finding;
    const struct driver_items *driver;
};

#define EVIDENCE(stack, ...) finding_add_evidence(draft->finding, draft->trace, stack, __VA_ARGS__)
#define REMEDY(called, stack, ...) \
    finding_add_remedy(draft->finding, draft->trace, (struct remedy){.name = (called)}, stack, __VA_ARGS__)

#define WHY(...)                                                               \
    finding_add(&draft->summary->findings, draft->trace, blank_finding(draft), \
                draft->scene->failure->event.stack, &draft->finding, __VA_ARGS__)

static struct finding blank_finding(const struct draft *draft)
{
    return (struct finding){FINDING_OOM, .device = draft->scene->failure->event.device,
                            .bytes = draft->wanted, .cause = oom_cause_name(draft->judged->cause),
                            .failure = draft->scene->failure};
}

static struct error *explain_too_large(struct draft *draft)
{
    const struct oom_scene *scene = draft->scene;
    const struct oom_judgement *judged = draft->judged;
    enum memory_kind memory = scene->failure->event.memory;
    const char *subject = scene->asker                      ? "The buffers do"
                          : trace_has_tensors(draft->trace) ? "The tensors do"
                                                            : "The program's memory does";
    const char *purpose = failure_purpose(scene->failure);
    if (purpose && judged->knows_size)
        return WHY("The driver needed %s for %s, with room for %s in all and %s in use.", SIZE(draft->wanted),
                   purpose, SIZE(judged->room), SIZE(scene->in_use));
    if (purpose && judged->knows_free)
        return WHY("The driver needed more for %s than the %s that were free, with %s in use.", purpose,
                   SIZE(judged->free), SIZE(scene->in_use));
    if (purpose)
        return WHY("The driver found no room for %s, with %s in use.", purpose, SIZE(scene->in_use));
    if (memory != MEMORY_DEVICE)
        return WHY("The system had no more %s memory to give: %s were in use, and %s more were wanted.",
                   memory_kind_name(memory), SIZE(scene->in_use), SIZE(draft->wanted));
    if (!judged->knows_free)
        return WHY("%s not fit: %s were in use, and %s more were wanted.", subject, SIZE(scene->in_use),
                   SIZE(draft->wanted));
    if (draft->wanted > oom_card_bytes(judged) && oom_card_bytes(judged) > judged->room)
        return WHY("This one request of %s is larger than the whole card.", SIZE(draft->wanted));
    TRY(WHY("%s not fit: %s were in use and %s more were wanted, with room for %s in all.", subject,
            SIZE(scene->in_use), SIZE(draft->wanted), SIZE(judged->room)));
    if (draft->wanted > judged->room - scene->in_use)
        return NULL;
    if (judged->step_needs > judged->room)
        return EVIDENCE(NO_STACK, "Going by the run so far, a whole step needs about %s.",
                        SIZE(judged->step_needs));
    return EVIDENCE(NO_STACK, "The other %s were free or cached, but in pieces that are too small.",
                    SIZE(judged->room - scene->in_use));
}

static struct error *explain_fragmentation(struct draft *draft)
{
    const struct oom_scene *scene = draft->scene;
    if (oom_is_of_pool(scene) && !scene->cache.has_layout)
        TRY(WHY("Fragmentation: %s were cached but unused, and %s were wanted in one piece.",
                SIZE(scene->gaps), SIZE(draft->wanted)));
    else if (oom_is_of_pool(scene))
        TRY(WHY("Fragmentation: %s were cached but unused, in gaps of at most %s, and %s were wanted in one "
                "piece.",
                SIZE(scene->gaps), SIZE(scene->cache.largest_gap), SIZE(draft->wanted)));
    else
        TRY(WHY(
            "Fragmentation: %s were cached in a pool's gaps, and this request went straight to the driver.",
            SIZE(scene->gaps)));
    if (!oom_is_of_pool(scene) && trace_has_tensors(draft->trace) &&
        scene->empty.bytes >= draft->judged->wanted)
        TRY(REMEDY("empty_cache", NO_STACK, EMPTY_CACHE));
    if (!scene->is_preallocated)
        TRY(EVIDENCE(NO_STACK, "None of it could be given back, since blocks in use lie among the gaps."));
    const struct site *site = scene->cache.pinning.by_site.items;
    if (!scene->cache.pinning.by_site.count)
        return NULL;
    TRY(EVIDENCE(site->stack_id, "%s of it is in segments that blocks from here keep alive.",
                 SIZE(site->bytes)));
    if (draft->judged->expandable == OUTLOOK_YES)
        return NULL;
    return REMEDY("allocate_apart", site->stack_id,
                  "Allocate the blocks of %s before the short-lived ones, or free them sooner.",
                  site->stack.site->line);
}

static struct error *explain_leak(struct draft *draft)
{
    const struct failure *failure = draft->scene->failure;
    struct leaked leaked = leaks_at(draft->summary, failure->event.device, failure->step);
    TRY(WHY("A leak filled the memory: %s%s had piled up by then.", leaked.is_bound ? "at least " : "",
            SIZE(draft->judged->leaked)));
    const struct finding *leak = leaked.finding;
    if (leak) {
        TRY_MEMORY(
            vector_push(&draft->finding->evidence,
                        (struct evidence){"The largest part came from here.", leak->stack, leak->stack_id}));
        VECTOR_FOR_EACH(remedy, &leak->remedies) {
            // The leak's prediction is for a run that is complete.
            struct remedy unpredicted = {remedy->name, remedy->summary, .stack = remedy->stack};
            TRY_MEMORY(vector_push(&draft->finding->remedies, unpredicted));
        }
        return NULL;
    }
    const struct lead_up *lead_up = &draft->scene->lead_up;
    if (!lead_up->piled)
        return NULL;
    TRY(EVIDENCE(lead_up->piling_stack,
                 "Each of the %" PRIu64 " steps before it left blocks behind, most from here.",
                 lead_up->number - 1));
    return REMEDY("drop_reference", lead_up->piling_stack,
                  "Drop what refers to those blocks after each step.");
}

static struct error *explain_limit(struct draft *draft)
{
    const struct oom_judgement *judged = draft->judged;
    if (draft->scene->failure->event.memory != MEMORY_DEVICE)
        TRY(WHY("The pool's own limit refused it: the pool was stopped at %s.", SIZE(judged->room)));
    else
        TRY(WHY("A limit refused it, and not the card, which had %s free: the process was stopped at %s.",
                SIZE(judged->free), SIZE(judged->room - judged->free)));
    if (draft->scene->asker)
        return NULL;
    const char *limits =
        judged->is_pytorch
            ? "torch.cuda.set_per_process_memory_fraction(), or a quota of the container or of MPS"
        : draft->scene->failure->event.flags & (EVENT_POOLED | EVENT_ASYNC)
            ? "the pool's maxSize, or a quota of the container or of MPS"
        : draft->scene->failure->event.layer == LAYER_POOL
            ? "the pool's own maximum"
            : "a quota of the container or of MPS, or the pool's own maximum";
    return REMEDY("raise_limit", NO_STACK, "Raise the limit to at least %s: look for %s.",
                  SIZE(judged->limit_needed), limits);
}

static struct figure process_called(const struct trace *trace, uint32_t place)
{
    const struct process *process = &trace->processes.items[place];
    struct figure name;
    snprintf(name.text, sizeof name.text, "%s %" PRId64, process->rank == NO_RANK ? "pid" : "rank",
             process->rank == NO_RANK ? process->pid : process->rank);
    return name;
}

static struct error *name_neighbours(struct draft *draft, struct neighbour_share neighbours, bool is_cause)
{
    char most[48] = "";
    if (neighbours.pid)
        snprintf(most, sizeof most, ", most by pid %" PRIu64, neighbours.pid);
    TRY(EVIDENCE(NO_STACK, "%s were held by processes that are not of this run%s.", SIZE(neighbours.bytes),
                 most));
    return is_cause ? REMEDY("free_other", NO_STACK,
                             "Stop what else uses this GPU (nvidia-smi lists it), or take another GPU.")
                    : NULL;
}

/** Name the largest part of what is outside, and if that is the cause, say what to do about it. */
static struct error *name_outsider(struct draft *draft)
{
    const struct oom_scene *scene = draft->scene;
    const struct oom_judgement *judged = draft->judged;
    bool is_cause = judged->cause == CAUSE_OUTSIDE;
    uint64_t known =
        scene->others + scene->foreign.bytes + judged->context + judged->contexts + draft->driver->bytes;
    uint64_t unseen = judged->outside > known ? judged->outside - known : 0;
    uint64_t most = unseen > judged->contexts ? unseen : judged->contexts;
    uint64_t driver = draft->driver->bytes;
    const struct reading *reading = occupancy_reading_at(
        &draft->summary->occupancy.gpus.items[scene->failure->event.device], scene->failure->step);
    if (reading && reading->neighbours.bytes > MAX(MAX(unseen / 2, judged->contexts),
                                                   MAX(driver, MAX(scene->others, scene->foreign.bytes))))
        return name_neighbours(draft, reading->neighbours, is_cause);
    if (driver > most && driver > scene->others && driver > scene->foreign.bytes)
        return oom_name_driver_items(draft->finding, draft->trace, draft->driver, is_cause);
    if (scene->others >= most && scene->others >= scene->foreign.bytes) {
        struct figure name = process_called(draft->trace, scene->other);
        TRY(EVIDENCE(NO_STACK, "%s were held by other processes of this run, most by %s.",
                     SIZE(scene->others), name.text));
        return is_cause ? REMEDY("free_other", NO_STACK,
                                 "Move %s to another GPU, or have it free its memory first.", name.text)
                        : NULL;
    }
    if (scene->foreign.bytes >= most) {
        const struct site *site = scene->foreign.by_site.items;
        const char *owner = owner_name(draft->trace, &site->stack);
        TRY(EVIDENCE(site->stack_id, "%s were taken straight from the driver, most by %s.",
                     SIZE(scene->foreign.bytes), owner));
        return is_cause ? REMEDY("free_other", site->stack_id, "Free or shrink the %s that %s takes at %s.",
                                 SIZE(site->bytes), owner, site->stack.site->line)
                        : NULL;
    }
    if (judged->contexts >= unseen) {
        TRY(EVIDENCE(judged->context_stack, "%s were taken by further contexts on this GPU.",
                     SIZE(judged->contexts)));
        return is_cause
                   ? REMEDY("free_other", judged->context_stack,
                            "Keep to one context on this GPU: destroy the others, or do not create them.")
                   : NULL;
    }
    TRY(EVIDENCE(NO_STACK,
                 "%s were held by no allocation in this trace: another program, or the driver itself.",
                 SIZE(unseen)));
    return is_cause
               ? REMEDY(
                     "free_other", NO_STACK,
                     "Stop what else uses this GPU (nvidia-smi or rocm-smi lists it), or take another GPU.")
               : NULL;
}

static struct error *explain_outside(struct draft *draft)
{
    const struct oom_judgement *judged = draft->judged;
    const struct library *asker = draft->scene->asker;
    bool is_frameworks = asker || trace_has_tensors(draft->trace);
    if (draft->trace->owner && !judged->knows_free)
        return WHY(
            "At least %s of the card were taken outside this process's %s, or kept from it by a memory "
            "fraction. It had only %s in use.",
            SIZE(judged->outside), draft->trace->owner, SIZE(draft->scene->in_use));
    TRY(WHY("%s of the card's %s were taken outside %s%s, which had only %s in use.", SIZE(judged->outside),
            SIZE(oom_card_bytes(judged)), is_frameworks ? "this process's " : "the program's own allocations",
            asker           ? asker->name
            : is_frameworks ? TENSOR_OWNER
                            : "",
            SIZE(draft->scene->in_use)));
    return name_outsider(draft);
}

static struct error *explain_idle_pool(struct draft *draft)
{
    const struct oom_scene *scene = draft->scene;
    const struct site *site = scene->pooled.by_site.items;
    TRY(WHY("%s were idle in a stream-ordered pool, left by %s, and this request could not use them.",
            SIZE(scene->pooled_idle), site->stack.site->function));
    TRY(EVIDENCE(site->stack_id, "The pool grew to %s here.", SIZE(scene->pooled.bytes)));
    return REMEDY("trim_pool", site->stack_id,
                  "Trim the pool before this request (%sMemPoolTrimTo), or lower its release threshold.",
                  occupancy_runtime(&draft->summary->occupancy));
}

/** The asker is no framework's allocator, which would have emptied its own cache. */
static struct error *explain_idle_cache(struct draft *draft)
{
    const struct oom_scene *scene = draft->scene;
    uint64_t idle = scene->held - scene->pooled_idle;
    if (trace_has_tensors(draft->trace) && !oom_is_of_pool(scene)) {
        TRY(WHY("%s were idle in PyTorch's cache, and this request went straight to the driver.",
                SIZE(idle)));
        return REMEDY("empty_cache", NO_STACK, EMPTY_CACHE);
    }
    TRY(WHY("%s were cached by a pool and never reused or given back, while only %s were in use.", SIZE(idle),
            SIZE(scene->in_use)));
    const struct site *site = scene->empty.by_site.items;
    if (scene->empty.by_site.count)
        TRY(EVIDENCE(site->stack_id, "%s are in %s from here.", SIZE(site->bytes),
                     text_counted(site->count, "empty segment", "empty segments").text));
    return REMEDY("trim_pool", scene->empty.by_site.count ? site->stack_id : NO_STACK,
                  "Have the pool free its empty segments when a request fails. If it caches by stream, reuse "
                  "the streams.");
}

static struct error *explain_other_pool(struct draft *draft)
{
    const struct pool_share *share = draft->scene->sparest;
    const char *name = share->library                    ? share->library->name
                       : trace_has_tensors(draft->trace) ? TENSOR_OWNER
                                                         : "the program";
    TRY(WHY("%s were idle in %s's pool, which this request cannot use.", SIZE(pool_share_spare(share)),
            name));
    TRY(EVIDENCE(share->stack, "That pool holds %s, and was first filled here.", SIZE(share->bytes)));
    if (share->library)
        return REMEDY(pool_share_is_arena(share) ? "shrink_pool" : "empty_cache", NO_STACK, "%s",
                      share->library->pool->leave_room);
    return trace_has_tensors(draft->trace)
               ? REMEDY("empty_cache", NO_STACK, EMPTY_CACHE)
               : REMEDY("trim_pool", NO_STACK, "Have that pool free its empty segments before this request.");
}

static struct error *explain_held(struct draft *draft)
{
    static const struct {
        const char *state, *name, *remedy;
    } holds[] = {
        [HOLD_WAITING] = {"freed, but still waiting for another stream", "synchronize_stream",
                          "Wait for that stream before freeing them, in place of record_stream()."},
        [HOLD_STREAM] =
            {"cached for another stream", "share_stream",
             "Allocate on one stream, or drop what is left on the other, so that its cache can go."},
        [HOLD_GRAPH] = {"idle in a CUDA graph's private pool", "release_pool",
                        "Delete the graphs that are done with, or capture them into one pool (pool=)."},
        [HOLD_POOL] = {"idle in a private pool", "release_pool",
                       "Delete the MemPool once it is done with, or create it with use_on_oom=True."},
    };
    const struct oom_scene *scene = draft->scene;
    if (scene->spare > scene->held / 2)
        return explain_other_pool(draft);
    if (scene->pooled_idle > scene->held / 2)
        return explain_idle_pool(draft);
    if (!scene->cache.holds.count ||
        (scene->failure->event.layer != LAYER_POOL && scene->empty.bytes > scene->cache.unused_held))
        return explain_idle_cache(draft);
    const struct hold *largest = scene->cache.holds.items;
    uint64_t bytes = 0;
    VECTOR_FOR_EACH(hold, &scene->cache.holds)
        bytes += hold->kind == largest->kind ? hold->bytes : 0;
    if (scene->cache.asker.is_known && scene->cache.asker.tenant.pool && largest->kind == HOLD_STREAM) {
        TRY(WHY("%s were idle in the common cache, which a request for a private pool cannot use.",
                SIZE(bytes)));
        return REMEDY("empty_cache", NO_STACK,
                      "Call torch.cuda.empty_cache() before the capture or the pool's use.");
    }
    TRY(WHY("%s were %s, where this request could not use them.", SIZE(bytes), holds[largest->kind].state));
    TRY(EVIDENCE(largest->stack_id, "%s of that were first allocated here.", SIZE(largest->bytes)));
    return REMEDY(holds[largest->kind].name, largest->stack_id, "%s", holds[largest->kind].remedy);
}

static struct error *offer_expandable_segments(struct draft *draft)
{
    const struct oom_judgement *judged = draft->judged;
    bool is_futile = judged->cause == CAUSE_LEAK || judged->step_needs > judged->room;
    // PyTorch's own message suggests them, whatever the cause.
    if (judged->expandable == OUTLOOK_YES && is_futile)
        return EVIDENCE(NO_STACK,
                        "Expandable segments would get past this request, but only put the failure off.");
    if (judged->expandable == OUTLOOK_NO || is_futile)
        return NULL;
    const char *outlook = judged->expandable == OUTLOOK_CLOSE
                              ? "Whether that is enough here is too close to say."
                          : lead_up_shapes_vary(&draft->scene->lead_up)
                              ? "That gets past this request; a larger input may still fail."
                          : judged->peak_is_bound ? "That gets past this request; what follows may need more."
                                                  : "That gets past this request.";
    struct remedy remedy = {"expandable_segments", .predicted_peak = judged->peak,
                            .bound = judged->peak_is_bound ? "at least" : NULL};
    TRY_MEMORY(remedy.action =
                   intern_format(&draft->trace->strings,
                                 "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. %s", outlook));
    return finding_add_remedy(draft->finding, draft->trace, remedy, NO_STACK, "%s The tensors need %s%s.",
                              remedy.action, judged->peak_is_bound ? "at least " : "", SIZE(judged->peak));
}

static struct error *add_context(struct draft *draft)
{
    const struct oom_judgement *judged = draft->judged;
    if (judged->knows_size && judged->knows_free && judged->free >= draft->wanted &&
        judged->free < judged->segment)
        TRY(EVIDENCE(NO_STACK, "A tensor of %s needs a new segment of %s, and only %s were free.",
                     SIZE(draft->wanted), SIZE(judged->segment), SIZE(judged->free)));
    // A leak of more than is in use is itself what lies outside.
    bool is_told = judged->cause == CAUSE_OUTSIDE ||
                   (judged->cause == CAUSE_LEAK && judged->leaked > draft->scene->in_use);
    if (!is_told && judged->cause != CAUSE_LIMIT &&
        judged->outside - judged->context > judged->room / MENTIONED_PARTS)
        TRY(name_outsider(draft));
    if (judged->cause == CAUSE_TOO_LARGE && judged->knows_free &&
        !draft->trace->devices.items[draft->scene->failure->event.device].capacity)
        TRY(EVIDENCE(NO_STACK,
                     "This file does not have the card's size. Whatever it has beyond %s was taken outside.",
                     SIZE(judged->room)));
    uint64_t later = 0;
    VECTOR_FOR_EACH(failure, &draft->summary->failures.all)
        later += failure->is_oom && failure != draft->scene->failure;
    return later ? EVIDENCE(NO_STACK, "%s ran out later.",
                            text_counted(later, "more process", "more processes").text)
                 : NULL;
}

struct error *conclude_oom(struct summary *summary, struct trace *trace)
{
    static struct error *(*const explain[])(struct draft *) = {
        [CAUSE_TOO_LARGE] = explain_too_large, [CAUSE_FRAGMENTATION] = explain_fragmentation,
        [CAUSE_LEAK] = explain_leak,           [CAUSE_OUTSIDE] = explain_outside,
        [CAUSE_LIMIT] = explain_limit,         [CAUSE_HELD_ELSEWHERE] = explain_held,
    };
    const struct failure *oom = summary->first_oom;
    if (!oom)
        return NULL;
    if (!summary->oom_scene.failure) {
        struct accumulator scene = oom_scene_accumulator(&summary->oom_scene, trace, oom,
                                                         summary_iterations(summary, oom->event.process));
        TRY(scan(trace, &summary->filter, &scene, 1));
    }
    // A pool's reserve that piles up is memory held elsewhere.
    struct leaked leaked = leaks_at(summary, oom->event.device, oom->step);
    summary->oom_judgement =
        oom_judge(&summary->oom_scene, &summary->occupancy, leaked.bytes - leaked.reserve);
    SCOPED_VALUE(driver_items_free) struct driver_items driver = {0};
    TRY(oom_find_driver_items(&driver, trace, &summary->occupancy, oom));
    struct draft draft = {
        summary, trace, &summary->oom_scene, &summary->oom_judgement, oom->event.size, .driver = &driver};
    TRY(explain[draft.judged->cause](&draft));
    TRY(offer_expandable_segments(&draft));
    TRY(oom_advise_pool(draft.finding, trace, draft.scene, draft.judged));
    TRY(oom_advise_driver_call(draft.finding, trace, draft.scene, draft.judged));
    return add_context(&draft);
}
