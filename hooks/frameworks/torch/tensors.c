/*
 * PyTorch's tensors. Its allocators tell the profiler of every block through two functions of libc10, whether
 * or not one runs. A caching allocator holds its lock meanwhile, so nothing here may wait for Python.
 */
#include "hooks/frameworks/torch/autograd.h"
#include "hooks/frameworks/torch/holds.h"
#include "hooks/frameworks/torch/libtorch.h"
#include "hooks/frameworks/torch/profiled.h"
#include "hooks/frameworks/torch/ranges.h"
#include "hooks/frameworks/torch/survey.h"

#define REPORT_USAGE "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"
#define REPORT_FAILURE "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE"
// Before PyTorch 2.0, the totals were signed.
#define OLD_REPORT_USAGE "_ZN3c1027reportMemoryUsageToProfilerEPvlllNS_6DeviceE"
#define OLD_REPORT_FAILURE "_ZN3c1027reportOutOfMemoryToProfilerElllNS_6DeviceE"
#define IS_PROFILING "_ZN3c1022memoryProfilingEnabledEv"

#define STATUS_OUT_OF_MEMORY 2

enum {
    TORCH_CPU = 0,
    TORCH_CUDA = 1, // ROCm builds use it too.
    TORCH_HIP = 6,
};

struct torch_device {
    int8_t type, index;
};

typedef void usage_report(void *block, int64_t size, size_t allocated, size_t reserved,
                          struct torch_device device);
typedef void failure_report(int64_t size, size_t allocated, size_t reserved, struct torch_device device);

EXPORT bool is_profiling(void) __asm__(IS_PROFILING);

static struct library c10 = {
    .prefix = "libc10.so",
    .only_annotates = true,
    .only_reports = true,
    .per_caller = true,
    .queries = (const char *const[]){NULL},
};
LIST_HOOK(profiling_hook, IS_PROFILING, c10, 0, is_profiling);

static struct name allocate_name = {.text = "torch.allocate"}, free_name = {.text = "torch.free"};

/** The host allocator asks whether a profiler runs just before each report. This is the true answer. */
static THREAD_LOCAL enum {
    NOT_ASKED,
    PROFILER_OFF,
    PROFILER_ON
} true_answer;

/**
 * Open @call for a block on @device. Returns GMT_MEMORY_UNKNOWN, and opens nothing, if that is not recorded.
 */
static enum gmt_memory begin(struct call *call, struct name *api, struct torch_device device, void *caller,
                             void *frame)
{
    bool on_gpu = device.type == TORCH_CUDA || device.type == TORCH_HIP;
    if (!on_gpu && !(device.type == TORCH_CPU && recorder_wants_host()))
        return GMT_MEMORY_UNKNOWN;
    torch_follow_places();
    call_begin_report(call, api, caller, frame);
    call->flags = GMT_FLAG_INNER;
    if (on_gpu)
        call->device = device_numbered(device.index);
    call_start_clock(call);
    return on_gpu ? GMT_MEMORY_DEVICE : GMT_MEMORY_HOST;
}

/**
 * Whether the profiler would have heard of this block without us. If so, @allocated is the total it was told.
 */
static bool profiler_hears(void *block, int64_t size, struct torch_device device, size_t *allocated)
{
    if (device.type != TORCH_CPU || true_answer == NOT_ASKED)
        return true;
    bool profiling = true_answer == PROFILER_ON;
    true_answer = NOT_ASKED;
    return torch_profiled_follow((uintptr_t)block, size, profiling, allocated);
}

static void follow_block(uint64_t address, int64_t size)
{
    autograd_see_block(address, size);
    ranges_see_block(size);
    if (size < 0)
        claim_forget(address);
}

static void report_usage(struct hook *hook, void *caller, void *frame, void *block, int64_t size,
                         size_t allocated, size_t reserved, struct torch_device device)
{
    usage_report *real = hook_route(hook, caller).real;

    struct call call;
    enum gmt_memory memory = begin(&call, size < 0 ? &free_name : &allocate_name, device, caller, frame);
    if (memory) {
        follow_block((uintptr_t)block, size);
        if (memory == GMT_MEMORY_DEVICE)
            holds_see_report(&call, (uintptr_t)block, size);
        if (size < 0)
            call_freeing(&call, (uintptr_t)block);
        else if (size > 0)
            call_allocated(&call, 0, (uintptr_t)block, (uint64_t)size, memory);
        call_end(&call, 0);
    }
    if (profiler_hears(block, size, device, &allocated) && real)
        real(block, size, allocated, reserved, device);
}

static void report_failure(struct hook *hook, void *caller, void *frame, int64_t size, size_t allocated,
                           size_t reserved, struct torch_device device)
{
    failure_report *real = hook_route(hook, caller).real;

    struct call call;
    enum gmt_memory memory = begin(&call, &allocate_name, device, caller, frame);
    if (memory == GMT_MEMORY_DEVICE)
        holds_see_report(&call, 0, size);
    if (memory)
        call_end(&call, call_allocated(&call, STATUS_OUT_OF_MEMORY, 0, (uint64_t)size, memory));
    if (profiler_hears(NULL, 0, device, &allocated) && real)
        real(size, allocated, reserved, device);
}

// The empty statement keeps the frame, from which the stack is found, by ruling out a tail call.
#define DEFINE_REPORT(name, symbol, type, body, parameters, ...)                                  \
    EXPORT type name __asm__(symbol);                                                             \
    LIST_HOOK(name##_hook, symbol, c10, 0, name);                                                 \
    void name parameters                                                                          \
    {                                                                                             \
        body(&name##_hook, __builtin_return_address(0), __builtin_frame_address(0), __VA_ARGS__); \
        __asm__ volatile("");                                                                     \
    }
#define DEFINE_REPORTS(age, usage_symbol, failure_symbol)                                                  \
    DEFINE_REPORT(                                                                                         \
        age##_usage, usage_symbol, usage_report, report_usage,                                             \
        (void *block, int64_t size, size_t allocated, size_t reserved, struct torch_device device), block, \
        size, allocated, reserved, device)                                                                 \
    DEFINE_REPORT(age##_failure, failure_symbol, failure_report, report_failure,                           \
                  (int64_t size, size_t allocated, size_t reserved, struct torch_device device), size,     \
                  allocated, reserved, device)

DEFINE_REPORTS(current, REPORT_USAGE, REPORT_FAILURE)
DEFINE_REPORTS(old, OLD_REPORT_USAGE, OLD_REPORT_FAILURE)

/** The host allocator reports only while this is true. */
bool is_profiling(void)
{
    __typeof__(&is_profiling) real = hook_route(&profiling_hook, __builtin_return_address(0)).real;
    bool profiling = real && real();
    if (!recorder_wants_host())
        return profiling;
    true_answer = profiling ? PROFILER_ON : PROFILER_OFF;
    return true;
}
