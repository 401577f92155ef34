#include "analyzer/query/filter.h"

#include "analyzer/query/keys.h"

struct error *filter_describe(const struct filter *filter, struct trace *trace, const char **result)
{
    *result = NULL;
    if (!filter_is_narrow(filter))
        return NULL;
    SCOPED(free) char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    TRY_MEMORY(file);
    for (size_t i = 0; i < filter->condition_count; i++)
        fprintf(file, " --where %s%s=%s", filter->conditions[i].key->name,
                filter->conditions[i].negated ? "!" : "", filter->conditions[i].pattern);
    if (filter->from.name)
        fprintf(file, " --from %s", filter->from.name);
    if (filter->to.name)
        fprintf(file, " --to %s", filter->to.name);
    TRY_MEMORY(fclose(file) == 0 && (*result = intern_string(&trace->strings, text + 1)));
    return NULL;
}

struct error *filter_admits_process(const struct filter *filter, struct trace *trace, uint32_t place,
                                    bool *result)
{
    *result = true;
    for (size_t i = 0; *result && i < filter->condition_count; i++) {
        const struct condition *condition = &filter->conditions[i];
        if (condition->key != key_named("process") && condition->key != key_named("rank"))
            continue;
        TRY(key_matches(condition->key, trace, &(struct origin){.process = place}, condition->pattern,
                        result));
        *result = *result != condition->negated;
    }
    return NULL;
}
