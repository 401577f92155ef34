// One way for each cause to run out of a card of 8 GiB. With CHURN, the trace is long enough to be compacted
// before the failure. With KILL, the process dies of SIGKILL after it.
#include <cuda.h>
#include <gpumemtrace/annotate.h>
#include <signal.h>
#include <stdbool.h>

#include "cases.h"

#define MEBIBYTE ((size_t)1 << 20)
#define CHURNS 120000

static CUdeviceptr take(size_t mebibytes)
{
    CUdeviceptr block;
    CHECK(cuMemAlloc(&block, mebibytes * MEBIBYTE));
    return block;
}

static void churn(int rounds)
{
    for (int round = 0; getenv("CHURN") && round < rounds; round++)
        CHECK(cuMemFree(take(1 + round % 7)));
}

static void run_out(size_t mebibytes)
{
    CUdeviceptr block;
    REQUIRE(cuMemAlloc(&block, mebibytes * MEBIBYTE) == CUDA_ERROR_OUT_OF_MEMORY);
    if (getenv("KILL"))
        raise(SIGKILL);
}

static void too_much(void)
{
    take(5000);
    churn(CHURNS);
    run_out(4000);
}

static void forget_result(void)
{
    take(100);
}

static void leaking(void)
{
    for (int step = 0; step < 75; step++) {
        CHECK(cuMemFree(take(600)));
        churn(CHURNS / 75);
        forget_result();
    }
    run_out(800);
}

static bool fits(size_t mebibytes)
{
    CUdeviceptr block;
    return !cuMemAlloc(&block, mebibytes * MEBIBYTE) && !cuMemFree(block);
}

static void doubling_search(void)
{
    for (size_t size = 100; fits(size); size *= 2)
        ;
}

static void failed_search(void)
{
    doubling_search();
    exit(1);
}

static void bisection(void)
{
    static const size_t tries[] = {12000, 6000, 9000};
    for (int i = 0; i < 3; i++)
        REQUIRE(fits(tries[i]) == (i == 1));
}

static void doubling_buffer(void)
{
    CUdeviceptr old = 0, larger;
    for (size_t size = 100; !cuMemAlloc(&larger, size * MEBIBYTE); size *= 2, old = larger)
        CHECK(cuMemFree(old));
}

static CUdeviceptr borrow_scratch(void)
{
    CUdeviceptr block;
    CHECK(cuMemAllocAsync(&block, 2048 * MEBIBYTE, NULL));
    return block;
}

static void idle_pool(void)
{
    CUmemoryPool pool;
    CHECK(cuDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(cuuint64_t){UINT64_MAX}));
    CUdeviceptr scratch[3];
    for (int i = 0; i < 3; i++)
        scratch[i] = borrow_scratch();
    for (int i = 0; i < 3; i++)
        CHECK(cuMemFreeAsync(scratch[i], NULL));
    CHECK(cuStreamSynchronize(NULL));
    churn(CHURNS);
    run_out(3000);
}

/** The pool never reuses a segment, as if each were for a new stream. It reports when it has one. */
static bool use_new_segment(size_t mebibytes, size_t kept_mebibytes)
{
    CUdeviceptr segment;
    if (cuMemAlloc(&segment, mebibytes * MEBIBYTE))
        return false;
    gpumemtrace_pool_allocate((void *)segment, mebibytes * MEBIBYTE);
    gpumemtrace_pool_free((void *)segment);
    if (kept_mebibytes)
        gpumemtrace_pool_allocate((void *)segment, kept_mebibytes * MEBIBYTE);
    return true;
}

static void unused_segments(void)
{
    while (use_new_segment(1000, 0))
        ;
}

static void pinned_segments(void)
{
    for (size_t size = 2400; use_new_segment(size, 2); size += 100)
        ;
}

static void capped_pool(void)
{
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE},
                                 .maxSize = 1024 * MEBIBYTE};
    CUmemoryPool pool;
    CUdeviceptr block;
    CHECK(cuMemPoolCreate(&pool, &properties));
    CHECK(cuMemAllocFromPoolAsync(&block, 800 * MEBIBYTE, pool, NULL));
    REQUIRE(cuMemAllocFromPoolAsync(&block, 800 * MEBIBYTE, pool, NULL) == CUDA_ERROR_OUT_OF_MEMORY);
}

/** One arena of 4,000 MiB, every @stride of which starts with a block of 500. */
static void refuse_in_arena(size_t stride, size_t wanted)
{
    char *arena = (char *)take(4000);
    for (size_t offset = 0; offset < 4000; offset += stride)
        gpumemtrace_pool_allocate(arena + offset * MEBIBYTE, 500 * MEBIBYTE);
    churn(CHURNS);
    gpumemtrace_pool_fail(0, wanted * MEBIBYTE);
    if (getenv("KILL"))
        raise(SIGKILL);
}

static void full_arena(void)
{
    refuse_in_arena(500, 1000);
}

static void sparse_arena(void)
{
    refuse_in_arena(1000, 1000);
}

static void refused_twice(void)
{
    CUdeviceptr segment;
    REQUIRE(use_new_segment(5000, 5000));
    for (size_t size = 4400; size >= 4000; size -= 400)
        REQUIRE(cuMemAlloc(&segment, size * MEBIBYTE) == CUDA_ERROR_OUT_OF_MEMORY);
    gpumemtrace_pool_fail(0, 4000 * MEBIBYTE);
}

/** As a program that was built with a later header would. */
static void later_request(void)
{
    take(1);
    gpumemtrace_send(GPUMEMTRACE_POOL_FAIL + 100, NULL, (void *)1, MEBIBYTE);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(too_much),        CASE(leaking),         CASE(idle_pool),
        CASE(unused_segments), CASE(pinned_segments), CASE(capped_pool),
        CASE(full_arena),      CASE(sparse_arena),    CASE(refused_twice),
        CASE(later_request),   CASE(doubling_search), CASE(failed_search),
        CASE(bisection),       CASE(doubling_buffer), {0},
    };
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    return run_case(cases, count, words);
}
