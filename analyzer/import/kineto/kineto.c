/* The reader of torch.profiler's traces, which its library Kineto writes. profile.h has the stages. */
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/import/kineto/profile.h"
#include "analyzer/stacks/libraries.h"
#include "analyzer/trace/reader.h"

#define RECOGNITION_SIZE (1u << 20)

struct profiles_source {
    struct source source;
    profiles list;
    struct calls calls;
};

static void draft_free(struct draft *draft)
{
    span_names_free(&draft->names);
    VECTOR_FOR_EACH(lanes, &draft->lanes)
        for (enum lane lane = 0; lane < LANE_COUNT; lane++)
            vector_free(&lanes->of[lane]);
    vector_free(&draft->lanes);
    vector_free(&draft->calls);
    map_free(&draft->processes);
    map_free(&draft->threads);
    map_free(&draft->accounts);
}

static void source_destroy(struct source *base)
{
    struct profiles_source *source = (struct profiles_source *)base;
    VECTOR_FOR_EACH(profile, &source->list) {
        vector_free(&profile->processes);
        vector_free(&profile->threads);
        vector_free(&profile->gpus);
        vector_free(&profile->accounts);
        vector_free(&profile->entries);
        vector_free(&profile->older);
        vector_free(&profile->transfers);
        vector_free(&profile->remarks);
    }
    vector_free(&source->list);
    free(source);
}

static struct error *source_replay(struct source *base, struct replay **result)
{
    const struct profiles_source *source = (const struct profiles_source *)base;
    return profiles_replay(&source->list, &source->calls, result);
}

static struct error *add_lone_frame(struct stacks *stacks, const char *text, uint32_t *stack)
{
    uint32_t location;
    TRY(stacks_add_frame(stacks, (struct frame){.function = text}, &location));
    return stacks_add(stacks, &location, 1, false, stack);
}

/** What the file lacks, and how to record it. */
static struct error *advise(const struct draft *draft)
{
    struct trace *trace = draft->trace;
    const struct profile *profile = draft->profile;
    if (draft->foreign)
        TRY(trace_warn(trace, "%s: skipped %s of a device that is neither CUDA's nor ROCm's", profile->path,
                       text_counted(draft->foreign, "memory event", "memory events").text));
    if (!profile->entries.count && !draft->profiles_memory)
        return gaps_add(&trace->gaps, trace, (struct gap){.kind = GAP_UNRECORDED},
                        "the profiler recorded no memory events: give torch.profiler.profile() "
                        "profile_memory=True, and with_stack=True for your own code");
    bool has_stacks = draft->has_python;
    VECTOR_FOR_EACH(lanes, &draft->lanes)
        has_stacks |= lanes->of[LANE_CALL_STACK].count > 0;
    if (has_stacks || trace->lossy)
        return NULL;
    return trace_note(trace,
                      "sites are operators; give torch.profiler.profile() with_stack=True to see your own "
                      "code and modules");
}

static struct error *read_profile(struct trace *trace, struct profile *profile)
{
    SCOPED_VALUE(draft_free)
    struct draft draft = {trace, profile, .processes = MAP_OF(uint32_t), .threads = MAP_OF(uint32_t),
                          .accounts = MAP_OF(uint32_t)};
    TRY(gather_file(&draft));
    TRY(advise(&draft));
    TRY(blocks_match(&draft));
    TRY(transfers_join(&draft));
    TRY(add_lone_frame(trace->stacks, OLDER_TEXT, &profile->older_stack));
    TRY(add_lone_frame(trace->stacks, UNPROFILED_TEXT, &profile->unprofiled_stack));
    return walk_profile(&draft);
}

static struct error *kineto_open(struct trace *trace, const char *const *paths, size_t count)
{
    struct profiles_source *source = calloc(1, sizeof *source);
    TRY_MEMORY(source);
    source->source = (struct source){.replay = source_replay, .destroy = source_destroy};
    trace->source = &source->source;
    struct calls *calls = &source->calls;
    TRY_MEMORY((calls->allocate = intern_string(&trace->strings, TENSOR_CALL)) &&
               (calls->free = intern_string(&trace->strings, "torch.free")) &&
               (calls->reserve = intern_string(&trace->strings, "torch.reserve")) &&
               (calls->inferred = intern_string(&trace->strings, "inferred")) &&
               (calls->copy = intern_string(&trace->strings, "Memcpy")) &&
               vector_resize(&source->list, count));

    trace->start = UINT64_MAX;
    trace->regions.incidental = true;
    for (size_t i = 0; i < count; i++) {
        struct profile *profile = &source->list.items[i];
        profile->path = paths[i];
        TRY(read_profile(trace, profile));
        trace->start = MIN(trace->start, profile->base_time + profile->start);
    }
    return members_enrol(&source->list, trace);
}

/** Other tools write the same JSON, with other events. */
static bool kineto_recognises(const char *path, const unsigned char *head, size_t size)
{
    static const char *const marks[] = {
        "\"deviceProperties\"", "\"distributedInfo\"", "\"baseTimeNanoseconds\"",
        "\"cpu_op\"",           "\"python_function\"", "\"user_annotation\"",
        "\"[memory]\"",         "\"gpu_memcpy\"",      "\"External id\"",
        "\"external id\"",      "\"PyTorch Profiler\""};
    SCOPED_VALUE(line_reader_close) struct line_reader lines = {0};
    SCOPED_VALUE(vector_free) VECTOR(char) text = {0};
    if (!memchr(head, '{', size))
        return false;
    SCOPED(error_destroy) struct error *error = line_reader_open(&lines, path);
    bool has_events = false, has_version = false, has_mark = false;
    while (!error && text.count < RECOGNITION_SIZE && line_reader_next_piece(&lines)) {
        size_t from = text.count - MIN(text.count, (size_t)READER_HEAD_SIZE);
        if (!vector_append(&text, lines.text, lines.length + 1) ||
            text.items[strspn(text.items, " \t\r\n")] != '{')
            return false;
        text.count--;
        has_events |= strstr(text.items + from, "\"traceEvents\"") != NULL;
        has_version |= strstr(text.items + from, "\"schemaVersion\"") != NULL;
        for (size_t i = 0; i < COUNT_OF(marks) && !has_mark; i++)
            has_mark = strstr(text.items + from, marks[i]);
        if (has_events + has_version + has_mark > 1)
            return true;
    }
    return false;
}

const struct reader kineto_reader = {
    .format = "torch.profiler trace",
    .capabilities = HAS_ADDRESSES | HAS_TIMES | HAS_STACKS | HAS_COPIES,
    .owner = TENSOR_OWNER,
    .recognises = kineto_recognises,
    .open = kineto_open,
};
