#include "hooks/frameworks/pool.h"

#define STATUS_OUT_OF_MEMORY 2

static struct {
    struct name allocating, freeing;
} calls[] = {
    [POOL_CUSTOM] = {{.text = "gpumemtrace_pool_allocate"}, {.text = "gpumemtrace_pool_free"}},
    [POOL_JAX] = {{.text = "jax.allocate"}, {.text = "jax.free"}},
    [POOL_TENSORFLOW] = {{.text = "tensorflow.allocate"}, {.text = "tensorflow.free"}},
    [POOL_CUPY] = {{.text = "cupy.allocate"}, {.text = "cupy.free"}},
};

static bool begin(struct call *call, struct name *api, const struct pool_caller *caller)
{
    if (!recorder_is_recording())
        return false;
    call_begin_report(call, api, caller->address, caller->frame);
    call->flags = GMT_FLAG_INNER;
    return true;
}

void pool_report_block(const struct pool_caller *caller, uint64_t address, uint64_t size, uint64_t requested)
{
    struct call call;
    if (!size || !begin(&call, &calls[caller->kind].allocating, caller))
        return;
    call.pool = requested < size ? size - requested : 0; // What the field means for such a block.
    call_start_clock(&call);
    call_end(&call, call_allocated(&call, 0, address, size, GMT_MEMORY_UNKNOWN));
}

void pool_report_free(const struct pool_caller *caller, uint64_t address)
{
    struct call call;
    if (!begin(&call, &calls[caller->kind].freeing, caller))
        return;
    call_freeing(&call, address);
    call_end(&call, 0);
}

void pool_report_failure(const struct pool_caller *caller, struct pool_failure failure)
{
    struct call call;
    if (!failure.size || !begin(&call, &calls[caller->kind].allocating, caller))
        return;
    call.device = failure.device;
    call.stream = failure.stream;
    call.flags |= failure.is_optional ? GMT_FLAG_OPTIONAL : 0;
    call.flags |= failure.is_limited ? GMT_FLAG_LIMITED : 0;
    call_start_clock(&call);
    call_end(&call, call_allocated(&call, STATUS_OUT_OF_MEMORY, 0, failure.size, failure.memory));
}
