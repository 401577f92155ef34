#include "analyzer/output/report/changes.h"

#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/incomplete.h"
#include "analyzer/output/report/suppressions.h"
#include "analyzer/output/stack_json.h"

#define SCHEMA 1

static struct json begin(FILE *file)
{
    struct json json = {.file = file, .style = JSON_INDENTED, .indent = 2};
    json_begin_object(&json, NULL);
    json_unsigned(&json, "schema", SCHEMA);
    return json;
}

static void end(struct json *json, const struct suppressions *suppressions)
{
    suppressions_write_json(json, suppressions);
    json_end_object(json);
    putc('\n', json->file);
}

static void write_device(struct json *json, const struct footprint_device *device)
{
    json_unsigned_or_null(json, "device", device->index);
    json_unsigned_or_null(json, "rank", device->rank);
    json_unsigned_or_null(json, "ordinal", device->ordinal);
}

static void write_sites(struct json *json, const site_changes *sites, const struct grouping *by,
                        const struct site_listing *listing, bool compared)
{
    json_begin_array(json, by->count ? "groups" : "sites");
    for (size_t i = 0; i < sites->count && i < listing->top; i++) {
        const struct site_change *site = &sites->items[i];
        json_begin_object(json, NULL);
        json_unsigned(json, "bytes", site->bytes[SIDE_NEW]);
        json_unsigned(json, "count", site->count[SIDE_NEW]);
        if (compared) {
            json_unsigned(json, "old_bytes", site->bytes[SIDE_OLD]);
            json_unsigned(json, "old_count", site->count[SIDE_OLD]);
        }
        if (by->count)
            key_values_write_json(json, by, site->values);
        else if (listing->write_stack)
            listing->write_stack(listing->state, json, site);
        else
            stack_json_write(json, "stack", &site->stack);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_roles(struct json *json, const struct device_change *change)
{
    json_begin_array(json, "roles");
    for (enum role role = ROLE_NONE + 1; role < ROLE_COUNT; role++) {
        json_begin_object(json, NULL);
        json_string(json, "role", role_name(role));
        json_unsigned(json, "bytes", change->sides[SIDE_NEW]->by_role[role]);
        json_unsigned(json, "old_bytes", change->sides[SIDE_OLD]->by_role[role]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_driver(struct json *json, const struct device_change *change)
{
    if (!change_has_driver(change)) {
        json_null(json, "driver");
        return;
    }
    json_begin_object(json, "driver");
    json_unsigned(json, "bytes", change->sides[SIDE_NEW]->driver.bytes);
    json_unsigned(json, "old_bytes", change->sides[SIDE_OLD]->driver.bytes);
    json_begin_array(json, "kinds");
    for (size_t i = 0; i < change->driver_change_count; i++) {
        const struct driver_change *part = &change->driver_changes[i];
        json_begin_object(json, NULL);
        json_string(json, "kind", driver_part_name(part->part));
        json_unsigned(json, "bytes", part->bytes);
        json_unsigned(json, "old_bytes", part->old_bytes);
        json_boolean(json, "estimated", part->estimated);
        json_string(json, "kernel", part->kernel);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void change_write_json(struct json *json, const struct comparison *comparison,
                       const struct device_change *change, const struct site_listing *listing)
{
    write_device(json, changed_device(change));
    json_string(json, "only_in", !change->sides[SIDE_OLD] ? "new" : !change->sides[SIDE_NEW] ? "old" : NULL);
    bool of_moments = comparison->moments[SIDE_NEW];
    for (enum gauge gauge = 0; gauge < (of_moments ? GAUGE_PEAK + 1 : GAUGE_COUNT); gauge++) {
        const struct holding_change *holding = &change->holdings[gauge];
        json_begin_object(json, of_moments ? "held" : gauge_name(gauge));
        json_unsigned(json, "bytes", holding->bytes[SIDE_NEW]);
        json_unsigned(json, "old_bytes", holding->bytes[SIDE_OLD]);
        if (gauge == GAUGE_PEAK && change_has_roles(change))
            write_roles(json, change);
        write_sites(json, &holding->sites, &comparison->by, listing, true);
        json_end_object(json);
    }
    write_driver(json, change);
}

void comparison_write_json(const struct comparison *comparison, const struct suppressions *suppressions,
                           size_t top, FILE *file)
{
    struct json json = begin(file);
    if (comparison->moments[SIDE_NEW]) {
        json_string(&json, "from", comparison->moments[SIDE_OLD]);
        json_string(&json, "to", comparison->moments[SIDE_NEW]);
    }
    json_begin_array(&json, "devices");
    VECTOR_FOR_EACH(change, &comparison->devices) {
        if (!device_differs(change))
            continue;
        json_begin_object(&json, NULL);
        change_write_json(&json, comparison, change, &(struct site_listing){.top = top});
        json_end_object(&json);
    }
    json_end_array(&json);
    end(&json, suppressions);
}

void verdicts_write_json(const struct verdicts *verdicts, const struct suppressions *suppressions, size_t top,
                         FILE *file)
{
    struct json json = begin(file);
    json_boolean(&json, "passed", !verdicts->broken && !verdicts->undecided);
    json_boolean(&json, "is_lower_bound", verdicts->run->lower_bound);
    incomplete_write_json(&json, &verdicts->run->incomplete);
    json_begin_array(&json, "budgets");
    VECTOR_FOR_EACH(verdict, &verdicts->all) {
        json_begin_object(&json, NULL);
        json_string(&json, "budget", budget_name(verdict->kind));
        write_device(&json, verdict->device);
        json_boolean(&json, "passed", !verdict->broken && !verdicts->undecided);
        json_unsigned(&json, "bytes", verdict->bytes);
        if (verdict->kind == BUDGET_GROWTH)
            json_unsigned(&json, "old_bytes", verdict->baseline);
        json_unsigned(&json, "limit", verdict->limit);
        write_sites(&json, &verdict->culprits, &(struct grouping){0}, &(struct site_listing){.top = top},
                    verdict->kind == BUDGET_GROWTH);
        json_end_object(&json);
    }
    json_end_array(&json);
    end(&json, suppressions);
}
