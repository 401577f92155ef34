#include "analyzer/trace/read/neighbours.h"

#include <inttypes.h>
#include <strings.h>

#include "analyzer/base/line_reader.h"
#include "analyzer/base/parse.h"
#include "analyzer/trace/file.h"
#include "analyzer/trace/read/spans.h"

// An idle GPU has a few MiB in use that are no process's.
#define UNLISTED_LEAST (UINT64_C(32) << 20)

struct listed {
    uint64_t pid, bytes;
};

struct sample {
    uint64_t time, used;
    size_t first, count; // In `listed`.
};

typedef VECTOR(struct sample) samples;

struct neighbours {
    const struct trace *trace;
    VECTOR(samples) gpus; // As trace->devices.
    VECTOR(struct listed) listed;
};

char *neighbours_path(const char *folder, const char *boot, const char *run)
{
    char *path;
    return asprintf(&path, "%s/.gpus.%016" PRIx64 ".%016" PRIx64, folder, gmt_checksum(boot, strlen(boot)),
                    gmt_checksum(run, strlen(run))) < 0
               ? NULL
               : path;
}

static bool take_number(char **rest, uint64_t *number)
{
    return *rest && parse_unsigned(strsep(rest, " "), number);
}

static samples *samples_of(const struct neighbours *neighbours, const char *uuid)
{
    const struct trace *trace = neighbours->trace;
    VECTOR_FOR_EACH(device, &trace->devices)
        if (device->uuid && strcasecmp(uuid, device->uuid) == 0)
            return &neighbours->gpus.items[device - trace->devices.items];
    return NULL;
}

/** A line that is damaged is passed over: the one before it then stands for longer. */
static struct error *add_sample(struct neighbours *neighbours, char *rest, uint64_t clock_shift)
{
    struct sample sample = {.first = neighbours->listed.count};
    if (!take_number(&rest, &sample.time))
        return NULL;
    sample.time += clock_shift;
    if (!rest) { // The samples before it hold no longer.
        VECTOR_FOR_EACH(gpu, &neighbours->gpus)
            TRY_MEMORY(!gpu->count || vector_push(gpu, sample));
        return NULL;
    }
    samples *gpu = samples_of(neighbours, strsep(&rest, " "));
    if (!gpu || !take_number(&rest, &sample.used))
        return NULL;
    for (struct listed process; rest; sample.count++) {
        if (!take_number(&rest, &process.pid) || !take_number(&rest, &process.bytes))
            return NULL;
        TRY_MEMORY(vector_push(&neighbours->listed, process));
    }
    TRY_MEMORY(vector_push(gpu, sample));
    return NULL;
}

static struct error *read_file(struct neighbours *neighbours, const char *path, uint64_t clock_shift)
{
    SCOPED_VALUE(line_reader_close) struct line_reader lines = {0};
    TRY(line_reader_open(&lines, path));
    while (line_reader_next(&lines) && !lines.unterminated)
        TRY(add_sample(neighbours, lines.text, clock_shift));
    return TAKE(lines.error);
}

static int compare_samples(const void *left, const void *right)
{
    return COMPARE(((const struct sample *)left)->time, ((const struct sample *)right)->time);
}

DEFINE_SCOPED(neighbours_free)

struct error *neighbours_read(struct trace *trace, const recordings *all, struct neighbours **result)
{
    SCOPED(neighbours_free) struct neighbours *neighbours = calloc(1, sizeof *neighbours);
    TRY_MEMORY(neighbours && vector_resize(&neighbours->gpus, trace->devices.count));
    neighbours->trace = trace;
    SCOPED_VALUE(interner_free) struct interner seen = {0};
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble *identity = &recording->identity;
        const char *folder = folder_of(trace, identity->path);
        SCOPED(free) char *path = folder ? neighbours_path(folder, identity->boot, identity->run) : NULL;
        size_t known = seen.entries.count;
        TRY_MEMORY(path && intern_string(&seen, path));
        if (seen.entries.count == known || file_is_gone(path))
            continue;
        SCOPED(error_destroy) struct error *error = read_file(neighbours, path, recording->clock_shift);
        if (error)
            TRY(trace_note(trace, "%s; other processes' memory is not told apart", error->message));
    }
    bool has_samples = false;
    VECTOR_FOR_EACH(gpu, &neighbours->gpus) {
        vector_sort(gpu, compare_samples);
        has_samples |= gpu->count > 0;
    }
    if (has_samples)
        *result = TAKE(neighbours);
    return NULL;
}

void neighbours_free(struct neighbours *neighbours)
{
    if (!neighbours)
        return;
    VECTOR_FOR_EACH(gpu, &neighbours->gpus)
        vector_free(gpu);
    vector_free(&neighbours->gpus);
    vector_free(&neighbours->listed);
    free(neighbours);
}

/** How far a replay has got with one GPU. */
struct progress {
    size_t next;            // The first sample that has not been taken in.
    uint64_t first_context; // When ours began to be made, or 0.
    uint64_t bytes, largest_pid;
};

struct telling {
    struct replay replay;
    struct replay *inner;
    const struct neighbours *neighbours;
    struct progress *gpus;
    struct map ours; // Keys alone: a host, and what NVML calls one of the trace's processes.
};

static uint64_t host_of(const struct telling *telling, int32_t device)
{
    return (uintptr_t)telling->neighbours->trace->devices.items[device].host;
}

static bool lists(const struct neighbours *neighbours, const struct sample *sample, uint64_t pid)
{
    for (size_t i = 0; i < sample->count; i++)
        if (neighbours->listed.items[sample->first + i].pid == pid)
            return true;
    return false;
}

/** The first of @gpu's samples that was taken after @time, or its count. */
static size_t first_after(const samples *gpu, uint64_t time)
{
    size_t low = 0, high = gpu->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (gpu->items[middle].time > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/**
 * In a container, NVML may give the host's pids. A process is then the one that appears on the GPU as it
 * creates its context. With no sample from before that, nothing that is listed can be called a neighbour.
 */
static struct error *recognise(struct telling *telling, const struct event *context)
{
    const struct neighbours *neighbours = telling->neighbours;
    const samples *gpu = &neighbours->gpus.items[context->device];
    uint64_t pid = (uint64_t)neighbours->trace->processes.items[context->process].pid;
    size_t first = first_after(gpu, context->time),
           last = first_after(gpu, context->time + context->duration);
    for (size_t i = first ? first - 1 : 0; i <= last && i < gpu->count; i++)
        if (lists(neighbours, &gpu->items[i], pid))
            return NULL;
    size_t known = telling->ours.count;
    for (size_t i = first; i <= last && i < gpu->count && telling->ours.count == known; i++)
        for (size_t j = 0; j < gpu->items[i].count; j++) {
            uint64_t newcomer = neighbours->listed.items[gpu->items[i].first + j].pid;
            if (!first || !lists(neighbours, &gpu->items[first - 1], newcomer))
                TRY_MEMORY(map_insert(&telling->ours, host_of(telling, context->device), newcomer));
        }
    return NULL;
}

/** What is used and not ours is the neighbours', listed or not. That takes a sample that shows what is ours.
 */
static void take_in(const struct telling *telling, int32_t device, const struct sample *sample)
{
    struct progress *progress = &telling->gpus[device];
    uint64_t own = 0;
    struct listed largest = {0};
    bool lists_ours = false;
    for (size_t i = 0; i < sample->count; i++) {
        struct listed process = telling->neighbours->listed.items[sample->first + i];
        if (map_find(&telling->ours, host_of(telling, device), process.pid)) {
            own += process.bytes;
            lists_ours = true;
        } else if (process.bytes > largest.bytes) {
            largest = process;
        }
    }
    if (!lists_ours && progress->first_context && sample->time > progress->first_context)
        return;
    uint64_t rest = sample->used > own ? sample->used - own : 0;
    progress->bytes = largest.bytes || rest >= UNLISTED_LEAST ? rest : 0;
    progress->largest_pid = largest.bytes >= rest / 2 ? largest.pid : 0;
}

static void tell(struct telling *telling, struct event *reading)
{
    const samples *gpu = &telling->neighbours->gpus.items[reading->device];
    struct progress *progress = &telling->gpus[reading->device];
    // A reading that is ahead of every sample takes the first.
    while (progress->next < gpu->count &&
           (!progress->next || gpu->items[progress->next].time <= reading->time))
        take_in(telling, reading->device, &gpu->items[progress->next++]);
    event_set_neighbours(reading, (struct neighbour_share){progress->bytes, progress->largest_pid});
}

static struct error *telling_next(struct replay *replay, struct event **result)
{
    struct telling *telling = (struct telling *)replay;
    TRY(telling->inner->next(telling->inner, result));
    struct event *event = *result;
    if (!event || event->device == NO_DEVICE)
        return NULL;
    if (event->kind == EVENT_USAGE)
        tell(telling, event);
    if (event->kind != EVENT_CONTEXT)
        return NULL;
    struct progress *progress = &telling->gpus[event->device];
    progress->first_context = progress->first_context ? progress->first_context : event->time;
    return recognise(telling, event);
}

static void telling_close(struct replay *replay)
{
    struct telling *telling = (struct telling *)replay;
    telling->inner->close(telling->inner);
    map_free(&telling->ours);
    free(telling->gpus);
    free(telling);
}

struct error *neighbours_wrap(const struct neighbours *neighbours, struct replay **replay)
{
    if (!neighbours)
        return NULL;
    struct replay *inner = TAKE(*replay);
    struct telling *telling = malloc(sizeof *telling);
    if (!telling) {
        inner->close(inner);
        return &error_no_memory;
    }
    *telling = (struct telling){{telling_next, telling_close},
                                inner,
                                neighbours,
                                calloc(neighbours->gpus.count, sizeof *telling->gpus),
                                MAP_OF(char)};
    bool is_whole = telling->gpus;
    VECTOR_FOR_EACH(process, &neighbours->trace->processes)
        is_whole = is_whole && map_insert(&telling->ours, (uintptr_t)process->host, (uint64_t)process->pid);
    if (!is_whole) {
        telling_close(&telling->replay);
        return &error_no_memory;
    }
    *replay = &telling->replay;
    return NULL;
}
