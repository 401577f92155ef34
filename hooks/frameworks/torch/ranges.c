/*
 * PyTorch calls back whoever has registered for a scope of ranges, with or without a profiler. We register
 * for the user's scope alone, when its first range is about to begin.
 */
#include "hooks/frameworks/torch/ranges.h"

#include "hooks/frameworks/torch/libtorch.h"
#include "hooks/frameworks/torch/survey.h"
#include "preload/python/calls.h"

#define MAKE_RANGE "_ZN2at14RecordFunctionC1ENS_11RecordScopeE"
#define MAKE_SAMPLED_RANGE MAKE_RANGE "b" // Its form before PyTorch 1.12, which does not tell a range's name.
#define UPDATE_PREFIX "Optimizer.step#"
#define UNREAD "PyTorch's ranges and optimizer steps, which this release lays out in an unknown way"

#define USER_SCOPE 7
#define SCOPE_COUNT 10
#define SILENT_RANGES_MAX 3

/** at::RecordFunctionCallback. */
struct callback {
    void (*start)(void), (*end)(const void *range, void *context);
    double probability;
    bool scopes[SCOPE_COUNT], needs[3];
};

// Volatile, so that a test can make it wrong.
static const volatile uint8_t torch_user_scope = USER_SCOPE;

EXPORT void make_range(void *range, uint8_t scope) __asm__(MAKE_RANGE);
EXPORT void make_sampled_range(void *range, uint8_t scope, bool is_sampled) __asm__(MAKE_SAMPLED_RANGE);
LIST_HOOK(range_hook, MAKE_RANGE, libtorch, 0, make_range);
LIST_HOOK(sampled_range_hook, MAKE_SAMPLED_RANGE, libtorch, 0, make_sampled_range);

static const char *(*_Atomic name_of)(const void *range);
static _Atomic bool was_called_back;

static THREAD_LOCAL const void *expected; // The last range of the user's scope that was made.
static THREAD_LOCAL struct {
    const void *range; // The outermost, since one optimizer may step others.
    int64_t bytes;     // What it has allocated, less what it has freed.
} update;

bool ranges_in_update(void)
{
    return update.range;
}

void ranges_see_block(int64_t size)
{
    update.bytes += size;
}

/** Optimizer.step is wrapped in a function that takes `*args`. */
static void survey_stepping_optimizer(bool has_grown)
{
    struct python_calls calls;
    for (bool more = python_calls_start(&calls); more && python_calls_next(&calls);) {
        if (!python_call_is(&calls, "wrapper", "optim/optimizer.py"))
            continue;
        uintptr_t optimizer =
            python_first_item(calls.layout, python_without_cell(python_call_local(&calls, 0)));
        // State that was loaded is there before the first step.
        if (has_grown || !memo_find(MEMO_SEEN, optimizer, &(struct memo){0}))
            survey_optimizer(calls.layout, optimizer);
        memo_put(MEMO_SEEN, optimizer, (struct memo){0});
        return;
    }
}

static bool is_update(const char *name)
{
    return strncmp(name, UPDATE_PREFIX, strlen(UPDATE_PREFIX)) == 0;
}

HIDDEN __attribute__((used)) void torch_range_started(const void *range)
{
    if (range != expected)
        return;
    KEEP_ERRNO;
    was_called_back = true;
    const char *name = name_of(range);
    range_start(SCOPE_TORCH, (uintptr_t)range, name);
    if (!is_update(name) || !framework_epoch())
        return;
    survey_stepping_optimizer(false);
    if (!update.range) {
        update.range = range;
        update.bytes = 0;
        recorder_count_pass(GMT_PHASE_UPDATE);
    }
}

/* The callback returns an empty std::unique_ptr, which goes through a hidden pointer. */
#ifdef __x86_64__
static void **start(void **result, const void *range)
{
    *result = NULL;
    torch_range_started(range);
    return result;
}
#else
HIDDEN void start(void) __asm__("torch_range_start");
__asm__(".text\n.balign 4\n.globl torch_range_start\n.hidden torch_range_start\n"
        "torch_range_start: hint 34\n str xzr, [x8]\n b torch_range_started");
#endif

static void end(const void *range, void *context)
{
    (void)context;
    KEEP_ERRNO;
    if (update.range && is_update(name_of(range)))
        survey_stepping_optimizer(update.bytes > 0);
    if (update.range == range) {
        update.range = NULL;
        recorder_count_pass(GMT_PHASE_UPDATE);
    }
    range_end(SCOPE_TORCH, (uintptr_t)range);
}

/** If the first few ranges bring no call, the scope or the layout is another. Then we leave again. */
static void keep_registered(struct route route)
{
    static _Atomic unsigned ranges;
    static _Atomic uint64_t handle;
    uint64_t (*add)(struct callback) = libtorch_function(route, LIBTORCH_ADD_CALLBACK);
    void (*take_out)(uint64_t) = libtorch_function(route, LIBTORCH_REMOVE_CALLBACK);
    unsigned count = ranges <= SILENT_RANGES_MAX ? ranges++ : UINT32_MAX;
    if (!count && add && take_out && libtorch_function(route, LIBTORCH_RANGE_NAME)) {
        name_of = libtorch_function(route, LIBTORCH_RANGE_NAME);
        struct callback callback = {(void (*)(void))start, end, .probability = 1};
        callback.scopes[torch_user_scope] = true;
        handle = add(callback);
    } else if (count == SILENT_RANGES_MAX) {
        if (handle)
            take_out(handle);
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD);
    }
}

void make_range(void *range, uint8_t scope)
{
    struct route route = hook_route(&range_hook, __builtin_return_address(0));
    expected = scope == USER_SCOPE ? range : NULL;
    if (expected && !was_called_back && recorder_wants_frameworks())
        keep_registered(route);
    ((__typeof__(&make_range))route.real)(range, scope);
}

void make_sampled_range(void *range, uint8_t scope, bool is_sampled)
{
    struct route route = hook_route(&sampled_range_hook, __builtin_return_address(0));
    if (scope == USER_SCOPE && recorder_wants_frameworks())
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD);
    ((__typeof__(&make_sampled_range))route.real)(range, scope, is_sampled);
}
