/* Growing sites, as the JSON has them. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/findings/growth/growth.h"

void growth_write_json(struct json *json, const struct growth *growth, const struct trace *trace, size_t top);
