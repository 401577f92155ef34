#include "analyzer/output/stack_json.h"

void frame_json_write(struct json *json, const struct frame *frame)
{
    json_string(json, "function", frame->function);
    json_string(json, "file", frame->file);
    json_unsigned_or_null(json, "line", frame->line ? (int64_t)frame->line : -1);
    json_string(json, "module", frame->module);
}

static void write_frames(struct json *json, const char *key, const struct stack *stack, bool with_build_ids)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = stack->frames[i];
        json_begin_object(json, NULL);
        frame_json_write(json, frame);
        if (with_build_ids && frame->build_id && *frame->build_id)
            json_string(json, "build_id", frame->build_id);
        json_end_object(json);
    }
    json_end_array(json);
}

void stack_json_write(struct json *json, const char *key, const struct stack *stack)
{
    write_frames(json, key, stack, false);
}

void stack_json_write_for_baseline(struct json *json, const char *key, const struct stack *stack)
{
    write_frames(json, key, stack, true);
}
