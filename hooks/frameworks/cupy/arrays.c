/*
 * In CuPy's words, a pool serves a `malloc` from its cache, or else gets a segment with `alloc`, which it
 * tries up to three times. It is refused by its limit before any `alloc`.
 */
#include "hooks/frameworks/cupy/arrays.h"

#include "hooks/cuda/devices.h"
#include "hooks/frameworks/pool.h"
#include "hooks/hook.h"

#define STREAM_SIGNATURE "intptr_t (void)"

static struct pool_supply supply; // Of all pools, since a hook is not told which one calls it.

/*
 * A pool may get its segments from another that reports them, such as PyTorch's. Its own blocks would then
 * count twice. This set has the weak references to such pools, and the ids of their live blocks.
 */
static object *unreported;
static THREAD_LOCAL bool has_borrowed; // In the `malloc` that is under way.

bool arrays_prepare(void)
{
    return (unreported = cpython.PySet_New(NULL));
}

static object *none(void)
{
    cpython.PyErr_Clear();
    cpython.Py_IncRef(cpython._Py_NoneStruct);
    return cpython._Py_NoneStruct;
}

static object *keyword(object *keywords, const char *name)
{
    return keywords ? cpython.PyDict_GetItemString(keywords, name) : NULL;
}

static uint64_t number(object *keywords, const char *name)
{
    return cpython_number(keyword(keywords, name));
}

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
    return none();
}

static object *after_segment(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments;
    recorder_end_request();
    has_borrowed = recorder_take_inner_request();
    uint64_t address = number(keywords, "mem_ptr");
    uint64_t stream = address && !has_borrowed ? current_stream() : 0;
    if (stream)
        recorder_hold(&(struct call){.time = clock_now()}, address, number(keywords, "mem_size"), stream, 0);
    return none();
}

/** Whether the new block whose PooledMemory has this @id lies in another pool's. */
static bool is_borrowed(object *id, bool is_new_loan)
{
    if (!is_new_loan && cpython.PySet_Size(unreported) == 0)
        return false;
    OWNED object *pool = cpython_attribute((object *)(uintptr_t)cpython_number(id), "pool");
    if (pool && is_new_loan)
        cpython.PySet_Add(unreported, pool);
    if (!is_new_loan && (!pool || cpython.PySet_Contains(unreported, pool) != 1))
        return false;
    cpython.PySet_Add(unreported, id);
    return true;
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

static void report_failure(const struct pool_caller *caller, object *keywords)
{
    // A limit can refuse the program's first array, before the driver has been asked for anything.
    recorder_write_notes();
    int ordinal = (int)number(keywords, "device_id");
    struct device *device = device_numbered(ordinal);
    enum gmt_memory memory = supply.memory;
    pool_report_failure(caller, (struct pool_failure){
                                    .size = number(keywords, "mem_size"),
                                    .device = device ? device : cuda_device_numbered(ordinal),
                                    .memory = memory ? memory : GMT_MEMORY_DEVICE,
                                    .stream = current_stream(),
                                });
}

static object *after_block(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments;
    bool is_loan = has_borrowed;
    has_borrowed = false;
    uint64_t address = number(keywords, "mem_ptr"), size = number(keywords, "mem_size");
    object *id = keyword(keywords, "pmem_id");
    if (address && id && !is_borrowed(id, is_loan))
        pool_report_block(POOL_CALLER(POOL_CUPY), address, size, number(keywords, "size"));
    else if (!address && size && !is_loan && is_raising_memory_error())
        report_failure(POOL_CALLER(POOL_CUPY), keywords);
    return none();
}

static object *before_free(object *self, object *arguments, object *keywords)
{
    (void)self, (void)arguments;
    object *id = cpython.PySet_Size(unreported) ? keyword(keywords, "pmem_id") : NULL;
    if (!id || cpython.PySet_Discard(unreported, id) != 1)
        pool_report_free(POOL_CALLER(POOL_CUPY), number(keywords, "mem_ptr"));
    return none();
}

struct method arrays_before[] = {
    METHOD("alloc_preprocess", before_segment), METHOD("free_preprocess", before_free), {0}};
struct method arrays_after[] = {
    METHOD("alloc_postprocess", after_segment), METHOD("malloc_postprocess", after_block), {0}};
