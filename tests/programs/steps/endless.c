/*
 * endless CASE BATCH: a million steps, each of which takes BATCH MiB beside 100 MiB of weights. It exits with
 * 1 when it runs out of memory. Its handlers for SIGTERM and SIGINT write the file "saved".
 */
#include <cuda.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"

#define MIB ((size_t)1 << 20)
#define WEIGHTS (100 * MIB)
#define STEPS 1000000
#define STEP_MICROSECONDS 50
#define WARM_UP_STEPS 400

static size_t batch;

static CUdeviceptr allocate(size_t size)
{
    CUdeviceptr block;
    if (cuMemAlloc(&block, size) != CUDA_SUCCESS)
        exit(1);
    return block;
}

static void save(int number)
{
    close(open("saved", O_WRONLY | O_CREAT, 0666));
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void set_up(void)
{
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    allocate(WEIGHTS);
}

static void step(size_t size)
{
    CUdeviceptr block = allocate(size);
    usleep(STEP_MICROSECONDS);
    CHECK(cuMemFree(block));
}

static void level(void)
{
    set_up();
    for (int i = 0; i < STEPS; i++)
        step(batch * MIB);
}

static void square(void)
{
    batch *= batch;
    level();
}

/** The batch doubles after a while. */
static void warm_up(void)
{
    set_up();
    for (int i = 0; i < STEPS; i++)
        step((i < WARM_UP_STEPS ? 1 : 2) * batch * MIB);
}

static void varying(void)
{
    set_up();
    for (int i = 0; i < STEPS; i++)
        step(batch * MIB / (size_t)(1 + i % 7));
}

static void leak(void)
{
    set_up();
    for (int i = 0; i < STEPS; i++) {
        step(batch * MIB);
        allocate(512);
    }
}

static void no_steps(void)
{
    set_up();
    step(batch * MIB);
    usleep(300000);
    puts("the end");
    exit(batch == 3 ? 3 : 0);
}

/** Halves the batch until it fits. */
static void backs_off(void)
{
    set_up();
    CUdeviceptr block;
    while (cuMemAlloc(&block, batch * MIB) != CUDA_SUCCESS)
        batch /= 2;
}

static void gives_up_quietly(void)
{
    set_up();
    CUdeviceptr block;
    (void)cuMemAlloc(&block, batch * MIB);
}

static void breaks_above_100(void)
{
    if (batch <= 100)
        level();
    set_up();
    fputs("the data set is too small\n", stderr);
    exit(7);
}

/** Spends most of its time with half of the file "checkpoint" written, and keeps a log open. */
static void saves(void)
{
    set_up();
    int log = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (int i = 0; i < STEPS; i++) {
        step(batch * MIB);
        REQUIRE(write(log, ".", 1) == 1);
        if (i % 200)
            continue;
        int file = open("checkpoint", O_WRONLY | O_CREAT | O_TRUNC, 0666);
        REQUIRE(write(file, "half, ", 6) == 6);
        usleep(15000);
        REQUIRE(write(file, "whole", 5) == 5);
        close(file);
    }
}

/** Two workers in sessions of their own. The second starts late, and takes twice as much. */
static void workers(void)
{
    for (int rank = 0; rank < 2; rank++) {
        if (fork())
            continue;
        setsid();
        char name[64];
        (void)snprintf(name, sizeof name, "/endless.%d", getpid());
        REQUIRE(sem_open(name, O_CREAT, 0600, 0) != SEM_FAILED);
        int file = shm_open(name, O_RDWR | O_CREAT, 0600);
        REQUIRE(ftruncate(file, 1) == 0 && mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0) != MAP_FAILED);
        FILE *pids = fopen("pids", "a");
        REQUIRE(pids && fprintf(pids, "%d\n", getpid()) > 0 && fclose(pids) == 0);
        sleep((unsigned)rank);
        batch <<= rank;
        level();
    }
    pause();
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(level),
        CASE(square),
        CASE(warm_up),
        CASE(varying),
        CASE(leak),
        CASE(no_steps),
        CASE(backs_off),
        CASE(gives_up_quietly),
        CASE(breaks_above_100),
        CASE(saves),
        CASE(workers),
        {0},
    };
    REQUIRE(count == 3);
    batch = strtoull(words[2] + strcspn(words[2], "0123456789"), NULL, 10);
    (void)signal(SIGTERM, save);
    (void)signal(SIGINT, save);
    return run_case(cases, 2, words);
}
