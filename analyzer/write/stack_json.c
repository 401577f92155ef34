#include "analyzer/write/stack_json.h"

void stack_json_write(struct json *json, const char *key, const struct stack *stack)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = stack->frames[i];
        json_begin_object(json, NULL);
        json_string(json, "function", frame->function);
        json_string(json, "file", frame->file);
        json_unsigned_or_null(json, "line", frame->line ? (int64_t)frame->line : -1);
        json_string(json, "module", frame->module);
        json_end_object(json);
    }
    json_end_array(json);
}
