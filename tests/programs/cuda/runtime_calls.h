/*
 * The runtime's allocations and copies, for C and for CUDA C++. Each call is one event, under the runtime's
 * name.
 */
#pragma once

#include <cuda_runtime_api.h>

#include "common.h"

static int device_count;

static char *allocate(size_t size, int device)
{
    void *block;
    CHECK(cudaMalloc(&block, size));
    expect("allocate api=cudaMalloc memory=device device=%d address=%p size=%zu", device, block, size);
    return (char *)block;
}

static void release(void *block)
{
    CHECK(cudaFree(block));
    expect("free api=cudaFree address=%p", block);
}

static void release_pinned(void *block)
{
    CHECK(cudaFreeHost(block));
    expect("free api=cudaFreeHost address=%p", block);
}

static void allocate_each_kind(void)
{
    void *pitched, *managed, *pinned, *empty;
    size_t pitch;
    CHECK(cudaMallocPitch(&pitched, &pitch, 1000, 7));
    expect("allocate api=cudaMallocPitch memory=device device=0 address=%p size=%zu", pitched, pitch * 7);
    CHECK(cudaMallocManaged(&managed, 5000, cudaMemAttachGlobal));
    expect("allocate api=cudaMallocManaged memory=managed device=0 address=%p size=5000", managed);
    CHECK(cudaHostAlloc(&pinned, 3000, cudaHostAllocPortable));
    expect("allocate api=cudaHostAlloc memory=pinned address=%p size=3000", pinned);
    CHECK(cudaMemcpy(managed, pinned, 3000, cudaMemcpyDefault));
    expect("copy api=cudaMemcpy direction=HtoD source_type=pinned destination_type=managed size=3000");
    release(pitched);
    release(managed);
    release_pinned(pinned);

    CHECK(cudaMalloc(&empty, 0)); // Neither this nor its free is an event.
    CHECK(cudaFree(empty));
}

static void copy(void *to, const void *from, enum cudaMemcpyKind kind, const char *direction)
{
    CHECK(cudaMemcpy(to, from, BYTES, kind));
    expect(
        "copy api=cudaMemcpy direction=%s source=%p destination=%p size=%d async=false stream=" NULL_STREAM,
        direction, from, to, BYTES);
}

static void copy_synchronously(void)
{
    static char sent[BYTES], between[BYTES], received[BYTES];
    char *first = allocate(BYTES, 0), *second = allocate(BYTES, 0);
    fill_pattern(sent);
    copy(first, sent, cudaMemcpyHostToDevice, "HtoD");
    copy(second, first, cudaMemcpyDeviceToDevice, "DtoD");
    copy(between, second, cudaMemcpyDeviceToHost, "DtoH");
    copy(received, between, cudaMemcpyHostToHost, "HtoH");
    REQUIRE(memcmp(sent, received, BYTES) == 0);
    copy(first, sent, cudaMemcpyDefault, "HtoD");
    copy(received, first, cudaMemcpyDefault, "DtoH");
    release(first);
    release(second);
}

static void copy_asynchronously(void)
{
    void *pinned;
    cudaStream_t stream;
    char *block = allocate(BYTES, 0);
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMallocHost(&pinned, BYTES));
    expect("allocate api=cudaMallocHost memory=pinned address=%p size=%d", pinned, BYTES);

    CHECK(cudaMemcpyAsync(block, pinned, BYTES, cudaMemcpyHostToDevice, stream));
    expect("copy api=cudaMemcpyAsync direction=HtoD source_type=pinned async=true stream=%p", (void *)stream);
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpyAsync(pinned, block, BYTES, cudaMemcpyDefault, 0));
    expect("copy api=cudaMemcpyAsync direction=DtoH destination_type=pinned async=true stream=" NULL_STREAM);
    CHECK(cudaStreamSynchronize(0));

    CHECK(cudaStreamDestroy(stream));
    release_pinned(pinned);
    release(block);
}

static void fail_calls(void)
{
    static char bytes[BYTES];
    void *block;
    CHECK_STATUS(cudaMalloc(&block, too_much), cudaErrorMemoryAllocation);
    expect("allocate api=cudaMalloc size=%zu", too_much);
    block = allocate(BYTES, 0);
    CHECK_STATUS(cudaGetLastError(), cudaErrorMemoryAllocation);
    CHECK(cudaGetLastError());

    // The runtime refuses this one by itself, so no driver call lies beneath it.
    CHECK_STATUS(cudaMemcpy(block, bytes, BYTES, (enum cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
    expect("copy api=cudaMemcpy size=%d", BYTES);
    release(block);
    CHECK_STATUS(cudaFree(block), cudaErrorInvalidValue);
    expect("free api=cudaFree address=%p", block);
    CHECK_STATUS(cudaGetLastError(), cudaErrorInvalidValue);
}

static void *allocate_on_thread(void *number)
{
    int index = *(int *)number, device = index % device_count;
    CHECK(cudaSetDevice(device));
    for (size_t round = 1; round <= ROUNDS; round++)
        release(allocate((round << 18) + (size_t)index, device));
    return NULL;
}

static void make_runtime_calls(void)
{
    CHECK(cudaGetDeviceCount(&device_count));
    device_count = device_count < 2 ? 1 : 2;
    allocate_each_kind();
    copy_synchronously();
    copy_asynchronously();
    fail_calls();
    on_threads(allocate_on_thread);
}
