#include "tests/fuzz/parsers.h"

#include "analyzer/base/byte_stream.h"
#include "analyzer/findings/comparison/saved_report.h"
#include "analyzer/output/report/changes.h"
#include "analyzer/stacks/symbols/lines.h"

#define SITES_SHOWN 3
#define ADDRESSES_TRIED 64

static struct error *compare(const struct footprint *old, const struct footprint *new, FILE *sink)
{
    const struct suppressions none = {0};
    SCOPED_VALUE(comparison_free) struct comparison comparison = {0};
    TRY(comparison_build(&comparison, old, new));
    comparison_write_json(&comparison, &none, SIZE_MAX, sink);
    comparison_write_text(&comparison, filter_end_name(&new->filter), SITES_SHOWN, sink);

    const struct budgets budgets = {.given = {true, true, new->knows_leaks, true}, .limits = {1, 1, 1, 1}};
    SCOPED_VALUE(verdicts_free) struct verdicts verdicts = {0};
    TRY(budgets_judge(&budgets, new, &comparison, &verdicts));
    verdicts_write_json(&verdicts, &none, SIZE_MAX, sink);
    verdicts_write_text(&verdicts, SITES_SHOWN, sink);
    return NULL;
}

/** The first saved report is the old run, and the last is the new one. */
struct error *fuzz_baseline(char *const *paths, size_t count, FILE *sink)
{
    SCOPED(trace_close) struct trace *old_trace = trace_create(paths[0]);
    SCOPED(trace_close) struct trace *new_trace = trace_create(paths[count - 1]);
    TRY_MEMORY(old_trace && new_trace);
    SCOPED_VALUE(footprint_free) struct footprint old = {0};
    SCOPED_VALUE(footprint_free) struct footprint new = {0};
    TRY(saved_report_read(old_trace, &old));
    TRY(saved_report_read(new_trace, &new));
    return compare(&old, &new, sink);
}

struct error *fuzz_suppressions(char *const *paths, size_t count, FILE *sink)
{
    SCOPED_VALUE(suppressions_free) struct suppressions suppressions = {0};
    TRY(suppressions_read(&suppressions, paths[count - 1]));
    const struct frame frame = {"ns::cache<int[2]>::fill()::{lambda()#1}", "src/cache.cc", "/lib/libapp.so",
                                .line = 7};
    const struct suppression *rule = suppressions_match(
        &suppressions, &(struct stack){.frames = (const struct frame *[]){&frame}, .count = 1});
    fputs(rule ? rule->pattern : "", sink);
    return NULL;
}

/** The room that is left over goes, so that the sanitizer sees a read past the end. */
static struct error *read_section(const char *path, unsigned char **data, struct cursor *section)
{
    SCOPED(byte_stream_close) struct byte_stream *stream = NULL;
    SCOPED_VALUE(vector_free) byte_buffer bytes = {0};
    TRY(byte_stream_open(path, &stream));
    TRY(byte_stream_read_all(stream, &bytes));
    if (bytes.count) {
        TRY_MEMORY(*data = malloc(bytes.count));
        memcpy(*data, bytes.items, bytes.count);
    }
    *section = (struct cursor){.data = *data, .size = bytes.count, .path = path};
    return NULL;
}

/** The files are .debug_line and then, if there is one, the section of its strings. */
struct error *fuzz_dwarf_lines(char *const *paths, size_t count, FILE *sink)
{
    SCOPED(free) unsigned char *programs = NULL;
    SCOPED(free) unsigned char *strings = NULL;
    struct line_sections sections = {0};
    TRY(read_section(paths[0], &programs, &sections.programs));
    TRY(read_section(paths[count - 1], &strings, &sections.strings));
    sections.line_strings = sections.strings;

    SCOPED_VALUE(lines_free) struct lines lines = {0};
    TRY_MEMORY(lines_load(&lines, &sections, 0, (struct code_extent){0, UINT64_MAX}));
    bool found = false;
    for (size_t i = 0; i < lines.rows.count && i < ADDRESSES_TRIED; i++) {
        const struct line_row *row = lines_find(&lines, lines.rows.items[i].address);
        SCOPED(free) char *path = row ? line_header_path(&lines.header, row->file, "/unit") : NULL;
        fputs(path ? path : "", sink);
        found |= path != NULL;
    }
    return found ? NULL : error_format("%s: no address has a source file", paths[0]);
}
