/* Reading a loaded module's unwind table. */
#pragma once

#include "preload/rules.h"

/** The rule in force at the instruction @address. */
struct rule eh_frame_rule(uintptr_t address);
