/* Guessing what a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

/** Start with `typed` and `length` set, and offer every word that would have been right. */
struct nearest {
    const char *typed;
    size_t length;
    const char *word; // NULL while none is near enough.
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *word);
