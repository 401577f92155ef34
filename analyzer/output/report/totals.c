#include "analyzer/output/names.h"
#include "analyzer/output/report/text.h"

#define DEVICES_LISTED 16
#define DEVICES_LISTED_OF_MANY 8
#define DEVICES_LISTED_OF_FEW 2

static bool is_used(const struct report *report, const struct device_summary *entry)
{
    return entry->totals.views[report->view].peak || entry->ran_out;
}

static int peak_width(const struct report *report)
{
    return 9 + (int)strlen(report->at_least);
}

/** Start a row of the table of totals. */
static void print_balance(const struct report *report, const char *label, const struct counters *balance,
                          uint64_t capacity)
{
    struct figure peak, ended;
    snprintf(ended.text, sizeof ended.text, "%s%.32s", balance->ended_processes > 1 ? "sum " : "",
             text_size(balance->ended).text);
    snprintf(peak.text, sizeof peak.text, "%s%.32s", report->at_least, text_size(balance->peak).text);
    fprintf(report->file, "%-8s  %*s  %9s  %12s  %11s", label, peak_width(report), peak.text,
            capacity ? text_size(capacity).text : "-", ended.text, text_count(balance->allocations).text);
}

static void print_device_row(const struct report *report, const struct device_summary *entry)
{
    const struct device *device = entry->device;
    struct counters resident = totals_resident(&entry->totals, report->view);
    print_balance(report, device_name(device->index).text, &resident, device->capacity);
    if (device->name) {
        fputs("  ", report->file);
        text_print(report->file, device->name);
    }
    if (device->host && trace_has_several_hosts(report->trace)) {
        fputs("  on ", report->file);
        text_print(report->file, device->host);
    }
    putc('\n', report->file);
    if (entry->totals.managed[report->view].peak) {
        print_balance(report, " managed", &entry->totals.managed[report->view], 0);
        fputs("  on that GPU or on the host\n", report->file);
    }
}

/** The device that ran out first leads, and then the fullest. */
static bool outranks(const struct report *report, const struct device_summary *left,
                     const struct device_summary *right)
{
    if (left->ran_out != right->ran_out)
        return left->ran_out;
    if (left->ran_out)
        return left->oom->step < right->oom->step;
    uint64_t left_bytes = left->at->bytes[report->view], right_bytes = right->at->bytes[report->view];
    return left_bytes != right_bytes ? left_bytes > right_bytes : left < right;
}

const struct device_summary *report_next_device(const struct report *report,
                                                const struct device_summary *previous)
{
    const struct device_summary *best = NULL;
    VECTOR_FOR_EACH(entry, &report->summary->devices) {
        bool follows = !previous || outranks(report, previous, entry);
        if (is_used(report, entry) && follows && (!best || outranks(report, entry, best)))
            best = entry;
    }
    return best;
}

static void print_device_rows(const struct report *report)
{
    size_t count = 0;
    VECTOR_FOR_EACH(entry, &report->summary->devices)
        count += entry->device && is_used(report, entry);
    if (count <= (is_cut(report, CUT_SPREAD) ? DEVICES_LISTED_OF_FEW + 1 : DEVICES_LISTED)) {
        VECTOR_FOR_EACH(entry, &report->summary->devices)
            if (entry->device && is_used(report, entry))
                print_device_row(report, entry);
        return;
    }
    const struct device_summary *entry = NULL;
    size_t listed = is_cut(report, CUT_SPREAD) ? DEVICES_LISTED_OF_FEW : DEVICES_LISTED_OF_MANY;
    for (size_t shown = 0; shown < listed; shown += entry->device != NULL) {
        entry = report_next_device(report, entry);
        if (entry->device)
            print_device_row(report, entry);
    }
    fprintf(report->file, "and %s more GPUs, which --json lists\n", text_count(count - listed).text);
}

void totals_print(const struct report *report)
{
    const struct summary *summary = report->summary;
    const struct counters *host_kinds[] = {&summary->pinned.views[report->view],
                                           &summary->host.views[report->view]};
    const char *const host_labels[] = {"pinned", "host"};
    bool any = host_kinds[0]->peak || host_kinds[1]->peak;
    VECTOR_FOR_EACH(entry, &summary->devices)
        any |= is_used(report, entry);
    if (!any) {
        bool whole = !report->trace->dropped && !report->trace->lossy;
        fputs(summary->footprint.part              ? "\nNo allocation matches.\n"
              : whole && report->trace->gaps.count ? "\nNo allocation was recorded.\n"
              : whole                              ? "\nNo memory was allocated.\n"
                                                   : "\nNo allocation is among the events that are left.\n",
              report->file);
        return;
    }
    if (is_cut(report, CUT_TOTALS))
        return;
    const char *end_heading = summary->filter.to.name                ? "live at --to"
                              : summary->footprint.running_processes ? "live now"
                                                                     : "live at exit";
    fprintf(report->file, "\n%-8s  %*s  %9s  %12s  %11s\n", report->view == VIEW_RESERVED ? "Reserved" : "",
            peak_width(report), "peak", "capacity", end_heading, "allocations");
    print_device_rows(report);
    for (size_t i = 0; i < COUNT_OF(host_kinds); i++) {
        if (host_kinds[i]->peak) {
            print_balance(report, host_labels[i], host_kinds[i], 0);
            putc('\n', report->file);
        }
    }
}
