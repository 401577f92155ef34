/*
 * Autograd's nodes. Each is numbered by its thread when it is made, which is when the forward call is known,
 * and holds that number when it runs. Their layout is private, so each offset is checked against what we saw.
 */
#pragma once

#include "preload/framework.h"

struct node {
    struct name *operation, *module;
    uint32_t forward;   // The Python stack that made it, or 0.
    uint64_t thread;    // PyTorch's number for the thread that did, or 0.
    uintptr_t tensor;   // The c10::TensorImpl whose gradient it stores, or 0.
    uint64_t parameter; // The address of its memory, or 0.
    uint64_t gradient;  // Then that of the gradient that it is given.
};

/** The calling thread, which PyTorch calls @thread, has made its node @number. */
void nodes_note(uint64_t thread, uint64_t number, const struct framework_place *place);

/** Describe the torch::autograd::Node @object, which the calling thread is about to run on @inputs. */
struct node nodes_describe(uintptr_t object, uintptr_t inputs);

/** A backward pass has ended. If no node so far could be read, say so. */
void nodes_check(void);
