#include "hooks/route.h"

#include <link.h>

#include "hooks/scope.h"
#include "hooks/stubs.h"
#include "preload/exported.h"
#include "preload/system.h"

#define PAGE_SIZE_MIN 4096

extern HIDDEN char trampolines[TRAMPOLINE_COUNT][TRAMPOLINE_SIZE];
struct route trampoline_routes[TRAMPOLINE_COUNT];

_Static_assert(sizeof(struct route) == ROUTE_SIZE && offsetof(struct route, hook) == ROUTE_HOOK_OFFSET &&
                   offsetof(struct hook, export) == HOOK_EXPORT_OFFSET,
               "stubs.S relies on these");

THREAD_LOCAL const struct route *route_taken;

/** A hook's routes are listed newest first. Only the oldest may be everyone's. */
struct caller_route {
    struct caller_route *next;
    struct route route;
    struct span callers;
    uint64_t identity;           // Of the callers' module, or 0 if they are not those of one module.
    _Atomic uint64_t generation; // In which that module was last seen.
};

static const struct span everyone = {0, UINTPTR_MAX};

static struct route route_to(struct hook *hook, void *real)
{
    struct instance *instance = real ? instance_holding(hook->library, real) : NULL;
    return (struct route){hook, real, instance ? instance : instance_find(hook->library)};
}

static bool is_vendors(struct route route)
{
    return route.instance && span_holds(route.instance->span, (uintptr_t)route.real);
}

static bool still_holds(struct caller_route *known, uintptr_t caller)
{
    uint64_t generation = known->identity ? loader_generation() : 0;
    struct module module;
    if (known->generation == generation)
        return true;
    if (!module_find(caller, &module) || module_identity(&module) != known->identity)
        return false;
    known->generation = generation;
    return true;
}

static const struct route *known_route(struct hook *hook, uintptr_t caller)
{
    for (struct caller_route *known = hook->routes; known; known = known->next)
        if (span_holds(known->callers, caller) && still_holds(known, caller))
            return &known->route;
    return NULL;
}

static void remember(struct route route, uintptr_t caller)
{
    const struct route *before = known_route(route.hook, caller);
    struct caller_route *known =
        before && before->real == route.real ? NULL : permanent_allocate(sizeof *known);
    struct module module;
    if (!known)
        return;
    known->route = route;
    if (module_find(caller, &module)) {
        known->generation = loader_generation();
        known->callers = module.span;
        known->identity = module_identity(&module);
    } else { // Generated code.
        known->callers = (struct span){caller & -PAGE_SIZE_MIN, (caller | (PAGE_SIZE_MIN - 1)) + 1};
    }
    known->next = route.hook->routes;
    while (!atomic_compare_exchange_weak(&route.hook->routes, &known->next, known))
        continue;
}

/** Make @route everyone's, if it is the hook's first and no caller could be linked to another copy. */
static void share(struct route route, bool is_global)
{
    const struct library *library = route.hook->library;
    bool suits_all = is_global ? !library->versioned : !library->per_caller && is_vendors(route);
    struct caller_route *known = suits_all && !route.hook->routes ? permanent_allocate(sizeof *known) : NULL;
    // The loader would have kept a global library for the sake of those that it bound to it.
    if (is_global)
        loader_keep((uintptr_t)route.real);
    if (!known)
        return;
    known->route = route;
    known->callers = everyone;
    atomic_compare_exchange_strong(&route.hook->routes, &(struct caller_route *){NULL}, known);
}

void route_add(struct hook *hook, void *real, bool is_global, const struct module *callers)
{
    struct route route = route_to(hook, real);
    share(route, is_global);
    const ElfW(Phdr) *headers = callers ? callers->headers : NULL;
    for (size_t i = 0; headers && i < callers->header_count; i++)
        if (headers[i].p_type == PT_LOAD && headers[i].p_flags & PF_X)
            remember(route, callers->bias + headers[i].p_vaddr);
}

/** The route that all callers so far have in common, or NULL. */
static const struct route *common_route(const struct hook *hook)
{
    const struct caller_route *first = hook->routes;
    for (const struct caller_route *known = first; known; known = known->next)
        if (known->route.real != first->route.real)
            return NULL;
    return first ? &first->route : NULL;
}

static void *trampoline_for(struct route route)
{
    static _Atomic unsigned used;
    static _Atomic bool ready[TRAMPOLINE_COUNT];

    unsigned index = 0;
    for (; index < used && index < TRAMPOLINE_COUNT; index++)
        if (ready[index] && trampoline_routes[index].hook == route.hook &&
            trampoline_routes[index].real == route.real)
            return trampolines[index];
    if (index == TRAMPOLINE_COUNT || (index = used++) >= TRAMPOLINE_COUNT)
        return route.real;
    trampoline_routes[index] = route;
    ready[index] = true;
    return trampolines[index];
}

void *route_pointer(struct hook *hook, void *real)
{
    struct route route = route_to(hook, real);
    share(route, false);
    const struct route *common = common_route(hook);
    return common && common->real == real && known_route(hook, 0) ? hook->export : trampoline_for(route);
}

/** For a caller that was not announced, or that came by a tail call or through another module's pointer. */
static struct route resolve(struct hook *hook, uintptr_t caller)
{
    KEEP_ERRNO;
    const char *name = hook->name.text;
    const struct route *common = common_route(hook);
    struct module module;
    if (common && is_vendors(*common) && !(module_find(caller, &module) && module_mentions(&module, name)))
        return *common;

    BLOCK_SIGNALS;
    struct route route = route_to(hook, scope_resolve(caller, hook));
    // A library that was loaded locally is not visible to a caller that merely got a pointer to us.
    if (!route.real && route.instance)
        route.real = (void *)exported_find(&route.instance->module, name).start;
    return route;
}

static struct route route_find(struct hook *hook, uintptr_t caller)
{
    const struct route *known = known_route(hook, caller);
    if (known)
        return *known;
    struct route route = resolve(hook, caller);
    if (route.real) // A miss is not kept: the library may yet be loaded.
        remember(route, caller);
    return route;
}

// Inlined, and not through a returned copy, which every event would stall on.
__attribute__((always_inline)) static inline void take_route(struct hook *hook, void *caller,
                                                             struct route *route)
{
    const struct caller_route *first = hook->routes;
    if (route_taken && route_taken->hook == hook) {
        *route = *route_taken;
        route_taken = NULL;
    } else if (first && first->callers.end == everyone.end) {
        *route = first->route;
    } else {
        *route = route_find(hook, (uintptr_t)caller);
    }
}

const struct route *route_of_all(const struct hook *hook)
{
    const struct caller_route *first = hook->routes;
    return !route_taken && first && first->callers.end == everyone.end ? &first->route : NULL;
}

struct route hook_route(struct hook *hook, void *caller)
{
    struct route route;
    take_route(hook, caller, &route);
    return route;
}

void hook_begin(struct hooked_call *hooked, struct hook *hook, void *caller, void *frame)
{
    struct library *library = hook->library;
    struct route *route = &hooked->route;
    take_route(hook, caller, route);
    if (!route->real)
        route->real = library->missing;
    else if (!route->instance) // Another interposer, which may have loaded the library since.
        route->instance = instance_find(library);

    struct call *call = &hooked->call;
    call->api = &hook->name;
    call->level = library->level;
    call->caller = (uintptr_t)caller;
    call->frame = frame;
    call->library = route->instance ? route->instance->span : (struct span){0};
    call_begin(call);
    if (hook->traits & ASYNC)
        call->flags |= GMT_FLAG_ASYNC;
    if (hook->traits & (ASYNC | COPIES) && library->level != LEVEL_BENEATH)
        call->stream = hook->traits & PER_THREAD ? STREAM_PER_THREAD : STREAM_LEGACY;
    if (hook->traits & UNSEEN && !call->silent && !(call->flags & GMT_FLAG_NESTED))
        recorder_note(GMT_NOTE_UNSEEN_CALL, hook->name.text);
    if (library->enter && !call->silent &&
        !(hook->traits & (LOOKS_UP | UNSEEN | WATCHES | DEVICE_IF_FAILED))) {
        KEEP_ERRNO;
        library->enter(call);
    }
    if (recorder_times_copies && !(hook->traits & (LOOKS_UP | UNSEEN)))
        timing_collect(call);
}
