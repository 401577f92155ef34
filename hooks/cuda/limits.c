/*
 * A context's limits. Every thread that the device can hold has a stack of the limit's size, so kernels'
 * local memory is computed. The heap and the printf buffer may be made only for the first code that uses
 * them.
 */
#include "hooks/cuda/overhead.h"

#define HOOK_LIBRARY cuda_driver

bool cuda_stack_limit(struct call *call, size_t *bytes)
{
    return call->owner && ASK_DRIVER_RELAXED(call, cuCtxGetLimit, bytes, CU_LIMIT_STACK_SIZE);
}

uint64_t cuda_stack_cost(struct call *call, uint64_t bytes)
{
    int processors, threads, ordinal = call->device ? call->device->ordinal : -1;
    bool known = ASK_DRIVER(call, cuDeviceGetAttribute, &processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                            ordinal) &&
                 ASK_DRIVER(call, cuDeviceGetAttribute, &threads,
                            CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, ordinal);
    return known ? bytes * (uint64_t)processors * (uint64_t)threads : 0;
}

static uint64_t larger(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/** Stacks of the first size that we see are in the context's own figure. */
static uint64_t first_stack(struct known_context *context, size_t limit)
{
    atomic_compare_exchange_strong(&context->first_stack, &(uint64_t){0}, limit);
    return context->first_stack;
}

uint64_t cuda_charge_stacks(struct call *call, size_t before, size_t after, uint64_t rise, const char *name)
{
    struct known_context *context = known_context(call->owner);
    if (!context)
        return 0;
    // Threads that launch at once may each see the same growth.
    uint64_t charged = context->stack;
    while (charged < after && !atomic_compare_exchange_weak(&context->stack, &charged, after))
        continue;
    uint64_t from = larger(larger(before, charged), first_stack(context, before));
    uint64_t computed = after > from ? cuda_stack_cost(call, after - from) : 0;
    // A process may have only a part of the multiprocessors, as under MPS.
    uint64_t bytes = computed < rise ? computed : rise;
    context->local_bytes += bytes;
    call_overhead(call, 0,
                  (struct overhead){GMT_OVERHEAD_LOCAL_MEMORY, (int64_t)bytes, .name = name,
                                    .estimated = bytes < computed});
    return bytes;
}

/** Give back @bytes, but no more than is in @account. */
static void refund(struct call *call, _Atomic uint64_t *account, enum gmt_overhead kind, uint64_t bytes)
{
    uint64_t held = *account, given;
    do
        given = bytes < held ? bytes : held;
    while (!atomic_compare_exchange_weak(account, &held, held - given));
    call_overhead(call, 0, (struct overhead){kind, -(int64_t)given, .estimated = kind == GMT_OVERHEAD_HEAP});
}

uint64_t cuda_charge_buffers(struct call *call, uint64_t bytes, const char *name)
{
    struct known_context *context = known_context(call->owner);
    uint64_t found = 0;
    for (size_t i = COUNT(context->promised); context && i--;)
        if (context->promised[i] && context->promised[i] <= bytes - found)
            found += atomic_exchange(&context->promised[i], 0);
    if (found)
        context->heap_bytes += found;
    call_overhead(call, 0,
                  (struct overhead){GMT_OVERHEAD_HEAP, (int64_t)found, .name = name, .estimated = true});
    return found;
}

static int set_stack(struct call *call, struct known_context *context, size_t value)
{
    size_t before, after;
    bool has_limit = cuda_stack_limit(call, &before);
    struct gauge gauge = gauge_open(call);
    gauge.may_fall = true;
    int status = REAL(call, cuCtxSetLimit)(CU_LIMIT_STACK_SIZE, value);
    uint64_t rise;
    if (!gauge_close(&gauge, &rise))
        rise = UINT64_MAX;
    if (status == CUDA_ERROR_OUT_OF_MEMORY) {
        uint64_t wanted = has_limit && value > before ? cuda_stack_cost(call, value - before) : 0;
        return call_overhead(call, status,
                             (struct overhead){GMT_OVERHEAD_LOCAL_MEMORY, .size = (int64_t)wanted});
    }
    if (status || !has_limit || !cuda_stack_limit(call, &after))
        return status;
    if (after >= before) {
        cuda_charge_stacks(call, before, after, rise, NULL);
        gauge_report(&gauge);
        return status;
    }
    uint64_t floor = larger(after, first_stack(context, before));
    context->stack = after;
    refund(call, &context->local_bytes, GMT_OVERHEAD_LOCAL_MEMORY,
           before > floor ? cuda_stack_cost(call, before - floor) : 0);
    facts_forget_context(call->owner); // A kernel that has been seen can now make them grow again.
    return status;
}

static int set_limit(struct call *call, CUlimit limit, size_t value)
{
    struct known_context *context = call->silent ? NULL : known_context(call->owner);
    if (!context)
        return REAL(call, cuCtxSetLimit)(limit, value);
    if (limit == CU_LIMIT_STACK_SIZE)
        return set_stack(call, context, value);

    struct gauge gauge = gauge_open(call);
    gauge.may_fall = true;
    int status = REAL(call, cuCtxSetLimit)(limit, value);
    if (limit != CU_LIMIT_PRINTF_FIFO_SIZE && limit != CU_LIMIT_MALLOC_HEAP_SIZE)
        return gauge_charge(&gauge, status, (struct overhead){.kind = GMT_OVERHEAD_OTHER});
    uint64_t rise;
    gauge_close(&gauge, &rise);
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        return call_overhead(
            call, status,
            (struct overhead){GMT_OVERHEAD_HEAP, .size = value > INT64_MAX ? 0 : (int64_t)value});
    if (status)
        return status;
    context->promised[limit == CU_LIMIT_MALLOC_HEAP_SIZE] = gauge.after == gauge.before ? value : 0;
    context->heap_bytes += rise;
    call_overhead(call, 0, (struct overhead){GMT_OVERHEAD_HEAP, (int64_t)rise, .estimated = true});
    gauge_report(&gauge);
    if (gauge.after < gauge.before)
        refund(call, &context->heap_bytes, GMT_OVERHEAD_HEAP, gauge.before - gauge.after);
    return status;
}

CUDA_DRIVER_LIMIT_HOOKS(DEFINE_HOOK)
