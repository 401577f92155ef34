/* The functions that a library keeps to itself, by the symbol table of its file. A stripped one has none. */
#pragma once

#include "preload/preload.h"

struct wanted_symbol {
    const char *prefix; // Of its name. The parts that a compiler splits off a function do not match.
    struct span found;  // In memory. Left as it is if there is no such symbol.
};

/** The file may have been replaced since it was loaded, so check what this finds. May change errno. */
void symtab_find(const struct module *module, struct wanted_symbol *wanted, size_t count);
