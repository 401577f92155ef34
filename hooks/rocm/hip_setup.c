/*
 * Streams, modules and kernels' launches. HIP may take memory in these calls, which the hooks give a name and
 * a purpose. Where it takes none, as in nearly every launch, they record nothing and read no clock.
 */
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static int concluded(struct call *call, int status)
{
    own_conclude(call, status);
    return status;
}

#define DEFINE_SETUP_HOOK(function, hook_traits, kind, ...)                               \
    DEFINE_HOOK_AS(function, hook_traits, (EACH(AS_PARAMETER, __VA_ARGS__)),              \
                   (own_expect(&hooked.call, kind),                                       \
                    concluded(&hooked.call, ((__typeof__(&(function)))hooked.route.real)( \
                                                EACH(AS_ARGUMENT, __VA_ARGS__)))))

HIP_SETUP_HOOKS(DEFINE_SETUP_HOOK)
HIP_LAUNCH_HOOKS(DEFINE_SETUP_HOOK)
