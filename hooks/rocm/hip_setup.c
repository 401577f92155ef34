/*
 * Streams, modules and kernels' launches. HIP may take memory in these calls, which the hooks give a name and
 * a purpose. A kernel that was launched before has its code, so its launch opens no call. Whatever HIP takes
 * in it is still seen, under the name of HSA's function.
 */
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"
#include "hooks/route.h"

#define HOOK_LIBRARY hip_runtime
#define LAUNCHED_BITS 12

static const void *_Atomic launched[1 << LAUNCHED_BITS]; // A kernel that loses its place is looked at again.

static inline const void *_Atomic *place_of(const void *kernel)
{
    return &launched[(uintptr_t)kernel * 0x9e3779b97f4a7c15u >> (64 - LAUNCHED_BITS)];
}

static int concluded(struct call *call, int status)
{
    own_conclude(call, status);
    return status;
}

#define DEFINE_SETUP_HOOK(function, hook_traits, kind, ...)                  \
    DEFINE_HOOK_AS(function, hook_traits, (EACH(AS_PARAMETER, __VA_ARGS__)), \
                   (own_expect(&hooked.call, kind),                          \
                    concluded(&hooked.call, REAL(&hooked.call, function)(EACH(AS_ARGUMENT, __VA_ARGS__)))))

#define DEFINE_LAUNCH_HOOK(function, hook_traits, kernel, ...)                                          \
    WRAPPER __typeof__(function) wrapped_##function;                                                    \
    LIST_HOOK(hook_##function, #function, HOOK_LIBRARY, hook_traits, wrapped_##function);               \
    int wrapped_##function(EACH(AS_PARAMETER, __VA_ARGS__))                                             \
    {                                                                                                   \
        EXPORT_AS(function);                                                                            \
        const struct route *route = route_of_all(&hook_##function);                                     \
        if (route && atomic_load_explicit(place_of(kernel), memory_order_relaxed) == (kernel))          \
            return ((__typeof__(&(function)))route->real)(EACH(AS_ARGUMENT, __VA_ARGS__));              \
        struct hooked_call hooked;                                                                      \
        hook_begin(&hooked, &hook_##function, __builtin_return_address(0), __builtin_frame_address(0)); \
        own_expect(&hooked.call, GMT_OVERHEAD_BUFFERS);                                                 \
        int status = REAL(&hooked.call, function)(EACH(AS_ARGUMENT, __VA_ARGS__));                      \
        if (!concluded(&hooked.call, status))                                                           \
            atomic_store_explicit(place_of(kernel), kernel, memory_order_relaxed);                      \
        call_end(&hooked.call, status);                                                                 \
        return status;                                                                                  \
    }

HIP_SETUP_HOOKS(DEFINE_SETUP_HOOK)
HIP_LAUNCH_HOOKS(DEFINE_LAUNCH_HOOK)
