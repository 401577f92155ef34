/* Calls that the driver refuses, and calls whose effects are not recorded. Each prints what it returned. */
#include "cases.h"
#include "exact_names.h"

#define SHOW(call) printf("%s %d\n", #call, (int)(call))

/** @unreadable stands for every pointer that the driver does not follow in the given state. */
static void pass_nonsense(void *unreadable)
{
    CUdeviceptr block;
    CUstream stream = CU_STREAM_LEGACY; // No batch may use it.
    SHOW(cuArrayCreate_v2(NULL, NULL));
    SHOW(cuArray3DCreate_v2(NULL, unreadable));
    SHOW(cuMipmappedArrayCreate(NULL, unreadable, ~0u));
    SHOW(cuArrayDestroy(NULL));
    SHOW(cuMemCreate(unreadable, 1, unreadable, 0));
    SHOW(cuMemRetainAllocationHandle(unreadable, NULL));
    SHOW(cuMemImportFromShareableHandle(unreadable, NULL, 0));
    SHOW(cuMemMap(0, ~(size_t)0, 0, 0, 0));
    SHOW(cuMemUnmap(0, ~(size_t)0));
    SHOW(cuMemRelease(0));
    SHOW(ASYNC(cuMemAllocAsync)(NULL, 1, 0));
    SHOW(ASYNC(cuMemAllocFromPoolAsync)(&block, 1, NULL, 0));
    SHOW(cuMemPoolTrimTo(NULL, 0));
    SHOW(cuMemPoolDestroy(NULL));
    SHOW(cuMemPoolImportPointer(unreadable, NULL, unreadable));
    SHOW(cuExternalMemoryGetMappedBuffer(unreadable, NULL, unreadable));
    SHOW(cuExternalMemoryGetMappedMipmappedArray(unreadable, NULL, unreadable));
    SHOW(cuIpcOpenMemHandle_v2(NULL, (CUipcMemHandle){{0}}, 0));
    SHOW(cuMemHostRegister_v2(NULL, 1, 0));
    SHOW(SYNC(cuMemcpy2D_v2)(NULL));
    SHOW(SYNC(cuMemcpy3D_v2)(NULL));
    SHOW(SYNC(cuMemcpy3DPeer)(&(CUDA_MEMCPY3D_PEER){0})); // NVIDIA's own crashes on NULL.
    SHOW(ASYNC(cuMemcpyBatchAsync_v2)(unreadable, unreadable, unreadable, ~(size_t)0, NULL, NULL, 0, stream));
    SHOW(ASYNC(cuMemcpy3DBatchAsync_v2)(~(size_t)0, unreadable, 0, stream));
    SHOW(cuCtxCreate_v2(unreadable, 0, -5));
    SHOW(cuCtxDestroy_v2(NULL));
    SHOW(cuCtxDetach(NULL));
    for (CUdevice device = -1000; device <= 1000; device += 2000) {
        SHOW(cuDevicePrimaryCtxRetain(unreadable, device));
        SHOW(cuDevicePrimaryCtxRelease_v2(device));
        SHOW(cuDevicePrimaryCtxReset_v2(device));
    }
}

static void uninitialized(void)
{
    pass_nonsense((void *)8);
}

static void early(void)
{
    pass_nonsense(NULL);
}

static void invalid(void)
{
    use_primary(0);
    pass_nonsense(NULL);
}

static void unseen(void)
{
    CUdeviceptr block;
    CUmemLocation place = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    use_primary(0);
    CHECK(cuMemAllocManaged(&block, BYTES, CU_MEM_ATTACH_GLOBAL));
    CHECK(ASYNC(cuMemPrefetchAsync)(block, BYTES, 0, 0));
    CHECK(ASYNC(cuMemPrefetchAsync_v2)(block, BYTES, place, 0, 0));
    SHOW(ASYNC(cuMemPrefetchBatchAsync)(NULL, NULL, 0, NULL, NULL, 0, 0, 0));
    SHOW(ASYNC(cuMemDiscardAndPrefetchBatchAsync)(NULL, NULL, 0, NULL, NULL, 0, 0, 0));
    SHOW(ASYNC(cuMemMapArrayAsync)(NULL, 0, 0));
    SHOW(cuGraphAddMemAllocNode(NULL, NULL, NULL, 0, NULL));
    SHOW(cuGraphAddMemFreeNode(NULL, NULL, NULL, 0, 0));
    SHOW(cuGraphAddMemcpyNode(NULL, NULL, NULL, 0, NULL, NULL));
}

static void idle(void)
{
    SHOW(cuInit(0));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {CASE(uninitialized), CASE(early), CASE(invalid),
                                              CASE(unseen),        CASE(idle),  {0}};
    return run_case(cases, count, words);
}
