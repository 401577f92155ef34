#pragma once

/** The function by which Python starts CuPy's module cupy.cuda.memory_hook. */
#define CUPY_ENTRY "PyInit_memory_hook"

/** What a lookup of CUPY_ENTRY that found @entry is to give. Another package's is left as it is. */
void *cupy_wrap_entry(void *entry);
