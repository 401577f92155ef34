#include "analyzer/model/event.h"

#include <stddef.h>

const char *event_kind_name(enum event_kind kind)
{
    static const char *const names[] = {
        [EVENT_ALLOCATE] = "allocate", [EVENT_FREE] = "free",         [EVENT_COPY] = "copy",
        [EVENT_MAP] = "map",           [EVENT_UNMAP] = "unmap",       [EVENT_RETAIN] = "retain",
        [EVENT_POOL] = "pool",         [EVENT_TEARDOWN] = "teardown", [EVENT_PROCESS_END] = "end",
        [EVENT_PUSH] = "push",         [EVENT_POP] = "pop",           [EVENT_MARK] = "mark",
        [EVENT_SAMPLE] = "sample",     [EVENT_LABEL] = "label",       [EVENT_CONTEXT] = "context",
        [EVENT_CLOCK] = "clock",       [EVENT_USAGE] = "usage",       [EVENT_SHARE] = "share",
        [EVENT_PASSES] = "passes",     [EVENT_CLAIM] = "claim",       [EVENT_LOOP] = "loop",
        [EVENT_HOLD] = "hold",         [EVENT_WAIT] = "wait",         [EVENT_READY] = "ready",
        [EVENT_OVERHEAD] = "overhead",
    };
    return names[kind];
}

const char *overhead_kind_name(enum overhead_kind kind)
{
    static const char *const names[OVERHEAD_KIND_COUNT] = {"other",  "code",      "local_memory", "streams",
                                                           "events", "graphs",    "heap",         "buffers",
                                                           "cache",  "placement", "rounding"};
    return names[kind];
}

const char *role_name(enum role role)
{
    static const char *const names[ROLE_COUNT] = {
        NULL, "parameter", "gradient", "optimizer", "activation", "input", "temporary", "workspace", "other"};
    return names[role];
}

const char *memory_kind_name(enum memory_kind kind)
{
    static const char *const names[MEMORY_KIND_COUNT] = {"unknown", "device", "managed", "pinned", "host"};
    return names[kind];
}

const char *copy_side_name(const struct copy_side *side)
{
    return side->memory == MEMORY_HOST ? "pageable" : memory_kind_name(side->memory);
}

const char *copy_direction_name(const struct event *copy)
{
    static const char *const names[2][2] = {{"HtoH", "HtoD"}, {"DtoH", "DtoD"}};
    if (copy->source.memory == MEMORY_UNKNOWN || copy->destination.memory == MEMORY_UNKNOWN)
        return "unknown";
    return names[memory_is_on_gpu(copy->source.memory)][memory_is_on_gpu(copy->destination.memory)];
}
