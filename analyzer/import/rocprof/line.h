/* The syntax of the lines that rocprof and roctracer write. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum rocprof_kind {
    ROCPROF_CALL,       // BEGIN:END PID:TID name(arguments) [= STATUS] [kernel=SIGNATURE] [:ID]
    ROCPROF_OPERATION,  // BEGIN:END DEVICE:QUEUE name:ID:PID, or from HCC hcName:ID
    ROCPROF_ASYNC_COPY, // BEGIN:END async-copy:ID:PID, or in 2020 BEGIN:END async-copyID
    ROCPROF_AGENT,      // 0xHANDLE agent cpu|gpu
    ROCPROF_ROCTX,      // TIME PID:TID OPERATION:[RANGE:]"name"
    ROCPROF_START,      // TIME
};

/** Part of a line. A null `start` stands for what is not there. */
struct span {
    const char *start, *end;
};

struct rocprof_line {
    enum rocprof_kind kind;
    uint64_t begin, end, pid, thread;
    uint64_t id; // The correlation id, an agent's handle, or a ROCTx operation.
    bool has_id;
    uint64_t status;
    struct span name, arguments;
};

/** False means that @text is no record. Console text with no line end may stand in front of one. */
bool rocprof_parse_line(const char *text, struct rocprof_line *line);

/** The same for what follows the two pairs of a call or an operation. The rest of @line is kept. */
bool rocprof_parse_call(const char *text, struct rocprof_line *line);

/**
 * The number that @arguments give for @path: a name, names joined by dots to reach into braces, or one digit
 * for a place from 0. False means that the trace does not show it.
 */
bool rocprof_argument(struct span arguments, const char *path, uint64_t *result);

bool span_starts_with(struct span span, const char *prefix);
bool span_contains(struct span span, const char *word);
