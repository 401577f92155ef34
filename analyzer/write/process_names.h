/* How reports name processes. */
#pragma once

#include "analyzer/analysis/overheads.h"
#include "analyzer/base/json.h"

/** "rank 3" or "pid 4711", with its host if there are several. */
void process_print(FILE *file, const struct trace *trace, uint32_t process);

/** "ranks 1-7, 12" or "pids 4711, 4713". A long list ends with how many more there are. */
void process_list_print(FILE *file, const struct trace *trace, const process_list *list);

/** The members `host`, `pid` and `rank`. */
void process_write_json(struct json *json, const struct process *process);

/** An array of objects with those members. */
void process_list_write_json(struct json *json, const char *key, const struct trace *trace,
                             const process_list *list);
