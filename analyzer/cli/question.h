/* The options that name moments of a run: --at, --from and --to. */
#pragma once

#include "analyzer/cli/input.h"
#include "analyzer/findings/summary.h"

/** @text is as typed, or NULL for the OOM if there is one and otherwise the peak. */
struct error *question_parse(const char *text, struct moment *moment);

/**
 * As summary_build(), but it groups by --by, and refuses an instant that the trace does not have. @flag and
 * @verb are for that message.
 */
struct error *question_answer_flag(const char *flag, const char *text, const struct input *input,
                                   const char *verb, struct summary *summary);

static inline struct error *question_answer(const char *text, const struct input *input, const char *verb,
                                            struct summary *summary)
{
    return question_answer_flag("at", text, input, verb, summary);
}

/** Give the filter of @input, whose trace is open, its window and whatever else takes a survey. */
struct error *question_complete_filter(struct input *input);
