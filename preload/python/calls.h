/*
 * The calling thread's own Python calls, and the objects that they hold. Those stay alive while the thread is
 * in a hook, so they are read in place. What such an object merely points to is for containers.h.
 */
#pragma once

#include "preload/preload.h"

/** A place among the calls, which are met innermost first. They are those that a stack has frames for. */
struct python_calls {
    const struct layout *layout;
    uintptr_t frame, code, next;
};

/** False if the thread has none that can be read. */
bool python_calls_start(struct python_calls *calls);
bool python_calls_next(struct python_calls *calls);

/** Whether the current call is of a function with this name, in a file whose path ends with @file. */
#define python_call_is(calls, function, file) \
    (python_call_name_length(calls) == sizeof(function) - 1 && python_call_matches(calls, function, file))
size_t python_call_name_length(const struct python_calls *calls);
bool python_call_matches(const struct python_calls *calls, const char *function, const char *file);

/**
 * The current call's local variable number @index, or 0 if that is unset. Arguments come first. Read the
 * result in place only for a function that is known to have so many.
 */
uintptr_t python_call_local(const struct python_calls *calls, size_t index);

/** How many calls the thread is in. */
size_t python_depth(void);

/** The name of the class of @object. */
const char *python_class(uintptr_t object);

/** What the cell @object holds, or @object if it is no cell. Inner functions share variables through these.
 */
uintptr_t python_without_cell(uintptr_t object);

/** The first item of @tuple, or 0. */
uintptr_t python_first_item(const struct layout *layout, uintptr_t tuple);

/** Before 3.14, a number that tells @dict from those that had its address before. */
uint64_t python_dict_version(uintptr_t dict);

/** The same for the attributes of @object. It also changes with them. */
uint64_t python_attributes_version(uintptr_t object);

/** A digest of where @object and its class are, and of its attributes' table. Objects rarely share one. */
uint64_t python_identity(uintptr_t object);
