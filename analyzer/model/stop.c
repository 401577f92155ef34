#include "analyzer/model/stop.h"

#include "analyzer/base/text.h"

static const struct wording {
    const char *name, *why;
} wordings[STOP_REASON_COUNT] = {
    [STOP_NONE] = {NULL, ""},
    [STOP_STEADY] = {"steady", ", once memory had settled"},
    [STOP_VARYING] = {"varying",
                      " by the step limit, as the steps differ in size and memory had not settled"},
    [STOP_GROWING] = {"growing", " by the step limit, with memory still growing"},
};

const char *stop_reason_name(enum stop_reason reason)
{
    return wordings[reason].name;
}

struct stop_text stop_describe(struct stop stop)
{
    struct stop_text result;
    (void)snprintf(
        result.text, sizeof result.text,
        "the run was stopped %s%s%s; later evaluation, checkpoints and longer inputs were not reached",
        stop.reason ? "in step " : "early", stop.reason ? text_count(stop.steps).text : "",
        wordings[stop.reason].why);
    return result;
}
