/* Memory that does not simply last from an allocation to a free. Some figures are the mock's own. */
#include <sys/wait.h>

#include "cases.h"
#include "exact_names.h"

#define STEP (32 * MIB) // In which the mock's pools reserve.
#define POOLED "address=%#llx size=%zu pooled=true context=null "

static CUmemoryPool new_pool(CUmemAllocationType type, CUmemLocationType place, int id)
{
    CUmemoryPool pool;
    CHECK(cuMemPoolCreate(&pool, &(CUmemPoolProps){.allocType = type, .location = {place, id}}));
    return pool;
}

static void expect_pool(CUmemoryPool pool, size_t reserved, const char *keys)
{
    expect("pool pool=%p size=%zu %s", (void *)pool, reserved, keys);
}

static void free_async(CUdeviceptr block)
{
    CALL(ASYNC(cuMemFreeAsync), (block, 0), "free", "address=%#llx async=true stream=" NULL_STREAM, block);
}

static void use_pool(CUmemoryPool pool, const char *keys)
{
    CUdeviceptr block;
    CHECK(ASYNC(cuMemAllocFromPoolAsync)(&block, MIB, pool, 0));
    expect_pool(pool, STEP, keys);
    expect("allocate hooked=%s " POOLED "%s", EXPORTED(ASYNC(cuMemAllocFromPoolAsync)), block, MIB, keys);
    free_async(block);
}

/** On GPU 0 the most that is ever reserved at once is 64 MiB, and the most allocated 60 MiB. */
static void pools(void)
{
    CUmemoryPool pool;
    CUdeviceptr block;
    use_primary(0);
    CHECK(cuDeviceGetDefaultMemPool(&pool, 0));
    CHECK(ASYNC(cuMemAllocAsync)(&block, 40 * MIB, 0));
    expect_pool(pool, 2 * STEP, "memory=device device=0");
    expect("allocate hooked=%s " POOLED "device=0", EXPORTED(ASYNC(cuMemAllocAsync)), block, 40 * MIB);
    free_async(block);
    CHECK(cuCtxSynchronize());
    expect_pool(pool, 0, "hooked=cuCtxSynchronize");
    CHECK(cuMemAlloc_v2(&block, 60 * MIB));
    expect("allocate address=%#llx pooled=false", block);
    release(block);

    CUevent event;
    CHECK(cuEventCreate(&event, 0));
    use_pool(pool, "memory=device device=0");
    CHECK(cuEventRecord(event, 0));
    CHECK(cuEventSynchronize(event));
    expect_pool(pool, 0, "hooked=cuEventSynchronize");
    use_pool(pool, "memory=device device=0");
    CHECK(ASYNC(cuStreamSynchronize)(0));
    expect_pool(pool, 0, "");
    use_pool(pool, "memory=device device=0");
    CHECK(cuCtxSynchronize_v2(NULL));
    expect_pool(pool, 0, "hooked=cuCtxSynchronize_v2");

    use_pool(pool, "memory=device device=0");
    CHECK(cuMemPoolTrimTo(pool, 0));
    expect_pool(pool, 0, "hooked=cuMemPoolTrimTo");

    const CUmemAllocationType pinned = CU_MEM_ALLOCATION_TYPE_PINNED;
    CUmemoryPool others[] = {new_pool(pinned, CU_MEM_LOCATION_TYPE_DEVICE, 1),
                             new_pool(pinned, CU_MEM_LOCATION_TYPE_HOST, 0),
                             new_pool(CU_MEM_ALLOCATION_TYPE_MANAGED, CU_MEM_LOCATION_TYPE_DEVICE, 1)};
    const char *keys[] = {"memory=device device=1", "memory=pinned", "memory=managed device=1"};
    for (int index = 0; index < 3; index++) {
        use_pool(others[index], keys[index]);
        CHECK(cuMemPoolDestroy(others[index]));
        expect_pool(others[index], 0, "hooked=cuMemPoolDestroy");
    }
}

static CUmemGenericAllocationHandle create(size_t size, CUmemLocationType place, int id, const char *keys)
{
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {place, id}};
    CALL(cuMemCreate, (&handle, size, &properties, 0), "allocate", "handle=%#llx size=%zu context=null %s",
         handle, size, keys);
    return handle;
}

static void release_handle(CUmemGenericAllocationHandle handle)
{
    CALL(cuMemRelease, (handle), "free", "handle=%#llx", handle);
}

/** GPU 1 ends with the 4 MiB that were retained. No context is needed. */
static void virtual_memory(void)
{
    CUdeviceptr range;
    CUmemGenericAllocationHandle retained;
    CHECK(cuInit(0));
    CHECK(cuMemAddressReserve(&range, 8 * MIB, 0, 0, 0));
    for (size_t part = 1; part <= 2; part++) {
        size_t size = part * 2 * MIB;
        CUdeviceptr at = range + size - 2 * MIB;
        CUmemGenericAllocationHandle handle =
            create(size, CU_MEM_LOCATION_TYPE_DEVICE, 1, "memory=device device=1");
        CALL(cuMemMap, (at, size, 0, handle, 0), "map", "address=%#llx size=%zu handle=%#llx", at, size,
             handle);
        release_handle(handle);
    }
    CALL(cuMemRetainAllocationHandle, (&retained, (void *)(range + 3 * MIB)), "retain", "handle=%#llx",
         retained);
    CALL(cuMemUnmap, (range, 6 * MIB), "unmap", "address=%#llx size=%zu", range, 6 * MIB);
    release_handle(create(2 * MIB, CU_MEM_LOCATION_TYPE_HOST_NUMA, 0, "memory=pinned"));
}

#define CONTEXT "context=%p device=%d"

/** Nothing is live at the end, and no more than two blocks ever are. */
static void contexts(void)
{
    CUcontext context, again;
    CHECK(cuInit(0));
    CALL(cuCtxCreate_v2, (&context, 0, 1), "context", CONTEXT, (void *)context, 1);
    allocate(MIB);
    CALL(cuCtxDestroy, (context), "teardown", CONTEXT, (void *)context, 1);
    CALL(cuCtxCreate_v3, (&context, NULL, 0, 0, 0), "context", CONTEXT, (void *)context, 0);
    allocate(MIB);
    CHECK(cuCtxPopCurrent_v2(NULL));
    CALL(cuCtxDestroy_v2, (context), "teardown", "context=%p", (void *)context);
    CALL(cuCtxCreate_v4, (&context, NULL, 0, 0), "context", CONTEXT, (void *)context, 0);
    CHECK(cuCtxAttach(&again, 0));
    allocate(MIB);
    CHECK(cuCtxDetach(context));
    allocate(MIB);
    CALL(cuCtxDetach, (context), "teardown", CONTEXT, (void *)context, 0);

    CUresult (*const ends[])(CUdevice) = {cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2,
                                          cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2};
    for (int index = 0; index < 4; index++) {
        CALL(cuDevicePrimaryCtxRetain, (&context, 1), "context", CONTEXT, (void *)context, 1);
        use_primary(1);
        allocate(MIB);
        CHECK(cuDevicePrimaryCtxRelease_v2(1));
        CHECK(cuCtxSetCurrent(NULL));
        CHECK(ends[index](1));
        expect("teardown " CONTEXT, (void *)context, 1);
    }
    CHECK(cuDevicePrimaryCtxReset_v2(0)); // It was never active.
}

#define IMPORTED "address=%#llx size=%d imported=true"

static void open_in_child(CUipcMemHandle handle, CUmemPoolPtrExportData share, int descriptor)
{
    CUdeviceptr block;
    CUmemGenericAllocationHandle physical;
    CALL(cuIpcOpenMemHandle, (&block, handle, 1), "allocate", IMPORTED, block, BYTES);
    CALL(cuIpcOpenMemHandle_v2, (&block, handle, 1), "allocate", IMPORTED, block, BYTES);
    for (int round = 0; round < 2; round++)
        CALL(cuIpcCloseMemHandle, (block), "free", IMPORTED, block, BYTES);
    CUmemoryPool pool = new_pool(CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_LOCATION_TYPE_DEVICE, 0);
    CALL(cuMemPoolImportPointer, (&block, pool, &share), "allocate", IMPORTED, block, 4096);
    free_async(block);
    CALL(cuMemImportFromShareableHandle,
         (&physical, (void *)(intptr_t)descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR), "allocate",
         "handle=%#llx imported=true device=1", physical);
    release_handle(physical);
}

/** Only the parent's three allocations count. */
static void imports(void)
{
    CUipcMemHandle handle;
    CUmemPoolPtrExportData share;
    CUdeviceptr block;
    int descriptor, status;
    use_primary(0);
    CHECK(cuIpcGetMemHandle(&handle, allocate(BYTES)));
    CALL(ASYNC(cuMemAllocAsync), (&block, 4096, 0), "allocate", "address=%#llx", block);
    CHECK(cuMemPoolExportPointer(&share, block));
    CUmemGenericAllocationHandle physical = create(2 * MIB, CU_MEM_LOCATION_TYPE_DEVICE, 1, "");
    CHECK(cuMemExportToShareableHandle(&descriptor, physical, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
    if (fork() == 0) {
        open_in_child(handle, share, descriptor);
        exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);

    CUexternalMemory memory;
    CUmipmappedArray mipmap;
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC range = {.offset = 512, .size = 7000};
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC shape = {.arrayDesc = {8, 8, 0, CU_AD_FORMAT_FLOAT, 1, 0},
                                                       .numLevels = 1};
    CHECK(cuImportExternalMemory(&memory, &(CUDA_EXTERNAL_MEMORY_HANDLE_DESC){.size = MIB}));
    CALL(cuExternalMemoryGetMappedBuffer, (&block, memory, &range), "allocate", IMPORTED, block, 7000);
    CALL(cuExternalMemoryGetMappedMipmappedArray, (&mipmap, memory, &shape), "allocate",
         "address=%p imported=true array=true", (void *)mipmap);
    CALL(cuMipmappedArrayDestroy, (mipmap), "free", "address=%p", (void *)mipmap);
    CHECK(cuDestroyExternalMemory(memory));
}

static void registration(void)
{
    static char bytes[BYTES];
    use_primary(0);
    CUdeviceptr block = allocate(BYTES);
    CALL(cuMemHostRegister, (bytes, 100, 0), "allocate", "address=%p size=100 registered=true memory=pinned",
         bytes);
    CALL(cuMemHostUnregister, (bytes), "free", "address=%p size=100 registered=true", bytes);
    CALL(SYNC(cuMemcpyHtoD_v2), (block, bytes + 8, 8), "copy", "source_type=%s", "pageable");
    CALL(cuMemHostRegister_v2, (bytes, BYTES, 0), "allocate", "address=%p size=%d registered=true", bytes,
         BYTES);
    CALL(SYNC(cuMemcpyHtoD_v2), (block, bytes + 8, 8), "copy", "source_type=%s", "pinned");
}

/** What is captured counts only once it is launched. The capture survives, also while a pool is asked. */
static void capture(void)
{
    static char bytes[BYTES];
    CUdeviceptr outside, inside;
    CUgraph graph;
    use_primary(0);
    CUstream stream = new_stream(), other = new_stream();
    CHECK(ASYNC(cuStreamBeginCapture_v2)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED; // In no other may a pool allocate meanwhile.
    CHECK(cuThreadExchangeStreamCaptureMode(&mode));
    CALL(ASYNC(cuMemAllocAsync), (&outside, 100, other), "allocate", "address=%#llx captured=false", outside);
    CHECK(cuThreadExchangeStreamCaptureMode(&mode));
    CALL(ASYNC(cuMemAllocAsync), (&inside, BYTES, stream), "allocate", "address=%#llx captured=true", inside);
    CALL(ASYNC(cuMemcpyHtoDAsync_v2), (inside, bytes, BYTES, stream), "copy", "size=%d captured=true", BYTES);
    CALL(ASYNC(cuMemcpyHtoDAsync_v2), (outside, bytes, 10, other), "copy", "size=%d captured=false", 10);
    CALL(ASYNC(cuMemFreeAsync), (inside, stream), "free", "address=%#llx captured=true", inside);
    CHECK(ASYNC(cuStreamEndCapture)(stream, &graph));
    CHECK(cuGraphDestroy(graph));

    CHECK(cuStreamBeginCapture_v2(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CALL(cuMemcpyHtoDAsync_v2_ptsz, (outside, bytes, 20, 0), "copy", "size=%d captured=true", 20);
    CHECK(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph));
    CHECK(cuGraphDestroy(graph));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(pools), CASE(virtual_memory), CASE(contexts), CASE(imports), CASE(registration), CASE(capture),
        {0}};
    return run_case(cases, count, words);
}
