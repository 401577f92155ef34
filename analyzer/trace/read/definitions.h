/*
 * The part of the first pass that looks at records: it takes in definitions, late outcomes and the process's
 * end.
 */
#pragma once

#include "analyzer/trace/read/recording.h"

struct mapping {
    uint64_t start, end, bias;
    uint32_t module;
};

/** Start with only `recording` and `trace` set. */
struct definitions {
    struct recording *recording;
    struct trace *trace;
    struct decoder decoder;

    VECTOR(struct mapping) mappings;
    struct map locations; // By address, since the latest module.
    VECTOR(uint32_t) stack;
    struct ids python_frames; // To locations.

    struct map_key recent_calls[GMT_OUTCOME_REACH]; // The thread and time of the latest calls.
    uint64_t call_count;
    bool has_launches; // Of graphs. No outcome is then known to be prompt.
};

/**
 * Take in the next block. One of only calls and prompt outcomes is not decoded, unless it may be the last.
 */
struct error *definitions_read(struct definitions *definitions, const struct payload *payload,
                               bool maybe_last);

void definitions_free(struct definitions *definitions);
