/*
 * A finding is one conclusion about a run, in plain words, with its evidence and what would help. Each kind
 * has its own file or folder, which adds to the summary's list. Every output shows that list in its order.
 */
#pragma once

#include "analyzer/model/trace.h"

/** From the most important to the least. */
enum finding_kind {
    FINDING_OOM,
    FINDING_INVALID_FREE,
    FINDING_INVALID_COPY,
    FINDING_LEAK,
    FINDING_IDLE_CACHE,
    FINDING_CHURN,
    FINDING_STRAY_CONTEXT,
    FINDING_INCOMPLETE,
    FINDING_SLOW_COPY,
    FINDING_PEAK,
    FINDING_KIND_COUNT,
};

/** One more line of a finding, such as where its block was allocated. */
struct evidence {
    const char *text;
    struct stack stack; // Empty if it has none.
    uint32_t stack_id;
};

struct remedy {
    const char *name, *summary;
    uint64_t predicted_peak; // Of allocated bytes, or 0 if there is no prediction.
    const char *bound;       // "at least" or "at most", or NULL for an estimate.
    const char *why_bound;   // To follow "since", or NULL.
    const char *action;      // The summary without the prediction, or NULL if it has none.
    struct stack stack;      // The line to change, or empty.
    uint32_t stack_id;
};

/** Its texts live as long as the trace. They may hold the user's names, so print them with text_print(). */
struct finding {
    enum finding_kind kind;
    bool is_minor;  // It comes after the peak, and the text gives it one line.
    int32_t device; // A place in trace->devices, or NO_DEVICE.
    uint64_t bytes;
    uint64_t weight;               // Ranks those of one kind, the highest first. `bytes` breaks a tie.
    const char *summary;           // One sentence.
    const char *cause;             // Of an OOM, or NULL.
    const struct failure *failure; // Likewise: one of `summary->failures.all`.
    struct stack stack;
    uint32_t stack_id;
    VECTOR(struct evidence) evidence;
    VECTOR(struct remedy) remedies; // The best first.
    bool is_repeat;                 // Another finding says the same, so the text leaves it out.
};

typedef VECTOR(struct finding) findings;

/** "oom", "invalid_free"... */
const char *finding_kind_name(enum finding_kind kind);

/**
 * Add @finding with the stack that has the id @stack, and the summary that @format gives. @result, which may
 * be NULL, is valid until the next is added.
 */
struct error *finding_add(findings *list, struct trace *trace, struct finding finding, uint32_t stack,
                          struct finding **result, const char *format, ...) PRINTF_LIKE(6);

struct error *finding_add_evidence(struct finding *finding, struct trace *trace, uint32_t stack,
                                   const char *format, ...) PRINTF_LIKE(4);

struct error *finding_add_remedy(struct finding *finding, struct trace *trace, struct remedy remedy,
                                 uint32_t stack, const char *format, ...) PRINTF_LIKE(5);

/** Put the most important first. Equal ones keep their order. */
void findings_rank(findings *list);

void findings_free(findings *list);
