/* The recorder's own side of framework.h. */
#pragma once

#include "preload/framework.h"
#include "preload/trace.h"

/** The id of the stack @native of @call with its Python frames and its place in the framework. */
uint32_t framework_stack(struct trace *trace, const struct call *call, uint32_t native, bool is_release);

/** The id of @record, whose own is ignored. It is that of its `stack` if it cannot be written. */
uint32_t framework_stack_define(struct trace *trace, struct record_framework_stack record);
