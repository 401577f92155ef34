/* Finding the function that a program would have reached without us. Keep the loader's state around these. */
#pragma once

#include "hooks/hook.h"

// Every hook. The linker names the ends of their section.
extern HIDDEN struct hook *__start_hooks[], *__stop_hooks[];

/** The vendor's library that the file at @path, or the code at @address, is a copy of. NULL if none. */
const struct library *library_named(const char *path);
const struct library *library_at(uintptr_t address);

/** The copy of @library that holds @address, or NULL. */
struct instance *instance_holding(struct library *library, const void *address);

/**
 * What the loader would bind the name of @hook to in the code at @caller, which may be 0. NULL if nothing.
 */
void *route_visible(struct hook *hook, uintptr_t caller);

/**
 * Whether a lookup of @hook's name by @caller, in the @scope RTLD_DEFAULT or RTLD_NEXT, ends at our export.
 */
bool route_finds_export(struct hook *hook, void *scope, uintptr_t caller);

/** The route of a call from @caller, which is kept for the next one. Needs no care from its own caller. */
struct route route_find(struct hook *hook, uintptr_t caller);

/** The same for the call that has just entered @hook, which a trampoline may have routed. */
struct route hook_route(struct hook *hook, void *caller);

/** Set by a trampoline on its way into a hook. */
extern THREAD_LOCAL const struct route *route_taken;
