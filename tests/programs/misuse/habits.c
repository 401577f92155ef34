/* Wrong and wasteful uses of GPU memory, each beside a harmless one that looks like it. */
#include <cuda_runtime_api.h>
#include <gpumemtrace/annotate.h>
#include <stdint.h>

#include "cases.h"

#define MIB ((size_t)1 << 20)

static char host[4096];

static char *make(size_t size)
{
    void *block;
    CHECK(cudaMalloc(&block, size));
    return block;
}

static char *borrow(size_t size)
{
    void *block;
    CHECK(cudaMallocAsync(&block, size, NULL));
    return block;
}

static void drop(void *block)
{
    CHECK(cudaFree(block));
}

static void drop_wrongly(void *block)
{
    REQUIRE(cudaFree(block) != cudaSuccess);
}

static int move(void *to, const void *from, size_t size)
{
    return cudaMemcpy(to, from, size, cudaMemcpyDefault);
}

static int download(const void *from, size_t size)
{
    return cudaMemcpy(host, from, size, cudaMemcpyDeviceToHost);
}

static void reset(void)
{
    CHECK(cudaDeviceReset());
}

static void free_twice(void)
{
    char *block = make(3 * MIB);
    drop(block);
    drop_wrongly(block);
}

static void free_inside(void)
{
    drop_wrongly(make(3 * MIB) + 256);
}

static void free_after_reset(void)
{
    char *blocks[4];
    for (int i = 0; i < 4; i++)
        blocks[i] = make(3 * MIB);
    reset();
    for (int i = 0; i < 4; i++)
        drop_wrongly(blocks[i]);
}

static void free_of_the_hosts(void)
{
    drop(make(MIB));
    drop_wrongly(host);
}

static void read_past_end(void)
{
    char *from = make(1000);
    REQUIRE(move(make(2000), from + 600, 424) != cudaSuccess);
}

static void write_past_end(void)
{
    REQUIRE(move(make(1000), host, 1001) != cudaSuccess);
}

static void read_freed(void)
{
    char *block = make(3 * MIB);
    drop(block);
    REQUIRE(download(block + 64, 128) != cudaSuccess);
}

static char *carve(char *arena, size_t offset, size_t size)
{
    gpumemtrace_pool_allocate(arena + offset, size);
    return arena + offset;
}

static void write_into_neighbour(void)
{
    char *arena = make(MIB), *first = carve(arena, 0, 1024);
    carve(arena, 1024, 1024);
    CHECK(move(first, host, 1040));
}

static void copy_to_the_ends(void)
{
    char *block = make(1000), *arena = make(sizeof host);
    CHECK(move(block + 600, host, 400));
    CHECK(cudaFree(NULL));
    carve(arena, 0, 1024);
    carve(arena, 1024, 1000);
    CHECK(download(arena, 1024));
    CHECK(download(arena, 2024));
    CHECK(download(arena, 2048));
    CHECK(download(arena, sizeof host));
}

static void wrong_calls_in_a_long_run(void)
{
    free_twice();
    write_into_neighbour();
    for (int i = 0; i < 200000; i++)
        drop(make(4096 + i % 977));
}

static void keep_in_pool(void)
{
    cudaMemPool_t pool;
    CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
}

static void await(void)
{
    CHECK(cudaStreamSynchronize(NULL));
}

static void pool_refilled(void)
{
    for (int i = 0; i < 300; i++) {
        CHECK(cudaFreeAsync(borrow(128 * MIB), NULL));
        await();
    }
}

static void pool_kept(void)
{
    keep_in_pool();
    pool_refilled();
}

static void pinned_each_time(void)
{
    char *block = make(16 * MIB);
    for (int i = 0; i < 100; i++) {
        void *staging;
        CHECK(cudaMallocHost(&staging, 16 * MIB));
        CHECK(move(block, staging, 1));
        CHECK(cudaFreeHost(staging));
    }
}

static void allocated_each_time(void)
{
    for (int i = 0; i < 2000; i++)
        drop(make(MIB));
}

static void allocated_once(void)
{
    static char *blocks[2000];
    for (int i = 0; i < 2000; i++)
        blocks[i] = make(MIB);
    for (int i = 0; i < 2000; i++)
        drop(blocks[i]);
}

/* These are for a card of 4 GiB. */

static void ask_beside_idle_pool(size_t size)
{
    void *block;
    keep_in_pool();
    CHECK(cudaFreeAsync(borrow(3072 * MIB), NULL));
    await();
    CHECK_STATUS(cudaMalloc(&block, size), cudaErrorMemoryAllocation);
}

static void idle_pool_needed(void)
{
    ask_beside_idle_pool(2048 * MIB);
}

static void idle_pool_too_small(void)
{
    ask_beside_idle_pool(5120 * MIB);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(free_twice),          CASE(free_inside),
        CASE(free_after_reset),    CASE(free_of_the_hosts),
        CASE(read_past_end),       CASE(write_past_end),
        CASE(read_freed),          CASE(write_into_neighbour),
        CASE(copy_to_the_ends),    CASE(wrong_calls_in_a_long_run),
        CASE(pool_refilled),       CASE(pool_kept),
        CASE(pinned_each_time),    CASE(allocated_each_time),
        CASE(allocated_once),      CASE(idle_pool_needed),
        CASE(idle_pool_too_small), {0},
    };
    return run_case(cases, count, words);
}
