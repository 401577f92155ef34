/* Calls from awkward places: signal handlers, small stacks, many threads, and beside the loader's lock. */
#include <limits.h>
#include <link.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "harm.h"

static sigjmp_buf landing;
static atomic_size_t handled;

static void use_in_handler(int number)
{
    USE_GPU(100 + number);
}

static void jump_out(int number)
{
    handled++;
    siglongjmp(landing, number);
}

static void handler_inside_driver(char **unused)
{
    (void)unused;
    start_gpu();
    on_signal(SIGUSR1, use_in_handler);
    USE_GPU(STUB_RAISES_SIGUSR1);
    (void)raise(SIGUSR1);
}

/** The padding leaves the abandoned call's frame as it was, above the new one. */
__attribute__((noinline)) static void use_deeper(void)
{
    volatile char padding[8192];
    padding[0] = 0;
    USE_GPU(300 + padding[0]);
}

static void jump_out_of_driver(char **unused)
{
    (void)unused;
    start_gpu();
    on_signal(SIGUSR1, jump_out);
    if (!sigsetjmp(landing, 1))
        churn(STUB_RAISES_SIGUSR1, STUB_RAISES_SIGUSR1);
    use_deeper();
    USE_GPU(200);
}

static void set_timer(void (*handler)(int))
{
    on_signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
}

static void churn_in_handler(int number)
{
    (void)number;
    size_t size = 1000000 + handled;
    if (handled < 300) {
        churn(size, size);
        handled++;
    }
}

static void handlers_at_random(char **unused)
{
    (void)unused;
    start_gpu();
    set_timer(churn_in_handler);
    churn(100, 20099);
    while (handled < 300)
        pause();
}

static void jumps_at_random(char **unused)
{
    (void)unused;
    start_gpu();
    if (!sigsetjmp(landing, 1))
        set_timer(jump_out);
    while (handled < 20)
        churn(100, 100);
    on_signal(SIGALRM, SIG_IGN);
    churn(1000000, 1009999);
}

static void *churn_on_thread(void *unused)
{
    start_gpu();
    churn(100, 5099);
    return unused;
}

static void busy(char **unused)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(churn_on_thread, unused);
    for (int i = 0; i < 4; i++)
        join(threads[i]);
}

static void small_stack(char **unused)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    REQUIRE(pthread_create(&thread, &attributes, churn_on_thread, unused) == 0);
    join(thread);
}

static void *use_together(void *barrier)
{
    pthread_barrier_wait(barrier);
    start_gpu();
    for (int round = 0; round < 5; round++)
        USE_GPU(100 + round);
    return NULL;
}

static void together(char **arguments)
{
    pthread_t threads[1000];
    pthread_barrier_t barrier;
    unsigned count = strtoul(arguments[0], NULL, 10);
    REQUIRE(count <= sizeof threads / sizeof *threads);
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] = start_thread(use_together, &barrier);
    for (unsigned i = 0; i < count; i++)
        join(threads[i]);
}

static sem_t holding, released;

static int hold(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    sem_post(&holding);
    sem_wait(&released);
    return 1;
}

static void *hold_loader_lock(void *unused)
{
    dl_iterate_phdr(hold, NULL);
    return unused;
}

static void fork_under_loader_lock(char **arguments)
{
    if (strcmp(arguments[0], "used") == 0) {
        start_gpu();
        USE_GPU(100);
    }
    sem_init(&holding, 0, 0);
    sem_init(&released, 0, 0);
    pthread_t thread = start_thread(hold_loader_lock, NULL);
    sem_wait(&holding);
    pid_t child = fork();
    if (child == 0) {
        start_gpu();
        USE_GPU(200);
        exit(0);
    }
    sem_post(&released);
    await_child(child);
    join(thread);
}

MAIN(SCENARIO(handler_inside_driver), SCENARIO(jump_out_of_driver), SCENARIO(handlers_at_random),
     SCENARIO(jumps_at_random), SCENARIO(busy), SCENARIO(small_stack), SCENARIO(together),
     SCENARIO(fork_under_loader_lock))
