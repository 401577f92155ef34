#include "analyzer/cli/export/formats.h"

#include "analyzer/cli/nearest.h"
#include "analyzer/output/export/folded/folded.h"
#include "analyzer/output/export/memcopy/memcopy.h"
#include "analyzer/output/export/perfetto/perfetto.h"
#include "analyzer/output/export/pprof/pprof.h"
#include "analyzer/output/export/regions/export.h"
#include "analyzer/output/export/snapshot/snapshot.h"
#include "analyzer/output/export/speedscope/speedscope.h"
#include "analyzer/output/export/sqlite/sqlite.h"
#include "analyzer/output/export/timeline/timeline.h"

static const struct format formats[] = {
    {"timeline", "a folder with allocations.json and elements.db, for one GPU", HAS_ADDRESSES,
     .export = timeline_export, .options = {"include-older"}},
    {"memcopy", "a CSV table with a row for each copy", HAS_COPIES, memcopy_write, .options = {"nested"}},
    {"speedscope", "flame graphs of memory and of time in memory calls", HAS_STACKS, speedscope_write,
     .options = {"indent", "by"}},
    {"regions", "the regions that held the most, and with -o a plot (.png, .svg or .pdf)", HAS_ADDRESSES,
     .export = regions_export, .options = {"top", "depth", "net"}},
    {"sqlite", "a database with everything, as `gpumemtrace sql` sees it", 0, .export = sqlite_export,
     .binary = true},
    {"perfetto", "memory, calls and regions over time, for Perfetto", HAS_ADDRESSES | HAS_TIMES,
     .write = perfetto_write},
    {"snapshot", "a pickle for PyTorch's memory viewer", HAS_ADDRESSES, snapshot_write, .binary = true},
    {"pprof", "a profile for pprof", HAS_STACKS, pprof_write, .options = {"at", "sample-type", "by"},
     .binary = true},
    {"folded", "a line for each stack, for flame-graph scripts", HAS_STACKS, folded_write,
     .options = {"at", "sample-type", "by"}},
};

struct error *format_find(const char *name, const struct format **result)
{
    struct nearest nearest = {.typed = name, .length = name ? strlen(name) : 0};
    for (size_t i = 0; name && i < COUNT_OF(formats); i++) {
        *result = &formats[i];
        if (strcmp(formats[i].name, name) == 0)
            return NULL;
        nearest_offer(&nearest, formats[i].name);
    }
    if (nearest.word)
        return error_format("export has no format \"%s\"; did you mean %s?", name, nearest.word);

    char names[256] = "", *end = names;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), formats[i].name);
    if (!name)
        return error_format("export needs a format and a trace; the formats are %s", names);
    return error_format("export has no format \"%s\"; the formats are %s", name, names);
}

bool format_takes(const struct format *format, const char *option)
{
    for (size_t i = 0; i < FORMAT_OPTIONS_MAX && format->options[i]; i++)
        if (strcmp(format->options[i], option) == 0)
            return true;
    return false;
}

void formats_describe(FILE *file)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        fprintf(file, "\n  %-11s %s", formats[i].name, formats[i].help);
}
