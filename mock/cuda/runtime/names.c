/*
 * Every function of the runtime, defined weakly as one that refuses. A definition in another file takes its
 * place. This file must not see the prototypes.
 */
#include "mock/cuda/abi/runtime_names.h"
#include "mock/cuda/runtime/refuse.h"

#define REFUSE_ONE(name)                                              \
    __attribute__((weak, visibility("default"))) unsigned name(void); \
    unsigned name(void)                                               \
    {                                                                 \
        return runtime_refuse(#name);                                 \
    }
#define REFUSE_TWO(name, twin) REFUSE_ONE(name) REFUSE_ONE(name##twin)
RUNTIME_NAMES(REFUSE_ONE, REFUSE_TWO)
RUNTIME_NAMES_OF_MAJOR(REFUSE_ONE, REFUSE_TWO)
#if RUNTIME_MAJOR == 11
REFUSE_ONE(cudaProfilerInitialize)
#endif
