/*
 * A recording is the files of one process, and what a first pass over them found: how far they are good, and
 * the definitions that events refer to. Replays read only that far, so they agree even while the files grow.
 */
#pragma once

#include "analyzer/trace/file.h"
#include "analyzer/trace/read/decoder.h"
#include "analyzer/trace/read/ids.h"
#include "analyzer/trace/read/pools.h"
#include "analyzer/trace/read/ring.h"

/**
 * A replay decodes GMT_OUTCOME_REACH calls ahead, and so meets most outcomes before it hands out their frees.
 * The first pass keeps the few that come later.
 */
struct outcome {
    uint64_t duration;
    int64_t status;
    uint64_t device; // The recording's own id.
};

static inline struct outcome outcome_read(const struct decoder *decoder)
{
    return (struct outcome){decoder_scalar(decoder, SCALAR_duration),
                            (int64_t)decoder_scalar(decoder, SCALAR_status),
                            decoder_scalar(decoder, SCALAR_device)};
}

struct segment {
    struct preamble preamble;
    uint64_t end;   // Its good blocks end at this byte.
    int descriptor; // That keeps it readable after it was compacted away, or 0.
};

typedef VECTOR(struct segment) segments;

struct device_definition {
    struct device device;
    int64_t ordinal;
    int32_t place; // In trace->devices, once devices are identified.
};

struct blind_spot {
    uint64_t kind; // enum gmt_note
    const char *name;
};

struct recording {
    struct preamble identity; // That of any one of its files.
    struct preamble ring;     // Its path is NULL if there is none.
    segments segments;
    byte_buffer pending; // What was still in the ring.

    struct ids names, stacks, devices; // To places in the lists below, and to ids in trace->stacks.
    VECTOR(const char *) name_texts;   // Interned in trace->strings.
    VECTOR(struct device_definition) device_definitions;
    struct map late_outcomes; // By thread and time.
    VECTOR(struct blind_spot) blind_spots;
    struct pools *pools;                 // NULL if it has none that reports blocks.
    uint64_t teardowns, early_teardowns; // An allocation follows the early ones, and the others are final.
    struct folded_counts folded;
    VECTOR(struct folded_blocks) folded_blocks;

    uint64_t last_time;    // Of the latest record, on the process's own clock.
    uint64_t last_instant; // The same, but of a call's return.
    uint64_t dropped;
    uint64_t backlog; // How many slots of its ring were in use.
    bool finished;    // It has an `end` record, which says `own_ending`.
    struct process_ending own_ending;
    struct gmt_death death;
    bool alive;           // Its process held the lock on its ring.
    bool is_followed;     // Its blocks come one at a time, and cannot be read again: see follow.h.
    struct error *damage; // Why some of it could not be read.

    uint64_t clock_shift; // From its own clock to the trace's.
};

typedef VECTOR(struct recording) recordings;

/** Make the first pass, given the identity, ring and segments. Damage is no error. */
struct error *recording_index(struct recording *recording, struct trace *trace, struct schemas *schemas);

void recording_free(struct recording *recording);
