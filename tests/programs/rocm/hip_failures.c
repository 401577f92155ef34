// Calls that fail are events too, and the error that each leaves for hipGetLastError must still be there.
#include "hip_buffers.h"

#define TOO_MUCH ((size_t)1 << 46)

static void require_last_error(hipError_t error)
{
    CHECK_STATUS(HIP(hipPeekAtLastError)(), error);
    CHECK_STATUS(HIP(hipGetLastError)(), error);
    CHECK(HIP(hipGetLastError)());
}

static void fail_to_allocate(void)
{
    void *block;
    CHECK_STATUS(HIP(hipMalloc)(&block, TOO_MUCH), hipErrorOutOfMemory);
    expect("allocate api=hipMalloc memory=device device=0 size=%zu", TOO_MUCH);
    require_last_error(hipErrorOutOfMemory);

    CHECK_STATUS(HIP(hipHostMalloc)(&block, TOO_MUCH, hipHostMallocDefault), hipErrorOutOfMemory);
    expect("allocate api=hipHostMalloc memory=pinned size=%zu", TOO_MUCH);
    require_last_error(hipErrorOutOfMemory);

    CHECK_STATUS(HIP(hipMalloc)(NULL, 4096), hipErrorInvalidValue);
    expect("allocate api=hipMalloc size=4096");
    require_last_error(hipErrorInvalidValue);

    // The pitch is never known, so neither is the size.
    CHECK_STATUS(HIP(hipMallocPitch)(NULL, NULL, 1024, 4), hipErrorInvalidValue);
    expect("allocate api=hipMallocPitch");
    require_last_error(hipErrorInvalidValue);
}

static void fail_to_free_and_copy(void)
{
    char host[64] = {0};
    struct buffer block = allocate_device(0, 4096);
    require_last_error(hipSuccess);

    CHECK_STATUS(HIP(hipFree)(host), hipErrorInvalidValue);
    expect("free api=hipFree address=%p", (void *)host);
    require_last_error(hipErrorInvalidValue);

    CHECK_STATUS(HIP(hipMemcpy)(block.address, NULL, 64, hipMemcpyHostToDevice), hipErrorInvalidValue);
    expect("copy api=hipMemcpy destination=%p size=64", block.address);
    require_last_error(hipErrorInvalidValue);

    CHECK(HIP(hipMemcpy)(block.address, host, sizeof host, hipMemcpyHostToDevice));
    expect("copy api=hipMemcpy source=%p destination=%p size=64", (void *)host, block.address);
    require_last_error(hipSuccess);

    free_buffer(block);
    CHECK_STATUS(HIP(hipFree)(block.address), hipErrorInvalidValue);
    expect("free api=hipFree address=%p", block.address);
    require_last_error(hipErrorInvalidValue);
}

// Whether a call that succeeds clears an earlier error depends on the release, so this only prints what it
// finds.
static void succeed_after_failing(void)
{
    CHECK_STATUS(HIP(hipSetDevice)(-1), hipErrorInvalidDevice);
    struct buffer block = allocate_device(0, 4096);
    hipError_t after_allocating = HIP(hipGetLastError)();
    CHECK_STATUS(HIP(hipSetDevice)(-1), hipErrorInvalidDevice);
    free_buffer(block);
    printf("last errors %d %d\n", after_allocating, HIP(hipGetLastError)());
}

int main(int count, char **arguments)
{
    open_door(count, arguments);
    // This also gets the lookups out of the way. The very first event is then a failure.
    require_last_error(hipSuccess);
    fail_to_allocate();
    fail_to_free_and_copy();
    succeed_after_failing();
    return 0;
}
