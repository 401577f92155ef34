#include "analyzer/findings/peak.h"

#include "analyzer/base/text.h"
#include "analyzer/findings/process_names.h"

#define STRAYS_MAX 3

static uint64_t peak_of(const struct device_summary *entry, enum view view)
{
    return totals_resident(&entry->totals, view).peak;
}

static bool is_fuller(const struct device_summary *left, const struct device_summary *right)
{
    if (!left->device != !right->device)
        return left->device;
    return peak_of(left, VIEW_RESERVED) > peak_of(right, VIEW_RESERVED);
}

static struct figure subject_of(const struct device_summary *fullest, size_t gpus)
{
    struct figure subject = {"The host"};
    if (fullest->device && gpus > 1)
        snprintf(subject.text, sizeof subject.text, "GPU %u, the fullest of %.24s,", fullest->device->index,
                 text_count(gpus).text);
    else if (fullest->device)
        snprintf(subject.text, sizeof subject.text, "GPU %u", fullest->device->index);
    return subject;
}

struct error *peak_conclude(struct summary *summary, struct trace *trace)
{
    const struct device_summary *fullest = NULL;
    size_t gpus = 0;
    VECTOR_FOR_EACH(entry, &summary->devices) {
        if (!peak_of(entry, VIEW_RESERVED) && !peak_of(entry, VIEW_ALLOCATED))
            continue;
        gpus += entry->device != NULL;
        fullest = !fullest || is_fuller(entry, fullest) ? entry : fullest;
    }
    if (!fullest)
        return NULL;

    const struct sites *sites = &live_set_instant(&summary->peak, fullest->place)->sites;
    uint64_t capacity = fullest->device ? fullest->device->capacity : 0;
    struct finding peak = {FINDING_PEAK, .device = fullest->place, .bytes = peak_of(fullest, VIEW_ALLOCATED)};
    // The peak of a run that stopped at an OOM must not read as a fit.
    return finding_add(
        &summary->findings, trace, peak, sites->by_site.count ? sites->by_site.items[0].stack_id : NO_STACK,
        NULL, "%s %s %s allocated and %s reserved%s%s%s", subject_of(fullest, gpus).text,
        summary->dry_run.lower_bound ? "needed at least" : "peaked at", text_size(peak.bytes).text,
        text_size(peak_of(fullest, VIEW_RESERVED)).text, capacity ? ", of " : "",
        capacity ? text_size(capacity).text : "", summary->first_oom ? ", and the program ran out" : "");
}

struct error *strays_conclude(struct summary *summary, struct trace *trace)
{
    const struct job *job = &summary->job;
    // Where nothing was allocated at all, every context would be named.
    for (size_t i = 0; summary->occupancy.users.count && i < job->strays.groups.count && i < STRAYS_MAX;
         i++) {
        const struct context_group *group = &job->strays.groups.items[i];
        size_t devices = 0;
        struct finding stray = {FINDING_STRAY_CONTEXT, .bytes = group->bytes};
        for (size_t j = 0; j < job->stray_devices.count; j++)
            if (job->stray_devices.keys[j].second == group->stack_id && !devices++)
                stray.device = (int32_t)job->stray_devices.keys[j].first;

        const char *others = devices > 1
                                 ? intern_format(&trace->strings, " and %s",
                                                 text_counted(devices - 1, "other GPU", "other GPUs").text)
                                 : "";
        const char *cost =
            group->bytes ? intern_format(&trace->strings, " (about %s)", text_size(group->bytes).text) : "";
        TRY_MEMORY(others && cost);
        TRY(finding_add(&summary->findings, trace, stray, group->stack_id, NULL,
                        "%s opened %s on GPU %u%s%s, and allocated nothing there.",
                        process_list_name(trace, &group->processes).text,
                        text_counted(group->count, "context", "contexts").text,
                        trace->devices.items[stray.device].index, others, cost));
    }
    return NULL;
}
