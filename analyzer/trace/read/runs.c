#include "analyzer/trace/read/runs.h"

#include "analyzer/base/text.h"
#include "analyzer/trace/read/spans.h"

/**
 * The launches of one job in one folder. An id can be used again, and each use is a round: a rank that is
 * launched again, once it has ended, is in the next.
 */
struct run {
    const char *folder, *id;
    size_t round;         // The latest.
    uint64_t round_start; // Of the first launch that is known to be in it.
    uint64_t start, end;  // Of the launches that are kept.
    bool superseded;
};

struct chooser {
    struct trace *trace;
    struct spans spans;
    struct map runs;
    VECTOR(struct run *) sorted; // By folder and start.
};

static void chooser_free(struct chooser *chooser)
{
    spans_free(&chooser->spans);
    map_free(&chooser->runs);
    vector_free(&chooser->sorted);
}

/** Ranks whose launcher names no job each make up an id, and belong together all the same. */
static bool run_key(struct chooser *chooser, const struct span *span, uint32_t *key)
{
    const struct launch *launch = &span->launch;
    bool nameless = launch->rank != NO_RANK && span->run == launch->id;
    uint64_t parts[] = {(uintptr_t)span->folder, nameless ? 0 : (uintptr_t)span->run,
                        (uint64_t)launch->ranks};
    return intern_bytes(&chooser->trace->strings, parts, sizeof parts, key);
}

/** Set each span's round, and supersede those whose rank, or else whose host, was launched again. */
static struct error *count_rounds(struct chooser *chooser)
{
    SCOPED_VALUE(map_free) struct map seats = MAP_OF(struct span *);
    VECTOR_FOR_EACH(entry, &chooser->spans.sorted) {
        struct span *span = *entry;
        TRY_MEMORY(run_key(chooser, span, &span->run_key));
        struct run *run = map_insert(&chooser->runs, span->run_key, 0);
        bool by_rank = span->launch.rank != NO_RANK;
        struct span **seat = map_insert(&seats, (uint64_t)span->run_key << 1 | by_rank,
                                        by_rank ? (uint64_t)span->launch.rank : (uintptr_t)span->machine);
        TRY_MEMORY(run && seat);

        // An elastic launcher that restarts its workers is still running the same job.
        struct span *before = *seat;
        bool is_again = before && before->launch.id != span->launch.id &&
                        span_ended_before(before, span->start) &&
                        (span->launch.restarts <= before->launch.restarts || span->launch.restarts <= 0);
        span->round = before ? before->round + is_again : 0;
        if (!before || is_again || span->alive || span_ended_before(before, span->end))
            *seat = span;
        if (!run->id || span->round > run->round)
            *run = (struct run){span->folder, span->run, span->round, span->start, .start = UINT64_MAX};
        span->seat = (size_t)(seat - (struct span **)seats.values);
    }

    VECTOR_FOR_EACH(entry, &chooser->spans.sorted) {
        struct span *span = *entry;
        span->superseded = span->round < ((struct span **)seats.values)[span->seat]->round && !span->alive;
    }
    return NULL;
}

static struct run *run_of(const struct chooser *chooser, const struct span *span)
{
    return map_find(&chooser->runs, span->run_key, 0);
}

static int compare_runs(const void *left_item, const void *right_item)
{
    const struct run *left = *(struct run *const *)left_item, *right = *(struct run *const *)right_item;
    int order = strcmp(left->folder, right->folder);
    return order ? order : COMPARE(left->start, right->start);
}

/** Supersede the ranks that the latest round lacks, and take each run's extent from what is left. */
static struct error *measure_runs(struct chooser *chooser)
{
    VECTOR_FOR_EACH(entry, &chooser->spans.sorted) {
        struct span *span = *entry;
        struct run *run = run_of(chooser, span);
        span->superseded |= span->round < run->round && span_ended_before(span, run->round_start);
        if (span->superseded)
            continue;
        uint64_t end = span->alive ? UINT64_MAX : span->end;
        run->start = span->start < run->start ? span->start : run->start;
        run->end = end > run->end ? end : run->end;
    }
    for (size_t i = 0; i < chooser->runs.count; i++)
        TRY_MEMORY(vector_push(&chooser->sorted, (struct run *)chooser->runs.values + i));
    vector_sort(&chooser->sorted, compare_runs);
    return NULL;
}

/** A pattern such as gpumemtrace.app.* takes in the folders of earlier runs, whose leaks then add up. */
static struct error *note_separate_runs(const struct chooser *chooser)
{
    const struct run *first = NULL, *last = NULL; // To end, and to start.
    VECTOR_FOR_EACH(run, &chooser->sorted) {
        if ((*run)->superseded)
            continue;
        first = !first || (*run)->end < first->end ? *run : first;
        last = !last || (*run)->start > last->start ? *run : last;
    }
    if (!first || last->start <= first->end || first->folder == last->folder || first->id == last->id)
        return NULL;
    return trace_note(
        chooser->trace,
        "%s and %s are separate runs, and their figures are added up; the latter is the latest, "
        "and `diff` compares two runs",
        first->folder, last->folder);
}

/** @runs are those of one folder, by start. All before the last gap in time are superseded. */
static struct error *supersede(struct trace *trace, struct run **runs, size_t count)
{
    size_t first_kept = 0, left_out = 0;
    uint64_t end = runs[0]->end;
    for (size_t i = 1; i < count; i++) {
        if (runs[i]->start > end)
            first_kept = i;
        end = runs[i]->end > end ? runs[i]->end : end;
    }
    for (size_t i = 0; i < count; i++) {
        runs[i]->superseded = i < first_kept;
        left_out += runs[i]->superseded + runs[i]->round;
    }
    if (!left_out)
        return NULL;
    return trace_note(trace, "%s: reading the latest run, %s, and leaving out %s", runs[0]->folder,
                      runs[count - 1]->id, text_counted(left_out, "earlier run", "earlier runs").text);
}

static struct error *choose(struct chooser *chooser)
{
    TRY(count_rounds(chooser));
    TRY(measure_runs(chooser));
    struct run **runs = chooser->sorted.items;
    for (size_t first = 0, end = 0; first < chooser->sorted.count; first = end) {
        while (end < chooser->sorted.count && runs[end]->folder == runs[first]->folder)
            end++;
        TRY(supersede(chooser->trace, runs + first, end - first));
    }
    VECTOR_FOR_EACH(span, &chooser->spans.sorted)
        (*span)->superseded |= run_of(chooser, *span)->superseded;
    return note_separate_runs(chooser);
}

static struct error *list_commands(const struct chooser *chooser)
{
    VECTOR_FOR_EACH(entry, &chooser->spans.sorted) {
        const struct span *span = *entry;
        if (span->superseded || !span->marker)
            continue;
        struct command_ending command = span->marker->command;
        command.host = span->host;
        command.rank = span->launch.rank;
        TRY_MEMORY(vector_push(&chooser->trace->commands, command));
    }
    return NULL;
}

struct error *runs_keep_latest(struct trace *trace, recordings *all)
{
    SCOPED_VALUE(chooser_free) struct chooser chooser = {trace, .runs = MAP_OF(struct run)};
    TRY(spans_collect(&chooser.spans, trace, all));
    TRY(choose(&chooser));
    TRY(list_commands(&chooser));

    size_t kept = 0, count = all->count;
    for (size_t i = 0; i < count; i++) {
        if (spans_of_recording(&chooser.spans, i)->superseded)
            recording_free(&all->items[i]);
        else
            all->items[kept++] = all->items[i];
    }
    all->count = kept;
    if (count && !kept)
        return error_format("%s: the latest run has recorded nothing; to read an earlier run, name its files",
                            trace->path);
    return NULL;
}

static const char *clock_of(const struct preamble *identity)
{
    return clock_name(identity->boot, identity->host);
}

struct error *runs_align_clocks(struct trace *trace, recordings *all)
{
    // The wall clock can be set at any time, so only each boot's first process is asked about it.
    SCOPED_VALUE(map_free) struct map firsts = MAP_OF(const struct preamble *);
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble **first = map_insert(&firsts, (uintptr_t)clock_of(&recording->identity), 0);
        TRY_MEMORY(first);
        if (!*first || recording->identity.monotonic < (*first)->monotonic)
            *first = &recording->identity;
    }
    if (!firsts.count)
        return NULL;

    const struct preamble **boots = firsts.values, *reference = boots[0];
    for (size_t i = 1; i < firsts.count; i++)
        if (boots[i]->realtime < reference->realtime)
            reference = boots[i];
    trace->start = reference->monotonic;
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble **first = map_find(&firsts, (uintptr_t)clock_of(&recording->identity), 0);
        recording->clock_shift =
            ((*first)->realtime - (*first)->monotonic) - (reference->realtime - reference->monotonic);
    }
    return NULL;
}
