#include "analyzer/symbols/scopes.h"

#include <dwarf.h>
#include <string.h>

#include "analyzer/symbols/names.h"

// Keeps a damaged file from exhausting our stack.
#define DEPTH_MAX 1024

bool scopes_add_ranges(struct ranges *ranges, Dwarf_Die *entry, struct code_extent code, uint64_t value)
{
    // Most entries only declare, and this tells so without decoding them.
    if (!dwarf_hasattr(entry, DW_AT_low_pc) && !dwarf_hasattr(entry, DW_AT_ranges))
        return true;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (code_holds(code, start, end) && !ranges_add(ranges, start, end, value))
            return false;
    }
    return true;
}

/** Add @entry as the last scope, unless it has no code. */
static bool add_scope(struct scopes *scopes, struct ranges *ranges, Dwarf_Die *entry, size_t caller)
{
    size_t known = ranges->list.count;
    if (!vector_reserve(&scopes->list, scopes->list.count + 1) ||
        !scopes_add_ranges(ranges, entry, scopes->code, scopes->list.count))
        return false;
    return ranges->list.count == known ||
           vector_push(&scopes->list, (struct scope){.entry = *entry, .caller = caller});
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool is_type(int tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

/** Add the functions that stand in the open or, with @hidden, those inside a function or a type. */
static bool add_functions(struct scopes *scopes, Dwarf_Die *parent, bool hidden, bool inside, int depth)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && inside == hidden &&
            !add_scope(scopes, &scopes->functions, &child, SCOPE_NONE))
            return false;
        bool open = tag == DW_TAG_namespace || tag == DW_TAG_module;
        bool closed =
            tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || is_block(tag) || is_type(tag);
        if ((open || (closed && hidden)) && depth < DEPTH_MAX &&
            !add_functions(scopes, &child, hidden, inside || closed, depth + 1))
            return false;
    }
    return true;
}

static bool add_inlined(struct scopes *scopes, struct ranges *ranges, Dwarf_Die *parent, size_t caller,
                        int depth)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_inlined_subroutine && !is_block(tag))
            continue;
        size_t next = scopes->list.count;
        if (tag == DW_TAG_inlined_subroutine && !add_scope(scopes, ranges, &child, caller))
            return false;
        size_t holder = scopes->list.count > next ? next : caller;
        if (depth < DEPTH_MAX && !add_inlined(scopes, ranges, &child, holder, depth + 1))
            return false;
    }
    return true;
}

static bool index_functions(struct scopes *scopes, bool hidden)
{
    scopes->has_local_functions = hidden;
    bool added = add_functions(scopes, &scopes->unit, hidden, false, 0);
    ranges_sort(&scopes->functions);
    return added;
}

bool scopes_load(struct scopes *scopes, Dwarf_Die *unit, struct code_extent code)
{
    scopes->unit = *unit;
    scopes->code = code;
    return index_functions(scopes, false);
}

static bool expand(struct scopes *scopes, size_t function)
{
    // Copies, because the list moves as it grows.
    Dwarf_Die entry = scopes->list.items[function].entry;
    struct ranges inlined = {0};
    bool added = add_inlined(scopes, &inlined, &entry, function, 0);
    ranges_sort(&inlined);
    scopes->list.items[function].inlined = inlined;
    scopes->list.items[function].expanded = true;
    return added;
}

/**
 * Whether to read the whole unit for a function that does not stand in the open. Thunks and merged functions
 * are described nowhere, and in C and C++ the symbol tells them from those that are worth the search.
 */
static bool may_be_hidden(struct scopes *scopes, const char *symbol)
{
    int language = dwarf_srclang(&scopes->unit);
    if (!symbol || !(names_is_c(language) || language == DW_LANG_C_plus_plus ||
                     language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14))
        return true;
    // A nested or OpenMP function; a member of a local class; a lambda.
    return strchr(symbol, '.') || strncmp(symbol, "_ZZ", 3) == 0 || strstr(symbol, "Ul");
}

bool scopes_find(struct scopes *scopes, uint64_t address, const char *symbol, size_t *index)
{
    if (!scopes->has_local_functions && !ranges_find(&scopes->functions, address) &&
        may_be_hidden(scopes, symbol) && !index_functions(scopes, true))
        return false;
    const struct range *function = ranges_find(&scopes->functions, address);
    *index = function ? function->value : SCOPE_NONE;
    if (!function)
        return true;
    if (!scopes->list.items[*index].expanded && !expand(scopes, *index))
        return false;
    const struct range *call = ranges_find(&scopes->list.items[*index].inlined, address);
    if (call)
        *index = call->value;
    return true;
}

void scopes_free(struct scopes *scopes)
{
    VECTOR_FOR_EACH(scope, &scopes->list)
        ranges_free(&scope->inlined);
    vector_free(&scopes->list);
    ranges_free(&scopes->functions);
}
