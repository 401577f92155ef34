/*
 * Kernel launches. The first of each kernel in each context may load its code and enlarge every thread's
 * stack. Any other takes one lookup and the real call, and opens a `struct call` only if it runs out of
 * memory.
 */
#include "hooks/cuda/overhead.h"
#include "hooks/route.h"

struct launch {
    struct hooked_call hooked;
    struct gauge gauge;
    size_t stack; // The limit beforehand.
    bool has_stack;
};

/** The export's frame, which holds its return address, on the way to what is rare. */
static THREAD_LOCAL void *const *entry_frame;

// No launch is noted without a context, so none is found while there is no sole one.
static inline bool is_at_hand(CUfunction function)
{
    return fact_is_at_hand(FACT_LAUNCHED, (uintptr_t)function,
                           atomic_load_explicit(&sole_context, memory_order_relaxed));
}

static bool is_seen(const struct route *route, CUfunction function)
{
    CUcontext context = (CUcontext)sole_context;
    if (!context) {
        KEEP_ERRNO;
        (void)ASK(route->instance, cuCtxGetCurrent, &context);
    }
    return route->real && context && fact_holds(FACT_LAUNCHED, (uintptr_t)function, (uintptr_t)context);
}

static int local_bytes(struct call *call, CUfunction function)
{
    int bytes;
    bool known =
        ASK_DRIVER_RELAXED(call, cuFuncGetAttribute, &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) ||
        (call->device &&
         ASK_DRIVER_RELAXED(call, cuKernelGetAttribute, &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function,
                            call->device->ordinal));
    return known && bytes > 0 ? bytes : 0;
}

/** The driver does not say what did not fit. It is the stacks, if they are too small for the kernel. */
static void record_failure(struct call *call, CUfunction function)
{
    struct overhead wanted = {GMT_OVERHEAD_CODE, .name = cuda_name_of(call, function)};
    const struct known_context *context = known_context(call->owner);
    size_t limit, needed = (size_t)local_bytes(call, function);
    uint64_t heap = context ? context->promised[1] : 0, used;
    if (cuda_stack_limit(call, &limit) && needed > limit) {
        wanted.kind = GMT_OVERHEAD_LOCAL_MEMORY;
        wanted.size = (int64_t)cuda_stack_cost(call, needed - limit);
    } else if (heap && heap <= INT64_MAX && call->device && recorder_wants_usage() &&
               cuda_measure(call->device, &used) && used + heap > call->device->capacity) {
        wanted.kind = GMT_OVERHEAD_HEAP;
        wanted.size = (int64_t)heap;
    }
    call_overhead(call, CUDA_ERROR_OUT_OF_MEMORY, wanted);
}

/** A seen kernel's launch along @route has run out of memory. */
__attribute__((cold, noinline)) static void launch_failed(const struct route *route, void *const *frame,
                                                          CUfunction function)
{
    KEEP_ERRNO;
    struct hooked_call hooked;
    route_taken = route;
    hook_begin(&hooked, route->hook, frame[1], (void *)frame);
    record_failure(&hooked.call, function);
    call_end(&hooked.call, CUDA_ERROR_OUT_OF_MEMORY);
}

/** A launch under capture does not run, and nothing more is asked about it. Its first real one is still to
 * come. */
static void launch_begin(struct launch *launch, const struct route *route, void *const *frame,
                         const CUstream *stream)
{
    struct call *call = &launch->hooked.call;
    route_taken = route;
    hook_begin(&launch->hooked, route->hook, frame[1], (void *)frame);
    if (stream && call->owner && cuda_is_capturing())
        cuda_use_stream(call, *stream);
    else if (stream && call->owner)
        call_set_stream(call, *stream);
    bool is_captured = call->flags & GMT_FLAG_CAPTURED;
    launch->has_stack = !is_captured && cuda_stack_limit(call, &launch->stack);
    launch->gauge = is_captured ? (struct gauge){.call = call} : gauge_open(call);
}

static void charge(struct launch *launch, int status, CUfunction function)
{
    struct call *call = &launch->hooked.call;
    uint64_t rise;
    bool is_measured = gauge_close(&launch->gauge, &rise);
    if (call->silent || !was_read(status, function) || (!status && (call->flags & GMT_FLAG_CAPTURED)))
        return;
    size_t stack;
    bool has_grown = launch->has_stack && cuda_stack_limit(call, &stack) && stack > launch->stack;
    uint64_t code = cuda_code_of(call, function);
    if (rise || has_grown) {
        const char *name = cuda_name_of(call, function);
        uint64_t local =
            has_grown ? cuda_charge_stacks(call, launch->stack, stack, is_measured ? rise : UINT64_MAX, name)
                      : 0;
        cuda_charge_code(call, is_measured ? rise - local : 0, code, name);
        gauge_report(&launch->gauge);
    }
    if (status)
        record_failure(call, function);
    else if (known_context(call->owner))
        fact_add(FACT_LAUNCHED, (uintptr_t)function, call->owner, code);
}

static int launch_end(struct launch *launch, int status, CUfunction function)
{
    KEEP_ERRNO;
    charge(launch, status, function);
    call_end(&launch->hooked.call, status);
    return status;
}

/* A row's form says where the function and the stream are among the arguments, which EACH names by letters.
 */
#define FUNCTION_OF_plain p
#define STREAM_OF_plain (&x)
#define FUNCTION_OF_cooperative q
#define STREAM_OF_cooperative (&y)
#define FUNCTION_OF_configured x
#define STREAM_OF_configured (w ? &w->hStream : NULL)

// Left alone, the compiler fetches the arguments on the stack into registers that it must first save.
#define STAY_IN_MEMORY_plain __asm__("" : : "m"(v), "m"(w), "m"(x), "m"(y), "m"(z))
#define STAY_IN_MEMORY_cooperative __asm__("" : : "m"(w), "m"(x), "m"(y), "m"(z))
#define STAY_IN_MEMORY_configured (void)0

#define DEFINE_LAUNCH_HOOK(function, hook_traits, form, ...)                              \
    DEFINE_LAUNCH_HOOK_AS(function, hook_traits, form, (EACH(AS_PARAMETER, __VA_ARGS__)), \
                          (EACH(AS_ARGUMENT, __VA_ARGS__)))

#define DEFINE_LAUNCH_HOOK_AS(function, hook_traits, form, parameters, arguments)                     \
    WRAPPER __typeof__(function) wrapped_##function;                                                  \
    LIST_HOOK(hook_##function, #function, cuda_driver, hook_traits, wrapped_##function);              \
                                                                                                      \
    __attribute__((noinline)) static int examine_##function parameters                                \
    {                                                                                                 \
        void *const *frame = entry_frame;                                                             \
        struct route route = hook_route(&hook_##function, frame[1]);                                  \
        if (is_seen(&route, FUNCTION_OF_##form)) {                                                    \
            int status = ((__typeof__(&function))route.real)arguments;                                \
            if (status == CUDA_ERROR_OUT_OF_MEMORY)                                                   \
                launch_failed(&route, frame, FUNCTION_OF_##form);                                     \
            return status;                                                                            \
        }                                                                                             \
        struct launch launch;                                                                         \
        launch_begin(&launch, &route, frame, STREAM_OF_##form);                                       \
        int status = REAL(&launch.hooked.call, function) arguments;                                   \
        return launch_end(&launch, status, FUNCTION_OF_##form);                                       \
    }                                                                                                 \
                                                                                                      \
    int wrapped_##function parameters                                                                 \
    {                                                                                                 \
        EXPORT_AS(function);                                                                          \
        STAY_IN_MEMORY_##form;                                                                        \
        const struct route *route = route_of_all(&hook_##function);                                   \
        if (__builtin_expect(!route || !is_at_hand(FUNCTION_OF_##form), false)) {                     \
            entry_frame = __builtin_frame_address(0);                                                 \
            int status = examine_##function arguments;                                                \
            atomic_signal_fence(memory_order_seq_cst); /* No tail call, which would end the frame. */ \
            return status;                                                                            \
        }                                                                                             \
        int status = ((__typeof__(&function))route->real)arguments;                                   \
        if (__builtin_expect(status == CUDA_ERROR_OUT_OF_MEMORY, false))                              \
            launch_failed(route, __builtin_frame_address(0), FUNCTION_OF_##form);                     \
        return status;                                                                                \
    }

CUDA_DRIVER_LAUNCH_HOOKS(DEFINE_LAUNCH_HOOK)
