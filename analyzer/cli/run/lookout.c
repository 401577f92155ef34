#include "analyzer/cli/run/lookout.h"

#include <sys/wait.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/run/shared_memory.h"
#include "analyzer/cli/run/witness.h"
#include "analyzer/cli/run/writing.h"
#include "analyzer/findings/steadiness.h"
#include "analyzer/import/open.h"

#define TICK (5 * NANOSECONDS_PER_MILLISECOND)
#define REST_MIN (50 * NANOSECONDS_PER_MILLISECOND)
// Each reading starts from the beginning, so a long trace is read less often, above all if it has no steps.
#define REST_PER_WORK 3
#define IDLE_REST_PARTS 32                          // Of the time so far.
#define PROGRESS_FIRST (2 * NANOSECONDS_PER_SECOND) // The wait doubles after each line.
#define PROGRESS_WAIT_MAX (60 * NANOSECONDS_PER_SECOND)
#define DOUBT_WAIT_MAX (60 * NANOSECONDS_PER_SECOND)
#define BUSY_TIME NANOSECONDS_PER_SECOND // A process with no steps that allocated so lately is setting up.
#define LOG_STEPS 2                      // A file that stays open for so many steps is a log.
#define LOG_WAIT_MAX (60 * NANOSECONDS_PER_SECOND)
#define SWEEP_PATIENCE (2 * NANOSECONDS_PER_SECOND)

/** What one reading of the trace shows. */
struct sight {
    struct stop stop; // The fewest steps of any process that has some, and a reason if all of those have one.
    bool has_doubt;   // A process may be about to begin its steps, or to fail.
};

struct lookout {
    const char *folder, *task;
    struct family family;
    struct shared_memory shared;
    struct sight sight;
    uint64_t start, due, progress_due;
    uint64_t settled_since; // Or 0.

    // While it waits for a moment at which nothing but logs is being written:
    uint64_t writing_since;
    uint64_t writing_step; // By the first reading since then, or 0. An earlier one would miss steps.
    written_files logs;
};

struct error *lookout_open(const char *folder, const char *task, struct lookout **result)
{
    struct lookout *lookout = *result = calloc(1, sizeof *lookout);
    TRY_MEMORY(lookout);
    uint64_t now = clock_nanoseconds();
    *lookout = (struct lookout){folder, task, .start = now, .due = now + REST_MIN,
                                .progress_due = now + PROGRESS_FIRST};
    family_begin(&lookout->family);
    shared_memory_begin(&lookout->shared);
    return NULL;
}

void lookout_close(struct lookout *lookout)
{
    if (!lookout)
        return;
    family_free(&lookout->family);
    shared_memory_free(&lookout->shared);
    vector_free(&lookout->logs);
    free(lookout);
}

static bool has_steps(const struct trace *trace, const steadinesses *all, pid_t pid)
{
    for (size_t place = 0; place < all->count; place++)
        if (trace->processes.items[place].pid == pid && all->items[place].stop.steps)
            return true;
    return false;
}

/** The mock's NCCL waits for no peer, so one rank can settle before another has made its first call. */
static bool has_late_peer(struct family *family, const struct trace *trace, const steadinesses *all)
{
    family_list(family);
    VECTOR_FOR_EACH(member, &family->members) {
        if (!has_steps(trace, all, member->pid))
            continue;
        VECTOR_FOR_EACH(other, &family->members)
            if (!has_steps(trace, all, other->pid) && family_are_peers(member, other))
                return true;
    }
    return false;
}

static struct error *read_trace(struct lookout *lookout, struct sight *sight)
{
    uint64_t now = clock_nanoseconds();
    SCOPED(trace_close) struct trace *trace = NULL;
    SCOPED_VALUE(vector_free) steadinesses all = {0};
    TRY(trace_open((char *[]){(char *)lookout->folder}, 1, &trace));
    stacks_set_resolver(trace->stacks, NULL); // Loading symbols would take ten times as long as the rest.
    TRY(steadiness_measure(trace, &all));

    bool is_settled = true;
    struct stop *stop = &sight->stop;
    for (size_t place = 0; place < all.count; place++) {
        const struct process *process = &trace->processes.items[place];
        const struct steadiness *own = &all.items[place];
        // A command that is about to fail by itself should get to say so.
        sight->has_doubt |= own->is_failing && own->stop.reason <= STOP_STEADY;
        sight->has_doubt |=
            own->stop.steps && (process->ending.status || process->ending.kind == ENDING_KILLED);
        sight->has_doubt |= process->running && !own->stop.steps && own->last_event + BUSY_TIME > now;
        if (!process->running || !own->stop.steps)
            continue;
        is_settled &= own->stop.reason != STOP_NONE;
        stop->reason = own->stop.reason > stop->reason ? own->stop.reason : stop->reason;
        stop->steps = stop->steps && stop->steps < own->stop.steps ? stop->steps : own->stop.steps;
    }
    stop->reason = is_settled ? stop->reason : STOP_NONE;
    sight->has_doubt |= stop->reason && has_late_peer(&lookout->family, trace, &all);
    return NULL;
}

/** A trace that cannot be read has mostly not begun yet. The command then just runs on. */
static void look(struct lookout *lookout)
{
    clock_t start = clock();
    lookout->sight = (struct sight){0};
    error_destroy(read_trace(lookout, &lookout->sight));
    shared_memory_note(&lookout->shared, &lookout->family);

    uint64_t cost = (uint64_t)(clock() - start) * (NANOSECONDS_PER_SECOND / CLOCKS_PER_SEC);
    uint64_t now = clock_nanoseconds(), rest = cost * REST_PER_WORK;
    rest += lookout->sight.stop.steps ? 0 : (now - lookout->start) / IDLE_REST_PARTS;
    lookout->due = now + (rest > REST_MIN ? rest : REST_MIN);
    if (!lookout->writing_step)
        lookout->writing_step = lookout->sight.stop.steps;
    if (!lookout->sight.stop.reason)
        lookout->settled_since = lookout->writing_since = 0;
    else if (!lookout->settled_since)
        lookout->settled_since = now;
}

/** Whole lines, since the program prints too. */
static void show_progress(struct lookout *lookout)
{
    uint64_t now = clock_nanoseconds(), elapsed = now - lookout->start, steps = lookout->sight.stop.steps;
    if (now < lookout->progress_due)
        return;
    lookout->progress_due = now + (elapsed < PROGRESS_WAIT_MAX ? elapsed : PROGRESS_WAIT_MAX);
    fprintf(stderr, "gpumemtrace: %s: %s after %s s\n", lookout->task,
            steps ? text_counted(steps, "step", "steps").text : "no step yet",
            text_count(elapsed / NANOSECONDS_PER_SECOND).text);
}

static bool has_seen_enough(const struct lookout *lookout)
{
    return lookout->sight.stop.reason &&
           (!lookout->sight.has_doubt || clock_nanoseconds() > lookout->settled_since + DOUBT_WAIT_MAX);
}

/** Whether the command has nothing open for writing but logs. Each call helps to tell which those are. */
static bool writes_only_logs(struct lookout *lookout)
{
    uint64_t now = clock_nanoseconds(), step = lookout->sight.stop.steps;
    if (!lookout->writing_since || now > lookout->writing_since + LOG_WAIT_MAX) {
        // After so long a wait, what is open now stands a good chance of being a log that came late.
        lookout->writing_since = now;
        lookout->writing_step = 0;
        writing_list(&lookout->family, lookout->folder, &lookout->logs);
    }
    // After the logs, or one that grew in between would seem to have shrunk.
    SCOPED_VALUE(vector_free) written_files open = {0};
    writing_list(&lookout->family, lookout->folder, &open);
    // One that was rewritten may have been closed unseen, unless it goes on, as with a database.
    if (writing_keep_logs(&lookout->logs, &open) && now < lookout->settled_since + LOG_WAIT_MAX)
        lookout->writing_step = 0;
    bool has_lasted = lookout->writing_step && step >= lookout->writing_step + LOG_STEPS;
    return !open.count || (open.count == lookout->logs.count && has_lasted);
}

static void end_command(struct lookout *lookout)
{
    shared_memory_note(&lookout->shared, &lookout->family);
    family_kill(&lookout->family);
    shared_memory_remove(&lookout->shared);
}

static bool has_ended(pid_t child)
{
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

/** The command ran on while its trace was read, so the last word is had with all of it frozen. */
static bool try_to_stop(struct lookout *lookout, pid_t child)
{
    family_freeze(&lookout->family);
    bool may_stop = family_find(&lookout->family, child) && !has_ended(child) && writes_only_logs(lookout);
    if (may_stop)
        look(lookout);
    if (!may_stop || !has_seen_enough(lookout)) {
        family_thaw(&lookout->family);
        return false;
    }
    VECTOR_FOR_EACH(member, &lookout->family.members)
        witness_stop(lookout->folder, member->pid);
    end_command(lookout);
    return true;
}

uint64_t lookout_rest(const struct lookout *lookout)
{
    uint64_t now = clock_nanoseconds();
    return has_seen_enough(lookout) ? TICK : lookout->due > now ? lookout->due - now : 0;
}

bool lookout_take_turn(struct lookout *lookout, pid_t child, struct stop *stop)
{
    if (clock_nanoseconds() >= lookout->due)
        look(lookout);
    show_progress(lookout);
    if (!has_seen_enough(lookout))
        return false;
    family_list(&lookout->family);
    if (!writes_only_logs(lookout) || !try_to_stop(lookout, child))
        return false;
    *stop = lookout->sight.stop;
    return true;
}

void lookout_sweep(struct lookout *lookout, bool is_patient)
{
    for (uint64_t end = clock_nanoseconds() + SWEEP_PATIENCE; is_patient && clock_nanoseconds() < end;) {
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        family_list(&lookout->family);
        if (!lookout->family.members.count)
            break;
        nanosleep(&(struct timespec){.tv_nsec = TICK}, NULL);
    }
    family_freeze(&lookout->family);
    end_command(lookout);
}
