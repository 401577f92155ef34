/* Programs whose surroundings fail, or that are killed. */
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "harm.h"

#define FIRST_SIZE 100
#define THREADS 8
#define NOBODY 65534

static size_t number(const char *text)
{
    return strtoul(text, NULL, 10);
}

static void limit_file_size(size_t bytes)
{
    REQUIRE(!bytes || setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}) == 0);
}

/** Arguments: how many blocks to allocate and free, and a file size limit or 0. */
static void works(char **arguments)
{
    limit_file_size(number(arguments[1]));
    start_gpu();
    errno = 0;
    churn(FIRST_SIZE, FIRST_SIZE + number(arguments[0]) - 1);
    // From a second place, whose stack has yet to be written.
    churn(FIRST_SIZE - 1, FIRST_SIZE - 1);
    say("errno %d", errno);
}

static void gets_room_again(char **arguments)
{
    works(arguments);
    limit_file_size(RLIM_INFINITY);
    usleep(150000); // Longer than the tracer rests after a write that failed.
    churn(1000000, 1000999);
}

static void works_unprivileged(char **arguments)
{
    REQUIRE(geteuid() != 0 || seteuid(NOBODY) == 0);
    works(arguments);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void loses_folder(char **arguments)
{
    start_gpu();
    churn(FIRST_SIZE, FIRST_SIZE);
    const char *folder = getenv("GPUMEMTRACE_OUTPUT");
    REQUIRE(!folder || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
    works(arguments);
}

static void works_then_dies(char **arguments)
{
    works(arguments);
    (void)raise(SIGKILL);
}

/** The child keeps working until the named pipe in the argument has been opened. */
static void leaves_child(char **arguments)
{
    int ready[2];
    char byte;
    REQUIRE(pipe(ready) == 0);
    if (fork() != 0) {
        close(ready[1]);
        REQUIRE(read(ready[0], &byte, 1) == 0);
        return;
    }
    start_gpu();
    churn(FIRST_SIZE, FIRST_SIZE);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    close(ready[1]);
    alarm(60);
    REQUIRE(open(arguments[0], O_WRONLY) >= 0);
    churn(FIRST_SIZE + 1, FIRST_SIZE + 1);
}

static struct {
    volatile uint64_t *returned; // For each thread, how many of its calls have. Shared with the test.
    atomic_size_t calls;
    size_t fatal_call;
    struct itimerspec delay;
    timer_t timer;
    pthread_barrier_t barrier;
} doom;

static void count_call(size_t thread)
{
    doom.returned[thread]++;
    if (++doom.calls == doom.fatal_call)
        REQUIRE(timer_settime(doom.timer, 0, &doom.delay, NULL) == 0);
    if (doom.returned[thread] % 32 == 0) // So that all threads take part on a machine with few cores.
        sched_yield();
}

static void *work_until_killed(void *index)
{
    size_t thread = (size_t)index;
    pthread_barrier_wait(&doom.barrier);
    start_gpu();
    for (size_t size = (thread + 1) << 32;; size++) {
        CUdeviceptr block;
        REQUIRE(cuMemAlloc(&block, size) == 0);
        count_call(thread);
        REQUIRE(cuMemFree(block) == 0);
        count_call(thread);
    }
    return NULL;
}

/** Arguments: the file of counts, the call that starts the timer, its nanoseconds, and a file size limit. */
static void is_killed(char **arguments)
{
    int file = open(arguments[0], O_RDWR);
    doom.returned = mmap(NULL, THREADS * sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    doom.fatal_call = number(arguments[1]);
    doom.delay.it_value.tv_nsec = (long)number(arguments[2]);
    limit_file_size(number(arguments[3]));
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    REQUIRE(doom.returned != MAP_FAILED && timer_create(CLOCK_MONOTONIC, &event, &doom.timer) == 0);
    pthread_barrier_init(&doom.barrier, NULL, THREADS);
    for (size_t thread = 0; thread < THREADS; thread++)
        start_thread(work_until_killed, (void *)thread);
    pause();
}

MAIN(SCENARIO(works), SCENARIO(gets_room_again), SCENARIO(works_unprivileged), SCENARIO(loses_folder),
     SCENARIO(works_then_dies), SCENARIO(leaves_child), SCENARIO(is_killed))
