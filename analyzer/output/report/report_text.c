#include "analyzer/output/report/report.h"

#include "analyzer/base/text.h"
#include "analyzer/output/report/balance.h"
#include "analyzer/output/report/copy_sites.h"
#include "analyzer/output/report/dry_run.h"
#include "analyzer/output/report/failures_text.h"
#include "analyzer/output/report/suppressions.h"

#define SCREEN_LINES 40

static void print_health(const struct report *report)
{
    uint64_t fewest = UINT64_MAX, most = 0; // Steps, of the processes that have any.
    size_t processes = 0, running = 0, killed = 0, unfinished = 0;
    VECTOR_FOR_EACH(process, &report->trace->processes) {
        bool selected = filter_has_process(&report->summary->filter, process);
        processes += selected;
        running += selected && process->running;
        killed += selected && process->ending.kind == ENDING_KILLED;
        unfinished +=
            selected && !process->finished && !process->running && process->ending.kind != ENDING_STOPPED;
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
}

static void print_headline(const struct report *report)
{
    VECTOR_FOR_EACH(finding, &report->summary->findings) {
        if (finding->kind == FINDING_PEAK) {
            text_print(report->file, finding->summary);
            putc('\n', report->file);
        }
    }
}

static void print_report(const struct report *report)
{
    const struct summary *summary = report->summary;
    FILE *file = report->file;
    print_health(report);
    print_headline(report);
    dry_run_print(file, summary, report->top);
    if (report->trace->idle)
        fputs("\nNOTHING RECORDED  a GPU library was loaded, but no event arrived\n"
              "  Either the program did not use the GPU, or it got past the hooks: docs/hooks.md says how.\n",
              file);
    findings_print(report, false);
    totals_print(report);
    job_print(report);
    holders_print(report);
    peak_remedies_print(report);
    suppressions_print(file, summary->suppressions, filter_end_name(&summary->filter));
    other_failures_print(report);
    if (!is_cut(report, CUT_READ_BACKS))
        dry_run_print_read_backs(file, summary, report->top);
    if (!is_cut(report, CUT_TOTALS))
        copies_print(file, &summary->copies, report->trace, report->top, !is_cut(report, CUT_COPY_ROUTES));
    findings_print(report, true);
}

static struct error *count_lines(struct report report, size_t *lines)
{
    SCOPED(free) char *text = NULL;
    size_t size;
    TRY_MEMORY(report.file = open_memstream(&text, &size));
    print_report(&report);
    TRY_MEMORY(fclose(report.file) == 0);
    *lines = 0;
    for (size_t i = 0; i < size; i++)
        *lines += text[i] == '\n';
    return NULL;
}

struct error *report_write_text(const struct summary *summary, struct report_form *form, FILE *file)
{
    struct report report = {
        summary, summary->trace, summary->filter.view, at_least(summary->dry_run.lower_bound), form->top,
        0,       file,           form->has_details};
    for (size_t lines; !form->has_details && report.cuts < CUT_COUNT; report.cuts++) {
        TRY(count_lines(report, &lines));
        if (lines + form->lines_after <= SCREEN_LINES)
            break;
    }
    print_report(&report);
    form->was_cut = report.cuts > 0;
    return NULL;
}
