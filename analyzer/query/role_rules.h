/* The role of a tensor that its framework has not claimed. docs/roles.md gives the rules in words. */
#pragma once

#include "analyzer/query/turns.h"

/** What is known of a tensor when it departs. */
struct life {
    const struct turns *turns; // Its process's, up to now.
    uint32_t birth;
    unsigned phase, signs; // Of its allocation.
    unsigned last_signs;   // Of its free, where that has a stack of its own.
    bool is_freed;         // Otherwise its process ended first.
    bool saw_gradient;     // A gradient has been claimed since its birth.
    bool fits_parameter;   // Some parameter has its size.
    bool is_early;         // It was born before the end of the latest model's second backward pass.
    bool is_smallest;      // Then its size says nothing: a loss is as large as a bias.
};

enum role role_of_life(const struct life *life);
