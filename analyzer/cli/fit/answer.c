#include "analyzer/cli/fit/answer.h"

#include <inttypes.h>

#include "analyzer/base/json.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/message.h"

void answer_write_text(const struct search *search, const struct trial *best, FILE *file)
{
    if (!best->attempt.fits) {
        fprintf(file, "Nothing fits: even %" PRIu64 " runs out of memory\n", search->low);
        return;
    }
    const struct demand *demand = &best->attempt.demand;
    const struct attempt *limit = search_limit(search);
    fprintf(file, "%" PRIu64 " fits, ", best->attempt.value);
    if (limit)
        fprintf(file, "and %" PRIu64 " runs out of memory\n", limit->value);
    else
        fputs("and is the top of the range\n", file);
    fprintf(file, "  peak %s%s allocated, %s reserved, of %s\n", best->lower_bound ? "at least " : "",
            text_size(demand->peak_allocated).text, text_size(demand->peak_reserved).text,
            text_size(demand->capacity).text);
}

void answer_write_json(const struct search *search, const struct trial *best, FILE *file)
{
    const struct attempt *attempt = &best->attempt;
    struct json json = {.file = file};
    json_begin_object(&json, NULL);
    json_unsigned_or_null(&json, "largest", attempt->fits ? (int64_t)attempt->value : -1);
    json_unsigned_or_null(&json, "peak_allocated",
                          attempt->fits ? (int64_t)attempt->demand.peak_allocated : -1);
    json_unsigned_or_null(&json, "peak_reserved",
                          attempt->fits ? (int64_t)attempt->demand.peak_reserved : -1);
    json_string(&json, "lower_bound", best->lower_bound);
    json_begin_array(&json, "runs");
    VECTOR_FOR_EACH(run, &search->attempts) {
        json_begin_object(&json, NULL);
        json_unsigned(&json, "value", run->value);
        json_boolean(&json, "fits", run->fits);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    fputc('\n', file);
}

void answer_print_caveats(const struct search *search, const struct trial *best)
{
    if (best->lower_bound)
        message_print("warning: the peak is only a lower bound: ", best->lower_bound);
    if (best->recovered)
        message_print("warning: ",
                      "that run got over a failed allocation, and may have done less than it was asked");
    if (best->ending.stop.reason)
        message_print("note: ", stop_describe(best->ending.stop).text);
    if (best->attempt.fits && search_limit(search))
        message_print("note: ",
                      "fitting is not monotonic: near the limit a smaller value can fail and a larger one "
                      "fit. A real card also holds what a dry run leaves out, so leave room");
}
