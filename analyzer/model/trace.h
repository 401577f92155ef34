/*
 * A trace: what is known about a run as a whole, and a source of its events that can be replayed.
 * import/open.h opens one, and query/scan.h goes through its events. Its strings live as long as it does.
 */
#pragma once

#include "analyzer/base/intern.h"
#include "analyzer/base/scoped.h"
#include "analyzer/model/ending.h"
#include "analyzer/model/event.h"
#include "analyzer/model/fates.h"
#include "analyzer/model/folded.h"
#include "analyzer/model/gap.h"
#include "analyzer/model/record.h"
#include "analyzer/model/regions.h"
#include "analyzer/model/stop.h"
#include "analyzer/stacks/stacks.h"

#define NO_RANK (-1)
#define NO_PID (-1)

/** What an input format has. */
enum capability {
    HAS_ADDRESSES = 1 << 0, // Allocations and frees that can be matched.
    HAS_TIMES = 1 << 1,
    HAS_STACKS = 1 << 2,
    HAS_COPIES = 1 << 3,
    HAS_SAMPLES = 1 << 4, // Stacks with weights.
};

/** One program image: a pid that calls exec is two of these. */
struct process {
    const char *host;    // Never NULL.
    const char *command; // Its words, joined by spaces. Never NULL.
    int64_t pid, parent;
    int64_t rank;   // Or NO_RANK.
    uint64_t start; // On the trace's clock.
    uint64_t folded_events;
    struct process_ending ending;
    bool command_is_chosen; // It has arguments only if the user asked for them.
    bool finished; // It exited, called exec or was dismissed. Otherwise it was killed, or still runs.
    bool running;  // It has not finished, and is known to be alive.
};

/** Whether it is known to have ended, in whatever way. */
static inline bool process_is_over(const struct process *process)
{
    return process->finished || process->ending.kind == ENDING_KILLED ||
           process->ending.kind == ENDING_STOPPED;
}

/** Whether its EVENT_PROCESS_END is its real end, and does not just follow the trace's last event. */
static inline bool process_end_is_dated(const struct process *process)
{
    return !process->ending.silent_since && process_is_over(process);
}

enum command_state {
    COMMAND_LOST, // `run` was killed, or runs where its lock cannot be seen.
    COMMAND_RUNNING,
    COMMAND_EXITED,
    COMMAND_SIGNALLED,
    COMMAND_STOPPED,
};

/** How the command of one `gpumemtrace run` ended. */
struct command_ending {
    const char *host;
    int64_t rank; // Or NO_RANK.
    enum command_state state;
    int number; // Its exit status, or the signal that killed it.
    struct stop stop;
};

/** A physical GPU. What is unknown is NULL, or a capacity of 0. */
struct device {
    const char *host, *name, *uuid, *pci;
    uint64_t capacity;
    uint32_t index;      // The number that users see, unique in the trace. Not its place in trace->devices.
    uint32_t host_index; // The N of HOST:N.
};

struct replay {
    /** Point @event at the next event, which the caller may change, or at NULL after the last. */
    struct error *(*next)(struct replay *replay, struct event **event);
    void (*close)(struct replay *replay);
};

/**
 * What a reader provides. Every replay gives the same events in the same order, even while the files grow.
 */
struct source {
    struct error *(*replay)(struct source *source, struct replay **result);
    /** Show every record as it is stored. NULL if the format has no such thing. */
    struct error *(*records)(struct source *source, record_visitor visit, void *context);
    void (*destroy)(struct source *source);
};

typedef VECTOR(const char *) trace_messages;

struct trace {
    const char *path;   // The first path given, for messages.
    const char *format; // "gpumemtrace", "PyTorch snapshot"...
    unsigned capabilities;
    const char *owner; // The library that all of the memory belongs to, whatever the stacks show. Or NULL.
    const char *blank_name; // A region's name or label that says nothing, so groups leave it blank. Or NULL.
    VECTOR(struct process) processes;       // By host, rank, start and pid.
    VECTOR(struct device) devices;          // By index.
    VECTOR(struct command_ending) commands; // By start.
    VECTOR(const char *) folders;           // Those of the paths given that are folders.
    struct map ordinals; // By the places of a process and a device: its own number for it, as an int64_t.
    struct stacks *stacks;
    struct regions regions; // Scans add to them.
    struct fates fates;     // Empty until roles_foresee().

    // The trace's clock counts nanoseconds. In our own traces it is CLOCK_MONOTONIC of the host that started
    // first, and other hosts are aligned to it by their wall clocks.
    uint64_t start;
    uint64_t dropped;
    struct folded_counts folded;
    VECTOR(struct folded_blocks) folded_blocks;
    const char *mock_card;  // The model that the mock stood for, or NULL.
    trace_messages refused; // The functions that the mock refused.
    gaps gaps;              // Those that the events do not show.
    bool mock;
    bool idle;  // GPU libraries were loaded, and yet no process had an event.
    bool lossy; // Events were dropped, or lost to damage.

    bool has_overheads; // Whatever wrote it looked for the driver's own memory, which 0.1.0 did not.

    // Replaying and resolving stacks can add to these, so show them last.
    trace_messages warnings; // Why figures may be wrong or incomplete.
    trace_messages notes;    // Choices made for the user.

    struct interner strings;
    struct source *source;
};

/** An empty trace, for a reader to fill. NULL means no memory. */
struct trace *trace_create(const char *path);
void trace_close(struct trace *trace);
DEFINE_SCOPED(trace_close)

/** Refuse by name, unless the trace has all of @capabilities. @purpose is, say, "export memcopy". */
struct error *trace_require(const struct trace *trace, unsigned capabilities, const char *purpose);

/** Add a warning or a note, unless the same text is there already. */
struct error *trace_warn(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);
struct error *trace_note(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);

/** Add @gap to @list with that summary, which @trace then owns, unless the same one is there already. */
struct error *gaps_add(gaps *list, struct trace *trace, struct gap gap, const char *format, ...)
    PRINTF_LIKE(4);

/** The outermost name known for the event's call, or NULL. It may have to resolve the stack. */
struct error *trace_event_api(struct trace *trace, const struct event *event, const char **result);

/** Record that @process calls @device its GPU @ordinal. */
struct error *trace_set_ordinal(struct trace *trace, uint32_t process, int32_t device, int64_t ordinal);

/** Whether @device is a place in trace->devices, or NO_DEVICE. */
static inline bool trace_knows_device(const struct trace *trace, int32_t device)
{
    return device == NO_DEVICE || (size_t)device < trace->devices.count;
}

/** The number that users see for the device at @place, or NO_DEVICE. */
static inline int64_t trace_device_index(const struct trace *trace, int32_t place)
{
    return place == NO_DEVICE ? NO_DEVICE : (int64_t)trace->devices.items[place].index;
}

/** Nanoseconds from the start of the trace to @time. */
static inline uint64_t trace_elapsed(const struct trace *trace, uint64_t time)
{
    return time > trace->start ? time - trace->start : 0;
}

static inline bool trace_has_several_hosts(const struct trace *trace)
{
    const struct process *processes = trace->processes.items;
    size_t count = trace->processes.count;
    return count && strcmp(processes[0].host, processes[count - 1].host) != 0;
}
