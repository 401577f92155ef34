#include "hooks/frameworks/torch/autograd.h"

#include "hooks/frameworks/torch/libtorch.h"
#include "hooks/frameworks/torch/nodes.h"
#include "hooks/frameworks/torch/survey.h"
#include "hooks/unwinding.h"
#include "preload/python/calls.h"

#define NEXT_NUMBER "_ZN2at15sequence_number17get_and_incrementEv"
#define RUN_PASS \
    "_ZN5torch8autograd6Engine7executeERKSt6vectorINS0_4EdgeESaIS3_EERKS2_IN2at6TensorESaIS9_EEbbbS7_"
#define RUN_NODE                                                                                            \
    "_ZN5torch8autograd6Engine17evaluate_functionERSt10shared_ptrINS0_9GraphTaskEEPNS0_4NodeERNS0_11InputB" \
    "ufferERKS2_INS0_10ReadyQueueEE"

#define PASSES_MAX 16 // At once, in threads that do not work for one another.

/** A std::vector, which has no pointer to itself and so can be moved as bytes. */
struct tensors {
    void *start, *end, *limit;
};

EXPORT uint64_t next_number(void) __asm__(NEXT_NUMBER);
EXPORT struct tensors run_pass(void *engine, const void *roots, const void *inputs, bool keeps_graph,
                               bool makes_graph, bool accumulates, const void *outputs) __asm__(RUN_PASS);
EXPORT void run_node(void *engine, void *task, void *node, void *inputs, const void *queue) __asm__(RUN_NODE);
LIST_HOOK(number_hook, NEXT_NUMBER, libtorch, 0, next_number);
LIST_HOOK(pass_hook, RUN_PASS, libtorch, 0, run_pass);
LIST_HOOK(node_hook, RUN_NODE, libtorch, 0, run_node);

/** A call of backward() that is not inside another. */
static struct pass {
    _Atomic uint64_t serial; // 0 while the place is vacant.
    _Atomic uint64_t thread; // PyTorch's number for the one that waits.
    _Atomic uint32_t stack;
    struct region_loan regions;
} passes[PASSES_MAX];
static _Atomic unsigned passes_running;
static _Atomic uint32_t passes_epoch; // That of the trace in which their stacks are defined.

/** What is put back when a node or a nested pass returns. */
struct work {
    bool is_in_node;
    struct node node;
    uint64_t copy;           // The first block that a node with a gradient has allocated.
    uint32_t waiting, stack; // The Python calls that wait for the innermost pass.
};

static THREAD_LOCAL struct {
    struct work work;
    unsigned depth;    // How many passes it waits for.
    struct pass *pass; // The one that it last waited or worked for.
    uint64_t serial;
    bool leads; // It is the one that waits for `pass`.
} thread;

static bool is_working(void)
{
    return thread.pass && thread.pass->serial == thread.serial;
}

void autograd_locate(struct framework_place *place)
{
    const struct work *work = &thread.work;
    // A pass ends with callbacks, such as DDP's, which are in no node.
    if (!work->is_in_node && !thread.depth && !is_working())
        return;
    *place = (struct framework_place){GMT_PHASE_BACKWARD, work->node.module, work->node.operation,
                                      work->node.forward, work->waiting};
    if (!place->forward)
        place->forward = work->stack ? work->stack : is_working() ? thread.pass->stack : 0;
    if (passes_epoch != framework_epoch()) // The process was forked inside the pass.
        place->forward = 0;
}

void autograd_see_block(uint64_t address, int64_t size)
{
    struct work *work = &thread.work;
    if (!work->node.gradient && !work->copy)
        return;
    if (size > 0 && !work->copy)
        work->copy = address;
    else if (size < 0 && address == work->copy)
        work->copy = 0;
    else if (size < 0 && address == work->node.gradient)
        work->node.gradient = 0;
}

static uint64_t thread_number(struct route route)
{
    uint64_t (*ask)(void) = libtorch_function(route, LIBTORCH_THREAD_ID);
    return ask ? ask() : 0;
}

uint64_t next_number(void)
{
    struct route route = hook_route(&number_hook, __builtin_return_address(0));
    uint64_t number = ((__typeof__(&next_number))route.real)();
    if (framework_epoch()) {
        struct framework_place place = {0};
        torch_locate(&place);
        nodes_note(thread_number(route), number, &place);
    }
    return number;
}

static void lead_pass(uint64_t waiter)
{
    static _Atomic uint64_t last_serial;
    passes_epoch = framework_epoch();
    thread.leads = true;
    thread.serial = ++last_serial;
    thread.pass = NULL;
    for (struct pass *pass = passes; !thread.pass && pass < passes + PASSES_MAX; pass++)
        if (atomic_compare_exchange_strong(&pass->serial, &(uint64_t){0}, thread.serial))
            thread.pass = pass;
    if (thread.pass) {
        thread.pass->thread = waiter;
        thread.pass->stack = thread.work.stack;
        regions_lend(&thread.pass->regions);
    }
    if (!passes_running++)
        recorder_count_pass(GMT_PHASE_BACKWARD);
}

static void leave_pass(void)
{
    thread.work = (struct work){0};
    if (--thread.depth || !thread.leads)
        return;
    thread.leads = false;
    if (thread.pass) {
        regions_end_loan(&thread.pass->regions);
        thread.pass->serial = 0;
    }
    if (!--passes_running)
        recorder_count_pass(GMT_PHASE_BACKWARD);
    nodes_check();
}
DEFINE_UNWINDING(torch_leave_pass, leave_pass())

__attribute__((noinline)) static struct tensors call_pass(__typeof__(&run_pass) real, void *engine,
                                                          const void *roots, const void *inputs,
                                                          const bool flags[3], const void *outputs)
{
    struct tensors result = real(engine, roots, inputs, flags[0], flags[1], flags[2], outputs);
    IF_UNWOUND(torch_leave_pass);
    return result;
}

struct tensors run_pass(void *engine, const void *roots, const void *inputs, bool keeps_graph,
                        bool makes_graph, bool accumulates, const void *outputs)
{
    struct route route = hook_route(&pass_hook, __builtin_return_address(0));
    __typeof__(&run_pass) real = route.real;
    if (!framework_epoch())
        return real(engine, roots, inputs, keeps_graph, makes_graph, accumulates, outputs);

    struct work outer = thread.work;
    bool is_nested = outer.is_in_node || thread.depth || is_working();
    thread.work = (struct work){.waiting = (uint32_t)python_depth(),
                                .stack = is_nested ? outer.node.forward : recorder_python_stack(0)};
    thread.depth++;
    if (!is_nested)
        lead_pass(thread_number(route));
    struct tensors result =
        call_pass(real, engine, roots, inputs, (bool[]){keeps_graph, makes_graph, accumulates}, outputs);
    leave_pass();
    thread.work = outer;
    return result;
}

/** Work for the pass of the thread that made the node, or else for the only one that there is. */
static void join_pass(uint64_t maker)
{
    struct pass *chosen = NULL;
    for (struct pass *pass = passes; pass < passes + PASSES_MAX; pass++)
        if (pass->serial && (passes_running == 1 || pass->thread == maker))
            chosen = pass;
    if (!chosen)
        return;
    thread.pass = chosen;
    thread.serial = chosen->serial;
    if (thread.serial)
        regions_borrow(&chosen->regions);
    else
        thread.pass = NULL;
}

/** A gradient is stored as it came, or as a copy, or is added to the last one and freed. */
static void claim_gradient(const struct work *work)
{
    uint64_t stored = work->copy ? work->copy : work->node.gradient;
    if (stored)
        recorder_claim(stored, GMT_ROLE_GRADIENT, work->node.module);
}

static void leave_node(void)
{
    thread.work = (struct work){.waiting = thread.work.waiting, .stack = thread.work.stack};
}
DEFINE_UNWINDING(torch_leave_node, leave_node())

__attribute__((noinline)) static void call_node(__typeof__(&run_node) real, void *engine, void *task,
                                                void *node, void *inputs, const void *queue)
{
    real(engine, task, node, inputs, queue);
    IF_UNWOUND(torch_leave_node);
}

void run_node(void *engine, void *task, void *node, void *inputs, const void *queue)
{
    __typeof__(&run_node) real = hook_route(&node_hook, __builtin_return_address(0)).real;
    if (!framework_epoch()) {
        real(engine, task, node, inputs, queue);
        return;
    }
    leave_node();
    struct node *running = &thread.work.node;
    *running = nodes_describe((uintptr_t)node, (uintptr_t)inputs);
    thread.work.is_in_node = true;
    if (!thread.depth && !is_working())
        join_pass(running->thread);

    // Without a model, a parameter is whatever gets a gradient. With one, an input may get one too.
    if (running->parameter && !survey_found_parameters())
        claim_once(running->parameter, GMT_ROLE_PARAMETER, NULL);
    bool is_parameters =
        running->parameter && (claim_find(running->parameter, &running->module) ||
                               claim_gathered(running->tensor, running->parameter, &running->module));
    call_node(real, engine, task, node, inputs, queue);
    if (is_parameters)
        claim_gradient(&thread.work);
    leave_node();
}
