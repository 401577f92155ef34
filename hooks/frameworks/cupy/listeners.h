#pragma once

#include "hooks/frameworks/cupy/cpython.h"

/**
 * Have CuPy's pools call arrays.h on every thread. @module is cupy.cuda.memory_hook, just after it has run.
 * False, with nothing changed and perhaps an exception set, if it is not as expected.
 */
bool listeners_join(object *module);
