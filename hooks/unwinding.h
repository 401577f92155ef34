/*
 * Hearing that a C++ exception passes through a hook. A cleanup attribute would need libgcc. Instead, the
 * function's unwind table names a routine of ours, which the unwinder calls on its way past.
 */
#pragma once

#include <unwind.h>

#include "preload/preload.h"

/** Define the routine @name, which runs @statement. It sees no variable of the function that is unwound. */
#define DEFINE_UNWINDING(name, statement)                                           \
    HIDDEN __attribute__((used)) _Unwind_Reason_Code name(int version, int actions) \
    {                                                                               \
        (void)version;                                                              \
        if (actions & _UA_CLEANUP_PHASE)                                            \
            statement;                                                              \
        return _URC_CONTINUE_UNWIND;                                                \
    }

/** Put this right after the only call in a function that is never inlined. 0x1b is a relative address. */
#define IF_UNWOUND(name) __asm__ volatile(".cfi_personality 0x1b, " #name ::: "memory")
