#include "analyzer/output/report/breakdown.h"

#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/output/region_path.h"
#include "analyzer/output/report/roles.h"
#include "analyzer/output/stack_text.h"
#include "analyzer/stacks/shown.h"

#define LABEL_WIDTH_MAX 60
#define SITES_WHEN_CUT 3

// Callers are listed unasked if the sites that do not fit hold more than one part in this many.
#define HIDDEN_SHARE 10

struct table {
    FILE *file;
    const struct sites *whole; // What its rows are parts of.
    size_t top;
};

static void print_figures(const struct table *table, uint64_t bytes, uint64_t count)
{
    fprintf(table->file, "  %9s  %*s %-6s  ", text_size(bytes).text,
            (int)strlen(text_count(table->whole->count).text), text_count(count).text,
            count == 1 ? "block" : "blocks");
}

static void print_rest(const struct table *table, uint64_t bytes, uint64_t count, size_t rows)
{
    if (!count)
        return;
    print_figures(table, bytes, count);
    fprintf(table->file, "in %s\n", text_counted(rows, "other", "others").text);
}

size_t key_value_print(FILE *file, const struct key *key, const char *value, size_t limit)
{
    struct figure none = missing_value_name(key);
    const char *text = !value ? none.text : *value ? value : "(unnamed)";
    if (file)
        return text_print_within(file, text, limit);
    return text_width(text) < limit ? text_width(text) : limit;
}

static void print_groups(const struct table *table, const struct grouping *by, const key_groups *groups,
                         size_t limit)
{
    if (!groups->count)
        return;
    size_t shown = groups->count < table->top ? groups->count : table->top, widths[GROUPING_KEYS_MAX] = {0};
    for (size_t key = 0; key < by->count; key++) {
        fprintf(table->file, "%s%s", key ? ", " : "By ", by->keys[key]->name);
        for (size_t i = 0; i < shown; i++) {
            size_t width = key_value_print(NULL, by->keys[key], groups->items[i].values[key], limit);
            widths[key] = width > widths[key] ? width : widths[key];
        }
    }
    fputs(":\n", table->file);

    uint64_t bytes = table->whole->bytes, count = table->whole->count;
    for (const struct key_group *group = groups->items; group < groups->items + shown; group++) {
        print_figures(table, group->bytes, group->count);
        for (size_t key = 0; key < by->count; key++) {
            size_t width = key_value_print(table->file, by->keys[key], group->values[key], limit);
            if (key + 1 < by->count)
                fprintf(table->file, "%*s  ", (int)(widths[key] - width), "");
        }
        putc('\n', table->file);
        bytes -= group->bytes;
        count -= group->count;
    }
    print_rest(table, bytes, count, groups->count - shown);
}

void groups_print(FILE *file, const struct grouping *by, const key_groups *groups, const struct sites *whole,
                  size_t top)
{
    if (top)
        print_groups(&(struct table){file, whole, top}, by, groups, VALUE_WIDTH_MAX);
}

static bool regions_nest(const region_sums *sums)
{
    VECTOR_FOR_EACH(sum, sums)
        if (sum->outer != NO_REGION)
            return true;
    return false;
}

static void print_regions(const struct table *table, const region_sums *sums, const struct regions *regions)
{
    if (!sums->count)
        return;
    fputs(regions_nest(sums) ? "By region, with those inside it:\n" : "By region:\n", table->file);
    uint64_t bytes = 0, count = 0;
    size_t rows = 0;
    VECTOR_FOR_EACH(sum, sums) {
        if ((size_t)(sum - sums->items) < table->top) {
            print_figures(table, sum->bytes, sum->count);
            if (sum->region == NO_REGION)
                fputs("(no region)", table->file);
            else
                region_path_print(table->file, regions, sum->region);
            putc('\n', table->file);
        } else if (sum->outer == NO_REGION) {
            bytes += sum->bytes;
            count += sum->count;
            rows++;
        }
    }
    print_rest(table, bytes, count, rows);
}

/** Only callers that hold more than @least add to what the rows above say. */
static void print_callers(const struct table *table, const caller_sums *sums, uint64_t least)
{
    for (size_t i = 0; i < sums->count && i < table->top && sums->items[i].bytes > least; i++) {
        const struct caller_sum *sum = &sums->items[i];
        fputs(i ? "" : "By caller, with all that it calls:\n", table->file);
        print_figures(table, sum->bytes, sum->count);
        text_print_within(table->file, frame_name(sum->frame), LABEL_WIDTH_MAX);
        if (frame_place(sum->frame)) {
            fputs("  ", table->file);
            text_print(table->file, frame_place(sum->frame));
        }
        fprintf(table->file, "  (%s sites)\n", text_count(sum->sites).text);
    }
}

static uint64_t bytes_left_unlisted(const struct sites *sites, size_t top)
{
    uint64_t bytes = 0;
    for (size_t i = top; i < sites->by_site.count; i++)
        bytes += sites->by_site.items[i].bytes;
    return bytes;
}

static bool is_by(const struct grouping *by, const char *name)
{
    return by->count == 1 && by->keys[0] == key_named(name);
}

/** Roles say what callers would, so beside them a site takes one line, unless frames were asked for. */
static bool sites_are_brief(const struct report *report, bool has_roles)
{
    return is_cut(report, CUT_CALLERS) || (has_roles && !stacks_frame_limit(report->trace->stacks));
}

void sites_print(const struct report *report, const struct sites *sites, bool has_roles)
{
    size_t top =
        is_cut(report, has_roles ? CUT_SITES_BESIDE_ROLES : CUT_SITES) ? SITES_WHEN_CUT : report->top;
    if (sites_are_brief(report, has_roles))
        stack_text_print_sites_briefly(report->file, sites, top);
    else
        stack_text_print_sites(report->file, sites, top);
}

void breakdown_print(const struct report *report, const struct instant *instant)
{
    FILE *file = report->file;
    size_t top = report->top;
    const struct regions *regions = &report->trace->regions;
    const struct table table = {file, &instant->sites, top};
    const struct sites *sites = &instant->sites;
    if (!top)
        return;
    if (instant->by.count) {
        groups_print(file, &instant->by, &instant->groups, sites, top);
        if (is_by(&instant->by, "function"))
            print_callers(&table, &instant->caller_sums, 0);
        if (is_by(&instant->by, "region") && regions_nest(&instant->region_sums))
            print_regions(&table, &instant->region_sums, regions);
        return;
    }
    bool has_roles = instant->role_sums.roles.count;
    if (has_roles) {
        roles_print(file, &instant->role_sums, sites->bytes, top);
        if (is_cut(report, CUT_SITES))
            return;
        fputs("Largest sites:\n", file);
    }
    sites_print(report, sites, has_roles);
    if (is_cut(report, CUT_REGIONS))
        return;
    if (!has_roles && !sites->suppressed_count &&
        bytes_left_unlisted(sites, top) > sites->bytes / HIDDEN_SHARE)
        print_callers(&table, &instant->caller_sums, sites->by_site.items[0].bytes);
    print_regions(&table, &instant->region_sums, regions);
    print_groups(&table, GROUPING_BY("label"), &instant->labels, LABEL_WIDTH_MAX);
}

static void write_figures(struct json *json, const struct key_group *group)
{
    json_unsigned(json, "bytes", group->bytes);
    json_unsigned(json, "count", group->count);
}

void key_values_write_json(struct json *json, const struct grouping *by, const char *const *values)
{
    json_begin_object(json, "key");
    for (size_t key = 0; key < by->count; key++)
        json_string(json, by->keys[key]->name, values[key]);
    json_end_object(json);
}

void groups_write_json(struct json *json, const char *key, const struct grouping *by,
                       const key_groups *groups, size_t top)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < groups->count && i < top; i++) {
        json_begin_object(json, NULL);
        key_values_write_json(json, by, groups->items[i].values);
        write_figures(json, &groups->items[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

void breakdown_write_json(struct json *json, const struct instant *instant, const struct regions *regions,
                          size_t top)
{
    roles_write_json(json, &instant->role_sums, top);
    json_begin_array(json, "regions");
    for (size_t i = 0; i < instant->regions.count && i < top; i++) {
        json_begin_object(json, NULL);
        write_figures(json, &instant->regions.items[i]);
        region_path_write_json(json, "path", regions, instant->regions.items[i].origin.region);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_array(json, "labels");
    for (size_t i = 0; i < instant->labels.count && i < top; i++) {
        json_begin_object(json, NULL);
        write_figures(json, &instant->labels.items[i]);
        json_string(json, "label", instant->labels.items[i].values[0]);
        json_end_object(json);
    }
    json_end_array(json);
    if (instant->by.count)
        groups_write_json(json, "groups", &instant->by, &instant->groups, top);
}
