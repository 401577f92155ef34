/*
 * Flame graphs, for speedscope, pprof and folded. A graph is a list of weighted stacks that is about one
 * subject, such as a GPU or a thread. Their size depends on the number of stacks and not of events.
 */
#pragma once

#include "analyzer/output/export/request.h"
#include "analyzer/query/group_by.h"

/** In order of preference. The names are those of Go's profiles. */
enum sample_type {
    SAMPLE_INUSE_SPACE,
    SAMPLE_INUSE_OBJECTS,
    SAMPLE_ALLOC_SPACE,
    SAMPLE_ALLOC_OBJECTS,
    SAMPLE_WALL,
    SAMPLE_CPU,
    SAMPLE_FREE_SPACE,
    SAMPLE_TYPE_COUNT,
};

const char *sample_type_name(enum sample_type type);
const char *sample_type_unit(enum sample_type type);
enum sample_type sample_type_of(enum measure measure);

struct flame_sample {
    uint32_t stack;
    uint64_t weight, count;
    uint32_t labels; // Its place in the flame's `labels` plus one, or 0.
};

struct flame_graph {
    const char *subject;   // Interned in the trace's strings.
    enum sample_type type; // Of the weights.
    VECTOR(struct flame_sample) samples;
};

/** Start from FLAME_EMPTY. */
struct flame {
    struct map graphs; // Of struct flame_graph, by subject and type, in order of first use.

    // The caller may set these. Keys split the samples of blocks, and their values become the outermost
    // frames, or else labels.
    struct grouping by;
    bool has_labels;
    key_groups labels;

    // Set by flame_build().
    const char *subject_kind; // "device" or "thread".
    unsigned types;           // A bit for each that the trace has. Never 0.
    enum sample_type shown;
};
#define FLAME_EMPTY ((struct flame){.graphs = MAP_OF(struct flame_graph)})

static inline struct flame_graph *flame_graph_at(const struct flame *flame, size_t place)
{
    return (struct flame_graph *)flame->graphs.values + place;
}

/** What @sample of @graph weighs as @type, which is 0 if the graph is of something else. */
uint64_t flame_weight(const struct flame_graph *graph, const struct flame_sample *sample,
                      enum sample_type type);

/** Add @sample as it is, to the graph of @type about @subject. */
struct error *flame_append(struct flame *flame, const char *subject, enum sample_type type,
                           struct flame_sample sample);

/** Group @count tallies into a graph of @type for each value of @subject. Equal stacks are merged. */
struct error *flame_add(struct flame *flame, struct trace *trace, const struct tally *items, size_t count,
                        const struct key *subject, enum sample_type type);

/** As flame_add(), for tallies of blocks, which the flame's keys split further. */
struct error *flame_add_blocks(struct flame *flame, struct trace *trace, const struct tally *items,
                               size_t count, const struct key *subject, enum sample_type type);

/** Add a block that departs, when all of its origin is known, to a map of struct tally. */
struct error *flame_tally_block(const struct flame *flame, struct map *sums, const struct block *block);

/** Add to a map of struct tally. A subject is made of a sample's label, or else of a thread and a device. */
static inline struct error *flame_tally(struct map *sums, struct origin origin, uint64_t weight)
{
    uint64_t subject =
        origin.label ? (uintptr_t)origin.label : (uint64_t)origin.thread << 32 | (uint32_t)origin.device;
    struct tally *tally = map_insert(sums, (uint64_t)origin.process << 32 | origin.stack, subject);
    TRY_MEMORY(tally);
    if (!tally->count++)
        tally->origin = origin;
    tally->bytes += weight;
    return NULL;
}

/** A subject: "GPU 0", or "outside any GPU". */
extern const struct key flame_device;

/**
 * A subject: @before and then "PID:THREAD", with the host if there are several. A sample's thread is its
 * label. It is empty if there is nothing to tell threads apart by.
 */
struct error *flame_name_thread(struct trace *trace, const struct origin *origin, const char *before,
                                const char **result);

/** What pprof and folded show: each GPU's memory, or else each thread's samples. */
struct error *flame_build(struct flame *flame, const struct export_request *request);

void flame_free(struct flame *flame);
