#include "analyzer/findings/dry_run/dry_run.h"

#include "analyzer/base/text.h"
#include "analyzer/findings/dry_run/sizing.h"
#include "analyzer/stacks/site.h"

bool event_is_read_back(const struct event *event)
{
    return event->kind == EVENT_COPY && event_counts(event) && memory_is_on_gpu(event->source.memory) &&
           !memory_is_on_gpu(event->destination.memory);
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct dry_run *dry_run = state;
    (void)scan;
    const struct event *event = step->event;
    if (!event_is_read_back(event))
        return NULL;
    struct site *site = map_insert(&dry_run->tallies, event->stack, 0);
    TRY_MEMORY(site);
    site->stack_id = event->stack;
    site->count++;
    site->bytes += event->size;
    return NULL;
}

static const char *find_left_out(enum vendor vendor, const struct occupancy *occupancy)
{
    if (vendor == VENDOR_AMD)
        return "kernels' scratch memory, RCCL's buffers, and the workspaces of MIOpen and other libraries";
    VECTOR_FOR_EACH(gpu, &occupancy->gpus)
        VECTOR_FOR_EACH(context, &gpu->contexts)
            if (context->bytes)
                return "kernels' code, NCCL's buffers, and the workspaces of cuDNN and other libraries";
    return "the CUDA context, NCCL's buffers, and the workspaces of cuDNN and other libraries";
}

static struct error *add_site(struct dry_run *dry_run, struct site site, struct stacks *stacks)
{
    TRY(stacks_resolve(stacks, site.stack_id, &site.stack));
    const char *sizing = sizing_operator(&site.stack);
    VECTOR_FOR_EACH(group, &dry_run->read_backs)
        if (sizing && group->sizing ? strcmp(sizing, group->sizing) == 0 : sizing == group->sizing)
            return sites_add(&group->sites, site);
    TRY_MEMORY(vector_push(&dry_run->read_backs, (struct read_backs){.sizing = sizing}));
    return sites_add(&dry_run->read_backs.items[dry_run->read_backs.count - 1].sites, site);
}

static int compare_groups(const void *first, const void *second)
{
    const struct read_backs *left = first, *right = second;
    if (!left->sizing || !right->sizing)
        return COMPARE(!left->sizing, !right->sizing);
    if (left->sites.count != right->sites.count)
        return COMPARE(right->sites.count, left->sites.count);
    return strcmp(left->sizing, right->sizing);
}

static struct error *list_lines(struct read_backs *group)
{
    SCOPED_VALUE(map_free) struct map firsts = MAP_OF(struct site); // By line.
    VECTOR_FOR_EACH(site, &group->sites.by_site) {
        const struct call_site *shown = site->stack.site;
        struct site *first = map_insert(&firsts, (uintptr_t)shown->line, 0);
        TRY_MEMORY(first);
        if (!first->count)
            *first = *site;
        struct site line = *first;
        line.bytes = site->bytes;
        line.count = site->count;
        TRY(sites_add(&group->lines, line));
    }
    return sites_merge(&group->lines);
}

static struct error *explain_bound(struct dry_run *dry_run, struct trace *trace)
{
    const struct read_backs *group = dry_run->read_backs.items;
    bool is_sized = dry_run->read_backs.count && group->sizing;
    if (!is_sized && !trace->refused.count)
        return NULL;
    if (is_sized)
        dry_run->lower_bound = intern_format(
            &trace->strings, "%s, at %s, sizes its output by data that a dry run does not compute",
            group->sizing, group->sites.by_site.items[0].stack.site->line);
    else
        dry_run->lower_bound = intern_format(&trace->strings, "the program called %s, which the mock refused",
                                             trace->refused.items[0]);
    TRY_MEMORY(dry_run->lower_bound);
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct dry_run *dry_run = state;
    if (dry_run->occupancy) {
        dry_run->vendor = occupancy_vendor(dry_run->occupancy);
        dry_run->left_out = find_left_out(dry_run->vendor, dry_run->occupancy);
    }
    const struct site *sites = dry_run->tallies.values;
    for (size_t i = 0; i < dry_run->tallies.count; i++)
        TRY(add_site(dry_run, sites[i], scan->trace->stacks));
    VECTOR_FOR_EACH(group, &dry_run->read_backs) {
        TRY(sites_merge(&group->sites));
        TRY(list_lines(group));
    }
    vector_sort(&dry_run->read_backs, compare_groups);
    return explain_bound(dry_run, scan->trace);
}

struct accumulator dry_run_accumulator(struct dry_run *dry_run, const struct trace *trace,
                                       const struct occupancy *occupancy)
{
    *dry_run =
        (struct dry_run){.exists = trace->mock, .tallies = MAP_OF(struct site), .occupancy = occupancy};
    if (!dry_run->exists)
        return (struct accumulator){0};
    return (struct accumulator){dry_run, ON_EVENT(EVENT_COPY) | EXCLUDED_TOO, observe, .finish = finish};
}

void dry_run_free(struct dry_run *dry_run)
{
    VECTOR_FOR_EACH(group, &dry_run->read_backs) {
        sites_free(&group->sites);
        sites_free(&group->lines);
    }
    vector_free(&dry_run->read_backs);
    map_free(&dry_run->tallies);
}
