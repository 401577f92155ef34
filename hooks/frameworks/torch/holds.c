/*
 * Two sources. The allocator gets each stream's handle from an exported function, and the driver knows which
 * streams are being captured: that gives streams and graphs on any build. The tracker adds the rest.
 */
#include "hooks/frameworks/torch/holds.h"

#include "hooks/cuda/capture.h"
#include "hooks/frameworks/torch/tracker.h"
#include "hooks/route.h"
#include "preload/framework.h"

#define STREAM_HANDLE "_ZNK3c104cuda10CUDAStream6streamEv"
#define UNREAD \
    "the streams and private pools of this build of PyTorch, such as ROCm's; they show as free cache"

EXPORT void *stream_handle(const void *stream) __asm__(STREAM_HANDLE);

static struct library c10_cuda = {
    .prefix = "libc10_cuda.so",
    .only_annotates = true,
    .only_reports = true,
    .per_caller = true,
    .queries = (const char *const[]){NULL},
};
LIST_HOOK(stream_hook, STREAM_HANDLE, c10_cuda, 0, stream_handle);

void *stream_handle(const void *stream)
{
    void *caller = __builtin_return_address(0);
    struct route route = hook_route(&stream_hook, caller);
    void *handle = route.real ? ((__typeof__(&stream_handle))route.real)(stream) : NULL;
    // Every launch of a kernel comes here too, from other libraries.
    if (route.instance && span_holds(route.instance->span, (uintptr_t)caller))
        tracker_see_stream(route.instance, (uintptr_t)caller, (uintptr_t)handle);
    return handle;
}

/** The default stream is the usual one, and so is 0. */
static uint64_t stream_of(const struct tracker_entry *entry)
{
    return entry ? entry->stream : tracker_last_stream == STREAM_LEGACY ? 0 : tracker_last_stream;
}

void holds_see_report(struct call *call, uint64_t address, int64_t size)
{
    if (!size || !framework_epoch())
        return;
    KEEP_ERRNO;
    if (!library_holds(&c10_cuda, call->caller)) {
        static _Atomic bool has_noted;
        if (!has_noted && !atomic_exchange(&has_noted, true))
            recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD);
        return;
    }
    const struct tracker_entry *entry = tracker_take(address, size);
    if (size < 0) {
        if (entry && entry->action == TRACKER_FREE_REQUESTED)
            recorder_wait(call, address, tracker_last_stream);
        return;
    }
    if (entry && address) // For a block, the field holds how much of it was not asked for.
        call->pool = (uint64_t)size - entry->size;
    // A segment is made for the block that is reported next.
    if (!recorder_take_new_memory() && address)
        return;
    uint64_t stream = stream_of(entry);
    uint64_t pool = tracker_pool(entry, cuda_stream_is_capturing(stream));
    if (!address) {
        call->stream = stream;
        call->pool = pool;
    } else if (stream || pool) {
        recorder_hold(call, address, (uint64_t)size, stream, pool);
    }
}
