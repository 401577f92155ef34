/* The spans that are open on one thread, as a walk goes through time. */
#pragma once

#include "analyzer/import/kineto/paths.h"

/** An open span, and what follows from it and those around it. */
struct level {
    struct path path; // Its parent is set with `number`.
    uint64_t end;
    uint64_t first_end; // Of it and those around it.
    uint32_t number;    // Of its path, or 0 until that is asked for.
    uint16_t nodes;     // A checkpoint can run one backward pass inside another.
    bool in_operator, in_call_stack;
    bool in_forward; // Since the innermost node.
    bool is_forward; // It is a module, or an operator of a forward pass that is known by nothing else.
};

/** All zeros has none open. */
struct nesting {
    VECTOR(struct level) levels;
    VECTOR(enum name_kind) annotations;
    unsigned updates; // So many of those are an optimizer's step.
};

/** Close the spans that end before @time. */
void nesting_advance(struct nesting *nesting, uint64_t time, const struct span_names *names);

/** The innermost, or one that is all zeros. */
const struct level *nesting_top(const struct nesting *nesting);

/** @level needs its path, its end and `is_forward`. Beyond PATH_DEPTH_MAX it is left out. */
struct error *nesting_open(struct nesting *nesting, struct level level, const struct span_names *names);

struct error *nesting_path(struct nesting *nesting, struct paths *paths, uint32_t *number);

/** The bits of enum phase. */
unsigned nesting_phase(const struct nesting *nesting);

void nesting_free(struct nesting *nesting);
