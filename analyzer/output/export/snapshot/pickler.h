/*
 * A streaming writer of pickles that hold only dictionaries, lists, pairs, texts and numbers. It keeps to the
 * opcodes that the unpickler of PyTorch's viewer knows. A dictionary is written as its keys and values in
 * turn.
 */
#pragma once

#include <stdio.h>

#include "analyzer/base/map.h"
#include "analyzer/stacks/stacks.h"

struct pickler {
    FILE *file;
    struct stacks *stacks;
    struct map memo;     // What has been written once and is referred to from then on.
    struct error *error; // The first.
};

void pickler_start(struct pickler *pickler, FILE *file, struct stacks *stacks);
struct error *pickler_finish(struct pickler *pickler) MUST_USE;
void pickler_free(struct pickler *pickler);

void pickler_begin_dict(struct pickler *pickler);
void pickler_end_dict(struct pickler *pickler);
void pickler_list(struct pickler *pickler);

/** Add the value that was just written to the list before it. */
void pickler_append(struct pickler *pickler);

/** @text is remembered by its address, so it must not change. */
void pickler_text(struct pickler *pickler, const char *text);

/* These write a key and its value. A number loses its top bit, for which the viewer has no room. */

void pickler_set_text(struct pickler *pickler, const char *key, const char *text);
void pickler_set_number(struct pickler *pickler, const char *key, uint64_t value);
void pickler_set_pair(struct pickler *pickler, const char *key, uint32_t first, uint32_t second);
void pickler_set_true(struct pickler *pickler, const char *key);

/** "frames", with the frames of the stack @id as PyTorch writes them. */
void pickler_set_frames(struct pickler *pickler, uint32_t id);
