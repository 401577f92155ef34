#include "tests/fuzz/drive.h"

#include <sys/mman.h>

#include "analyzer/findings/verdict.h"
#include "analyzer/import/open.h"
#include "analyzer/output/dump/events.h"
#include "analyzer/output/dump/records.h"
#include "analyzer/output/export/folded/folded.h"
#include "analyzer/output/export/memcopy/memcopy.h"
#include "analyzer/output/export/perfetto/perfetto.h"
#include "analyzer/output/export/pprof/pprof.h"
#include "analyzer/output/export/regions/regions.h"
#include "analyzer/output/export/snapshot/snapshot.h"
#include "analyzer/output/export/speedscope/speedscope.h"
#include "analyzer/output/export/timeline/timeline.h"
#include "analyzer/output/report/report.h"
#include "analyzer/trace/reader.h"
#include "tests/fuzz/parsers.h"

#define FILE_LIMIT 4

#define READER_ROW(name) {#name, &name##_reader},
static const struct {
    const char *name;
    const struct reader *reader;
} targets[] = {READERS(READER_ROW)};

/** Readers take paths, so each part of the input is a file in memory. */
struct files {
    size_t count;
    int descriptors[FILE_LIMIT];
    char names[FILE_LIMIT][32], *paths[FILE_LIMIT];
};

static void files_close(struct files *files)
{
    for (size_t i = 0; i < files->count; i++)
        close(files->descriptors[i]);
}

static void files_fill(struct files *files, const unsigned char *data, size_t size)
{
    const size_t gap = strlen(FUZZ_FILE_SEPARATOR);
    for (;;) {
        size_t place = files->count++;
        const unsigned char *end =
            size && files->count < FILE_LIMIT ? memmem(data, size, FUZZ_FILE_SEPARATOR, gap) : NULL;
        size_t length = end ? (size_t)(end - data) : size;
        int descriptor = files->descriptors[place] = memfd_create("input", MFD_CLOEXEC);
        if (descriptor < 0 || write(descriptor, data, length) != (ssize_t)length)
            abort();
        snprintf(files->names[place], sizeof files->names[place], "/proc/self/fd/%d", descriptor);
        files->paths[place] = files->names[place];
        if (!end)
            return;
        data = end + gap;
        size -= length + gap;
    }
}

static struct error *open_as(const char *target, const struct files *files, struct trace **result)
{
    if (strcmp(target, "open") == 0)
        return trace_open(files->paths, files->count, result);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, target) == 0) {
            TRY_MEMORY(*result = trace_create(files->paths[0]));
            (*result)->format = targets[i].reader->format;
            (*result)->capabilities = targets[i].reader->capabilities;
            return targets[i].reader->open(*result, (const char *const *)files->paths, files->count);
        }
    }
    abort();
}

static struct error *summarize(const struct export_request *request, struct summary *summary)
{
    return summary_build(summary, request->trace, request->filter, (struct moment){.kind = INSTANT_OOM});
}

static struct error *flame(struct trace *trace, const struct filter *filter, FILE *sink)
{
    const struct export_request request = {trace, filter, &(struct grouping){.count = 0},
                                           .summarize =
                                               trace->capabilities & HAS_ADDRESSES ? summarize : NULL};
    TRY(folded_write(&request, sink));
    return pprof_write(&request, sink);
}

static struct error *report(struct trace *trace, const struct filter *filter, FILE *sink)
{
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    TRY(summary_build(&summary, trace, filter, (struct moment){.kind = INSTANT_OOM}));
    TRY(verdict_reach(&summary, trace));
    report_write_json(&summary, SIZE_MAX, sink);
    TRY(report_write_text(&summary, &(struct report_form){.top = 3, .lines_after = 20}, sink));
    return flame(trace, filter, sink);
}

static struct error *regions(struct trace *trace, const struct filter *filter, bool net, FILE *sink)
{
    SCOPED_VALUE(region_columns_free) struct region_columns columns = {0};
    TRY(region_columns_build(&columns, trace, filter,
                             &(struct region_options){.top = 2, .depth = 2, .net = net}));
    regions_write_text(&columns, sink);
    return NULL;
}

static struct error *use(struct trace *trace, FILE *sink)
{
    struct filter filter = FILTER_DEFAULT;
    filter.memory = MEMORY_ALL;
    const struct export_request request = {trace, &filter, &(struct grouping){.count = 0}, .nested = true};
    // The addresses in an input must not send the symbolizer to files of this machine.
    stacks_set_resolver(trace->stacks, NULL);
    if (trace->source->records)
        TRY(write_records(trace, &filter, true, sink));
    if (trace->capabilities & HAS_STACKS)
        TRY(speedscope_write(&request, sink));
    if (trace->capabilities & HAS_COPIES)
        TRY(memcopy_write(&request, sink));
    if (!(trace->capabilities & HAS_ADDRESSES))
        return flame(trace, &filter, sink);
    TRY(perfetto_write(&request, sink));
    TRY(snapshot_write(&request, sink));
    TRY(write_events(trace, &filter, true, sink));
    TRY(report(trace, &filter, sink));
    TRY(regions(trace, &filter, false, sink));
    TRY(regions(trace, &filter, true, sink));
    SCOPED_VALUE(layout_free) struct layout layout = {0};
    return timeline_build(trace, &filter, true, &layout);
}

static struct error *drive(const char *target, const struct files *files, FILE *sink)
{
#define TRY_PARSER(name)            \
    if (strcmp(target, #name) == 0) \
        return fuzz_##name(files->paths, files->count, sink);
    FUZZ_PARSERS(TRY_PARSER)

    SCOPED(trace_close) struct trace *trace = NULL;
    TRY(open_as(target, files, &trace));
    return use(trace, sink);
}

bool fuzz_drive(const char *target, const unsigned char *data, size_t size)
{
    SCOPED_VALUE(files_close) struct files files = {0};
    files_fill(&files, data, size);
    SCOPED(fclose) FILE *sink = fopen("/dev/null", "we");
    if (!sink)
        abort();
    SCOPED(error_destroy) struct error *error = drive(target, &files, sink);
    return !error;
}
