/*
 * loops CASE COUNT [kill]: a main loop of some shape that goes round COUNT times. Step N keeps a block of
 * N times 512 bytes, if the case says so, and set-up keeps only blocks of WEIGHT bytes.
 */
#include <cuda.h>
#include <pthread.h>
#include <signal.h>

#include "cases.h"

#define LAYERS 6
#define THREADS 4
#define WEIGHT (1 << 20)
#define SCRATCH (8 << 20)

static int count;
static CUcontext context;
static CUdeviceptr weights[LAYERS];
static char host[512];

static CUdeviceptr allocate(size_t size)
{
    CUdeviceptr block;
    CHECK(cuMemAlloc(&block, size));
    return block;
}

static void use_scratch(void)
{
    CHECK(cuMemFree(allocate(SCRATCH)));
}

static void set_up(void)
{
    for (int layer = 0; layer < LAYERS; layer++) {
        weights[layer] = allocate(WEIGHT);
        CHECK(cuMemcpyHtoD(weights[layer], host, sizeof host));
    }
}

static void flat(void)
{
    set_up();
    for (int step = 0; step < count; step++)
        use_scratch();
}

static void staged_set_up(void)
{
    for (int layer = 0; layer < 50; layer++) {
        CUdeviceptr staging = allocate(WEIGHT);
        allocate(WEIGHT);
        CHECK(cuMemFree(staging));
    }
    flat();
}

/** A few steps keep a block, of which the size tells the step. */
static void nested(void)
{
    set_up();
    for (int step = 1; step <= count; step++) {
        CUdeviceptr input = allocate(SCRATCH);
        for (int layer = 0; layer < LAYERS; layer++)
            use_scratch();
        if (step < 10 || step % 1000 == 0)
            allocate((size_t)step * 512);
        CHECK(cuMemFree(input));
    }
    allocate(WEIGHT);
}

static void layers_first(void)
{
    for (int step = 0; step < count; step++) {
        for (int layer = 0; layer < LAYERS; layer++)
            use_scratch();
        use_scratch();
    }
}

static void forward_and_back(void)
{
    CUdeviceptr activations[LAYERS];
    for (int step = 0; step < count; step++) {
        for (int layer = 0; layer < LAYERS; layer++) {
            activations[layer] = allocate(SCRATCH);
            use_scratch();
        }
        for (int layer = LAYERS; layer--;)
            CHECK(cuMemFree(activations[layer]));
    }
}

static void replaces_its_buffer(void)
{
    CUdeviceptr old = allocate(SCRATCH);
    for (int step = 0; step < count; step++) {
        CUdeviceptr next = allocate(SCRATCH);
        CHECK(cuMemFree(old));
        old = next;
    }
}

static void only_copies(void)
{
    set_up();
    for (int step = 0; step < count; step++) {
        for (int input = 0; input < 2; input++)
            CHECK(cuMemcpyHtoD(weights[input], host, sizeof host));
        CHECK(cuMemcpyDtoH(host, weights[2], sizeof host));
    }
}

static void evaluates(void)
{
    for (int step = 1; step <= count; step++) {
        CUdeviceptr input = allocate(SCRATCH);
        for (int layer = 0; layer < LAYERS; layer++)
            use_scratch();
        CHECK(cuMemFree(input));
        for (int batch = 0; step % 4 == 0 && batch < 30; batch++)
            use_scratch();
    }
}

static void *work(void *unused)
{
    CHECK(cuCtxSetCurrent(context));
    for (int step = 0; step < count; step++)
        use_scratch();
    return unused;
}

static void threads(void)
{
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, work, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

int main(int argc, char **argv)
{
    static const struct named_case cases[] = {
        CASE(set_up),
        CASE(flat),
        CASE(staged_set_up),
        CASE(nested),
        CASE(layers_first),
        CASE(forward_and_back),
        CASE(only_copies),
        CASE(evaluates),
        CASE(replaces_its_buffer),
        CASE(threads),
        {0},
    };
    REQUIRE(argc >= 3);
    count = (int)strtol(argv[2], NULL, 10);
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    run_case(cases, 2, argv);
    return argc > 3 ? raise(SIGKILL) : 0;
}
