/*
 * The driver's documented rules for memory, one named case a run. They hold the mock to the vendor's header
 * and manual. The cases that count free bytes need a GPU that nothing else uses.
 */
#include <cuda.h>

#include "cases.h"
#include "common.h"
static const CUmemAllocationProp on_device = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                              .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
static CUcontext context;
static CUstream stream;
static char sent[BYTES], received[BYTES];

static size_t free_bytes(void)
{
    size_t available, total;
    CHECK(cuMemGetInfo(&available, &total));
    return available;
}

static void require_sent_at(CUdeviceptr address)
{
    memset(received, 0, BYTES);
    CHECK(cuMemcpyDtoH(received, address, BYTES));
    REQUIRE(memcmp(sent, received, BYTES) == 0);
}

static void pools(void)
{
    CUmemoryPool pool;
    CUdeviceptr block;
    cuuint64_t used, reserved, keep_all = UINT64_MAX;
    size_t before = free_bytes();
    CHECK(cuDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cuMemAllocAsync(&block, 5 * MIB, stream));
    CHECK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
    CHECK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved));
    REQUIRE(used == 5 * MIB && reserved > used && free_bytes() == before - reserved);
    CHECK(cuMemFreeAsync(block, stream));
    CHECK(cuStreamSynchronize(stream));
    REQUIRE(free_bytes() == before);

    CHECK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_all));
    CHECK(cuMemAllocFromPoolAsync(&block, 5 * MIB, pool, stream));
    CHECK(cuMemFree(block));
    CHECK(cuStreamSynchronize(stream));
    REQUIRE(free_bytes() == before - reserved);
    CHECK(cuMemPoolTrimTo(pool, 0));
    REQUIRE(free_bytes() == before);
    CHECK_STATUS(cuMemPoolDestroy(pool), CUDA_ERROR_INVALID_VALUE);
}

static void virtual_memory(void)
{
    const CUmemAccessDesc access = {on_device.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle, again;
    CUdeviceptr range;
    size_t unit, before = free_bytes();
    CHECK(cuMemGetAllocationGranularity(&unit, &on_device, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    CHECK(cuMemAddressReserve(&range, 2 * unit, 0, 0, 0));
    CHECK(cuMemCreate(&handle, unit, &on_device, 0));
    CHECK(cuMemMap(range, unit, 0, handle, 0));
    CHECK(cuMemMap(range + unit, unit, 0, handle, 0));
    CHECK(cuMemSetAccess(range, 2 * unit, &access, 1));
    CHECK(cuMemRelease(handle));
    REQUIRE(free_bytes() == before - unit);

    CHECK(cuMemcpyHtoD(range, sent, BYTES));
    require_sent_at(range + unit);
    CHECK(cuMemcpyHtoD(range + unit - 100, sent, BYTES));
    require_sent_at(range + unit - 100);

    CHECK(cuMemRetainAllocationHandle(&again, (char *)range + 5));
    CHECK(cuMemUnmap(range, 2 * unit));
    REQUIRE(again == handle && free_bytes() == before - unit);
    CHECK(cuMemRelease(again));
    REQUIRE(free_bytes() == before);
    CHECK(cuMemAddressFree(range, 2 * unit));
}

static void teardown(void)
{
    CUdeviceptr plain, pooled, refused = 1;
    CUmemGenericAllocationHandle handle;
    size_t before = free_bytes();
    CHECK(cuMemAlloc(&plain, 8 * MIB));
    CHECK(cuMemAllocAsync(&pooled, BYTES, stream));
    CHECK(cuMemCreate(&handle, 2 * MIB, &on_device, 0));
    CHECK(cuMemHostRegister(sent, BYTES, 0));
    CHECK_STATUS(cuMemHostRegister(sent + 8, 8, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);

    CHECK(cuDevicePrimaryCtxReset(0));
    CHECK_STATUS(cuMemAlloc(&refused, 64), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    REQUIRE(!refused);
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK_STATUS(cuMemFree(plain), CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(cuMemHostUnregister(sent), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    CHECK(cuMemFree(pooled));
    CHECK(cuMemRelease(handle));
    CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT)); // The reset took the first one with it.
    CHECK(cuCtxSynchronize());
    REQUIRE(free_bytes() == before);
}

static void boxes(void)
{
    // Elements of 4 bytes, 16 by 8 by 4. The host's bytes are taken as rows of 100, 10 to a layer.
    CUarray array;
    CHECK(cuArray3DCreate(&array, &(CUDA_ARRAY3D_DESCRIPTOR){16, 8, 4, CU_AD_FORMAT_UNSIGNED_INT16, 2, 0}));
    CUDA_MEMCPY3D in = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = sent,
                        .srcXInBytes = 4,
                        .srcY = 1,
                        .srcZ = 2,
                        .srcPitch = 100,
                        .srcHeight = 10,
                        .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                        .dstArray = array,
                        .WidthInBytes = 64,
                        .Height = 8,
                        .Depth = 4};
    CHECK(cuMemcpy3D(&in));
    in.dstY = 1;
    CHECK_STATUS(cuMemcpy3D(&in), CUDA_ERROR_INVALID_VALUE);

    CUdeviceptr block;
    CHECK(cuMemAlloc(&block, BYTES));
#if CUDA_VERSION >= 13000
    CUDA_MEMCPY3D_BATCH_OP out = {.src = {CU_MEMCPY_OPERAND_TYPE_ARRAY, {.array = {array, {1, 2, 3}}}},
                                  .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = block}}},
                                  .extent = {2, 2, 1},
                                  .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    CHECK(cuMemcpy3DBatchAsync(1, &out, 0, stream));
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuMemcpy2D(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                      .srcDevice = block,
                                      .srcPitch = 8,
                                      .dstMemoryType = CU_MEMORYTYPE_HOST,
                                      .dstHost = received,
                                      .dstPitch = 50,
                                      .WidthInBytes = 8,
                                      .Height = 2}));
    REQUIRE(memcmp(received, sent + 5308, 8) == 0 && memcmp(received + 50, sent + 5408, 8) == 0);
#endif
    CHECK(cuArrayDestroy(array));

    unsigned words[4];
    CHECK(cuMemsetD8(block, 0, sizeof words));
    CHECK(cuMemsetD32(block, 0x01020304, 3));
    CHECK(cuMemcpyDtoH(words, block, sizeof words));
    REQUIRE(words[0] == 0x01020304 && words[2] == 0x01020304 && words[3] == 0);
}

static void capture(void)
{
    CUdeviceptr source, target, scratch;
    CUgraph graph;
    CUgraphExec executable;
    CHECK(cuMemAlloc(&source, BYTES));
    CHECK(cuMemAlloc(&target, BYTES));
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(cuMemAllocAsync(&scratch, BYTES, stream));
    CHECK(cuMemcpyDtoDAsync(scratch, source, BYTES, stream));
    CHECK(cuMemcpyDtoDAsync(target, scratch, BYTES, stream));
    CHECK(cuMemFreeAsync(scratch, stream));
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    CHECK(cuGraphDestroy(graph));

    // The source is filled only now, so a copy that ran at capture would have moved something else.
    CHECK(cuMemcpyHtoD(source, sent, BYTES));
    CHECK(cuGraphLaunch(executable, stream));
    CHECK(cuGraphLaunch(executable, stream));
    require_sent_at(target);
    CHECK(cuGraphExecDestroy(executable));
}

static void ruined_capture(void)
{
    CUdeviceptr block;
    CUgraph graph;
    CUstreamCaptureStatus status;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_STATUS(cuStreamIsCapturing(NULL, &status), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    CHECK(cuThreadExchangeStreamCaptureMode(&mode));
    CHECK(cuMemAlloc(&block, BYTES));
    CHECK(cuThreadExchangeStreamCaptureMode(&mode));
    CHECK(cuStreamIsCapturing(stream, &status));
    REQUIRE(status == CU_STREAM_CAPTURE_STATUS_ACTIVE);

    CHECK_STATUS(cuMemAlloc(&block, BYTES), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    CHECK_STATUS(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    CHECK(cuMemAlloc(&block, BYTES));
}

static void pool_beside_a_capture(void)
{
    CUdeviceptr block;
    CUgraph graph;
    CUstream other;
    CHECK(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_STATUS(cuMemAllocAsync(&block, BYTES, other), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    CHECK_STATUS(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);

    CHECK(cuMemAllocAsync(&block, BYTES, other));
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_STATUS(cuMemFreeAsync(block, other), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    CHECK_STATUS(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

int main(int count, char **arguments)
{
    static const struct named_case cases[] = {CASE(pools),
                                              CASE(virtual_memory),
                                              CASE(teardown),
                                              CASE(boxes),
                                              CASE(capture),
                                              CASE(ruined_capture),
                                              CASE(pool_beside_a_capture),
                                              {0}};

    fill_pattern(sent);
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    run_case(cases, count, arguments);
    CHECK(cuStreamDestroy(stream));
    return 0;
}
