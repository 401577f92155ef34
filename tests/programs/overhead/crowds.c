/* Loading code and making streams while others move the device's figure, or while reading it is slow. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "kernels.h"

#define KERNELS 300
#define THREADS 3

static atomic_bool *done;
static atomic_long *turns;

// Its blocks are larger than all that the driver takes here, so that one charged by mistake would show.
static void *churn(void *unused)
{
    use_primary();
    for (CUdeviceptr block; !*done; ++*turns) {
        REQUIRE(!cuMemAlloc(&block, 48 * MIB));
        usleep(50);
        REQUIRE(!cuMemFree(block));
        usleep(50);
    }
    return unused;
}

static void load_kernels(int count)
{
    CUlibrary library = new_library(ptx);
    for (int number = 0; number < count; number++)
        REQUIRE(!LAUNCH(numbered_kernel(library, number), NULL));
}

static void await_churn(void)
{
    while (!*turns)
        usleep(100);
}

static void allocating_threads(void)
{
    use_primary();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, churn, NULL));
    await_churn();
    load_kernels(KERNELS);
    *done = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *load_some(void *unused)
{
    use_primary();
    load_kernels(KERNELS / THREADS);
    return unused;
}

static void loading_threads(void)
{
    use_primary();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, load_some, NULL));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void neighbour(void)
{
    pid_t child = fork();
    if (!child)
        _exit(churn(NULL) != NULL);
    use_primary();
    await_churn();
    for (int session = 0; session < 200; session++) {
        CUstream stream;
        CUlibrary library = new_library(ptx);
        REQUIRE(!cuStreamCreate(&stream, 0) && !LAUNCH(kernel_of(library, "serve"), stream));
        REQUIRE(!cuStreamDestroy(stream) && !cuLibraryUnload(library));
    }
    load_kernels(KERNELS);
    *done = true;
    REQUIRE(waitpid(child, NULL, 0) == child);
}

static void thousands(void)
{
    use_primary();
    for (int i = 0; i < 100; i++) {
        CUstream stream;
        REQUIRE(!cuStreamCreate(&stream, 0));
    }
    load_kernels(3000);
}

static atomic_int blocked;

static void block_while(void *is_blocked)
{
    for (blocked++; *(atomic_bool *)is_blocked;)
        usleep(100);
}

// The mock runs a host node inside the launch.
static void *launch_slowly(void *is_blocked)
{
    use_primary();
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    CUDA_HOST_NODE_PARAMS work = {block_while, is_blocked};
    REQUIRE(!cuGraphCreate(&graph, 0) && !cuGraphAddHostNode(&node, graph, NULL, 0, &work));
    REQUIRE(!cuGraphInstantiateWithFlags(&executable, graph, 0) && !cuGraphLaunch(executable, NULL));
    return NULL;
}

/** One launch blocks while it is measured, and another while it is not. Streams are made once both are over.
 */
static void blocked_launches(void)
{
    use_primary();
    pthread_t threads[2];
    atomic_bool is_blocked[2] = {true, true};
    for (int i = 0; i < 2; i++) {
        REQUIRE(!pthread_create(&threads[i], NULL, launch_slowly, &is_blocked[i]));
        while (blocked <= i)
            usleep(100);
    }
    for (int i = 0; i < 2; i++) {
        load_kernels(KERNELS);
        CUdeviceptr block;
        for (int turn = 0; turn < KERNELS; turn++)
            REQUIRE(!cuMemAlloc(&block, 2 * MIB) && !cuMemFree(block));
        is_blocked[i] = false;
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < 100; i++)
        REQUIRE(!cuStreamCreate(&(CUstream){NULL}, 0));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {CASE(allocating_threads), CASE(loading_threads),
                                              CASE(neighbour),          CASE(thousands),
                                              CASE(blocked_launches),   {0}};
    turns = mmap(NULL, 2 * sizeof *turns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(turns != MAP_FAILED);
    done = (atomic_bool *)(turns + 1);
    return run_case(cases, count, words);
}
