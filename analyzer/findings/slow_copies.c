#include "analyzer/findings/slow_copies.h"

#include "analyzer/base/text.h"
#include "analyzer/findings/wording.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/owners.h"

#define MIB (UINT64_C(1) << 20)
#define SITES_MAX 3

// No copy's own work takes longer than this, and a nanosecond for each byte.
#define LATENCY_MAX (100 * MICROSECOND)
#define PINNED_BYTES_PER_NANOSECOND 25 // What pinning could bring it to.

// These are for each process.
#define LARGE_COPY_MIN MIB
#define REPEATS_MIN 100 // Of copies that are not large.
#define BATCHES_MIN 8   // A framework's copy that is made less often is set-up.

// And these are for a trace whose times mean nothing. A framework's step makes a few copies by its nature,
// and takes long beside them.
#define UNTIMED_BYTES_MIN (128 * MIB)
#define UNTIMED_FRAMEWORK_FACTOR 16
#define UNTIMED_MAJOR_COPIES 100000
#define UNTIMED_MAJOR_BYTES (65536 * MIB)

uint64_t copy_working_time(const struct event *copy)
{
    return copy->duration <= LATENCY_MAX || copy->duration - LATENCY_MAX <= copy->size ? copy->duration : 0;
}

/** What could help such copies, if they cost anything. */
static unsigned fitting_advice(const struct copy_site *entry, const struct copies *copies, bool is_frameworks)
{
    const struct site *site = entry->site;
    const struct copy_traits *traits = &site->copies;
    bool is_large = site->bytes / site->count >= LARGE_COPY_MIN;
    uint64_t count = site->count / copies->copier_count;
    unsigned advice = 0;
    // A framework makes an asynchronous call and waits for it, where the user asked for a blocking copy.
    if (entry->route->pageable && traits->asynchronous > traits->in_graph && !is_frameworks)
        advice = is_large || count >= REPEATS_MIN ? ADVICE_BIT(ADVICE_PAGEABLE_ASYNC) : 0;
    else if (entry->route->pageable && is_large && (!is_frameworks || count >= BATCHES_MIN))
        advice = ADVICE_BIT(ADVICE_PAGEABLE);
    if (traits->tiny && traits->tiny >= REPEATS_MIN * copies->tiny_copier_count)
        advice |= ADVICE_BIT(ADVICE_TINY);
    return advice;
}

static enum gravity weigh_untimed(const struct copy_site *entry, const struct copies *copies,
                                  bool is_frameworks)
{
    uint64_t count = entry->site->count / copies->copier_count;
    uint64_t bytes = entry->route->pageable ? entry->site->bytes / copies->copier_count : 0;
    uint64_t factor = is_frameworks ? UNTIMED_FRAMEWORK_FACTOR : 1;
    if (count / factor >= UNTIMED_MAJOR_COPIES || bytes / factor >= UNTIMED_MAJOR_BYTES)
        return GRAVITY_MAJOR;
    bool is_storm = (entry->advice & ADVICE_BIT(ADVICE_TINY)) && !is_frameworks;
    return is_storm || count / factor >= REPEATS_MIN || bytes / factor >= UNTIMED_BYTES_MIN ? GRAVITY_MINOR
                                                                                            : GRAVITY_NONE;
}

static bool is_timed(const struct site *site, const struct trace *trace)
{
    return !trace->mock && site->blocked;
}

/** What one process could save. */
static uint64_t avoidable_time(const struct site *site, const struct copies *copies)
{
    uint64_t least = site->copies.working_bytes / PINNED_BYTES_PER_NANOSECOND;
    return site->copies.working_time > least ? (site->copies.working_time - least) / copies->copier_count : 0;
}

struct error *copy_site_advise(struct copy_site *entry, const struct copies *copies, struct trace *trace)
{
    const struct site *site = entry->site;
    unsigned signs;
    TRY(stack_signs(trace->stacks, site->stack_id, &signs));
    if (stack_is_for_library(&site->stack) ||
        (signs & (SIGN_WEIGHTS | SIGN_BUILD | SIGN_STATE | SIGN_PREPARE)))
        return NULL;
    bool is_frameworks = stack_is_for_framework(&site->stack);
    entry->advice = fitting_advice(entry, copies, is_frameworks);
    if (entry->advice)
        entry->gravity = is_timed(site, trace) ? gravity_of_time(avoidable_time(site, copies), copies->length)
                                               : weigh_untimed(entry, copies, is_frameworks);
    entry->advice = entry->gravity ? entry->advice : 0;
    return NULL;
}

static struct error *add_finding(const struct copy_site *entry, const struct copies *copies,
                                 struct trace *trace, findings *list)
{
    const struct site *site = entry->site;
    bool is_tiny = entry->advice & ADVICE_BIT(ADVICE_TINY), timed = is_timed(site, trace);
    struct finding *finding, fields = {FINDING_SLOW_COPY, entry->gravity == GRAVITY_MINOR, NO_DEVICE,
                                       site->bytes, .weight = timed ? avoidable_time(site, copies) : 0};
    struct phrase place = phrase_in(site->stack.site);
    if (is_tiny)
        TRY(finding_add(list, trace, fields, site->stack_id, &finding, "%s copies%s move %s or less each.",
                        text_count(site->copies.tiny).text, place.text, text_size(TINY_COPY_MAX).text));
    else
        TRY(finding_add(
            list, trace, fields, site->stack_id, &finding, "%s%s %s %s %s pageable memory%s.",
            text_counted(site->count, "copy", "copies").text, place.text, site->count == 1 ? "moves" : "move",
            text_size(site->bytes).text, strcmp(entry->route->direction, "HtoD") == 0 ? "from" : "to",
            entry->advice & ADVICE_BIT(ADVICE_PAGEABLE_ASYNC) ? ", which is asynchronous in name only" : ""));
    if (timed)
        TRY(finding_add_evidence(finding, trace, NO_STACK,
                                 "They took %s%s, of a run of %s, without those that waited for the GPU.",
                                 text_duration(site->copies.working_time / copies->copier_count).text,
                                 copies->copier_count > 1 ? " a process" : "",
                                 text_duration(copies->length).text));
    return finding_add_remedy(
        finding, trace, (struct remedy){.name = is_tiny ? "batch_copies" : "pin_memory"}, site->stack_id,
        "%s",
        is_tiny ? "Batch them, or keep the values on the GPU." : "Keep the host's data in pinned memory.");
}

struct error *slow_copies_conclude(const struct copies *copies, struct trace *trace, findings *list)
{
    size_t count = 0;
    for (enum gravity gravity = GRAVITY_MAJOR; gravity; gravity--) {
        VECTOR_FOR_EACH(entry, &copies->sites)
            if (entry->gravity == gravity && count++ < SITES_MAX)
                TRY(add_finding(entry, copies, trace, list));
    }
    return NULL;
}
