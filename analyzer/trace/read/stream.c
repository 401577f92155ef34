#include "analyzer/trace/read/stream.h"

#include "analyzer/model/loop_state.h"
#include <inttypes.h>

#include "analyzer/model/holds.h"
#include "analyzer/trace/read/ending.h"
#include "analyzer/trace/status.h"

/** Our number for the id in the field @scalar, or ID_UNDEFINED. An id of 0 means none. */
static inline uint32_t translate(struct stream *stream, const struct ids *ids, enum known_scalar scalar)
{
    uint64_t id = decoder_scalar(&stream->walk.decoder, scalar);
    if (!id)
        return ID_UNDEFINED;
    uint32_t number = ids_find(ids, id);
    if (number == ID_UNDEFINED)
        stream->saw_undefined_id = true;
    return number;
}

static inline const char *name_in(struct stream *stream, enum known_scalar scalar)
{
    uint32_t number = translate(stream, &stream->walk.recording->names, scalar);
    return number == ID_UNDEFINED ? NULL : stream->walk.recording->name_texts.items[number];
}

static struct copy_side side_of(uint64_t address, unsigned stored)
{
    enum memory_kind memory = stored == GMT_SIDE_HOST     ? MEMORY_HOST
                              : stored == GMT_SIDE_DEVICE ? MEMORY_DEVICE
                                                          : MEMORY_UNKNOWN;
    return (struct copy_side){address, memory, NO_DEVICE};
}

// The format and the model number these alike, so they need no translation.
#define SHARED_FLAGS(X) \
    X(NESTED) X(ASYNC) X(CAPTURED) X(IMPORTED) X(POOLED) X(ESTIMATED) X(BACKS_POOL) X(OPTIONAL) X(LIMITED)
#define CHECK_FLAG(name) _Static_assert((int)GMT_FLAG_##name == (int)EVENT_##name, #name);
#define OR_FLAG(name) | EVENT_##name
SHARED_FLAGS(CHECK_FLAG)
// NOLINTNEXTLINE(misc-redundant-expression): two headers define them.
_Static_assert(GMT_POOL_OF_GRAPH == POOL_OF_GRAPH, "and so they do pools");

static enum layer layer_of(uint64_t stored)
{
    if (stored & GMT_FLAG_INNER)
        return LAYER_POOL;
    if (stored & GMT_FLAG_HANDLE)
        return LAYER_HANDLE;
    if (stored & GMT_FLAG_ARRAY)
        return LAYER_ARRAY;
    return stored & GMT_FLAG_REGISTERED ? LAYER_REGISTERED : LAYER_DRIVER;
}

/**
 * The fields in which one call usually differs from the last of its kind. Keep in step with fill_varying().
 */
static uint64_t varying_scalars(const struct record_type *type)
{
    static const enum known_scalar varying[] = {SCALAR_stack,    SCALAR_thread,  SCALAR_time,
                                                SCALAR_duration, SCALAR_address, SCALAR_size};
    uint64_t bits = 0;
    for (size_t i = 0; i < COUNT_OF(varying); i++)
        if (type->places[varying[i]])
            bits |= UINT64_C(1) << (type->places[varying[i]] - 1);
    return bits;
}

static inline void fill_varying(struct stream *stream, struct event *restrict event)
{
    const struct decoder *decoder = &stream->walk.decoder;
    uint32_t stack = translate(stream, &stream->walk.recording->stacks, SCALAR_stack);
    event->stack = stack == ID_UNDEFINED ? NO_STACK : stack;
    event->thread = decoder_scalar(decoder, SCALAR_thread);
    event->time = decoder_scalar(decoder, SCALAR_time) + stream->walk.recording->clock_shift;
    event->duration = decoder_scalar(decoder, SCALAR_duration);
    event->address = decoder_scalar(decoder, SCALAR_address);
    event->size = decoder_scalar(decoder, SCALAR_size);
}

/** Fill the other fields that a call has. Those that the record lacks read as zero. */
static void fill_steady(struct stream *stream, enum event_kind kind, struct event *restrict event)
{
    const struct decoder *decoder = &stream->walk.decoder;
    const struct recording *recording = stream->walk.recording;
    uint64_t flags = decoder_scalar(decoder, SCALAR_flags);
    uint32_t device = translate(stream, &recording->devices, SCALAR_device);

    // Field by field: compilers clear a structure of this size with an instruction that is slow to start.
    event->kind = kind;
    event->flags = flags & (0 SHARED_FLAGS(OR_FLAG));
    event->flags |= flags & GMT_FLAG_IN_GRAPH ? EVENT_IN_GRAPH : 0;
    event->layer = flags ? layer_of(flags) : LAYER_DRIVER;
    event->process = stream->process;
    event->device = device == ID_UNDEFINED ? NO_DEVICE : recording->device_definitions.items[device].place;
    event->hooked = name_in(stream, SCALAR_api);
    event->outer = name_in(stream, SCALAR_outer);
    event->stream = decoder_scalar(decoder, SCALAR_stream);
    event_set_status(event, (int64_t)decoder_scalar(decoder, SCALAR_status));
    event->memory = decoder_memory(decoder);
    event->owner = decoder_scalar(decoder, SCALAR_owner);
    event->handle = decoder_scalar(decoder, kind == EVENT_ALLOCATE ? SCALAR_pool : SCALAR_handle);
    event->label = name_in(stream, SCALAR_name);
    event->source = (struct copy_side){.device = NO_DEVICE};
    event->destination = (struct copy_side){.device = NO_DEVICE};
    event->device_begin = event->device_end = 0;
}

static struct event *queue_call(struct stream *stream, enum event_kind kind)
{
    struct event *event = &stream->queue[stream->decoded++ % STREAM_QUEUE_SIZE];
    fill_steady(stream, kind, event);
    fill_varying(stream, event);
    return event;
}

/** As queue_call(), for the frequent kinds: what is steady is copied, and translated only when it changes. */
static inline struct event *queue_like(struct stream *stream, enum event_kind kind, struct pattern *pattern)
{
    const struct decoder *decoder = &stream->walk.decoder;
    if (pattern->type != decoder->type || (decoder->changed & pattern->steady)) {
        if (pattern->type != decoder->type)
            pattern->steady = ~varying_scalars(decoder->type);
        pattern->type = decoder->type;
        fill_steady(stream, kind, &pattern->event);
    }
    struct event *event = &stream->queue[stream->decoded++ % STREAM_QUEUE_SIZE];
    *event = pattern->event;
    fill_varying(stream, event);
    return event;
}

static void apply_outcome(const struct recording *recording, const struct outcome *outcome,
                          struct event *event)
{
    uint32_t device = outcome->device ? ids_find(&recording->devices, outcome->device) : ID_UNDEFINED;
    event->duration = outcome->duration;
    event_set_status(event, outcome->status);
    if (device != ID_UNDEFINED)
        event->device = recording->device_definitions.items[device].place;
}

/** A free, an unmap or a teardown: a record that is written before its call returns. */
static inline void queue_release(struct stream *stream, enum event_kind kind)
{
    const struct decoder *decoder = &stream->walk.decoder;
    struct event *event =
        kind == EVENT_FREE ? queue_like(stream, kind, &stream->free) : queue_call(stream, kind);
    if (kind == EVENT_TEARDOWN && stream->teardowns++ >= stream->walk.recording->early_teardowns &&
        (decoder_scalar(decoder, SCALAR_flags) & GMT_FLAG_CLOSING))
        event->flags |= EVENT_FINAL;
    const struct map *late_outcomes = &stream->walk.recording->late_outcomes;
    const struct outcome *late =
        late_outcomes->count ? map_find(late_outcomes, event->thread, decoder_scalar(decoder, SCALAR_time))
                             : NULL;
    if (late)
        apply_outcome(stream->walk.recording, late, event);
}

static void queue_pool(struct stream *stream)
{
    const struct decoder *decoder = &stream->walk.decoder;
    struct event *event = queue_call(stream, EVENT_POOL);
    event->handle = decoder_scalar(decoder, SCALAR_pool);
    event->size = decoder_scalar(decoder, SCALAR_reserved);
}

static void queue_usage(struct stream *stream)
{
    static const enum usage_reason reasons[] = {
        [GMT_USAGE_CONTEXT] = USAGE_CONTEXT,
        [GMT_USAGE_FAILURE] = USAGE_FAILURE,
        [GMT_USAGE_ALLOCATION] = USAGE_ALLOCATION,
    };
    const struct decoder *decoder = &stream->walk.decoder;
    struct event *event = queue_call(stream, EVENT_USAGE);
    uint64_t reason = decoder_scalar(decoder, SCALAR_reason);
    event->size = decoder_scalar(decoder, SCALAR_used);
    event->handle = reason < COUNT_OF(reasons) ? reasons[reason] : USAGE_OTHER;
}

static void queue_overhead(struct stream *stream)
{
    static const enum overhead_kind kinds[] = {
        [GMT_OVERHEAD_CODE] = OVERHEAD_CODE,           [GMT_OVERHEAD_LOCAL_MEMORY] = OVERHEAD_LOCAL_MEMORY,
        [GMT_OVERHEAD_STREAM] = OVERHEAD_STREAM,       [GMT_OVERHEAD_EVENT] = OVERHEAD_EVENT,
        [GMT_OVERHEAD_GRAPH] = OVERHEAD_GRAPH,         [GMT_OVERHEAD_HEAP] = OVERHEAD_HEAP,
        [GMT_OVERHEAD_BUFFERS] = OVERHEAD_BUFFERS,     [GMT_OVERHEAD_CACHE] = OVERHEAD_CACHE,
        [GMT_OVERHEAD_PLACEMENT] = OVERHEAD_PLACEMENT,
    };
    const struct decoder *decoder = &stream->walk.decoder;
    struct event *event = queue_call(stream, EVENT_OVERHEAD);
    uint64_t kind = decoder_scalar(decoder, SCALAR_kind);
    event->address = kind < COUNT_OF(kinds) ? kinds[kind] : OVERHEAD_OTHER;
    event->handle = decoder_scalar(decoder, SCALAR_key);
    event->memory = decoder_scalar(decoder, SCALAR_flags) & GMT_FLAG_PINNED ? MEMORY_PINNED : MEMORY_DEVICE;
    if (event->status && event_overhead_bytes(event) < 0)
        event->size = 0;
}

static void queue_passes(struct stream *stream)
{
    const struct decoder *decoder = &stream->walk.decoder;
    event_set_passes(queue_call(stream, EVENT_PASSES),
                     (struct passes){decoder_scalar(decoder, SCALAR_forward),
                                     decoder_scalar(decoder, SCALAR_backward),
                                     decoder_scalar(decoder, SCALAR_update)});
}

static void queue_claim(struct stream *stream)
{
    static const enum role roles[] = {
        [GMT_ROLE_PARAMETER] = ROLE_PARAMETER,
        [GMT_ROLE_GRADIENT] = ROLE_GRADIENT,
        [GMT_ROLE_OPTIMIZER] = ROLE_OPTIMIZER,
    };
    struct event *event = queue_call(stream, EVENT_CLAIM);
    uint64_t role = decoder_scalar(&stream->walk.decoder, SCALAR_role);
    event->handle = role < COUNT_OF(roles) ? roles[role] : ROLE_NONE;
    event->label = name_in(stream, SCALAR_module);
}

static void queue_loop(struct stream *stream)
{
    const struct decoder *decoder = &stream->walk.decoder;
    uint64_t rule = decoder_scalar(decoder, SCALAR_rule);
    event_set_loop_state(queue_call(stream, EVENT_LOOP),
                         (struct loop_state){.count = decoder_scalar(decoder, SCALAR_step),
                                             .resumes = decoder_scalar(decoder, SCALAR_resumes),
                                             .rule = rule < RULE_COUNT ? rule : RULE_NONE,
                                             .beats = decoder_scalar(decoder, SCALAR_beats),
                                             .stride = decoder_scalar(decoder, SCALAR_stride),
                                             .is_open = decoder_scalar(decoder, SCALAR_open)});
}

static struct error *queue_copy(struct stream *stream)
{
    const struct decoder *decoder = &stream->walk.decoder;
    struct event *event = queue_call(stream, EVENT_COPY);
    uint64_t sides = decoder_scalar(decoder, SCALAR_sides);
    event->source = side_of(decoder_scalar(decoder, SCALAR_source), GMT_SOURCE_SIDE(sides));
    event->destination = side_of(decoder_scalar(decoder, SCALAR_destination), GMT_DESTINATION_SIDE(sides));
    uint64_t timing = decoder_scalar(decoder, SCALAR_timing);
    return timing ? device_times_join(&stream->device_times, stream->walk.recording, timing, event) : NULL;
}

/** Queue as much of the launch that is under way as there is room for. */
static struct error *queue_launch(struct stream *stream)
{
    struct decoder *decoder = &stream->walk.decoder;
    while (stream->decoded - stream->taken < STREAM_QUEUE_SIZE && graphs_next(&stream->graphs, decoder)) {
        if (decoder->type->known == RECORD_copy) {
            TRY(queue_copy(stream));
            continue;
        }
        TRY(graphs_take(&stream->graphs, decoder));
        queue_call(stream, decoder->type->known == RECORD_free ? EVENT_FREE : EVENT_ALLOCATE);
    }
    return NULL;
}

static void join_outcome(struct stream *stream)
{
    const struct decoder *decoder = &stream->walk.decoder;
    uint64_t thread = decoder_scalar(decoder, SCALAR_thread);
    uint64_t time = decoder_scalar(decoder, SCALAR_time) + stream->walk.recording->clock_shift;
    for (uint64_t count = stream->decoded; count > stream->taken; count--) {
        struct event *event = &stream->queue[(count - 1) % STREAM_QUEUE_SIZE];
        if (event_is_release(event) && event->thread == thread && event->time == time) {
            struct outcome outcome = outcome_read(decoder);
            apply_outcome(stream->walk.recording, &outcome, event);
            return;
        }
    }
}

void stream_free(struct stream *stream)
{
    block_walk_free(&stream->walk);
    graphs_free(&stream->graphs);
    device_times_free(TAKE(stream->device_times));
}

static void queue_end(struct stream *stream)
{
    const struct recording *recording = stream->walk.recording;
    stream->queue[stream->decoded++ % STREAM_QUEUE_SIZE] =
        event_process_end(stream->process, ending_time(recording) + recording->clock_shift);
    stream->exhausted = true;
    stream_free(stream);
}

struct error *stream_warn(const struct stream *stream, struct trace *trace)
{
    const struct recording *recording = stream->walk.recording;
    if (stream->graphs.is_flawed) {
        trace->lossy = true;
        TRY(trace_warn(trace,
                       "%s: some graph launches of process %" PRIu64
                       " are left out: their nodes are missing, or they stand for more than %d events each",
                       recording->identity.path, recording->identity.pid, GRAPH_EVENTS_PER_LAUNCH));
    }
    if (!stream->saw_undefined_id)
        return NULL;
    return trace_warn(trace,
                      "%s: some events of process %" PRIu64
                      " name a stack, function or device that is not in the trace",
                      recording->identity.path, recording->identity.pid);
}

struct error *stream_refill(struct stream *stream)
{
    struct decoder *decoder = &stream->walk.decoder;
    TRY(queue_launch(stream));
    while (stream->decoded - stream->taken < STREAM_QUEUE_SIZE) {
        if (!decoder_has_more(decoder)) {
            TRY(stream->feed ? stream->feed(stream) : block_walk_next(&stream->walk));
            if (!decoder_has_more(decoder)) {
                if (!stream->feed)
                    queue_end(stream);
                return NULL;
            }
            // A block counts its changes from zero.
            stream->allocation.type = stream->free.type = NULL;
        }
        TRY(decoder_next(decoder));
        switch (decoder->type->known) {
        case RECORD_allocate:
            if (queue_like(stream, EVENT_ALLOCATE, &stream->allocation)->flags & EVENT_IN_GRAPH)
                TRY(graphs_take(&stream->graphs, decoder));
            break;
        case RECORD_free:
            queue_release(stream, EVENT_FREE);
            if (stream->graphs.blocks.count)
                TRY(graphs_take(&stream->graphs, decoder));
            break;
        case RECORD_graph_node:
        case RECORD_graph_launch:
        case RECORD_graph_end:
            TRY(graphs_take(&stream->graphs, decoder));
            TRY(queue_launch(stream));
            break;
        case RECORD_copy:
            TRY(queue_copy(stream));
            break;
        case RECORD_map:
            queue_call(stream, EVENT_MAP);
            break;
        case RECORD_retain:
            queue_call(stream, EVENT_RETAIN);
            break;
        case RECORD_unmap:
            queue_release(stream, EVENT_UNMAP);
            break;
        case RECORD_context:
            queue_call(stream, EVENT_CONTEXT);
            break;
        case RECORD_teardown:
            queue_release(stream, EVENT_TEARDOWN);
            break;
        case RECORD_pool:
            queue_pool(stream);
            break;
        case RECORD_usage:
            queue_usage(stream);
            break;
        case RECORD_overhead:
            queue_overhead(stream);
            break;
        case RECORD_share:
            queue_call(stream, EVENT_SHARE)->handle = decoder_scalar(decoder, SCALAR_key);
            break;
        case RECORD_push:
            queue_call(stream, EVENT_PUSH);
            break;
        case RECORD_pop:
            queue_call(stream, EVENT_POP);
            break;
        case RECORD_clock:
            queue_call(stream, EVENT_CLOCK);
            break;
        case RECORD_mark:
            queue_call(stream, EVENT_MARK);
            break;
        case RECORD_label:
            queue_call(stream, EVENT_LABEL);
            break;
        case RECORD_passes:
            queue_passes(stream);
            break;
        case RECORD_claim:
            queue_claim(stream);
            break;
        case RECORD_loop:
            queue_loop(stream);
            break;
        case RECORD_hold:
            queue_call(stream, EVENT_HOLD)->handle = decoder_scalar(decoder, SCALAR_pool);
            break;
        case RECORD_wait:
            queue_call(stream, EVENT_WAIT);
            break;
        case RECORD_ready:
            queue_call(stream, EVENT_READY);
            break;
        case RECORD_outcome:
            join_outcome(stream);
            break;
        default:
            break;
        }
    }
    return NULL;
}
