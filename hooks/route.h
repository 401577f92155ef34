/* Finding the function that a program would have reached without us. */
#pragma once

#include "hooks/hook.h"

// Every hook. The linker names the ends of their section.
extern HIDDEN struct hook *__start_hooks[], *__stop_hooks[];

/** The vendor's library that the file at @path, or the code at @address, is a copy of. NULL if none. */
const struct library *library_named(const char *path);
const struct library *library_at(uintptr_t address);

/** The copy of @library that holds @address, or NULL. */
struct instance *instance_holding(struct library *library, const void *address);

/** Note ahead of their first call that @hook leads to @real for the code of @callers, which may be NULL. */
void route_add(struct hook *hook, void *real, bool is_global, const struct module *callers);

/** A pointer that leads through @hook to @real, whoever calls it. @real stays loaded if it is a vendor's. */
void *route_pointer(struct hook *hook, void *real);

/**
 * The route of the call from @caller that has just entered @hook, perhaps through a trampoline. It is kept
 * for the next one. Keeps errno, and never takes the lock of dlopen.
 */
struct route hook_route(struct hook *hook, void *caller);

/** The route of a call that has just entered @hook, if it is every caller's. Otherwise NULL. */
const struct route *route_of_all(const struct hook *hook);

/** Set by a trampoline on its way into a hook. */
extern THREAD_LOCAL const struct route *route_taken;
