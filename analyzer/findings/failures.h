/* Failed requests: which were recovered, and which is a process's OOM. docs/numbers.md has the rules. */
#pragma once

#include "analyzer/findings/probes.h"
#include "analyzer/query/circumstances.h"
#include "analyzer/query/scan.h"

/** A retry loop can fail without end, so beyond this many a process's older failures are only counted. */
#define FAILURES_KEPT_MAX 1000

struct failure {
    struct event event;
    uint64_t step, time;
    uint64_t went_on;  // When its process last got such memory on that device after it, or 0.
    uint64_t held;     // The bytes reserved on its device at that moment.
    uint64_t used;     // The device's own figure then.
    uint64_t regained; // What its thread has got there since.
    bool is_selected; // Its device is. If not, it is listed only as an OOM, which ends the work of every GPU.
    bool has_used;
    bool recovered;
    bool asked_driver;  // It is a pool's, and stands for failures of the driver's.
    bool is_of_workers; // Its pool's requests come from any thread, and some are still served after an OOM.
    bool seems_over;    // By the usual rules, which for such a pool count only if the process then succeeds.
    uint64_t turnover;  // What such a pool has handed out since.
    bool is_probe;      // It is a try of a search that doubles.
    bool awaits_retry;  // Its thread has allocated nothing since.

    // Set by failures_finish().
    bool is_oom;
    bool ends_search; // It counts as recovered, with no retry.
    const char *api;
    const char *kernel; // That of a launch, or NULL.
    struct stack stack;
    struct circumstances circumstances;
};

struct process_failures {
    VECTOR(struct failure) kept;
    bool any_open; // One of them may yet be recovered.
    struct {
        bool fresh; // The process has allocated nothing since.
        bool precedes_context;
        bool taken; // By a failure. Only a pool's report of the same request shares it.
        int32_t device;
        uint64_t used;
    } reading; // After its last failure.
};

/** All zeros has none. */
struct failures {
    VECTOR(struct process_failures) by_process;
    struct probes probes; // Only the accumulator follows them.
    bool has_any;
    uint64_t count;             // Those that were not kept too.
    VECTOR(struct failure) all; // In the order of events. Set by failures_finish().
};

/** Failures of every kind of memory count, selected or not, and so does every call that may recover one. */
struct accumulator failures_accumulator(struct failures *failures);

/* Its two halves, for those who look at the failures so far from one step to the next. */
struct error *failures_observe(struct failures *failures, const struct stacks *stacks,
                               const struct filter *filter, const struct ledger *ledger,
                               const struct step *step);
struct error *failures_finish(struct failures *failures, struct trace *trace);

/** Whether it was for want of memory, and was not recovered. */
bool failure_could_be_oom(const struct failure *failure);

/** What the call wanted memory for: "a context", "local memory"... NULL for an allocation. */
const char *failure_purpose(const struct failure *failure);

/** How many bytes the device said were free at @failure, or -1. */
int64_t failure_free_bytes(const struct failure *failure, const struct trace *trace);

void failures_free(struct failures *failures);
