#include "analyzer/output/region_path.h"
#include "analyzer/output/report/report.h"

#include <limits.h>

#include <gpumemtrace/launch.h>

#include "analyzer/base/json.h"
#include "analyzer/findings/arena.h"
#include "analyzer/output/names.h"
#include "analyzer/output/report/balance.h"
#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/copy_sites.h"
#include "analyzer/output/report/dry_run.h"
#include "analyzer/output/report/findings.h"
#include "analyzer/output/report/footprint_json.h"
#include "analyzer/output/report/growth.h"
#include "analyzer/output/report/holds.h"
#include "analyzer/output/report/incomplete.h"
#include "analyzer/output/report/suppressions.h"
#include "analyzer/output/stack_json.h"

#define SCHEMA 1

struct json_report {
    const struct summary *summary;
    const struct trace *trace;
    size_t top;
    struct json *json;
};

static void write_health(const struct json_report *report)
{
    struct json *json = report->json;
    json_begin_object(json, "health");
    json_unsigned(json, "events", report->summary->event_count);
    json_unsigned(json, "dropped", report->trace->dropped);
    const struct folded_counts *folded = &report->trace->folded;
    json_begin_object(json, "folded");
    json_unsigned(json, "events", folded->events);
    json_unsigned(json, "copies", folded->copies);
    json_unsigned(json, "copied_bytes", folded->copied);
    json_unsigned(json, "failures", folded->failures);
    json_end_object(json);
    json_boolean(json, "mock", report->trace->mock);
    json_begin_array(json, "warnings");
    VECTOR_FOR_EACH(warning, &report->trace->warnings)
        json_string(json, NULL, *warning);
    json_end_array(json);
    json_end_object(json);
}

/** A saved report gets committed, so it has no arguments that were recorded unasked. */
static void write_command(struct json *json, const struct process *process)
{
    const char *wish = gmt_variable("GPUMEMTRACE_ARGUMENTS");
    if (process->command_is_chosen || (wish && strcmp(wish, "on") == 0)) {
        json_string_or_null(json, "command", process->command);
        return;
    }
    char words[PATH_MAX], text[PATH_MAX + sizeof " -m"] = "", *end = text;
    (void)snprintf(words, sizeof words, "%s", process->command);
    size_t size = strlen(words) + 1;
    for (char *rest = words; rest;)
        strsep(&rest, " ");
    struct gmt_command command = gmt_command_of(words, size);
    for (const char *const *word = command.words; *word; word++)
        end = stpcpy(stpcpy(end, end > text ? " " : ""), *word);
    json_string_or_null(json, "command", text);
}

static void write_processes(const struct json_report *report)
{
    struct json *json = report->json;
    json_begin_array(json, "processes");
    VECTOR_FOR_EACH(process, &report->trace->processes) {
        if (!filter_has_process(&report->summary->filter, process))
            continue;
        json_begin_object(json, NULL);
        process_write_json(json, process);
        write_command(json, process);
        json_boolean(json, "finished", process->finished);
        json_boolean(json, "running", process->running);
        const struct process_ending *ending = &process->ending;
        json_string(json, "ending", ending_name(ending->kind));
        json_unsigned_or_null(json, "exit_status", ending->has_status ? (int64_t)ending->status : -1);
        json_unsigned_or_null(json, "signal", ending->signal ? (int64_t)ending->signal : -1);
        size_t place = (size_t)(process - report->trace->processes.items);
        uint64_t steps = summary_iterations(report->summary, place)->count;
        json_unsigned_or_null(json, "steps", steps ? (int64_t)steps : -1);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_sites(const struct json_report *report, const char *key, const struct sites *sites,
                        bool of_copies)
{
    struct json *json = report->json;
    json_begin_array(json, key);
    for (size_t i = 0; i < sites->ranked.count && i < report->top; i++) {
        const struct site *site = &sites->ranked.items[i];
        json_begin_object(json, NULL);
        json_unsigned(json, "bytes", site->bytes);
        json_unsigned(json, "count", site->count);
        if (of_copies)
            duration_write_json(json, "blocked", report->trace, site->blocked);
        stack_json_write(json, "stack", &site->stack);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_instant(const struct json_report *report, const struct instant *instant,
                          const struct balance *balance)
{
    struct json *json = report->json;
    json_begin_object(json, "at");
    json_string(json, "kind", instant_kind_name(instant->kind));
    duration_write_json(json, "time", report->trace, trace_elapsed(report->trace, instant->time));
    circumstances_write_json(json, &instant->circumstances);
    json_string(json, "view", view_name(report->summary->filter.view));
    json_unsigned(json, "allocated", instant->bytes[VIEW_ALLOCATED]);
    json_unsigned(json, "reserved", instant->bytes[VIEW_RESERVED]);
    json_unsigned(json, "managed", instant->managed);
    balance_write_used(json, balance);
    json_end_object(json);
}

static void write_pool_share(struct json *json, const struct pool_share *share)
{
    json_begin_object(json, NULL);
    json_string(json, "framework", share->library->name);
    json_unsigned(json, "bytes", share->bytes);
    json_unsigned(json, "unused", share->unused);
    json_boolean(json, "preallocated", pool_share_is_preallocated(share));
    json_end_object(json);
}

static void write_cache(const struct json_report *report, const struct cache *cache)
{
    struct json *json = report->json;
    json_begin_object(json, "cache");
    json_unsigned(json, "unused", cache->unused);
    json_unsigned(json, "private", cache->unused_private);
    json_unsigned_or_null(json, "largest_gap", cache->has_layout ? (int64_t)cache->largest_gap : -1);
    json_begin_array(json, "held");
    VECTOR_FOR_EACH(hold, &cache->holds)
        hold_write_json(json, report->summary->trace, hold);
    json_end_array(json);
    json_begin_array(json, "pools");
    VECTOR_FOR_EACH(share, &cache->shares)
        if (share->library)
            write_pool_share(json, share);
    json_end_array(json);
    write_sites(report, "pinning_sites", &cache->pinning, false);
    json_end_object(json);
}

static void write_arena(struct json *json, struct arena arena)
{
    if (!arena.site) {
        json_null(json, "arena");
        return;
    }
    json_begin_object(json, "arena");
    json_unsigned(json, "bytes", arena.site->bytes);
    json_unsigned(json, "count", arena.site->count);
    json_string_or_null(json, "framework", arena.framework);
    json_string_or_null(json, "remedy", arena.remedy);
    stack_json_write(json, "stack", &arena.site->stack);
    json_end_object(json);
}

static void write_holdings(const struct json_report *report, const struct device_summary *entry)
{
    struct json *json = report->json;
    const struct counters *views = entry->totals.views, *selected = &views[report->summary->filter.view];
    json_unsigned(json, "allocations", selected->allocations);
    json_unsigned(json, "frees", selected->frees);
    json_unsigned(json, "peak_allocated", views[VIEW_ALLOCATED].peak);
    json_unsigned(json, "peak_reserved", views[VIEW_RESERVED].peak);
    json_unsigned(json, "peak_resident", totals_resident(&entry->totals, report->summary->filter.view).peak);
    json_unsigned(json, "peak_managed", entry->totals.managed[report->summary->filter.view].peak);
    json_unsigned(json, "end_allocated", views[VIEW_ALLOCATED].ended);
    json_unsigned(json, "end_reserved", views[VIEW_RESERVED].ended);
    json_unsigned(json, "end_processes", selected->ended_processes);
    json_unsigned(json, "end_largest", selected->ended_most);
    write_instant(report, entry->at, &entry->balance);
    balance_write_json(json, report->trace, entry);
    write_sites(report, "sites", &entry->at->sites, false);
    breakdown_write_json(json, entry->at, &report->trace->regions, report->top);
    write_cache(report, &entry->at->cache);
    write_arena(json, arena_find(&entry->at->plain, entry->device ? entry->device->capacity : 0));
}

static void write_device(const struct json_report *report, const struct device_summary *entry)
{
    struct json *json = report->json;
    const struct device *device = entry->device;
    json_begin_object(json, NULL);
    json_unsigned(json, "index", device->index);
    json_string_or_null(json, "host", device->host);
    json_string_or_null(json, "name", device->name);
    json_string_or_null(json, "uuid", device->uuid);
    json_string_or_null(json, "pci", device->pci);
    json_unsigned_or_null(json, "capacity", device->capacity ? (int64_t)device->capacity : -1);
    write_holdings(report, entry);
    json_end_object(json);
}

static void write_devices(const struct json_report *report)
{
    struct json *json = report->json;
    const struct device_summary *no_device = NULL;
    json_begin_array(json, "devices");
    VECTOR_FOR_EACH(entry, &report->summary->devices) {
        if (entry->device)
            write_device(report, entry);
        else
            no_device = entry;
    }
    json_end_array(json);

    if (!no_device) {
        json_null(json, "no_device");
        return;
    }
    json_begin_object(json, "no_device");
    write_holdings(report, no_device);
    json_end_object(json);
}

static void write_holding(const struct json_report *report, const char *sites_key, const char *groups_key,
                          const struct kind_holding *holding)
{
    const struct grouping *by = &report->summary->kinds.by;
    if (!filter_shows_kinds_apart(&report->summary->filter)) {
        json_null(report->json, sites_key);
        if (by->count)
            json_null(report->json, groups_key);
        return;
    }
    write_sites(report, sites_key, &holding->sites, false);
    if (by->count)
        groups_write_json(report->json, groups_key, by, &holding->groups, report->top);
}

static void write_memory(const struct json_report *report, const char *key, const struct totals *totals,
                         const struct kind_holders *holders)
{
    struct json *json = report->json;
    const struct counters *balance = &totals->views[VIEW_ALLOCATED];
    json_begin_object(json, key);
    json_unsigned(json, "allocations", balance->allocations);
    json_unsigned(json, "peak_allocated", balance->peak);
    json_unsigned(json, "end_allocated", balance->ended);
    if (holders) {
        write_holding(report, "sites", "groups", &holders->peak);
        write_holding(report, "end_sites", "end_groups", &holders->end);
    }
    if (totals == &report->summary->pinned)
        driver_items_write_json(json, &report->summary->pinned_overhead.items);
    json_end_object(json);
}

static void write_copies(const struct json_report *report)
{
    struct json *json = report->json;
    const struct copies *copies = &report->summary->copies;
    json_begin_object(json, "copies");
    json_unsigned(json, "count", copies->count);
    json_unsigned(json, "bytes", copies->bytes);
    duration_write_json(json, "blocked", report->trace, copies->blocked);
    copy_sites_write_json(json, copies, report->trace, report->top);
    json_begin_array(json, "routes");
    VECTOR_FOR_EACH(route, &copies->routes) {
        json_begin_object(json, NULL);
        route_write_json(json, route, report->trace);
        json_unsigned(json, "count", route->sites.count);
        json_unsigned(json, "bytes", route->sites.bytes);
        duration_write_json(json, "blocked", report->trace, route->sites.blocked);
        write_sites(report, "sites", &route->sites, true);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_failure(const struct json_report *report, const struct failure *failure)
{
    struct json *json = report->json;
    const struct event *event = &failure->event;
    json_begin_object(json, NULL);
    process_write_json(json, &report->trace->processes.items[event->process]);
    json_unsigned_or_null(json, "device", trace_device_index(report->trace, event->device));
    duration_write_json(json, "time", report->trace, trace_elapsed(report->trace, failure->time));
    json_unsigned(json, "size", event->size);
    json_unsigned_or_null(json, "free", failure_free_bytes(failure, report->trace));
    json_string(json, "memory", memory_kind_name(event->memory));
    json_string(json, "api", failure->api);
    json_string(json, "overhead",
                event->kind == EVENT_ALLOCATE  ? NULL
                : event->kind == EVENT_CONTEXT ? "context"
                                               : overhead_kind_name(event_overhead_kind(event)));
    json_string(json, "kernel", failure->kernel);
    json_signed(json, "status", event->status);
    json_boolean(json, "recovered", failure->recovered);
    json_boolean(json, "oom", failure->is_oom);
    circumstances_write_json(json, &failure->circumstances);
    region_path_write_json(json, "region", &report->trace->regions, event->region);
    stack_json_write(json, "stack", &failure->stack);
    json_end_object(json);
}

void report_write_json(const struct summary *summary, size_t top, FILE *file)
{
    struct json json = {.file = file, .style = JSON_INDENTED, .indent = 2};
    const struct json_report report = {summary, summary->trace, top, &json};
    json_begin_object(&json, NULL);
    json_unsigned(&json, "schema", SCHEMA);
    write_health(&report);
    findings_write_json(&json, &summary->findings, summary->trace);
    incomplete_write_json(&json, &summary->footprint.incomplete);
    dry_run_write_json(&json, summary, top);
    write_processes(&report);
    write_devices(&report);
    job_write_json(&json, summary);
    write_memory(&report, "pinned", &summary->pinned, &summary->kinds.pinned);
    write_memory(&report, "managed", &summary->managed, &summary->kinds.managed);
    write_memory(&report, "host", &summary->host, NULL);
    write_copies(&report);
    growth_write_json(&json, &summary->growth, summary->trace, top);
    suppressions_write_json(&json, summary->suppressions);

    json_begin_array(&json, "failures");
    VECTOR_FOR_EACH(failure, &summary->failures.all)
        write_failure(&report, failure);
    json_end_array(&json);
    json_unsigned(&json, "failures_omitted", summary->failures.count - summary->failures.all.count);
    footprint_write_json(&json, &summary->footprint);
    json_end_object(&json);
    putc('\n', file);
}
