/* What doctor says: a line for each finding, and below it what to do. */
#pragma once

#include "analyzer/base/error.h"

enum verdict {
    VERDICT_FINE,
    VERDICT_REMARK, // Tracing works, though perhaps with less than it could have.
    VERDICT_FAULT,
};

/** Start with all zeros. */
struct findings {
    size_t faults;
};

/** Prints at once, since the next check may take a while. */
void findings_add(struct findings *findings, enum verdict verdict, const char *topic, const char *format, ...)
    PRINTF_LIKE(4);

/** Add a line to the latest finding. */
void findings_continue(const char *format, ...) PRINTF_LIKE(1);
