/*
 * What the harm programs share. Each holds several scenarios, and its first argument names one. Whatever a
 * scenario says, apart from its expectations, must be the same with and without the tracer.
 */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include <cuda.h>

#include "expect.h"

#define say(format, ...) dprintf(STDOUT_FILENO, format "\n", ##__VA_ARGS__)

/** Sizes for which the stub driver does more than allocate. */
enum {
    STUB_RAISES_SIGUSR1 = 13,
    STUB_FAILS_WITH_EDOM = 14,
};

/** A macro, so that the line in the trace is the user's. */
#define USE_GPU_THROUGH(allocate, release, size)     \
    do {                                             \
        CUdeviceptr block = 0;                       \
        CHECK(allocate(&block, size));               \
        expect("allocate size=%zu", (size_t)(size)); \
        CHECK(release(block));                       \
        expect("free address=%#llx", block);         \
    } while (0)
#define USE_GPU(size) USE_GPU_THROUGH(cuMemAlloc, cuMemFree, size)

static inline void start_gpu(void)
{
    CUcontext context;
    REQUIRE(cuInit(0) == 0 && cuDevicePrimaryCtxRetain(&context, 0) == 0 && cuCtxSetCurrent(context) == 0);
}

/** Allocate and free the sizes from @first up to @last, with no expectations. */
static inline void churn(size_t first, size_t last)
{
    for (size_t size = first; size <= last; size++) {
        CUdeviceptr block;
        REQUIRE(cuMemAlloc(&block, size) == 0 && cuMemFree(block) == 0);
    }
}

static inline void on_signal(int number, void (*handler)(int))
{
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = handler;
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static inline pthread_t start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, argument) == 0);
    return thread;
}

static inline void *join(pthread_t thread)
{
    void *result;
    REQUIRE(pthread_join(thread, &result) == 0);
    return result;
}

static inline void await_child(pid_t child)
{
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    say("child ended with %#x", status);
}

struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

// clang-format off
#define SCENARIO(name) {#name, name}
// clang-format on

#define MAIN(...)                                                                                     \
    int main(int argc, char **argv)                                                                   \
    {                                                                                                 \
        static const struct scenario all[] = {__VA_ARGS__};                                           \
        size_t index = 0;                                                                             \
        while (argc > 1 && index < sizeof all / sizeof *all && strcmp(all[index].name, argv[1]) != 0) \
            index++;                                                                                  \
        REQUIRE(argc > 1 && index < sizeof all / sizeof *all);                                        \
        all[index].run(argv + 2);                                                                     \
        say("done");                                                                                  \
        return 0;                                                                                     \
    }
