#include "mock/shares.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <gpumemtrace/glibc.h>

#include "mock/machine.h"

// A GPU's range of offsets has a seat for each process, and a seat has room for the largest capacity. The
// lock on a seat is one byte longer than the share, so that an empty share keeps its seat.
#define SEAT_BYTES (INT64_C(1) << 45)
#define SEATS 2048

// Beyond all seats, each has a name tag: a lock as long as its process's id.
#define FIRST_TAG (INT64_C(1) << 62)
#define TAG_BYTES (INT64_C(1) << 23)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int folder = -1;
static struct share {
    bool seated;
    int64_t seat;
    uint64_t bytes;
} shares[MOCK_MAX_GPUS];

/** Whether another process holds a lock between two offsets. If so, @found is one of them. */
static bool find_lock(int64_t start, int64_t end, struct flock *found)
{
    *found = (struct flock){.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
    return start < end && fcntl(folder, F_OFD_GETLK, found) == 0 && found->l_type != F_UNLCK;
}

static int64_t tag_of(int64_t seat)
{
    return FIRST_TAG + seat / SEAT_BYTES * TAG_BYTES;
}

/** Add up the shares between two offsets, and tell @visit, which may be NULL, of each. */
static uint64_t others_between(int64_t start, int64_t end, share_visitor *visit, void *context)
{
    struct flock found, tag;
    if (!find_lock(start, end, &found) || found.l_start < start || found.l_len < 1)
        return 0;
    uint64_t bytes = (uint64_t)found.l_len - 1;
    if (visit && bytes && find_lock(tag_of(found.l_start), tag_of(found.l_start) + 1, &tag))
        visit(context, (int)tag.l_len, bytes);
    return bytes + others_between(start, found.l_start, visit, context) +
           others_between(found.l_start + found.l_len, end, visit, context);
}

static int64_t first_seat(int gpu)
{
    return (int64_t)gpu * SEATS * SEAT_BYTES;
}

static uint64_t total(int gpu)
{
    return shares[gpu].bytes + others_between(first_seat(gpu), first_seat(gpu + 1), NULL, NULL);
}

static bool find_seat(int gpu)
{
    struct share *share = &shares[gpu];
    struct flock found;
    for (int64_t seat = first_seat(gpu); !share->seated && seat < first_seat(gpu + 1); seat += SEAT_BYTES) {
        share->seat = seat;
        struct flock tag = {.l_type = F_RDLCK, .l_start = tag_of(seat), .l_len = getpid()};
        share->seated = !find_lock(seat, seat + 1, &found) && fcntl(folder, F_OFD_SETLK, &tag) == 0;
    }
    return share->seated;
}

static bool resize(struct share *share, uint64_t bytes)
{
    int64_t held = (int64_t)bytes + 1;
    struct flock lock = {.l_type = F_RDLCK, .l_start = share->seat, .l_len = held};
    struct flock rest = {.l_type = F_UNLCK, .l_start = share->seat + held, .l_len = SEAT_BYTES - held};
    if (fcntl(folder, F_OFD_SETLK, &lock) != 0 || fcntl(folder, F_OFD_SETLK, &rest) != 0)
        return false;
    share->bytes = bytes;
    return true;
}

static void lock_threads(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_threads(void)
{
    pthread_mutex_unlock(&mutex);
}

static void lock_job(void)
{
    lock_threads();
    while (flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

static void unlock_job(void)
{
    flock(folder, LOCK_UN);
    unlock_threads();
}

// A child that kept its parent's descriptor would keep its parent's shares alive.
static void start_child(void)
{
    int inherited = folder;
    folder = openat(inherited, ".", O_RDONLY | O_CLOEXEC);
    close(inherited);
    for (int gpu = 0; gpu < MOCK_MAX_GPUS; gpu++)
        shares[gpu] = (struct share){0};
    unlock_threads();
}

bool shares_open(const char *path)
{
    folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 && gmt_at_fork(lock_threads, unlock_threads, start_child) == 0;
}

bool shares_take(int gpu, uint64_t size, uint64_t capacity)
{
    lock_job();
    uint64_t used = total(gpu);
    bool taken = used <= capacity && size <= capacity - used && find_seat(gpu) &&
                 resize(&shares[gpu], shares[gpu].bytes + size);
    unlock_job();
    return taken;
}

// A forked child may free what its parent took.
void shares_give_back(int gpu, uint64_t size)
{
    lock_job();
    if (shares[gpu].seated)
        resize(&shares[gpu], size < shares[gpu].bytes ? shares[gpu].bytes - size : 0);
    unlock_job();
}

uint64_t shares_total(int gpu)
{
    lock_job();
    uint64_t used = total(gpu);
    unlock_job();
    return used;
}

void shares_visit(int gpu, share_visitor *visit, void *context)
{
    lock_job();
    others_between(first_seat(gpu), first_seat(gpu + 1), visit, context);
    unlock_job();
}
