// Every plain, pitched, managed and pinned way to allocate, and every way to free.
#include "hip_door.h"

// Programs still call the deprecated ones.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void free_block(void *block)
{
    CHECK(HIP(hipFree)(block));
    expect("free api=hipFree hooked=hipFree address=%p", block);
}

static void plain(void)
{
    void *block, *flagged;
    CHECK(HIP(hipMalloc)(&block, 12288));
    expect("allocate api=hipMalloc hooked=hipMalloc memory=device device=0 address=%p size=12288", block);
    CHECK(HIP(hipExtMallocWithFlags)(&flagged, 1000, hipDeviceMallocDefault));
    expect("allocate api=hipExtMallocWithFlags memory=device device=0 address=%p size=1000", flagged);
    free_block(block);
    free_block(flagged);
}

static void pitched(void)
{
    void *rows, *more_rows;
    size_t pitch;
    CHECK(HIP(hipMallocPitch)(&rows, &pitch, 1000, 10));
    REQUIRE(pitch > 1000);
    expect("allocate api=hipMallocPitch memory=device device=0 address=%p size=%zu", rows, pitch * 10);

    // HIP 5.2 passes this one on to its own export of hipMallocPitch.
    CHECK(HIP(hipMemAllocPitch)(&more_rows, &pitch, 300, 7, 4));
    expect("allocate api=hipMemAllocPitch memory=device device=0 address=%p size=%zu", more_rows, pitch * 7);

    hipPitchedPtr box;
    hipExtent extent = {100, 5, 3};
    CHECK(HIP(hipMalloc3D)(&box, extent));
    expect("allocate api=hipMalloc3D memory=device device=0 address=%p size=%zu", box.ptr, box.pitch * 5 * 3);

    free_block(rows);
    free_block(more_rows);
    free_block(box.ptr);
}

static void managed(void)
{
    void *block;
    CHECK(HIP(hipMallocManaged)(&block, 70000, hipMemAttachGlobal));
    expect("allocate api=hipMallocManaged memory=managed device=0 address=%p size=70000", block);
    memset(block, 1, 70000);
    free_block(block);
}

static void pinned(void)
{
    void *blocks[4];
    CHECK(HIP(hipHostMalloc)(&blocks[0], 5000, hipHostMallocDefault));
    expect("allocate api=hipHostMalloc memory=pinned address=%p size=5000", blocks[0]);
    CHECK(HIP(hipHostAlloc)(&blocks[1], 5001, hipHostMallocDefault));
    expect("allocate api=hipHostAlloc memory=pinned address=%p size=5001", blocks[1]);
    CHECK(HIP(hipMallocHost)(&blocks[2], 5002));
    expect("allocate api=hipMallocHost memory=pinned address=%p size=5002", blocks[2]);
    CHECK(HIP(hipMemAllocHost)(&blocks[3], 5003));
    expect("allocate api=hipMemAllocHost memory=pinned address=%p size=5003", blocks[3]);

    CHECK(HIP(hipHostFree)(blocks[0]));
    expect("free api=hipHostFree address=%p", blocks[0]);
    CHECK(HIP(hipFreeHost)(blocks[1]));
    expect("free api=hipFreeHost address=%p", blocks[1]);
    // hipFree takes pinned memory too.
    free_block(blocks[2]);
    free_block(blocks[3]);
}

static void no_events(void)
{
    void *nothing = &nothing;
    CHECK(HIP(hipMalloc)(&nothing, 0));
    REQUIRE(nothing == NULL);
    size_t pitch = 512; // HIP leaves it alone when there are no columns
    CHECK(HIP(hipMallocPitch)(&nothing, &pitch, 0, 10));
    REQUIRE(nothing == NULL);
    CHECK(HIP(hipFree)(NULL));
    CHECK(HIP(hipHostFree)(NULL));
}

static void leak(void)
{
    void *block;
    CHECK(HIP(hipMalloc)(&block, 777));
    expect("allocate api=hipMalloc memory=device device=0 address=%p size=777", block);
}

int main(int count, char **arguments)
{
    open_door(count, arguments);
    plain();
    pitched();
    managed();
    pinned();
    no_events();
    leak();
    return 0;
}
