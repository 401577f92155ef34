// Every linear copy: synchronous, asynchronous and on the per-thread stream. The bytes are checked on
// arrival.
#include "hip_buffers.h"
#include "pattern.h"

// HIP stages small pageable copies, and locks the program's own pages for large ones.
enum {
    SMALL = 1001,
    LARGE = 4 << 20,
};

static struct buffer outgoing, incoming, pinned, first, second;

static void synchronous(size_t size, unsigned seed)
{
    pattern_write(outgoing.address, size, seed);
    CHECK(HIP(hipMemcpy)(first.address, outgoing.address, size, hipMemcpyHostToDevice));
    expect_copy("hipMemcpy", first, outgoing, size, "hooked=hipMemcpy async=false device=0");
    CHECK(HIP(hipMemcpy)(second.address, first.address, size, hipMemcpyDeviceToDevice));
    expect_copy("hipMemcpy", second, first, size, "async=false device=0");
    CHECK(HIP(hipMemcpy)(pinned.address, second.address, size, hipMemcpyDeviceToHost));
    expect_copy("hipMemcpy", pinned, second, size, "async=false device=0");
    CHECK(HIP(hipMemcpy)(incoming.address, pinned.address, size, hipMemcpyHostToHost));
    expect_copy("hipMemcpy", incoming, pinned, size, "async=false");
    REQUIRE(pattern_holds(incoming.address, size, seed));
}

static void synchronous_by_direction(void)
{
    pattern_write(outgoing.address, SMALL, 3);
    CHECK(HIP(hipMemcpyHtoD)(first.address, outgoing.address, SMALL));
    expect_copy("hipMemcpyHtoD", first, outgoing, SMALL, "async=false");
    CHECK(HIP(hipMemcpyDtoD)(second.address, first.address, SMALL));
    expect_copy("hipMemcpyDtoD", second, first, SMALL, "async=false");
    CHECK(HIP(hipMemcpyDtoH)(incoming.address, second.address, SMALL));
    expect_copy("hipMemcpyDtoH", incoming, second, SMALL, "async=false");
    REQUIRE(pattern_holds(incoming.address, SMALL, 3));
}

static void on_a_stream(void)
{
    hipStream_t stream;
    char queued[64], awaited[64];
    CHECK(HIP(hipStreamCreate)(&stream));
    snprintf(queued, sizeof queued, "async=true stream=%p", (void *)stream);
    snprintf(awaited, sizeof awaited, "async=false stream=%p", (void *)stream);

    pattern_write(pinned.address, LARGE, 4);
    CHECK(HIP(hipMemcpyAsync)(first.address, pinned.address, LARGE, hipMemcpyHostToDevice, stream));
    expect_copy("hipMemcpyAsync", first, pinned, LARGE, queued);
    CHECK(HIP(hipMemcpyWithStream)(incoming.address, first.address, LARGE, hipMemcpyDeviceToHost, stream));
    expect_copy("hipMemcpyWithStream", incoming, first, LARGE, awaited);
    REQUIRE(pattern_holds(incoming.address, LARGE, 4));

    pattern_write(outgoing.address, SMALL, 5);
    CHECK(HIP(hipMemcpyHtoDAsync)(first.address, outgoing.address, SMALL, stream));
    expect_copy("hipMemcpyHtoDAsync", first, outgoing, SMALL, queued);
    CHECK(HIP(hipMemcpyDtoDAsync)(second.address, first.address, SMALL, stream));
    expect_copy("hipMemcpyDtoDAsync", second, first, SMALL, queued);
    CHECK(HIP(hipMemcpyDtoHAsync)(pinned.address, second.address, SMALL, stream));
    expect_copy("hipMemcpyDtoHAsync", pinned, second, SMALL, queued);
    CHECK(HIP(hipStreamSynchronize)(stream));
    REQUIRE(pattern_holds(pinned.address, SMALL, 5));
    CHECK(HIP(hipStreamDestroy)(stream));
}

// A trace calls the legacy default stream 1 and the per-thread one 2.
static void on_the_default_streams(void)
{
    pattern_write(outgoing.address, SMALL, 6);
    CHECK(HIP(hipMemcpy_spt)(first.address, outgoing.address, SMALL, hipMemcpyHostToDevice));
    expect_copy("hipMemcpy_spt", first, outgoing, SMALL, "async=false");
    CHECK(HIP(hipMemcpyAsync_spt)(second.address, first.address, SMALL, hipMemcpyDeviceToDevice, NULL));
    expect_copy("hipMemcpyAsync_spt", second, first, SMALL, "async=true stream=2");
    hipStream_t own = hipStreamPerThread;
    CHECK(HIP(hipMemcpyAsync)(pinned.address, second.address, SMALL, hipMemcpyDeviceToHost, own));
    expect_copy("hipMemcpyAsync", pinned, second, SMALL, "async=true stream=2");
    CHECK(HIP(hipDeviceSynchronize)());
    CHECK(HIP(hipMemcpyAsync)(incoming.address, second.address, SMALL, hipMemcpyDeviceToHost, NULL));
    expect_copy("hipMemcpyAsync", incoming, second, SMALL, "async=true stream=1");
    CHECK(HIP(hipDeviceSynchronize)());
    REQUIRE(pattern_holds(pinned.address, SMALL, 6) && pattern_holds(incoming.address, SMALL, 6));
}

static void with_no_stated_direction(void)
{
    struct buffer managed = {NULL, "managed"};
    struct buffer inside = {(char *)first.address + 4099, "device"};
    CHECK(HIP(hipMallocManaged)(&managed.address, SMALL, hipMemAttachGlobal));
    expect("allocate api=hipMallocManaged memory=managed device=0 address=%p size=%d", managed.address,
           SMALL);

    pattern_write(managed.address, SMALL, 7);
    CHECK(HIP(hipMemcpy)(inside.address, managed.address, SMALL, hipMemcpyDefault));
    expect_copy("hipMemcpy", inside, managed, SMALL, "async=false");
    CHECK(HIP(hipMemcpy)(incoming.address, inside.address, SMALL, hipMemcpyDefault));
    expect_copy("hipMemcpy", incoming, inside, SMALL, "async=false");
    REQUIRE(pattern_holds(incoming.address, SMALL, 7));
    free_buffer(managed);
}

int main(int count, char **arguments)
{
    static char pageable[2][LARGE];
    open_door(count, arguments);
    outgoing = (struct buffer){pageable[0], "pageable"};
    incoming = (struct buffer){pageable[1], "pageable"};
    pinned = allocate_pinned(LARGE);
    first = allocate_device(0, LARGE);
    second = allocate_device(0, LARGE);

    synchronous(SMALL, 1);
    synchronous(LARGE, 2);
    synchronous_by_direction();
    on_a_stream();
    on_the_default_streams();
    with_no_stated_direction();

    free_buffer(first);
    free_buffer(second);
    free_buffer(pinned);
    return 0;
}
