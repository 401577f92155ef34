/* XLA's GPU plugin, which holds JAX's pools. jaxlib opens it, and looks up the one function that it exports.
 */
#pragma once

#define PLUGIN_ENTRY "GetPjrtApi"

/**
 * What to give for a lookup of PLUGIN_ENTRY that found @entry. If that is in XLA's GPU plugin, its pools
 * report from now on. This enters the loader.
 */
void *plugin_meet(void *entry);
