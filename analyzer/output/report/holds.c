#include "analyzer/output/report/holds.h"

#include <inttypes.h>

#include "analyzer/output/names.h"
#include "analyzer/output/stack_json.h"
#include "analyzer/output/stack_text.h"

#define HOLDS_SHOWN 3
#define HOLD_SHARE 100 // One that is under one part in so many of the largest gets no line of its own.
#define STACK_INDENT 13

struct hold_name hold_name(const struct hold *hold)
{
    struct hold_name name;
    const char *state = hold->kind == HOLD_WAITING ? "freed, but waiting for" : "cached for";
    const char *pool = hold->kind == HOLD_GRAPH ? "a CUDA graph's private pool" : "a private pool";
    if (hold->kind >= HOLD_GRAPH && (hold->pool & ~POOL_OF_GRAPH))
        snprintf(name.text, sizeof name.text, "in %s, id (%" PRIu32 ", %" PRIu32 ")", pool,
                 pool_number(hold->pool, 0), pool_number(hold->pool, 1));
    else if (hold->kind >= HOLD_GRAPH)
        snprintf(name.text, sizeof name.text, "in %s", pool);
    else if (hold->stream > STREAM_DEFAULT)
        snprintf(name.text, sizeof name.text, "%s stream 0x%" PRIx64, state, hold->stream);
    else
        snprintf(name.text, sizeof name.text, "%s %s stream", state,
                 hold->stream ? "the default" : "another");
    return name;
}

static void print_hold(FILE *file, const struct trace *trace, const struct hold *hold)
{
    fprintf(file, "  %9s  %s", text_size(hold->bytes).text, hold_name(hold).text);
    if (trace->processes.count > 1) {
        fputs(", in ", file);
        process_print(file, trace, hold->process);
    }
    if (hold->is_allocated)
        fputs(", and still counted as allocated", file);
    if (!hold->stack.count) {
        putc('\n', file);
        return;
    }
    fprintf(file, "; %s by\n%*s", hold->kind == HOLD_WAITING ? "allocated" : "first filled", STACK_INDENT,
            "");
    stack_text_print(file, &hold->stack, STACK_INDENT);
}

void holds_print(FILE *file, const struct trace *trace, const struct cache *cache, size_t top)
{
    if (cache->unused_held)
        fprintf(file, "%s of it is held for a stream or a private pool, and is no free gap%s\n",
                text_size(cache->unused_held).text, top ? ":" : ".");
    size_t shown = 0;
    uint64_t rest = 0;
    VECTOR_FOR_EACH(hold, &cache->holds) {
        if (shown < top && shown < HOLDS_SHOWN && hold->bytes >= cache->holds.items->bytes / HOLD_SHARE) {
            print_hold(file, trace, hold);
            shown++;
        } else {
            rest += hold->bytes;
        }
    }
    if (shown && rest)
        fprintf(file, "  %9s  in %zu more\n", text_size(rest).text, cache->holds.count - shown);
}

void hold_write_json(struct json *json, const struct trace *trace, const struct hold *hold)
{
    json_begin_object(json, NULL);
    json_string(json, "kind", hold_kind_name(hold->kind));
    json_string(json, "summary", hold_name(hold).text);
    json_unsigned(json, "bytes", hold->bytes);
    json_unsigned(json, "largest_gap", hold->largest_gap);
    json_boolean(json, "is_allocated", hold->is_allocated);
    // PyTorch's handle for the default stream is 0.
    if (hold->stream)
        json_address(json, "stream", hold->stream == STREAM_DEFAULT ? 0 : hold->stream);
    else
        json_null(json, "stream");
    if (hold->pool & ~POOL_OF_GRAPH) {
        json_begin_array(json, "pool");
        json_unsigned(json, NULL, pool_number(hold->pool, 0));
        json_unsigned(json, NULL, pool_number(hold->pool, 1));
        json_end_array(json);
    } else {
        json_null(json, "pool");
    }
    process_write_json(json, &trace->processes.items[hold->process]);
    stack_json_write(json, "stack", &hold->stack);
    json_end_object(json);
}
