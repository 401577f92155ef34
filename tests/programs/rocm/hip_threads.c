// Threads that allocate, copy and free at once, so that each is often given an address that another just
// freed.
#include "hip_buffers.h"
#include "pattern.h"

#include <pthread.h>

enum {
    THREADS = 4,
    ROUNDS = 25,
    SIZE = 4000,
};

static pthread_barrier_t start;

static void *work(void *argument)
{
    unsigned seed = *(unsigned *)argument;
    char bytes[SIZE];
    struct buffer host = {bytes, "pageable"};
    pthread_barrier_wait(&start);

    for (unsigned round = 0; round < ROUNDS; round++) {
        struct buffer block = allocate_device(0, SIZE + round);
        pattern_write(bytes, SIZE, seed + round);
        CHECK(HIP(hipMemcpy)(block.address, bytes, SIZE, hipMemcpyHostToDevice));
        expect_copy("hipMemcpy", block, host, SIZE, "");
        memset(bytes, 0, SIZE);
        CHECK(HIP(hipMemcpy)(bytes, block.address, SIZE, hipMemcpyDeviceToHost));
        expect_copy("hipMemcpy", host, block, SIZE, "");
        REQUIRE(pattern_holds(bytes, SIZE, seed + round));
        free_buffer(block);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    open_door(count, arguments);
    REQUIRE(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i * ROUNDS;
        REQUIRE(pthread_create(&threads[i], NULL, work, &seeds[i]) == 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    return 0;
}
