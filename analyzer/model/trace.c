#include "analyzer/model/trace.h"

#include <ctype.h>
#include <stdarg.h>

struct trace *trace_create(const char *path)
{
    SCOPED(trace_close) struct trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    trace->path = intern_string(&trace->strings, path);
    trace->stacks = stacks_create();
    trace->ordinals = MAP_OF(int64_t);
    return trace->path && trace->stacks ? TAKE(trace) : NULL;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    if (trace->source)
        trace->source->destroy(trace->source);
    stacks_destroy(trace->stacks);
    regions_free(&trace->regions);
    fates_free(&trace->fates);
    vector_free(&trace->processes);
    vector_free(&trace->devices);
    vector_free(&trace->commands);
    vector_free(&trace->folders);
    vector_free(&trace->folded_blocks);
    map_free(&trace->ordinals);
    vector_free(&trace->warnings);
    vector_free(&trace->notes);
    vector_free(&trace->refused);
    vector_free(&trace->gaps);
    interner_free(&trace->strings);
    free(trace);
}

struct error *trace_require(const struct trace *trace, unsigned capabilities, const char *purpose)
{
    // In the order of enum capability.
    static const char *const names[] = {"allocations", "times", "stacks", "copies", "weighted samples"};
    unsigned missing = capabilities & ~trace->capabilities;
    if (!missing)
        return NULL;
    return error_format("%s: %s needs %s, which the %s format does not have", trace->path, purpose,
                        names[__builtin_ctz(missing)], trace->format);
}

/** NULL means no memory. */
static const char *intern_formatted(struct trace *trace, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return NULL;
    const char *kept = intern_string(&trace->strings, text);
    free(text);
    return kept;
}

struct error *gaps_add(gaps *list, struct trace *trace, struct gap gap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gap.summary = intern_formatted(trace, format, arguments);
    va_end(arguments);
    TRY_MEMORY(gap.summary);
    VECTOR_FOR_EACH(known, list)
        if (known->summary == gap.summary)
            return NULL;
    return vector_push(list, gap) ? NULL : &error_no_memory;
}

static struct error *add_message(struct trace *trace, bool warning, const char *format, va_list arguments)
{
    const char *message = intern_formatted(trace, format, arguments);
    TRY_MEMORY(message);

    trace_messages *messages = warning ? &trace->warnings : &trace->notes;
    for (size_t i = 0; i < messages->count; i++)
        if (messages->items[i] == message)
            return NULL;
    return vector_push(messages, message) ? NULL : &error_no_memory;
}

struct error *trace_warn(struct trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = add_message(trace, true, format, arguments);
    va_end(arguments);
    return error;
}

struct error *trace_note(struct trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = add_message(trace, false, format, arguments);
    va_end(arguments);
    return error;
}

struct error *trace_set_ordinal(struct trace *trace, uint32_t process, int32_t device, int64_t ordinal)
{
    int64_t *stored = map_insert(&trace->ordinals, process, (uint64_t)device);
    TRY_MEMORY(stored);
    *stored = ordinal;
    return NULL;
}

static bool is_cuda_driver_call(const char *name)
{
    return name && name[0] == 'c' && name[1] == 'u' && isupper((unsigned char)name[2]);
}

struct error *trace_event_api(struct trace *trace, const struct event *event, const char **result)
{
    const char *outer = event->outer;
    if (!outer && is_cuda_driver_call(event->hooked))
        TRY(stacks_runtime_call(trace->stacks, event->stack, &outer));
    *result = outer ? outer : event->hooked;

    // The runtime's headers add these suffixes behind the user's back.
    const char *suffix = *result && strncmp(*result, "cuda", 4) == 0 ? strrchr(*result, '_') : NULL;
    if (suffix && (strcmp(suffix, "_ptds") == 0 || strcmp(suffix, "_ptsz") == 0))
        TRY_MEMORY(*result = intern_text(&trace->strings, *result, (size_t)(suffix - *result)));
    return NULL;
}
