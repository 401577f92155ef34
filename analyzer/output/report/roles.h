/* What an instant's blocks were for: their roles, and the largest components of the model in each. */
#pragma once

#include <stdio.h>

#include "analyzer/base/json.h"
#include "analyzer/query/components.h"

/** A row for each role, with up to @top components. The rows add up to @total. */
void roles_print(FILE *file, const struct role_sums *sums, uint64_t total, size_t top);

/** The same on one line, without components. */
void roles_print_briefly(FILE *file, const struct role_sums *sums);

/** The members `roles`, `components` and `modules`. @top does not shorten the first. */
void roles_write_json(struct json *json, const struct role_sums *sums, size_t top);
