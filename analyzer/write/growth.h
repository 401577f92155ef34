/* Growing sites, for people and for programs. */
#pragma once

#include "analyzer/analysis/growth.h"
#include "analyzer/base/json.h"

/** Prints nothing unless some site keeps growing. */
void growth_print(FILE *file, const struct growth *growth, const struct trace *trace, size_t top);
void growth_write_json(struct json *json, const struct growth *growth, const struct trace *trace, size_t top);
