#include "analyzer/output/export/speedscope/speedscope.h"

#include "analyzer/base/json.h"
#include "analyzer/output/export/speedscope/profiles.h"
#include "analyzer/stacks/shown.h"

struct writer {
    struct json *json;
    struct stacks *stacks;
    struct interner frames; // Each is a function, a file and a line; the module plays no part.
    struct map numbers;     // Stack: its frame_numbers.
    struct map frames_seen; // A frame's address: its number plus one.
};

typedef VECTOR(uint32_t) frame_numbers; // Outermost first.

static void writer_free(struct writer *writer)
{
    interner_free(&writer->frames);
    for (size_t i = 0; i < writer->numbers.count; i++)
        vector_free((frame_numbers *)writer->numbers.values + i);
    map_free(&writer->numbers);
    map_free(&writer->frames_seen);
}

static void write_frame(struct json *json, const struct frame *frame)
{
    json_begin_object(json, NULL);
    json_string(json, "name", frame_function(frame));
    if (frame->file) {
        json_string(json, "file", frame->file);
        json_unsigned(json, "line", frame->line);
    }
    json_end_object(json);
}

/** Add the number of @frame to @numbers, and write the frame if it is a new one. */
static struct error *number_frame(struct writer *writer, const struct frame *frame, frame_numbers *numbers)
{
    uint32_t *known = map_insert(&writer->frames_seen, (uintptr_t)frame, 0);
    TRY_MEMORY(known);
    if (!*known) {
        const char *function = frame->function ? frame->function : "", *file = frame->file ? frame->file : "";
        char *text;
        int length = asprintf(&text, "%s%c%s%c%u", function, '\0', file, '\0', frame->line);
        TRY_MEMORY(length >= 0);
        SCOPED(free) char *key = text;

        size_t count = writer->frames.entries.count;
        TRY_MEMORY(intern_bytes(&writer->frames, key, (size_t)length, known));
        if ((*known)++ == count)
            write_frame(writer->json, frame);
    }
    TRY_MEMORY(vector_push(numbers, *known - 1));
    return NULL;
}

static struct error *number_stack(struct writer *writer, uint32_t id)
{
    struct stack stack;
    TRY(stacks_resolve(writer->stacks, id, &stack));
    stack = stack_or_placeholder(stack);
    frame_numbers *numbers = map_insert(&writer->numbers, id, 0);
    TRY_MEMORY(numbers);
    for (size_t i = stack.count; i--;)
        TRY(number_frame(writer, stack.frames[i], numbers));
    return NULL;
}

static struct error *write_profile(const struct writer *writer, const struct profile *profile)
{
    struct json *json = writer->json;
    char *text;
    TRY_MEMORY(asprintf(&text, "%s%s", profile->title, profile->graph->subject) >= 0);
    SCOPED(free) char *name = text;
    uint64_t total = 0;
    VECTOR_FOR_EACH(sample, &profile->graph->samples)
        total += sample->weight;

    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_string(json, "unit", sample_type_unit(profile->graph->type));
    json_unsigned(json, "startValue", 0);
    json_unsigned(json, "endValue", total);
    json_begin_array(json, "samples");
    VECTOR_FOR_EACH(sample, &profile->graph->samples) {
        const frame_numbers *numbers = map_find(&writer->numbers, sample->stack, 0);
        json_begin_array(json, NULL);
        VECTOR_FOR_EACH(number, numbers)
            json_unsigned(json, NULL, *number);
        json_end_array(json);
    }
    json_end_array(json);
    json_begin_array(json, "weights");
    VECTOR_FOR_EACH(sample, &profile->graph->samples)
        json_unsigned(json, NULL, sample->weight);
    json_end_array(json);
    json_string(json, "type", "sampled");
    json_end_object(json);
    return NULL;
}

/** The last part of @path, which may end in slashes. */
static void write_name(struct json *json, const char *path)
{
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end), *name = slash ? slash + 1 : path;
    json_bytes(json, "name", name, (size_t)(path + end - name));
}

static struct error *write_file(const struct profiles *profiles, struct trace *trace, struct json *json)
{
    SCOPED_VALUE(writer_free)
    struct writer writer = {
        .json = json,
        .stacks = trace->stacks,
        .numbers = MAP_OF(frame_numbers),
        .frames_seen = MAP_OF(uint32_t),
    };
    json_begin_object(json, NULL);
    json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_begin_object(json, "shared");
    json_begin_array(json, "frames");
    for (size_t i = 0; i < profiles->used_stacks.count; i++)
        TRY(number_stack(&writer, (uint32_t)profiles->used_stacks.keys[i].first));
    json_end_array(json);
    json_end_object(json);

    json_begin_array(json, "profiles");
    VECTOR_FOR_EACH(profile, &profiles->all)
        TRY(write_profile(&writer, profile));
    json_end_array(json);
    write_name(json, trace->path);
    json_string(json, "exporter", "gpumemtrace " GPUMEMTRACE_VERSION);
    json_end_object(json);
    return NULL;
}

struct error *speedscope_write(const struct export_request *request, FILE *file)
{
    struct json json = {
        .file = file,
        .style = request->is_indented ? JSON_INDENTED : JSON_SPACED,
        .indent = (unsigned)request->indent,
    };
    SCOPED_VALUE(profiles_free) struct profiles profiles = {0};
    TRY(profiles_build(&profiles, request->trace, request->filter, request->by));
    return write_file(&profiles, request->trace, &json);
}
