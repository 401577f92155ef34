/*
 * One file of torch.profiler. Its events come in no order, so it is read in these stages:
 *
 *     gather.c       keeps what is of use, in a few bytes each: the `draft` and the profile's entries
 *     blocks.c       orders the memory events, and matches each free with its allocation
 *     transfers.c    joins each copy on the GPU with the host's call
 *     annotations.c  makes the annotations nest
 *     walk.c         goes through time, to give each event its stack and to find steps and passes
 *
 * Then the draft is dropped, and replay.c makes events of the profile. Times are nanoseconds from
 * `base_time`.
 */
#pragma once

#include "analyzer/import/kineto/names.h"
#include "analyzer/model/trace.h"

#define THREAD_LIMIT 65536
#define ACCOUNT_LIMIT 4096
#define GPU_NUMBER_LIMIT 4096
#define HOST_NUMBER (-1) // In place of a GPU's.
#define NO_TOTAL (-1)

enum entry_kind {
    ENTRY_ALLOCATE,
    ENTRY_FREE,
    ENTRY_FAILURE,
    ENTRY_STRAY, // The free of a block that is known only as a part of the total.
};

/** A memory event. */
struct entry {
    uint64_t time, address, size;
    int64_t allocated; // The file's total after it. From blocks.c on: how much of that is in no known block.
    int64_t reserved;
    union {
        uint32_t order; // Among those of one instant.
        uint32_t stack; // From walk.c on.
    };
    uint32_t thread : 16, account : 12, kind : 2;
    uint32_t has_address : 1;
};

/** The memory of one process on one GPU, or on the host. */
struct account {
    uint32_t process; // Among the profile's.
    int32_t number;
    uint64_t older;    // What was live at the start, less the blocks that the file frees.
    uint64_t reserved; // At the start.
};

struct transfer {
    uint64_t time, duration, device_begin, device_end;
    uint64_t correlation, size, stream, source, destination;
    const char *call; // NULL if the host's side is missing.
    uint32_t thread, stack;
    int16_t device, from_device, to_device; // Numbers.
    uint8_t from, to;                       // Kinds of memory.
    bool has_size;
};

typedef VECTOR(struct transfer) transfers;

/** Any event but a memory event. */
struct remark {
    uint64_t time;
    size_t after; // So many entries come before it.
    enum event_kind kind;
    uint32_t thread;
    union {
        const char *label;               // EVENT_PUSH
        const struct transfer *transfer; // EVENT_COPY
        uint64_t step;                   // EVENT_LOOP
        enum phase pass;                 // EVENT_PASSES: the count that goes up by one, if any.
    };
};

struct profiled_process {
    int64_t pid;
    const char *title;
    uint32_t place; // In the trace.
};

struct profiled_thread {
    uint32_t process;
    uint64_t tid;
};

struct profiled_gpu {
    const char *name;
    uint64_t capacity;
    bool is_used;
    int32_t place; // In the trace.
};

struct profile {
    const char *path, *host;
    int64_t rank;
    uint64_t base_time, start, end;
    VECTOR(struct profiled_process) processes;
    VECTOR(struct profiled_thread) threads;
    VECTOR(struct profiled_gpu) gpus; // By number.
    VECTOR(struct account) accounts;
    VECTOR(struct entry) entries;
    VECTOR(size_t) older; // The entries that free a block from before the start.
    transfers transfers;
    VECTOR(struct remark) remarks;
    uint32_t older_stack, unprofiled_stack;
};

/** A stretch of a thread's time. */
struct span {
    uint64_t start, end;
    uint32_t name;
    uint32_t detail; // An operator's sequence number, or the name of a function's calling line; plus one.
};

typedef VECTOR(struct span) spans;

/** Of spans that begin and end together, the first is the outermost. */
enum lane {
    LANE_ANNOTATION, // From annotations.c on, each is an instant at which one begins, or with NO_NAME ends.
    LANE_PYTHON,
    LANE_CALL_STACK, // A whole Python stack, as older releases give with each operator.
    LANE_OPERATOR,
    LANE_COUNT,
};

struct lanes {
    spans of[LANE_COUNT];
};

struct draft {
    struct trace *trace;
    struct profile *profile;
    struct span_names names;
    VECTOR(struct lanes) lanes;              // By thread.
    transfers calls;                         // The host's sides.
    struct map processes, threads, accounts; // Places, plus one.
    bool has_python, has_modules, has_backward;
    bool profiles_memory; // So the file says.
    uint64_t foreign;     // The memory events of other kinds of device.
};

struct error *gather_file(struct draft *draft);

struct error *blocks_match(struct draft *draft);
struct error *transfers_join(struct draft *draft);

/** The kinds of memory that the name of a copy on the GPU, or else the `kind` of a HIP call, stands for. */
void transfer_read_sides(struct transfer *transfer, const char *name, const char *kind)
    __attribute__((nonnull));

/** @lanes must be in order. */
struct error *annotations_nest(const struct span_names *names, struct lanes *lanes);

struct error *walk_profile(struct draft *draft);

typedef VECTOR(struct profile) profiles;

/** Give @trace the processes and the GPUs of @list, and tell each its place. */
struct error *members_enrol(profiles *list, struct trace *trace);

/** What stands for the function of an event that has none. They are interned in the trace. */
struct calls {
    const char *allocate, *free, *reserve, *inferred, *copy;
};

/** The arguments must outlive the replay. */
struct error *profiles_replay(const profiles *list, const struct calls *calls, struct replay **result);
