/* Tracing goes on after a device reset, and into the program's exit handlers. */
#include "expect.h"
#include "vendor.h"

static void *block;

static void free_block(void)
{
    CHECK(GPU(Free)(block));
    expect("free api=" API "Free address=%p", block);
}

static void allocate_block(size_t size)
{
    CHECK(GPU(Malloc)(&block, size));
    expect("allocate api=" API "Malloc memory=device device=0 address=%p size=%zu", block, size);
}

int main(void)
{
    allocate_block(4096);
    free_block();
    CHECK(GPU(DeviceReset)());
    allocate_block(8192);
    // Registered after the runtime's own handlers, so it runs before them.
    REQUIRE(atexit(free_block) == 0);
    return 0;
}
