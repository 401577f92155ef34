/*
 * A path is a chain of spans, each inside the one before. Equal chains are one path, whose stack is made
 * once. Path 0 is the empty one.
 */
#pragma once

#include "analyzer/import/kineto/profile.h"

#define PATH_DEPTH_MAX 1024

struct path {
    uint32_t parent;
    uint32_t name;
    uint32_t detail; // The name of a function's calling line, plus one; or a node's forward call, as a path.
    enum lane lane;
};

struct paths {
    struct draft *draft;
    VECTOR(struct path) list; // By number, less one.
    struct map numbers;
    struct map stacks;    // By path and phase: the id, plus one.
    struct map locations; // By name and what else its frame depends on: the location plus one, or 0 for none.
    VECTOR(uint32_t) frames;
    VECTOR(char) module;
};

#define PATHS_OF(draft)                                                             \
    ((struct paths){draft, .numbers = MAP_OF(uint32_t), .stacks = MAP_OF(uint32_t), \
                    .locations = MAP_OF(uint32_t)})

struct error *paths_add(struct paths *paths, struct path path, uint32_t *number);

/** @phase has the bits of enum phase. */
struct error *paths_stack(struct paths *paths, uint32_t number, unsigned phase, uint32_t *stack);

void paths_free(struct paths *paths);
