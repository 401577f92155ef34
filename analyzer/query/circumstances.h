/* Where in its program's work a call fell, in a framework's terms: for the peak, and for a failure. */
#pragma once

#include "analyzer/model/trace.h"

/** What is unknown is 0 or NULL. */
struct circumstances {
    enum phase phase; // One of them. A forward pass that is recomputed belongs to the backward pass.
    const char *module, *operation;
    uint64_t iteration; // From 1. The summary sets it.
};

struct error *circumstances_of(struct trace *trace, uint32_t stack, struct circumstances *result);

/** "forward", "backward", "optimizer", or NULL for 0. */
const char *phase_name(enum phase phase);
