#include "analyzer/write/stack_text.h"

#include <string.h>

#include "analyzer/analysis/folding.h"
#include "analyzer/base/text.h"

static size_t widen(size_t width, const struct stack *stack)
{
    struct folded folded = fold_stack(stack);
    for (size_t i = 0; i < folded.count; i++) {
        size_t needed = text_width(frame_function(folded.frames[i]));
        width = needed > width ? needed : width;
    }
    return width < FUNCTION_WIDTH_MAX ? width : FUNCTION_WIDTH_MAX;
}

static void print_frame(FILE *file, const struct frame *frame, size_t width)
{
    size_t padding = width - text_print_within(file, frame_function(frame), width);
    const char *place = frame_place(frame);
    if (place) {
        fprintf(file, "%*s  ", (int)padding, "");
        text_print(file, place);
        if (frame->line)
            fprintf(file, ":%u", frame->line);
    }
}

static void print_stack(FILE *file, const struct stack *stack, int indent, size_t width)
{
    struct folded folded = fold_stack(stack);
    if (!folded.count)
        fputs("(no stack)", file);
    for (size_t i = 0; i < folded.count; i++) {
        if (i)
            fprintf(file, "\n%*s", indent, "");
        print_frame(file, folded.frames[i], width);
    }
    if (folded.omitted)
        fprintf(file, "  (+%s)", text_counted(folded.omitted, "caller", "callers").text);
    putc('\n', file);
}

void stack_text_print(FILE *file, const struct stack *stack, int indent)
{
    print_stack(file, stack, indent, widen(0, stack));
}

struct table {
    FILE *file;
    const struct sites *sites;
    const char *singular, *plural;
    int count_width;
};

/** Print the columns before the stack, and return their width. The share is of time where there is any. */
static int print_figures(const struct table *table, const struct site *site)
{
    const struct sites *all = table->sites;
    double part = (double)(all->blocked ? site->blocked : site->bytes);
    double whole = (double)(all->blocked ? all->blocked : all->bytes);
    double percent = whole > 0 ? 100 * part / whole : 0;

    int width = fprintf(table->file, "  %9s", text_size(site->bytes).text);
    if (all->blocked)
        width += fprintf(table->file, "  %8s", text_duration(site->blocked).text);
    if (percent > 0 && percent < 1)
        width += fprintf(table->file, "   <1%%");
    else
        width += fprintf(table->file, "  %3.0f%%", percent);
    return width + fprintf(table->file, "  %*s %-*s  ", table->count_width, text_count(site->count).text,
                           (int)strlen(table->plural), site->count == 1 ? table->singular : table->plural);
}

void stack_text_print_sites(FILE *file, const struct sites *sites, size_t top, const char *singular,
                            const char *plural)
{
    struct table table = {file, sites, singular, plural, (int)strlen(text_count(sites->count).text)};
    size_t shown = top < sites->ranked.count ? top : sites->ranked.count, width = 0;
    for (size_t i = 0; i < shown; i++)
        width = widen(width, &sites->ranked.items[i].stack);

    struct site rest = {.bytes = sites->bytes, .count = sites->count, .blocked = sites->blocked};
    rest.bytes -= sites->suppressed_bytes;
    rest.count -= sites->suppressed_count;
    for (size_t i = 0; i < shown; i++) {
        const struct site *site = &sites->ranked.items[i];
        print_stack(file, &site->stack, print_figures(&table, site), width);
        rest.bytes -= site->bytes;
        rest.count -= site->count;
        rest.blocked -= site->blocked;
    }
    if (shown && rest.count) {
        print_figures(&table, &rest);
        fprintf(file, "at %s\n", text_counted(sites->ranked.count - shown, "other site", "other sites").text);
    }
    if (top && sites->suppressed_count) {
        print_figures(&table,
                      &(struct site){.bytes = sites->suppressed_bytes, .count = sites->suppressed_count});
        fputs("suppressed\n", file);
    }
}
