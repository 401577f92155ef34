#include "preload/system.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_lowest(const char *path, int flags, mode_t mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, mode);
}

struct plugs plugs_insert(void)
{
    // A read or a write of an O_PATH descriptor fails just as it does on a closed one.
    struct plugs plugs = {0};
    while (plugs.count < COUNT(plugs.files)) {
        int file = open_lowest("/", O_PATH, 0);
        if (file > STDERR_FILENO)
            file_close(file);
        if (file < 0 || file > STDERR_FILENO)
            break;
        plugs.files[plugs.count++] = file;
    }
    return plugs;
}

void plugs_remove(const struct plugs *plugs)
{
    KEEP_ERRNO;
    for (size_t i = 0; i < plugs->count; i++) {
        // The program may have put a file of its own there meanwhile, with dup2.
        long flags = syscall(SYS_fcntl, plugs->files[i], F_GETFL);
        if (flags >= 0 && flags & O_PATH)
            file_close(plugs->files[i]);
    }
}

int file_open(const char *path, int flags)
{
    PLUG_CLOSED_STREAMS;
    return open_lowest(path, flags, 0);
}

int file_open_to_write(const char *path, int flags, mode_t mode)
{
    PLUG_CLOSED_STREAMS;
    return open_lowest(path, flags | O_RDWR, mode);
}

void file_close(int file)
{
    KEEP_ERRNO;
    syscall(SYS_close, file);
}

bool file_status(int file, struct stat *status)
{
    return syscall(SYS_fstat, file, status) == 0;
}

ssize_t file_read(int file, void *buffer, size_t size)
{
    return syscall(SYS_read, file, buffer, size);
}

int file_write(int file, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = syscall(SYS_pwrite64, file, (const char *)data + done, size - done, offset + done);
        if (count <= 0) {
            int error = count ? errno : EIO;
            signals_discard(error);
            return error;
        }
        done += (size_t)count;
    }
    return 0;
}

size_t file_load(const char *path, char *buffer, size_t capacity)
{
    int file = file_open(path, O_RDONLY);
    if (file < 0)
        return 0;
    size_t size = 0;
    ssize_t count;
    while (size < capacity && (count = file_read(file, buffer + size, capacity - size)) > 0)
        size += (size_t)count;
    file_close(file);
    return size;
}

void *pages_allocate(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *permanent_allocate(size_t size)
{
    static _Alignas(16) char arena[1 << 20];
    static _Atomic size_t used;

    size = (size + 15) & ~(size_t)15;
    size_t start = used;
    do {
        if (size > sizeof arena - start)
            return NULL;
    } while (!atomic_compare_exchange_weak(&used, &start, start + size));
    return arena + start;
}

void sleep_a_millisecond(void)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
}

struct signal_mask signals_block(void)
{
    // glibc's setuid sends signal 33 to every thread, and waits until each has handled it.
    const uint64_t blocked = ~(1ull << (33 - 1));
    struct signal_mask before = {0};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &before.blocked, sizeof before.blocked);
    return before;
}

void signals_restore(const struct signal_mask *mask)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask->blocked, NULL, sizeof mask->blocked);
}

void signals_discard(int error)
{
    if (error != EFBIG && error != EPIPE)
        return;
    uint64_t raised = 1ull << ((error == EFBIG ? SIGXFSZ : SIGPIPE) - 1);
    syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
}
