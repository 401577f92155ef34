#include "analyzer/output/report/balance.h"

#include "analyzer/output/names.h"
#include "analyzer/output/stack_json.h"

static void write_context_members(struct json *json, const struct trace *trace,
                                  const struct context_group *group)
{
    json_unsigned_or_null(json, "bytes", group->measured ? (int64_t)group->bytes : -1);
    json_unsigned(json, "count", group->count);
    process_list_write_json(json, "processes", trace, &group->processes);
    stack_json_write(json, "stack", &group->stack);
}

static void write_lingerings(struct json *json, const char *key, const struct trace *trace,
                             const struct lingerings *lingerings)
{
    json_begin_array(json, key);
    VECTOR_FOR_EACH(group, &lingerings->groups) {
        json_begin_object(json, NULL);
        json_unsigned(json, "bytes", group->bytes);
        json_unsigned(json, "count", group->count);
        process_write_json(json, &trace->processes.items[group->lender]);
        process_list_write_json(json, "peers", trace, &group->borrowers);
        stack_json_write(json, "stack", &group->stack);
        json_end_object(json);
    }
    json_end_array(json);
}

void driver_items_write_json(struct json *json, const struct driver_items *items)
{
    json_begin_array(json, "driver");
    VECTOR_FOR_EACH(item, &items->items) {
        json_begin_object(json, NULL);
        json_string(json, "kind", overhead_kind_name(item->kind));
        json_unsigned(json, "bytes", item->bytes);
        json_unsigned_or_null(json, "count", item->count ? (int64_t)item->count : -1);
        json_boolean(json, "estimated", item->estimated);
        json_string(json, "api", item->api);
        json_string(json, "kernel", item->kernel);
        stack_json_write(json, "stack", &item->stack);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_rows(struct json *json, const struct trace *trace, const struct balance *balance)
{
    json_begin_array(json, "owners");
    VECTOR_FOR_EACH(owner, &balance->owners) {
        json_begin_object(json, NULL);
        json_string(json, "name", owner->name);
        json_unsigned(json, "bytes", owner->bytes);
        json_unsigned(json, "cached", owner->cached);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_array(json, "contexts");
    VECTOR_FOR_EACH(group, &balance->contexts.groups) {
        json_begin_object(json, NULL);
        json_boolean(json, "stray", group->stray);
        write_context_members(json, trace, group);
        json_end_object(json);
    }
    json_end_array(json);
    driver_items_write_json(json, &balance->driver);
    write_lingerings(json, "still_mapped", trace, &balance->still_mapped);
    if (!balance->neighbours.bytes) {
        json_null(json, "other_processes");
        return;
    }
    json_begin_object(json, "other_processes");
    json_unsigned(json, "bytes", balance->neighbours.bytes);
    if (balance->neighbours.pid)
        json_unsigned(json, "pid", balance->neighbours.pid);
    else
        json_null(json, "pid");
    json_end_object(json);
}

static void write_balance(struct json *json, const struct trace *trace, const struct balance *balance)
{
    if (!balance->exists) {
        json_null(json, "balance");
        return;
    }
    json_begin_object(json, "balance");
    if (balance->has_used)
        json_seconds(json, "reading_time", trace_elapsed(trace, balance->reading_time));
    else
        json_null(json, "reading_time");
    write_rows(json, trace, balance);
    json_begin_array(json, "holders");
    VECTOR_FOR_EACH(holder, &balance->holders) {
        json_begin_object(json, NULL);
        process_write_json(json, &trace->processes.items[holder->process]);
        json_unsigned(json, "reserved", holder->reserved);
        json_unsigned(json, "contexts", holder->contexts);
        json_unsigned(json, "driver", holder->driver);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void balance_write_used(struct json *json, const struct balance *balance)
{
    if (balance->has_used) {
        json_unsigned(json, "used", balance->used);
        json_signed(json, "unexplained", balance->unexplained);
    } else {
        json_null(json, "used");
        json_null(json, "unexplained");
    }
}

void balance_write_json(struct json *json, const struct trace *trace, const struct device_summary *entry)
{
    write_lingerings(json, "end_still_mapped", trace, &entry->balance.still_mapped_at_exit);
    write_balance(json, trace, &entry->balance);
    if (!entry->fullest) {
        json_null(json, "fullest");
        return;
    }
    json_begin_object(json, "fullest");
    duration_write_json(json, "time", trace, trace_elapsed(trace, entry->fullest->time));
    json_unsigned(json, "allocated", entry->fullest->bytes[VIEW_ALLOCATED]);
    json_unsigned(json, "reserved", entry->fullest->bytes[VIEW_RESERVED]);
    balance_write_used(json, &entry->fullest_balance);
    write_balance(json, trace, &entry->fullest_balance);
    json_end_object(json);
}

static void write_rank(struct json *json, const char *key, const struct trace *trace,
                       const struct rank_peak *rank)
{
    if (!rank) {
        json_null(json, key);
        return;
    }
    json_begin_object(json, key);
    process_write_json(json, &trace->processes.items[rank->process]);
    json_unsigned(json, "peak", rank->counters.peak);
    json_end_object(json);
}

void job_write_json(struct json *json, const struct summary *summary)
{
    const struct trace *trace = summary->trace;
    const struct job *job = &summary->job;
    size_t count = job->ranks.count;
    json_begin_object(json, "job");
    json_unsigned(json, "ranks", count);
    write_rank(json, "minimum", trace, count ? &job->ranks.items[0] : NULL);
    write_rank(json, "median", trace, count ? job_median(job) : NULL);
    write_rank(json, "worst", trace, count ? &job->ranks.items[count - 1] : NULL);
    json_begin_array(json, "stray_contexts");
    VECTOR_FOR_EACH(group, &job->strays.groups) {
        json_begin_object(json, NULL);
        json_begin_array(json, "devices");
        for (size_t i = 0; i < job->stray_devices.count; i++)
            if (job->stray_devices.keys[i].second == group->stack_id)
                json_unsigned(json, NULL, trace->devices.items[job->stray_devices.keys[i].first].index);
        json_end_array(json);
        write_context_members(json, trace, group);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}
