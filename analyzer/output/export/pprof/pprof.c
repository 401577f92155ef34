/*
 * The fields of a protocol buffer may come in any order, so each string, function and location is written
 * when it is first met, and only the sample in hand is held in memory.
 */

#include "analyzer/output/export/pprof/pprof.h"

#include "analyzer/base/text.h"
#include "analyzer/base/varint.h"
#include "analyzer/output/export/flame.h"
#include "analyzer/output/gzip.h"
#include "analyzer/query/roles.h"
#include "analyzer/stacks/shown.h"

#define GZIP_LEVEL 6
#define THE_MAPPING 1

// The numbers of the fields in profile.proto.
// clang-format off
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };
// clang-format on

typedef byte_buffer message;

struct writer {
    FILE *file;     // It compresses.
    bool no_memory; // Checked once, at the end.
    struct interner strings;
    struct map functions; // Name and file, as strings. An id is a place here plus one.
    struct map locations; // By a frame's address. The same goes for these.
};

static void writer_free(struct writer *writer)
{
    interner_free(&writer->strings);
    map_free(&writer->functions);
    map_free(&writer->locations);
}

static void put_varint(struct writer *writer, message *into, uint64_t value)
{
    writer->no_memory |= !varint_append(into, value);
}

static void put_number(struct writer *writer, message *into, unsigned field, uint64_t value)
{
    put_varint(writer, into, field << 3 | WIRE_VARINT);
    put_varint(writer, into, value);
}

static void put_bytes(struct writer *writer, message *into, unsigned field, const void *data, size_t size)
{
    put_varint(writer, into, field << 3 | WIRE_BYTES);
    put_varint(writer, into, size);
    writer->no_memory |= !vector_append(into, data, size);
}

static void write_message(struct writer *writer, const message *bytes)
{
    if (bytes->count)
        fwrite(bytes->items, 1, bytes->count, writer->file);
}

/** Write a field of the profile itself. */
static void write_field(struct writer *writer, unsigned field, const void *data, size_t size)
{
    SCOPED_VALUE(vector_free) message whole = {0};
    put_bytes(writer, &whole, field, data, size);
    write_message(writer, &whole);
}

static uint32_t string_number(struct writer *writer, const char *text)
{
    SCOPED(free) char *valid = text_valid_copy(text ? text : "");
    size_t count = writer->strings.entries.count;
    uint32_t number = 0;
    if (!valid || !intern_bytes(&writer->strings, valid, strlen(valid), &number))
        writer->no_memory = true;
    else if (number == count)
        write_field(writer, PROFILE_STRING, valid, strlen(valid));
    return number;
}

/** Set @id to that of the key, and say whether it is new. */
static bool take_id(struct writer *writer, struct map *ids, uint64_t first, uint64_t second, uint64_t *id)
{
    uint64_t *known = map_insert(ids, first, second);
    writer->no_memory |= !known;
    bool is_new = known && !*known;
    if (is_new)
        *known = ids->count;
    *id = known ? *known : 0;
    return is_new;
}

/** It has no system name, which would have pprof shorten the name as if it were C++. */
static uint64_t function_id(struct writer *writer, const struct frame *frame)
{
    uint32_t name = string_number(writer, frame_function(frame));
    uint32_t file = string_number(writer, frame->file ? frame->file : frame->module);
    uint64_t id;
    if (take_id(writer, &writer->functions, name, file, &id)) {
        SCOPED_VALUE(vector_free) message function = {0};
        put_number(writer, &function, FUNCTION_ID, id);
        put_number(writer, &function, FUNCTION_NAME, name);
        put_number(writer, &function, FUNCTION_FILE, file);
        write_field(writer, PROFILE_FUNCTION, function.items, function.count);
    }
    return id;
}

static uint64_t location_id(struct writer *writer, const struct frame *frame)
{
    uint64_t id;
    if (take_id(writer, &writer->locations, (uintptr_t)frame, 0, &id)) {
        SCOPED_VALUE(vector_free) message line = {0};
        put_number(writer, &line, LINE_FUNCTION, function_id(writer, frame));
        put_number(writer, &line, LINE_NUMBER, frame->line);
        SCOPED_VALUE(vector_free) message location = {0};
        put_number(writer, &location, LOCATION_ID, id);
        put_number(writer, &location, LOCATION_MAPPING, THE_MAPPING);
        put_bytes(writer, &location, LOCATION_LINE, line.items, line.count);
        write_field(writer, PROFILE_LOCATION, location.items, location.count);
    }
    return id;
}

/** It tells pprof that the names are known, so that it looks for no binary. */
static void write_mapping(struct writer *writer, const char *path)
{
    SCOPED_VALUE(vector_free) message mapping = {0};
    put_number(writer, &mapping, MAPPING_ID, THE_MAPPING);
    put_number(writer, &mapping, MAPPING_FILE, string_number(writer, path));
    put_number(writer, &mapping, MAPPING_HAS_FUNCTIONS, true);
    put_number(writer, &mapping, MAPPING_HAS_FILES, true);
    put_number(writer, &mapping, MAPPING_HAS_LINES, true);
    write_field(writer, PROFILE_MAPPING, mapping.items, mapping.count);
}

static void write_sample_type(struct writer *writer, enum sample_type type)
{
    SCOPED_VALUE(vector_free) message pair = {0};
    put_number(writer, &pair, TYPE_NAME, string_number(writer, sample_type_name(type)));
    put_number(writer, &pair, TYPE_UNIT, string_number(writer, sample_type_unit(type)));
    write_field(writer, PROFILE_SAMPLE_TYPE, pair.items, pair.count);
}

static void put_label(struct writer *writer, message *fields, const char *key, const char *text)
{
    SCOPED_VALUE(vector_free) message label = {0};
    put_number(writer, &label, LABEL_KEY, string_number(writer, key));
    put_number(writer, &label, LABEL_TEXT, string_number(writer, text));
    put_bytes(writer, fields, SAMPLE_LABEL, label.items, label.count);
}

/** pprof adds up the samples that have one stack and label, so each graph can give its own. */
static void write_sample(struct writer *writer, const struct flame *flame, const struct flame_graph *graph,
                         const struct flame_sample *sample, struct stack stack)
{
    SCOPED_VALUE(vector_free) message fields = {0};
    for (size_t depth = 0; depth < stack.count; depth++)
        put_number(writer, &fields, SAMPLE_LOCATION, location_id(writer, stack.frames[depth]));
    for (enum sample_type type = 0; type < SAMPLE_TYPE_COUNT; type++)
        if (flame->types & 1u << type)
            put_number(writer, &fields, SAMPLE_VALUE, flame_weight(graph, sample, type));

    put_label(writer, &fields, flame->subject_kind, graph->subject);
    for (size_t key = 0; sample->labels && key < flame->by.count; key++) {
        const char *value = flame->labels.items[sample->labels - 1].values[key];
        if (value)
            put_label(writer, &fields, flame->by.keys[key]->name, value);
    }
    write_field(writer, PROFILE_SAMPLE, fields.items, fields.count);
}

static struct error *write_profile(const struct flame *flame, const struct trace *trace, FILE *file)
{
    SCOPED(fclose) FILE *plain = NULL;
    TRY(gzip_open(file, GZIP_LEVEL, &plain));
    SCOPED_VALUE(writer_free)
    struct writer writer = {plain, .functions = MAP_OF(uint64_t), .locations = MAP_OF(uint64_t)};
    string_number(&writer, ""); // The format wants it first.
    write_mapping(&writer, trace->path);
    for (enum sample_type type = 0; type < SAMPLE_TYPE_COUNT; type++)
        if (flame->types & 1u << type)
            write_sample_type(&writer, type);
    for (size_t place = 0; place < flame->graphs.count && !ferror(file); place++) {
        const struct flame_graph *graph = flame_graph_at(flame, place);
        VECTOR_FOR_EACH(sample, &graph->samples) {
            struct stack stack;
            TRY(stacks_resolve(trace->stacks, sample->stack, &stack));
            write_sample(&writer, flame, graph, sample, stack_or_placeholder(stack));
        }
    }

    SCOPED_VALUE(vector_free) message last = {0};
    put_number(&writer, &last, PROFILE_DEFAULT_SAMPLE_TYPE,
               string_number(&writer, sample_type_name(flame->shown)));
    write_message(&writer, &last);
    TRY_MEMORY(!writer.no_memory && !ferror(plain) && fclose(TAKE(plain)) == 0);
    return NULL;
}

struct error *pprof_write(const struct export_request *request, FILE *file)
{
    SCOPED_VALUE(flame_free) struct flame flame = FLAME_EMPTY;
    const struct grouping usual = {
        {key_named("role"), key_named("module"), key_named("component"), key_named("operator")}, .count = 4};
    flame.by =
        !request->by->count && trace_has_tensors(request->trace) && request->summarize ? usual : *request->by;
    flame.has_labels = true;
    TRY(flame_build(&flame, request));
    return write_profile(&flame, request->trace, file);
}
