#include "hooks/route.h"

#include <dlfcn.h>
#include <link.h>

THREAD_LOCAL const struct route *route_taken;

struct caller_route {
    struct caller_route *next;
    struct route route;
    struct span callers;
    uint64_t identity;           // Of the callers' module, or 0 if this is everyone's route.
    _Atomic uint64_t generation; // In which that module was last seen.
};

/** The symbol version that @module needs from the library named @prefix, or NULL. */
static const char *needed_version(const struct module *module, const char *prefix)
{
    const char *strings = module_table(module, DT_STRTAB), *needs = module_table(module, DT_VERNEED);
    while (strings && needs) {
        const ElfW(Verneed) *need = (const void *)needs;
        if (strncmp(strings + need->vn_file, prefix, strlen(prefix)) == 0)
            return strings + ((const ElfW(Vernaux) *)(needs + need->vn_aux))->vna_name;
        needs = need->vn_next ? needs + need->vn_next : NULL;
    }
    return NULL;
}

static void *unless_ours(void *address)
{
    return address_is_ours((uintptr_t)address) ? NULL : address;
}

static void *lookup_in_dependencies(const struct module *module, const char *name)
{
    void *handle = *module->path ? dlopen(module->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return NULL;
    void *address = unless_ours(loader_lookup(handle, name));
    dlclose(handle);
    return address;
}

void *route_visible(struct hook *hook, uintptr_t caller)
{
    struct library *library = hook->library;
    const char *name = hook->name.text;
    struct module module;
    void *next = loader_lookup(RTLD_NEXT, name);
    // Another preloaded library comes first, whoever calls.
    if ((next && !instance_holding(library, next)) || !caller || !module_find(caller, &module))
        return next;

    const char *version = library->versioned ? needed_version(&module, library->prefix) : NULL;
    void *global = version ? dlvsym(RTLD_NEXT, name, version) : next;
    void *local = global ? NULL : lookup_in_dependencies(&module, name);
    return global ? global : local ? local : next;
}

static bool defines(const struct link_map *map, const char *name)
{
    struct module owner;
    void *address = lookup_in_dependencies(&(struct module){.path = map->l_name}, name);
    return address && module_find((uintptr_t)address, &owner) && owner.dynamic == map->l_ld;
}

bool route_finds_export(struct hook *hook, void *scope, uintptr_t caller)
{
    KEEP_LOADER_STATE;
    if (scope == RTLD_DEFAULT)
        return loader_lookup(RTLD_DEFAULT, hook->name.text) == hook->export;

    recorder_prepare();
    Dl_info unused;
    struct link_map *map;
    struct module module;
    if (!module_find(caller, &module) || !dladdr1(hook->export, &unused, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    // What precedes a preloaded library is in the order of lookups, and is never unloaded.
    while ((map = map->l_prev) && map->l_ld != module.dynamic)
        if (defines(map, hook->name.text))
            return false;
    return map != NULL;
}

static struct route resolve(struct hook *hook, uintptr_t caller)
{
    KEEP_LOADER_STATE;
    recorder_prepare();
    struct route route = {hook, route_visible(hook, caller), NULL};
    if (route.real)
        route.instance = instance_holding(hook->library, route.real);
    if (!route.instance)
        route.instance = instance_find(hook->library);
    // A library that was loaded locally is not visible to a caller that merely got a pointer to us.
    if (!route.real && route.instance)
        route.real = unless_ours(loader_lookup(route.instance->handle, hook->name.text));
    return route;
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

static void remember(struct hook *hook, struct route route, uintptr_t caller)
{
    struct caller_route *known = permanent_allocate(sizeof *known);
    struct module module;
    if (!known)
        return;
    known->route = route;
    if (!hook->library->per_caller) {
        known->callers = (struct span){0, UINTPTR_MAX};
    } else if (module_find(caller, &module)) {
        known->generation = loader_generation();
        known->callers = module.span;
        known->identity = module_identity(&module);
    } else { // Generated code.
        known->callers = (struct span){caller & ~(uintptr_t)4095, (caller | 4095) + 1};
    }
    known->next = hook->routes;
    while (!atomic_compare_exchange_weak(&hook->routes, &known->next, known))
        continue;
}

struct route route_find(struct hook *hook, uintptr_t caller)
{
    for (struct caller_route *known = hook->routes; known; known = known->next)
        if (span_holds(known->callers, caller) && still_holds(known, caller))
            return known->route;

    struct route route = resolve(hook, caller);
    if (route.real) // A miss is not kept: the library may yet be loaded.
        remember(hook, route, caller);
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
    } else if (first && !hook->library->per_caller) {
        *route = first->route;
    } else {
        *route = route_find(hook, (uintptr_t)caller);
    }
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
    call->layer = library->layer;
    call->caller = (uintptr_t)caller;
    call->frame = frame;
    call->library = route->instance ? route->instance->span : (struct span){0};
    call_begin(call);
    if (hook->traits & ASYNC)
        call->flags |= GMT_FLAG_ASYNC;
    if (hook->traits & (ASYNC | COPIES) && library->layer != LAYER_BENEATH)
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
