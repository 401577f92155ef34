/*
 * What goes into each table, in the order of its columns in schema.c. Those of events share one scan, each as
 * an accumulator. The others are filled after it, from the trace and its summary.
 */
#pragma once

#include "analyzer/findings/summary.h"
#include "analyzer/output/export/memcopy/memcopy.h"
#include "analyzer/output/sql/database.h"

struct filling {
    struct trace *trace;
    struct summary summary;         // It has the filter too.
    struct interner stacks;         // The distinct lists of frames. A stack's number is its place here.
    VECTOR(uint32_t) stack_numbers; // By stack id.
    struct map origins;             // Of struct origin. The number of one is its place plus one.
    struct copy_rows copy_rows;
};

/** One table, and what it is filled from. */
struct filler {
    struct table table;
    struct filling *filling;
};

/** @filling starts as all zeros, and must be freed even after an error. */
struct error *filling_start(struct filling *filling, struct trace *trace, const struct filter *filter);
void filling_free(struct filling *filling);

/* Columns that many tables have. */

void row_time(struct table *row, const struct filling *filling, uint64_t time);
void row_device(struct table *row, const struct filling *filling, int32_t device);
void row_stack(struct table *row, const struct filling *filling, uint32_t id);

/* The run as a whole. */

struct error *fill_trace(struct table *row, const struct filling *filling);
struct error *fill_messages(struct table *row, const struct filling *filling);
struct error *fill_processes(struct table *row, const struct filling *filling);
struct error *fill_devices(struct table *row, const struct filling *filling);
struct error *fill_failures(struct table *row, const struct filling *filling);
struct error *fill_overheads(struct table *row, const struct filling *filling);
struct error *fill_stacks(struct table *row, const struct filling *filling);
struct error *fill_frames(struct table *row, const struct filling *filling);
struct error *fill_regions(struct table *row, const struct filling *filling);
struct error *fill_steps(struct table *row, const struct filling *filling);

/* What happened in it. One that wants no step is known to have no row. */

struct accumulator follow_events(struct filler *filler);
struct accumulator follow_blocks(struct filler *filler);
struct accumulator follow_copies(struct filler *filler);
struct accumulator follow_copy_table(struct filler *filler);
struct accumulator follow_samples(struct filler *filler);
struct accumulator follow_origins(struct filler *filler);

/** Add the columns of the keys, each after a comma. */
void describe_origins(sqlite3_str *columns);
struct error *number_origin(struct filling *filling, const struct block *block, uint64_t *number);
