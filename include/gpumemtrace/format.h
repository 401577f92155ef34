/*
 * The trace format: the only thing that the library and the analyzer share. docs/format.md is its
 * specification. Every file describes its own records, so a reader takes ids and field order from the file's
 * preamble and never from the tables here, which say what this version writes.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define GMT_FORMAT_VERSION 1
#define GMT_MAGIC "gpumemtrace trace\n"
#define GMT_PREAMBLE_MAX 65536

/*
 * Records. A field is F(name, type): u64 and i64 are scalars, text is bytes, and list is 64-bit words.
 * Scalars come first, and those that change most often lead, which keeps a block's change masks to one byte.
 */
// clang-format off
#define GMT_CALL_FIELDS(F) F(thread, u64) F(api, u64) F(outer, u64) F(device, u64) F(stream, u64) F(flags, u64)

#define GMT_FIELDS_allocate(F) \
    F(time, u64) F(duration, u64) F(stack, u64) F(address, u64) F(size, u64) GMT_CALL_FIELDS(F) \
    F(status, i64) F(memory, u64) F(owner, u64) F(pool, u64)
#define GMT_FIELDS_free(F) F(time, u64) F(stack, u64) F(address, u64) GMT_CALL_FIELDS(F)
#define GMT_FIELDS_outcome(F) F(time, u64) F(duration, u64) F(thread, u64) F(status, i64) F(device, u64)
#define GMT_FIELDS_copy(F) \
    F(time, u64) F(duration, u64) F(stack, u64) F(source, u64) F(destination, u64) F(size, u64) F(sides, u64) \
    GMT_CALL_FIELDS(F) F(status, i64) F(timing, u64)
#define GMT_FIELDS_device_time(F) F(id, u64) F(start, u64) F(end, u64)
#define GMT_FIELDS_map(F) \
    F(time, u64) F(duration, u64) F(stack, u64) F(address, u64) F(size, u64) F(handle, u64) GMT_CALL_FIELDS(F) \
    F(status, i64)
#define GMT_FIELDS_unmap(F) F(time, u64) F(stack, u64) F(address, u64) F(size, u64) GMT_CALL_FIELDS(F)
#define GMT_FIELDS_retain(F) \
    F(time, u64) F(duration, u64) F(stack, u64) F(address, u64) F(handle, u64) GMT_CALL_FIELDS(F) F(status, i64)
#define GMT_FIELDS_pool(F) \
    F(time, u64) F(stack, u64) F(pool, u64) F(reserved, u64) GMT_CALL_FIELDS(F) F(memory, u64)
#define GMT_FIELDS_context(F) F(time, u64) F(duration, u64) F(stack, u64) F(owner, u64) GMT_CALL_FIELDS(F) F(status, i64)
#define GMT_FIELDS_teardown(F) F(time, u64) F(stack, u64) F(owner, u64) GMT_CALL_FIELDS(F)
#define GMT_FIELDS_overhead(F) \
    F(time, u64) F(duration, u64) F(stack, u64) F(size, i64) F(key, u64) F(name, u64) GMT_CALL_FIELDS(F) \
    F(status, i64) F(kind, u64) F(owner, u64)
#define GMT_FIELDS_graph_node(F) \
    F(place, u64) F(kind, u64) F(stack, u64) F(address, u64) F(source, u64) F(size, u64) F(sides, u64) \
    F(graph, u64) F(api, u64) F(outer, u64) F(device, u64) F(memory, u64) F(pool, u64) F(flags, u64)
#define GMT_FIELDS_graph_launch(F) \
    F(time, u64) F(graph, u64) F(thread, u64) F(stream, u64) F(device, u64) F(frees, u64) F(owner, u64)
#define GMT_FIELDS_graph_end(F) F(graph, u64)
#define GMT_FIELDS_note(F) F(time, u64) F(kind, u64) F(text, text)
#define GMT_FIELDS_name(F) F(id, u64) F(brief, u64) F(text, text)
#define GMT_FIELDS_stack(F) F(id, u64) F(truncated, u64) F(frames, list)
#define GMT_FIELDS_module(F) F(start, u64) F(end, u64) F(bias, u64) F(path, text) F(build_id, text) F(stamp, text)
#define GMT_FIELDS_device(F) \
    F(id, u64) F(ordinal, i64) F(capacity, u64) F(name, text) F(uuid, text) F(pci, text)
#define GMT_FIELDS_thread(F) F(thread, u64) F(name, text)
#define GMT_FIELDS_end(F) F(time, u64) F(reason, u64) F(status, i64)
#define GMT_FIELDS_death(F) F(time, u64) F(signal, u64) F(dismissed, u64)
#define GMT_FIELDS_python_frame(F) F(id, u64) F(line, u64) F(function, text) F(file, text)
#define GMT_FIELDS_python_stack(F) F(id, u64) F(native, u64) F(truncated, u64) F(frames, list) F(places, list)
#define GMT_FIELDS_framework_stack(F) \
    F(id, u64) F(stack, u64) F(phase, u64) F(module, u64) F(operation, u64) F(forward, u64) F(work, u64)
#define GMT_FIELDS_passes(F) F(time, u64) F(forward, u64) F(backward, u64) F(update, u64) F(thread, u64)
#define GMT_FIELDS_claim(F) F(time, u64) F(address, u64) F(module, u64) F(role, u64) F(thread, u64)
#define GMT_FIELDS_hold(F) F(time, u64) F(address, u64) F(size, u64) F(stream, u64) F(pool, u64) F(thread, u64)
#define GMT_FIELDS_wait(F) F(time, u64) F(address, u64) F(stream, u64) F(thread, u64)
#define GMT_FIELDS_ready(F) F(time, u64) F(address, u64) F(thread, u64)
#define GMT_FIELDS_push(F) F(time, u64) F(name, u64) F(thread, u64)
#define GMT_FIELDS_pop(F) F(time, u64) F(thread, u64)
#define GMT_FIELDS_mark(F) F(time, u64) F(name, u64) F(thread, u64)
#define GMT_FIELDS_label(F) F(time, u64) F(address, u64) F(name, u64) F(thread, u64)
#define GMT_FIELDS_usage(F) F(time, u64) F(used, u64) F(device, u64) F(reason, u64)
#define GMT_FIELDS_share(F) F(time, u64) F(address, u64) F(key, u64) F(api, u64) F(flags, u64)
#define GMT_FIELDS_clock(F) F(time, u64)
#define GMT_FIELDS_loop(F) \
    F(time, u64) F(step, u64) F(rule, u64) F(stack, u64) F(thread, u64) F(beats, u64) F(stride, u64) \
    F(resumes, u64) F(open, u64)
#define GMT_FIELDS_folded(F) \
    F(time, u64) F(events, u64) F(copies, u64) F(copied, u64) F(failures, u64) \
    F(device, u64) F(memory, u64) F(views, u64) F(allocations, u64) F(frees, u64) F(processes, u64)

#define GMT_RECORDS(X) \
    X(allocate) X(free) X(outcome) X(copy) X(name) X(stack) X(module) X(device) X(thread) X(end) \
    X(map) X(unmap) X(retain) X(pool) X(context) X(teardown) X(note) \
    X(python_frame) X(python_stack) \
    X(push) X(pop) X(mark) X(label) \
    X(usage) X(share) X(device_time) \
    X(clock) X(folded) X(death) \
    X(framework_stack) X(passes) X(claim) X(loop) \
    X(hold) X(wait) X(ready) \
    X(overhead) X(graph_node) X(graph_launch) X(graph_end)
// clang-format on

#define GMT_RECORD_ID(record) GMT_RECORD_##record,
enum gmt_record {
    GMT_RECORD_NONE, // In a slot's header: a continuation, or padding.
    GMT_RECORDS(GMT_RECORD_ID) GMT_RECORD_COUNT
};

#define GMT_RECORD_ID_MAX 63
#define GMT_SCALARS_MAX 64
#define GMT_TIMING_REACH 4096 // No `device_time` follows one whose id is this much higher.

enum gmt_memory {
    GMT_MEMORY_UNKNOWN,
    GMT_MEMORY_DEVICE,
    GMT_MEMORY_MANAGED,
    GMT_MEMORY_PINNED,
    GMT_MEMORY_HOST,
};

enum gmt_flag {
    GMT_FLAG_NESTED = 1 << 0, // Made by a runtime on behalf of a call that has its own record.
    GMT_FLAG_ASYNC = 1 << 1,
    GMT_FLAG_CAPTURED = 1 << 2,    // It only added a node to a graph.
    GMT_FLAG_HANDLE = 1 << 3,      // `address` is a handle of virtual memory.
    GMT_FLAG_ARRAY = 1 << 4,       // `address` is the handle of an array.
    GMT_FLAG_REGISTERED = 1 << 5,  // The program's own host memory, pinned in place.
    GMT_FLAG_IMPORTED = 1 << 6,    // Someone else's memory, or a second address for our own.
    GMT_FLAG_POOLED = 1 << 7,      // A block of a stream-ordered pool.
    GMT_FLAG_ESTIMATED = 1 << 8,   // The vendor does not tell the true size.
    GMT_FLAG_INNER = 1 << 9,       // A block that a framework or a custom pool reports inside its own memory.
    GMT_FLAG_BACKS_POOL = 1 << 10, // It was made for such a pool. Only failures say so outside a checkpoint.
    GMT_FLAG_CLOSING = 1 << 11,    // A teardown by an exit handler, or of a whole runtime.
    GMT_FLAG_PINNED = 1 << 12,     // An overhead in the host's pinned memory.
    GMT_FLAG_IN_GRAPH = 1 << 13,   // In a checkpoint: a graph's launch did it.
    GMT_FLAG_OPTIONAL = 1 << 20,   // A pool's failed request that its caller can do without.
    GMT_FLAG_LIMITED = 1 << 22,    // A pool's own limit refused the request.
};

enum gmt_note {
    GMT_NOTE_UNSEEN_CALL = 1,     // This function was called, and what it does to memory is not recorded.
    GMT_NOTE_UNWRAPPED,           // This memory function, which we do not know, was looked up.
    GMT_NOTE_IDLE_LIBRARY,        // This GPU library was loaded, but the process ended without an event.
    GMT_NOTE_UNKNOWN_PYTHON,      // The frames of this version and build of Python cannot be read.
    GMT_NOTE_PYTHON_EXITING,      // A call came while Python was shutting down, and has no Python frames.
    GMT_NOTE_OTHER_TOOL,          // This variable names another tool, which gets the regions in our place.
    GMT_NOTE_REGIONS_LEFT_OUT,    // There were more of these at once than are kept.
    GMT_NOTE_INNER_BLOCKS,        // A pool reports blocks inside the driver's memory. Not a blind spot.
    GMT_NOTE_WARNING,             // The program's own words, from gpumemtrace_warn().
    GMT_NOTE_FRAMEWORK_UNREAD,    // This, of a framework's, is left out: it could not be read.
    GMT_NOTE_GRAPH_MEMORY = 15,   // Some graph has a node that allocates, and its launches are not recorded.
    GMT_NOTE_GRAPH_COPIES,        // A graph's copies are not recorded where this holds.
    GMT_NOTE_UNIFIED_MEMORY = 20, // A GPU's memory is the host's.
    GMT_NOTE_HOST_PAGING,         // With this feature, a GPU uses the host's ordinary memory in place.
};

/** What a framework's thread is in the middle of. A forward pass that is recomputed has two of these. */
enum gmt_phase {
    GMT_PHASE_FORWARD = 1 << 0,
    GMT_PHASE_BACKWARD = 1 << 1,
    GMT_PHASE_UPDATE = 1 << 2, // An optimizer's step.
};

/** What a framework that compiles does for a call from Python. */
enum gmt_work {
    GMT_WORK_RUN = 1,   // It runs a compiled function.
    GMT_WORK_RUN_START, // The same, and this is the run's first block.
    GMT_WORK_TUNING,    // It compiles one, and tries kernels out.
};

/** What a framework's own objects say that a block is. */
enum gmt_role {
    GMT_ROLE_PARAMETER = 1,
    GMT_ROLE_GRADIENT,
    GMT_ROLE_OPTIMIZER,
};

/* A framework's private pool: PyTorch's two numbers for it, and a bit if a graph's capture fills it. */
#define GMT_POOL_ID(first, second) ((uint64_t)(first) << 32 | (uint64_t)(second))
#define GMT_POOL_OF_GRAPH (UINT64_C(1) << 63)

/** What a copy call itself says of one side. The allocations live at that moment take precedence. */
enum gmt_side {
    GMT_SIDE_UNKNOWN,
    GMT_SIDE_HOST,
    GMT_SIDE_DEVICE,
};
#define GMT_SIDES(source, destination) ((source) | (destination) << 4)
#define GMT_SOURCE_SIDE(sides) ((sides)&15)
#define GMT_DESTINATION_SIDE(sides) ((sides) >> 4 & 15)

enum gmt_usage_reason {
    GMT_USAGE_BEFORE_CONTEXT = 1,
    GMT_USAGE_CONTEXT,
    GMT_USAGE_FAILURE,
    GMT_USAGE_ALLOCATION,
};

/** What the driver keeps memory of its own for. */
enum gmt_overhead {
    GMT_OVERHEAD_CODE = 1,
    GMT_OVERHEAD_LOCAL_MEMORY,
    GMT_OVERHEAD_STREAM,
    GMT_OVERHEAD_EVENT,
    GMT_OVERHEAD_GRAPH,     // Not what its memory nodes reserve, which is a pool.
    GMT_OVERHEAD_HEAP,      // The device's own malloc, and its printf.
    GMT_OVERHEAD_OTHER,     // Such as page tables.
    GMT_OVERHEAD_BUFFERS,   // For kernels' arguments and for staging copies.
    GMT_OVERHEAD_CACHE,     // What pools and graphs have let go of, and the runtime has not.
    GMT_OVERHEAD_PLACEMENT, // No charge: a block that is counted elsewhere lies at `key`, and so fills pages.
};

/** What a graph's node does at each launch. */
enum gmt_node {
    GMT_NODE_IDLE,
    GMT_NODE_ALLOCATE,
    GMT_NODE_FREE,
    GMT_NODE_COPY,
};

enum gmt_end_reason {
    GMT_END_EXIT = 1,
    GMT_END_EXEC,
    GMT_END_RESUMED, // The exec failed, and the process goes on.
};

/* The ring file: the preamble, zeros up to a multiple of GMT_RING_ALIGNMENT, the header, and the slots. */
#define GMT_SHARED_RING_PREFIX "/dev/shm/gpumemtrace." // Before its name, where it is not in the folder.
#define GMT_RING_ALIGNMENT 4096
#define GMT_SLOT_WORDS 15
#define GMT_RECORD_SLOTS_MAX 255

/** What other processes saw of the writer's end. It is laid out as a `death` record. */
struct gmt_death {
    uint64_t time;      // When it was first found dead, or 0.
    uint64_t signal;    // What its parent's wait said, or 0.
    uint64_t dismissed; // 1 if an ancestor sent it SIGTERM, and has not failed since. Or the value below.
};

#define GMT_DISMISSED_STEADY 2 // `run --stop-when-steady` killed it.

struct gmt_ring_header {
    uint64_t head; // The next position to claim.
    uint64_t unused_after_head[15];
    uint64_t tail; // Everything before it is in a segment.
    uint64_t dropped;
    struct gmt_death death;
    uint64_t unused_after_tail[11];
};

struct gmt_slot {
    uint64_t header;
    uint64_t words[GMT_SLOT_WORDS];
};

/* A slot is valid only while its header holds its own position, so slots never need clearing. */
#define GMT_SLOT_HEADER(position, record, count) \
    (((uint64_t)(position) + 1) << 16 | (uint64_t)(record) << 8 | (uint64_t)(count))
#define GMT_SLOT_HOLDS(header, position) ((header) >> 16 == (((uint64_t)(position) + 1) << 16) >> 16)
#define GMT_SLOT_RECORD(header) ((unsigned)((header) >> 8 & 255))
#define GMT_SLOT_COUNT(header) ((unsigned)((header)&255))

/* A segment file: the preamble, then blocks, each this header and `length` bytes of packed records. */
#define GMT_FIRST_SEGMENT ".0.segment" // How its name ends. A checkpoint takes the same name.
#define GMT_BLOCK_MAGIC 0x4b4c4247u    // "GBLK"
#define GMT_POSITION_FINAL UINT64_MAX  // Where a checkpoint ends that has taken in a dead process's ring.
#define GMT_BLOCK_MAX (1u << 20)

struct gmt_block_header {
    uint64_t checksum; // Of the rest of this header and the payload, as one run of bytes.
    uint32_t magic;
    uint32_t length;
    uint64_t first;   // The ring position of the block's first slot.
    uint64_t next;    // The position after its last.
    uint64_t dropped; // Records that the process has lost so far, skipped holes included.
    uint64_t records; // Bit N is set if the block holds a record with id N. Bit 0 is GMT_BLOCK_PROMPT.
};

// Every `outcome` in the block is among the GMT_OUTCOME_REACH records that follow its call.
#define GMT_BLOCK_PROMPT 1u
#define GMT_OUTCOME_REACH 32

/** Each step is a bijection of the state and of the word, so a change within one word never goes unseen. */
static inline uint64_t gmt_checksum_step(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15ull;
    return state ^ state >> 32;
}

static inline uint64_t gmt_checksum(const void *data, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)data;
    uint64_t state = gmt_checksum_step(0, size), word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = gmt_checksum_step(state, word);
    }
    word = 0;
    memcpy(&word, bytes, size);
    return gmt_checksum_step(state, word);
}
