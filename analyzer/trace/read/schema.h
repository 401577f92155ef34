/*
 * The records that a file's preamble declares, matched by name to those that this version understands. To
 * read a new record or field, add its name here.
 */
#pragma once

#include <stdbool.h>

#include <gpumemtrace/format.h>

#include "analyzer/base/intern.h"
#include "analyzer/model/record.h"

// clang-format off
#define KNOWN_RECORDS(X) \
    X(allocate) X(free) X(copy) X(map) X(unmap) X(retain) X(pool) X(context) X(teardown) \
    X(push) X(pop) X(mark) X(label) X(clock) X(usage) X(share) X(passes) X(claim) X(loop) \
    X(hold) X(wait) X(ready) X(overhead) \
    X(outcome) X(name) X(stack) X(module) X(device) X(note) X(end) X(death) X(python_frame) X(python_stack) X(folded) X(device_time) \
    X(framework_stack) X(graph_node) X(graph_launch) X(graph_end)

#define KNOWN_SCALARS(X) \
    X(time) X(duration) X(thread) X(stack) X(api) X(outer) X(device) X(stream) X(status) X(flags) \
    X(address) X(size) X(memory) X(owner) X(source) X(destination) X(sides) X(handle) X(pool) X(reserved) \
    X(id) X(truncated) X(start) X(end) X(bias) X(ordinal) X(capacity) X(reason) X(kind) \
    X(line) X(native) X(timing) X(name) X(used) X(key) X(signal) X(dismissed) \
    X(events) X(copies) X(copied) X(failures) X(views) X(allocations) X(frees) X(processes) X(brief) \
    X(phase) X(module) X(operation) X(work) X(forward) X(backward) X(update) X(role) \
    X(step) X(rule) X(beats) X(stride) X(resumes) X(open) X(graph) X(place)
// clang-format on

#define RECORD_NAMED(name) RECORD_##name,
enum known_record {
    RECORD_UNKNOWN,
    KNOWN_RECORDS(RECORD_NAMED) RECORD_COUNT
};

#define SCALAR_NAMED(name) SCALAR_##name,
enum known_scalar {
    KNOWN_SCALARS(SCALAR_NAMED) SCALAR_COUNT
};

#define RECORD_FIELDS_MAX 128

struct record_type {
    const char *name; // NULL if the id is not declared.
    enum known_record known;
    VECTOR(struct field) fields; // Names and types only.
    unsigned scalar_count;
    unsigned first_value;         // Where a decoder keeps its scalars: a zero, and then each in turn.
    uint8_t places[SCALAR_COUNT]; // Counted from that zero, which a missing field therefore reads as.
};

struct schema {
    struct record_type types[GMT_RECORD_ID_MAX + 1];
    unsigned value_count;
    uint64_t ids[RECORD_COUNT]; // For each known record, its bit in a block's mask.
};

/** The distinct schemas of a trace, which usually has one. All zeros is an empty set. */
struct schemas {
    struct interner texts;
    struct interner names;
    VECTOR(struct schema *) items;
};

/** The schema for @declarations: the values of a preamble's `record` lines, each followed by a line feed. */
struct error *schemas_get(struct schemas *schemas, const char *path, char *declarations,
                          const struct schema **result);

void schemas_free(struct schemas *schemas);

/** Calls are the records that become events. They lead the list above. */
static inline bool record_is_call(enum known_record known)
{
    return known != RECORD_UNKNOWN && known < RECORD_outcome;
}
