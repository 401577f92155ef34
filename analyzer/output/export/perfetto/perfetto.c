#include "analyzer/output/export/perfetto/perfetto.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/output/export/perfetto/tracks.h"
#include "analyzer/query/iterations/iterations.h"
#include "analyzer/query/keys.h"
#include "analyzer/query/roles.h"
#include "analyzer/query/scan.h"
#include "analyzer/stacks/site.h"

struct writer {
    struct tracks tracks;
    struct trace *trace;
    unsigned slot;              // It has the id of the block's lifetime.
    struct map sites;           // By stack: its text.
    VECTOR(uint64_t) spare_ids; // Each id costs the viewer a track, so those of lifetimes are reused.
    uint64_t id_count;
    struct iterations iterations;
};

static void writer_free(struct writer *writer)
{
    tracks_free(&writer->tracks);
    for (size_t i = 0; i < writer->sites.count; i++)
        free(((char **)writer->sites.values)[i]);
    map_free(&writer->sites);
    vector_free(&writer->spare_ids);
    iterations_free(&writer->iterations);
}

/** Only the user's own frames: a whole stack on every event would be most of the file. */
static struct error *describe_stack(struct stacks *stacks, uint32_t id, char **text)
{
    const struct call_site *site;
    TRY(site_of(stacks, id, &site));
    size_t size;
    FILE *file = open_memstream(text, &size);
    TRY_MEMORY(file);
    for (size_t i = 0; i < site->count; i++) {
        const struct frame *frame = site->frames[i];
        fprintf(file, "%s%s",
                !i                                       ? ""
                : frame_is_operator(site->frames[i - 1]) ? AFTER_OPERATOR
                                                         : " < ",
                frame_name(frame));
        if (frame->file && !frame_is_operator(frame))
            fprintf(file, " (%s:%" PRIu32 ")", frame_place(frame), frame->line);
    }
    bool failed = ferror(file);
    TRY_MEMORY(fclose(file) == 0 && !failed);
    return NULL;
}

static struct error *write_site(struct writer *writer, uint32_t stack)
{
    char **text = map_insert(&writer->sites, stack, 0);
    TRY_MEMORY(text);
    if (!*text)
        TRY(describe_stack(writer->trace->stacks, stack, text));
    if (**text)
        json_string(&writer->tracks.json, "site", *text);
    return NULL;
}

/** What a framework says of @block. */
static struct error *write_purpose(struct writer *writer, const struct block *block)
{
    static const char *const names[] = {"role", "module", "operator"};
    const struct origin origin = origin_of_block(block);
    for (size_t i = 0; block->role && i < COUNT_OF(names); i++) {
        const char *value;
        TRY(key_value(key_named(names[i]), writer->trace, &origin, &value));
        if (value)
            json_string(&writer->tracks.json, names[i], value);
    }
    return NULL;
}

static struct error *write_lifetime(struct writer *writer, const struct device_tracks *tracks,
                                    const struct step *step)
{
    const struct block *block = step->block;
    uint64_t *id = &step->block->slots[writer->slot];
    if (step->change == CHANGE_ALLOCATED) {
        *id =
            writer->spare_ids.count ? writer->spare_ids.items[--writer->spare_ids.count] : ++writer->id_count;
        tracks_begin_async(&writer->tracks, "b", tracks->lifetimes, tracks->pid, step->time, "block", *id);
        json_unsigned(&writer->tracks.json, "size", block->size);
        if (block_pointer(block))
            json_address(&writer->tracks.json, "address", block_pointer(block));
        TRY(write_site(writer, block->stack));
        TRY(write_purpose(writer, block));
    } else {
        TRY_MEMORY(vector_push(&writer->spare_ids, *id));
        tracks_begin_async(&writer->tracks, "e", tracks->lifetimes, tracks->pid, step->time, "block", *id);
        if (block->label)
            json_string(&writer->tracks.json, "label", block->label);
        if (step->change == CHANGE_ENDED)
            json_boolean(&writer->tracks.json, "live_at_exit", true);
    }
    tracks_end_event(&writer->tracks);
    return NULL;
}

static struct error *write_change(struct writer *writer, const struct ledger *ledger, const struct step *step)
{
    struct device_tracks *tracks;
    TRY(tracks_of_device(&writer->tracks, step->block->device, &tracks));
    const struct totals *totals = ledger_device_totals(ledger, step->block->device);
    tracks_begin_event(&writer->tracks, "C", tracks->counter,
                       (struct track){.pid = tracks->pid, .tid = tracks->pid}, step->time);
    tracks_begin_arguments(&writer->tracks);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (step->block->views & VIEW_BIT(view))
            json_unsigned(&writer->tracks.json, view_name(view), totals->views[view].live);
    const struct block *block = step->block;
    if (block->role && writer->trace->fates.are_known) {
        tracks->by_role[block->role] += step->change == CHANGE_ALLOCATED ? block->size : -block->size;
        json_unsigned(&writer->tracks.json, role_name(block->role), tracks->by_role[block->role]);
    }
    tracks_end_event(&writer->tracks);
    return step->selected ? write_lifetime(writer, tracks, step) : NULL;
}

static struct error *write_call_arguments(struct writer *writer, const struct event *event)
{
    struct json *json = &writer->tracks.json;
    json_unsigned(json, "size", event->size);
    if (event->device != NO_DEVICE)
        json_unsigned(json, "device", writer->trace->devices.items[event->device].index);
    if (event->stream)
        json_address(json, "stream", event->stream);
    if (event->status)
        json_signed(json, "status", event->status);
    if (event->kind == EVENT_COPY) {
        json_string(json, "direction", copy_direction_name(event));
        json_string(json, "source_type", copy_side_name(&event->source));
        json_string(json, "destination_type", copy_side_name(&event->destination));
    } else if (event->address) {
        json_address(json, "address", event->address);
    }
    TRY(write_site(writer, event->stack));
    tracks_end_event(&writer->tracks);
    return NULL;
}

static void write_instant(struct writer *writer, const char *name, const char *category, struct track track,
                          uint64_t time)
{
    tracks_begin_event(&writer->tracks, "i", name, track, time);
    json_string(&writer->tracks.json, "cat", category);
    json_string(&writer->tracks.json, "s", "p");
    tracks_begin_arguments(&writer->tracks);
    tracks_end_event(&writer->tracks);
}

static struct error *write_call(struct writer *writer, struct track *track, const struct step *step)
{
    const struct event *event = step->event;
    const char *name, *category = event->status ? "failed" : event_kind_name(event->kind);
    TRY(trace_event_api(writer->trace, event, &name));
    name = name ? name : event_kind_name(event->kind);
    if (event->status && event->kind == EVENT_ALLOCATE)
        write_instant(writer, "Allocation failed", "failure", *track, step->time);

    // A thread's slices must nest, which the copies of a task runtime do not.
    if (event->time < track->busy_until) {
        tracks_begin_async(&writer->tracks, "b", name, track->pid, event->time, category, step->number);
        TRY(write_call_arguments(writer, event));
        tracks_begin_async(&writer->tracks, "e", name, track->pid, event->time + event->duration, category,
                           step->number);
        tracks_end_event(&writer->tracks);
        return NULL;
    }
    track->busy_until = event->time + event->duration;
    tracks_begin_event(&writer->tracks, "X", name, *track, event->time);
    tracks_write_microseconds(&writer->tracks.json, "dur", event->duration);
    json_string(&writer->tracks.json, "cat", category);
    tracks_begin_arguments(&writer->tracks);
    return write_call_arguments(writer, event);
}

static struct error *write_own_step(struct writer *writer, const struct step *step)
{
    const struct event *event = step->event;
    bool is_call =
        event_is_listed(event) && !(event->flags & (EVENT_NESTED | EVENT_CAPTURED | EVENT_INFERRED));
    bool is_region = (event->kind == EVENT_PUSH || event->kind == EVENT_POP) && event->region != NO_REGION;
    if (!is_call && !is_region && event->kind != EVENT_MARK)
        return NULL;

    struct track *track;
    TRY(tracks_of_thread(&writer->tracks, event, &track));
    if (is_call)
        return write_call(writer, track, step);
    if (!is_region) {
        write_instant(writer, event->label ? event->label : "", "mark", *track, event->time);
        return NULL;
    }
    const char *name = regions_get(&writer->trace->regions, event->region)->name;
    tracks_begin_event(&writer->tracks, event->kind == EVENT_PUSH ? "B" : "E", name ? name : "", *track,
                       event->time);
    json_string(&writer->tracks.json, "cat", "region");
    tracks_begin_arguments(&writer->tracks);
    tracks_end_event(&writer->tracks);
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct writer *writer = state;
    bool is_own = step_is_own(step);
    if (step->block ? !filter_has_place(scan->filter, step->block) : !step->selected)
        return NULL;
    if (is_own)
        TRY(write_own_step(writer, step));
    if (step->block)
        TRY(write_change(writer, scan->ledger, step));
    scan->stop = ferror_unlocked(writer->tracks.json.file);
    return NULL;
}

/** Where they lie is known only now, and the format takes events in any order. */
static struct error *write_steps(struct writer *writer)
{
    for (uint32_t process = 0; process < writer->iterations.by_process.count; process++) {
        VECTOR_FOR_EACH(step, &writer->iterations.by_process.items[process].list) {
            struct track *track;
            TRY(tracks_of_steps(&writer->tracks, process, &track));
            char name[NAME_ROOM];
            snprintf(name, sizeof name, "step %" PRIu64, step->number);
            // Its first call may have begun while the last one before it was still under way.
            uint64_t start = step->start > track->busy_until ? step->start : track->busy_until;
            track->busy_until = step->end.time > start ? step->end.time : start;
            tracks_begin_event(&writer->tracks, "X", name, *track, start);
            tracks_write_microseconds(&writer->tracks.json, "dur", track->busy_until - start);
            json_string(&writer->tracks.json, "cat", "step");
            tracks_begin_arguments(&writer->tracks);
            tracks_end_event(&writer->tracks);
        }
    }
    return NULL;
}

struct error *perfetto_write(const struct export_request *request, FILE *file)
{
    SCOPED_VALUE(writer_free)
    struct writer writer = {tracks_create(request->trace, file), request->trace, .sites = MAP_OF(char *)};
    writer.iterations.wants_list = true;
    const struct accumulator accumulators[] = {{&writer, ON_EVERY_STEP, observe, .slot = &writer.slot},
                                               iterations_accumulator(&writer.iterations)};
    TRY(roles_foresee(request->trace));
    json_begin_object(&writer.tracks.json, NULL);
    json_begin_array(&writer.tracks.json, "traceEvents");
    TRY(scan(request->trace, request->filter, accumulators, COUNT_OF(accumulators)));
    TRY(write_steps(&writer));
    json_end_array(&writer.tracks.json);
    json_end_object(&writer.tracks.json);
    fputc('\n', file);
    return NULL;
}
