#include "mock/cuda/driver/driver.h"

enum {
    EVENT_PAGE_BYTES = 2 << 20
};

// Events are too small to be given memory one by one.
static uint64_t capacity_for(enum overhead_kind kind, uint64_t bytes)
{
    return kind == OVERHEAD_EVENT ? bytes + -bytes % EVENT_PAGE_BYTES : bytes;
}

CUresult overhead_set(CUcontext context, enum overhead_kind kind, uint64_t bytes)
{
    LOCK_SCOPE();
    uint64_t held = capacity_for(kind, context->overheads[kind]), wanted = capacity_for(kind, bytes);
    if (wanted > held && !mock_gpu_take(device_gpu(context->device), wanted - held))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (wanted < held)
        mock_gpu_give_back(device_gpu(context->device), held - wanted);
    context->overheads[kind] = bytes;
    books_note_overhead(context->device, kind, (long long)(wanted - held));
    return CUDA_SUCCESS;
}

CUresult overhead_take(CUcontext context, enum overhead_kind kind, uint64_t bytes, struct charge *result)
{
    if (bytes) {
        LOCK_SCOPE();
        TRY(overhead_set(context, kind, context->overheads[kind] + bytes));
    }
    *result = (struct charge){context, context->id, bytes, kind};
    return CUDA_SUCCESS;
}

void overhead_return(struct charge *charge)
{
    if (!charge->bytes)
        return;
    LOCK_SCOPE();
    CUcontext context = charge->context;
    if (context->alive && context->id == charge->context_id)
        (void)overhead_set(context, charge->kind, context->overheads[charge->kind] - charge->bytes);
    charge->bytes = 0;
}
