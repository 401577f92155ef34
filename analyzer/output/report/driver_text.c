#include "analyzer/output/report/driver_text.h"

#include "analyzer/base/text.h"
#include "analyzer/output/stack_text.h"
#include "analyzer/stacks/site.h"

#define KINDS_SHOWN 3
// Without details, the largest item is named if it is one part in so many of the balance.
#define NOTABLE_PARTS 20
// HIP pins up to about a quarter of this for any program.
#define NOTABLE_PINNED_BYTES (UINT64_C(64) << 20)

void balance_print_place(FILE *file, const char *verb, const struct stack *stack)
{
    const struct frame *frame = stack->site->lead;
    if (frame && frame->file && frame->line) {
        fprintf(file, ", %s at ", verb);
        text_print(file, stack->site->line);
    } else if (frame && frame->function) {
        fprintf(file, ", %s in ", verb);
        text_print_within(file, frame_name(frame), FUNCTION_WIDTH_MAX);
    }
    putc('\n', file);
}

/** "for solve, by cuLaunchKernel, called at heat.cu:40" */
static void print_origin(FILE *file, const struct driver_item *item)
{
    if (!item->count) {
        fputs("in pages that small blocks share\n", file);
        return;
    }
    if (item->kernel) {
        fputs("for ", file);
        text_print_within(file, item->kernel, FUNCTION_WIDTH_MAX);
        fputs(", ", file);
    }
    if (item->kind == OVERHEAD_ROUNDING)
        fprintf(file, "for %s from ", text_counted(item->count, "block", "blocks").text);
    else if (item->count > 1)
        fprintf(file, "by %s calls of ", text_count(item->count).text);
    else
        fputs("by ", file);
    text_print(file, item->api ? item->api : "the driver");
    balance_print_place(file, "called", &item->stack);
}

static void print_briefly(FILE *file, const struct driver_items *items, uint64_t total)
{
    balance_start_row(file, text_size(items->bytes).text);
    bool estimated = false;
    for (size_t i = 0; i < OVERHEAD_KIND_COUNT; i++)
        estimated |= items->sums[i].estimated;
    fprintf(file, "the driver%s", estimated ? " (estimated)" : "");
    uint64_t rest = items->bytes;
    for (size_t i = 0; i < KINDS_SHOWN && items->sums[i].bytes; i++) {
        fprintf(file, "%s %s", i ? "," : ":", overhead_kind_phrase(items->sums[i].kind));
        if (items->sums[1].bytes)
            fprintf(file, " %s", text_size(items->sums[i].bytes).text);
        rest -= items->sums[i].bytes;
    }
    if (rest)
        fprintf(file, ", other %s", text_size(rest).text);
    putc('\n', file);

    const struct driver_item *largest = items->items.items;
    if (largest->bytes < total / NOTABLE_PARTS)
        return;
    balance_start_row(file, "");
    fprintf(file, "  %s of %s ", text_size(largest->bytes).text, overhead_kind_phrase(largest->kind));
    print_origin(file, largest);
}

static void print_kind(const struct report *report, const struct driver_items *items,
                       const struct driver_sum *sum)
{
    FILE *file = report->file;
    balance_start_row(file, text_size(sum->bytes).text);
    fprintf(file, "%s%s\n", overhead_kind_phrase(sum->kind), sum->estimated ? " (estimated)" : "");
    uint64_t rest = sum->bytes;
    size_t count = 0;
    VECTOR_FOR_EACH(item, &items->items) {
        if (item->kind != sum->kind || count++ >= report->top)
            continue;
        balance_start_row(file, "");
        balance_start_row(file, text_size(item->bytes).text);
        print_origin(file, item);
        rest -= item->bytes;
    }
    if (count > report->top && report->top) {
        balance_start_row(file, "");
        balance_start_row(file, text_size(rest).text);
        fprintf(file, "in %s more\n", text_count(count - report->top).text);
    }
}

void driver_items_print(const struct report *report, const struct driver_items *items, uint64_t total)
{
    if (items->bytes && !report->has_details)
        print_briefly(report->file, items, total);
    for (size_t i = 0; report->has_details && i < OVERHEAD_KIND_COUNT && items->sums[i].bytes; i++)
        print_kind(report, items, &items->sums[i]);
}

void pinned_overhead_print(const struct report *report)
{
    const struct driver_items *items = &report->summary->pinned_overhead.items;
    uint64_t usual = NOTABLE_PINNED_BYTES * report->trace->processes.count;
    if (!items->bytes || (items->bytes < usual && !report->has_details))
        return;
    fprintf(report->file, "\nPinned host memory that the runtime took for itself, at most: %s\n",
            text_size(items->bytes).text);
    driver_items_print(report, items, items->bytes);
}
