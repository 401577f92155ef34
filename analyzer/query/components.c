#include "analyzer/query/components.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/stacks/libraries.h"

#define ANY_INDEX "*"

static size_t name_length(const char *name)
{
    return strcspn(name, ".");
}

static const char *next_name(const char *name)
{
    name += name_length(name);
    return name + (*name == '.');
}

static bool is_index(const char *name)
{
    return name_length(name) && strspn(name, "0123456789") == name_length(name);
}

static const char *past_indexes(const char *name)
{
    while (is_index(name))
        name = next_name(name);
    return name;
}

/** Whether @name holds layers that have named parts, as `blocks` does in blocks.2.attention. */
static bool holds_layers(const char *name)
{
    return is_index(next_name(name)) && *past_indexes(next_name(name));
}

/** Write the component of @path, which is no longer than it, and return its length. */
static size_t write_component(const char *path, char *text)
{
    char *end = text;
    bool is_in_layer = false;
    for (const char *name = path; *name; name = next_name(name)) {
        end = stpcpy(end, name == path ? "" : ".");
        end = is_index(name) ? stpcpy(end, ANY_INDEX) : mempcpy(end, name, name_length(name));
        if (is_in_layer && !is_index(name) && !holds_layers(name))
            break;
        is_in_layer |= is_index(name);
    }
    return (size_t)(end - text);
}

struct error *component_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const char *path;
    TRY(key_value(key_named("module"), trace, origin, &path));
    if (!path)
        return NULL;
    SCOPED(free) char *text = malloc(strlen(path) + 1);
    TRY_MEMORY(text);
    TRY_MEMORY(*result = intern_text(&trace->strings, text, write_component(path, text)));
    return NULL;
}

const char *component_short_name(const struct role_sums *sums, const char *component)
{
    bool has_prefix = sums->prefix_length && strncmp(component, sums->prefix, sums->prefix_length) == 0;
    return has_prefix ? component + sums->prefix_length : component;
}

/** How much of @component comes before the name of its list of layers, or SIZE_MAX if it is in none. */
static size_t length_before_layers(const char *component)
{
    const char *list = strstr(component, "." ANY_INDEX);
    if (!list)
        return SIZE_MAX;
    const char *dot = memrchr(component, '.', (size_t)(list - component));
    return dot ? (size_t)(dot + 1 - component) : 0;
}

static void find_prefix(struct role_sums *sums)
{
    VECTOR_FOR_EACH(group, &sums->components) {
        const char *name = group->values[0];
        size_t length = name ? length_before_layers(name) : SIZE_MAX;
        if (length == SIZE_MAX)
            continue;
        if (!sums->prefix) {
            sums->prefix = name;
            sums->prefix_length = length;
        }
        size_t shared = 0;
        for (size_t i = 0; i < length && i < sums->prefix_length && name[i] == sums->prefix[i]; i++)
            shared = name[i] == '.' ? i + 1 : shared;
        sums->prefix_length = shared;
    }
}

/** Keep the prefix where model.norm and norm would read alike without it. */
static struct error *check_prefix(struct role_sums *sums)
{
    SCOPED_VALUE(interner_free) struct interner names = {0};
    size_t count = 0;
    VECTOR_FOR_EACH(group, &sums->components) {
        TRY_MEMORY(!group->values[0] || intern_string(&names, component_short_name(sums, group->values[0])));
        count += group->values[0] != NULL;
    }
    if (names.entries.count < count)
        sums->prefix_length = 0;
    return NULL;
}

static struct error *group_if_any(struct trace *trace, const tallies *items, const char *key,
                                  key_groups *result)
{
    TRY(group_by(trace, items->items, items->count, GROUPING_BY(key), result));
    if (result->count == 1 && !result->items[0].values[0])
        result->count = 0;
    return NULL;
}

static struct error *detail_value(struct trace *trace, const struct origin *origin, const char **result)
{
    // A workspace, or a library's own memory, serves every module and not only the one that first needed it.
    bool is_tensor = origin->call && strcmp(origin->call, TENSOR_CALL) == 0;
    if (origin->role == ROLE_WORKSPACE || (origin->role == ROLE_NONE && !is_tensor && !trace->owner))
        return key_value(key_named("library"), trace, origin, result);
    TRY(component_value(trace, origin, result));
    // The stages of a model that is itself a sequence have no names, and the model goes by its class.
    if (*result && !(*result)[strspn(*result, "." ANY_INDEX)])
        *result = NULL;
    bool is_part = *result && (!isupper((unsigned char)**result) || strchr(*result, '.'));
    bool is_computed =
        origin->role == ROLE_ACTIVATION || origin->role == ROLE_TEMPORARY || origin->role == ROLE_OTHER;
    const char *operation = NULL;
    if (is_computed && !is_part)
        TRY(key_value(key_named("operator"), trace, origin, &operation));
    *result = operation ? operation : *result;
    return NULL;
}

struct error *roll_up_roles(struct trace *trace, const tallies *items, struct role_sums *result)
{
    TRY(group_if_any(trace, items, "role", &result->roles));
    TRY(group_if_any(trace, items, "module", &result->modules));
    TRY(group_if_any(trace, items, "component", &result->components));
    if (!result->roles.count)
        return NULL;
    static const struct key detail = {"detail", .value = detail_value};
    struct grouping both = {{key_named("role"), key_named("component")}, .count = 2};
    TRY(group_by(trace, items->items, items->count, &both, &result->by_both));
    both.keys[1] = &detail;
    TRY(group_by(trace, items->items, items->count, &both, &result->details));
    find_prefix(result);
    return check_prefix(result);
}

void role_sums_free(struct role_sums *sums)
{
    vector_free(&sums->roles);
    vector_free(&sums->modules);
    vector_free(&sums->components);
    vector_free(&sums->by_both);
    vector_free(&sums->details);
}
