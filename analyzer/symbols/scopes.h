/*
 * The functions and inlined calls of one compilation unit, indexed by address. libdw's dwarf_getscopes()
 * walks the unit again for each address, and finds nothing inlined after link-time optimisation.
 */
#pragma once

#include <elfutils/libdw.h>

#include "analyzer/symbols/ranges.h"

#define SCOPE_NONE SIZE_MAX

struct scope {
    Dwarf_Die entry;
    size_t caller; // The scope that this one is inlined into, or SCOPE_NONE for a real function.
};

/** Empty when zeroed. */
struct scopes {
    VECTOR(struct scope) list; // A caller comes before what is inlined into it.
    struct ranges ranges;
};

/** Add the addresses that @entry covers within @code to @ranges, with @value. False when out of memory. */
bool scopes_add_ranges(struct ranges *ranges, Dwarf_Die *entry, struct code_extent code, uint64_t value);

/** Index @unit into the empty @scopes. False when out of memory. */
bool scopes_load(struct scopes *scopes, Dwarf_Die *unit, struct code_extent code);

/** The index of the innermost scope that holds @address, or SCOPE_NONE. */
size_t scopes_find(const struct scopes *scopes, uint64_t address);

void scopes_free(struct scopes *scopes);
