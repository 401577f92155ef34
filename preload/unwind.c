#include "preload/unwind.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include "preload/loader.h"
#include "preload/modules.h"
#include "preload/notice.h"
#include "preload/system.h"
#include "preload/trace.h"

#define LIBUNWIND "libunwind.so.8"
#define FORK_WAIT_NANOSECONDS 1000000000u

static struct {
    __typeof__(_Unwind_Backtrace) *_Atomic backtrace;
    __typeof__(_Unwind_GetIPInfo) *_Atomic get_address;
    __typeof__(_Unwind_GetCFA) *_Atomic get_frame;
} libgcc;

static struct {
    int (*_Atomic backtrace)(void **frames, int capacity);
    _Atomic enum {
        UNTRIED,
        BUSY,
        USABLE
    } state;
    int pipe[2]; // Through which it tests addresses.
    ino_t pipe_inode;
    uint64_t generation;
    _Atomic int forks, users;
    _Atomic int lost_users; // Whom a fork has waited for in vain, as after a longjmp.
} libunwind;

/** A bundle or a wheel carries its own copy, in a folder beside this library. */
static void *open_bundled_libunwind(void)
{
    struct module self;
    const char *slash = module_find((uintptr_t)unwind_prepare, &self) ? strrchr(self.path, '/') : NULL;
    char *path = slash ? permanent_allocate(strlen(self.path) + sizeof "/gpumemtrace/" LIBUNWIND) : NULL;
    if (!path)
        return NULL;
    stpcpy(mempcpy(path, self.path, (size_t)(slash - self.path)), "/gpumemtrace/" LIBUNWIND);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

// From glibc 2.32 on. A forked child keeps its parent's value.
extern char __libc_single_threaded __attribute__((weak));

void unwind_prepare(void)
{
    PLUG_CLOSED_STREAMS;
    // Loading takes the lock of dl_iterate_phdr, which in a forked child may belong to a thread that is gone.
    bool may_load = !process_is_forked() || (&__libc_single_threaded && __libc_single_threaded);
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | (may_load ? RTLD_LOCAL : RTLD_NOLOAD));
    if (library) {
        libgcc.get_address = loader_lookup(library, "_Unwind_GetIPInfo");
        libgcc.get_frame = loader_lookup(library, "_Unwind_GetCFA");
        if (libgcc.get_address && libgcc.get_frame)
            libgcc.backtrace = loader_lookup(library, "_Unwind_Backtrace");
    }
    if (process_is_forked())
        return;
    library = dlopen(LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        library = open_bundled_libunwind();
    if (library)
        libunwind.backtrace = loader_lookup(library, "unw_backtrace");
}

/** libunwind tests addresses with read() and write(), which would make a hook a cancellation point. */
static int ask_libunwind(void **frames, int capacity)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    int count = libunwind.backtrace(frames, capacity);
    pthread_setcancelstate(state, NULL);
    return count;
}

#if defined(__aarch64__) && (__GNUC__ >= 9 || defined(__clang__))
#define SIGNS_RETURN_ADDRESS __attribute__((target("branch-protection=pac-ret")))
#else
#define SIGNS_RETURN_ADDRESS
#endif

/** On aarch64, older releases stop at the first return address that carries a signature. */
SIGNS_RETURN_ADDRESS __attribute__((noinline)) static bool libunwind_finds_caller(void)
{
    void *frames[8];
    for (int count = ask_libunwind(frames, COUNT(frames)); count > 0; count--)
        if (frames[count - 1] == __builtin_return_address(0))
            return true;
    return false;
}

static bool pipe_is_intact(void)
{
    struct stat status;
    for (int end = 0; end < 2; end++)
        if (!file_status(libunwind.pipe[end], &status) || !S_ISFIFO(status.st_mode) ||
            status.st_ino != libunwind.pipe_inode)
            return false;
    return true;
}

/** Let libunwind open its pipe, clear of the standard descriptors, and learn which it is. */
static bool start_libunwind(void)
{
    PLUG_CLOSED_STREAMS;
    int found = 0;
    while (found < 2 && (libunwind.pipe[found] = file_open("/", O_PATH)) >= 0)
        found++;
    for (int i = 0; i < found; i++)
        file_close(libunwind.pipe[i]);

    struct stat status = {0};
    bool works = found == 2 && libunwind_finds_caller();
    if (works)
        file_status(libunwind.pipe[0], &status);
    libunwind.pipe_inode = status.st_ino;
    libunwind.generation = loader_generation();
    return works && pipe_is_intact();
}

/*
 * libunwind can hang in a forked child, gives stale answers once a library has been unloaded, and reads and
 * writes its pipe's descriptors even after the program has reused them.
 */
static bool libunwind_is_safe(void)
{
    if (!libunwind.backtrace || process_is_forked() || loader_is_unloading())
        return false;
    if (libunwind.state == UNTRIED) {
        BLOCK_SIGNALS;
        if (atomic_compare_exchange_strong(&libunwind.state, &(__typeof__(+libunwind.state)){UNTRIED},
                                           BUSY) &&
            start_libunwind())
            libunwind.state = USABLE;
    }
    return libunwind.state == USABLE && libunwind.generation == loader_generation() && pipe_is_intact();
}

// libunwind calls dl_iterate_phdr. A child that inherited that lock would hang in its own dlopen.
void unwind_before_fork(void)
{
    KEEP_ERRNO;
    libunwind.forks++;
    uint64_t start = clock_now();
    while (libunwind.users > libunwind.lost_users && !process_is_forked()) {
        if (clock_since(start) > FORK_WAIT_NANOSECONDS)
            libunwind.lost_users = libunwind.users;
        sched_yield();
    }
}

void unwind_after_fork(void)
{
    libunwind.forks--;
}

static void ask_libgcc(_Unwind_Trace_Fn visit, void *data)
{
    if (modules_need_lock()) {
        BLOCK_SIGNALS;
        libgcc.backtrace(visit, data);
    } else {
        libgcc.backtrace(visit, data);
    }
}

struct collection {
    uintptr_t *frames;
    size_t count, capacity;
};

static _Unwind_Reason_Code collect(struct _Unwind_Context *context, void *data)
{
    struct collection *collection = data;
    int interrupted;
    uintptr_t address = libgcc.get_address(context, &interrupted);
    if (address)
        collection->frames[collection->count++] = address;
    return address && collection->count < collection->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t unwind(uintptr_t *frames, size_t capacity)
{
    // Set while libunwind runs, whose per-thread cache a signal handler must not enter.
    static THREAD_LOCAL volatile bool inside;
    KEEP_ERRNO;

    if (!inside) {
        inside = true;
        libunwind.users++;
        bool is_usable = !libunwind.forks && libunwind_is_safe();
        int count = is_usable ? ask_libunwind((void **)frames, (int)capacity) : 0;
        libunwind.users--;
        inside = false;
        if (is_usable)
            return count > 0 ? (size_t)count : 0;
    }
    if (!libunwind.backtrace && !process_is_forked())
        NOTICE_ONCE("cannot load " LIBUNWIND ", so stacks ", libgcc.backtrace
                                                                 ? "come from libgcc, which is slower"
                                                                 : "have only their innermost frame");
    struct collection collection = {frames, 0, capacity};
    if (libgcc.backtrace)
        ask_libgcc(collect, &collection);
    return collection.count;
}

struct inquiry {
    const struct call *outer;
    bool in_ours, disproved;
};

static _Unwind_Reason_Code inquire(struct _Unwind_Context *context, void *data)
{
    struct inquiry *inquiry = data;
    int interrupted;
    uintptr_t address = libgcc.get_address(context, &interrupted);
    bool passed = libgcc.get_frame(context) > (uintptr_t)inquiry->outer->frame;
    inquiry->disproved = interrupted || (passed && !(inquiry->in_ours && address == inquiry->outer->caller));
    inquiry->in_ours = address_is_ours(address);
    return interrupted || passed ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool unwind_disproves(const struct call *outer)
{
    KEEP_ERRNO;
    struct inquiry inquiry = {.outer = outer};
    if (libgcc.backtrace)
        ask_libgcc(inquire, &inquiry);
    return inquiry.disproved;
}

struct visitor {
    bool (*visit)(void *data, uintptr_t address, uintptr_t stack_pointer);
    void *data;
};

static _Unwind_Reason_Code show(struct _Unwind_Context *context, void *data)
{
    const struct visitor *visitor = data;
    int interrupted;
    uintptr_t address = libgcc.get_address(context, &interrupted);
    return address && visitor->visit(visitor->data, address, libgcc.get_frame(context)) ? _URC_NO_REASON
                                                                                        : _URC_END_OF_STACK;
}

void unwind_visit(bool (*visit)(void *data, uintptr_t address, uintptr_t stack_pointer), void *data)
{
    if (libgcc.backtrace)
        ask_libgcc(show, &(struct visitor){visit, data});
}
