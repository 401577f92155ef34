/* What the hooks for code, launches and limits share. All of these keep errno. */
#pragma once

#include "hooks/cuda/known.h"

/** ASK_RELAXED the driver that serves @call. */
#define ASK_DRIVER_RELAXED(call, name, ...)                                                              \
    ({                                                                                                   \
        KEEP_ERRNO;                                                                                      \
        !(call)->silent &&ASK_RELAXED(route_of(call)->instance, cuThreadExchangeStreamCaptureMode, name, \
                                      __VA_ARGS__);                                                      \
    })

/** The library or module that holds @function, which may be a kernel. 0 if the driver does not tell. */
uint64_t cuda_code_of(struct call *call, CUfunction function);

/** The name of @function, which may be a kernel, or NULL. */
const char *cuda_name_of(struct call *call, CUfunction function);

/** Charge a rise of @bytes in a call that may have loaded some of @code, for the kernel @name. */
void cuda_charge_code(struct call *call, uint64_t bytes, uint64_t code, const char *name);

/** The current context's limit for a thread's stack. False if it is not known. */
bool cuda_stack_limit(struct call *call, size_t *bytes);

/** What @bytes more for each thread's stack take of the call's device. */
uint64_t cuda_stack_cost(struct call *call, uint64_t bytes);

/**
 * Charge what the call added to the stacks, whose limit went from @before to @after, but no more than a @rise
 * that is known, or UINT64_MAX. Returns how much.
 */
uint64_t cuda_charge_stacks(struct call *call, size_t before, size_t after, uint64_t rise, const char *name);

/** Charge the part of a rise of @bytes that is a heap or printf buffer whose size the program set, and return
 * it. */
uint64_t cuda_charge_buffers(struct call *call, uint64_t bytes, const char *name);
