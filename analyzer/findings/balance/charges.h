/* What the driver takes for itself on one GPU besides contexts: each charge, and when it was given back. */
#pragma once

#include "analyzer/base/map.h"
#include "analyzer/model/ledger.h"

/** In place of a step: the last event of each process. */
#define AT_EXIT UINT64_MAX

/** Whether what came at @since and went at @departure was there after @step. */
static inline bool is_there_at(uint64_t step, uint64_t since, struct departure departure)
{
    return step == AT_EXIT ? departure.with_process : since <= step && step < departure.step;
}

struct charge {
    enum overhead_kind kind;
    bool estimated;
    uint32_t process, stack;
    const char *hooked, *outer, *symbol; // The call, and its kernel or NULL.
    uint64_t owner, key, bytes;
    uint64_t step, time;
    struct departure departure;
    size_t below; // The open charge of the same kind and key before it, from 1. Or 0.
};

/** All zeros has none. */
struct charges {
    VECTOR(struct charge) all; // In order. What is left of one that is given back in part is another.
    VECTOR(size_t) open;       // Places in `all`. Some may have been given back since.
    struct map tops;           // By process, kind and key: the latest, from 1.
    uint64_t bytes;            // Of the open ones.
};

/** Follow @step, whose event is an EVENT_OVERHEAD that counts. */
struct error *charges_apply(struct charges *charges, const struct step *step);

/** Give back what ends with @step, a teardown or the end of a process. */
void charges_close(struct charges *charges, const struct step *step);

uint64_t charges_bytes_at(const struct charges *charges, uint64_t step);

void charges_free(struct charges *charges);
