/* Makes events of profiles, and merges those of several by time. */
#include <sys/param.h>

#include "analyzer/import/kineto/merge.h"
#include "analyzer/import/kineto/profile.h"
#include "analyzer/model/loop_state.h"
#include "analyzer/trace/status.h"

// One entry can change the reserve and both remainders too.
#define BATCH_MAX 6

/** What of an account's total is in no known block is these two, each at a made-up address. */
enum remainder {
    REMAINDER_OLDER,
    REMAINDER_UNPROFILED,
    REMAINDER_COUNT,
};

struct account_state {
    uint64_t reserved, remainders[REMAINDER_COUNT];
};

/** A place in one profile. The counts are of what has been told. */
struct teller {
    const struct profile *profile;
    const struct calls *calls;
    size_t accounts, older, entries, remarks, processes;
    VECTOR(struct account_state) states;
    VECTOR(struct passes) passes; // By process.
    struct event batch[BATCH_MAX];
    size_t count, given;
};

struct profiles_replay {
    struct replay replay;
    VECTOR(struct teller) tellers;
    merge heads;
    bool has_given;
};

static int32_t place_of_gpu(const struct profile *profile, int32_t number)
{
    return number == HOST_NUMBER ? NO_DEVICE : profile->gpus.items[number].place;
}

static struct event *add_event(struct teller *teller, enum event_kind kind, uint32_t process, uint64_t time)
{
    const struct profile *profile = teller->profile;
    struct event *event = &teller->batch[teller->count++];
    *event = (struct event){kind, .process = profile->processes.items[process].place, .device = NO_DEVICE,
                            .time = profile->base_time + time};
    return event;
}

static struct event *add_to_account(struct teller *teller, enum event_kind kind, size_t place, uint64_t time)
{
    const struct account *account = &teller->profile->accounts.items[place];
    struct event *event = add_event(teller, kind, account->process, time);
    event->layer = LAYER_POOL;
    event->device = place_of_gpu(teller->profile, account->number);
    event->memory = account->number == HOST_NUMBER ? MEMORY_HOST : MEMORY_DEVICE;
    return event;
}

static void infer(struct teller *teller, struct event *event, uint64_t address, uint64_t size)
{
    event->flags = EVENT_INFERRED | EVENT_REMAINDER;
    event->hooked = teller->calls->inferred;
    event->stack = teller->profile->older_stack;
    event->address = address;
    event->size = size;
}

static void set_remainder(struct teller *teller, size_t account, enum remainder which, uint64_t size,
                          uint64_t time)
{
    uint64_t *held = &teller->states.items[account].remainders[which];
    if (*held == size)
        return;
    const uint64_t sizes[] = {[EVENT_ALLOCATE] = size, [EVENT_FREE] = *held};
    for (int kind = EVENT_FREE; kind >= EVENT_ALLOCATE; kind--) {
        if (!sizes[kind])
            continue;
        struct event *event = add_to_account(teller, kind, account, time);
        infer(teller, event, 1 + account * REMAINDER_COUNT + which, sizes[kind]);
        event->stack = which == REMAINDER_OLDER ? event->stack : teller->profile->unprofiled_stack;
    }
    *held = size;
}

static void set_reserve(struct teller *teller, size_t account, uint64_t size, uint64_t time, uint32_t stack)
{
    uint64_t *reserved = &teller->states.items[account].reserved;
    if (*reserved == size || teller->profile->accounts.items[account].number == HOST_NUMBER)
        return;
    struct event *event = add_to_account(teller, EVENT_POOL, account, time);
    event->layer = LAYER_DRIVER;
    event->flags = stack == teller->profile->older_stack ? EVENT_INFERRED : 0;
    event->hooked = teller->calls->reserve;
    event->handle = account + 1;
    event->stack = stack;
    event->size = *reserved = size;
}

static void tell_entry(struct teller *teller, const struct entry *entry)
{
    const struct profile *profile = teller->profile;
    const struct account_state *state = &teller->states.items[entry->account];
    if (entry->reserved != NO_TOTAL)
        set_reserve(teller, entry->account, (uint64_t)entry->reserved, entry->time, entry->stack);
    // Whichever shrinks does so first, so that no peak is made up.
    uint64_t older = MIN((uint64_t)entry->allocated, state->remainders[REMAINDER_OLDER]);
    set_remainder(teller, entry->account, REMAINDER_OLDER, older, entry->time);
    set_remainder(teller, entry->account, REMAINDER_UNPROFILED, (uint64_t)entry->allocated - older,
                  entry->time);
    if (entry->kind == ENTRY_STRAY)
        return;
    bool is_free = entry->kind == ENTRY_FREE;
    struct event *event =
        add_to_account(teller, is_free ? EVENT_FREE : EVENT_ALLOCATE, entry->account, entry->time);
    event->hooked = is_free ? teller->calls->free : teller->calls->allocate;
    event->thread = profile->threads.items[entry->thread].tid;
    event->stack = entry->stack;
    event->address = entry->address;
    event->size = entry->size;
    event_set_status(event, entry->kind == ENTRY_FAILURE ? STATUS_OUT_OF_MEMORY : 0);
}

static struct copy_side side_of(const struct profile *profile, const struct transfer *copy, uint64_t address,
                                enum memory_kind memory, int32_t number)
{
    number = number == HOST_NUMBER ? copy->device : number;
    return (struct copy_side){address, memory,
                              memory_is_on_gpu(memory) ? place_of_gpu(profile, number) : NO_DEVICE};
}

static void describe_copy(const struct teller *teller, const struct transfer *copy, struct event *event)
{
    const struct profile *profile = teller->profile;
    event->hooked = copy->call ? copy->call : teller->calls->copy;
    event->flags = EVENT_OPAQUE | (strstr(event->hooked, "Async") ? EVENT_ASYNC : 0) |
                   (strstr(event->hooked, "GraphLaunch") ? EVENT_IN_GRAPH | EVENT_ASYNC : 0);
    event->thread = copy->call ? event->thread : 0;
    event->device = place_of_gpu(profile, copy->device);
    event->stack = copy->stack;
    event->duration = copy->duration;
    event->stream = copy->stream;
    event->size = copy->size;
    event->source = side_of(profile, copy, copy->source, copy->from, copy->from_device);
    event->destination = side_of(profile, copy, copy->destination, copy->to, copy->to_device);
    event->device_begin = copy->device_end ? profile->base_time + copy->device_begin : 0;
    event->device_end = copy->device_end ? profile->base_time + copy->device_end : 0;
}

static void tell_remark(struct teller *teller, const struct remark *remark)
{
    const struct profiled_thread *thread = &teller->profile->threads.items[remark->thread];
    struct event *event = add_event(teller, remark->kind, thread->process, remark->time);
    event->thread = thread->tid;
    if (remark->kind == EVENT_PUSH) {
        event->label = remark->label;
    } else if (remark->kind == EVENT_COPY) {
        describe_copy(teller, remark->transfer, event);
    } else if (remark->kind == EVENT_LOOP) {
        event_set_loop_state(event, (struct loop_state){remark->step, .rule = RULE_STATED});
    } else if (remark->kind == EVENT_PASSES) {
        struct passes *passes = &teller->passes.items[thread->process];
        passes->forward += remark->pass == PHASE_FORWARD;
        passes->backward += remark->pass == PHASE_BACKWARD;
        passes->update += remark->pass == PHASE_UPDATE;
        event_set_passes(event, *passes);
    }
}

/** Add the events of the next thing, which may have none. False means that nothing is left. */
static bool tell_next(struct teller *teller)
{
    const struct profile *profile = teller->profile;
    if (teller->accounts < profile->accounts.count) {
        size_t place = teller->accounts++;
        const struct account *account = &profile->accounts.items[place];
        set_reserve(teller, place, account->reserved, profile->start, profile->older_stack);
        set_remainder(teller, place, REMAINDER_OLDER, account->older, profile->start);
    } else if (teller->older < profile->older.count) {
        const struct entry *entry = &profile->entries.items[profile->older.items[teller->older++]];
        infer(teller, add_to_account(teller, EVENT_ALLOCATE, entry->account, profile->start), entry->address,
              entry->size);
    } else if (teller->remarks < profile->remarks.count &&
               profile->remarks.items[teller->remarks].after == teller->entries) {
        tell_remark(teller, &profile->remarks.items[teller->remarks++]);
    } else if (teller->entries < profile->entries.count) {
        tell_entry(teller, &profile->entries.items[teller->entries++]);
    } else if (teller->processes < profile->processes.count) {
        add_event(teller, EVENT_PROCESS_END, (uint32_t)teller->processes++, profile->end);
    } else {
        return false;
    }
    return true;
}

/** The next event of @teller, or NULL. */
static struct event *peek(struct teller *teller)
{
    while (teller->given == teller->count) {
        teller->given = teller->count = 0;
        if (!tell_next(teller))
            return NULL;
    }
    return &teller->batch[teller->given];
}

static struct error *replay_next(struct replay *base, struct event **event)
{
    struct profiles_replay *replay = (struct profiles_replay *)base;
    merge *heads = &replay->heads;
    if (replay->has_given && heads->count) {
        struct teller *teller = &replay->tellers.items[heads->items->list];
        teller->given++;
        const struct event *next = peek(teller);
        heads->items->time = next ? next->time : 0;
        (next ? merge_settle : merge_drop_first)(heads);
    }
    replay->has_given = true;
    *event = heads->count ? peek(&replay->tellers.items[heads->items->list]) : NULL;
    return NULL;
}

static void replay_close(struct replay *base)
{
    struct profiles_replay *replay = (struct profiles_replay *)base;
    VECTOR_FOR_EACH(teller, &replay->tellers) {
        vector_free(&teller->states);
        vector_free(&teller->passes);
    }
    vector_free(&replay->tellers);
    vector_free(&replay->heads);
    free(replay);
}
DEFINE_SCOPED(replay_close)

struct error *profiles_replay(const profiles *list, const struct calls *calls, struct replay **result)
{
    struct profiles_replay *replay = calloc(1, sizeof *replay);
    TRY_MEMORY(replay);
    replay->replay = (struct replay){replay_next, replay_close};
    SCOPED(replay_close) struct replay *owned = &replay->replay;
    TRY_MEMORY(vector_resize(&replay->tellers, list->count));
    for (size_t i = 0; i < list->count; i++) {
        struct teller *teller = &replay->tellers.items[i];
        teller->profile = &list->items[i];
        teller->calls = calls;
        TRY_MEMORY(vector_resize(&teller->states, teller->profile->accounts.count) &&
                   vector_resize(&teller->passes, teller->profile->processes.count));
        const struct event *first = peek(teller);
        TRY_MEMORY(!first || vector_push(&replay->heads, (struct head){first->time, .list = i}));
    }
    merge_start(&replay->heads);
    *result = TAKE(owned);
    return NULL;
}
