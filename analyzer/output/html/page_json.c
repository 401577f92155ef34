#include "analyzer/output/html/page_json.h"

#include "analyzer/output/html/catalog.h"
#include "analyzer/output/names.h"

#define ROLE_PARTS_MAX 3
#define STEPS_MAX 5000
#define READINGS_MAX 5000 // The tracks share them.

struct writer {
    const struct page_data *data;
    const struct trace *trace;
    struct json *json;
    struct catalog *catalog;
};

static void write_point(const struct writer *writer, const char *key, struct point point)
{
    json_begin_object(writer->json, key);
    json_unsigned(writer->json, "step", point.step);
    json_seconds(writer->json, "time", trace_elapsed(writer->trace, point.time));
    json_end_object(writer->json);
}

static void write_place(struct json *json, const char *key, uint32_t place)
{
    json_unsigned_or_null(json, key, place == MERGED ? -1 : (int64_t)place);
}

static void write_usage(struct json *json, const struct usage *usage)
{
    json_unsigned(json, "peak", usage->peak);
    json_unsigned(json, "allocations", usage->allocations);
    json_unsigned(json, "bytes", usage->allocated);
}

/** Those of all keys in one list. Some may have no holder. */
static void write_groups(const struct writer *writer, const struct holders *holders)
{
    struct json *json = writer->json;
    json_begin_array(json, "keys");
    VECTOR_FOR_EACH(key, &holders->keys)
        json_string(json, NULL, (*key)->name);
    json_end_array(json);
    json_begin_array(json, "groups");
    for (size_t i = 0; i < holders->groups.count; i++) {
        const struct holder_group *group = (const struct holder_group *)holders->groups.values + i;
        json_begin_object(json, NULL);
        json_string(json, "key", group->key->name);
        catalog_write_name(json, "value", group->value);
        json_unsigned(json, "stack", catalog_stack(writer->catalog, group->stack));
        write_usage(json, &group->usage);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_holders(const struct writer *writer, const struct holders *holders)
{
    struct json *json = writer->json;
    json_unsigned(json, "siteCount", holders->site_count);
    json_unsigned(json, "sitesKept", holders->sites_kept);
    json_boolean(json, "originsMerged", holders->origins_merged);
    json_begin_array(json, "processes");
    for (size_t i = 0; i < holders->by_process.count; i++)
        if (holders->by_process.items[i])
            json_unsigned(json, NULL, i);
    json_end_array(json);
    json_begin_array(json, "holders");
    const uint32_t *group = holders->membership.items;
    VECTOR_FOR_EACH(stack, &holders->stacks) {
        json_begin_object(json, NULL);
        write_place(json, "stack",
                    *stack == MERGED ? MERGED : (uint32_t)catalog_stack(writer->catalog, *stack));
        json_begin_array(json, "groups");
        for (size_t i = 0; i < holders->keys.count; i++)
            write_place(json, NULL, *group++);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_step_groups(struct json *json, const struct step_groups *steps)
{
    json_unsigned(json, "stepsPerGroup", steps->width);
    json_begin_array(json, "stepGroups");
    VECTOR_FOR_EACH(group, &steps->series.groups) {
        json_begin_object(json, NULL);
        write_usage(json, &group->usage);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_changes(struct json *json, const char *key, const struct series *series, size_t *next,
                          size_t end)
{
    json_begin_array(json, key);
    for (; *next < end; ++*next) {
        const struct series_entry *entry = &series->entries.items[*next];
        json_unsigned(json, NULL, entry->group);
        json_signed(json, NULL, (int64_t)entry->bytes);
        json_signed(json, NULL, (int64_t)entry->count);
    }
    json_end_array(json);
}

static void write_moments(const struct writer *writer, const struct track *track)
{
    struct json *json = writer->json;
    size_t next = 0, next_by_step = 0;
    json_unsigned(json, "changeCount", track->change_count);
    json_boolean(json, "momentsMerged", track->curve.merged);
    json_begin_array(json, "moments");
    VECTOR_FOR_EACH(moment, &track->moments) {
        json_begin_object(json, NULL);
        json_unsigned(json, "step", moment->at.step);
        json_seconds(json, "time", trace_elapsed(writer->trace, moment->at.time));
        for (int view = 0; view < VIEW_COUNT; view++)
            json_unsigned(json, view_name(view), moment->bytes[view]);
        write_changes(json, "changes", &track->holders.series, &next, moment->entries_end);
        if (track->steps.width)
            write_changes(json, "stepChanges", &track->steps.series, &next_by_step, moment->step_entries_end);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_blocks(const struct writer *writer, const struct shortlist *lifetimes)
{
    struct json *json = writer->json;
    json_unsigned(json, "blockCount", lifetimes->offered);
    json_begin_array(json, "blocks");
    for (size_t i = 0; i < lifetimes->count; i++) {
        const struct lifetime *block = (const struct lifetime *)lifetimes->items + i;
        json_begin_object(json, NULL);
        write_point(writer, "begin", block->begin);
        write_point(writer, "end", block->end);
        json_address(json, "address", block->address);
        json_unsigned(json, "size", block->size);
        catalog_write_name(json, "label", block->label);
        json_string(json, "role", role_name(block->role));
        catalog_write_name(json, "module", block->module);
        catalog_write_name(json, "operator", block->operation);
        json_unsigned(json, "inStep", block->iteration);
        json_unsigned(json, "holder", block->holder);
        json_unsigned(json, "stack", catalog_stack(writer->catalog, block->stack));
        json_unsigned_or_null(json, "region", catalog_region(writer->catalog, block->region));
        json_unsigned(json, "process", block->process);
        if (block->is_older)
            json_boolean(json, "isOlder", true);
        json_boolean(json, "liveAtExit", block->live_at_exit);
        json_end_object(json);
    }
    json_end_array(json);
}

/** Where there are too many, the highest of each run of them. */
static void write_readings(const struct writer *writer, int32_t device)
{
    static const struct gpu_occupancy none;
    struct json *json = writer->json;
    const struct gpu_occupancy *gpu =
        device == NO_DEVICE ? &none : &writer->data->summary->occupancy.gpus.items[device];
    size_t count = gpu->readings.count, run = count / page_data_share(writer->data, READINGS_MAX) + 1;
    json_unsigned(json, "readingCount", count);
    json_begin_array(json, "readings");
    for (size_t first = 0; first < count; first += run) {
        const struct reading *highest = &gpu->readings.items[first];
        for (size_t i = first; i < first + run && i < count; i++)
            highest = gpu->readings.items[i].used > highest->used ? &gpu->readings.items[i] : highest;
        json_begin_object(json, NULL);
        write_point(writer, "at", (struct point){highest->step, highest->time});
        json_unsigned(json, "used", highest->used);
        json_unsigned(json, "reserved", highest->reserved);
        json_end_object(json);
    }
    json_end_array(json);
}

/** The largest parts of each role, as the text names them. */
static void write_role_parts(struct json *json, const struct role_sums *sums)
{
    json_begin_array(json, "roleParts");
    VECTOR_FOR_EACH(role, &sums->roles) {
        size_t count = 0;
        json_begin_array(json, NULL);
        VECTOR_FOR_EACH(part, &sums->details) {
            if (part->values[0] != role->values[0] || !part->values[1] || count++ >= ROLE_PARTS_MAX)
                continue;
            json_begin_object(json, NULL);
            catalog_write_name(json, "name", component_short_name(sums, part->values[1]));
            json_unsigned(json, "bytes", part->bytes);
            json_end_object(json);
        }
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_track(const struct writer *writer, const struct track *track)
{
    struct json *json = writer->json;
    const struct device_summary *entry = track->summary;
    json_begin_object(json, NULL);
    json_unsigned_or_null(json, "device", trace_device_index(writer->trace, entry->place));
    json_unsigned(json, "reportStep", entry->at->step);
    const struct counters *counters = &entry->totals.views[writer->data->summary->filter.view];
    json_boolean(json, "ranOut", entry->ran_out);
    json_unsigned(json, "allocations", counters->allocations);
    json_unsigned(json, "peakStep", counters->peak_step);
    json_unsigned(json, "firstStep", track->first_step);
    json_unsigned(json, "finalStep", track->final_step);
    write_groups(writer, &track->holders);
    write_holders(writer, &track->holders);
    write_role_parts(json, &entry->at->role_sums);
    write_step_groups(json, &track->steps);
    write_moments(writer, track);
    write_blocks(writer, &track->lifetimes);
    write_readings(writer, entry->place);
    json_end_object(json);
}

static void write_spans(const struct writer *writer, const struct shortlist *spans)
{
    struct json *json = writer->json;
    json_unsigned(json, "spanCount", spans->offered);
    json_begin_array(json, "spans");
    for (size_t i = 0; i < spans->count; i++) {
        const struct span *span = (const struct span *)spans->items + i;
        json_begin_object(json, NULL);
        write_point(writer, "begin", span->begin);
        write_point(writer, "end", span->end);
        json_signed(json, "region", catalog_region(writer->catalog, span->region));
        json_unsigned(json, "process", span->process);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_marks(const struct writer *writer, const struct shortlist *marks)
{
    struct json *json = writer->json;
    json_unsigned(json, "markCount", marks->offered);
    json_begin_array(json, "marks");
    for (size_t i = 0; i < marks->count; i++) {
        const struct mark *mark = (const struct mark *)marks->items + i;
        json_begin_object(json, NULL);
        write_point(writer, "at", mark->at);
        catalog_write_name(json, "label", mark->label);
        json_unsigned(json, "process", mark->process);
        json_end_object(json);
    }
    json_end_array(json);
}

/** Where there are too many, an even sample of each process's. */
static void write_steps(const struct writer *writer)
{
    struct json *json = writer->json;
    const struct summary *summary = writer->data->summary;
    uint64_t count = 0;
    for (size_t process = 0; process < writer->trace->processes.count; process++)
        count += summary_iterations(summary, process)->count;
    json_unsigned(json, "stepCount", count);
    json_begin_array(json, "steps");
    for (size_t process = 0; process < writer->trace->processes.count; process++) {
        const struct process_iterations *found = summary_iterations(summary, process);
        for (size_t i = 0; i < found->list.count; i += (count - 1) / STEPS_MAX + 1) {
            const struct iteration *step = &found->list.items[i];
            json_begin_object(json, NULL);
            write_point(writer, "begin", (struct point){step->after, step->start});
            write_point(writer, "end", (struct point){step->end.step, step->end.time});
            json_unsigned(json, "number", step->number);
            json_unsigned(json, "process", process);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

/** What the text says of each finding, and the report's JSON does not. */
static void write_findings(struct json *json, const findings *list)
{
    json_begin_array(json, "findings");
    VECTOR_FOR_EACH(finding, list) {
        json_begin_object(json, NULL);
        json_boolean(json, "isMinor", finding->is_minor);
        json_boolean(json, "isRepeat", finding->is_repeat);
        json_begin_array(json, "remedies");
        VECTOR_FOR_EACH(remedy, &finding->remedies) {
            json_begin_object(json, NULL);
            json_string(json, "action", remedy->action);
            json_string(json, "bound", remedy->bound);
            json_string(json, "whyBound", remedy->why_bound);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_run(const struct writer *writer)
{
    struct json *json = writer->json;
    const struct trace *trace = writer->trace;
    json_string(json, "version", GPUMEMTRACE_VERSION);
    json_string(json, "path", trace->path);
    json_string(json, "format", trace->format);
    json_string(json, "view", view_name(writer->data->summary->filter.view));
    json_string(json, "endName", filter_end_name(&writer->data->summary->filter));
    json_string(json, "part", writer->data->summary->footprint.part);
    json_string(json, "startName", writer->data->summary->filter.from.name ? "the window" : "the history");
    json_seconds(json, "foldedUntil", trace->folded.events ? trace_elapsed(trace, trace->folded.until) : 0);
    json_boolean(json, "timed", trace->capabilities & HAS_TIMES);
    json_boolean(json, "lossy", trace->lossy);
    json_boolean(json, "idle", trace->idle);
    write_point(writer, "end", writer->data->end);
    json_begin_array(json, "processes");
    VECTOR_FOR_EACH(process, &trace->processes) {
        json_begin_object(json, NULL);
        process_write_json(json, process);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "ranks");
    VECTOR_FOR_EACH(rank, &writer->data->summary->job.ranks) {
        json_begin_object(json, NULL);
        json_unsigned(json, "process", rank->process);
        json_unsigned(json, "peak", rank->counters.peak);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "failurePoints");
    VECTOR_FOR_EACH(failure, &writer->data->summary->failures.all)
        write_point(writer, NULL, (struct point){failure->step, failure->time});
    json_end_array(json);
}

static void catalog_sites(struct catalog *catalog, const struct sites *sites, size_t top)
{
    for (size_t i = 0; i < sites->ranked.count && i < top; i++)
        catalog_stack(catalog, sites->ranked.items[i].stack_id);
}

static void catalog_balance(struct catalog *catalog, const struct balance *balance, size_t top)
{
    VECTOR_FOR_EACH(group, &balance->contexts.groups)
        catalog_stack(catalog, group->stack_id);
    for (enum overhead_kind kind = 0; kind < OVERHEAD_KIND_COUNT && top; kind++) {
        const struct driver_item *largest = driver_items_largest(&balance->driver, kind);
        if (largest)
            catalog_stack(catalog, largest->stack_id);
    }
}

/** The page shows the report's stacks by their sites, which the report does not give. */
static void catalog_report(struct catalog *catalog, const struct summary *summary, size_t top)
{
    VECTOR_FOR_EACH(failure, &summary->failures.all)
        catalog_stack(catalog, failure->event.stack);
    VECTOR_FOR_EACH(entry, &summary->devices) {
        catalog_sites(catalog, &entry->at->sites, top);
        catalog_sites(catalog, &entry->at->plain, top);
        catalog_balance(catalog, &entry->balance, top);
        catalog_balance(catalog, &entry->fullest_balance, top);
    }
    VECTOR_FOR_EACH(group, &summary->dry_run.read_backs)
        catalog_sites(catalog, &group->sites, top);
    VECTOR_FOR_EACH(finding, &summary->findings) {
        catalog_stack(catalog, finding->stack_id);
        VECTOR_FOR_EACH(evidence, &finding->evidence)
            catalog_stack(catalog, evidence->stack_id);
        VECTOR_FOR_EACH(remedy, &finding->remedies)
            catalog_stack(catalog, remedy->stack_id);
    }
    for (size_t i = 0; i < summary->copies.sites.count && i < top; i++)
        catalog_stack(catalog, summary->copies.sites.items[i].site->stack_id);
    for (size_t i = 0; i < summary->growth.sites.count && i < top; i++)
        catalog_stack(catalog, summary->growth.sites.items[i].stack_id);
}

struct error *page_json_write(const struct page_data *data, FILE *file)
{
    struct json json = {.file = file, .style = JSON_COMPACT};
    SCOPED_VALUE(catalog_free) struct catalog catalog;
    const struct writer writer = {data, data->summary->trace, &json, &catalog};
    catalog_start(&catalog, writer.trace);

    json_begin_object(&json, NULL);
    write_run(&writer);
    json_begin_array(&json, "tracks");
    VECTOR_FOR_EACH(entry, &data->summary->devices)
        write_track(&writer, page_data_track(data, entry->place));
    json_end_array(&json);
    write_spans(&writer, &data->phases.spans);
    write_marks(&writer, &data->phases.marks);
    write_steps(&writer);
    write_findings(&json, &data->summary->findings);
    catalog_report(&catalog, data->summary, HTML_REPORT_TOP_MAX);
    TRY(catalog_write(&catalog, &json));
    json_begin_array(&json, "notes");
    VECTOR_FOR_EACH(note, &writer.trace->notes)
        json_string(&json, NULL, *note);
    json_end_array(&json);
    json_end_object(&json);
    return NULL;
}
