#include "analyzer/query/keys.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/query/components.h"
#include "analyzer/stacks/libraries.h"
#include "analyzer/stacks/operators.h"
#include "analyzer/stacks/owners.h"
#include "analyzer/stacks/shown.h"
#include "analyzer/stacks/site.h"

// A deeper path keeps its inner end.
#define REGION_LEVELS_MAX 256

/** Names such as operator[] and vector<int> are taken as typed too, and not only as globs. */
static bool fits(const char *pattern, const char *text)
{
    return text && (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0);
}

/** A path fits by any of its ends: a/b/c.py also as b/c.py and as c.py. */
static bool path_fits(const char *pattern, const char *path)
{
    for (; path; path = strchr(path, '/'), path += path != NULL)
        if (fits(pattern, path))
            return true;
    return false;
}

static struct error *number_text(struct trace *trace, const char *host, int64_t number, const char **result)
{
    TRY_MEMORY(*result =
                   intern_format(&trace->strings, "%s%s%" PRId64, host ? host : "", host ? ":" : "", number));
    return NULL;
}

static struct error *site_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const struct call_site *site;
    TRY(site_of(trace->stacks, origin->stack, &site));
    *result = site->lead ? site->text : NULL;
    return NULL;
}

static struct error *line_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const struct call_site *site;
    TRY(site_of(trace->stacks, origin->stack, &site));
    *result = site->lead ? site->line : NULL;
    return NULL;
}

static struct error *function_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const struct call_site *site;
    TRY(site_of(trace->stacks, origin->stack, &site));
    *result = site->lead ? site->function : NULL;
    return NULL;
}

static struct error *file_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const struct call_site *site;
    TRY(site_of(trace->stacks, origin->stack, &site));
    *result = site->lead ? site->file : NULL;
    return NULL;
}

static struct error *file_matches(struct trace *trace, const struct origin *origin, const char *pattern,
                                  bool *result)
{
    const struct call_site *site;
    TRY(site_of(trace->stacks, origin->stack, &site));
    *result = site->lead && path_fits(pattern, site->lead->file);
    return NULL;
}

static struct error *library_value(struct trace *trace, const struct origin *origin, const char **result)
{
    struct stack stack;
    TRY(stacks_resolve(trace->stacks, origin->stack, &stack));
    *result = origin->role == ROLE_WORKSPACE ? WORKSPACE_OWNER : owner_name(trace, &stack);
    return NULL;
}

static struct error *api_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return trace_event_api(trace, &(struct event){.hooked = origin->call, .stack = origin->stack}, result);
}

static struct error *region_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const char *names[REGION_LEVELS_MAX];
    size_t count = regions_path(&trace->regions, origin->region, names, REGION_LEVELS_MAX);
    if (!count)
        return NULL;
    SCOPED_VALUE(vector_free) VECTOR(char) path = {0};
    while (count--) {
        TRY_MEMORY(vector_append(&path, names[count], strlen(names[count])));
        TRY_MEMORY(count ? vector_append(&path, " > ", 3) : vector_push(&path, '\0'));
    }
    TRY_MEMORY(*result = intern_string(&trace->strings, path.items));
    return NULL;
}

/** A region includes those inside it, whether it is given by its name or by its path. */
static struct error *region_matches(struct trace *trace, const struct origin *origin, const char *pattern,
                                    bool *result)
{
    struct origin outer = *origin;
    for (int level = 0; outer.region != NO_REGION && level < REGION_LEVELS_MAX && !*result; level++) {
        const char *path = NULL;
        TRY(region_value(trace, &outer, &path));
        const struct region *region = regions_get(&trace->regions, outer.region);
        *result = fits(pattern, region->name) || fits(pattern, path);
        outer.region = region->parent;
    }
    return NULL;
}

static struct error *label_value(struct trace *trace, const struct origin *origin, const char **result)
{
    (void)trace;
    *result = origin->label;
    return NULL;
}

static struct error *process_value(struct trace *trace, const struct origin *origin, const char **result)
{
    const struct process *process = &trace->processes.items[origin->process];
    const char *host = trace_has_several_hosts(trace) ? process->host : NULL;
    return process->pid == NO_PID ? NULL : number_text(trace, host, process->pid, result);
}

static struct error *rank_value(struct trace *trace, const struct origin *origin, const char **result)
{
    int64_t rank = trace->processes.items[origin->process].rank;
    return rank == NO_RANK ? NULL : number_text(trace, NULL, rank, result);
}

static struct error *thread_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return origin->thread ? number_text(trace, NULL, origin->thread, result) : NULL;
}

static struct error *role_value(struct trace *trace, const struct origin *origin, const char **result)
{
    (void)trace;
    *result = role_name(origin->role);
    return NULL;
}

static struct error *module_value(struct trace *trace, const struct origin *origin, const char **result)
{
    *result = origin->role ? origin->module : stacks_place(trace->stacks, origin->stack)->module;
    return NULL;
}

/** A module includes those inside it. */
static struct error *module_matches(struct trace *trace, const struct origin *origin, const char *pattern,
                                    bool *result)
{
    const char *module;
    TRY(module_value(trace, origin, &module));
    SCOPED(free) char *path = strdup(module ? module : "");
    TRY_MEMORY(path);
    for (char *dot; !*result && (dot = strrchr(path, '.'));) {
        *dot = '\0';
        *result = fits(pattern, path);
    }
    return NULL;
}

static struct error *operator_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return stack_operator(trace->stacks, origin->stack, &trace->strings, result);
}

static struct error *step_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return origin->iteration ? number_text(trace, NULL, (int64_t)origin->iteration, result) : NULL;
}

static struct error *frame_matches(struct trace *trace, const struct origin *origin, const char *pattern,
                                   bool *result)
{
    struct stack stack;
    TRY(stacks_resolve(trace->stacks, origin->stack, &stack));
    for (size_t i = 0; i < stack.count && !*result; i++) {
        const struct frame *frame = stack.frames[i];
        *result = fits(pattern, frame->function) || fits(pattern, frame->qualified) ||
                  fits(pattern, frame_name(frame)) || path_fits(pattern, frame->file) ||
                  path_fits(pattern, frame->module);
    }
    return NULL;
}

const struct key key_table[] = {
    {"site", site_value, NULL},
    {"line", line_value, NULL},
    {"function", function_value, NULL},
    {"file", file_value, file_matches},
    {"library", library_value, NULL},
    {"api", api_value, NULL},
    {"region", region_value, region_matches},
    {"label", label_value, NULL},
    {"process", process_value, NULL},
    {"rank", rank_value, NULL},
    {"thread", thread_value, NULL},
    {"role", role_value, NULL},
    {"module", module_value, module_matches},
    {"component", component_value, NULL},
    {"operator", operator_value, NULL},
    {"step", step_value, NULL},
    {"frame", NULL, frame_matches},
    {0},
};

const struct key *key_named(const char *name)
{
    for (const struct key *key = key_table; key->name; key++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

struct error *key_value(const struct key *key, struct trace *trace, const struct origin *origin,
                        const char **result)
{
    *result = NULL;
    TRY(key->value(trace, origin, result));
    if (*result)
        TRY_MEMORY(*result = intern_string(&trace->strings, *result));
    return NULL;
}

struct error *key_matches(const struct key *key, struct trace *trace, const struct origin *origin,
                          const char *pattern, bool *result)
{
    const char *value = NULL;
    if (key->value)
        TRY(key->value(trace, origin, &value));
    *result = key->value && fits(pattern, value ? value : "");
    return *result || !key->also_matches ? NULL : key->also_matches(trace, origin, pattern, result);
}
