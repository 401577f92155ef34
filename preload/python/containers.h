/*
 * Python objects that the calling thread does not hold, read through peek.h. Any address may be given: what
 * is no such object reads as an empty one.
 */
#pragma once

#include "preload/python/peek.h"

struct python_reader {
    const struct layout *layout;
    struct peek_cache *cache; // May be NULL.
};

/** A place among the items of a dictionary, which are met in the order of their insertion. */
struct python_items {
    uintptr_t key, value; // The current item.
    uintptr_t entry, end, values;
    size_t entry_size;
};

struct python_items python_items_of(const struct python_reader *reader, uintptr_t dict);

/** The items of the `__dict__` of @object, which may not have been made yet. */
struct python_items python_attributes_of(const struct python_reader *reader, uintptr_t object);

bool python_items_next(const struct python_reader *reader, struct python_items *items);

/** The attribute of @object itself that has this @name, or 0. */
uintptr_t python_attribute(const struct python_reader *reader, uintptr_t object, const char *name);

/** Store as much of @string as fits, as UTF-8 with a terminator. Returns @out. */
char *python_text(const struct python_reader *reader, uintptr_t string, char *out, size_t capacity);

/** As python_class(). Returns @out. */
char *python_peek_class(const struct python_reader *reader, uintptr_t object, char *out, size_t capacity);

/** As python_without_cell(). */
uintptr_t python_peek_without_cell(const struct python_reader *reader, uintptr_t object);

/** As python_identity(), but 0 if @object has been freed. */
uint64_t python_peek_identity(const struct python_reader *reader, uintptr_t object);

/** How many bytes @object has, with its `__slots__`. */
size_t python_size(const struct python_reader *reader, uintptr_t object);
