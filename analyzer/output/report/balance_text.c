#include "analyzer/output/report/balance.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/output/report/driver_text.h"
#include "analyzer/output/report/dry_run.h"
#include "analyzer/output/stack_text.h"
#include "analyzer/stacks/site.h"

// Of each kind. The rest get one row together.
#define OWNERS_SHOWN 8
#define GROUPS_SHOWN 3
#define HOLDERS_SHOWN 4

static void print_rest(FILE *file, uint64_t bytes, size_t count, size_t shown, const char *what)
{
    if (count <= shown)
        return;
    balance_start_row(file, text_size(bytes).text);
    fprintf(file, "%s\n", what);
}

static void print_owners(FILE *file, const struct balance *balance)
{
    uint64_t rest = balance->reserved;
    for (size_t i = 0; i < balance->owners.count && i < OWNERS_SHOWN; i++) {
        const struct owner *owner = &balance->owners.items[i];
        balance_start_row(file, text_size(owner->bytes).text);
        text_print(file, owner->name);
        if (owner->cached)
            fprintf(file, ": %s in use, %s cached", text_size(owner->bytes - owner->cached).text,
                    text_size(owner->cached).text);
        putc('\n', file);
        rest -= owner->bytes;
    }
    print_rest(file, rest, balance->owners.count, OWNERS_SHOWN, "other libraries");
}

static void print_contexts(FILE *file, const struct trace *trace, const struct context_groups *contexts)
{
    uint64_t rest = contexts->bytes;
    for (size_t i = 0; i < contexts->groups.count && i < GROUPS_SHOWN; i++) {
        const struct context_group *group = &contexts->groups.items[i];
        balance_start_row(file, group->measured ? text_size(group->bytes).text : "?");
        if (group->count > group->processes.count)
            fprintf(file, "%s ", text_count(group->count).text);
        fprintf(file, "%s%s", group->stray ? "stray " : "", group->count == 1 ? "context" : "contexts");
        if (trace->processes.count > 1) {
            fputs(" of ", file);
            process_list_print(file, trace, &group->processes);
        }
        fputs(group->measured ? " (estimated)" : "", file);
        balance_print_place(file, "created", &group->stack);
        rest -= group->bytes;
    }
    print_rest(file, rest, contexts->groups.count, GROUPS_SHOWN, "other contexts (estimated)");
}

static void print_lingerings(FILE *file, const struct trace *trace, const struct lingerings *lingerings)
{
    uint64_t rest = lingerings->bytes;
    for (size_t i = 0; i < lingerings->groups.count && i < GROUPS_SHOWN; i++) {
        const struct lingering *group = &lingerings->groups.items[i];
        balance_start_row(file, text_size(group->bytes).text);
        fputs("freed by ", file);
        process_print(file, trace, group->lender);
        fputs(" but still mapped by ", file);
        process_list_print(file, trace, &group->borrowers);
        balance_print_place(file, "allocated", &group->stack);
        rest -= group->bytes;
    }
    print_rest(file, rest, lingerings->groups.count, GROUPS_SHOWN, "other freed memory that peers still map");
}

static void print_neighbours(FILE *file, struct neighbour_share neighbours)
{
    if (!neighbours.bytes)
        return;
    balance_start_row(file, text_size(neighbours.bytes).text);
    fputs("other processes", file);
    if (neighbours.pid)
        fprintf(file, ", chiefly pid %" PRIu64, neighbours.pid);
    putc('\n', file);
}

static void print_unexplained(FILE *file, const struct summary *summary, int64_t bytes)
{
    char size[sizeof(struct figure) + 1];
    snprintf(size, sizeof size, "%s%s", bytes < 0 ? "-" : "",
             text_size(bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes).text);
    balance_start_row(file, size);
    bool partial = summary->filter.pid != FILTER_ANY || summary->filter.rank != FILTER_ANY;
    fputs(partial ? "unexplained, or held by the processes left out\n" : "unexplained\n", file);
}

static void print_holders(FILE *file, const struct trace *trace, const struct balance *balance)
{
    size_t count = balance->holders.count;
    if (count < 2)
        return;
    uint64_t rest = 0;
    VECTOR_FOR_EACH(holder, &balance->holders)
        rest += holder_bytes(holder);
    fputs("  By process:", file);
    for (size_t i = 0; i < count && i < HOLDERS_SHOWN; i++) {
        const struct holder *holder = &balance->holders.items[i];
        fprintf(file, "%s %s in ", i ? "," : "", text_size(holder_bytes(holder)).text);
        process_print(file, trace, holder->process);
        rest -= holder_bytes(holder);
    }
    if (count > HOLDERS_SHOWN)
        fprintf(file, ", %s in %s more", text_size(rest).text, text_count(count - HOLDERS_SHOWN).text);
    putc('\n', file);
}

static const struct balance *shown_balance(const struct device_summary *entry)
{
    return entry->fullest ? &entry->fullest_balance : &entry->balance;
}

static void print_heading(FILE *file, const struct summary *summary, const struct device_summary *entry)
{
    const struct trace *trace = summary->trace;
    const struct balance *balance = shown_balance(entry);
    fprintf(file, "\nGPU %u ", entry->device->index);
    if (entry->fullest)
        fprintf(file, "at its fullest (%s): ", time_name(trace, entry->fullest->time).text);
    else if (entry->at->kind == INSTANT_TIME)
        fprintf(file, "at %s: ", text_duration(trace_elapsed(trace, entry->at->time)).text);
    else
        fputs(entry->at->kind == INSTANT_END    ? "at exit: "
              : entry->at->kind == INSTANT_PEAK ? "at its peak: "
                                                : "at the OOM: ",
              file);
    if (entry->at->kind == INSTANT_PEAK)
        fputs(at_least(summary->dry_run.lower_bound), file);
    uint64_t explained = balance_explained(balance);
    fprintf(file, "%s %s", text_size(balance->has_used ? balance->used : explained).text,
            balance->has_used ? "used" : "accounted for");
    if (entry->device->capacity)
        fprintf(file, " of %s", text_size(entry->device->capacity).text);
    if (balance->carried)
        fprintf(file, ", going by a reading at %s",
                text_duration(trace_elapsed(trace, balance->reading_time)).text);
}

/** The rest of the heading's line: the largest parts. */
static void print_briefly(FILE *file, const struct balance *balance)
{
    const char *separator = ", by ";
    for (size_t i = 0; i < balance->owners.count && i < GROUPS_SHOWN; i++, separator = ", ") {
        fputs(separator, file);
        text_print(file, balance->owners.items[i].name);
        fprintf(file, " %s", text_size(balance->owners.items[i].bytes).text);
    }
    const char *const names[] = {"contexts", "the driver", "mapped by peers", "other processes",
                                 "unexplained"};
    const int64_t sizes[] = {(int64_t)balance->contexts.bytes, (int64_t)balance->driver.bytes,
                             (int64_t)balance->still_mapped.bytes, (int64_t)balance->neighbours.bytes,
                             balance->has_used ? balance->unexplained : 0};
    for (size_t i = 0; i < COUNT_OF(names); i++, separator = ", ")
        if (sizes[i] > 0)
            fprintf(file, "%s%s %s", separator, names[i], text_size((uint64_t)sizes[i]).text);
    putc('\n', file);
}

void balance_print(const struct report *report, const struct device_summary *entry)
{
    FILE *file = report->file;
    const struct summary *summary = report->summary;
    const struct balance *balance = shown_balance(entry);
    if (!balance->driver.bytes && balance->owners.count < 2 && balance->holders.count < 2 &&
        !balance->contexts.bytes && !balance->still_mapped.bytes && !balance->neighbours.bytes &&
        !balance->unexplained)
        return;
    print_heading(file, summary, entry);
    if (is_cut(report, CUT_BALANCE)) {
        print_briefly(file, balance);
        return;
    }
    putc('\n', file);
    print_owners(file, balance);
    print_contexts(file, summary->trace, &balance->contexts);
    driver_items_print(report, &balance->driver, balance_explained(balance));
    print_lingerings(file, summary->trace, &balance->still_mapped);
    print_neighbours(file, balance->neighbours);
    if (balance->has_used)
        print_unexplained(file, summary, balance->unexplained);
    print_holders(file, summary->trace, balance);
}

static void print_spread(FILE *file, const struct summary *summary, bool is_brief)
{
    const struct trace *trace = summary->trace;
    const struct job *job = &summary->job;
    size_t count = job->ranks.count;
    if (count < 2 || !job->ranks.items[count - 1].counters.peak)
        return;
    const struct rank_peak *ranks[] = {&job->ranks.items[count - 1], job_median(job), &job->ranks.items[0]};
    const char *const labels[] = {"worst", "median", "minimum"};
    bool by_rank = trace->processes.items[ranks[0]->process].rank != NO_RANK;
    fprintf(file, "\nPeaks of %s %s%s", text_count(count).text, by_rank ? "ranks" : "processes",
            summary->dry_run.lower_bound ? ", at least" : "");
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        struct figure size = text_size(ranks[i]->counters.peak);
        if (is_brief)
            fprintf(file, "%s %s %s in ", i ? "," : ":", labels[i], size.text);
        else
            fprintf(file, "\n  %9s  %-9s", size.text, labels[i]);
        process_print(file, trace, ranks[i]->process);
    }
    putc('\n', file);
}

void job_print(const struct report *report)
{
    FILE *file = report->file;
    const struct summary *summary = report->summary;
    print_spread(file, summary, is_cut(report, CUT_SPREAD));

    const struct device_summary *worst = NULL;
    VECTOR_FOR_EACH(entry, &summary->devices)
        if (entry->balance.still_mapped_at_exit.bytes >
            (worst ? worst->balance.still_mapped_at_exit.bytes : 0))
            worst = entry;
    if (worst && worst->at->kind != INSTANT_END && !is_cut(report, CUT_TOTALS)) {
        fprintf(file, "\nKept on GPU %u by peers at exit\n", worst->device->index);
        print_lingerings(file, summary->trace, &worst->balance.still_mapped_at_exit);
    }
}
