/*
 * Tell gpumemtrace what a program is doing. For C and C++, with GCC or Clang; docs/regions.md is the manual.
 *
 * There is nothing to link. The first call in each source file looks for the library, and where that is not
 * loaded every later call is one branch. Any thread may call. Names are copied, and cut at 255 bytes.
 */
#ifndef GPUMEMTRACE_ANNOTATE_H
#define GPUMEMTRACE_ANNOTATE_H

#include <stddef.h>

#define GPUMEMTRACE_INLINE static __inline__ __attribute__((always_inline, unused))

/* Enter a region on this thread. What the thread allocates belongs to it until the matching pop. */
GPUMEMTRACE_INLINE void gpumemtrace_push(const char *name);
GPUMEMTRACE_INLINE void gpumemtrace_pop(void);

/* Name this instant. */
GPUMEMTRACE_INLINE void gpumemtrace_mark(const char *name);

/* Name the live allocation, or the block of a pool, that `pointer` points into. */
GPUMEMTRACE_INLINE void gpumemtrace_label(const void *pointer, const char *name);

/* A pool has just handed out `size` bytes of GPU memory that it holds. */
GPUMEMTRACE_INLINE void gpumemtrace_pool_allocate(const void *pointer, size_t size);

/* A pool is about to take a block back. Call this before another thread can be given the address. */
GPUMEMTRACE_INLINE void gpumemtrace_pool_free(const void *pointer);

/*
 * A pool has refused `size` bytes for want of memory, after all its retries. `device` is its GPU's number, as
 * cudaSetDevice takes it, or -1 for a pool of pinned host memory.
 */
GPUMEMTRACE_INLINE void gpumemtrace_pool_fail(int device, size_t size);

/* Have the report of this run carry a warning. Each text is kept once. */
GPUMEMTRACE_INLINE void gpumemtrace_warn(const char *text);

/* The rest is how they reach the library. Built programs rely on these numbers and on the entry's type. */

enum gpumemtrace_request {
    GPUMEMTRACE_PUSH = 1,
    GPUMEMTRACE_POP = 2,
    GPUMEMTRACE_MARK = 3,
    GPUMEMTRACE_LABEL = 4,
    GPUMEMTRACE_POOL_ALLOCATE = 5,
    GPUMEMTRACE_POOL_FREE = 6,
    GPUMEMTRACE_WARN = 7,
    GPUMEMTRACE_POOL_FAIL = 8
};

typedef void gpumemtrace_entry(int request, const char *name, const void *pointer, size_t size);

#if defined(__cplusplus) && __cplusplus >= 201103L
#define GPUMEMTRACE_NULL nullptr
#else
#define GPUMEMTRACE_NULL NULL
#endif

/* A weak reference to the entry itself would be fixed at null when a program that is not PIE is linked. */
static void *gpumemtrace_dlsym(void *scope, const char *name) __attribute__((weakref("dlsym")));
static char *gpumemtrace_dlerror(void) __attribute__((weakref("dlerror")));

static int gpumemtrace_may_be_loaded = 1;

static __attribute__((noinline, unused)) gpumemtrace_entry *gpumemtrace_find(void)
{
    static gpumemtrace_entry *known;
    gpumemtrace_entry *entry = __atomic_load_n(&known, __ATOMIC_RELAXED);
    void *address;
    if (entry)
        return entry;
    address =
        gpumemtrace_dlsym ? gpumemtrace_dlsym(GPUMEMTRACE_NULL, "gpumemtrace_annotate") : GPUMEMTRACE_NULL;
    if (!address && gpumemtrace_dlerror)
        gpumemtrace_dlerror();
    if (!address)
        __atomic_store_n(&gpumemtrace_may_be_loaded, 0, __ATOMIC_RELAXED);
    __builtin_memcpy(&entry, &address, sizeof entry);
    __atomic_store_n(&known, entry, __ATOMIC_RELAXED);
    return entry;
}

GPUMEMTRACE_INLINE void gpumemtrace_send(int request, const char *name, const void *pointer, size_t size)
{
    if (__builtin_expect(__atomic_load_n(&gpumemtrace_may_be_loaded, __ATOMIC_RELAXED), 0)) {
        gpumemtrace_entry *entry = gpumemtrace_find();
        if (entry)
            entry(request, name, pointer, size);
        __asm__ __volatile__(""); /* No tail call, which would take the caller out of the stack. */
    }
}

GPUMEMTRACE_INLINE void gpumemtrace_push(const char *name)
{
    gpumemtrace_send(GPUMEMTRACE_PUSH, name, GPUMEMTRACE_NULL, 0);
}

GPUMEMTRACE_INLINE void gpumemtrace_pop(void)
{
    gpumemtrace_send(GPUMEMTRACE_POP, GPUMEMTRACE_NULL, GPUMEMTRACE_NULL, 0);
}

GPUMEMTRACE_INLINE void gpumemtrace_mark(const char *name)
{
    gpumemtrace_send(GPUMEMTRACE_MARK, name, GPUMEMTRACE_NULL, 0);
}

GPUMEMTRACE_INLINE void gpumemtrace_label(const void *pointer, const char *name)
{
    gpumemtrace_send(GPUMEMTRACE_LABEL, name, pointer, 0);
}

GPUMEMTRACE_INLINE void gpumemtrace_pool_allocate(const void *pointer, size_t size)
{
    gpumemtrace_send(GPUMEMTRACE_POOL_ALLOCATE, GPUMEMTRACE_NULL, pointer, size);
}

GPUMEMTRACE_INLINE void gpumemtrace_pool_free(const void *pointer)
{
    gpumemtrace_send(GPUMEMTRACE_POOL_FREE, GPUMEMTRACE_NULL, pointer, 0);
}

GPUMEMTRACE_INLINE void gpumemtrace_pool_fail(int device, size_t size)
{
    /* The number travels in the pointer. A cast would draw warnings from strict C++ compilers. */
    ptrdiff_t number = device;
    const void *pointer;
    __builtin_memcpy(&pointer, &number, sizeof pointer);
    gpumemtrace_send(GPUMEMTRACE_POOL_FAIL, GPUMEMTRACE_NULL, pointer, size);
}

GPUMEMTRACE_INLINE void gpumemtrace_warn(const char *text)
{
    gpumemtrace_send(GPUMEMTRACE_WARN, text, GPUMEMTRACE_NULL, 0);
}

#ifdef __cplusplus
/* A region that lasts to the end of its scope. */
struct gpumemtrace_region {
    explicit gpumemtrace_region(const char *name)
    {
        gpumemtrace_push(name);
    }
    ~gpumemtrace_region()
    {
        gpumemtrace_pop();
    }

  private:
    gpumemtrace_region(const gpumemtrace_region &);
    void operator=(const gpumemtrace_region &);
};
#endif

#endif
