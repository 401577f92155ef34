#include "analyzer/cli/run/witness.h"

#include <sys/wait.h>

#include <gpumemtrace/liveness.h>

#include "analyzer/base/clock.h"

#define LIVING_SEEN_MAX 1024 // Each of a job's ranks may have a `run` of its own.

void witness_stop(const char *folder, pid_t pid)
{
    struct gmt_marks marks = gmt_marks_open(folder);
    char name[GMT_MARK_NAME_MAX];
    struct gmt_mark mark;
    gmt_mark_name(&marks, pid, name);
    int ring = gmt_mark_read(&marks, name, &mark) ? gmt_ring_open(&marks, &mark) : -1;
    if (ring >= 0)
        gmt_ring_store(ring, GMT_DEATH_OFFSET(&mark, dismissed), GMT_DISMISSED_STEADY);
    gmt_close(ring);
    gmt_marks_close(&marks);
}

void witness_deaths(const char *folder, pid_t child, int wait_status)
{
    struct gmt_marks marks = gmt_marks_open(folder);
    if (WIFSIGNALED(wait_status))
        gmt_witness_child(&marks, child, clock_nanoseconds(), WTERMSIG(wait_status));
    gmt_witness_all(&marks, clock_nanoseconds(), &(int64_t){0}, LIVING_SEEN_MAX);
    gmt_marks_close(&marks);
}
