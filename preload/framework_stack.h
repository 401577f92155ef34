/* The recorder's own side of framework.h. */
#pragma once

#include "preload/framework.h"
#include "preload/trace.h"

/** The id of the stack @native of @call with its Python frames and its place in the framework. */
uint32_t framework_stack(struct trace *trace, const struct call *call, uint32_t native, bool is_release);

/** Between stack_borrow(true) and stack_borrow(false). */
extern HIDDEN THREAD_LOCAL bool stack_is_borrowed;

/** The Python frames that all open loans have in common, or 0. */
uint32_t stack_on_loan(const struct trace *trace);
