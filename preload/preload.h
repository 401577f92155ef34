/*
 * What a hook may ask of the recorder, which knows no vendor. A hook opens a `struct call`, says what the
 * call did, and closes it. Re-entrancy, errno, time, the stack and every kind of failure are handled behind
 * these functions: none can fail, and none waits without a bound.
 */
#pragma once

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include <gpumemtrace/format.h>
#include <gpumemtrace/glibc.h>

#include "preload/clock.h"

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

/** Put errno back when the enclosing scope ends. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

/** Zeroed memory that is never freed, from a fixed arena. NULL once that is used up. */
void *permanent_allocate(size_t size);

/** Write @value and a terminator at @out, and return where the terminator is. */
char *put_number(char *out, uint64_t value, unsigned base, int least_digits);

/** Write @character as UTF-8 at @out, in at most four bytes, and return where it ends. */
char *put_utf8(char *out, uint32_t character);

/** What follows the last slash of @path, or all of it. */
const char *file_name(const char *path);

/* Things that are written once to a process's trace, at their first use, and then named by id. */

/** The id, tagged with the trace that it belongs to, so that a forked child defines it anew. Starts as 0. */
typedef _Atomic uint64_t definition;

struct name {
    const char *text;
    definition id;
};

struct usage_schedule {
    _Atomic uint64_t due, pause, highest;
};

struct device {
    definition id;
    int ordinal;
    uint64_t capacity;
    char name[96], uuid[48], pci[24];

    // Asks the vendor how many bytes are in use, by all processes. False if it cannot be asked now. May be
    // NULL.
    bool (*measure)(const struct device *device, uint64_t *used);
    const void *runtime;         // For `measure`.
    struct usage_schedule usage; // The recorder's own.
};

/* Calls. */

/** How a call that starts inside another on the same thread relates to it. */
enum call_level {
    LEVEL_FACADE,  // Lends its name to the driver calls beneath it, and is recorded only if there are none.
    LEVEL_DRIVER,  // Recorded, unless it is the inner workings of another driver call.
    LEVEL_BENEATH, // Recorded, and marked as nested inside a driver call.
};

struct span {
    uintptr_t start, end;
};

static inline bool span_holds(struct span span, uintptr_t address)
{
    return address - span.start < span.end - span.start;
}

struct call;

/** A measurement of when the device runs a copy. */
struct copy_timing {
    // Once the real call has returned. Gives the id for recorder_device_time(), or 0.
    uint64_t (*stop)(struct copy_timing *timing, const struct call *call, int status);
};

struct call {
    // Set by the hook before call_begin.
    struct name *api;
    enum call_level level;
    uintptr_t caller;       // The hook's return address.
    const uintptr_t *frame; // The hook's frame: the caller's frame pointer, and then the return address.
    struct span library;    // The vendor's library that serves this call.

    // Zero after call_begin; the hook may set them before it records.
    struct device *device;
    uint64_t stream, owner, pool, flags;
    struct copy_timing *timing;

    bool silent; // The inner workings of a call that is recorded itself: records are ignored.
    bool served; // A call beneath this one was recorded.

    // The recorder's own.
    bool announced; // A record went ahead of the real call, and may need an outcome.
    bool timed;     // A record has carried the duration.
    uint64_t time, duration, stack;
    struct call *outer;    // The call that this one is part of.
    struct call *previous; // The last one opened on this thread, which a signal may have interrupted.
    uintptr_t seal;
};

void call_begin(struct call *call);
void call_end(struct call *call, int status);

/**
 * Open a call in which the program reports something itself, such as a block of a pool (set GMT_FLAG_INNER).
 * It is no part of a vendor's call that is open, and none is part of it. @caller and @frame are the export's
 * return address and frame. End it with call_end.
 */
void call_begin_report(struct call *call, struct name *api, void *caller, void *frame);

/** Whether the host memory that frameworks report is to be recorded too. */
bool recorder_wants_host(void);

/** Whether asynchronous copies are to be timed on the device. */
extern HIDDEN bool recorder_times_copies;

/** Record when the device ran the copy whose timing had this @id. */
void recorder_device_time(uint64_t id, uint64_t start, uint64_t end);

/** Say, once, that device times need @what. */
void recorder_cannot_time(const char *what);

/** The real function is about to be called. */
static inline void call_start_clock(struct call *call)
{
    if (!call->time)
        call->time = clock_now();
}

/** The real function has returned, if it was called at all: what follows is no part of its duration. */
static inline void call_stop_clock(struct call *call)
{
    if (call->time && !call->duration)
        call->duration = clock_since(call->time);
}

/**
 * Record an allocation, after the real call. One that succeeded with no address is no event. Returns @status.
 */
int call_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory);

/** Record a free, before the real call: another thread may get @address at once. NULL is no event. */
void call_freeing(struct call *call, uint64_t address);

/**
 * Record a copy, after the real call. @sides is a GMT_SIDES. A batch is one of these for each copy. Returns
 * @status.
 */
int call_copied(struct call *call, int status, uint64_t source, uint64_t destination, uint64_t size,
                unsigned sides);

/** Record that @handle was mapped at @address, after the real call. Returns @status. */
int call_mapped(struct call *call, int status, uint64_t address, uint64_t size, uint64_t handle);

/** Record the end of every mapping in a range, before the real call. */
void call_unmapping(struct call *call, uint64_t address, uint64_t size);

/** Record a new reference to what is mapped at @address, after the real call. Returns @status. */
int call_retained(struct call *call, int status, uint64_t address, uint64_t handle);

/** Record how much a stream-ordered @pool of @device, which need not be the call's own, now reserves. */
void call_saw_pool(struct call *call, uint64_t pool, struct device *device, enum gmt_memory memory,
                   uint64_t reserved);

/** Record the creation of the context that is the call's `owner`, after the real call. Returns @status. */
int call_created_context(struct call *call, int status);

/**
 * Record the end of the call's `owner` and of all that it owns: before the real call, if that is known then.
 */
void call_tearing_down(struct call *call);

/** A change in what the driver keeps for itself. */
struct overhead {
    enum gmt_overhead kind;
    int64_t size;     // Negative to give back what was charged under this kind and key.
    uint64_t key;     // The handle of the module, stream or graph, or 0.
    const char *name; // A kernel's, or NULL. It need not outlive the call.
    bool estimated;   // It comes from readings of the device, and is not computed.
    bool is_pinned;   // It is the host's memory, and the call has no `device`.
};

/**
 * Record @overhead on the call's `device`, until the end of its `owner`. No change is no event. With a
 * @status other than 0 it records a failed call, whose size is what it wanted, or 0. Returns @status. To
 * measure the change, use hooks/gauge.h.
 */
int call_overhead(struct call *call, int status, struct overhead overhead);

/** Record the own figure of the call's device. Around allocations, call_allocated() sees to that. */
void call_measure(struct call *call, enum gmt_usage_reason reason);
bool recorder_wants_usage(void);

/** Record a figure that the hook has read itself, after the record of what made it rise. */
void call_saw_usage(struct call *call, uint64_t used);

/** Nanoseconds since the process started. */
uint64_t recorder_run_time(void);

/**
 * Record that other processes know the live block at @address as @key, after the call that exported it or,
 * with GMT_FLAG_IMPORTED, imported it. A @key of 0 is no record.
 */
void call_shared(struct call *call, uint64_t address, uint64_t key);

/** Who made a call, as ids in the trace, for records that are written later. All zeros is unknown. */
struct call_origin {
    uint32_t stack, api, outer, epoch;
};

struct call_origin call_origin(struct call *call, bool is_release);

/** What an executable graph does at the step @place of each launch. */
struct graph_node {
    uint32_t place;
    enum gmt_node kind;
    struct call_origin origin;
    struct device *device; // NULL for the launch's own.
    uint64_t address, source, size, sides, memory, pool;
    bool estimated;
};

/** Replace a node of @graph, or add the one after its last. Returns whether that is in the trace. */
bool recorder_set_node(definition *graph, const struct graph_node *node);

/** Whether this process's trace has heard of @graph. */
bool recorder_knows_graph(const definition *graph);

/**
 * Record a launch that succeeded, whose nodes allocate @allocated bytes. If it @frees, it begins by freeing
 * what the last one left.
 */
void call_launched_graph(struct call *call, const definition *graph, bool frees, uint64_t allocated);

void recorder_end_graph(const definition *graph);

/** Record a blind spot, once a process. It opens no trace, but waits for one. */
void recorder_note(enum gmt_note kind, const char *text);

/** Whether this process, which is no forked child, has had no event. */
bool recorder_is_idle(void);

/** Open the trace even though there has been no event, so that the notes are written. */
void recorder_write_notes(void);

/* The dynamic loader. */

struct module {
    struct span span;
    uintptr_t bias;
    const char *path; // As it was opened, and empty for the program. Valid while the module is loaded.
    const void *dynamic;
    const void *unwind_index;   // Its .eh_frame_hdr, or NULL.
    const ElfW(Phdr) * headers; // Its program headers. Only module_describe() sets these.
    size_t header_count;
};

/** Find the loaded file that holds @address. */
bool module_find(uintptr_t address, struct module *module);

/**
 * From glibc 2.35 on, module_find() takes no lock. Before that it takes none for the modules that were loaded
 * at the last call of this function, until one is unloaded.
 */
void modules_remember(void);

void module_describe(struct module *module, const struct dl_phdr_info *info);

/** The header of the loaded segment of @module that holds @address, or NULL. Needs module_describe(). */
const ElfW(Phdr) * module_segment(const struct module *module, uintptr_t address);

/** The table that the entry @tag of @module's dynamic section points to, or NULL. */
const void *module_table(const struct module *module, int64_t tag);

/** Tells @module from one that was or will be loaded in its place. */
uint64_t module_identity(const struct module *module);

bool address_is_ours(uintptr_t address);

/** Rises whenever a library may have been unloaded. */
uint64_t loader_generation(void);

/** Keep the library that holds @address loaded for good. Takes no lock: the next dlclose sees to it. */
void loader_keep(uintptr_t address);

/** The library at @address has yet to start, and so cannot be unloaded; and then, it has started. */
void loader_expect_start(uintptr_t address);
void loader_saw_start(uintptr_t address);

/** glibc's own dlsym. RTLD_NEXT means whatever follows this library. Safe before any constructor has run. */
void *loader_lookup(void *handle, const char *name);

struct loader_state {
    void *error;
    int error_number;
    uint64_t blocked_signals;
};
struct loader_state loader_save(void);
void loader_restore(const struct loader_state *state);

/**
 * Hide the enclosing scope's loader calls from the program's dlerror and errno, and from its signal handlers,
 * which may enter the loader again or jump out of it.
 */
#define KEEP_LOADER_STATE \
    __attribute__((cleanup(loader_restore), unused)) const struct loader_state loader_state = loader_save()

/**
 * Load what recording will need. Call this only where the thread holds the loader's lock or is about to take
 * it, and never in a hook: a constructor in another thread may be waiting for the hook's caller.
 */
void recorder_prepare(void);

/*
 * What a program says about itself: regions, marks and labels. Each thread's open regions are kept here and
 * written only ahead of its next event, so a region in which nothing happens costs no record, and none of
 * these functions opens a trace. All keep errno, and none calls malloc. A NULL name is an empty one.
 */

#define REGION_NAME_MAX 255 // Bytes. A longer name is cut.

/** Pushes and pops pair up within one scope. An NVTX domain has the address of its handle for one. */
enum region_scope {
    SCOPE_RANGE, // Not pushed, but started.
    SCOPE_HEADER,
    SCOPE_KOKKOS,
    SCOPE_NVTX,
    SCOPE_ROCTX,
    SCOPE_TORCH,
    SCOPE_TENSORFLOW,
    SCOPE_WORK,
};

void region_push(uintptr_t scope, const char *name);
void region_pop(uintptr_t scope);

/** A range is a region of the thread that starts it, which any thread may end, in any order. */
void range_start(enum region_scope scope, uint64_t id, const char *name);
void range_end(enum region_scope scope, uint64_t id);

void recorder_mark(const char *name);

/** Name the live allocation that holds @address. */
void recorder_label(uint64_t address, const char *name);

/** Whether this process has had an event. */
bool recorder_is_recording(void);

/** The length of @name once it is cut to REGION_NAME_MAX, between two characters. */
size_t region_name_length(const char *name);
