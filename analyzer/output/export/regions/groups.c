#include "analyzer/output/export/regions/groups.h"

#include "analyzer/query/scan.h"
#include "analyzer/stacks/site.h"

#define NAMELESS "root"

/** A C++ function's parameters would crowd its name out of a legend, so overloads go together. */
static struct error *add_function(struct region_groups *groups, const char *name)
{
    const char *end = strrchr(name, ')');
    if (end && (!end[1] || strcmp(end, ") const") == 0)) {
        for (size_t open = 1; open && end > name;) {
            end--;
            open += *end == ')';
            open -= *end == '(';
        }
        if (end > name)
            TRY_MEMORY(name = intern_text(&groups->trace->strings, name, (size_t)(end - name)));
    }
    return vector_push(&groups->entries, name) ? NULL : &error_no_memory;
}

/**
 * Make the entries the user's functions in the stack, outermost first, or else those of installed packages.
 * @whose says which, and is INTEREST_RUNTIME where it has neither or lacks its outer end. Then any will do.
 */
static struct error *list_functions(struct region_groups *groups, uint32_t id, enum interest *whose)
{
    struct stack stack;
    TRY(stacks_resolve(groups->trace->stacks, id, &stack));
    groups->entries.count = 0;
    *whose = INTEREST_RUNTIME;
    for (enum interest interest = INTEREST_USER; interest < INTEREST_RUNTIME && !groups->entries.count;
         interest++) {
        for (size_t i = stack.count; i--;)
            if (stack.frames[i]->function && stack.frames[i]->interest == interest)
                TRY(add_function(groups, stack.frames[i]->function));
        if (groups->entries.count && !stack.truncated)
            *whose = interest;
    }
    if (groups->entries.count || !stack.count)
        return NULL;
    const char *function = stack.site->lead->function;
    return function ? add_function(groups, function) : NULL;
}

static size_t count_common(const struct region_groups *groups)
{
    size_t count = 0;
    while (count < groups->common.count && count < groups->entries.count &&
           strcmp(groups->common.items[count], groups->entries.items[count]) == 0)
        count++;
    return count;
}

static struct error *find_common_functions(struct region_groups *groups, const struct map *stacks)
{
    // A package's own threads share nothing with the user's, so only the most telling kind of stack counts.
    enum interest best = INTEREST_RUNTIME;
    for (size_t i = 0; i < stacks->count && (best != INTEREST_USER || groups->common.count); i++) {
        enum interest whose;
        TRY(list_functions(groups, (uint32_t)stacks->keys[i].first, &whose));
        if (whose < best) {
            best = whose;
            groups->common.count = 0;
            VECTOR_FOR_EACH(entry, &groups->entries)
                TRY_MEMORY(vector_push(&groups->common, *entry));
        } else if (whose == best) {
            groups->common.count = count_common(groups);
        }
    }
    return NULL;
}

struct survey {
    struct map stacks; // Of the allocations that have neither a region nor a label.
    bool has_regions;
};

static struct error *survey_step(void *state, struct scan *scan, const struct step *step)
{
    struct survey *survey = state;
    bool allocated = step->change == CHANGE_ALLOCATED, in_region = step->event->region != NO_REGION;
    const struct regions *regions = &scan->trace->regions;
    if (in_region && !regions->incidental && regions_asked_for(regions, step->event->region) != NO_REGION)
        scan->stop = survey->has_regions = true;
    if (allocated && !in_region && !step->block->label)
        TRY_MEMORY(map_insert(&survey->stacks, step->block->stack, 0));
    return NULL;
}

struct error *region_groups_open(struct region_groups *groups, struct trace *trace,
                                 const struct filter *filter, unsigned depth)
{
    *groups = (struct region_groups){.trace = trace, .depth = depth, .known = MAP_OF(uint32_t)};
    struct survey survey = {.stacks = MAP_OF(bool)};
    const struct accumulator surveyor = {&survey, ON_ALLOCATED | ON_EVENT(EVENT_FREE) | ONLY_SELECTED,
                                         .observe = survey_step};
    struct error *error = scan(trace, filter, &surveyor, 1);
    groups->by_function = !survey.has_regions;
    if (!error && groups->by_function)
        error = find_common_functions(groups, &survey.stacks);
    map_free(&survey.stacks);
    return error;
}

/** A program that never pops nests without end, so a walk from the innermost region would be quadratic. */
static struct error *cut_region(struct region_groups *groups, uint32_t *region)
{
    while (groups->cut.count <= *region) {
        uint32_t id = (uint32_t)groups->cut.count;
        const struct region *next = id == NO_REGION ? NULL : regions_get(&groups->trace->regions, id);
        uint32_t cut = next && next->depth > groups->depth ? groups->cut.items[next->parent] : id;
        TRY_MEMORY(vector_push(&groups->cut, cut));
    }
    *region = groups->cut.items[*region];
    return NULL;
}

static struct error *list_regions(struct region_groups *groups, uint32_t id, const char *label)
{
    const struct regions *regions = &groups->trace->regions;
    TRY_MEMORY(vector_resize(&groups->entries, id == NO_REGION ? 0 : regions_get(regions, id)->depth));
    for (; id != NO_REGION; id = regions_get(regions, id)->parent)
        groups->entries.items[regions_get(regions, id)->depth - 1] = regions_get(regions, id)->name;
    if (label && *label)
        TRY_MEMORY(vector_push(&groups->entries, label));
    return NULL;
}

static struct error *name_group(struct region_groups *groups, size_t first, uint32_t *group)
{
    SCOPED_VALUE(vector_free) VECTOR(char) name = {0};
    for (size_t i = first; i < groups->entries.count && i - first < groups->depth; i++) {
        const char *entry = groups->entries.items[i];
        if (i > first)
            TRY_MEMORY(vector_push(&name, ';'));
        if (groups->trace->blank_name && strcmp(entry, groups->trace->blank_name) == 0)
            continue;
        for (; *entry; entry++)
            TRY_MEMORY(vector_push(&name, *entry));
    }
    TRY_MEMORY(name.count ? intern_bytes(&groups->names, name.items, name.count, group)
                          : intern_bytes(&groups->names, NAMELESS, strlen(NAMELESS), group));
    return NULL;
}

static struct error *name_by_function(struct region_groups *groups, uint32_t stack, uint32_t *group)
{
    enum interest whose;
    TRY(list_functions(groups, stack, &whose));
    size_t first = count_common(groups);
    // What the last common function allocates itself goes by its name.
    return name_group(groups, first && first == groups->entries.count ? first - 1 : first, group);
}

struct error *region_groups_find(struct region_groups *groups, uint32_t region, const char *label,
                                 uint32_t stack, uint32_t *group)
{
    bool by_function = groups->by_function && region == NO_REGION && !label;
    TRY(cut_region(groups, &region));
    uint32_t *known =
        map_insert(&groups->known, by_function ? (uint64_t)stack << 32 : region, (uintptr_t)label);
    TRY_MEMORY(known);
    if (*known) {
        *group = *known - 1;
        return NULL;
    }
    if (by_function) {
        TRY(name_by_function(groups, stack, group));
    } else {
        TRY(list_regions(groups, region, label));
        TRY(name_group(groups, 0, group));
    }
    *known = *group + 1;
    return NULL;
}

void region_groups_free(struct region_groups *groups)
{
    vector_free(&groups->common);
    interner_free(&groups->names);
    map_free(&groups->known);
    vector_free(&groups->cut);
    vector_free(&groups->entries);
}
