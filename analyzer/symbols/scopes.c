#include "analyzer/symbols/scopes.h"

#include <dwarf.h>

// Keeps a damaged file from exhausting our stack.
#define DEPTH_MAX 1024

struct walk {
    struct scopes *scopes;
    struct code_extent code;
    bool types_hold_code; // Rust defines methods inside their types. C++ does so only within a function.
};

bool scopes_add_ranges(struct ranges *ranges, Dwarf_Die *entry, struct code_extent code, uint64_t value)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (code_holds(code, start, end) && !ranges_add(ranges, start, end, value))
            return false;
    }
    return true;
}

static bool walk_children(const struct walk *walk, Dwarf_Die *parent, size_t caller, int depth, bool local);

static bool walk_function(const struct walk *walk, Dwarf_Die *entry, size_t caller, int depth)
{
    struct scopes *scopes = walk->scopes;
    size_t index = scopes->list.count, known_ranges = scopes->ranges.list.count;
    if (!scopes_add_ranges(&scopes->ranges, entry, walk->code, index))
        return false;
    if (scopes->ranges.list.count == known_ranges)
        index = caller;
    else if (!vector_push(&scopes->list, (struct scope){*entry, caller}))
        return false;
    // Even a function with no code of its own may define a lambda that has some.
    return walk_children(walk, entry, index, depth, true);
}

static bool walk_entry(const struct walk *walk, Dwarf_Die *entry, size_t caller, int depth, bool local)
{
    switch (dwarf_tag(entry)) {
    case DW_TAG_subprogram:
        return walk_function(walk, entry, SCOPE_NONE, depth);
    case DW_TAG_inlined_subroutine:
        // With no caller, this is part of a function that the linker discarded.
        return caller == SCOPE_NONE || walk_function(walk, entry, caller, depth);
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return !(local || walk->types_hold_code) || walk_children(walk, entry, caller, depth, local);
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        return walk_children(walk, entry, caller, depth, local);
    default:
        return true;
    }
}

static bool walk_children(const struct walk *walk, Dwarf_Die *parent, size_t caller, int depth, bool local)
{
    Dwarf_Die child;
    if (depth == DEPTH_MAX || dwarf_child(parent, &child) != 0)
        return true;
    do {
        if (!walk_entry(walk, &child, caller, depth + 1, local))
            return false;
    } while (dwarf_siblingof(&child, &child) == 0);
    return true;
}

bool scopes_load(struct scopes *scopes, Dwarf_Die *unit, struct code_extent code)
{
    struct walk walk = {scopes, code, dwarf_srclang(unit) == DW_LANG_Rust};
    if (!walk_children(&walk, unit, SCOPE_NONE, 0, false)) {
        scopes_free(scopes);
        return false;
    }
    ranges_sort(&scopes->ranges);
    return true;
}

size_t scopes_find(const struct scopes *scopes, uint64_t address)
{
    const struct range *range = ranges_find(&scopes->ranges, address);
    return range ? range->value : SCOPE_NONE;
}

void scopes_free(struct scopes *scopes)
{
    vector_free(&scopes->list);
    ranges_free(&scopes->ranges);
}
