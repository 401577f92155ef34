#include "analyzer/cli/input.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/stat.h>

#include <gpumemtrace/format.h>

#include "analyzer/base/parse.h"
#include "analyzer/cli/key_options.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/question.h"
#include "analyzer/import/open.h"
#include "analyzer/trace/reader.h"

#define DEVICES_LISTED_MAX 16

size_t input_flags(struct input *input, struct flag flags[INPUT_FLAGS_MAX])
{
    const struct flag shared[] = {
        {"device", 'd', "GPU", "Only this GPU: N, HOST:N or a UUID", .text = &input->device},
        {"pid", 0, "N", "Only this process", .text = &input->pid},
        {"rank", 0, "N", "Only this rank", .text = &input->rank},
        {"memory", 0, "KINDS", "Any of device,managed,pinned,host, or all", .text = &input->memory},
        {"view", 0, "VIEW", "allocated (the default) or reserved", .text = &input->view},
        {"frames", 0, "N|all", "Give a site up to N frames, or all with the plumbing",
         .text = &input->frames},
        {"where", 0, "KEY=PATTERN", "Only what fits this glob, or with != what does not",
         .repeated = &input->where},
    };
    memcpy(flags, shared, sizeof shared);
    size_t count = COUNT_OF(shared);
    if (input->takes_window) {
        flags[count++] = (struct flag){"from", 0, "WHEN", "Only from this moment on", .text = &input->from};
        flags[count++] = (struct flag){"to", 0, "WHEN", "Only up to this moment", .text = &input->to};
    }
    if (input->takes_by)
        flags[count++] =
            (struct flag){"by", 0, "KEY[,KEY]", "Group by these, and not by site", .text = &input->by};
    return count;
}

void input_print_help(const struct input *input)
{
    printf(
        "\nKEY is one of\n  %s\nand --where also takes frame, which is any function or file on the stack.\n",
        key_names());
    if (input->takes_window)
        puts("WHEN is peak, oom, end, seconds from the start, step:N, mark:NAME, or mark:NAME#N for its Nth "
             "time.");
}

static struct error *parse_id(const char *flag, const char *text, int64_t *result)
{
    uint64_t number;
    if (!parse_unsigned(text, &number) || number > INT64_MAX)
        return error_format("--%s needs a whole number, not '%s'", flag, text);
    *result = (int64_t)number;
    return NULL;
}

static unsigned memory_bits(const char *word)
{
    for (enum memory_kind kind = MEMORY_DEVICE; kind < MEMORY_KIND_COUNT; kind++)
        if (strcmp(word, memory_kind_name(kind)) == 0)
            return MEMORY_BIT(kind);
    return strcmp(word, "all") == 0 ? MEMORY_ALL : 0;
}

static struct error *parse_memory(const char *text, unsigned *result)
{
    SCOPED(free) char *copy = strdup(text);
    TRY_MEMORY(copy);
    *result = 0;
    for (char *rest = copy; rest;) {
        const char *word = strsep(&rest, ",");
        if (!memory_bits(word))
            return error_format("--memory takes device, managed, pinned, host or all, not '%s'", word);
        *result |= memory_bits(word);
    }
    return NULL;
}

static struct error *parse_view(const char *text, enum view *result)
{
    for (*result = 0; *result < VIEW_COUNT; ++*result)
        if (strcmp(text, view_name(*result)) == 0)
            return NULL;
    return error_format("--view takes allocated or reserved, not '%s'", text);
}

static const char *without_uuid_prefix(const char *uuid)
{
    return strncasecmp(uuid, "GPU-", 4) == 0 ? uuid + 4 : uuid;
}

static bool device_is_named(const struct device *device, const char *text)
{
    uint64_t number;
    if (parse_unsigned(text, &number) && number == device->index)
        return true;
    const char *colon = strrchr(text, ':');
    if (colon && parse_unsigned(colon + 1, &number))
        return number == device->host_index && device->host &&
               strlen(device->host) == (size_t)(colon - text) &&
               strncmp(device->host, text, colon - text) == 0;
    return device->uuid && strcasecmp(without_uuid_prefix(device->uuid), without_uuid_prefix(text)) == 0;
}

static struct error *find_device(const struct trace *trace, const char *text, int32_t *result)
{
    for (*result = 0; (size_t)*result < trace->devices.count; ++*result)
        if (device_is_named(&trace->devices.items[*result], text))
            return NULL;

    char known[DEVICES_LISTED_MAX * sizeof ", 4294967295"] = "none", *end = known;
    for (size_t i = 0; i < trace->devices.count && i < DEVICES_LISTED_MAX; i++)
        end += sprintf(end, "%s%" PRIu32, i ? ", " : "", trace->devices.items[i].index);
    return error_format("%s: the trace has no GPU '%s'; it has %s%s", trace->path, text, known,
                        trace->devices.count > DEVICES_LISTED_MAX ? " and more" : "");
}

static struct error *check_processes(const struct input *input)
{
    VECTOR_FOR_EACH(process, &input->trace->processes)
        if (filter_has_process(&input->filter, process))
            return NULL;
    const char *path = input->trace->path;
    if (input->pid && input->rank)
        return error_format("%s: the trace has no process with pid %s and rank %s", path, input->pid,
                            input->rank);
    return error_format("%s: the trace has no process with %s %s", path, input->pid ? "pid" : "rank",
                        input->pid ? input->pid : input->rank);
}

struct error *input_parse(struct input *input)
{
    struct filter *filter = &input->filter;
    *filter = FILTER_DEFAULT;
    if (input->pid)
        TRY(parse_id("pid", input->pid, &filter->pid));
    if (input->rank)
        TRY(parse_id("rank", input->rank, &filter->rank));
    if (input->memory)
        TRY(parse_memory(input->memory, &filter->memory));
    if (input->view)
        TRY(parse_view(input->view, &filter->view));
    for (size_t i = 0; i < input->where.count; i++)
        TRY(condition_parse(input->where.items[i], &input->conditions[i]));
    filter->conditions = input->conditions;
    filter->condition_count = input->where.count;
    return input->by ? grouping_parse(input->by, &input->grouping) : NULL;
}

struct error *input_show_frames(struct input *input)
{
    uint64_t limit = ALL_FRAMES;
    if (!input->frames)
        return NULL;
    if (strcmp(input->frames, "all") != 0 && !(parse_unsigned(input->frames, &limit) && limit))
        return error_format("--frames takes a number from 1, or all, not '%s'", input->frames);
    stacks_show_frames(input->trace->stacks, limit);
    return NULL;
}

struct error *input_open(struct input *input, char *const *paths, size_t count)
{
    TRY(input_parse(input));
    if (!count)
        return error_format("no TRACE was given: name a trace's folder or files");

    TRY(trace_open(paths, count, &input->trace));
    TRY(input_show_frames(input));
    if (!input->memory && !input->trace->devices.count)
        input->filter.memory |= MEMORY_BIT(MEMORY_HOST);
    if (input->device)
        TRY(find_device(input->trace, input->device, &input->filter.device));
    if (input->pid || input->rank)
        TRY(check_processes(input));
    return question_complete_filter(input);
}

bool is_same_file(const char *first, const char *second)
{
    struct stat left, right;
    return stat(first, &left) == 0 && stat(second, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

static bool is_trace_file(const char *path, enum protection protection)
{
    unsigned char head[READER_HEAD_SIZE];
    SCOPED(fclose) FILE *file = fopen(path, "re");
    size_t size = file ? fread(head, 1, sizeof head, file) : 0;
    return (size >= strlen(GMT_MAGIC) && memcmp(head, GMT_MAGIC, strlen(GMT_MAGIC)) == 0) ||
           (protection == PROTECT_PACKED_TOO && pack_reader.recognises(path, head, size));
}

struct error *input_protect(const char *path, char *const *inputs, size_t count, enum protection protection)
{
    struct stat output;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return NULL;

    bool is_input = is_trace_file(path, protection);
    for (size_t i = 0; i < count; i++)
        is_input |= is_same_file(path, inputs[i]);
    return is_input ? error_format("%s: will not write over a trace", path) : NULL;
}

void input_print_messages(const struct input *input)
{
    VECTOR_FOR_EACH(note, &input->trace->notes)
        message_print("note: ", *note);
    VECTOR_FOR_EACH(warning, &input->trace->warnings)
        message_print("warning: ", *warning);
}

void input_close(struct input *input)
{
    survey_free(&input->survey);
    trace_close(TAKE(input->trace));
}
