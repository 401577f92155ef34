/*
 * The program behind each door to the driver. Its includer defines DRIVER(name), the function of that name.
 */
#pragma once

#include <cuda.h>

#include "common.h"

static CUcontext contexts[2];
static int device_count;

static CUdeviceptr allocate(size_t size, int device)
{
    CUdeviceptr block;
    CHECK(DRIVER(cuMemAlloc)(&block, size));
    expect("allocate api=cuMemAlloc_v2 memory=device device=%d address=%#llx size=%zu", device, block, size);
    return block;
}

static void release(CUdeviceptr block)
{
    CHECK(DRIVER(cuMemFree)(block));
    expect("free api=cuMemFree_v2 address=%#llx", block);
}

static char *allocate_pinned(void)
{
    void *block;
    CHECK(DRIVER(cuMemAllocHost)(&block, BYTES));
    expect("allocate api=cuMemAllocHost_v2 memory=pinned address=%p size=%d", block, BYTES);
    return block;
}

static void release_pinned(void *block)
{
    CHECK(DRIVER(cuMemFreeHost)(block));
    expect("free api=cuMemFreeHost address=%p", block);
}

static void allocate_each_kind(void)
{
    CUdeviceptr pitched, managed;
    size_t pitch;
    void *pinned;
    CHECK(DRIVER(cuMemAllocPitch)(&pitched, &pitch, 1000, 7, 4));
    expect("allocate api=cuMemAllocPitch_v2 memory=device device=0 address=%#llx size=%zu", pitched,
           pitch * 7);
    REQUIRE(pitch > 1000);
    CHECK(DRIVER(cuMemAllocManaged)(&managed, 5000, CU_MEM_ATTACH_GLOBAL));
    expect("allocate api=cuMemAllocManaged memory=managed device=0 address=%#llx size=5000", managed);
    CHECK(DRIVER(cuMemHostAlloc)(&pinned, 3000, CU_MEMHOSTALLOC_PORTABLE));
    expect("allocate api=cuMemHostAlloc memory=pinned address=%p size=3000", pinned);

    CHECK(DRIVER(cuMemcpy)(managed, (CUdeviceptr)pinned, 3000));
    expect("copy api=%s direction=HtoD source_type=pinned destination_type=managed size=3000",
           EXPORTED(cuMemcpy));
    release(pitched);
    release(managed);
    release_pinned(pinned);
}

#define EXPECT_COPY(name, details, from, to, stream)                                                 \
    expect("copy api=%s " details " source=%#llx destination=%#llx size=%d " stream, EXPORTED(name), \
           (CUdeviceptr)(from), (CUdeviceptr)(to), BYTES)
#define BLOCKING "async=false stream=" NULL_STREAM

static void copy_synchronously(void)
{
    static char sent[BYTES], received[BYTES];
    fill_pattern(sent);
    // Copies start inside their blocks, where only the live allocations can tell what the memory is.
    CUdeviceptr block = allocate(4 * BYTES, 0), first = block + BYTES, second = first + BYTES;

    CHECK(DRIVER(cuMemcpyHtoD)(first, sent, BYTES));
    EXPECT_COPY(cuMemcpyHtoD, "direction=HtoD source_type=pageable", sent, first, BLOCKING);
    CHECK(DRIVER(cuMemcpyDtoD)(second, first, BYTES));
    EXPECT_COPY(cuMemcpyDtoD, "direction=DtoD", first, second, BLOCKING);
    CHECK(DRIVER(cuMemcpy)(block, second, BYTES));
    EXPECT_COPY(cuMemcpy, "direction=DtoD source_type=device destination_type=device", second, block,
                BLOCKING);
    CHECK(DRIVER(cuMemcpyDtoH)(received, block, BYTES));
    EXPECT_COPY(cuMemcpyDtoH, "direction=DtoH destination_type=pageable", block, received, BLOCKING);

    REQUIRE(memcmp(sent, received, BYTES) == 0);
    release(block);
}

static void copy_asynchronously(CUstream stream, const char *traced_stream)
{
    char *sent = allocate_pinned(), *received = allocate_pinned();
    CUdeviceptr first = allocate(BYTES, 0), second = allocate(BYTES, 0);
    fill_pattern(sent);
    memset(received, 0, BYTES);

#define EXPECT_ASYNC(name, details, from, to)                                                     \
    expect("copy api=%s " details " source=%#llx destination=%#llx size=%d async=true stream=%s", \
           EXPORTED(name), (CUdeviceptr)(from), (CUdeviceptr)(to), BYTES, traced_stream)
    CHECK(DRIVER(cuMemcpyHtoDAsync)(first, sent, BYTES, stream));
    EXPECT_ASYNC(cuMemcpyHtoDAsync, "direction=HtoD source_type=pinned", sent, first);
    CHECK(DRIVER(cuMemcpyDtoDAsync)(second, first, BYTES, stream));
    EXPECT_ASYNC(cuMemcpyDtoDAsync, "direction=DtoD", first, second);
    CHECK(DRIVER(cuMemcpyDtoHAsync)(received, second, BYTES, stream));
    EXPECT_ASYNC(cuMemcpyDtoHAsync, "direction=DtoH destination_type=pinned", second, received);
    CHECK(DRIVER(cuMemcpyAsync)((CUdeviceptr)sent, first, BYTES, stream));
    EXPECT_ASYNC(cuMemcpyAsync, "direction=DtoH destination_type=pinned", first, sent);
    CHECK(DRIVER(cuStreamSynchronize)(stream));

    REQUIRE(memcmp(sent, received, BYTES) == 0 && received[250] == (char)250);
    release(first);
    release(second);
    release_pinned(sent);
    release_pinned(received);
}

static void copy_on_own_stream(void)
{
    CUstream stream;
    char handle[32];
    CHECK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    snprintf(handle, sizeof handle, "%p", (void *)stream);
    copy_asynchronously(stream, handle);
    CHECK(DRIVER(cuStreamDestroy)(stream));
}

static void fail_calls(void)
{
    static char bytes[BYTES];
    CUdeviceptr block = 0x1234; // A failed call's result is not an address.
    CHECK_STATUS(DRIVER(cuMemAlloc)(&block, too_much), CUDA_ERROR_OUT_OF_MEMORY);
    expect("allocate api=cuMemAlloc_v2 device=0 size=%zu", too_much);
    CHECK_STATUS(DRIVER(cuMemAlloc)(NULL, 64), CUDA_ERROR_INVALID_VALUE);
    expect("allocate api=cuMemAlloc_v2 size=64");

    block = allocate(BYTES / 2, 0);
    CHECK_STATUS(DRIVER(cuMemcpyHtoD)(block, bytes, BYTES), CUDA_ERROR_INVALID_VALUE);
    expect("copy api=%s size=%d", EXPORTED(cuMemcpyHtoD), BYTES);
    release(block);
    CHECK_STATUS(DRIVER(cuMemFree)(block), CUDA_ERROR_INVALID_VALUE);
    expect("free api=cuMemFree_v2 address=%#llx", block);
    CHECK(DRIVER(cuMemFree)(0)); // no event
}

static void *allocate_on_thread(void *number)
{
    int index = *(int *)number, device = index % device_count;
    CHECK(DRIVER(cuCtxSetCurrent)(contexts[device]));
    for (size_t round = 1; round <= ROUNDS; round++)
        release(allocate((round << 18) + (size_t)index, device));
    return NULL;
}

static void copy_between_devices(void)
{
    CUdeviceptr first = allocate(BYTES, 0);
    CHECK(DRIVER(cuCtxPushCurrent)(contexts[1]));
    CUdeviceptr second = allocate(BYTES, 1);
    CHECK(DRIVER(cuMemcpy)(second, first, BYTES));
    EXPECT_COPY(cuMemcpy, "direction=DtoD", first, second, BLOCKING);
    CHECK(DRIVER(cuCtxPopCurrent)(NULL));
    release(second);
    release(first);
}

int main(void)
{
    CHECK(DRIVER(cuInit)(0));
    CHECK(DRIVER(cuDeviceGetCount)(&device_count));
    device_count = device_count < 2 ? 1 : 2;
    for (int ordinal = 0; ordinal < device_count; ordinal++) {
        CUdevice device;
        CHECK(DRIVER(cuDeviceGet)(&device, ordinal));
        CHECK(DRIVER(cuDevicePrimaryCtxRetain)(&contexts[ordinal], device));
    }
    CHECK(DRIVER(cuCtxSetCurrent)(contexts[0]));

    allocate_each_kind();
    copy_synchronously();
    copy_asynchronously(NULL, NULL_STREAM);
    copy_on_own_stream();
    fail_calls();
    on_threads(allocate_on_thread);
    if (device_count == 2)
        copy_between_devices();
    return 0;
}
