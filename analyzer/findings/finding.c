#include "analyzer/findings/finding.h"

#include <stdarg.h>
#include <stdio.h>

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[FINDING_KIND_COUNT] = {
        [FINDING_OOM] = "oom",
        [FINDING_INVALID_FREE] = "invalid_free",
        [FINDING_INVALID_COPY] = "invalid_copy",
        [FINDING_LEAK] = "leak",
        [FINDING_IDLE_CACHE] = "idle_cache",
        [FINDING_CHURN] = "churn",
        [FINDING_STRAY_CONTEXT] = "stray_context",
        [FINDING_INCOMPLETE] = "incomplete",
        [FINDING_SLOW_COPY] = "slow_copy",
        [FINDING_PEAK] = "peak",
    };
    return names[kind];
}

/** Set @text from the arguments that follow `format`. */
#define FORMAT_INTO(text)                                                \
    do {                                                                 \
        va_list arguments;                                               \
        va_start(arguments, format);                                     \
        (text) = intern_format_list(&trace->strings, format, arguments); \
        va_end(arguments);                                               \
        TRY_MEMORY(text);                                                \
    } while (0)

struct error *finding_add(findings *list, struct trace *trace, struct finding finding, uint32_t stack,
                          struct finding **result, const char *format, ...)
{
    FORMAT_INTO(finding.summary);
    TRY(stacks_resolve(trace->stacks, finding.stack_id = stack, &finding.stack));
    TRY_MEMORY(vector_push(list, finding));
    if (result)
        *result = &list->items[list->count - 1];
    return NULL;
}

struct error *finding_add_evidence(struct finding *finding, struct trace *trace, uint32_t stack,
                                   const char *format, ...)
{
    struct evidence evidence = {.stack_id = stack};
    FORMAT_INTO(evidence.text);
    TRY(stacks_resolve(trace->stacks, stack, &evidence.stack));
    return vector_push(&finding->evidence, evidence) ? NULL : &error_no_memory;
}

struct error *finding_add_remedy(struct finding *finding, struct trace *trace, struct remedy remedy,
                                 uint32_t stack, const char *format, ...)
{
    FORMAT_INTO(remedy.summary);
    TRY(stacks_resolve(trace->stacks, remedy.stack_id = stack, &remedy.stack));
    return vector_push(&finding->remedies, remedy) ? NULL : &error_no_memory;
}

static bool outranks(const struct finding *left, const struct finding *right)
{
    if (left->is_minor != right->is_minor)
        return right->is_minor;
    if (left->kind != right->kind)
        return left->kind < right->kind;
    return left->weight != right->weight ? left->weight > right->weight : left->bytes > right->bytes;
}

void findings_rank(findings *list)
{
    // By insertion, which is stable. Each kind adds only a few for each GPU.
    for (size_t i = 1; i < list->count; i++) {
        struct finding moved = list->items[i];
        size_t place = i;
        for (; place && outranks(&moved, &list->items[place - 1]); place--)
            list->items[place] = list->items[place - 1];
        list->items[place] = moved;
    }
}

void findings_free(findings *list)
{
    VECTOR_FOR_EACH(finding, list) {
        vector_free(&finding->evidence);
        vector_free(&finding->remedies);
    }
    vector_free(list);
}
