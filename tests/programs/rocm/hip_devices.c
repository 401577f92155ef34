// Two GPUs: an allocation belongs to the one that was current, whichever is current when it is freed.
#include "hip_buffers.h"
#include "pattern.h"

enum {
    SIZE = 100000,
    TOO_FEW_GPUS = 77, // the exit status that asks for a skip
};

int main(int count, char **arguments)
{
    static char bytes[SIZE];
    struct buffer host = {bytes, "pageable"};
    int gpus, current;
    open_door(count, arguments);
    CHECK(HIP(hipGetDeviceCount)(&gpus));
    if (gpus < 2)
        return TOO_FEW_GPUS;

    CHECK(HIP(hipSetDevice)(1));
    struct buffer far = allocate_device(1, 3 * SIZE);
    pattern_write(bytes, SIZE, 1);
    CHECK(HIP(hipMemcpy)(far.address, bytes, SIZE, hipMemcpyHostToDevice));
    expect_copy("hipMemcpy", far, host, SIZE, "device=1");
    CHECK(HIP(hipGetDevice)(&current));
    REQUIRE(current == 1);

    // HIP 5.2 passes the peer copies on to its own exports of hipMemcpy and hipMemcpyAsync.
    CHECK(HIP(hipSetDevice)(0));
    struct buffer near = allocate_device(0, SIZE);
    struct buffer beyond = {(char *)far.address + SIZE, "device"};
    CHECK(HIP(hipMemcpyPeer)(near.address, 0, far.address, 1, SIZE));
    expect_copy("hipMemcpyPeer", near, far, SIZE, "async=false");
    CHECK(HIP(hipMemcpyPeerAsync)(beyond.address, 1, near.address, 0, SIZE, NULL));
    expect_copy("hipMemcpyPeerAsync", beyond, near, SIZE, "async=true");
    CHECK(HIP(hipDeviceSynchronize)());

    memset(bytes, 0, SIZE);
    CHECK(HIP(hipMemcpy)(bytes, beyond.address, SIZE, hipMemcpyDeviceToHost));
    expect_copy("hipMemcpy", host, beyond, SIZE, "");
    REQUIRE(pattern_holds(bytes, SIZE, 1));

    free_buffer(far);
    free_buffer(near);
    return 0;
}
