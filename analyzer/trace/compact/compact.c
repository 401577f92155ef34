#include "analyzer/trace/compact/compact.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>

#include "analyzer/base/text.h"
#include "analyzer/trace/compact/checkpoint.h"
#include "analyzer/trace/compact/retire.h"
#include "analyzer/trace/read/ending.h"
#include "analyzer/trace/read/native.h"

#define PAGE_TIME_MAX NANOSECONDS_PER_SECOND           // Between two pages of one request.
#define HELD_UP_TIME_MAX (30 * NANOSECONDS_PER_SECOND) // Any longer, and the process is taken to be stopped.
#define HISTORY_SHARE 4          // One in this many of a process's full segments stays whole,
#define HISTORY_SHARE_OF_LIMIT 8 // as far as those of all processes fit in this part of the limit.

/** Exit handlers can add to the last segment even after the end record. A ring's lock says more than a pid.
 */
static bool is_over(const struct recording *recording)
{
    if (recording->alive || !ending_is_dated(recording))
        return false;
    return recording->ring.path || recording->death.time ||
           (kill((pid_t)recording->identity.pid, 0) != 0 && errno == ESRCH);
}

/** The name of the first segment, which a process that has only a ring would give it. */
static bool name_checkpoint(const struct recording *recording, char path[PATH_MAX + 40])
{
    const char *first = recording->segments.count ? recording->segments.items[0].preamble.path : NULL;
    const char *stem = first ? first : recording->ring.path;
    int length = first ? first_segment_stem_length(first) : (int)strlen(stem) - (int)strlen(".ring");
    snprintf(path, PATH_MAX + 40, "%.*s" GMT_FIRST_SEGMENT, length, stem);
    return length > 0;
}

/** Readers expect that only of a process that declared a limit. */
static bool can_compact(const struct recording *recording)
{
    char path[PATH_MAX + 40];
    const struct schema *schema = recording->identity.schema;
    if (recording->damage || !recording->identity.limit ||
        (!recording->segments.count && !recording->ring.path))
        return false;
    VECTOR_FOR_EACH(segment, &recording->segments)
        if (segment->preamble.schema != schema)
            return false;
    return name_checkpoint(recording, path) && (!recording->ring.path || recording->ring.schema == schema) &&
           schema->ids[RECORD_folded] && schema->ids[RECORD_clock] && schema->ids[RECORD_push];
}

/** How many of its first files to compact. */
static size_t choose_cut(const struct recording *recording, uint64_t history_room)
{
    if (!can_compact(recording))
        return 0;
    bool over = is_over(recording);
    size_t count = recording->segments.count, full = count - (count && !over), cut = full;
    for (uint64_t history_size = 0; full - cut < full / HISTORY_SHARE; cut--) {
        history_size += recording->segments.items[cut - 1].end;
        if (history_size > history_room)
            break;
    }
    return over && cut == full ? ALL_FILES : cut;
}

/** The time before which the process has no events yet to come. */
static uint64_t settled_until(const struct recording *recording, uint64_t listed)
{
    if (ending_is_dated(recording))
        return listed;
    // One that waits for room has a call in hand, for as long as that takes.
    bool is_held_up = recording->alive && recording->backlog >= recording->ring.slots / 2;
    uint64_t delay = is_held_up ? HELD_UP_TIME_MAX : COMPACTION_SETTLING_TIME;
    return recording->last_time + delay > listed ? recording->last_time : listed - delay;
}

/** Pages that turn out to be in vain must not pass for the peak, whose true blocks would then go. */
static struct error *stop_before_idle_handles(struct pools *pools, uint64_t listed, uint64_t *horizon)
{
    TRY(pools_follow_to_end(pools));
    struct call_times idle = pools_idle_handles(pools);
    if (idle.last + PAGE_TIME_MAX > listed && idle.first <= *horizon)
        *horizon = idle.first - 1;
    return NULL;
}

/** Lowest first, so that what a kill leaves adjoins the next compaction's segments and goes with them. */
static void delete_segments(const char *first_path, uint64_t last)
{
    char path[PATH_MAX + 40];
    uint64_t number = last;
    for (; number > 0; number--) {
        snprintf(path, sizeof path, "%.*s.%" PRIu64 ".segment", first_segment_stem_length(first_path),
                 first_path, number);
        if (file_is_gone(path))
            break;
    }
    while (number++ < last) {
        snprintf(path, sizeof path, "%.*s.%" PRIu64 ".segment", first_segment_stem_length(first_path),
                 first_path, number);
        unlink(path);
    }
}

static struct error *write_hidden(const char *path, const struct recording *recording, size_t cut,
                                  const struct verdict *verdict)
{
    SCOPED(fclose) FILE *file = fopen(path, "wxe");
    if (!file)
        return error_errno("%s", path);
    TRY(checkpoint_write(recording, cut, verdict, file));
    return fflush(file) != 0 || ferror(file) || fsync(fileno(file)) != 0 ? error_errno("%s", path) : NULL;
}

static bool removes_any(const struct verdict *verdict)
{
    return verdict->fates.kept < verdict->fates.count;
}

static struct error *replace(const struct recording *recording, size_t cut, const struct verdict *verdict)
{
    char path[PATH_MAX + 40];
    name_checkpoint(recording, path);
    size_t count = cut == ALL_FILES ? recording->segments.count : cut;
    bool takes_ring = cut == ALL_FILES && recording->ring.path;
    if (count == 1 && !takes_ring && !verdict->inherited.processes &&
        (recording->segments.items[0].preamble.is_checkpoint ? !verdict->removed.count && cut == ALL_FILES
                                                             : !removes_any(verdict)))
        return NULL;
    // The hidden name is always the same, so what a kill leaves there does not pile up.
    char hidden[sizeof path + 2];
    const char *name = text_file_name(path);
    snprintf(hidden, sizeof hidden, "%.*s.%s", (int)(name - path), path, name);
    unlink(hidden);
    struct error *error = write_hidden(hidden, recording, cut, verdict);
    if (!error && rename(hidden, path) != 0)
        error = error_errno("%s", path);
    if (error) {
        unlink(hidden);
        return error;
    }
    if (count)
        delete_segments(path, recording->segments.items[count - 1].preamble.segment);
    if (takes_ring)
        unlink(recording->ring.path);
    return NULL;
}

static void delete_process(const struct recording *recording)
{
    if (recording->ring.path)
        unlink(recording->ring.path);
    for (size_t i = recording->segments.count; i--;)
        unlink(recording->segments.items[i].preamble.path);
}

static struct error *judge_and_replace(struct trace *trace, uint64_t listed, enum compaction_effort effort,
                                       struct verdict *verdicts)
{
    const recordings *all = native_recordings(trace);
    SCOPED(free) size_t *cuts = calloc(all->count, sizeof *cuts);
    SCOPED(free) uint64_t *calls = calloc(all->count, sizeof *calls);
    TRY_MEMORY(cuts && calls);
    uint64_t horizon = listed;
    for (size_t i = 0; i < all->count; i++) {
        const struct recording *recording = &all->items[i];
        uint64_t settled = settled_until(recording, listed);
        horizon = settled < horizon ? settled : horizon;
        uint64_t history_room = recording->identity.limit / HISTORY_SHARE_OF_LIMIT / all->count;
        cuts[i] = choose_cut(recording, effort == COMPACT_OLD ? history_room : 0);
        verdicts[i].removed = MAP_OF(struct removal);
        TRY(checkpoint_count_calls(&all->items[i], cuts[i], &verdicts[i]));
        calls[i] = verdicts[i].cut;
    }
    VECTOR_FOR_EACH(recording, all)
        if (recording->pools)
            TRY(stop_before_idle_handles(recording->pools, listed, &horizon));
    SCOPED_VALUE(moments_free) struct moments moments = {0};
    TRY(moments_find(&moments, trace, horizon, calls));
    for (size_t i = 0; i < all->count; i++)
        verdicts[i].iterations = &moments.iterations.by_process.items[i];
    SCOPED(free) size_t *heirs = calloc(all->count, sizeof *heirs);
    TRY_MEMORY(heirs);
    if (effort > COMPACT_OLD)
        TRY(retire_choose(all, cuts, &moments, verdicts, heirs));
    TRY(sieve_judge(trace, &moments, verdicts));
    for (size_t i = 0; i < all->count; i++)
        if (verdicts[i].is_retired)
            TRY(retire_bequeath(&all->items[i], &verdicts[i], &verdicts[heirs[i]]));
    for (size_t i = 0; i < all->count; i++) {
        if (verdicts[i].is_retired) // Its heir came before it.
            delete_process(&all->items[i]);
        else if (cuts[i])
            TRY(replace(&all->items[i], cuts[i], &verdicts[i]));
    }
    return NULL;
}

uint64_t compaction_size(const struct trace *trace)
{
    uint64_t size = 0;
    VECTOR_FOR_EACH(recording, native_recordings(trace))
        size += recording->ring.slots * sizeof(struct gmt_slot) + retire_size(recording);
    return size;
}

struct error *compact_trace(struct trace *trace, uint64_t listed, enum compaction_effort effort)
{
    SCOPED(free) struct verdict *verdicts = calloc(trace->processes.count, sizeof *verdicts);
    TRY_MEMORY(verdicts);
    struct error *error = judge_and_replace(trace, listed, effort, verdicts);
    for (size_t i = 0; i < trace->processes.count; i++)
        verdict_free(&verdicts[i]);
    return error;
}
