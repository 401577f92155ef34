#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/write/flame.h"

/** The format has no escapes of its own, so a semicolon is spelled as text_print() spells a line feed. */
static void print_name(FILE *file, const char *text)
{
    for (const char *semicolon; (semicolon = strchr(text, ';')); text = semicolon + 1) {
        text_print_bytes(file, text, (size_t)(semicolon - text));
        fputs("\\x3b", file);
    }
    text_print(file, text);
}

static void print_frame(FILE *file, const struct frame *frame)
{
    print_name(file, frame->function ? frame->function : "??");
    if (!frame->file)
        return;
    fputs(" (", file);
    print_name(file, frame->file);
    if (frame->line)
        fprintf(file, ":%" PRIu32, frame->line);
    fputc(')', file);
}

void folded_write(const struct flame *flame, FILE *file)
{
    const struct flame_sample *samples = flame->samples.values;
    for (size_t i = 0; i < flame->samples.count && !ferror(file); i++) {
        if (!samples[i].weights[flame->shown])
            continue;
        print_name(file, samples[i].group);
        for (size_t depth = samples[i].stack.count; depth--;) {
            fputc(';', file);
            print_frame(file, samples[i].stack.frames[depth]);
        }
        fprintf(file, " %" PRIu64 "\n", samples[i].weights[flame->shown]);
    }
}
