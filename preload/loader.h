/* The rest of what the recorder needs from the dynamic loader. */
#pragma once

#include "preload/preload.h"

void loader_initialize(void);
void loader_forget_parent(void);

/** While a dlclose runs, nothing that is known about an address can be trusted or remembered. */
bool loader_is_unloading(void);

/** The function that follows ours under @name, looked up once and kept in @cache. */
void *loader_next(void *_Atomic *cache, const char *name);
