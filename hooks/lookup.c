/*
 * The doors other than linking: dlsym and the vendors' own lookup functions. The real lookup runs first, and
 * its result is swapped only if it is a function that we wrap. The swapped pointer always leads to that very
 * function: through our export where that forwards there anyway, and otherwise through a trampoline.
 */
#include <dlfcn.h>

#include "hooks/route.h"
#include "hooks/stubs.h"

extern HIDDEN char trampolines[TRAMPOLINE_COUNT][TRAMPOLINE_SIZE];
struct route trampoline_routes[TRAMPOLINE_COUNT];

_Static_assert(sizeof(struct route) == ROUTE_SIZE && offsetof(struct route, hook) == ROUTE_HOOK_OFFSET &&
                   offsetof(struct hook, export) == HOOK_EXPORT_OFFSET,
               "stubs.S relies on these");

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

/** What to hand out for @address if it is the function of @hook, and otherwise NULL. */
static void *wrapper_for(struct hook *hook, void *address)
{
    struct library *library = hook->library;
    struct instance *instance = instance_holding(library, address);
    bool is_next = address == loader_lookup(RTLD_NEXT, hook->name.text);
    if (!is_next && !(instance && address == loader_lookup(instance->handle, hook->name.text)))
        return NULL;
    if (library->per_caller ? is_next && !library->versioned : route_find(hook, 0).real == address)
        return hook->export;
    return trampoline_for((struct route){hook, address, instance});
}

/** A lookup by base name may give a newer version, so the name that counts is the address's own. */
static void note_if_unknown(const struct library *library, const char *name, void *address)
{
    Dl_info symbol;
    bool is_memory =
        strstr(name, "Mem") || strstr(name, "mem") || strstr(name, "Malloc") || strstr(name, "Array");
    if (!is_memory || !library->is_unknown_memory_function || !dladdr(address, &symbol))
        return;
    if (symbol.dli_sname && symbol.dli_saddr == address)
        name = symbol.dli_sname;
    if (library->is_unknown_memory_function(name))
        recorder_note(GMT_NOTE_UNWRAPPED, name);
}

static void *swap(struct library *library, const char *name, void *address)
{
    if (!address || !name || !*name || address_is_ours((uintptr_t)address))
        return address;
    KEEP_LOADER_STATE;
    recorder_prepare();
    // The name only narrows the search, to itself and its _v2 and _ptsz forms. The address decides.
    size_t length = strlen(name);
    for (struct hook **entry = __start_hooks; entry < __stop_hooks; entry++) {
        const char *text = (*entry)->name.text;
        if ((*entry)->library != library || strncmp(text, name, length) != 0 ||
            (text[length] && text[length] != '_'))
            continue;
        void *wrapper = wrapper_for(*entry, address);
        if (wrapper)
            return wrapper;
    }
    note_if_unknown(library, name, address);
    return address;
}

int hook_swap_result(struct library *library, int status, const char *name, void **function)
{
    if (!status && function)
        *function = swap(library, name, *function);
    return status;
}

static struct hook *hook_named(const char *name)
{
    for (struct hook **entry = __start_hooks; entry < __stop_hooks; entry++)
        if (strcmp((*entry)->name.text, name) == 0)
            return *entry;
    return NULL;
}

/** Returned in two registers to the stub of dlsym, which jumps to `forward` or, if that is NULL, returns. */
struct answer {
    void *result;
    void *(*forward)(void *handle, const char *name);
};

/** What a lookup that would find our export must give instead: NULL where, but for us, it would fail. */
static void *in_place_of_export(struct hook *hook, void *handle, uintptr_t caller)
{
    KEEP_LOADER_STATE;
    recorder_prepare();
    void *next = loader_lookup(RTLD_NEXT, hook->name.text), *bound = route_visible(hook, caller);
    void *address = next || handle != RTLD_DEFAULT ? next : bound;
    if (!address)
        return NULL;
    // The export chooses a copy by who calls it, but this pointer must lead to one copy whoever does.
    if (hook->library->per_caller && next != bound)
        return trampoline_for((struct route){hook, address, instance_holding(hook->library, address)});
    return hook->export;
}

/**
 * Wrap the @address that the next dlsym gave, also if that is another interposer's stand-in for the vendor's.
 */
static void *swap_from_handle(struct hook *hook, void *handle, void *address)
{
    void *swapped = swap(hook->library, hook->name.text, address);
    if (swapped != address || address_is_ours((uintptr_t)address))
        return swapped;
    KEEP_LOADER_STATE;
    void *genuine = loader_lookup(handle, hook->name.text);
    struct instance *instance = genuine != address ? instance_holding(hook->library, genuine) : NULL;
    return instance ? trampoline_for((struct route){hook, address, instance}) : address;
}

static struct answer answer_for_hook(struct hook *hook, void *handle, uintptr_t caller, struct answer forward)
{
    const char *name = hook->name.text;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void *address = forward.forward(handle, name);
        if (address != hook->export)
            return address ? (struct answer){.result = swap_from_handle(hook, handle, address)} : forward;
    } else if (!route_finds_export(hook, handle, caller)) {
        return forward;
    }
    void *answer = in_place_of_export(hook, handle, caller);
    if (answer == hook->export)
        return forward;
    // This last lookup leaves dlerror as the program's own would have: set after a miss, and clear after a
    // hit.
    loader_lookup(answer ? RTLD_DEFAULT : RTLD_NEXT, name);
    return (struct answer){.result = answer};
}

static void inspect_other_name(void *handle, const char *name)
{
    KEEP_LOADER_STATE;
    void *address = loader_lookup(handle, name);
    const struct library *library = address ? library_at((uintptr_t)address) : NULL;
    if (library)
        note_if_unknown(library, name, address);
}

// A sanitizer calls dlsym while it starts, so the way out for other names touches nothing that it wraps.
__attribute__((no_sanitize("address", "thread", "undefined"))) struct answer
lookup_answer(void *handle, const char *name, uintptr_t caller)
{
    static void *next_dlsym; // Which may be another interposer's.
    struct answer forward = {.forward = __atomic_load_n(&next_dlsym, __ATOMIC_RELAXED)};
    if (!forward.forward)
        __atomic_store_n(&next_dlsym, forward.forward = loader_lookup(RTLD_NEXT, "dlsym"), __ATOMIC_RELAXED);

    bool may_be_hooked = name && ((name[0] == 'c' && name[1] == 'u') || (name[0] == 'h' && name[1] == 'i') ||
                                  (name[0] == 'h' && name[1] == 's') ||
                                  (name[0] == 'r' && name[1] == 'o' && name[2] == 'c' && name[3] == 't'));
    struct hook *hook = may_be_hooked ? hook_named(name) : NULL;
    if (!hook && may_be_hooked && handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        inspect_other_name(handle, name);
    return hook ? answer_for_hook(hook, handle, caller, forward) : forward;
}
