/* dlsym for one module, without the loader's lock, which a hook must not wait for. */
#pragma once

#include "preload/preload.h"

/** What @module itself defines and exports as @name. The start is 0 if there is no such thing. */
struct span exported_find(const struct module *module, const char *name);
