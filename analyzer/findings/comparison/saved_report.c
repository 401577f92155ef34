#include "analyzer/findings/comparison/saved_report.h"

#include <inttypes.h>

#include "analyzer/base/json_read.h"

#define SCHEMA 1

struct loader {
    struct trace *trace;
    struct footprint *footprint;
    struct map stack_ids; // From the file's to ours.
    VECTOR(uint32_t) locations;
    struct sites *holding; // The one being read,
    tallies *held;         // and its blocks, or NULL.
};

typedef struct error *(*item_reader)(struct loader *loader, yajl_val item);

static void loader_free(struct loader *loader)
{
    map_free(&loader->stack_ids);
    vector_free(&loader->locations);
}

static struct error *malformed(const struct loader *loader, const char *place)
{
    return error_format("%s: %s is not as `report --json` writes it", loader->trace->path, place);
}

/** Null gives -1. */
static bool read_optional(yajl_val object, const char *key, int64_t *result)
{
    uint64_t number;
    *result = json_member_unsigned(object, key, &number) ? (int64_t)number : -1;
    return *result >= 0 || !json_member(object, key);
}

/** @array is the value at @place in the file. */
static struct error *read_items(struct loader *loader, yajl_val array, const char *place,
                                item_reader read_item)
{
    if (!YAJL_IS_ARRAY(array))
        return malformed(loader, place);
    for (size_t i = 0; i < array->u.array.len; i++)
        TRY(read_item(loader, array->u.array.values[i]));
    return NULL;
}

static struct error *read_frame(struct loader *loader, yajl_val item)
{
    uint64_t line = 0;
    json_member_unsigned(item, "line", &line);
    struct frame frame = {.function = json_member_text(item, "function"),
                          .file = json_member_text(item, "file"),
                          .module = json_member_text(item, "module"),
                          .build_id = json_member_text(item, "build_id"),
                          .line = (uint32_t)line};
    uint32_t location;
    TRY(stacks_add_frame(loader->trace->stacks, frame, &location));
    TRY_MEMORY(vector_push(&loader->locations, location));
    return NULL;
}

static struct error *read_stack(struct loader *loader, yajl_val item)
{
    uint64_t saved_id;
    if (!json_member_unsigned(item, "id", &saved_id))
        return malformed(loader, "baseline.stacks[].id");
    loader->locations.count = 0;
    TRY(read_items(loader, json_member(item, "stack"), "baseline.stacks[].stack", read_frame));
    uint32_t *id = map_insert(&loader->stack_ids, saved_id, 0);
    TRY_MEMORY(id);
    if (!loader->locations.count)
        return NULL;
    return stacks_add(loader->trace->stacks, loader->locations.items, loader->locations.count, false, id);
}

static struct error *read_site(struct loader *loader, yajl_val item)
{
    struct site site = {0};
    uint64_t saved_id;
    bool valid = json_member_unsigned(item, "bytes", &site.bytes) &&
                 json_member_unsigned(item, "count", &site.count) &&
                 json_member_unsigned(item, "stack_id", &saved_id);
    const uint32_t *id = valid ? map_find(&loader->stack_ids, saved_id, 0) : NULL;
    if (!id || site.bytes > UINT64_MAX - loader->holding->bytes)
        return malformed(loader, "a site of baseline.devices[]");
    site.stack_id = *id;
    TRY(stacks_resolve(loader->trace->stacks, *id, &site.stack));
    TRY_MEMORY(!loader->held ||
               vector_push(loader->held, (struct tally){{.stack = *id}, site.bytes, .count = site.count}));
    return sites_add(loader->holding, site);
}

/** @parts is NULL where the report does not know them. */
static struct error *read_driver(struct loader *loader, yajl_val parts, struct driver_share *share)
{
    share->known = parts;
    for (size_t place = 0; parts && place < DRIVER_PART_COUNT; place++) {
        struct driver_part *part = &share->parts[place];
        yajl_val item = json_member(parts, driver_part_name(place));
        bool valid = !item || (json_member_unsigned(item, "bytes", &part->bytes) &&
                               part->bytes <= UINT64_MAX - share->bytes);
        if (!valid || !YAJL_IS_OBJECT(parts))
            return malformed(loader, "baseline.devices[].driver");
        yajl_val estimated = json_member(item, "estimated");
        const char *kernel = json_member_text(item, "kernel");
        share->bytes += part->bytes;
        part->estimated = YAJL_IS_TRUE(estimated);
        if (kernel)
            TRY_MEMORY(part->kernel = intern_string(&loader->trace->strings, kernel));
    }
    return NULL;
}

static struct error *read_device(struct loader *loader, yajl_val item)
{
    static const char *const keys[GAUGE_COUNT] = {"peak", "live_at_exit"};
    struct footprint *footprint = loader->footprint;
    TRY_MEMORY(vector_resize(&footprint->devices, footprint->devices.count + 1));
    struct footprint_device *device = &footprint->devices.items[footprint->devices.count - 1];
    if (!read_optional(item, "index", &device->index) || !read_optional(item, "rank", &device->rank) ||
        !read_optional(item, "ordinal", &device->ordinal))
        return malformed(loader, "baseline.devices[]");
    json_member_unsigned(item, "processes_at_exit", &device->processes_at_exit);
    for (enum role role = ROLE_NONE + 1; role < ROLE_COUNT; role++)
        json_member_unsigned(json_member(item, "peak_roles"), role_name(role), &device->by_role[role]);
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        loader->holding = &device->holdings[gauge];
        loader->held = &device->held[gauge];
        TRY(read_items(loader, json_member(item, keys[gauge]), "baseline.devices[]", read_site));
    }
    return read_driver(loader, json_member(item, "driver"), &device->driver);
}

static struct error *read_leak(struct loader *loader, yajl_val item)
{
    struct footprint *footprint = loader->footprint;
    int64_t index;
    if (!read_optional(item, "index", &index) || footprint_find_leak(footprint, index))
        return malformed(loader, "baseline.leaks[]");
    TRY_MEMORY(vector_push(&footprint->leaks,
                           (struct footprint_leak){.device = {index, NO_RANK, .ordinal = index}}));
    loader->holding = &footprint_find_leak(footprint, index)->sites;
    loader->held = NULL;
    return read_items(loader, json_member(item, "sites"), "baseline.leaks[].sites", read_site);
}

static struct error *read_memory_kind(struct loader *loader, yajl_val item)
{
    for (enum memory_kind kind = 0; YAJL_IS_STRING(item) && kind < MEMORY_KIND_COUNT; kind++) {
        if (strcmp(item->u.string, memory_kind_name(kind)) == 0) {
            loader->footprint->filter.memory |= MEMORY_BIT(kind);
            return NULL;
        }
    }
    return malformed(loader, "baseline.memory");
}

static bool read_filter(yajl_val baseline, struct filter *filter)
{
    const char *view = json_member_text(baseline, "view");
    if (!view)
        return false;
    filter->device = FILTER_ANY;
    filter->view = strcmp(view, view_name(VIEW_RESERVED)) == 0 ? VIEW_RESERVED : VIEW_ALLOCATED;
    return strcmp(view, view_name(filter->view)) == 0 && read_optional(baseline, "pid", &filter->pid) &&
           read_optional(baseline, "rank", &filter->rank);
}

static struct error *read_baseline(struct loader *loader, yajl_val baseline)
{
    struct footprint *footprint = loader->footprint;
    yajl_val lossy = json_member(baseline, "lossy");
    int64_t out_of_memory;
    if (!read_filter(baseline, &footprint->filter) ||
        !json_member_unsigned(baseline, "events", &footprint->events) ||
        !json_member_unsigned(baseline, "unfinished_processes", &footprint->unfinished_processes) ||
        !read_optional(baseline, "processes_out_of_memory", &out_of_memory) ||
        !(YAJL_IS_TRUE(lossy) || YAJL_IS_FALSE(lossy)))
        return malformed(loader, "baseline");
    footprint->processes_out_of_memory = out_of_memory < 0 ? 0 : (uint64_t)out_of_memory;
    const char *part = json_member_text(baseline, "part");
    if (part)
        TRY_MEMORY(footprint->part = intern_string(&loader->trace->strings, part));
    footprint->lossy = YAJL_IS_TRUE(lossy);
    yajl_val leaks_folded = json_member(baseline, "leaks_folded");
    footprint->leaks_folded = YAJL_IS_TRUE(leaks_folded);
    TRY(read_items(loader, json_member(baseline, "memory"), "baseline.memory", read_memory_kind));
    TRY(read_items(loader, json_member(baseline, "stacks"), "baseline.stacks", read_stack));
    footprint->knows_leaks = json_member(baseline, "leaks");
    if (footprint->knows_leaks)
        TRY(read_items(loader, json_member(baseline, "leaks"), "baseline.leaks", read_leak));
    return read_items(loader, json_member(baseline, "devices"), "baseline.devices", read_device);
}

static struct error *read_warning(struct loader *loader, yajl_val item)
{
    return YAJL_IS_STRING(item) ? trace_warn(loader->trace, "%s: %s", loader->trace->path, item->u.string)
                                : NULL;
}

static struct error *read_gap(struct loader *loader, yajl_val item)
{
    const char *kind = json_member_text(item, "kind"), *summary = json_member_text(item, "summary");
    if (!kind || !summary)
        return malformed(loader, "incomplete[]");
    struct gap gap = {.kind = intern_string(&loader->trace->strings, kind)};
    TRY_MEMORY(gap.kind);
    return gaps_add(&loader->footprint->incomplete, loader->trace, gap, "%s", summary);
}

static struct error *check_schema(const char *path, yajl_val report)
{
    if (!report)
        return error_format(
            "%s: the file is not a trace in any format that gpumemtrace reads, and not valid JSON; "
            "a saved report may be cut short, or hold other output too",
            path);
    uint64_t schema;
    bool has_baseline = json_member(report, "baseline");
    if (!has_baseline || !json_member(report, "schema"))
        return error_format("%s: the JSON is not from `gpumemtrace report --json`: it has no \"%s\"", path,
                            has_baseline ? "schema" : "baseline");
    if (!json_member_unsigned(report, "schema", &schema))
        return error_format("%s: the report's schema is not a whole number, as `report --json` writes it",
                            path);
    if (schema != SCHEMA)
        return error_format("%s: the report has schema %" PRIu64 ", and this version reads only %d", path,
                            schema, SCHEMA);
    return NULL;
}

struct error *saved_report_read(struct trace *trace, struct footprint *footprint)
{
    footprint->path = trace->path;
    SCOPED(yajl_tree_free) yajl_val report = NULL;
    TRY(json_read_file(trace->path, &report));
    TRY(check_schema(trace->path, report));

    SCOPED_VALUE(loader_free) struct loader loader = {trace, footprint, .stack_ids = MAP_OF(uint32_t)};
    TRY(read_items(&loader, json_member(json_member(report, "health"), "warnings"), "health.warnings",
                   read_warning));
    const char *lower_bound = json_member_text(json_member(report, "dry_run"), "reason");
    if (lower_bound)
        TRY_MEMORY(footprint->lower_bound = intern_string(&trace->strings, lower_bound));
    TRY(read_baseline(&loader, json_member(report, "baseline")));
    yajl_val incomplete = json_member(report, "incomplete");
    return incomplete ? read_items(&loader, incomplete, "incomplete", read_gap)
                      : footprint_explain_counts(footprint, trace);
}
