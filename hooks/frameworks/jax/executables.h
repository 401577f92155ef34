/* Stand-ins for three of PJRT's functions. They only say what the blocks are for, and whose line that is. */
#pragma once

#include "hooks/frameworks/jax/pjrt.h"
#include "preload/preload.h"

struct pjrt_plugin {
    const struct pjrt_api *api; // The plugin's own.
    struct span span;
};

void *executable_compile(const struct pjrt_plugin *plugin, enum pjrt_entry entry, void *arguments);
void *executable_run(const struct pjrt_plugin *plugin, struct pjrt_execute_arguments *arguments);
void *executable_destroy(const struct pjrt_plugin *plugin, struct pjrt_object_arguments *arguments);
