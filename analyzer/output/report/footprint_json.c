#include "analyzer/output/report/footprint_json.h"

#include "analyzer/output/stack_json.h"

static void write_filter(struct json *json, const struct filter *filter)
{
    json_string(json, "view", view_name(filter->view));
    json_begin_array(json, "memory");
    for (enum memory_kind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
        if (filter->memory & MEMORY_BIT(kind))
            json_string(json, NULL, memory_kind_name(kind));
    json_end_array(json);
    json_unsigned_or_null(json, "pid", filter->pid);
    json_unsigned_or_null(json, "rank", filter->rank);
}

static void write_sites(struct json *json, const char *key, const struct sites *sites)
{
    json_begin_array(json, key);
    VECTOR_FOR_EACH(site, &sites->ranked) {
        json_begin_object(json, NULL);
        json_unsigned(json, "bytes", site->bytes);
        json_unsigned(json, "count", site->count);
        json_unsigned(json, "stack_id", site->stack_id);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_driver(struct json *json, const struct driver_share *share)
{
    json_begin_object(json, "driver");
    for (size_t place = 0; place < DRIVER_PART_COUNT; place++) {
        const struct driver_part *part = &share->parts[place];
        if (!part->bytes)
            continue;
        json_begin_object(json, driver_part_name(place));
        json_unsigned(json, "bytes", part->bytes);
        json_boolean(json, "estimated", part->estimated);
        if (part->kernel)
            json_string(json, "kernel", part->kernel);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_device(struct json *json, const struct footprint_device *device)
{
    json_begin_object(json, NULL);
    json_unsigned_or_null(json, "index", device->index);
    json_unsigned_or_null(json, "rank", device->rank);
    json_unsigned_or_null(json, "ordinal", device->ordinal);
    json_unsigned(json, "processes_at_exit", device->processes_at_exit);
    if (footprint_has_roles(device)) {
        json_begin_object(json, "peak_roles");
        for (enum role role = ROLE_NONE + 1; role < ROLE_COUNT; role++)
            json_unsigned(json, role_name(role), device->by_role[role]);
        json_end_object(json);
    }
    if (device->driver.known)
        write_driver(json, &device->driver);
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        write_sites(json, gauge_name(gauge), &device->holdings[gauge]);
    json_end_object(json);
}

/** The ranks of a job share their stacks, so each is written once. Short of memory, some come twice. */
static void write_stacks(struct json *json, const struct sites *holding, struct map *written)
{
    VECTOR_FOR_EACH(site, &holding->ranked) {
        bool *seen = map_insert(written, site->stack_id, 0);
        if (seen && *seen)
            continue;
        if (seen)
            *seen = true;
        json_begin_object(json, NULL);
        json_unsigned(json, "id", site->stack_id);
        stack_json_write_for_baseline(json, "stack", &site->stack);
        json_end_object(json);
    }
}

void footprint_write_json(struct json *json, const struct footprint *footprint)
{
    json_begin_object(json, "baseline");
    write_filter(json, &footprint->filter);
    if (footprint->part)
        json_string(json, "part", footprint->part);
    json_unsigned(json, "events", footprint->events);
    json_unsigned(json, "unfinished_processes", footprint->unfinished_processes);
    json_unsigned(json, "processes_out_of_memory", footprint->processes_out_of_memory);
    json_boolean(json, "lossy", footprint->lossy);
    json_boolean(json, "leaks_folded", footprint->leaks_folded);
    json_begin_array(json, "devices");
    VECTOR_FOR_EACH(device, &footprint->devices)
        write_device(json, device);
    json_end_array(json);
    json_begin_array(json, "leaks");
    VECTOR_FOR_EACH(leak, &footprint->leaks) {
        json_begin_object(json, NULL);
        json_unsigned_or_null(json, "index", leak->device.index);
        write_sites(json, "sites", &leak->sites);
        json_end_object(json);
    }
    json_end_array(json);

    SCOPED_VALUE(map_free) struct map written = MAP_OF(bool);
    json_begin_array(json, "stacks");
    VECTOR_FOR_EACH(device, &footprint->devices)
        for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
            write_stacks(json, &device->holdings[gauge], &written);
    VECTOR_FOR_EACH(leak, &footprint->leaks)
        write_stacks(json, &leak->sites, &written);
    json_end_array(json);
    json_end_object(json);
}
