/* The names of spans: what each says of PyTorch's work, and which frames it stands for. */
#pragma once

#include "analyzer/base/intern.h"
#include "analyzer/stacks/stacks.h"

#define NO_NAME UINT32_MAX

enum name_kind {
    NAME_PLAIN,
    NAME_MODULE,
    NAME_NODE,   // Of the backward pass.
    NAME_ENGINE, // What evaluates one. It has the node's own span inside.
    NAME_STEP,   // Of the profiler.
    NAME_UPDATE, // An optimizer's step.
    NAME_MOVE,   // An operator that brings a tensor to a device.
};

struct span_name {
    const char *text;
    const char *subject; // The module or the node, or else the whole text.
    enum name_kind kind;
    uint32_t class_length; // A module is called by its class and a count, as in Linear_3.
    uint32_t class_number;
};

/** All zeros is an empty set. */
struct span_names {
    struct interner texts;
    VECTOR(struct span_name) list;
    struct interner classes;
    VECTOR(uint32_t) instances; // By class: how many modules it has.
    VECTOR(char) scratch;
};

struct error *span_names_add(struct span_names *names, const char *text, size_t length, uint32_t *number);

/**
 * The frame of the Python function in the @length bytes at @text, as in "model.py(12): forward". Its strings
 * last until the next call. If the text is no such thing, as for a built-in, the frame has no function.
 * That line is the definition's, unless @caller, as in "model.py:14" or NULL, has a better one.
 */
struct error *span_names_python_frame(struct span_names *names, const char *text, size_t length,
                                      const char *caller, struct frame *result);

void span_names_free(struct span_names *names);
