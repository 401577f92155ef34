/* A moment of a run, as --at, --from and --to name it. */
#pragma once

#include "analyzer/query/scan.h"

enum instant_kind {
    INSTANT_PEAK,
    INSTANT_OOM,
    INSTANT_END, // What each process held at its last event.
    INSTANT_TIME,
};

/** "peak", "oom", "end" or "time". */
const char *instant_kind_name(enum instant_kind kind);

/** The `occurrence`th mark with a name, counted from 1 in each process. */
struct mark_choice {
    const char *name; // Or NULL. It need not end in NUL.
    int length;
    uint64_t occurrence;
};

struct moment {
    enum instant_kind kind;
    uint64_t elapsed;        // For INSTANT_TIME: nanoseconds from the start of the trace,
    struct mark_choice mark; // unless this has a name,
    uint64_t iteration;      // or this is not 0: then it is the end of that iteration.
    bool is_counted;         // The mark's occurrence was given.
};

/** @text is what followed the option @flag, and must outlive @moment. */
struct error *moment_parse(const char *flag, const char *text, struct moment *moment);

/** The time of a moment that is given in seconds, on the trace's clock. */
uint64_t moment_time(const struct moment *moment, const struct trace *trace);

static inline bool moment_is_in_seconds(const struct moment *moment)
{
    return moment->kind == INSTANT_TIME && !moment->mark.name && !moment->iteration;
}

/** Whether each process reaches it at a time of its own, which moment_observe() tells. */
static inline bool moment_is_per_process(const struct moment *moment)
{
    return moment->mark.name || moment->iteration;
}

/** Say whether @step brings its process to @moment. @arrivals has a place for each process, and keeps track.
 * The end of an iteration shows only in a scan whose filter has them.
 */
bool moment_observe(const struct moment *moment, struct arrivals *arrivals, const struct step *step);

/**
 * After a whole scan: refuse a mark or an iteration that no process reached, and note a mark that repeats, or
 * either that some missed. @iterations may be NULL unless the moment is one.
 */
struct error *moment_check(const struct moment *moment, const struct arrivals *arrivals,
                           const struct iterations *iterations, struct trace *trace);
