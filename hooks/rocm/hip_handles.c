/*
 * HIP's handles of virtual memory. Releases differ in whether they obey the location that is asked for, and
 * in whether a retain takes a reference. The HSA calls beneath say where the memory is and when it goes.
 */
#include "hooks/rocm/handles.h"
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

/** What HSA did during one of HIP's calls. */
struct beneath {
    uint64_t handle;
    enum gmt_memory memory;
    const struct device *device;
};

static THREAD_LOCAL struct beneath made;
static THREAD_LOCAL struct call *ending; // The HIP call that is letting go of handles.

static struct handles fronts;     // HIP's handle for each of HSA's.
static struct handles references; // HIP's handle, once for each reference that the trace holds on it.

void hip_saw_handle_made(const struct call *call, uint64_t handle, enum gmt_memory memory)
{
    made = (struct beneath){handle, memory, call->device};
}

// Whatever references the trace still holds were never taken.
void hip_saw_handle_ending(uint64_t handle)
{
    void *front = (void *)handles_take(&fronts, (void *)handle);
    while (handles_take(&references, front)) {
        if (!ending)
            continue;
        ending->flags |= GMT_FLAG_HANDLE;
        call_freeing(ending, (uintptr_t)front);
    }
}

static int opened(struct call *call, int status, uint64_t handle, size_t size, enum gmt_memory memory)
{
    if (handle && !call->silent && handles_add(&fronts, (void *)made.handle, handle))
        handles_add(&references, (void *)handle, 1);
    call->flags |= GMT_FLAG_HANDLE;
    return hip_allocated(call, status, handle, size, memory);
}

static int create_handle(struct call *call, hipMemGenericAllocationHandle_t *handle, size_t size,
                         const hipMemAllocationProp *properties, unsigned long long flags)
{
    made = (struct beneath){0};
    int status = REAL(call, hipMemCreate)(handle, size, properties, flags);
    enum gmt_memory memory = made.memory;
    struct device *device = hip_device_like(hip_of(call), made.device);
    if (device)
        call->device = device;
    else if (properties && memory != GMT_MEMORY_PINNED)
        memory =
            hip_note_location(call, hip_version(call) < HIP_RELEASE(5, 3) ? properties->before_5_3.location
                                                                          : properties->since_5_3.location);
    return opened(call, status, RESULT(status, handle), size, memory);
}

static int import_handle(struct call *call, hipMemGenericAllocationHandle_t *handle, void *shared,
                         hipMemAllocationHandleType type)
{
    made = (struct beneath){0};
    int status = REAL(call, hipMemImportFromShareableHandle)(handle, shared, type);
    call->flags |= GMT_FLAG_IMPORTED | GMT_FLAG_ESTIMATED;
    return opened(call, status, RESULT(status, handle), 0, GMT_MEMORY_DEVICE);
}

// A reference is recorded only where we will see the memory go, and can take it back.
static int retain_handle(struct call *call, hipMemGenericAllocationHandle_t *handle, void *address)
{
    int status = REAL(call, hipMemRetainAllocationHandle)(handle, address);
    void *front = (void *)RESULT(status, handle);
    if (status || (!call->silent && handles_find(&references, front) && handles_add(&references, front, 1)))
        call_retained(call, status, (uintptr_t)address, (uintptr_t)front);
    return status;
}

static int release_handle(struct call *call, hipMemGenericAllocationHandle_t handle)
{
    call->flags |= GMT_FLAG_HANDLE;
    call_freeing(call, (uintptr_t)handle);
    handles_take(&references, handle);
    ending = call;
    int status = REAL(call, hipMemRelease)(handle);
    ending = NULL;
    return status;
}

static int map(struct call *call, void *address, size_t size, size_t offset,
               hipMemGenericAllocationHandle_t handle, unsigned long long flags)
{
    int status = REAL(call, hipMemMap)(address, size, offset, handle, flags);
    return call_mapped(call, status, (uintptr_t)address, size, (uintptr_t)handle);
}

static int unmap(struct call *call, void *address, size_t size)
{
    call_unmapping(call, (uintptr_t)address, size);
    ending = call;
    int status = REAL(call, hipMemUnmap)(address, size);
    ending = NULL;
    return status;
}

HIP_VIRTUAL_HOOKS(DEFINE_HOOK)
