/*
 * TensorFlow's buffers. Its virtual tables bind the two methods of tsl::BFCAllocator by name, so exporting
 * them is enough. Other libraries have copies of that class, and their calls are only passed on.
 */
#include "hooks/frameworks/bfc.h"
#include "hooks/route.h"
#include "preload/python/containers.h"

#define ALLOCATE "_ZN3tsl12BFCAllocator11AllocateRawEmmRKNS_20AllocationAttributesE"
#define DEALLOCATE "_ZN3tsl12BFCAllocator13DeallocateRawEPv"
#define EXECUTE "TFE_Execute"

EXPORT bfc_allocate_raw tensorflow_allocate __asm__(ALLOCATE);
EXPORT bfc_deallocate_raw tensorflow_deallocate __asm__(DEALLOCATE);
EXPORT void tensorflow_execute(void *operation, void *results, int *count, void *status) __asm__(EXECUTE);

enum {
    ALLOCATED_SIZE,
    THREAD_ANNOTATION,
};

static struct library framework_library = {
    .prefix = "libtensorflow_framework.so",
    .only_annotates = true,
    .only_reports = true,
    .per_caller = true,
    .queries =
        (const char *const[]){
            [ALLOCATED_SIZE] = "_ZNK3tsl12BFCAllocator13AllocatedSizeEPKv",
            [THREAD_ANNOTATION] =
                "_ZN3tsl8profiler27ScopedMemoryDebugAnnotation27ThreadMemoryDebugAnnotationEv",
            NULL,
        },
};
LIST_HOOK(allocate_hook, ALLOCATE, framework_library, 0, tensorflow_allocate);
LIST_HOOK(deallocate_hook, DEALLOCATE, framework_library, 0, tensorflow_deallocate);

// Older releases have the C API in their Python module.
static struct library api_library = {
    .prefix = "libtensorflow_cc.so",
    .other_prefix = "_pywrap_tensorflow_internal.so",
    .only_annotates = true,
    .only_reports = true,
    .per_caller = true,
    .queries = (const char *const[]){"TFE_OpGetName", NULL},
};
LIST_HOOK(execute_hook, EXECUTE, api_library, 0, tensorflow_execute);

static THREAD_LOCAL unsigned executions; // Those that the thread is in.

/** A virtual call goes where the module of the object's table was bound, whichever module makes it. */
static struct route route_of_method(struct hook *hook, void *allocator, void *caller)
{
    struct route route = hook_route(hook, *(void **)allocator);
    return route.real ? route : hook_route(hook, caller);
}

static bool is_tensorflows(struct route route)
{
    return route.instance && span_holds(route.instance->span, (uintptr_t)route.real);
}

/**
 * The name of the operation that the thread allocates for, which TensorFlow keeps for its own profiler. It is
 * the first member of a MemoryDebugAnnotation: a C string, or in newer releases a std::string_view.
 */
static bool find_operation(const struct instance *instance, char name[REGION_NAME_MAX + 1])
{
    KEEP_ERRNO;
    const uintptr_t *(*annotation)(void) = instance->queries[THREAD_ANNOTATION];
    const uintptr_t *words =
        annotation && recorder_is_recording() && recorder_wants_frameworks() ? annotation() : NULL;
    if (!words || !words[0])
        return false;
    bool is_length = words[0] < PEEK_PAGE;
    size_t length = is_length && words[0] < REGION_NAME_MAX ? words[0] : REGION_NAME_MAX;
    peek_text(NULL, words[is_length], name, length + 1);
    for (const char *letter = name; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            return false;
    return *name;
}

void *tensorflow_allocate(void *allocator, size_t alignment, size_t size, const void *attributes)
{
    struct route route = route_of_method(&allocate_hook, allocator, __builtin_return_address(0));
    bfc_allocate_raw *real = route.real;
    if (!is_tensorflows(route))
        return real ? real(allocator, alignment, size, attributes) : NULL;

    char operation[REGION_NAME_MAX + 1];
    // An eager operation runs on its caller's thread and has no scope. Its line says all that its name would.
    bool is_named = find_operation(route.instance, operation) && (!executions || strchr(operation, '/'));
    if (is_named) {
        work_enlist(true);
        work_enter_regions();
        work_enlist(false);
        region_push(SCOPE_TENSORFLOW, operation);
    }
    void *block = bfc_allocate(POOL_CALLER(POOL_TENSORFLOW), real, route.instance->queries[ALLOCATED_SIZE],
                               allocator, alignment, size, attributes);
    if (is_named)
        region_pop(SCOPE_TENSORFLOW);
    return block;
}

void tensorflow_deallocate(void *allocator, void *block)
{
    struct route route = route_of_method(&deallocate_hook, allocator, __builtin_return_address(0));
    bfc_deallocate_raw *real = route.real;
    if (is_tensorflows(route))
        bfc_deallocate(POOL_CALLER(POOL_TENSORFLOW), real, allocator, block);
    else if (real)
        real(allocator, block);
}

/** A tf.function runs under a name such as __inference_train_step_1549. No plain operation's starts so. */
static bool is_function(const struct instance *instance, const void *operation, void *status)
{
    const char *(*get_name)(const void *, void *) = instance ? instance->queries[0] : NULL;
    if (!get_name || !framework_epoch())
        return false;
    const char *name = get_name(operation, status);
    return name && name[0] == '_' && name[1] == '_';
}

/** Python runs each operation and each tf.function through this, and waits while workers do the allocating.
 */
void tensorflow_execute(void *operation, void *results, int *count, void *status)
{
    struct route route = hook_route(&execute_hook, __builtin_return_address(0));
    __typeof__(&tensorflow_execute) real = route.real;
    bool is_run = is_tensorflows(route) && is_function(route.instance, operation, status);
    struct open_work work = work_begin(is_run ? GMT_WORK_RUN_START : 0, NULL, &(struct span){0});
    executions++;
    if (real)
        real(operation, results, count, status);
    executions--;
    work_end(&work);
}
