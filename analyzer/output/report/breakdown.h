/* What was held at an instant, taken apart: by role and site or by the keys of --by, and by caller, region
 * and label. */
#pragma once

#include <stdio.h>

#include "analyzer/base/json.h"
#include "analyzer/output/report/text.h"
#include "analyzer/query/live_set.h"

#define VALUE_WIDTH_MAX 200

/** Print one value of a group within @limit columns, and return how many it took. No @file only measures. */
size_t key_value_print(FILE *file, const struct key *key, const char *value, size_t limit);

/** The member `key`. */
void key_values_write_json(struct json *json, const struct grouping *by, const char *const *values);

/** Print the first @top of @groups, which add up to @whole, and a row for the rest. */
void groups_print(FILE *file, const struct grouping *by, const key_groups *groups, const struct sites *whole,
                  size_t top);
void groups_write_json(struct json *json, const char *key, const struct grouping *by,
                       const key_groups *groups, size_t top);

/** The largest of @sites, each on as many lines as there is room for. */
void sites_print(const struct report *report, const struct sites *sites, bool has_roles);

/** Print the first rows of each list that has something to say. */
void breakdown_print(const struct report *report, const struct instant *instant);

/** The members `regions` and `labels`, those of roles.h, and with --by `groups`. */
void breakdown_write_json(struct json *json, const struct instant *instant, const struct regions *regions,
                          size_t top);
