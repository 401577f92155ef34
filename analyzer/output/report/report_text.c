#include "analyzer/output/report/report.h"

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/output/report/balance.h"
#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/copy_sites.h"
#include "analyzer/output/report/dry_run.h"
#include "analyzer/output/report/failures_text.h"
#include "analyzer/output/report/growth.h"
#include "analyzer/output/report/incomplete.h"
#include "analyzer/output/report/pools_text.h"
#include "analyzer/output/report/roles.h"
#include "analyzer/output/report/suppressions.h"
#include "analyzer/output/stack_text.h"

// A job of many ranks must still fit on a screen or two.
#define DEVICES_DETAILED 2
#define DEVICES_LISTED 16
#define DEVICES_LISTED_OF_MANY 8

struct report {
    const struct summary *summary;
    const struct trace *trace;
    enum view view;
    const char *at_least; // Goes before a peak.
    size_t top;
    FILE *file;
};

static void print_health(const struct report *report)
{
    uint64_t fewest = UINT64_MAX, most = 0; // Steps, of the processes that have any.
    size_t processes = 0, running = 0, killed = 0, unfinished = 0;
    VECTOR_FOR_EACH(process, &report->trace->processes) {
        bool selected = filter_has_process(&report->summary->filter, process);
        processes += selected;
        running += selected && process->running;
        killed += selected && process->ending.kind == ENDING_KILLED;
        unfinished += selected && !process->finished && !process->running;
        size_t place = (size_t)(process - report->trace->processes.items);
        uint64_t steps = selected ? summary_iterations(report->summary, place)->count : 0;
        fewest = steps && steps < fewest ? steps : fewest;
        most = steps > most ? steps : most;
    }
    fputs(text_counted(processes, "process", "processes").text, report->file);
    if (running)
        fprintf(report->file, " (%s running)", text_count(running).text);
    if (unfinished)
        fprintf(report->file, " (%s killed%s)", text_count(unfinished).text,
                killed < unfinished ? " or still running" : "");
    fprintf(report->file, ", %s, ", text_counted(report->summary->event_count, "event", "events").text);
    if (report->trace->dropped)
        fprintf(report->file, "%s DROPPED", text_count(report->trace->dropped).text);
    else
        fputs(report->trace->lossy ? "some LOST" : "none dropped", report->file);
    fputs(report->trace->mock ? ", on a mock GPU" : "", report->file);
    if (most)
        fprintf(report->file, ". %s%s%s ran", fewest < most ? text_count(fewest).text : "",
                fewest < most ? " to " : "", text_counted(most, "step", "steps").text);
    putc('\n', report->file);
    if (report->summary->footprint.part) {
        fputs("Only ", report->file);
        text_print(report->file, report->summary->footprint.part);
        putc('\n', report->file);
    }
    if (report->trace->idle)
        fputs("\nNOTHING RECORDED  a GPU library was loaded, but no event arrived\n"
              "  Either the program did not use the GPU, or it got past the hooks: docs/hooks.md says how.\n",
              report->file);
}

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

/** The used device that ranks next after @previous, which is NULL for the first. */
static const struct device_summary *next_device(const struct report *report,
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
    if (count <= DEVICES_LISTED) {
        VECTOR_FOR_EACH(entry, &report->summary->devices)
            if (entry->device && is_used(report, entry))
                print_device_row(report, entry);
        return;
    }
    const struct device_summary *entry = NULL;
    for (int shown = 0; shown < DEVICES_LISTED_OF_MANY; shown += entry->device != NULL) {
        entry = next_device(report, entry);
        if (entry->device)
            print_device_row(report, entry);
    }
    fprintf(report->file, "and %s more GPUs, which --json lists\n",
            text_count(count - DEVICES_LISTED_OF_MANY).text);
}

static void print_totals(const struct report *report)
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
        fputs(summary->footprint.part ? "\nNo allocation matches.\n"
              : whole                 ? "\nNo memory was allocated.\n"
                                      : "\nNo allocation is among the events that are left.\n",
              report->file);
        return;
    }
    fprintf(report->file, "\n%-8s  %*s  %9s  %12s  %11s\n", report->view == VIEW_RESERVED ? "Reserved" : "",
            peak_width(report), "peak", "capacity", summary->filter.to.name ? "live at --to" : "live at exit",
            "allocations");
    print_device_rows(report);
    for (size_t i = 0; i < COUNT_OF(host_kinds); i++) {
        if (host_kinds[i]->peak) {
            print_balance(report, host_labels[i], host_kinds[i], 0);
            putc('\n', report->file);
        }
    }
}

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
    else
        breakdown_print(file, instant, report->trace, report->top);
}

/** What filled the GPU that ran out first is the answer, so it comes straight after the failure. */
static const struct device_summary *leading_device(const struct report *report)
{
    const struct device_summary *first = next_device(report, NULL);
    return first && first->ran_out ? first : NULL;
}

static void print_holders(const struct report *report)
{
    const struct device_summary *entry = next_device(report, NULL);
    for (int shown = 0; entry && shown < DEVICES_DETAILED; shown++, entry = next_device(report, entry)) {
        if (entry != leading_device(report))
            balance_print(report->file, report->summary, entry);
        print_instant(report, entry, entry->at);
        pools_text_print(report->file, report->summary->trace, entry->device, entry->at, report->top);
        // A program that dies of an OOM frees nothing, so the list would only repeat itself.
        if (entry->at->kind == INSTANT_PEAK && entry->end->sites.count)
            print_instant(report, entry, entry->end);
    }
    if (entry)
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
    else
        stack_text_print_sites(report->file, &holding->sites, report->top);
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
    if (!holders->end.sites.count || is_all_live)
        return;
    fprintf(report->file, "\n%s live at %s: %s%s\n", title, end, text_size(counters->ended).text,
            text_summed(counters->ended_processes).text);
    print_holding(report, &holders->end);
}

void report_write_text(const struct summary *summary, size_t top, FILE *file)
{
    const struct report report = {
        summary, summary->trace, summary->filter.view, at_least(summary->dry_run.lower_bound), top, file};
    print_health(&report);
    ooms_print(file, summary);
    if (leading_device(&report))
        balance_print(file, summary, leading_device(&report));
    incomplete_print(file, &summary->footprint.incomplete);
    dry_run_print(file, summary, top);
    print_totals(&report);
    job_print(file, summary);
    print_holders(&report);
    print_kind(&report, &summary->kinds.managed, "Managed memory");
    print_kind(&report, &summary->kinds.pinned, "Pinned host memory");
    growth_print(file, &summary->growth, summary->trace, filter_end_name(&summary->filter), top);
    suppressions_print(file, summary->suppressions, filter_end_name(&summary->filter));
    other_failures_print(file, summary);
    dry_run_print_read_backs(file, summary, top);
    const struct device_summary *first = next_device(&report, NULL);
    copies_print(file, &summary->copies, summary->trace, top,
                 first && sites_are_brief(first->at, summary->trace));
}
