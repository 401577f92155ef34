#include "analyzer/output/report/failures_text.h"

#include <inttypes.h>

#include "analyzer/output/names.h"
#include "analyzer/output/region_path.h"
#include "analyzer/output/report/holds.h"
#include "analyzer/output/stack_text.h"
#include "analyzer/stacks/site.h"

#define OOMS_SHOWN 3 // A job of many ranks must still fit on a screen or two.
#define STACK_INDENT 4

/** The figure counts only what is selected, and must not pass for all that the GPU held. */
static void print_taken(FILE *file, const struct summary *summary, const struct failure *failure,
                        const struct device *device)
{
    const struct filter *filter = &summary->filter;
    bool whole = filter->pid == FILTER_ANY && filter->rank == FILTER_ANY && filter->memory == MEMORY_ON_GPU;
    fprintf(file, ", with %s of %s taken%s", text_size(failure->held).text, text_size(device->capacity).text,
            whole ? "" : " by what is selected");
}

/** The operator of a backward pass is left to the stack, which starts with it. */
static void print_circumstances(FILE *file, const struct trace *trace, const struct failure *failure)
{
    const struct circumstances *known = &failure->circumstances;
    const struct call_site *site = failure->stack.site;
    const char *operation = site->count && frame_is_operator(site->frames[0]) ? NULL : known->operation;
    const char *const leads[] = {"", "for ", "in module "};
    struct figure when = circumstances_name(known);
    const char *const parts[] = {*when.text ? when.text : NULL, operation, known->module};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]) {
            fprintf(file, "%s%s", count++ ? ", " : "\n  ", leads[i]);
            text_print(file, parts[i]);
        }
    }
    if (failure->event.region != NO_REGION && !known->module) {
        fputs(count ? ", in " : "\n  in ", file);
        region_path_print(file, &trace->regions, failure->event.region);
    }
}

/** The driver often does not say how much it wanted for itself. */
static void print_wanted(FILE *file, const struct failure *failure)
{
    const char *purpose = failure_purpose(failure);
    if (purpose && !failure->event.size)
        fputs(" found no room", file);
    else
        fprintf(file, " wanted %s", text_size(failure->event.size).text);
    if (purpose)
        fprintf(file, " for %s", purpose);
    if (failure->kernel) {
        fputs(" of ", file);
        text_print_within(file, failure->kernel, FUNCTION_WIDTH_MAX);
    }
}

static void print_failure(FILE *file, const struct summary *summary, const struct failure *failure)
{
    const struct event *event = &failure->event;
    bool on_gpu =
        event->device != NO_DEVICE && event->memory != MEMORY_PINNED && event->memory != MEMORY_HOST;
    const struct device *device = on_gpu ? &summary->trace->devices.items[event->device] : NULL;

    process_print(file, summary->trace, event->process);
    if (device)
        fprintf(file, ", %s", device_name(device->index).text);
    fprintf(file, ", at %s: ", time_name(summary->trace, failure->time).text);
    // A framework's own file has no call, but only the name of its entry.
    const char *asker = summary->trace->owner ? summary->trace->owner : failure->api;
    text_print(file, asker ? asker : "it");
    print_wanted(file, failure);
    if (event->memory != MEMORY_DEVICE)
        fprintf(file, " of %s memory", memory_kind_name(event->memory));
    int64_t free_bytes = device ? failure_free_bytes(failure, summary->trace) : -1;
    if (!(event->flags & EVENT_OUT_OF_MEMORY))
        fprintf(file, " and got status %" PRId64, event->status);
    else if (free_bytes >= 0 && !device->capacity)
        fprintf(file, ", with %s free", text_size((uint64_t)free_bytes).text);
    else if (free_bytes >= 0)
        fprintf(file, ", with %s of %s free", text_size((uint64_t)free_bytes).text,
                text_size(device->capacity).text);
    else if (device && device->capacity && failure->is_selected)
        print_taken(file, summary, failure, device);
    print_circumstances(file, summary->trace, failure);
    fprintf(file, "\n%*s", STACK_INDENT, "");
    stack_text_print(file, &failure->stack, STACK_INDENT);
}

/** Say so if the cache had room for @oom only where its stream and pool could not use it. */
static void print_room_elsewhere(FILE *file, const struct summary *summary, const struct failure *oom)
{
    VECTOR_FOR_EACH(entry, &summary->devices) {
        const struct cache *cache = &entry->at->cache;
        if (entry->oom != oom || !cache->asker.is_known || cache->largest_gap >= oom->event.size)
            continue;
        const struct hold *hold = cache_hold_with_room(cache, oom->event.process, oom->event.size);
        if (hold)
            fprintf(file, "  A gap of %s would have had room, but it is %s.\n",
                    text_size(hold->largest_gap).text, hold_name(hold).text);
    }
}

static void print_oom(FILE *file, const struct summary *summary, const struct failure *oom)
{
    fputs("\nOUT OF MEMORY  ", file);
    print_failure(file, summary, oom);
    print_room_elsewhere(file, summary, oom);
    if (oom->went_on > oom->time)
        fprintf(file, "  The process went on, and still got memory there %s later.\n",
                text_duration(oom->went_on - oom->time).text);
}

void first_oom_print(const struct report *report)
{
    if (report->summary->first_oom)
        print_oom(report->file, report->summary, report->summary->first_oom);
}

void later_ooms_print(const struct report *report)
{
    size_t count = 0, shown = is_cut(report, CUT_LATER_OOMS) ? 1 : OOMS_SHOWN;
    VECTOR_FOR_EACH(failure, &report->summary->failures.all)
        if (failure->is_oom && count++ && count <= shown)
            print_oom(report->file, report->summary, failure);
    if (count > shown)
        fprintf(report->file, "\n%s ran out later\n",
                text_counted(count - shown, "more process", "more processes").text);
}

void other_failures_print(const struct report *report)
{
    FILE *file = report->file;
    const struct summary *summary = report->summary;
    uint64_t count = summary->failures.count;
    const struct failure *last = NULL;
    VECTOR_FOR_EACH(failure, &summary->failures.all) {
        count -= failure->is_oom;
        last = failure->is_oom ? last : failure;
    }
    if (!last)
        return;

    fprintf(file, "\n%s%s failed. %s was %s", text_count(count).text,
            summary->first_oom ? (count == 1 ? " other allocation" : " other allocations")
                               : (count == 1 ? " allocation" : " allocations"),
            count == 1 ? "It" : "The last",
            last->ends_search                    ? "where a search for a size ended"
            : last->event.flags & EVENT_OPTIONAL ? "scratch memory that its caller can do without"
            : last->recovered                    ? "recovered by a retry"
                                                 : "not recovered");
    fputs(is_cut(report, CUT_OTHER_FAILURES) ? ".\n" : ":\n  ", file);
    if (!is_cut(report, CUT_OTHER_FAILURES))
        print_failure(file, summary, last);
}
