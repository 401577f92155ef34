/* The runtime's calls in a program with device code, which nvcc registers before main. */
#include "runtime_calls.h"

__constant__ int factors[4];
__managed__ int launches;

__global__ void scale(int *numbers)
{
    numbers[threadIdx.x] *= factors[threadIdx.x];
}

int main()
{
    make_runtime_calls();

    const int sent[4] = {2, 3, 5, 7};
    int received[2];
    int *numbers = (int *)allocate(sizeof sent, 0);
    CHECK(cudaMemcpyToSymbol(factors, sent, sizeof sent));
    expect("copy api=cudaMemcpyToSymbol direction=HtoD source=%p size=%zu", sent, sizeof sent);
    CHECK(cudaMemcpyToSymbolAsync(factors, sent, sizeof *sent));
    expect("copy api=cudaMemcpyToSymbolAsync direction=HtoD async=true size=%zu", sizeof *sent);

    scale<<<1, 4>>>(numbers);
    CHECK(cudaGetLastError());
    scale<<<1, 4096>>>(numbers);
    REQUIRE(cudaGetLastError() != cudaSuccess);
    CHECK(cudaDeviceSynchronize());
    launches++;

    CHECK(cudaMemcpyFromSymbolAsync(received, factors, sizeof *received));
    expect("copy api=cudaMemcpyFromSymbolAsync direction=DtoH async=true size=%zu", sizeof *received);
    CHECK(cudaMemcpyFromSymbol(received, factors, sizeof received, 2 * sizeof(int)));
    expect("copy api=cudaMemcpyFromSymbol direction=DtoH destination=%p size=%zu", received, sizeof received);
#ifdef SHARED_RUNTIME // Only then is it known that such a copy names a symbol.
    CHECK(cudaMemcpyToSymbolAsync(factors, sent, sizeof *sent, 0, cudaMemcpyDefault));
    expect("copy api=cudaMemcpyToSymbolAsync direction=HtoD");
    CHECK(cudaMemcpyFromSymbol(received, factors, sizeof received, 2 * sizeof(int), cudaMemcpyDefault));
    expect("copy api=cudaMemcpyFromSymbol direction=DtoH");
#endif
    REQUIRE(received[0] == 5 && received[1] == 7 && launches == 1);
    release(numbers);
    return 0;
}
