/* How reports name processes, GPUs and times. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/base/text.h"
#include "analyzer/findings/balance/overheads.h"
#include "analyzer/query/circumstances.h"
#include "analyzer/query/keys.h"

/** See process_names.h. */
void process_print(FILE *file, const struct trace *trace, uint32_t process);
void process_list_print(FILE *file, const struct trace *trace, const process_list *list);

/** The members `host`, `pid` and `rank`. */
void process_write_json(struct json *json, const struct process *process);

/** An array of objects with those members. */
void process_list_write_json(struct json *json, const char *key, const struct trace *trace,
                             const process_list *list);

/** "GPU 0", or for NO_DEVICE "the host". @index is the number that users see. */
struct figure device_name(int64_t index);

/** What stands for a value that @key does not have: "(no label)". */
struct figure missing_value_name(const struct key *key);

/** "parameters", "optimizer state"... for a value of the key `role`, which may be NULL. */
const char *role_title(const char *role);

/** "in the backward pass of step 3", with what is known of those two. Empty if neither is. */
struct figure circumstances_name(const struct circumstances *circumstances);

/** The members `step`, `phase`, `module` and `operator`. */
void circumstances_write_json(struct json *json, const struct circumstances *circumstances);

/** "41%", or "<1%". */
struct figure share_name(uint64_t part, uint64_t whole);

/** How long after the start of the trace @time is, or "an unknown time". */
struct figure time_name(const struct trace *trace, uint64_t time);

/** Seconds, or null if the trace has no times. */
void duration_write_json(struct json *json, const char *key, const struct trace *trace, uint64_t nanoseconds);
