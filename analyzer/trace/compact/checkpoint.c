#include "analyzer/trace/compact/checkpoint.h"

#include <errno.h>
#include <signal.h>

#include "analyzer/trace/compact/bearings.h"
#include "analyzer/trace/compact/launches.h"
#include "analyzer/trace/read/blocks.h"
#include "analyzer/trace/read/folded.h"

#define PASSING_TOLERATED 64 // Finding which definitions can go takes two more passes.

struct push {
    uint64_t time, name;
};

/** A thread's innermost open regions, in which no call has been kept yet. */
typedef VECTOR(struct push) pushes;

struct writer {
    const struct recording *recording;
    const struct verdict *verdict;
    struct encoder encoder;
    struct bearings bearings;
    struct launches launches;
    uint64_t call;
    uint64_t last_timing;          // Of the copies that are removed.
    uint64_t clock, written_clock; // The latest instant of all calls so far, and of those written.
    struct map unwritten;          // `pushes`, by thread.
    struct map releases;           // Those that were kept, by thread and time.
    struct map device_ids;         // By place in the trace.
    struct map removed;            // As a verdict's, but by device id.
    struct folded_counts counts;
    const struct map *mentions; // If set, the names and threads that are still needed.
};

static void writer_free(struct writer *writer)
{
    encoder_free(&writer->encoder);
    bearings_free(&writer->bearings);
    launches_free(&writer->launches);
    for (size_t i = 0; i < writer->unwritten.count; i++)
        vector_free((pushes *)writer->unwritten.values + i);
    map_free(&writer->unwritten);
    map_free(&writer->releases);
    map_free(&writer->device_ids);
    map_free(&writer->removed);
}

/** The records from the file @first up to the file @end. */
static struct error *visit_range(const struct recording *recording, size_t first, size_t end,
                                 record_taker take, void *context)
{
    struct recording part = *recording;
    if (end != ALL_FILES) {
        part.segments.count = end;
        part.pending.count = 0;
    }
    return blocks_visit(&part, first, take, context);
}

/** From the first file, with each launch of a graph as the calls that it stands for. */
static struct error *visit(const struct recording *recording, size_t end, record_taker take, void *context)
{
    SCOPED_VALUE(launches_free) struct launches launches = {.take = take, .context = context};
    return visit_range(recording, 0, end, launches_unfold, &launches);
}

static bool defines_thread(const struct decoder *decoder)
{
    return !record_is_call(decoder->type->known) && strcmp(decoder->type->name, "thread") == 0;
}

static struct error *count_call(void *context, const struct decoder *decoder)
{
    struct verdict *verdict = context;
    verdict->cut += record_is_call(decoder->type->known);
    if (decoder->type->fields.count > decoder->type->scalar_count)
        verdict->passing += decoder_scalar(decoder, SCALAR_brief) || defines_thread(decoder);
    verdict->has_timings |= decoder_scalar(decoder, SCALAR_timing) != 0;
    return NULL;
}

struct error *checkpoint_count_calls(const struct recording *recording, size_t segment_count,
                                     struct verdict *verdict)
{
    return visit(recording, segment_count, count_call, verdict);
}

/** Every copy that has a fate loses its device time. That may come before it, so this takes a pass. */
static struct error *find_last_timing(void *context, const struct decoder *decoder)
{
    struct writer *writer = context;
    uint64_t timing = decoder_scalar(decoder, SCALAR_timing);
    if (record_is_call(decoder->type->known) && writer->call++ < writer->verdict->fates.count &&
        timing > writer->last_timing)
        writer->last_timing = timing;
    return NULL;
}

static struct error *write_pushes(struct writer *writer, uint64_t thread)
{
    pushes *open = map_find(&writer->unwritten, thread, 0);
    if (!open)
        return NULL;
    VECTOR_FOR_EACH(push, open)
        TRY(MAKE(&writer->encoder, RECORD_push, {SCALAR_time, push->time}, {SCALAR_name, push->name},
                 {SCALAR_thread, thread}));
    open->count = 0;
    return NULL;
}

/** Processes are merged by the latest instant that each has reached, which a removed call may have set. */
static struct error *catch_up(struct writer *writer, uint64_t instant)
{
    bool lags = writer->written_clock < writer->clock && instant < writer->clock;
    writer->written_clock = writer->clock;
    return lags ? MAKE(&writer->encoder, RECORD_clock, {SCALAR_time, writer->clock}) : NULL;
}

static void count_removed(struct folded_counts *counts, const struct decoder *decoder)
{
    enum known_record known = decoder->type->known;
    uint64_t flags = decoder_scalar(decoder, SCALAR_flags);
    bool failed = decoder_scalar(decoder, SCALAR_status);
    counts->events += known == RECORD_allocate || known == RECORD_free || known == RECORD_copy;
    counts->failures += known == RECORD_allocate && failed && !(flags & GMT_FLAG_NESTED);
    if (known == RECORD_copy && !failed && !(flags & (GMT_FLAG_NESTED | GMT_FLAG_CAPTURED))) {
        counts->copies++;
        counts->copied += decoder_scalar(decoder, SCALAR_size);
    }
}

static struct error *count_record(void *context, const struct decoder *decoder)
{
    count_removed(context, decoder);
    return NULL;
}

struct error *checkpoint_count_all(const struct recording *recording, struct folded_counts *counts)
{
    folded_add(counts, recording->folded);
    folded_add(counts, (struct folded_counts){.until = recording->last_time, .processes = 1});
    return visit(recording, ALL_FILES, count_record, counts);
}

/** Hold a push back, or let a pop cancel one. @is_kept says whether the record must be written after all. */
static struct error *follow_region(struct writer *writer, const struct decoder *decoder, bool *is_kept)
{
    pushes *open = map_insert(&writer->unwritten, decoder_scalar(decoder, SCALAR_thread), 0);
    TRY_MEMORY(open);
    if (decoder->type->known == RECORD_push)
        TRY_MEMORY(vector_push(
            open, (struct push){decoder_scalar(decoder, SCALAR_time), decoder_scalar(decoder, SCALAR_name)}));
    else if (open->count)
        open->count--;
    else
        *is_kept = true;
    return NULL;
}

static struct error *take_call(struct writer *writer, const struct decoder *decoder)
{
    enum known_record known = decoder->type->known;
    uint64_t time = decoder_scalar(decoder, SCALAR_time), thread = decoder_scalar(decoder, SCALAR_thread);
    uint64_t instant = time + (known == RECORD_allocate ? decoder_scalar(decoder, SCALAR_duration) : 0);
    uint64_t call = writer->call++;
    if (call == writer->verdict->fates.count)
        TRY(bearings_finish(&writer->bearings, call, writer->clock));
    writer->clock = instant > writer->clock ? instant : writer->clock;

    unsigned fate = call_fate(&writer->verdict->fates, call);
    bool is_kept = (fate & FATE_KEPT) || (known == RECORD_loop && !writer->bearings.iterations);
    if (!is_kept && known == RECORD_passes)
        bearings_hold_passes(&writer->bearings, decoder);
    if (!is_kept && (known == RECORD_push || known == RECORD_pop))
        TRY(follow_region(writer, decoder, &is_kept));
    if (!is_kept) {
        count_removed(&writer->counts, decoder);
        writer->counts.until = writer->clock > writer->counts.until ? writer->clock : writer->counts.until;
        return NULL;
    }
    TRY(bearings_write(&writer->bearings, writer->call, writer->clock));
    TRY(write_pushes(writer, thread));
    TRY(catch_up(writer, instant));
    if (known == RECORD_free || known == RECORD_unmap || known == RECORD_teardown)
        TRY_MEMORY(map_insert(&writer->releases, thread, time));
    return encoder_copy(&writer->encoder, decoder, fate & FATE_BACKS_POOL ? GMT_FLAG_BACKS_POOL : 0);
}

static struct error *remember_device(struct writer *writer, uint64_t id)
{
    const struct recording *recording = writer->recording;
    int32_t place = recording->device_definitions.items[ids_find(&recording->devices, id)].place;
    uint64_t *known = map_insert(&writer->device_ids, (uint64_t)(int64_t)place, 0);
    TRY_MEMORY(known);
    *known = id;
    return NULL;
}

/** Whether the record defines what no record that is kept, and none to come, has a use for. */
static bool is_obsolete(const struct map *mentions, const struct decoder *decoder)
{
    uint64_t thread = decoder_scalar(decoder, SCALAR_thread);
    if (decoder->type->known == RECORD_name)
        return decoder_scalar(decoder, SCALAR_brief) &&
               !map_find(mentions, MENTION_NAME, decoder_scalar(decoder, SCALAR_id));
    return defines_thread(decoder) && !map_find(mentions, MENTION_THREAD, thread) &&
           kill((pid_t)thread, 0) != 0 && errno == ESRCH;
}

static struct error *take_record(void *context, const struct decoder *decoder)
{
    struct writer *writer = context;
    enum known_record known = decoder->type->known;
    if (record_is_call(known))
        return take_call(writer, decoder);
    if (known == RECORD_folded) // The recording has summed these, and the sums are written at the end.
        return NULL;
    if (known == RECORD_outcome && !map_find(&writer->releases, decoder_scalar(decoder, SCALAR_thread),
                                             decoder_scalar(decoder, SCALAR_time)))
        return NULL;
    if (known == RECORD_device_time && decoder_scalar(decoder, SCALAR_id) <= writer->last_timing)
        return NULL;
    if (writer->mentions && is_obsolete(writer->mentions, decoder))
        return NULL;
    if (known == RECORD_device)
        TRY(remember_device(writer, decoder_scalar(decoder, SCALAR_id)));
    TRY(bearings_meet_definition(&writer->bearings, decoder));
    return encoder_copy(&writer->encoder, decoder, 0);
}

/** Launches are unfolded for as long as calls have fates. Later ones stay as they are. */
static struct error *take_stored(void *context, const struct decoder *decoder)
{
    struct writer *writer = context;
    bool is_launch = decoder->type->known == RECORD_graph_launch;
    if (is_launch && writer->call >= writer->verdict->fates.count)
        TRY(launches_restate(&writer->launches, &writer->encoder));
    if (!writer->launches.is_restated)
        return launches_unfold(&writer->launches, decoder);
    return is_launch ? take_call(writer, decoder) : take_record(writer, decoder);
}

static struct error *write_counts(struct writer *writer)
{
    VECTOR_FOR_EACH(earlier, &writer->recording->folded_blocks)
        TRY(removals_add(&writer->removed, earlier->device_id, REMOVAL_KIND(earlier),
                         (struct removal){earlier->allocations, earlier->frees}));
    const struct map *judged = &writer->verdict->removed;
    for (size_t i = 0; i < judged->count; i++) {
        const uint64_t *id = map_find(&writer->device_ids, judged->keys[i].first, 0);
        TRY(removals_add(&writer->removed, id ? *id : 0, judged->keys[i].second,
                         ((struct removal *)judged->values)[i]));
    }

    const struct folded_counts *counts = &writer->counts;
    for (size_t i = 0; i < writer->removed.count; i++) {
        struct map_key key = writer->removed.keys[i];
        struct removal removal = ((struct removal *)writer->removed.values)[i];
        TRY(MAKE(&writer->encoder, RECORD_folded, {SCALAR_device, key.first},
                 {SCALAR_memory, key.second >> 8}, {SCALAR_views, key.second & UINT8_MAX},
                 {SCALAR_allocations, removal.allocations}, {SCALAR_frees, removal.frees}));
    }
    return MAKE(&writer->encoder, RECORD_folded, {SCALAR_time, counts->until},
                {SCALAR_events, counts->events}, {SCALAR_copies, counts->copies},
                {SCALAR_copied, counts->copied}, {SCALAR_failures, counts->failures},
                {SCALAR_processes, counts->processes});
}

static const struct preamble *first_file(const struct recording *recording)
{
    return recording->segments.count ? &recording->segments.items[0].preamble : &recording->ring;
}

/** With no @file, only collect the @mentions. */
static struct error *sift(const struct recording *recording, size_t segment_count,
                          const struct verdict *verdict, FILE *file, struct map *mentions)
{
    const struct segment *all = recording->segments.items;
    size_t count = segment_count == ALL_FILES ? recording->segments.count : segment_count;
    SCOPED_VALUE(writer_free)
    struct writer writer = {
        .recording = recording,
        .verdict = verdict,
        .encoder = {.file = file,
                    .schema = first_file(recording)->schema,
                    .dropped = recording->dropped,
                    .mentions = file ? NULL : mentions},
        .mentions = file ? mentions : NULL,
        .unwritten = MAP_OF(pushes),
        .releases = MAP_OF(char),
        .device_ids = MAP_OF(uint64_t),
        .removed = MAP_OF(struct removal),
        .counts = recording->folded,
    };
    bool restates_loop =
        writer.encoder.schema->ids[RECORD_loop] && verdict->iterations->resumption.state.resumes;
    writer.bearings = (struct bearings){&writer.encoder, recording,
                                        .iterations = restates_loop ? verdict->iterations : NULL};
    folded_add(&writer.counts, verdict->inherited);
    if (verdict->has_timings)
        TRY(visit(recording, segment_count, find_last_timing, &writer));
    writer.call = 0;
    if (file)
        TRY(encoder_begin(&writer.encoder, first_file(recording),
                          count ? all[count - 1].preamble.segment : 0));
    writer.launches = (struct launches){.take = take_record, .context = &writer};
    TRY(visit_range(recording, 0, segment_count, take_stored, &writer));
    if (segment_count != ALL_FILES)
        TRY(launches_restate(&writer.launches, &writer.encoder));
    TRY(bearings_finish(&writer.bearings, writer.call, writer.clock));
    for (size_t i = 0; i < writer.unwritten.count; i++)
        TRY(write_pushes(&writer, writer.unwritten.keys[i].first));
    TRY(catch_up(&writer, 0));
    TRY(write_counts(&writer));
    if (file)
        encoder_finish(&writer.encoder, count < recording->segments.count ? all[count].preamble.position
                                        : recording->ring.path || !recording->finished ? GMT_POSITION_FINAL
                                                                                       : 0);
    return NULL;
}

static struct error *note_mentions(void *mentions, const struct decoder *decoder)
{
    return encoder_mention(mentions, decoder->type, decoder->scalars);
}

/** A thread may be about to use a name that it looked up just before the writer let that expire. */
static struct error *spare_names(void *mentions, const struct decoder *decoder)
{
    if (decoder->type->known == RECORD_name)
        TRY_MEMORY(map_insert(mentions, MENTION_NAME, decoder_scalar(decoder, SCALAR_id)));
    return NULL;
}

struct error *checkpoint_write(const struct recording *recording, size_t segment_count,
                               const struct verdict *verdict, FILE *file)
{
    if (verdict->passing <= PASSING_TOLERATED)
        return sift(recording, segment_count, verdict, file, NULL);
    SCOPED_VALUE(map_free) struct map mentions = MAP_OF(char);
    TRY(sift(recording, segment_count, verdict, NULL, &mentions));
    if (segment_count != ALL_FILES)
        TRY(visit_range(recording, segment_count, ALL_FILES, note_mentions, &mentions));
    if (segment_count != ALL_FILES && segment_count > 1)
        TRY(visit_range(recording, segment_count - 1, segment_count, spare_names, &mentions));
    return sift(recording, segment_count, verdict, file, &mentions);
}
