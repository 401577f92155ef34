/*
 * The benchmark's launches of kernels that have been seen:
 *
 *     launches linked|lookup|runtime [COUNT]
 *
 * Prints the CPU nanoseconds that each took in the quickest of many bursts, as the benchmarks' workload does.
 */
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <time.h>

#include "kernels.h"

#define KERNELS 64
#define BURST 16384

static uint64_t thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static int launch_linked(CUkernel kernel)
{
    return (int)LAUNCH(kernel, NULL);
}

static __typeof__(&cuLaunchKernel) looked_up;

static int launch_looked_up(CUkernel kernel)
{
    return (int)looked_up((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

static int launch_in_runtime(CUkernel kernel)
{
    return (int)cudaLaunchKernel(kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1}, NULL, 0, NULL);
}

int main(int count, char **words)
{
    REQUIRE(count >= 2);
    int (*launch)(CUkernel) = strcmp(words[1], "linked") == 0   ? launch_linked
                              : strcmp(words[1], "lookup") == 0 ? launch_looked_up
                                                                : launch_in_runtime;
    long launches = count > 2 ? strtol(words[2], NULL, 10) : 4000000;
    use_primary();
    CHECK(cuGetProcAddress("cuLaunchKernel", (void **)&looked_up, CUDA_VERSION, 0, NULL));
    CUlibrary library = new_library(ptx);
    CUkernel kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++)
        CHECK(launch(kernels[i] = numbered_kernel(library, i)));

    uint64_t least = UINT64_MAX;
    for (long done = 0; done < launches; done += BURST) {
        uint64_t start = thread_time();
        for (int i = 0; i < BURST; i++)
            REQUIRE(!launch(kernels[i % KERNELS]));
        uint64_t time = thread_time() - start;
        least = time < least ? time : least;
    }
    printf("workload %.2f 0\n", (double)least / BURST);
    return 0;
}
