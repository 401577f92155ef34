/*
 * Who made each node. Nothing says when a node ends, so this is a cache of the latest. A node is remembered
 * by its handle, and also by what it does, which finds the copies that a vendor makes of it unseen.
 */
#include "hooks/graph/model.h"
#include "preload/system.h"

#define SETS 16381
#define WAYS 8
#define DEPTH_MAX 32

struct memory {
    uint64_t key;
    union {
        struct {
            struct call_origin origin;
            uint32_t work; // Part of its work's key.
        };
        struct {
            void *const *bodies;
            unsigned body_count;
        };
    };
};

static struct memory (*sets)[WAYS]; // In each, the latest is first.
static _Atomic bool any_allocates;

enum key_kind {
    KEY_NODE = 1,
    KEY_BODIES,
    KEY_WORK, // And onwards, by type.
};

static uint64_t key_of(unsigned kind, uint64_t word)
{
    return gmt_checksum_step(gmt_checksum_step(0, kind), word);
}

static uint64_t key_of_work(const struct node_work *work)
{
    return gmt_checksum_step(gmt_checksum_step(key_of(KEY_WORK + work->type, work->address), work->source),
                             work->size);
}

static void remember(struct memory memory)
{
    if (!tables_lock())
        return;
    if (sets || (sets = pages_allocate(SETS * sizeof *sets))) {
        struct memory *set = sets[memory.key % SETS];
        size_t way = 0;
        while (way < WAYS - 1 && set[way].key != memory.key)
            way++;
        for (; way > 0; way--)
            set[way] = set[way - 1];
        set[0] = memory;
    }
    tables_unlock();
}

static bool recall(uint64_t key, struct memory *result)
{
    if (!key || !tables_lock())
        return false;
    bool found = false;
    for (size_t way = 0; sets && !found && way < WAYS; way++)
        if ((found = sets[key % SETS][way].key == key))
            *result = sets[key % SETS][way];
    tables_unlock();
    return found;
}

static void remember_node(void *node, const struct node_work *work, struct call_origin origin)
{
    uint64_t key = key_of_work(work);
    remember((struct memory){key_of(KEY_NODE, (uintptr_t)node), .origin = origin, .work = (uint32_t)key});
    remember((struct memory){key, .origin = origin});
}

struct call_origin origin_of(struct call *call, void *node, const struct node_work *work)
{
    struct memory own, alike;
    uint64_t key = key_of_work(work);
    bool is_known = recall(key_of(KEY_NODE, (uintptr_t)node), &own);
    // With other work, either the program has changed the node, or the handle is now another node's.
    if ((!is_known || own.work != (uint32_t)key) && recall(key, &alike))
        return alike.origin;
    return is_known ? own.origin : call_origin(call, work->type == NODE_FREE);
}

bool bodies_of(void *conditional, void *const **bodies, unsigned *count)
{
    struct memory memory;
    if (!recall(key_of(KEY_BODIES, (uintptr_t)conditional), &memory))
        return false;
    *bodies = memory.bodies;
    *count = memory.body_count;
    return true;
}

bool graphs_allocate(void)
{
    return any_allocates;
}

int graph_node_added(struct call *call, int status, void *const *node)
{
    if (status || call->silent || !node)
        return status;
    KEEP_ERRNO;
    call_stop_clock(call);
    struct node_work work = {0};
    bool is_read = vendor_of(call)->work(call, *node, &work);
    if (work.type == NODE_ALLOCATE)
        any_allocates = true;
    if (is_read && touches_memory(&work))
        remember_node(*node, &work, call_origin(call, work.type == NODE_FREE));
    return status;
}

void graph_work_captured(struct call *call, const struct node_work *work)
{
    KEEP_ERRNO;
    if (!call->silent)
        remember((struct memory){key_of_work(work), .origin = call_origin(call, work->type == NODE_FREE)});
}

void graph_captured(struct call *call)
{
    KEEP_ERRNO;
    if (call->silent || !vendor_of(call))
        return;
    unsigned traits = route_of(call)->hook->traits;
    enum node_type type = traits & ALLOCATES ? NODE_ALLOCATE : traits & FREES ? NODE_FREE : NODE_COPY;
    if (type == NODE_ALLOCATE)
        any_allocates = true;
    void *node;
    struct node_work work = {0};
    // A call that has nothing to do, such as a free of NULL, may add no node, and then this is an earlier
    // one.
    if (vendor_of(call)->captured(call, &node) && vendor_of(call)->work(call, node, &work) &&
        work.type == type)
        remember_node(node, &work, call_origin(call, type == NODE_FREE));
}

void graph_conditional_added(struct call *call, void *node, void *const *bodies, unsigned count)
{
    KEEP_ERRNO;
    if (!call->silent && bodies)
        remember((struct memory){key_of(KEY_BODIES, (uintptr_t)node), .bodies = bodies, .body_count = count});
}

/** A clone lists its nodes in the same order. Where it does not, they are found by what they do. */
// NOLINTNEXTLINE(misc-no-recursion): to DEPTH_MAX
static void inherit(struct call *call, void *clone, void *original, unsigned depth)
{
    SCOPED_PAGES(new_nodes);
    SCOPED_PAGES(old_nodes);
    size_t count, old_count;
    if (clone == original || depth == DEPTH_MAX || !graph_list(call, clone, &new_nodes, &count) ||
        !graph_list(call, original, &old_nodes, &old_count) || count != old_count)
        return;
    for (size_t i = 0; i < count; i++) {
        void *node = ((void **)new_nodes.data)[i], *old_node = ((void **)old_nodes.data)[i];
        struct node_work work = {0}, old = {0};
        if (!vendor_of(call)->work(call, node, &work) || work.type == NODE_OTHER ||
            !vendor_of(call)->work(call, old_node, &old) || key_of_work(&work) != key_of_work(&old))
            continue;
        if (work.type == NODE_CHILD)
            inherit(call, work.child, old.child, depth + 1);
        else if (touches_memory(&work))
            remember_node(node, &work, origin_of(call, old_node, &old));
    }
}

int graph_cloned(struct call *call, int status, void *const *clone, void *original)
{
    KEEP_ERRNO;
    if (!status && !call->silent && clone)
        inherit(call, *clone, original, 0);
    return status;
}

int graph_child_added(struct call *call, int status, void *const *node, void *original)
{
    KEEP_ERRNO;
    struct node_work work = {0};
    if (!status && !call->silent && node && vendor_of(call)->work(call, *node, &work) && work.child)
        inherit(call, work.child, original, 0);
    return status;
}
