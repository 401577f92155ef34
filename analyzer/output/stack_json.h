/* A stack in JSON: an array of {function, file, line, module}, innermost first. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/stacks/stacks.h"

/** Those four members, in an object that is open. */
void frame_json_write(struct json *json, const struct frame *frame);

void stack_json_write(struct json *json, const char *key, const struct stack *stack);

/** A frame whose binary is known also has its build_id. */
void stack_json_write_for_baseline(struct json *json, const char *key, const struct stack *stack);
