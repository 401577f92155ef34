#include "analyzer/output/report/changes.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/dry_run.h"
#include "analyzer/output/stack_text.h"

// A job of many ranks must still fit in a log.
#define DEVICES_DETAILED 4

static const struct grouping by_site;

static struct figure label_of(const struct footprint_device *device)
{
    struct figure label = device_name(device->index);
    if (device->rank != NO_RANK)
        snprintf(label.text, sizeof label.text, "GPU %" PRId64 " (rank %" PRId64 ")", device->index,
                 device->rank);
    return label;
}

static uint64_t distance(const uint64_t bytes[SIDE_COUNT])
{
    return bytes[SIDE_NEW] > bytes[SIDE_OLD] ? bytes[SIDE_NEW] - bytes[SIDE_OLD]
                                             : bytes[SIDE_OLD] - bytes[SIDE_NEW];
}

static struct figure difference(const uint64_t bytes[SIDE_COUNT])
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%c%.32s", bytes[SIDE_NEW] < bytes[SIDE_OLD] ? '-' : '+',
             text_size(distance(bytes)).text);
    return figure;
}

static void print_totals(FILE *file, const uint64_t bytes[SIDE_COUNT], const char *lower_bound)
{
    fprintf(file, "%s -> %s%s (%s", text_size(bytes[SIDE_OLD]).text, at_least(lower_bound),
            text_size(bytes[SIDE_NEW]).text, difference(bytes).text);
    if (bytes[SIDE_OLD])
        fprintf(file, ", %+.1f%%", 100 * ((double)bytes[SIDE_NEW] / (double)bytes[SIDE_OLD] - 1));
    putc(')', file);
}

/** Returns their width. */
static int print_figures(FILE *file, const uint64_t bytes[SIDE_COUNT], bool was_there, bool is_there)
{
    return fprintf(file, "  %10s  %9s -> %-9s  ", difference(bytes).text,
                   was_there ? text_size(bytes[SIDE_OLD]).text : "new",
                   is_there ? text_size(bytes[SIDE_NEW]).text : "gone");
}

static void print_site(FILE *file, const struct site_change *site, const struct grouping *by, bool compared)
{
    int width;
    if (compared)
        width = print_figures(file, site->bytes, site->count[SIDE_OLD], site->count[SIDE_NEW]);
    else
        width = fprintf(file, "  %10s  %12s  ", text_size(site->bytes[SIDE_NEW]).text,
                        text_counted(site->count[SIDE_NEW], "block ", "blocks").text);
    if (!by->count)
        stack_text_print(file, &site->stack, width);
    for (size_t key = 0; key < by->count; key++) {
        key_value_print(file, by->keys[key], site->values[key], VALUE_WIDTH_MAX);
        fputs(key + 1 < by->count ? "  " : "\n", file);
    }
}

/** The list runs from the greatest gain to the greatest loss, so the largest changes are at its two ends. */
static void print_sites(FILE *file, const site_changes *sites, const struct grouping *by, size_t top,
                        bool compared)
{
    size_t first = 0, end = sites->count;
    for (size_t shown = 0; shown < top && first < end; shown++) {
        bool gain = distance(sites->items[first].bytes) >= distance(sites->items[end - 1].bytes);
        print_site(file, &sites->items[gain ? first++ : --end], by, compared);
    }
    if (top && first < end)
        fprintf(file, "  and %s\n",
                text_counted(end - first, by->count ? "other" : "other site",
                             by->count ? "others" : "other sites")
                    .text);
}

static void print_roles(FILE *file, const struct device_change *change)
{
    size_t count = 0;
    for (enum role role = ROLE_NONE + 1; role < ROLE_COUNT; role++) {
        const uint64_t bytes[] = {change->sides[SIDE_OLD]->by_role[role],
                                  change->sides[SIDE_NEW]->by_role[role]};
        if (distance(bytes))
            fprintf(file, "%s%s %s", count++ ? ", " : "  By role: ", role_title(role_name(role)),
                    difference(bytes).text);
    }
    fputs(count ? "\n" : "", file);
}

static void print_sums(FILE *file, const struct device_change *change)
{
    uint64_t counts[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        counts[side] = change->sides[side] ? change->sides[side]->processes_at_exit : 0;
    if (counts[SIDE_OLD] == counts[SIDE_NEW]) {
        fputs(text_summed(counts[SIDE_NEW]).text, file);
        return;
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        if (counts[side] > 1)
            fprintf(file, ", the %s%s", side == SIDE_OLD ? "old" : "new", text_summed(counts[side]).text);
}

static void print_moments(FILE *file, const struct comparison *comparison)
{
    for (int side = 0; side < SIDE_COUNT && comparison->moments[side]; side++) {
        fputs(side == SIDE_OLD ? " from " : " to ", file);
        text_print(file, comparison->moments[side]);
    }
    fputs(": ", file);
}

static void print_heading(FILE *file, const struct comparison *comparison, enum gauge gauge,
                          const struct footprint_device *device, const char *end)
{
    if (!comparison->moments[SIDE_NEW]) {
        if (gauge == GAUGE_PEAK)
            fprintf(file, "Peak on %s: ", label_of(device).text);
        else
            fprintf(file, "Live at %s on %s: ", end, label_of(device).text);
        return;
    }
    fprintf(file, "Held on %s", label_of(device).text);
    print_moments(file, comparison);
}

static void print_driver(FILE *file, const struct comparison *comparison, const struct device_change *change,
                         size_t top)
{
    fprintf(file, "The driver's own memory on %s", label_of(changed_device(change)).text);
    print_moments(file, comparison);
    print_totals(file,
                 (uint64_t[]){change->sides[SIDE_OLD]->driver.bytes, change->sides[SIDE_NEW]->driver.bytes},
                 NULL);
    putc('\n', file);
    for (size_t i = 0; top && i < change->driver_change_count; i++) {
        const struct driver_change *part = &change->driver_changes[i];
        print_figures(file, (uint64_t[]){part->old_bytes, part->bytes}, part->old_bytes, part->bytes);
        fprintf(file, "%s%s", driver_part_phrase(part->part), part->estimated ? " (estimated)" : "");
        if (part->kernel) {
            fputs(", for ", file);
            text_print_within(file, part->kernel, FUNCTION_WIDTH_MAX);
        }
        putc('\n', file);
    }
}

bool comparison_write_text(const struct comparison *comparison, const char *end, size_t top, FILE *file)
{
    size_t shown = 0, lists = 0;
    VECTOR_FOR_EACH(change, &comparison->devices) {
        for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
            const struct holding_change *holding = &change->holdings[gauge];
            if (!holding->sites.count)
                continue;
            fputs(lists++ && shown <= DEVICES_DETAILED ? "\n" : "", file);
            print_heading(file, comparison, gauge, changed_device(change), end);
            print_totals(file, holding->bytes, NULL);
            if (gauge == GAUGE_LIVE_AT_EXIT)
                print_sums(file, change);
            if (!change->sides[SIDE_OLD] || !change->sides[SIDE_NEW])
                fprintf(file, ", which only the %s run used", change->sides[SIDE_NEW] ? "new" : "old");
            putc('\n', file);
            if (gauge == GAUGE_PEAK && !comparison->by.count && change_has_roles(change))
                print_roles(file, change);
            print_sites(file, &holding->sites, &comparison->by, shown < DEVICES_DETAILED ? top : 0, true);
        }
        if (change->driver_change_count) {
            fputs(lists++ && shown <= DEVICES_DETAILED ? "\n" : "", file);
            print_driver(file, comparison, change, shown < DEVICES_DETAILED ? top : 0);
        }
        shown += device_differs(change);
    }
    if (shown > DEVICES_DETAILED)
        fputs("\nFor another GPU's sites, add --device N.\n", file);
    return shown;
}

static void print_verdict(FILE *file, const struct verdict *verdict, const struct verdicts *verdicts)
{
    const gaps *reasons = &verdicts->run->incomplete;
    const char *lower_bound = reasons->count ? reasons->items[0].summary : NULL;
    static const char *const titles[BUDGET_COUNT] = {"peak", "live at ", "leaked", "growth of the peak"};
    const char *end = verdict->kind == BUDGET_LIVE_AT_EXIT ? filter_end_name(&verdicts->run->filter) : "";
    fprintf(file, "%s  %s%s on %s: ",
            verdict->broken       ? "OVER BUDGET"
            : verdicts->undecided ? "CANNOT JUDGE"
                                  : "ok",
            titles[verdict->kind], end, label_of(verdict->device).text);
    if (verdict->kind == BUDGET_GROWTH)
        print_totals(file, (uint64_t[]){verdict->baseline, verdict->bytes}, lower_bound);
    else
        fprintf(file, "%s%s", at_least(lower_bound), text_size(verdict->bytes).text);
    if (verdict->kind == BUDGET_LIVE_AT_EXIT)
        fputs(text_summed(verdict->device->processes_at_exit).text, file);
    if (verdict->broken)
        fprintf(file, ", %s over", text_size(verdict->bytes - verdict->limit).text);
    else
        fputs(verdicts->undecided ? ", against" : ", within", file);
    fprintf(file, " the limit of %s\n", text_size(verdict->limit).text);
}

static __int128 excess(const struct verdict *verdict)
{
    return (__int128)verdict->bytes - verdict->limit;
}

/** The worst device leads, and stands for all of them if it passes. */
static void print_budget(FILE *file, const struct verdicts *verdicts, enum budget_kind kind, size_t top)
{
    const struct verdict *worst = NULL;
    VECTOR_FOR_EACH(verdict, &verdicts->all)
        if (verdict->kind == kind && (!worst || excess(verdict) > excess(worst)))
            worst = verdict;
    if (!worst)
        return;
    print_verdict(file, worst, verdicts);
    print_sites(file, &worst->culprits, &by_site, top, kind == BUDGET_GROWTH);

    size_t shown = 1;
    VECTOR_FOR_EACH(verdict, &verdicts->all) {
        if (verdict->kind != kind || !verdict->broken || verdict == worst)
            continue;
        print_verdict(file, verdict, verdicts);
        print_sites(file, &verdict->culprits, &by_site, shown++ < DEVICES_DETAILED ? top : 0,
                    kind == BUDGET_GROWTH);
    }
}

void verdicts_write_text(const struct verdicts *verdicts, size_t top, FILE *file)
{
    for (enum budget_kind kind = 0; kind < BUDGET_COUNT; kind++)
        print_budget(file, verdicts, kind, top);
}
