#include "analyzer/output/stack_text.h"

#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/stacks/site.h"

static size_t name_width(const struct frame *frame)
{
    size_t needed = text_width(frame_name(frame));
    return needed < FUNCTION_WIDTH_MAX ? needed : FUNCTION_WIDTH_MAX;
}

/** Whether frame @index is an operator, which shares its line with the forward call. */
static bool is_joined(const struct call_site *site, size_t index)
{
    return index + 1 < site->count && frame_is_operator(site->frames[index]);
}

/** @width, or as much more as the names of @stack need and may have. */
static size_t widen(size_t width, const struct stack *stack)
{
    const struct call_site *site = stack->site;
    for (size_t i = 0; i < site->count; i++) {
        size_t needed = name_width(site->frames[i]);
        width = !is_joined(site, i) && needed > width ? needed : width;
    }
    return width;
}

static void print_place(FILE *file, const struct frame *frame, size_t padding)
{
    if (!frame_place(frame))
        return;
    fprintf(file, "%*s", (int)padding, "");
    text_print(file, frame_place(frame));
    if (frame->line)
        fprintf(file, ":%u", frame->line);
}

static void print_stack(FILE *file, const struct stack *stack, int indent, size_t width)
{
    const struct call_site *site = stack->site;
    if (!site->count)
        fputs(NO_STACK_TEXT, file);
    for (size_t i = 0; i < site->count; i++) {
        bool follows_operator = i && is_joined(site, i - 1);
        if (follows_operator)
            fputs(AFTER_OPERATOR, file);
        else if (i)
            fprintf(file, "\n%*s", indent, "");
        size_t taken = text_print_within(file, frame_name(site->frames[i]), FUNCTION_WIDTH_MAX);
        print_place(file, site->frames[i], follows_operator || taken > width ? 2 : width - taken + 2);
    }
    if (site->omitted)
        fprintf(file, "  (+%s)", text_counted(site->omitted, "caller", "callers").text);
    putc('\n', file);
}

/** The site at @place among @count on one line: as far as a frame of the user's, or as it takes to tell it
 * from the others. */
static void print_stack_briefly(FILE *file, const struct site *shown, size_t place, size_t count)
{
    const struct call_site *site = shown[place].stack.site;
    size_t depth = 0;
    while (depth < site->count && site->frames[depth]->interest != INTEREST_USER)
        depth++;
    for (size_t other = 0; other < count; other++) {
        const struct call_site *twin = shown[other].stack.site;
        size_t same = 0;
        while (twin != site && same < site->count && same < twin->count &&
               site->frames[same] == twin->frames[same])
            same++;
        depth = same > depth ? same : depth;
    }
    if (!site->count)
        fputs(NO_STACK_TEXT, file);
    for (size_t i = 0; i <= depth && i < site->count; i++) {
        fputs(!i ? "" : is_joined(site, i - 1) ? AFTER_OPERATOR : " < ", file);
        text_print_within(file, frame_name(site->frames[i]), FUNCTION_WIDTH_MAX);
        print_place(file, site->frames[i], 1);
    }
    putc('\n', file);
}

void stack_text_print(FILE *file, const struct stack *stack, int indent)
{
    print_stack(file, stack, indent, widen(0, stack));
}

void stack_text_print_briefly(FILE *file, const struct stack *stack)
{
    print_stack_briefly(file, &(struct site){.stack = *stack}, 0, 1);
}

/** Print the columns before the stack of @site, which is part of @all, and return their width. */
static int print_figures(FILE *file, const struct sites *all, const struct site *site)
{
    int width =
        fprintf(file, "  %9s  %4s", text_size(site->bytes).text, share_name(site->bytes, all->bytes).text);
    return width + fprintf(file, "  %*s %-6s  ", (int)strlen(text_count(all->count).text),
                           text_count(site->count).text, site->count == 1 ? "block" : "blocks");
}

static void print_sites(FILE *file, const struct sites *sites, size_t top, bool is_brief)
{
    size_t shown = top < sites->by_site.count ? top : sites->by_site.count, width = 0;
    for (size_t i = 0; i < shown; i++)
        width = widen(width, &sites->by_site.items[i].stack);

    struct site rest = {.bytes = sites->bytes - sites->suppressed_bytes,
                        .count = sites->count - sites->suppressed_count};
    for (size_t i = 0; i < shown; i++) {
        const struct site *site = &sites->by_site.items[i];
        int indent = print_figures(file, sites, site);
        if (is_brief)
            print_stack_briefly(file, sites->by_site.items, i, shown);
        else
            print_stack(file, &site->stack, indent, width);
        rest.bytes -= site->bytes;
        rest.count -= site->count;
    }
    if (shown && rest.count) {
        print_figures(file, sites, &rest);
        fprintf(file, "at %s\n",
                text_counted(sites->by_site.count - shown, "other site", "other sites").text);
    }
    if (top && sites->suppressed_count) {
        print_figures(file, sites,
                      &(struct site){.bytes = sites->suppressed_bytes, .count = sites->suppressed_count});
        fputs("suppressed\n", file);
    }
}

void stack_text_print_sites(FILE *file, const struct sites *sites, size_t top)
{
    print_sites(file, sites, top, false);
}

void stack_text_print_sites_briefly(FILE *file, const struct sites *sites, size_t top)
{
    print_sites(file, sites, top, true);
}
