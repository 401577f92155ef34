/* A copy is two events with one `correlation`: the host's call, and the work on the GPU. Either may be
 * missing. */
#include "analyzer/base/text.h"
#include "analyzer/import/kineto/profile.h"

/** Of a word such as those in "(Pageable -> Device)". ROCm says only "Host". */
static enum memory_kind memory_of_word(const char *word)
{
    return text_after(word, "Pageable") || text_after(word, "Host")  ? MEMORY_HOST
           : text_after(word, "Pinned")                              ? MEMORY_PINNED
           : text_after(word, "Managed")                             ? MEMORY_MANAGED
           : text_after(word, "Device") || text_after(word, "Array") ? MEMORY_DEVICE
                                                                     : MEMORY_UNKNOWN;
}

/** Of a letter in "HtoD". The others are for an array and a peer. */
static enum memory_kind memory_of_letter(char letter)
{
    return letter == 'H' ? MEMORY_HOST : strchr("DAP", letter) ? MEMORY_DEVICE : MEMORY_UNKNOWN;
}

void transfer_read_sides(struct transfer *transfer, const char *name, const char *kind)
{
    static const char *const hip_kinds[] = {"HtoH", "HtoD", "DtoH", "DtoD"};
    const char *direction = kind[0] >= '0' && kind[0] <= '3' && !kind[1] ? hip_kinds[kind[0] - '0']
                            : text_after(name, "Memcpy ")                ? name + strlen("Memcpy ")
                                                                         : text_after(name, "hipMemcpy");
    if (direction && *direction && text_after(direction + 1, "to") && direction[3]) {
        transfer->from = memory_of_letter(direction[0]);
        transfer->to = memory_of_letter(direction[3]);
    }
    const char *copied = text_after(name, "Copy"); // As in CopyHostToDevice.
    const char *from = copied ? copied : text_after(strstr(name, "("), "(");
    const char *between = copied ? "To" : "-> ", *to = text_after(strstr(name, between), between);
    transfer->from = memory_of_word(from) ? memory_of_word(from) : transfer->from;
    transfer->to = memory_of_word(to) ? memory_of_word(to) : transfer->to;
}

static int compare_correlations(const void *first, const void *second)
{
    return COMPARE(((const struct transfer *)first)->correlation,
                   ((const struct transfer *)second)->correlation);
}

static int compare_times(const void *first, const void *second)
{
    const struct transfer *left = first, *right = second;
    return left->time != right->time ? COMPARE(left->time, right->time)
                                     : COMPARE(left->device_begin, right->device_begin);
}

/** A call can have many copies, as a graph's launch does. The first gets its time and its size. */
static void join(struct transfer *copy, struct transfer *call)
{
    bool is_first = call->device == HOST_NUMBER;
    copy->time = call->time;
    copy->duration = is_first ? call->duration : 0;
    copy->call = call->call;
    copy->thread = call->thread;
    copy->source = call->source;
    copy->destination = call->destination;
    copy->size = copy->has_size || !is_first ? copy->size : call->size;
    copy->has_size |= call->has_size;
    copy->from = copy->from ? copy->from : call->from;
    copy->to = copy->to ? copy->to : call->to;
    call->device = copy->device == HOST_NUMBER ? 0 : copy->device;
}

/** The number of the only GPU that is used, or HOST_NUMBER. */
static int16_t only_gpu(const struct profile *profile)
{
    size_t count = 0, last = 0;
    for (size_t number = 0; number < profile->gpus.count; number++)
        if (profile->gpus.items[number].is_used)
            count++, last = number;
    return (int16_t)(count == 1 ? (int)last : HOST_NUMBER);
}

struct error *transfers_join(struct draft *draft)
{
    struct profile *profile = draft->profile;
    vector_sort(&draft->calls, compare_correlations);
    VECTOR_FOR_EACH(copy, &profile->transfers) {
        struct transfer *call =
            draft->calls.count && copy->correlation
                ? bsearch(copy, draft->calls.items, draft->calls.count, sizeof *copy, compare_correlations)
                : NULL;
        if (call)
            join(copy, call);
    }
    // ROCm runs some copies as kernels.
    int16_t gpu = only_gpu(profile);
    VECTOR_FOR_EACH(call, &draft->calls) {
        if (call->device != HOST_NUMBER || !call->has_size)
            continue;
        call->device = gpu;
        TRY_MEMORY(vector_push(&profile->transfers, *call));
    }
    vector_free(&draft->calls);
    vector_sort(&profile->transfers, compare_times);

    uint64_t unsized = 0;
    bool may_be_pinned = false;
    VECTOR_FOR_EACH(copy, &profile->transfers) {
        unsized += !copy->has_size;
        may_be_pinned |=
            text_after(copy->call, "hip") && (copy->from == MEMORY_HOST || copy->to == MEMORY_HOST);
    }
    if (may_be_pinned)
        TRY(trace_note(draft->trace,
                       "on ROCm the profiler does not say which host memory is pinned, so all of "
                       "it counts as pageable"));
    return unsized ? trace_warn(draft->trace, "%s: the file gives no size for %s", profile->path,
                                text_counted(unsized, "copy", "copies").text)
                   : NULL;
}
