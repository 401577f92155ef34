/*
 * In CuPy's words, a pool serves a `malloc` from its cache, or else gets a segment with `alloc`, which it
 * tries up to three times. It is refused by its limit before any `alloc`.
 */
#include "hooks/frameworks/cupy/arrays.h"

#include "hooks/cuda/devices.h"
#include "hooks/frameworks/cupy/blocks.h"
#include "hooks/frameworks/pool.h"
#include "hooks/hook.h"

#define STREAM_SIGNATURE "intptr_t (void)"

static struct pool_supply supply; // Of all pools, since a hook is not told which one calls it.

// In the `malloc` that is under way.
static THREAD_LOCAL enum {
    NO_SEGMENT_ASKED,
    SEGMENT_ASKED,
    SEGMENT_BORROWED
} progress;

#define KEYWORD(keywords, name) (keywords ? cpython.PyDict_GetItem(keywords, cpython.names.name) : NULL)
#define NUMBER(keywords, name) cpython_number(KEYWORD(keywords, name))

/** The stream whose cache serves this thread's requests. 0 is the default one. */
static uint64_t current_stream(void)
{
    static intptr_t (*_Atomic get_stream)(void);
    if (!get_stream) {
        object *module = cpython_module("cupy.cuda.stream");
        object *capsule = cython_export(module, "get_current_stream_ptr", STREAM_SIGNATURE);
        if (!capsule) {
            recorder_note(GMT_NOTE_FRAMEWORK_UNREAD,
                          "the streams of this build of CuPy; they show as one cache");
            return 0;
        }
        get_stream = cpython.PyCapsule_GetPointer(capsule, STREAM_SIGNATURE);
    }
    intptr_t stream = get_stream();
    if (cpython.PyErr_Occurred()) {
        cpython.PyErr_Clear();
        return 0;
    }
    // Each thread's own default stream has a cache of its own, though all have one handle.
    return stream == STREAM_PER_THREAD ? (uintptr_t)pthread_self() : (uint64_t)stream;
}

static object *before_segment(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    recorder_take_inner_request();
    recorder_begin_request(&supply);
    return cpython_none();
}

static object *after_segment(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments;
    recorder_end_request();
    progress = recorder_take_inner_request() ? SEGMENT_BORROWED : SEGMENT_ASKED;
    uint64_t address = NUMBER(keywords, mem_ptr);
    uint64_t stream = address && progress == SEGMENT_ASKED ? current_stream() : 0;
    if (stream)
        recorder_hold(&(struct call){.time = clock_now()}, address, NUMBER(keywords, mem_size), stream, 0);
    return cpython_none();
}

/** A `malloc` also fails where the program is interrupted, or the GPU has had a fault. */
static bool is_raising_memory_error(void)
{
    OWNED object *type = NULL;
    OWNED object *value = NULL;
    OWNED object *traceback = NULL;
    cpython.PyErr_GetExcInfo(&type, &value, &traceback);
    return cpython.PyErr_GivenExceptionMatches(type, *cpython.PyExc_MemoryError);
}

static void report_failure(const struct pool_caller *caller, object *keywords, bool is_limited)
{
    // A limit can refuse the program's first array, before the driver has been asked for anything.
    recorder_write_notes();
    int ordinal = (int)NUMBER(keywords, device_id);
    struct device *device = device_numbered(ordinal);
    enum gmt_memory memory = supply.memory;
    pool_report_failure(caller, (struct pool_failure){
                                    .size = NUMBER(keywords, mem_size),
                                    .device = device ? device : cuda_device_numbered(ordinal),
                                    .memory = memory ? memory : GMT_MEMORY_DEVICE,
                                    .stream = current_stream(),
                                    .is_limited = is_limited,
                                });
}

static object *after_block(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments;
    bool has_asked = progress != NO_SEGMENT_ASKED, is_borrowed = progress == SEGMENT_BORROWED;
    progress = NO_SEGMENT_ASKED;
    uint64_t address = NUMBER(keywords, mem_ptr), size = NUMBER(keywords, mem_size);
    if (address && blocks_add(KEYWORD(keywords, pmem_id), KEYWORD(keywords, mem_ptr), is_borrowed))
        pool_report_block(POOL_CALLER(POOL_CUPY), address, size, NUMBER(keywords, size));
    else if (!address && size && !is_borrowed && is_raising_memory_error())
        report_failure(POOL_CALLER(POOL_CUPY), keywords, !has_asked);
    return cpython_none();
}

static object *before_free(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments;
    object *address = KEYWORD(keywords, mem_ptr);
    if (address && blocks_remove(KEYWORD(keywords, pmem_id), address))
        pool_report_free(POOL_CALLER(POOL_CUPY), cpython_number(address));
    return cpython_none();
}

/** It costs less than the class's own empty methods. */
static object *ignore(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    return cpython_none();
}

struct method arrays_before[] = {METHOD("malloc_preprocess", ignore),
                                 METHOD("alloc_preprocess", before_segment),
                                 METHOD("free_preprocess", before_free),
                                 {0}};
struct method arrays_after[] = {METHOD("alloc_postprocess", after_segment),
                                METHOD("malloc_postprocess", after_block),
                                METHOD("free_postprocess", ignore),
                                {0}};
