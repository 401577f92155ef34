/*
 * A hook is a row of a table and a small body. The row
 *
 *     X(cuMemAlloc_v2, ALLOCATES, allocate_device, CUdeviceptr *, size_t)
 *
 * gives the vendor's name, its class and traits, the body, and the parameter types. From it come the export,
 * the entry that symbol lookups search, and the check against the vendor's header. A body takes the open call
 * and the arguments, calls REAL, and tells the recorder what happened. Every wrapped function returns an int.
 */
#pragma once

#include <pthread.h>

#include "hooks/left_out.h"
#include "hooks/sizes.h"
#include "hooks/timing_events.h"
#include "hooks/traffic.h"
#include "preload/preload.h"

enum hook_trait {
    // Classes: what a function does.
    ALLOCATES = 1 << 0,
    FREES = 1 << 1,
    COPIES = 1 << 2,
    LOOKS_UP = 1 << 3,
    MAPS = 1 << 4,    // Maps, registers, exports or imports memory that exists, or undoes that.
    MANAGES = 1 << 5, // Creates, trims or ends a context or a pool.
    UNSEEN = 1 << 6,  // Affects memory in a way that we cannot record, so the trace notes that it was called.
    WATCHES = 1 << 7, // Leaves no record, but decides what we may ask of the vendor.
    CHARGES = 1 << 20, // The driver may take memory for itself, or give that back.

    ASYNC = 1 << 8,
    PER_THREAD = 1 << 9,        // Stream 0 is the thread's own default stream.
    UNVERIFIED = 1 << 10,       // The tests have run it only on a stub.
    DEVICE_IF_FAILED = 1 << 11, // The body finds the device, and only after a failure.
    TO_SYMBOL = 1 << 12,        // Copies to a module's variable, which lies in no allocation that we see.
    FROM_SYMBOL = 1 << 13,
    RESIZES = 1 << 21, // Though it neither allocates nor frees, the device's figure may change in it.
    PINS = 1 << 22,    // Its memory is the host's. It may take long, and hardly changes that figure.
};

// CUDA and HIP number these alike.
enum {
    STREAM_LEGACY = 1,
    STREAM_PER_THREAD = 2,
    CAPTURE_MODE_RELAXED = 2,
};

#define QUERIES_MAX 64
#define DEVICES_MAX 128

/** One loaded copy of a vendor's library. It stays loaded, and this stays valid, for good. */
struct instance {
    struct instance *next;
    const struct library *library;
    struct span span;
    struct module module;
    void *queries[QUERIES_MAX];
    _Atomic int version; // As the vendor numbers it. 0 until a hook has asked.
    struct device *_Atomic devices[DEVICES_MAX];
};

/** A vendor's library, of which a process may hold several copies. */
struct library {
    const char *prefix;       // Of its file's name.
    const char *other_prefix; // Of the same library under another name, or NULL.
    bool only_annotates;      // Loading it is no sign that a GPU is used.
    bool only_reports;        // Its functions are told of events, so their calls do not nest.
    enum call_level level;
    bool per_caller;      // Callers may be linked to different copies.
    bool versioned;       // Copies of different releases give their symbols different versions.
    int (*missing)(void); // Stands in for a function that no copy has, and returns an error.

    const struct left_out *left_out;    // May be NULL.
    const char *const *queries;         // What hooks may ask of an instance. Ends with NULL.
    void (*enter)(struct call *call);   // Finds the call's device, before the body runs. May be NULL.
    const struct timing_method *timing; // May be NULL.
    const struct graph_vendor *graphs;  // May be NULL.
    struct instance *_Atomic instances;
};

/** Where a hook forwards to. */
struct route {
    struct hook *hook;
    void *real;
    struct instance *instance; // NULL if the vendor's library is not loaded.
};

struct hook {
    struct name name;
    struct library *library;
    unsigned traits;
    void *export;
    struct caller_route *_Atomic routes;
};

struct hooked_call {
    struct call call;
    struct route route;
};

void hook_begin(struct hooked_call *hooked, struct hook *hook, void *caller, void *frame);

static inline const struct route *route_of(const struct call *call)
{
    return &((const struct hooked_call *)call)->route;
}

/**
 * The function to forward to, which has the type of @name. A record or a question that went ahead of it may
 * have stopped the clock, which runs again.
 */
#define REAL(call, name) \
    (call_start_clock(call), (call)->duration = 0, (__typeof__(&(name)))route_of(call)->real)

/* A query is a vendor's function that hooks call but do not wrap. Its row is its name and parameter types. */
#define QUERY_NAME(name, ...) #name,
#define QUERY_INDEX(name, ...) QUERY_##name,
#define QUERY_TYPE(name, ...) typedef int query_##name(__VA_ARGS__);

/** Call the query @name of @instance, and give whether it exists and succeeded. */
#define ASK(instance, name, ...)                        \
    ((instance) && (instance)->queries[QUERY_##name] && \
     ((query_##name *)(instance)->queries[QUERY_##name])(__VA_ARGS__) == 0)

/**
 * ASK in the relaxed capture mode, which the query @exchange sets. In any other, a question can ruin a
 * capture that is going on, even another thread's. A library without @exchange has no such rule.
 */
#define ASK_RELAXED(instance, exchange, name, ...)                                           \
    ({                                                                                       \
        int mode = CAPTURE_MODE_RELAXED;                                                     \
        bool is_relaxed = ASK(instance, exchange, &mode);                                    \
        bool is_safe = is_relaxed || ((instance) && !(instance)->queries[QUERY_##exchange]); \
        bool answered = is_safe && ASK(instance, name, __VA_ARGS__);                         \
        (void)(is_relaxed && ASK(instance, exchange, &mode));                                \
        answered;                                                                            \
    })

/** Whether @address lies in a copy of @library. */
bool library_holds(const struct library *library, uintptr_t address);

/** Any loaded copy of @library, or NULL. */
struct instance *instance_find(struct library *library);

/** The device in @slot of @instance, which @describe fills in at its first use. NULL if there is no room. */
struct device *instance_device(struct instance *instance, int slot,
                               void (*describe)(struct device *device, const void *source),
                               const void *source);

/**
 * The device that a framework means by @ordinal. NULL if no driver's hooks have described one by now, or if
 * those of two vendors have.
 */
struct device *device_numbered(int ordinal);

/** Note the stream, before the real call. Stream 0 already stands for the call's own default stream. */
static inline void call_set_stream(struct call *call, const void *stream)
{
    if (stream)
        call->stream = (uintptr_t)stream;
    if (recorder_times_copies)
        timing_start(call);
}

/** Tells the call's stream from every other, though all threads know their own by one handle. */
static inline uint64_t stream_identity(const struct call *call)
{
    return call->stream == STREAM_PER_THREAD ? (uintptr_t)pthread_self() : call->stream;
}

/** The call has added a node to a graph. Every hook sees to this itself. */
void graph_captured(struct call *call);

static inline bool hook_is_traffic(const struct call *call, unsigned traits)
{
    return (traits & (ALLOCATES | FREES | MAPS | RESIZES)) && !(traits & PINS) &&
           call->level == LEVEL_DRIVER && !call->silent;
}

static inline void hook_start(struct call *call, unsigned traits)
{
    if (hook_is_traffic(call, traits))
        traffic_enter(traits & RESIZES ? NULL : call->device);
}

static inline void hook_end(struct call *call, unsigned traits, int status)
{
    if (hook_is_traffic(call, traits))
        traffic_leave();
    else if (traits & MANAGES)
        traffic_stir();
    if ((traits & ASYNC) && (traits & (ALLOCATES | FREES | COPIES)) && (call->flags & GMT_FLAG_CAPTURED) &&
        !status)
        graph_captured(call);
    call_end(call, status);
}

/** Swap in our wrapper for the @function of @library that a lookup of @name gave. Returns @status. */
int hook_swap_result(struct library *library, int status, const char *name, void **function);

/** What the `kind` of a CUDA or HIP runtime copy claims, as a GMT_SIDES. Both number them alike. */
static inline unsigned sides_of_kind(unsigned kind)
{
    return kind > 3 ? 0
                    : GMT_SIDES(kind & 2 ? GMT_SIDE_DEVICE : GMT_SIDE_HOST,
                                kind & 1 ? GMT_SIDE_DEVICE : GMT_SIDE_HOST);
}

/** The sides of a copy whose destination, or whose source, is on the device whatever @kind says. */
static inline unsigned sides_into_device(unsigned kind)
{
    return GMT_SIDES(GMT_SOURCE_SIDE(sides_of_kind(kind)), GMT_SIDE_DEVICE);
}

static inline unsigned sides_out_of_device(unsigned kind)
{
    return GMT_SIDES(GMT_SIDE_DEVICE, GMT_DESTINATION_SIDE(sides_of_kind(kind)));
}

#define HOST_TO_DEVICE GMT_SIDES(GMT_SIDE_HOST, GMT_SIDE_DEVICE)
#define DEVICE_TO_HOST GMT_SIDES(GMT_SIDE_DEVICE, GMT_SIDE_HOST)
#define DEVICE_TO_DEVICE GMT_SIDES(GMT_SIDE_DEVICE, GMT_SIDE_DEVICE)

/** Copy @text in lower case, as vendors differ in how they write a PCI address. */
void copy_lower_case(char *target, size_t capacity, const char *text);

// clang-format off
#define PICK_12TH(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, picked, ...) picked
#define EACH(F, ...) \
    PICK_12TH(__VA_ARGS__, EACH_11, EACH_10, EACH_9, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, )(F, __VA_ARGS__)
#define EACH_1(F, type) F(type, z)
#define EACH_2(F, type, ...) F(type, y), EACH_1(F, __VA_ARGS__)
#define EACH_3(F, type, ...) F(type, x), EACH_2(F, __VA_ARGS__)
#define EACH_4(F, type, ...) F(type, w), EACH_3(F, __VA_ARGS__)
#define EACH_5(F, type, ...) F(type, v), EACH_4(F, __VA_ARGS__)
#define EACH_6(F, type, ...) F(type, u), EACH_5(F, __VA_ARGS__)
#define EACH_7(F, type, ...) F(type, t), EACH_6(F, __VA_ARGS__)
#define EACH_8(F, type, ...) F(type, s), EACH_7(F, __VA_ARGS__)
#define EACH_9(F, type, ...) F(type, r), EACH_8(F, __VA_ARGS__)
#define EACH_10(F, type, ...) F(type, q), EACH_9(F, __VA_ARGS__)
#define EACH_11(F, type, ...) F(type, p), EACH_10(F, __VA_ARGS__)
#define AS_PARAMETER(type, name) type name
#define AS_ARGUMENT(type, name) name
// clang-format on

/**
 * The result that a successful call stored at @pointer. After a failure it is undefined, and may be
 * unreadable.
 */
#define RESULT(status, pointer) ((status) || !(pointer) ? 0 : (uint64_t) * (pointer))

#define DECLARE_HOOK(function, traits, body, ...) EXPORT int function(__VA_ARGS__);

/** The including file names its `struct library` in HOOK_LIBRARY. */
#define DEFINE_HOOK(function, hook_traits, body, ...)                        \
    DEFINE_HOOK_AS(function, hook_traits, (EACH(AS_PARAMETER, __VA_ARGS__)), \
                   body(&hooked.call, EACH(AS_ARGUMENT, __VA_ARGS__)))

/** The same for a function without parameters, whose row has the one type `void`. */
#define DEFINE_VOID_HOOK(function, hook_traits, body, ...) \
    DEFINE_HOOK_AS(function, hook_traits, (void), body(&hooked.call))

/** The same for a body that reads no argument: it takes the call and the real function's status. */
#define DEFINE_FORWARDING_HOOK(function, hook_traits, body, ...)             \
    DEFINE_HOOK_AS(function, hook_traits, (EACH(AS_PARAMETER, __VA_ARGS__)), \
                   body(&hooked.call, REAL(&hooked.call, function)(EACH(AS_ARGUMENT, __VA_ARGS__))))

static inline int pass_on(struct call *call, int status)
{
    (void)call;
    return status;
}

/** Define the struct hook @variable, and enter it in the table of all hooks. */
#define LIST_HOOK(variable, symbol, hook_library, hook_traits, function) \
    static struct hook variable = {.name = {.text = (symbol)},           \
                                   .library = &(hook_library),           \
                                   .traits = (hook_traits),              \
                                   .export = (function)};                \
    __attribute__((section("hooks"), used)) static struct hook *entry_##variable = &variable

/**
 * In the body of wrapped_FUNCTION, export it as @function, with a size of one byte. Where a program copies a
 * library's variable of that name, the loader would complain on stderr that ours is larger.
 */
#define EXPORT_AS(function)                                                                                \
    __asm__(".globl " #function "; .type " #function ", %function; .set " #function ", wrapped_" #function \
            "; .size " #function ", 1")
#define WRAPPER __attribute__((used, noinline))

#define DEFINE_HOOK_AS(function, hook_traits, parameters, run_body)                                     \
    WRAPPER __typeof__(function) wrapped_##function;                                                    \
    LIST_HOOK(hook_##function, #function, HOOK_LIBRARY, hook_traits, wrapped_##function);               \
    int wrapped_##function parameters                                                                   \
    {                                                                                                   \
        EXPORT_AS(function);                                                                            \
        struct hooked_call hooked;                                                                      \
        hook_begin(&hooked, &hook_##function, __builtin_return_address(0), __builtin_frame_address(0)); \
        hook_start(&hooked.call, hook_traits);                                                          \
        int status = run_body;                                                                          \
        hook_end(&hooked.call, hook_traits, status);                                                    \
        return status;                                                                                  \
    }
