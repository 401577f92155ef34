#include "analyzer/output/names.h"
#include "analyzer/output/report/balance.h"
#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/driver_text.h"
#include "analyzer/output/report/pools_text.h"
#include "analyzer/output/report/roles.h"

#define DEVICES_DETAILED 2

static void print_instant(const struct report *report, const struct device_summary *entry,
                          const struct instant *instant)
{
    FILE *file = report->file;
    struct figure device = device_name(trace_device_index(report->trace, entry->place));
    // Those of an OOM stand beside the failure.
    struct figure when =
        instant->kind == INSTANT_PEAK ? circumstances_name(&instant->circumstances) : (struct figure){""};
    if (instant->kind == INSTANT_END)
        fprintf(file, "\nLive at %s on %s", filter_end_name(&report->summary->filter), device.text);
    else if (instant->is_spread)
        fprintf(file, "\nHeld on %s at each process's mark (the last at %s)", device.text,
                time_name(report->trace, instant->time).text);
    else if (instant->kind == INSTANT_TIME)
        fprintf(file, "\nHeld on %s at %s", device.text, time_name(report->trace, instant->time).text);
    else
        fprintf(file, "\nHeld on %s at the %s (%s%s%s)", device.text,
                instant->kind == INSTANT_PEAK ? "peak" : "OOM", time_name(report->trace, instant->time).text,
                *when.text ? ", " : "", when.text);

    fprintf(file, ": %s%s", instant->kind == INSTANT_PEAK ? report->at_least : "",
            instant->sites.count ? text_size(instant->bytes[report->view]).text : "nothing");
    enum view other = report->view == VIEW_RESERVED ? VIEW_ALLOCATED : VIEW_RESERVED;
    if (instant->bytes[other] != instant->bytes[report->view] && !report->summary->filter.condition_count)
        fprintf(file, " %s, %s %s", view_name(report->view), text_size(instant->bytes[other]).text,
                view_name(other));
    const struct counters *balance = &entry->totals.views[report->view];
    if (instant->kind == INSTANT_END && balance->ended_processes > 1)
        fprintf(file, "%s, and at most %s in one", text_summed(balance->ended_processes).text,
                text_size(balance->ended_most).text);
    if (instant->managed)
        fprintf(file, ", of which %s is managed and need not be resident", text_size(instant->managed).text);
    putc('\n', file);
    // A framework's script frees little before it ends, so what it leaves is a detail.
    bool is_detail = instant != entry->at && instant->role_sums.roles.count && !instant->by.count &&
                     !instant->sites.suppressed_count;
    if (is_detail && report->top)
        roles_print_briefly(file, &instant->role_sums);
    else if (instant == entry->at || !is_cut(report, CUT_SITES_AT_END))
        breakdown_print(report, instant);
}

static void print_device(const struct report *report, const struct device_summary *entry)
{
    balance_print(report, entry);
    print_instant(report, entry, entry->at);
    pools_text_print(report, entry->device, entry->at);
    // A program that dies of an OOM frees nothing, so the list would only repeat itself.
    if (entry->at->kind == INSTANT_PEAK && entry->end->sites.count && !is_cut(report, CUT_REGIONS))
        print_instant(report, entry, entry->end);
}

static void print_devices(const struct report *report)
{
    const struct device_summary *entry = report_next_device(report, NULL);
    // A program that allocates nothing can still fill a GPU.
    VECTOR_FOR_EACH(unused, &report->summary->devices)
        if (!entry && unused->fullest)
            balance_print(report, unused);
    int detailed = is_cut(report, CUT_SECOND_DEVICE) ? 1 : DEVICES_DETAILED;
    for (; entry && detailed--; entry = report_next_device(report, entry))
        print_device(report, entry);
    if (entry && !is_cut(report, CUT_TOTALS))
        fputs("\nFor another GPU's sites, add --device N.\n", report->file);
    if (report->summary->host.views[report->view].peak &&
        !(report->summary->filter.memory & MEMORY_BIT(MEMORY_HOST)))
        fputs("\nFor the host's sites, add --memory host.\n", report->file);
}

static void print_holding(const struct report *report, const struct kind_holding *holding)
{
    const struct grouping *by = &report->summary->kinds.by;
    if (by->count)
        groups_print(report->file, by, &holding->groups, &holding->sites, report->top);
    else if (!is_cut(report, CUT_HOST_SITES))
        sites_print(report, &holding->sites, false);
}

static void print_kind(const struct report *report, const struct kind_holders *holders, const char *title)
{
    const struct counters *counters = &holders->counters;
    if (!holders->matters)
        return;
    const char *end = filter_end_name(&report->summary->filter);
    bool is_all_live = holders->ends_at_peak && !holders->end.sites.suppressed_count;
    fprintf(report->file, "\n%s at its peak (%s): %s%s%s%s\n", title,
            time_name(report->trace, counters->peak_time).text, report->at_least,
            text_size(counters->peak).text, is_all_live ? ", all of it live at " : "",
            is_all_live ? end : "");
    print_holding(report, &holders->peak);
    if (!holders->end.sites.count || is_all_live || is_cut(report, CUT_HOST_SITES))
        return;
    fprintf(report->file, "\n%s live at %s: %s%s\n", title, end, text_size(counters->ended).text,
            text_summed(counters->ended_processes).text);
    print_holding(report, &holders->end);
}

void holders_print(const struct report *report)
{
    print_devices(report);
    print_kind(report, &report->summary->kinds.managed, "Managed memory");
    print_kind(report, &report->summary->kinds.pinned, "Pinned host memory");
    pinned_overhead_print(report);
}
