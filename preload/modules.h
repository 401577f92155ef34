/* Telling the trace which file an address belongs to. */
#pragma once

#include "preload/trace.h"

void modules_prepare(void);

/** Write the record of @module. */
bool module_define(struct trace *trace, const struct module *module);

/** Whether finding a module takes the loader's lock, which a handler that jumps away would leave held. */
bool modules_need_lock(void);
