#include "analyzer/trace/read/health.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/trace/read/ending.h"

/** Whether each process has a file only to say that it had no event. */
static bool all_were_idle(const recordings *all)
{
    VECTOR_FOR_EACH(recording, all) {
        bool idle = false;
        VECTOR_FOR_EACH(spot, &recording->blind_spots)
            idle |= spot->kind == GMT_NOTE_IDLE_LIBRARY;
        if (!idle)
            return false;
    }
    return true;
}

static struct error *report_graph_memory(struct trace *trace)
{
    return gaps_add(&trace->gaps, trace, (struct gap){.kind = GAP_GRAPH},
                    "a graph has nodes that allocate, and their memory is in no total");
}

static struct error *report_blind_spot(struct trace *trace, const struct blind_spot *spot)
{
    switch (spot->kind) {
    case GMT_NOTE_UNSEEN_CALL:
        if (strstr(spot->name, "GraphLaunch"))
            return trace_note(trace, "the program called %s, and what a graph copies is in no total",
                              spot->name);
        if (strstr(spot->name, "MemAllocNode"))
            TRY(report_graph_memory(trace));
        return trace_warn(trace, "the program called %s, and what that does to memory is not recorded",
                          spot->name);
    case GMT_NOTE_GRAPH_MEMORY:
        return report_graph_memory(trace);
    case GMT_NOTE_GRAPH_COPIES:
        return trace_note(trace, "a graph's copies are in no total where %s", spot->name);
    case GMT_NOTE_UNWRAPPED:
        return trace_note(trace, "the program looked up %s, whose calls are not recorded", spot->name);
    case GMT_NOTE_UNKNOWN_PYTHON:
        return trace_warn(trace, "stacks have no Python frames: those of Python %s cannot be read",
                          spot->name);
    case GMT_NOTE_PYTHON_EXITING: // Any program that still holds a tensor at its end frees it then.
        return NULL;
    case GMT_NOTE_OTHER_TOOL:
        return trace_warn(trace, "%s names another tool, so the regions that go to it are not recorded",
                          spot->name);
    case GMT_NOTE_REGIONS_LEFT_OUT:
        return trace_warn(trace, "the program had too many %s at once, and some are left out", spot->name);
    case GMT_NOTE_FRAMEWORK_UNREAD:
        return trace_note(trace, "not recorded: %s", spot->name);
    case GMT_NOTE_UNIFIED_MEMORY:
        return trace_warn(trace,
                          "this GPU is an APU with unified memory: what the host allocates, with malloc or "
                          "pinned, takes the same memory and is not in the GPU's figures, and its free "
                          "memory may be the whole node's");
    case GMT_NOTE_HOST_PAGING:
        return trace_warn(
            trace,
            "%s is on, so kernels can use malloc's memory as unified memory: that and the arrays "
            "that OpenMP maps in place make no call, and are not seen",
            spot->name);
    case GMT_NOTE_WARNING:
        return trace_warn(trace, "%s", spot->name);
    case GMT_NOTE_IDLE_LIBRARY:
        if (!trace->idle)
            return trace_note(trace, "a process loaded %s, but no allocation or copy of its was seen",
                              spot->name);
        return trace_warn(trace, "%s was loaded, but no event arrived", spot->name);
    default:
        return NULL;
    }
}

/** "process 4711 on node", or "rank 3 (process 4711 on node)". NULL means no memory. */
static const char *whole_name(struct trace *trace, const struct preamble *process)
{
    if ((int64_t)process->rank == NO_RANK)
        return intern_format(&trace->strings, "process %" PRIu64 " on %s", process->pid, process->host);
    return intern_format(&trace->strings, "rank %" PRIu64 " (process %" PRIu64 " on %s)", process->rank,
                         process->pid, process->host);
}

struct error *health_report(struct trace *trace, const recordings *all)
{
    const struct preamble *unfinished = NULL;
    size_t unfinished_count = 0, killed_count = 0;
    trace->idle = all_were_idle(all);
    VECTOR_FOR_EACH(recording, all) {
        VECTOR_FOR_EACH(spot, &recording->blind_spots)
            TRY(report_blind_spot(trace, spot));
        trace->dropped += recording->dropped;
        trace->lossy |= recording->dropped || recording->damage;
        if (recording->damage)
            TRY(trace_warn(trace, "%s; events of process %" PRIu64 " may be missing",
                           recording->damage->message, recording->identity.pid));
        else if (!recording->finished && recording->alive)
            TRY(trace_note(trace, "the program is still running, so this is the trace so far"));
        else if (!ending_is_orderly(recording) && ending_of(recording).kind != ENDING_STOPPED) {
            unfinished = unfinished_count++ ? unfinished : &recording->identity;
            killed_count += ending_of(recording).kind == ENDING_KILLED;
        }
    }
    if (trace->dropped)
        TRY(trace_warn(trace, "%s dropped while tracing, so the figures are incomplete",
                       text_counted(trace->dropped, "record was", "records were").text));
    if (!unfinished)
        return NULL;
    const char *name = whole_name(trace, unfinished);
    TRY_MEMORY(name);
    if (unfinished_count == 1)
        return trace_warn(trace, "%s did not finish: it was killed%s", name,
                          killed_count ? "" : ", or is still running");
    return trace_warn(trace, "%zu processes, among them %s, did not finish: they were killed%s",
                      unfinished_count, name,
                      killed_count < unfinished_count ? ", or are still running" : "");
}
