/*
 * A server may make a stream or a graph for each request. What the driver takes for one and gives back whole,
 * with no moment in between, can go like a block.
 */
#pragma once

#include "analyzer/trace/compact/sieve.h"

/** What is charged under one kind and key. */
struct passing_charge {
    uint64_t bytes;
    uint64_t call, step; // Of the latest charge.
    bool is_pending;     // That is the only one, and has not been kept yet.
};

/**
 * Follow the overhead at @step, which is the @call of its process, and set @is_needed if it must stay.
 * @charges is a map of struct passing_charge.
 */
struct error *passing_charges_follow(struct map *charges, const struct moments *moments,
                                     struct verdict *verdict, const struct step *step, uint64_t call,
                                     bool *is_needed);

/** Keep those that were not given back. */
struct error *passing_charges_finish(const struct map *charges, struct verdict *verdicts);
