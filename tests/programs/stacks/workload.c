/*
 * The benchmarks' workload, on the mock driver or on malloc:
 *
 *     workload [--events N] [--threads N] [--live N] [--paths N] [--sweep BYTES]
 *
 * Allocates and frees in turn from call paths of depth 32 that fork at three levels, visited in random order.
 * Prints the CPU nanoseconds that its own threads spent on each event, and the process's peak resident bytes.
 * With --threads 0 it runs on the calling thread, which is how Python calls it as a library.
 */
#include <getopt.h>
#include <pthread.h>
#include <stdint.h>
#include <time.h>

#include "driver.h"
#include "expect.h"

#define FRAME __attribute__((noinline))
#define THREADS_MAX 64
#define DEPTH 32
#define OTHER_FRAMES 4 // The thread's two in libc, its function, and act().

static long events = 4000000, threads = 1, live = 256, paths = 100, sweep;

struct worker {
    pthread_t thread;
    uint64_t random, nanoseconds;
    unsigned long long *blocks, *block;
    unsigned char *sweeping;
};

static uint64_t thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static uint64_t next_random(struct worker *worker, uint64_t limit)
{
    worker->random = worker->random * 6364136223846793005u + 1442695040888963407u;
    return (worker->random >> 32) * limit >> 32;
}

FRAME static void act(struct worker *worker)
{
    unsigned long long *block = worker->block;
    size_t size = 256u << next_random(worker, 4);
#ifdef ON_GPU
    REQUIRE((*block ? cuMemFree_v2(*block) : cuMemAlloc_v2(block, size)) == 0);
#else
    if (*block)
        free((void *)(uintptr_t)*block);
    else
        REQUIRE((*block = (uintptr_t)malloc(size)));
#endif
}

/* A path's digits choose the call sites: in bases 4, 5 and 5, or with more than 100 paths one bit a level. */
#define SITE(number)                      \
    case number:                          \
        descend(worker, depth - 1, rest); \
        __asm__ volatile("# " #number);   \
        break;

FRAME static void descend(struct worker *worker, int depth, uint32_t path)
{
    if (!depth) {
        act(worker);
        return;
    }
    uint32_t digit = 0, rest = path;
    if (paths > 100) {
        digit = path % 2;
        rest = path / 2;
    } else if (depth % 8 == 0) {
        digit = path % 5;
        rest = path / 5;
    }
    switch (digit) {
        SITE(0) SITE(1) SITE(2) SITE(3) SITE(4)
    }
}

FRAME static void *work(void *data)
{
    struct worker *worker = data;
#ifdef ON_GPU
    REQUIRE(use_first_device() == 0);
#endif
    uint64_t start = thread_time();
    for (long i = 0; i < events / threads; i++) {
        if (sweep) { // Empty the processor's caches, off the clock.
            worker->nanoseconds += thread_time() - start;
            for (long byte = 0; byte < sweep; byte += 64)
                worker->sweeping[byte]++;
            start = thread_time();
        }
        // Fill the table, and then free a block and allocate its successor in turn.
        if (i < live || (i - live) % 2 == 0)
            worker->block = &worker->blocks[i < live ? (uint64_t)i : next_random(worker, (uint64_t)live)];
        int frees = *worker->block != 0;
        descend(worker, DEPTH - OTHER_FRAMES - 1, (uint32_t)next_random(worker, (uint64_t)paths));
        if (frees)
            *worker->block = 0;
    }
    worker->nanoseconds += thread_time() - start;
    return NULL;
}

// getrusage would include the peak of whatever started this program.
static long peak_resident_bytes(void)
{
    char line[256] = "";
    FILE *status = fopen("/proc/self/status", "r");
    while (status && strncmp(line, "VmHWM:", 6) != 0)
        REQUIRE(fgets(line, sizeof line, status));
    REQUIRE(status && fclose(status) == 0);
    return strtol(line + 6, NULL, 10) * 1024;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"events", 1, NULL, 0}, {"threads", 1, NULL, 1}, {"live", 1, NULL, 2},
        {"paths", 1, NULL, 3},  {"sweep", 1, NULL, 4},   {NULL, 0, NULL, 0},
    };
    long *values[] = {&events, &threads, &live, &paths, &sweep};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        REQUIRE(option != '?');
        *values[option] = strtol(optarg, NULL, 10);
    }
    int in_place = threads == 0;
    threads += in_place;
    REQUIRE(threads >= 1 && threads <= THREADS_MAX && live >= 1 && paths >= 1);

    static struct __attribute__((aligned(128))) {
        struct worker worker;
    } slots[THREADS_MAX];
    uint64_t nanoseconds = 0;
    for (long i = 0; i < threads; i++) {
        struct worker *worker = &slots[i].worker;
        worker->random = (uint64_t)i + 1;
        REQUIRE((worker->blocks = calloc((size_t)live, sizeof *worker->blocks)));
        REQUIRE((worker->sweeping = calloc(1, (size_t)sweep + 1)));
        REQUIRE(in_place ? !work(worker) : pthread_create(&worker->thread, NULL, work, worker) == 0);
    }
    for (long i = 0; i < threads; i++) {
        if (!in_place)
            pthread_join(slots[i].worker.thread, NULL);
        nanoseconds += slots[i].worker.nanoseconds;
    }
    printf("workload %.2f %ld\n", (double)nanoseconds / (double)events, peak_resident_bytes());
    return 0;
}
