/* A kernel's launch makes no event, and its result comes back intact. Only real hardware computes it. */
#include "expect.h"
#include "vendor.h"

enum {
    COUNT = 256
};

__global__ void square(int *numbers)
{
    numbers[threadIdx.x] *= numbers[threadIdx.x];
}

int main(void)
{
    int numbers[COUNT], *block;
    for (int index = 0; index < COUNT; index++)
        numbers[index] = index;

    CHECK(GPU(Malloc)((void **)&block, sizeof numbers));
    expect("allocate api=" API "Malloc memory=device address=%p size=%zu", block, sizeof numbers);
    CHECK(GPU(Memcpy)(block, numbers, sizeof numbers, GPU(MemcpyHostToDevice)));
    expect("copy api=" API "Memcpy direction=HtoD destination=%p size=%zu", block, sizeof numbers);
    square<<<1, COUNT>>>(block);
    CHECK(GPU(GetLastError)());
    CHECK(GPU(Memcpy)(numbers, block, sizeof numbers, GPU(MemcpyDefault)));
    expect("copy api=" API "Memcpy direction=DtoH source=%p size=%zu", block, sizeof numbers);
    CHECK(GPU(Free)(block));
    expect("free api=" API "Free address=%p", block);

    printf("last square %d\n", numbers[COUNT - 1]);
    return 0;
}
