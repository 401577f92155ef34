/* Connects a trace's stacks to the binaries on this machine. */
#pragma once

#include "analyzer/model/trace.h"

/** From now on, resolving a stack of @trace reads symbols, and what goes wrong with that is a warning. */
struct error *symbolize_on_demand(struct trace *trace);
