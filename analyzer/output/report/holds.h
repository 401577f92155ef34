/* The cache that is held for a stream or a private pool, in words and in JSON. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/query/cache.h"

struct hold_name {
    char text[80];
};

/** Such as "cached for stream 0x5a10" or "in the pool of CUDA graph 1". It can follow "is". */
struct hold_name hold_name(const struct hold *hold);

/** The first @top of the cache's holds, each with its site, and a line for the rest. */
void holds_print(FILE *file, const struct trace *trace, const struct cache *cache, size_t top);

void hold_write_json(struct json *json, const struct trace *trace, const struct hold *hold);
