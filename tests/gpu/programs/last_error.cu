/* A failed call is an event, and the program can still read its error afterwards. */
#include "expect.h"
#include "vendor.h"

int main(void)
{
    const size_t too_much = (size_t)1 << 46;
    void *block;
    CHECK_STATUS(GPU(Malloc)(&block, too_much), GPU(ErrorMemoryAllocation));
    expect("allocate api=" API "Malloc size=%zu", too_much);
    CHECK_STATUS(GPU(GetLastError)(), GPU(ErrorMemoryAllocation));
    CHECK(GPU(GetLastError)());
    return 0;
}
