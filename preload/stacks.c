#include "preload/stacks.h"

#include "preload/framework_stack.h"
#include "preload/loader.h"
#include "preload/modules.h"
#include "preload/notice.h"
#include "preload/python/python.h"
#include "preload/rules.h"
#include "preload/settings.h"
#include "preload/unwind.h"
#include "preload/valgrind.h"
#include "preload/work.h"

// Room for our own frames and the vendor's, which libunwind reports before the program's.
#define INNER_FRAMES_MAX 64

static bool define_modules(struct trace *trace, const struct walk *walk)
{
    struct module module = {0};
    for (size_t i = 0; i < walk->count; i++) {
        if (span_holds(module.span, walk->frames[i] - 1))
            continue;
        if (!module_find(walk->frames[i] - 1, &module)) {
            module.span = (struct span){0};
            continue;
        }
        struct fingerprint print = fingerprint_start(SEEN_MODULE);
        fingerprint_add(&print, module_identity(&module));
        if (seen_find(&trace->seen, print))
            continue;
        python_meet(&module);
        if (!module_define(trace, &module))
            return false;
        seen_add(&trace->seen, print, 1);
    }
    return true;
}

static struct named_stack intern(struct trace *trace, const struct walk *walk)
{
    struct fingerprint print = fingerprint_start(walk->truncated ? SEEN_TRUNCATED_STACK : SEEN_WHOLE_STACK);
    for (size_t i = 0; i < walk->count; i++)
        fingerprint_add(&print, walk->frames[i]);
    struct named_stack stack = {seen_find(&trace->seen, print), (uint32_t)print.check};
    if (stack.id || !define_modules(trace, walk))
        return stack;

    struct record_stack record = {
        .id = trace_new_id(trace), .truncated = walk->truncated, .frames = walk->count};
    struct contents list[] = {{walk->frames, walk->count * sizeof *walk->frames}};
    if (record.id && trace_define(trace, RECORD_WITH(stack, &record, list)))
        seen_add(&trace->seen, print, stack.id = (uint32_t)record.id);
    return stack;
}

/** Keep those of the @count frames that are not ours, from @caller outwards. */
static void trim(struct walk *walk, size_t count, uintptr_t caller)
{
    uintptr_t *frames = walk->frames;
    size_t start = 1, kept = 0;
    while (start < count && !(frames[start] == caller && address_is_ours(frames[start - 1])))
        start++;
    for (size_t i = start; i < count; i++)
        if (!address_is_ours(frames[i]))
            frames[kept++] = frames[i];
    walk->truncated = !kept || kept > FRAMES_MAX || count == FRAMES_MAX + INNER_FRAMES_MAX;
    walk->count = !kept ? 1 : kept < FRAMES_MAX ? kept : FRAMES_MAX;
    frames[0] = caller;
}

/** Find the stack the long way: by rules if there is a @turning to add it at, and otherwise by libunwind. */
__attribute__((noinline)) static struct named_stack unwind_call(struct trace *trace, const struct call *call,
                                                                const struct turning *turning, bool *by_rules)
{
    uintptr_t frames[FRAMES_MAX + INNER_FRAMES_MAX];
    struct walk walk = {.frames = frames};
    if ((*by_rules = turning && walk_stack(&walk, (uintptr_t)call->frame))) {
        struct named_stack stack = intern(trace, &walk);
        if (stack.id)
            replay_add(&trace->replay, (uintptr_t)call->frame, turning, &walk, stack);
        return stack;
    }

    size_t walked = walk.count;
    trim(&walk, unwind(frames, COUNT(frames)), call->caller);
    // Fibers start in code without a table. Asking about it on every event would be slow.
    if (walk.without_table && !walk.truncated && walk.count == walked)
        rule_set_outermost(walk.without_table);
    return intern(trace, &walk);
}

static _Atomic uint64_t verified, found_wrong, left_to_libunwind;

static uint32_t verify(struct trace *trace, const struct call *call, struct named_stack stack, bool by_rules)
{
    if (!by_rules) {
        left_to_libunwind++;
        return stack.id;
    }
    struct named_stack reference = unwind_call(trace, call, NULL, &by_rules);
    verified++;
    found_wrong += reference.check != stack.check;
    return reference.id;
}

__attribute__((destructor)) static void report_verification(void)
{
    char checked[24], wrong[24], left[24];
    if (settings.unwind != GMT_UNWIND_VERIFY || !trace_if_open())
        return;
    put_number(checked, verified, 10, 1);
    put_number(wrong, found_wrong, 10, 1);
    put_number(left, left_to_libunwind, 10, 1);
    NOTICE_ONCE(checked, " cached stacks verified, ", wrong, " wrong; ", left, " more were not cached");
}

static uint32_t native_stack(struct trace *trace, const struct call *call)
{
    struct turning turning;
    bool use_cache = WALK_IS_SUPPORTED && settings.unwind != GMT_UNWIND_LIBUNWIND && !loader_is_unloading();
    bool by_rules = use_cache;
    struct named_stack stack = {0};
    if (use_cache)
        stack = replay_find(&trace->replay, (uintptr_t)call->frame, &turning);
    if (!stack.id)
        stack = unwind_call(trace, call, use_cache ? &turning : NULL, &by_rules);
    uint32_t id = settings.unwind == GMT_UNWIND_VERIFY ? verify(trace, call, stack, by_rules) : stack.id;
    return id;
}

uint32_t stack_of_call(struct trace *trace, const struct call *call, bool is_release)
{
    UNSEEN_BY_VALGRIND;
    uint32_t native = native_stack(trace, call);
    uint32_t stack = framework && native ? framework_stack(trace, call, native, is_release)
                                         : python_stack(trace, call, native, 0);
    return work_has_begun && native ? work_stack(trace, call, stack, stack != native, is_release) : stack;
}
