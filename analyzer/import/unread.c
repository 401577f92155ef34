#include "analyzer/import/unread.h"

#include <ctype.h>

#include "analyzer/base/text.h"
#include "analyzer/import/sqlite_file.h"
#include "analyzer/trace/reader.h"

/** Where a file is searched. Text has no blanks and no quotes here, so that it may be laid out in any way. */
enum part {
    IN_BYTES, // With 0xff for each zero.
    IN_TEXT,
    IN_FIRST_LINE,
    IN_TABLES, // Their names, each between spaces.
    PART_COUNT,
};

struct telltale {
    enum part part;
    const char *start, *words[3]; // The part starts so, and has all of these.
    const struct unread_format *format;
};

#define RECORD "record the program with gpumemtrace run -- COMMAND"
#define GIVE_TRACE "give the trace that it was made from"
#define GIVE_DATABASE "give the .db file that rocprof --hip-trace writes beside it, such as results.db"

// clang-format off
static const struct unread_format
    nsight_report = {"an Nsight Systems report, whose format is private", RECORD},
    nsight_export = {"an SQLite export of Nsight Systems or nvprof, which is not read", RECORD},
    rocprof_v3 = {"an output of rocprofv3, which is not read", RECORD ", or give the results.db of rocprof --hip-trace"},
    rocprof_json = {"rocprof's timeline in JSON, which is not read", GIVE_DATABASE},
    rocprof_csv = {"one of rocprof's CSV tables, which have no allocations", GIVE_DATABASE},
    pprof = {"a pprof profile, such as JAX's device memory profile, which has no events", "view it with pprof, or " RECORD},
    digested_page = {"a PyTorch memory plot of 2023, which has only a digest of its snapshot",
                     "give the pickle that it was made from, or " RECORD},
    web_archive = {"a web archive, in which a browser keeps no script and so no snapshot", "give the page's own HTML file"},
    own_output = {"an output of gpumemtrace, and no trace", GIVE_TRACE},
    speedscope = {"a flame graph for speedscope, which has no events", GIVE_TRACE},
    timeline = {"a timeline for Perfetto, and no trace of torch.profiler", GIVE_TRACE ", or " RECORD},
    other_database = {"an SQLite database in which none of rocprof's tables can be read", "give the trace itself, or " RECORD};

/** The first that fits decides. */
static const struct telltale telltales[] = {
    {IN_BYTES,      "NVIDIA Tegra Profiler Report", {0},                                 &nsight_report},
    {IN_TABLES,     "",                             {" StringIds "},                     &nsight_export},
    {IN_TABLES,     "",                             {" CUPTI_ACTIVITY_KIND_"},           &nsight_export},
    {IN_TABLES,     "",                             {" rocpd_"},                         &rocprof_v3},
    {IN_TEXT,       "{rocprofiler-sdk-tool:",       {0},                                 &rocprof_v3},
    {IN_FIRST_LINE, "",                             {"Correlation_Id", "Kind"},          &rocprof_v3},
    {IN_FIRST_LINE, "",                             {"Correlation_Id", "Thread_Id"},     &rocprof_v3},
    {IN_FIRST_LINE, "Name",                         {"TotalDurationNs", "StdDev"},       &rocprof_v3},
    {IN_TEXT,       "{traceEvents:[{},",            {"name:CPUH", "API}"},               &rocprof_json},
    {IN_TEXT,       "{traceEvents:[{},",            {"name:COPY}"},                      &rocprof_json},
    {IN_TEXT,       "{traceEvents:[{},",            {"name:GPU0}"},                      &rocprof_json},
    {IN_FIRST_LINE, "Index",                        {"KernelName"},                      &rocprof_csv},
    {IN_FIRST_LINE, "Name",                         {"TotalDurationNs", "AverageNs"},    &rocprof_csv},
    {IN_FIRST_LINE, "BeginNs",                      {"EndNs", "Direction"},              &rocprof_csv},
    {IN_BYTES,      "\x0a\x04\x08",                 {"\x10"},                            &pprof}, // Its first sample type.
    {IN_TEXT,       "<",                            {"letalloc_data={"},                 &digested_page},
    {IN_TEXT,       "<",                            {"lettrace_data={", "string_table"}, &digested_page},
    {IN_TEXT,       "From:<SavedbyBlink>",          {0},                                 &web_archive},
    {IN_BYTES,      "\x32\xff\x32",                 {"\x1a\x0a\x08\x01"},                &own_output}, // pprof's mapping.
    {IN_TABLES,     "",                             {" live_at_peak "},                  &own_output},
    {IN_TEXT,       "<!DOCTYPEhtml>",               {"<title>gpumemtrace"},              &own_output},
    {IN_TEXT,       "{event:",                      {",hooked:"},                        &own_output},
    {IN_TEXT,       "{$schema:",                    {"speedscope.app"},                  &speedscope},
    {IN_TEXT,       "{traceEvents:[{ph:M,",         {"process_name"},                    &timeline},
    {IN_BYTES,      SQLITE_FILE_MAGIC,              {0},                                 &other_database},
};
// clang-format on

static bool fits(const struct telltale *telltale, const char *part)
{
    if (!text_after(part, telltale->start))
        return false;
    for (const char *const *word = telltale->words; *word; word++)
        if (!strstr(part, *word))
            return false;
    return true;
}

const struct unread_format *unread_format_of(const char *path, const unsigned char *head, size_t size)
{
    char bytes[READER_HEAD_SIZE + 1] = "", text[sizeof bytes] = "", first_line[sizeof bytes] = "";
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(head[i] ? head[i] : 0xff);
    // This also drops byte-order marks and the zeros of UTF-16.
    for (size_t i = 0, length = 0; i < size; i++) {
        if (isascii(head[i]) && isgraph(head[i]) && head[i] != '"')
            text[length++] = bytes[i];
        if (!*first_line && (head[i] == '\n' || head[i] == '\r' || i + 1 == size))
            memcpy(first_line, text, length);
    }
    SCOPED(free) char *tables = sqlite_file_recognises(head, size) ? sqlite_file_names(path) : NULL;

    const char *parts[PART_COUNT] = {bytes, text, first_line, tables};
    for (size_t i = 0; i < COUNT_OF(telltales); i++)
        if (fits(&telltales[i], parts[telltales[i].part]))
            return telltales[i].format;
    return NULL;
}
