#include "analyzer/read/native/runs.h"

#include "analyzer/base/text.h"

/** The processes of one run in one folder. Times are on the wall clock. */
struct run {
    const char *folder, *id;
    uint64_t start, end;
    bool superseded;
};

static const char *folder_of(struct trace *trace, const struct recording *recording)
{
    const char *path = recording->identity.path;
    size_t length = (size_t)(text_file_name(path) - path);
    return length ? intern_text(&trace->strings, path, length > 1 ? length - 1 : 1)
                  : intern_string(&trace->strings, ".");
}

static struct error *collect_runs(struct trace *trace, const recordings *all, struct map *runs)
{
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble *identity = &recording->identity;
        const char *folder = folder_of(trace, recording);
        struct run *run = folder ? map_insert(runs, (uintptr_t)folder, (uintptr_t)identity->run) : NULL;
        TRY_MEMORY(run);
        if (!run->id)
            *run = (struct run){.folder = folder, .id = identity->run, .start = UINT64_MAX};
        uint64_t end = identity->realtime + (recording->last_time - identity->monotonic);
        run->start = identity->realtime < run->start ? identity->realtime : run->start;
        run->end = end > run->end ? end : run->end;
    }
    return NULL;
}

static int compare_runs(const void *left_item, const void *right_item)
{
    const struct run *left = *(struct run *const *)left_item, *right = *(struct run *const *)right_item;
    int order = strcmp(left->folder, right->folder);
    return order ? order : COMPARE(left->start, right->start);
}

/** A pattern such as gpumemtrace.app.* takes in the folders of earlier runs, whose leaks then add up. */
static struct error *note_separate_runs(struct trace *trace, struct run **runs, size_t count)
{
    const struct run *first = NULL, *last = NULL; // To end, and to start.
    for (size_t i = 0; i < count; i++) {
        if (runs[i]->superseded)
            continue;
        first = !first || runs[i]->end < first->end ? runs[i] : first;
        last = !last || runs[i]->start > last->start ? runs[i] : last;
    }
    if (!first || last->start <= first->end || first->folder == last->folder || first->id == last->id)
        return NULL;
    return trace_note(trace,
                      "%s and %s are separate runs, and their figures are added up; the latter is the latest",
                      first->folder, last->folder);
}

/** @runs are those of one folder, by start. All before the last gap in time are superseded. */
static struct error *supersede(struct trace *trace, struct run **runs, size_t count)
{
    size_t first_kept = 0;
    uint64_t end = runs[0]->end;
    for (size_t i = 1; i < count; i++) {
        if (runs[i]->start > end)
            first_kept = i;
        end = runs[i]->end > end ? runs[i]->end : end;
    }
    for (size_t i = 0; i < first_kept; i++)
        runs[i]->superseded = true;
    if (!first_kept)
        return NULL;
    return trace_note(trace, "%s: reading the latest run, %s, and leaving out %s", runs[0]->folder,
                      runs[count - 1]->id, text_counted(first_kept, "earlier run", "earlier runs").text);
}

struct error *runs_keep_latest(struct trace *trace, recordings *all)
{
    SCOPED_VALUE(map_free) struct map runs = MAP_OF(struct run);
    TRY(collect_runs(trace, all, &runs));
    SCOPED_VALUE(vector_free) VECTOR(struct run *) sorted = {0};
    for (size_t i = 0; i < runs.count; i++)
        TRY_MEMORY(vector_push(&sorted, (struct run *)runs.values + i));
    vector_sort(&sorted, compare_runs);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count && sorted.items[end]->folder == sorted.items[first]->folder)
            end++;
        TRY(supersede(trace, sorted.items + first, end - first));
    }
    TRY(note_separate_runs(trace, sorted.items, sorted.count));

    size_t kept = 0;
    VECTOR_FOR_EACH(recording, all) {
        const struct run *run =
            map_find(&runs, (uintptr_t)folder_of(trace, recording), (uintptr_t)recording->identity.run);
        if (run->superseded)
            recording_free(recording);
        else
            all->items[kept++] = *recording;
    }
    all->count = kept;
    return NULL;
}

static const char *clock_of(const struct preamble *identity)
{
    return *identity->boot ? identity->boot : identity->host;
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
