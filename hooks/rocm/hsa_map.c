/* The HSA runtime's virtual memory, locked host memory, and memory that comes from elsewhere. */
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"
#include "hooks/sharing.h"

#define HOOK_LIBRARY hsa_runtime

static int lock(struct call *call, void *host, size_t size, hsa_agent_t *agents, int count, void **alias)
{
    int status = REAL(call, hsa_amd_memory_lock)(host, size, agents, count, alias);
    return rocm_registered(call, status, host, size, (void *)RESULT(status, alias));
}

static int lock_to_pool(struct call *call, void *host, size_t size, hsa_agent_t *agents, int count,
                        hsa_amd_memory_pool_t pool, uint32_t flags, void **alias)
{
    int status = REAL(call, hsa_amd_memory_lock_to_pool)(host, size, agents, count, pool, flags, alias);
    return rocm_registered(call, status, host, size, (void *)RESULT(status, alias));
}

static int unlock(struct call *call, void *host)
{
    rocm_unregistering(call, host);
    return REAL(call, hsa_amd_memory_unlock)(host);
}

static int export_shared(struct call *call, void *address, size_t size, hsa_amd_ipc_memory_t *handle)
{
    int status = REAL(call, hsa_amd_ipc_memory_create)(address, size, handle);
    if (!status)
        call_shared(call, (uintptr_t)address, share_key_of_bytes(handle, sizeof *handle));
    return status;
}

static int attach(struct call *call, const hsa_amd_ipc_memory_t *handle, size_t size, uint32_t count,
                  const hsa_agent_t *agents, void **address)
{
    int status = REAL(call, hsa_amd_ipc_memory_attach)(handle, size, count, agents, address);
    call->flags |= GMT_FLAG_IMPORTED;
    call_allocated(call, status, RESULT(status, address), size, GMT_MEMORY_DEVICE);
    if (!status)
        call_shared(call, RESULT(status, address), share_key_of_bytes(handle, sizeof *handle));
    return status;
}

static int map_graphics(struct call *call, uint32_t count, hsa_agent_t *agents, int descriptor,
                        uint32_t flags, size_t *size, void **address, size_t *metadata_size,
                        const void **metadata)
{
    int status = REAL(call, hsa_amd_interop_map_buffer)(count, agents, descriptor, flags, size, address,
                                                        metadata_size, metadata);
    call->flags |= GMT_FLAG_IMPORTED;
    return call_allocated(call, status, RESULT(status, address), RESULT(status, size), GMT_MEMORY_DEVICE);
}

static int detach(struct call *call, void *address)
{
    call_freeing(call, (uintptr_t)address);
    return REAL(call, hsa_amd_ipc_memory_detach)(address);
}

static uint64_t handle_at(int status, const hsa_amd_vmem_alloc_handle_t *result)
{
    return status || !result ? 0 : result->handle;
}

static int create_handle(struct call *call, hsa_amd_memory_pool_t pool, size_t size, int type, uint64_t flags,
                         hsa_amd_vmem_alloc_handle_t *handle)
{
    enum gmt_memory memory = hsa_note_pool(call, pool.handle);
    int status = REAL(call, hsa_amd_vmem_handle_create)(pool, size, type, flags, handle);
    call->flags |= GMT_FLAG_HANDLE;
    hip_saw_handle_made(call, handle_at(status, handle), memory);
    call_allocated(call, status, handle_at(status, handle), size, memory);
    own_allocated(call, status, handle_at(status, handle), size, memory);
    return status;
}

static int import_handle(struct call *call, int descriptor, hsa_amd_vmem_alloc_handle_t *handle)
{
    int status = REAL(call, hsa_amd_vmem_import_shareable_handle)(descriptor, handle);
    call->flags |= GMT_FLAG_HANDLE | GMT_FLAG_IMPORTED | GMT_FLAG_ESTIMATED;
    hip_saw_handle_made(call, handle_at(status, handle), GMT_MEMORY_DEVICE);
    return call_allocated(call, status, handle_at(status, handle), 0, GMT_MEMORY_DEVICE);
}

static int retain_handle(struct call *call, hsa_amd_vmem_alloc_handle_t *handle, void *address)
{
    int status = REAL(call, hsa_amd_vmem_retain_alloc_handle)(handle, address);
    return call_retained(call, status, (uintptr_t)address, handle_at(status, handle));
}

static int release_handle(struct call *call, hsa_amd_vmem_alloc_handle_t handle)
{
    call->flags |= GMT_FLAG_HANDLE;
    hip_saw_handle_ending(handle.handle);
    own_releasing(call, handle.handle);
    call_freeing(call, handle.handle);
    return REAL(call, hsa_amd_vmem_handle_release)(handle);
}

static int map(struct call *call, void *address, size_t size, size_t offset,
               hsa_amd_vmem_alloc_handle_t handle, uint64_t flags)
{
    int status = REAL(call, hsa_amd_vmem_map)(address, size, offset, handle, flags);
    return call_mapped(call, status, (uintptr_t)address, size, handle.handle);
}

static int unmap(struct call *call, void *address, size_t size)
{
    call_unmapping(call, (uintptr_t)address, size);
    return REAL(call, hsa_amd_vmem_unmap)(address, size);
}

HSA_MAPPING_HOOKS(DEFINE_HOOK)
HSA_VIRTUAL_HOOKS(DEFINE_HOOK)
