/* Whether blocks and calls meet a filter's conditions. Each origin is judged once. For narrow.c. */
#pragma once

#include "analyzer/query/filter.h"
#include "analyzer/query/keys.h"

struct judge {
    struct trace *trace;
    const struct filter *filter;
    struct map verdicts;          // By origin.
    struct map late_labels;       // The filter's, by a block's serial in this scan.
    VECTOR(uint64_t) allocations; // So far, by process.
};

/** @judge must be freed even after an error. */
struct error *judge_start(struct judge *judge, struct trace *trace, const struct filter *filter);

/** Every block that the ledger adds must be shown to this, before it is judged and even if it never is. */
struct error *judge_meet_block(struct judge *judge, const struct block *block);

struct error *judge_block(struct judge *judge, const struct block *block, bool *meets);

/** Only allocations, frees, copies and samples can fail: the rest give a trace its shape. */
struct error *judge_event(struct judge *judge, const struct event *event, bool *meets);

void judge_free(struct judge *judge);
