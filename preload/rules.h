/*
 * How to step out of a frame on x86-64, learnt from .eh_frame and cached by address. Only the common shapes
 * have a rule. Signal frames, realigned frames and whatever else needs an expression are left to libunwind.
 */
#pragma once

#include "preload/preload.h"

enum rule_kind {
    RULE_HARD,
    RULE_NO_TABLE, // Hard too, but perhaps just the end of a stack.
    RULE_OUTERMOST,
    RULE_FROM_SP, // The frame's end, which holds the return address, is an offset from this register.
    RULE_FROM_BP,
};

struct rule {
    int32_t frame_offset;
    int16_t bp_offset; // Of the caller's saved rbp, from the frame's end. 0 if the register still holds it.
    uint16_t kind;
};

/** The rule of the frame that @address returns into. */
struct rule rule_for(uintptr_t address);

/** Remember that @address, which has no table, is where stacks end. */
void rule_set_outermost(uintptr_t address);
