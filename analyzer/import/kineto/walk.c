/*
 * Goes through the spans of all threads in the order of time. A forward pass is the outermost module's span,
 * or in a file without modules the operators that autograd numbered. A backward pass lasts from its first
 * node until the loop's thread goes on.
 */
#include <sys/param.h>

#include "analyzer/import/kineto/merge.h"
#include "analyzer/import/kineto/nesting.h"

// A node has the sequence number of its forward operator. So many of the latest are remembered.
#define FORWARD_CALLS_KEPT (1u << 18)

struct forward_call {
    uint32_t sequence, path, process;
};

/** How far a process has got. */
struct progress_of_loop {
    uint32_t thread;      // The loop's, plus one, or 0.
    uint32_t step_thread; // That of the step under way, plus one, or 0.
    uint64_t steps;
    uint64_t nodes_end; // Of all so far.
    bool has_passes, in_forward, in_backward;
    unsigned updates;
};

struct walk {
    struct draft *draft;
    struct profile *profile;
    struct paths paths;
    VECTOR(struct nesting) nestings;       // By thread.
    VECTOR(struct progress_of_loop) loops; // By process.
    struct forward_call *forward_calls;    // Those that a backward pass recomputes are numbered apart.
    merge heads;
    size_t entries, transfers; // So many have their stacks.
    uint64_t time;
};

static void walk_free(struct walk *walk)
{
    paths_free(&walk->paths);
    VECTOR_FOR_EACH(nesting, &walk->nestings)
        nesting_free(nesting);
    vector_free(&walk->nestings);
    vector_free(&walk->loops);
    free(walk->forward_calls);
    vector_free(&walk->heads);
}

static struct progress_of_loop *loop_of(struct walk *walk, uint32_t thread)
{
    return &walk->loops.items[walk->profile->threads.items[thread].process];
}

static struct error *add_remark(struct walk *walk, uint32_t thread, struct remark remark)
{
    remark.time = walk->time;
    remark.after = walk->entries;
    remark.thread = thread;
    return vector_push(&walk->profile->remarks, remark) ? NULL : &error_no_memory;
}

static struct error *count_pass(struct walk *walk, uint32_t thread, enum phase pass)
{
    return add_remark(walk, thread, (struct remark){.kind = EVENT_PASSES, .pass = pass});
}

/** Call this when @thread does something outside any node. */
static struct error *leave_backward(struct walk *walk, uint32_t thread)
{
    struct progress_of_loop *loop = loop_of(walk, thread);
    if (!loop->in_backward || walk->time < loop->nodes_end || (loop->thread && loop->thread != thread + 1))
        return NULL;
    loop->in_backward = false;
    return count_pass(walk, thread, PHASE_BACKWARD);
}

static struct error *cross_update(struct walk *walk, uint32_t thread, bool begins)
{
    struct progress_of_loop *loop = loop_of(walk, thread);
    walk->nestings.items[thread].updates += begins ? 1 : -1u;
    loop->updates += begins ? 1 : -1u;
    loop->in_forward = false;
    return loop->updates == (unsigned)begins ? count_pass(walk, thread, PHASE_UPDATE) : NULL;
}

static struct error *cross_step(struct walk *walk, uint32_t thread, bool begins)
{
    struct progress_of_loop *loop = loop_of(walk, thread);
    if (loop->step_thread != (begins ? 0 : thread + 1))
        return NULL;
    loop->step_thread = begins ? thread + 1 : 0;
    loop->thread = thread + 1;
    loop->in_forward = false;
    return add_remark(walk, thread, (struct remark){.kind = EVENT_LOOP, .step = begins ? ++loop->steps : 0});
}

static struct error *cross_annotation(struct walk *walk, uint32_t thread, uint32_t number)
{
    struct nesting *nesting = &walk->nestings.items[thread];
    const struct span_name *name = number == NO_NAME ? NULL : &walk->draft->names.list.items[number];
    enum name_kind kind = name ? name->kind : nesting->annotations.items[--nesting->annotations.count];
    if (!nesting_top(nesting)->nodes)
        TRY(leave_backward(walk, thread));
    if (!name)
        TRY(add_remark(walk, thread, (struct remark){.kind = EVENT_POP}));
    if (kind == NAME_STEP || kind == NAME_UPDATE)
        TRY((kind == NAME_STEP ? cross_step : cross_update)(walk, thread, name));
    if (!name)
        return NULL;
    struct remark push = {.kind = EVENT_PUSH,
                          .label = intern_string(&walk->draft->trace->strings, name->text)};
    TRY_MEMORY(push.label && vector_push(&nesting->annotations, kind));
    return add_remark(walk, thread, push);
}

static struct forward_call *forward_call_of(struct walk *walk, uint32_t sequence, bool is_recomputed)
{
    return &walk->forward_calls[sequence % FORWARD_CALLS_KEPT * 2 + is_recomputed];
}

static struct error *open_node(struct walk *walk, uint32_t thread, const struct span *span,
                               struct level level)
{
    const struct span_names *names = &walk->draft->names;
    struct nesting *nesting = &walk->nestings.items[thread];
    const struct level *outer = nesting_top(nesting);
    if (outer->nodes && names->list.items[outer->path.name].kind == NAME_ENGINE &&
        names->list.items[span->name].kind == NAME_NODE)
        return NULL;
    const struct forward_call *call = forward_call_of(walk, span->detail, outer->nodes);
    if (call->sequence == span->detail && call->process == walk->profile->threads.items[thread].process)
        level.path.detail = call->path;
    struct progress_of_loop *loop = loop_of(walk, thread);
    if (!loop->in_backward)
        TRY(count_pass(walk, thread, PHASE_BACKWARD));
    loop->in_backward = true;
    loop->in_forward = false;
    loop->nodes_end = MAX(loop->nodes_end, span->end);
    return nesting_open(nesting, level, names);
}

static bool is_forward(const struct walk *walk, const struct nesting *nesting, const struct span *span,
                       enum lane lane)
{
    enum name_kind kind = walk->draft->names.list.items[span->name].kind;
    if (lane != LANE_OPERATOR)
        return lane == LANE_PYTHON && kind == NAME_MODULE;
    return !walk->draft->has_modules && walk->draft->has_backward && span->detail && kind != NAME_MOVE &&
           !nesting_phase(nesting) && !nesting_top(nesting)->in_operator;
}

static struct error *open_span(struct walk *walk, uint32_t thread, enum lane lane, const struct span *span)
{
    const struct span_names *names = &walk->draft->names;
    struct nesting *nesting = &walk->nestings.items[thread];
    // With whole microseconds, a span often begins in the instant in which the one before it ends.
    nesting_advance(nesting, span->start + (span->end > span->start), names);
    if (lane == LANE_ANNOTATION)
        return cross_annotation(walk, thread, span->name);
    const struct level outer = *nesting_top(nesting);
    struct level level = {
        {.name = span->name, .detail = lane == LANE_PYTHON ? span->detail : 0, .lane = lane},
        .end = span->end,
        .is_forward = is_forward(walk, nesting, span, lane)};
    enum name_kind kind = names->list.items[span->name].kind;
    if (lane == LANE_OPERATOR && (kind == NAME_NODE || kind == NAME_ENGINE))
        return open_node(walk, thread, span, level);
    if (lane == LANE_CALL_STACK && (outer.in_call_stack || outer.nodes))
        return NULL;

    struct progress_of_loop *loop = loop_of(walk, thread);
    if (!outer.nodes)
        TRY(leave_backward(walk, thread));
    if (level.is_forward && !outer.in_forward && !outer.nodes && (lane == LANE_PYTHON || !loop->in_forward)) {
        loop->in_forward = true;
        loop->thread = loop->step_thread ? loop->step_thread : thread + 1;
        TRY(count_pass(walk, thread, PHASE_FORWARD));
    }
    TRY(nesting_open(nesting, level, names));
    // In a node, only what runs with gradients is numbered.
    if (lane != LANE_OPERATOR || !span->detail || !walk->draft->has_backward)
        return NULL;
    struct forward_call *call = forward_call_of(walk, span->detail, outer.nodes);
    *call = (struct forward_call){span->detail, .process = walk->profile->threads.items[thread].process};
    return nesting_path(nesting, &walk->paths, &call->path);
}

static struct error *find_stack(struct walk *walk, uint32_t thread, uint64_t time, uint32_t *stack)
{
    struct nesting *nesting = &walk->nestings.items[thread];
    uint32_t path;
    walk->time = time;
    nesting_advance(nesting, time, &walk->draft->names);
    TRY(nesting_path(nesting, &walk->paths, &path));
    return paths_stack(&walk->paths, path, nesting_phase(nesting), stack);
}

/** Give stacks to the memory events and the copies before @limit. */
static struct error *catch_up(struct walk *walk, uint64_t limit)
{
    struct profile *profile = walk->profile;
    for (;;) {
        struct entry *entry =
            walk->entries < profile->entries.count ? &profile->entries.items[walk->entries] : NULL;
        struct transfer *copy =
            walk->transfers < profile->transfers.count ? &profile->transfers.items[walk->transfers] : NULL;
        if (entry && entry->time < limit && (!copy || entry->time <= copy->time)) {
            TRY(find_stack(walk, entry->thread, entry->time, &entry->stack));
            walk->entries++;
        } else if (copy && copy->time < limit) {
            walk->time = copy->time;
            if (copy->call)
                TRY(find_stack(walk, copy->thread, copy->time, &copy->stack));
            TRY(add_remark(walk, copy->thread, (struct remark){.kind = EVENT_COPY, .transfer = copy}));
            walk->transfers++;
        } else {
            return NULL;
        }
    }
}

static int compare_spans(const void *first, const void *second)
{
    const struct span *left = first, *right = second;
    return left->start != right->start ? COMPARE(left->start, right->start) : COMPARE(right->end, left->end);
}

/** PyTorch writes most lanes in order. */
static void order_spans(spans *lane)
{
    for (size_t i = 1; i < lane->count; i++) {
        if (compare_spans(&lane->items[i - 1], &lane->items[i]) > 0) {
            vector_sort(lane, compare_spans);
            return;
        }
    }
}

static struct error *start_lanes(struct walk *walk)
{
    for (size_t thread = 0; thread < walk->draft->lanes.count; thread++) {
        struct lanes *lanes = &walk->draft->lanes.items[thread];
        if (walk->draft->has_python)
            vector_free(&lanes->of[LANE_CALL_STACK]);
        for (enum lane lane = 0; lane < LANE_COUNT; lane++)
            order_spans(&lanes->of[lane]);
        TRY(annotations_nest(&walk->draft->names, lanes));
        for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
            const struct span *first = lanes->of[lane].items;
            TRY_MEMORY(!lanes->of[lane].count ||
                       vector_push(&walk->heads, (struct head){first->start, first->end,
                                                               .list = thread * LANE_COUNT + lane}));
        }
    }
    merge_start(&walk->heads);
    return NULL;
}

struct error *walk_profile(struct draft *draft)
{
    struct profile *profile = draft->profile;
    SCOPED_VALUE(walk_free) struct walk walk = {draft, profile, PATHS_OF(draft), .time = profile->start};
    TRY_MEMORY(vector_resize(&walk.nestings, profile->threads.count) &&
               vector_resize(&walk.loops, profile->processes.count));
    if (draft->has_backward)
        TRY_MEMORY(walk.forward_calls = calloc((size_t)2 * FORWARD_CALLS_KEPT, sizeof *walk.forward_calls));
    TRY(start_lanes(&walk));
    // From this on, roles go by the passes that are told, and not by what the frames suggest.
    for (uint32_t thread = 0; thread < profile->threads.count && (draft->has_modules || draft->has_backward);
         thread++) {
        if (!loop_of(&walk, thread)->has_passes)
            TRY(count_pass(&walk, thread, 0));
        loop_of(&walk, thread)->has_passes = true;
    }

    while (walk.heads.count) {
        struct head *head = walk.heads.items;
        uint32_t thread = (uint32_t)(head->list / LANE_COUNT);
        const spans *lane = &draft->lanes.items[thread].of[head->list % LANE_COUNT];
        TRY(catch_up(&walk, head->time));
        walk.time = head->time;
        TRY(open_span(&walk, thread, head->list % LANE_COUNT, &lane->items[head->place]));
        if (++head->place == lane->count) {
            merge_drop_first(&walk.heads);
            continue;
        }
        head->time = lane->items[head->place].start;
        head->end = lane->items[head->place].end;
        merge_settle(&walk.heads);
    }
    TRY(catch_up(&walk, UINT64_MAX));
    walk.time = profile->end = MAX(profile->end, walk.time);
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        TRY(leave_backward(&walk, thread));
    return NULL;
}
