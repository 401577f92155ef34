/* The records of Python frames, which become ordinary stacks. */
#pragma once

#include "analyzer/trace/read/definitions.h"

/* These take in the current record. */
struct error *python_define_frame(struct definitions *definitions, const char *function, const char *file);
struct error *python_define_stack(struct definitions *definitions);
struct error *python_define_place(struct definitions *definitions);
