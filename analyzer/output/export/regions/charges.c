#include "analyzer/output/export/regions/charges.h"

#include "analyzer/query/scan.h"

// A label follows its allocation closely, so charges wait this long for one. A later one moves the bytes.
#define WAITING_MAX 4096

struct queue {
    struct region_groups *groups;
    bool net;
    charge_visitor visit;
    void *context;
    uint64_t added, visited, end;
    unsigned slot; // It holds a block's group, and above that the place of its allocation's charge.
    struct {
        struct charge charge;
        uint64_t serial; // Of the block that it allocates, or 0.
    } waiting[WAITING_MAX];
};

static struct error *visit_oldest(struct queue *queue)
{
    return queue->visit(queue->context, &queue->waiting[queue->visited++ % WAITING_MAX].charge);
}

static struct error *add(struct queue *queue, const struct step *step, uint32_t group, uint64_t bytes,
                         bool credit)
{
    if (queue->added - queue->visited == WAITING_MAX)
        TRY(visit_oldest(queue));
    size_t place = queue->added++ % WAITING_MAX;
    uint64_t time = trace_elapsed(queue->groups->trace, step->time);
    queue->waiting[place].charge = (struct charge){time, bytes, group, credit};
    queue->waiting[place].serial = 0;
    return NULL;
}

static struct error *charge_block(struct queue *queue, const struct step *step, struct block *block)
{
    uint32_t group;
    TRY(region_groups_find(queue->groups, block->region, block->label, block->stack, &group));
    uint64_t place = queue->added % WAITING_MAX;
    TRY(add(queue, step, group, block->size, false));
    queue->waiting[place].serial = block->serial;
    block->slots[queue->slot] = place << 32 | group;
    return NULL;
}

static struct error *follow_label(struct queue *queue, const struct step *step)
{
    struct block *block = step->labelled;
    uint64_t place = block->slots[queue->slot] >> 32;
    if (queue->waiting[place].serial != block->serial) {
        TRY(add(queue, step, (uint32_t)block->slots[queue->slot], block->size, true));
        return charge_block(queue, step, block);
    }
    uint32_t *group = &queue->waiting[place].charge.group;
    TRY(region_groups_find(queue->groups, block->region, block->label, block->stack, group));
    block->slots[queue->slot] = place << 32 | *group;
    return NULL;
}

static struct error *credit_net(struct queue *queue, const struct step *step)
{
    const struct event *event = step->event;
    const char *label = event->label || !step->block ? event->label : step->block->label;
    uint32_t group;
    TRY(region_groups_find(queue->groups, event->region, label, event->stack, &group));
    return add(queue, step, group, event->size, true);
}

static struct error *follow(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct queue *queue = state;
    const struct event *event = step->event;
    if (step->labelled)
        return follow_label(queue, step);
    if (step->change == CHANGE_ALLOCATED)
        return charge_block(queue, step, step->block);
    if (queue->net) {
        bool unmatched = event->kind == EVENT_FREE && event_counts(event) && !(event->flags & EVENT_MATCHED);
        if (step->change == CHANGE_FREED || unmatched)
            return credit_net(queue, step);
        // Net figures match no pointers, so they do not see that one was used again.
        if (event->kind == EVENT_ALLOCATE)
            return NULL;
    }
    const struct block *block = step->block;
    return block ? add(queue, step, (uint32_t)block->slots[queue->slot], block->size, true) : NULL;
}

static struct error *drain(void *state, struct scan *scan)
{
    struct queue *queue = state;
    queue->end = trace_elapsed(scan->trace, scan->time);
    while (queue->visited < queue->added)
        TRY(visit_oldest(queue));
    return NULL;
}

struct error *charges_visit(struct region_groups *groups, const struct filter *filter, bool net,
                            charge_visitor visit, void *context, uint64_t *end)
{
    SCOPED(free) struct queue *queue = calloc(1, sizeof *queue);
    TRY_MEMORY(queue);
    queue->groups = groups;
    queue->net = net;
    queue->visit = visit;
    queue->context = context;

    uint64_t wants = ON_BLOCKS | ON_EVENT(EVENT_LABEL) | ON_EVENT(EVENT_FREE) | ONLY_SELECTED;
    const struct accumulator accumulator = {queue, wants, follow, drain, &queue->slot};
    TRY(scan(groups->trace, filter, &accumulator, 1));
    *end = queue->end;
    return NULL;
}
