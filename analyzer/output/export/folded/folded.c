#include "analyzer/output/export/folded/folded.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/output/export/flame.h"
#include "analyzer/stacks/shown.h"

/** The last space of @text if only a number follows it, which readers would take for a second weight. */
static const char *space_before_number(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space && !space[1 + strspn(space + 1, "0123456789.")] ? space : NULL;
}

/**
 * The format has no escapes of its own, so what it would misread is spelled as text_print() spells a line
 * feed.
 */
static void print_name(FILE *file, const char *text, bool ends_stack)
{
    const char *space = ends_stack ? space_before_number(text) : NULL;
    for (const char *next = text; *next; next++) {
        if (*next != ';' && next != space)
            continue;
        text_print_bytes(file, text, (size_t)(next - text));
        fprintf(file, "\\x%02x", *next);
        text = next + 1;
    }
    text_print(file, text);
}

static void print_frame(FILE *file, const struct frame *frame, bool innermost)
{
    print_name(file, frame_function(frame), innermost && !frame->file);
    if (!frame->file)
        return;
    fputs(" (", file);
    print_name(file, frame->file, false);
    if (frame->line)
        fprintf(file, ":%" PRIu32, frame->line);
    fputc(')', file);
}

static struct error *print_graph(FILE *file, struct stacks *stacks, const struct flame_graph *graph,
                                 enum sample_type type)
{
    VECTOR_FOR_EACH(sample, &graph->samples) {
        uint64_t weight = flame_weight(graph, sample, type);
        if (!weight || ferror(file))
            continue;
        struct stack stack;
        TRY(stacks_resolve(stacks, sample->stack, &stack));
        stack = stack_or_placeholder(stack);
        print_name(file, graph->subject, false);
        for (size_t depth = stack.count; depth--;) {
            fputc(';', file);
            print_frame(file, stack.frames[depth], depth == 0);
        }
        fprintf(file, " %" PRIu64 "\n", weight);
    }
    return NULL;
}

struct error *folded_write(const struct export_request *request, FILE *file)
{
    SCOPED_VALUE(flame_free) struct flame flame = FLAME_EMPTY;
    flame.by = *request->by;
    TRY(flame_build(&flame, request));
    for (size_t place = 0; place < flame.graphs.count; place++)
        TRY(print_graph(file, request->trace->stacks, flame_graph_at(&flame, place), flame.shown));
    return NULL;
}
