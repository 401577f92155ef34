/* The methods of a CuPy MemoryHook that records what the pools do. None of them raises an exception. */
#pragma once

#include "hooks/frameworks/cupy/cpython.h"

/** Those that CuPy calls before its work, and after it. Each list ends with one that has no name. */
extern HIDDEN struct method arrays_before[], arrays_after[];
