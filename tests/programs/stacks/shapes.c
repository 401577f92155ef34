/*
 * Calls the driver from random chains of awkward frames: stack_shapes EVENTS [PLUGIN NAME PLUGIN NAME].
 * Each call frees a made-up address whose hex digits spell its chain, innermost last, so that a test knows
 * what the stack must be without unwinding anything.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "driver.h"
#include "expect.h"

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif
#define THREADS 3
#define DEPTH_MAX 8
#define FIBER_STACK_SIZE (256 << 10)

enum shape {
    PLAIN = 1,
    WITH_ALLOCA,
    WITH_ARRAY,
    REALIGNED,
    LARGE,
    SIGNAL,
    FIBER,
    PLUGIN_FIRST,
    PLUGIN_SECOND
};

typedef void step(uint64_t rest, uint64_t path);
static step descend;

static __thread unsigned seed;
static __thread volatile uint64_t handed_rest, handed_path;
static __thread int fibers;
static __thread char *fiber_stacks;
static void (*plugin)(step *next, uint64_t rest, uint64_t path);

/** Makes the memory look used without touching it, so that dead return addresses stay in it. */
static inline void keep(const void *memory)
{
    __asm__ volatile("" : : "r"(memory) : "memory");
}

FRAME static void in_plain(uint64_t rest, uint64_t path)
{
    descend(rest, path);
}

FRAME static void in_alloca(uint64_t rest, uint64_t path)
{
    keep(alloca(16 * (rand_r(&seed) % 6)));
    descend(rest, path);
}

FRAME static void in_array(uint64_t rest, uint64_t path)
{
    char array[1 + 16 * (rand_r(&seed) % 6)];
    keep(array);
    descend(rest, path);
}

FRAME static void in_realigned(uint64_t rest, uint64_t path)
{
    _Alignas(128) char aligned[128];
    keep(aligned);
    if (rand_r(&seed) % 2) {
        descend(rest, path);
    } else {
        keep(alloca(rand_r(&seed) % 64));
        descend(rest, path);
    }
}

FRAME static void in_large(uint64_t rest, uint64_t path)
{
    _Alignas(64) char array[20000];
    keep(array);
    descend(rest, path);
}

FRAME static void in_handler(int number)
{
    (void)number;
    descend(handed_rest, handed_path);
}

FRAME static void in_fiber(void)
{
    descend(handed_rest, handed_path);
}

FRAME static void switch_to_fiber(void)
{
    ucontext_t here, fiber;
    REQUIRE(getcontext(&fiber) == 0);
    fiber.uc_stack =
        (stack_t){.ss_sp = fiber_stacks + fibers++ * FIBER_STACK_SIZE, .ss_size = FIBER_STACK_SIZE};
    fiber.uc_link = &here;
    makecontext(&fiber, in_fiber, 0);
    REQUIRE(swapcontext(&here, &fiber) == 0);
    fibers--;
}

FRAME static void descend(uint64_t rest, uint64_t path)
{
    static step *const steps[] = {NULL, in_plain, in_alloca, in_array, in_realigned, in_large};
    enum shape shape = rest & 15;
    handed_rest = rest >> 4;
    handed_path = path << 4 | shape;
    if (!shape)
        REQUIRE(cuMemFree_v2(path) != 0);
    else if (shape == SIGNAL)
        raise(SIGUSR1);
    else if (shape == FIBER)
        switch_to_fiber();
    else if (shape >= PLUGIN_FIRST)
        plugin(descend, handed_rest, handed_path);
    else
        steps[shape](handed_rest, handed_path);
}

/** Frames that only libunwind can pass are rare, so that most chains test the cache. */
static uint64_t random_chain(void)
{
    static const enum shape common[] = {PLAIN, WITH_ALLOCA, WITH_ARRAY},
                            rare[] = {REALIGNED, LARGE, SIGNAL, FIBER};
    uint64_t chain = 0;
    for (int depth = rand_r(&seed) % (DEPTH_MAX - 1); depth >= 0; depth--)
        chain = chain << 4 | (rand_r(&seed) % 12 ? common[rand_r(&seed) % 3] : rare[rand_r(&seed) % 4]);
    return chain;
}

static long events_each;

static void prepare_thread(unsigned number)
{
    seed = number;
    REQUIRE((fiber_stacks = malloc(DEPTH_MAX * FIBER_STACK_SIZE)));
    REQUIRE(use_first_device() == 0);
}

FRAME static void *in_thread(void *number)
{
    prepare_thread((unsigned)(uintptr_t)number);
    for (long i = 0; i < events_each; i++)
        descend(random_chain(), 0);
    free(fiber_stacks);
    return NULL;
}

/** Load the two plugins in turn, and print how often the second took the address of the first. */
FRAME static void swap_plugins(char **words)
{
    int reused = 0;
    prepare_thread(0);
    for (int round = 0; round < 20; round++) {
        void *previous = (void *)plugin, *handle = dlopen(words[round % 2 * 2], RTLD_NOW);
        REQUIRE(handle && (plugin = dlsym(handle, words[round % 2 * 2 + 1])));
        reused += previous == (void *)plugin;
        for (int i = 0; i < 50; i++)
            descend(random_chain() << 4 | (PLUGIN_FIRST + round % 2), 0);
        REQUIRE(dlclose(handle) == 0);
    }
    free(fiber_stacks);
    printf("%d\n", reused);
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    REQUIRE(argc == 2 || argc == 6);
    events_each = strtol(argv[1], NULL, 10) / THREADS;
    REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_NODEFER}, NULL) ==
            0);
    for (uintptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, in_thread, (void *)(i + 1)) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    if (argc == 6)
        swap_plugins(argv + 2);
    return 0;
}
