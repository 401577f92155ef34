/*
 * The doors other than linking: dlsym and the vendors' own lookup functions. The real lookup runs first, and
 * its result is swapped only if it is a function that we wrap. The swapped pointer always leads to that very
 * function: through our export where that forwards there anyway, and otherwise through a trampoline.
 */
#include "hooks/lookup.h"

#include <dlfcn.h>

#include "hooks/frameworks/cupy/import.h"
#include "hooks/frameworks/jax/plugin.h"
#include "hooks/route.h"
#include "hooks/scope.h"
#include "hooks/ucx.h"
#include "preload/exported.h"

/** A lookup by base name may give a newer version, so the name that counts is the address's own. */
static void note_if_unknown(const struct library *library, const char *name, void *address)
{
    struct module module;
    if (!library->left_out || !may_concern_memory(name) || !module_find((uintptr_t)address, &module))
        return;
    const char *exported = exported_name(&module, (uintptr_t)address);
    if (left_out_misses(library->left_out, exported ? exported : name))
        recorder_note(GMT_NOTE_UNWRAPPED, exported ? exported : name);
}

/** Runs inside the hooks of the vendors' lookup functions, and so must not call the loader. */
static void *swap(struct library *library, const char *name, void *address)
{
    KEEP_ERRNO;
    struct module module;
    if (!address || !name || !*name || address_is_ours((uintptr_t)address))
        return address;
    bool is_exported = module_find((uintptr_t)address, &module);
    // The name only narrows the search, to itself and its _v2 and _ptsz forms. The address decides.
    size_t length = strlen(name);
    for (struct hook **entry = __start_hooks; is_exported && entry < __stop_hooks; entry++) {
        const char *text = (*entry)->name.text;
        if ((*entry)->library == library && strncmp(text, name, length) == 0 &&
            (!text[length] || text[length] == '_') &&
            exported_find(&module, text).start == (uintptr_t)address)
            return route_pointer(*entry, address);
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

struct hook *hook_named(const char *name)
{
    for (struct hook **entry = __start_hooks; entry < __stop_hooks; entry++)
        if (strcmp((*entry)->name.text, name) == 0)
            return *entry;
    return NULL;
}

/** Returned in two registers to the stub of dlsym, which jumps to `forward` or, if that is NULL, returns. */
struct answer {
    void *result;
    void *forward;
};

static bool is_variable(const struct hook *hook, const void *address)
{
    struct module module;
    return module_find((uintptr_t)address, &module) && exported_is_variable(&module, hook->name.text);
}

/** Whether the code at @caller is to get the function of @hook as it is. */
static bool gets_no_wrapper(const struct hook *hook, uintptr_t caller)
{
    struct module module;
    // An interposer that follows us passes on a report that we have recorded.
    return ucx_method_at(caller) == UCX_PATCHES_CODE ||
           (hook->library->only_reports && !scope_leads_to_us(caller, NULL) && module_find(caller, &module) &&
            exported_find(&module, hook->name.text).start);
}

static void *wrap(struct hook *hook, void *address)
{
    recorder_prepare();
    route_add(hook, address, address == loader_lookup(RTLD_NEXT, hook->name.text), NULL);
    return route_pointer(hook, address);
}

/** Whether a lookup of @hook's name by @caller, in RTLD_DEFAULT or RTLD_NEXT, ends at our export. */
static bool finds_export(const struct hook *hook, void *handle, uintptr_t caller)
{
    KEEP_LOADER_STATE;
    return handle == RTLD_DEFAULT ? loader_lookup(RTLD_DEFAULT, hook->name.text) == hook->export
                                  : scope_leads_to_us(caller, hook->name.text);
}

/** What a lookup that would find our export must give instead: NULL where, but for us, it would fail. */
static void *in_place_of_export(struct hook *hook, void *handle, uintptr_t caller)
{
    KEEP_LOADER_STATE;
    void *address = loader_lookup(RTLD_NEXT, hook->name.text);
    if (!address && handle == RTLD_DEFAULT)
        address = scope_resolve(caller, hook);
    // An interposer before us that found nothing to pass its reports on to would keep them from us.
    if (!address && handle == RTLD_NEXT && hook->library->only_reports && instance_find(hook->library))
        return hook->export;
    return !address || is_variable(hook, address) || gets_no_wrapper(hook, caller) ? address
                                                                                   : wrap(hook, address);
}

/** Wrap the @address that a lookup gave, also if that is another interposer's stand-in for the vendor's. */
static void *swap_from_handle(struct hook *hook, void *handle, void *address, uintptr_t caller)
{
    KEEP_LOADER_STATE;
    if (address_is_ours((uintptr_t)address) || is_variable(hook, address) || gets_no_wrapper(hook, caller))
        return address;
    bool is_wanted = library_holds(hook->library, (uintptr_t)address) ||
                     address == loader_lookup(RTLD_NEXT, hook->name.text) ||
                     instance_holding(hook->library, loader_lookup(handle, hook->name.text));
    return is_wanted ? wrap(hook, address) : address;
}

static struct answer answer_for_hook(struct hook *hook, void *handle, uintptr_t caller, struct answer forward)
{
    const char *name = hook->name.text;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void *address = ((__typeof__(&dlsym))forward.forward)(handle, name);
        if (address != hook->export)
            return address ? (struct answer){.result = swap_from_handle(hook, handle, address, caller)}
                           : forward;
    } else if (handle == RTLD_NEXT && ucx_method_at(caller) == UCX_REBINDS) {
        handle = RTLD_DEFAULT;
    } else if (!finds_export(hook, handle, caller)) {
        return forward;
    }
    void *answer = in_place_of_export(hook, handle, caller);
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
lookup_answer(void *handle, const char *name, const char *unused, uintptr_t caller)
{
    (void)unused;
    static void *next_dlsym; // Which may be another interposer's.
    struct answer forward = {.forward = __atomic_load_n(&next_dlsym, __ATOMIC_RELAXED)};
    if (!forward.forward)
        __atomic_store_n(&next_dlsym, forward.forward = loader_lookup(RTLD_NEXT, "dlsym"), __ATOMIC_RELAXED);
    if (!name || !may_name_hook(name))
        return forward;

    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && strcmp(name, CUPY_ENTRY) == 0)
        return (struct answer){.result =
                                   cupy_wrap_entry(((__typeof__(&dlsym))forward.forward)(handle, name))};

    struct hook *hook = hook_named(name);
    if (hook)
        return answer_for_hook(hook, handle, caller, forward);
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
        return forward;
    if (strcmp(name, PLUGIN_ENTRY) == 0) {
        void *entry = ((__typeof__(&dlsym))forward.forward)(handle, name);
        return entry ? (struct answer){.result = plugin_meet(entry)} : forward;
    }
    inspect_other_name(handle, name);
    return forward;
}

/** An interposer of dlsym asks for glibc's by version, and would pass us by if it comes first. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static bool
skips_our_dlsym(const char *name, const char *version, uintptr_t caller)
{
    return name[0] == 'd' && strcmp(name, "dlsym") == 0 && scope_leads_to_us(caller, name) &&
           dlvsym(RTLD_NEXT, name, version) == loader_lookup(RTLD_NEXT, name);
}

__attribute__((no_sanitize("address", "thread", "undefined"))) struct answer
versioned_lookup_answer(void *handle, const char *name, const char *version, uintptr_t caller)
{
    if (name && skips_our_dlsym(name, version, caller))
        return (struct answer){.result = dlsym};
    struct hook *hook = handle != RTLD_NEXT && name && may_name_hook(name) ? hook_named(name) : NULL;
    void *address = hook ? dlvsym(handle, name, version) : NULL;
    return address ? (struct answer){.result = swap_from_handle(hook, handle, address, caller)}
                   : (struct answer){.forward = dlvsym};
}
