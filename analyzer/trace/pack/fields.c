/*
 * One table for each structure that is packed. A new field, kind or flag needs a row here and its name in
 * docs/pack.md, and tests/unit/test_pack_fields.c or tests/e2e/trace/test_pack.py fails until it has both.
 */
#include "analyzer/trace/pack/fields.h"

#include "analyzer/model/ledger.h"

// pack_field_get() and pack_field_set() know these sizes, and any other stops the build.
#define CHECKED_SIZE(size) sizeof(char[(size) == 1 || (size) == 4 || (size) == 8 ? (int)(size) : -1])
#define NAMED(structure, member, called, ...)                                                          \
    {                                                                                                  \
        .name = (called), .offset = offsetof(struct structure, member),                                \
        .size = CHECKED_SIZE(sizeof(__typeof__(((struct structure *)0)->member))), .type = __VA_ARGS__ \
    }
#define FIELD(structure, member, ...) NAMED(structure, member, #member, __VA_ARGS__)

static const struct pack_name capabilities[] = {
    {"addresses", HAS_ADDRESSES}, {"times", HAS_TIMES},     {"stacks", HAS_STACKS},
    {"copies", HAS_COPIES},       {"samples", HAS_SAMPLES}, {0},
};

static const struct pack_name kinds[] = {
    {"allocate", EVENT_ALLOCATE}, {"free", EVENT_FREE},
    {"copy", EVENT_COPY},         {"map", EVENT_MAP},
    {"unmap", EVENT_UNMAP},       {"retain", EVENT_RETAIN},
    {"pool", EVENT_POOL},         {"context", EVENT_CONTEXT},
    {"teardown", EVENT_TEARDOWN}, {"end", EVENT_PROCESS_END},
    {"push", EVENT_PUSH},         {"pop", EVENT_POP},
    {"mark", EVENT_MARK},         {"label", EVENT_LABEL},
    {"sample", EVENT_SAMPLE},     {"usage", EVENT_USAGE},
    {"share", EVENT_SHARE},       {"clock", EVENT_CLOCK},
    {"passes", EVENT_PASSES},     {"claim", EVENT_CLAIM},
    {"loop", EVENT_LOOP},         {"hold", EVENT_HOLD},
    {"wait", EVENT_WAIT},         {"ready", EVENT_READY},
    {"overhead", EVENT_OVERHEAD}, {0},
};

_Static_assert(USAGE_OTHER == 0 && USAGE_CONTEXT == 1 && USAGE_FAILURE == 2 && USAGE_ALLOCATION == 3,
               "packed traces hold these as numbers, in `handle`");

_Static_assert(OVERHEAD_OTHER == 0 && OVERHEAD_CODE == 1 && OVERHEAD_LOCAL_MEMORY == 2 &&
                   OVERHEAD_STREAM == 3 && OVERHEAD_EVENT == 4 && OVERHEAD_GRAPH == 5 && OVERHEAD_HEAP == 6 &&
                   OVERHEAD_BUFFERS == 7 && OVERHEAD_CACHE == 8 && OVERHEAD_PLACEMENT == 9,
               "packed traces hold these as numbers, in `address`");

_Static_assert(ROLE_PARAMETER == 1 && ROLE_GRADIENT == 2 && ROLE_OPTIMIZER == 3,
               "packed traces hold these as numbers, in `handle`");

static const struct pack_name flags[] = {
    {"nested", EVENT_NESTED},
    {"async", EVENT_ASYNC},
    {"backs_pool", EVENT_BACKS_POOL},
    {"pooled", EVENT_POOLED},
    {"imported", EVENT_IMPORTED},
    {"captured", EVENT_CAPTURED},
    {"inferred", EVENT_INFERRED},
    {"estimated", EVENT_ESTIMATED},
    {"unplaced", EVENT_UNPLACED},
    {"opaque", EVENT_OPAQUE},
    {"expandable", EVENT_EXPANDABLE},
    {"in_vain", EVENT_IN_VAIN},
    {"final", EVENT_FINAL},
    {"private", EVENT_PRIVATE},
    {"knows_free", EVENT_KNOWS_FREE},
    {"in_graph", EVENT_IN_GRAPH},
    {"optional", EVENT_OPTIONAL},
    {"limited", EVENT_LIMITED},
    {"remainder", EVENT_REMAINDER},
    // Not packed, since only the ledger sets it: EVENT_MATCHED.
    // Not packed, since they follow from the status: EVENT_OUT_OF_MEMORY and EVENT_BAD_POINTER.
    {0},
};

static const struct pack_name layers[] = {
    {"driver", LAYER_DRIVER},
    {"pool", LAYER_POOL},
    {"registered", LAYER_REGISTERED},
    {"array", LAYER_ARRAY},
    {"handle", LAYER_HANDLE},
    // Not packed, since only the ledger makes such blocks: LAYER_MAPPING, LAYER_RESERVATION, LAYER_BACKING.
    {0},
};

static const struct pack_name memories[] = {
    {"unknown", MEMORY_UNKNOWN}, {"device", MEMORY_DEVICE}, {"managed", MEMORY_MANAGED},
    {"pinned", MEMORY_PINNED},   {"host", MEMORY_HOST},     {0},
};

static const struct pack_name measures[] = {
    {"cpu_time", MEASURE_CPU_TIME},
    {"wall_time", MEASURE_WALL_TIME},
    {"allocation", MEASURE_ALLOCATION},
    {"deallocation", MEASURE_DEALLOCATION},
    {0},
};

static const struct pack_field event_fields[] = {
    FIELD(event, kind, PACK_CHOICE, .names = kinds),
    FIELD(event, flags, PACK_FLAGS, .names = flags),
    FIELD(event, process, PACK_NUMBER),
    FIELD(event, device, PACK_SIGNED),
    FIELD(event, stack, PACK_NUMBER),
    FIELD(event, layer, PACK_CHOICE, .names = layers),
    FIELD(event, thread, PACK_NUMBER),
    FIELD(event, time, PACK_NUMBER, .encoding = PACK_DELTAS),
    FIELD(event, duration, PACK_NUMBER),
    FIELD(event, hooked, PACK_TEXT),
    FIELD(event, outer, PACK_TEXT),
    FIELD(event, stream, PACK_NUMBER),
    FIELD(event, status, PACK_SIGNED),
    FIELD(event, address, PACK_NUMBER),
    FIELD(event, size, PACK_NUMBER),
    FIELD(event, memory, PACK_CHOICE, .names = memories),
    FIELD(event, owner, PACK_NUMBER),
    FIELD(event, handle, PACK_NUMBER),
    FIELD(event, label, PACK_TEXT),
    FIELD(event, measure, PACK_CHOICE, .names = measures),
    FIELD(event, source.address, PACK_NUMBER),
    FIELD(event, source.memory, PACK_CHOICE, .names = memories),
    FIELD(event, source.device, PACK_SIGNED),
    FIELD(event, destination.address, PACK_NUMBER),
    FIELD(event, destination.memory, PACK_CHOICE, .names = memories),
    FIELD(event, destination.device, PACK_SIGNED),
    FIELD(event, device_begin, PACK_NUMBER),
    FIELD(event, device_end, PACK_NUMBER),
    FIELD(event, row, PACK_NUMBER, .encoding = PACK_DELTAS),
};
_Static_assert(COUNT_OF(event_fields) <= PACK_FIELD_LIMIT, "raise PACK_FIELD_LIMIT");

static const struct pack_field trace_fields[] = {
    FIELD(trace, format, PACK_REQUIRED_TEXT),
    FIELD(trace, capabilities, PACK_FLAGS, .names = capabilities),
    NAMED(trace, regions.incidental, "incidental_regions", PACK_BOOLEAN),
    FIELD(trace, start, PACK_NUMBER),
    FIELD(trace, dropped, PACK_NUMBER),
    FIELD(trace, folded.until, PACK_NUMBER),
    FIELD(trace, folded.events, PACK_NUMBER),
    FIELD(trace, folded.copies, PACK_NUMBER),
    FIELD(trace, folded.copied, PACK_NUMBER),
    FIELD(trace, folded.failures, PACK_NUMBER),
    FIELD(trace, folded.processes, PACK_NUMBER),
    FIELD(trace, mock, PACK_BOOLEAN),
    FIELD(trace, idle, PACK_BOOLEAN),
    FIELD(trace, has_overheads, PACK_BOOLEAN),
    FIELD(trace, lossy, PACK_BOOLEAN),
};

static const struct pack_name endings[] = {
    {"unknown", ENDING_UNKNOWN},
    {"exited", ENDING_EXITED},
    {"exec", ENDING_EXEC},
    {"dismissed", ENDING_DISMISSED},
    {"killed", ENDING_KILLED},
    {"stopped", ENDING_STOPPED},
    {0},
};

static const struct pack_field process_fields[] = {
    FIELD(process, host, PACK_REQUIRED_TEXT),
    FIELD(process, command, PACK_REQUIRED_TEXT),
    FIELD(process, command_is_chosen, PACK_BOOLEAN),
    FIELD(process, pid, PACK_SIGNED),
    FIELD(process, parent, PACK_SIGNED),
    FIELD(process, rank, PACK_SIGNED),
    FIELD(process, start, PACK_NUMBER),
    FIELD(process, finished, PACK_BOOLEAN),
    FIELD(process, folded_events, PACK_NUMBER),
    FIELD(process, ending.kind, PACK_CHOICE, .names = endings),
    FIELD(process, ending.has_status, PACK_BOOLEAN),
    FIELD(process, ending.status, PACK_NUMBER),
    FIELD(process, ending.signal, PACK_NUMBER),
    FIELD(process, ending.silent_since, PACK_NUMBER),
};

_Static_assert(VIEW_ALLOCATED == 0 && VIEW_RESERVED == 1, "packed traces hold these as bits, in `views`");

static const struct pack_field folded_blocks_fields[] = {
    FIELD(folded_blocks, process, PACK_NUMBER),
    FIELD(folded_blocks, device, PACK_SIGNED),
    FIELD(folded_blocks, memory, PACK_CHOICE, .names = memories),
    FIELD(folded_blocks, views, PACK_NUMBER),
    FIELD(folded_blocks, allocations, PACK_NUMBER),
    FIELD(folded_blocks, frees, PACK_NUMBER),
};

static const struct pack_field gap_fields[] = {
    FIELD(gap, kind, PACK_REQUIRED_TEXT),
    FIELD(gap, summary, PACK_REQUIRED_TEXT),
    FIELD(gap, time, PACK_NUMBER),
};

static const struct pack_field device_fields[] = {
    FIELD(device, host, PACK_TEXT),         FIELD(device, name, PACK_TEXT),
    FIELD(device, uuid, PACK_TEXT),         FIELD(device, pci, PACK_TEXT),
    FIELD(device, capacity, PACK_NUMBER),   FIELD(device, index, PACK_NUMBER),
    FIELD(device, host_index, PACK_NUMBER),
};

static const struct pack_field pack_ordinal_fields[] = {
    FIELD(pack_ordinal, process, PACK_NUMBER),
    FIELD(pack_ordinal, device, PACK_SIGNED),
    FIELD(pack_ordinal, ordinal, PACK_SIGNED),
};

static const struct pack_field region_fields[] = {
    FIELD(region, name, PACK_REQUIRED_TEXT),
    FIELD(region, parent, PACK_NUMBER),
};

static const struct pack_field frame_fields[] = {
    FIELD(frame, function, PACK_TEXT), FIELD(frame, file, PACK_TEXT),   FIELD(frame, module, PACK_TEXT),
    FIELD(frame, build_id, PACK_TEXT), FIELD(frame, line, PACK_NUMBER),
};

static const struct pack_field pack_location_fields[] = {FIELD(pack_location, frames, PACK_NUMBER)};
static const struct pack_field pack_call_fields[] = {FIELD(pack_call, location, PACK_NUMBER)};
static const struct pack_field pack_message_fields[] = {FIELD(pack_message, text, PACK_REQUIRED_TEXT)};

_Static_assert(PHASE_FORWARD == 1 && PHASE_BACKWARD == 2 && PHASE_UPDATE == 4,
               "packed traces hold these as bits, in `phase`");

static const struct pack_field pack_stack_fields[] = {
    FIELD(pack_stack, depth, PACK_NUMBER),
    FIELD(pack_stack, truncated, PACK_BOOLEAN),
    NAMED(pack_stack, place.module, "module", PACK_TEXT),
    NAMED(pack_stack, place.operation, "operation", PACK_TEXT),
    NAMED(pack_stack, place.phase, "phase", PACK_NUMBER),
    NAMED(pack_stack, place.work, "work", PACK_NUMBER),
};

#define TABLE(name, structure)                                                           \
    {                                                                                    \
        name, sizeof(struct structure), structure##_fields, COUNT_OF(structure##_fields) \
    }

const struct pack_table pack_tables[PACK_TABLE_COUNT] = {
    [PACK_PROCESSES] = TABLE("processes", process),
    [PACK_DEVICES] = TABLE("devices", device),
    [PACK_ORDINALS] = TABLE("ordinals", pack_ordinal),
    [PACK_FOLDED] = TABLE("folded", folded_blocks),
    [PACK_GAPS] = TABLE("gaps", gap),
    [PACK_REGIONS] = TABLE("regions", region),
    [PACK_FRAMES] = TABLE("frames", frame),
    [PACK_LOCATIONS] = TABLE("locations", pack_location),
    [PACK_CALLS] = TABLE("calls", pack_call),
    [PACK_STACKS] = TABLE("stacks", pack_stack),
    [PACK_WARNINGS] = TABLE("warnings", pack_message),
    [PACK_NOTES] = TABLE("notes", pack_message),
    [PACK_TRACE] = TABLE("trace", trace),
    [PACK_EVENTS] = TABLE("events", event),
    [PACK_END] = {.name = "end"},
};
