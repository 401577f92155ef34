#include "analyzer/findings/summary.h"

#include "analyzer/findings/comparison/footprint_build.h"
#include "analyzer/query/roles.h"

// A framework's iteration has thousands of events. Another program's may have two, and a list would outgrow
// all else.
#define LISTED_EVENTS_MAX 200000

// A moment is fuller than the peak if it has more by one part in so many.
#define NOTABLY_FULLER_PARTS 100

static struct error *add_device(struct summary *summary, const struct ledger *ledger, int32_t place,
                                enum instant_kind kind)
{
    const struct live_set *live_set = kind == INSTANT_TIME  ? &summary->asked
                                      : kind == INSTANT_END ? &summary->end
                                                            : &summary->peak;
    struct device_summary entry = {
        .device = place == NO_DEVICE ? NULL : &summary->trace->devices.items[place],
        .place = place,
        .totals = *ledger_device_totals(ledger, place),
        .at = live_set_instant(live_set, place),
        .end = live_set_instant(&summary->end, place),
    };
    bool exists = entry.device || entry.totals.views[summary->filter.view].allocations ||
                  entry.totals.views[summary->filter.view].peak;
    if (exists && filter_has_device(&summary->filter, place))
        TRY_MEMORY(vector_push(&summary->devices, entry));
    return NULL;
}

static struct error *add_totals(void *state, struct scan *scan)
{
    struct summary *summary = state;
    summary->event_count = scan->event_count;
    summary->pinned = *ledger_memory_totals(scan->ledger, MEMORY_PINNED);
    summary->managed = *ledger_memory_totals(scan->ledger, MEMORY_MANAGED);
    summary->host = *ledger_memory_totals(scan->ledger, MEMORY_HOST);
    for (size_t place = 0; place < scan->trace->devices.count; place++)
        TRY(add_device(summary, scan->ledger, (int32_t)place, summary->asked.kind));
    return add_device(summary, scan->ledger, NO_DEVICE, summary->asked.kind);
}

static struct error *first_pass(struct summary *summary, struct trace *trace, enum instant_kind kind)
{
    SCOPED_VALUE(footprint_builder_free)
    struct footprint_builder builder = {&summary->footprint, &summary->peak,
                                        &summary->end,       &summary->failures,
                                        &summary->dry_run,   .occupancy = &summary->occupancy};
    // A context that is used only outside the window would pass for a stray one.
    struct accumulator occupancy = occupancy_accumulator(&summary->occupancy);
    if (filter_has_window(&summary->filter))
        occupancy.wants &= ~ON_EVENT(EVENT_CONTEXT);
    const struct accumulator accumulators[] = {
        occupancy,
        summary->occupancy.fullest ? live_set_marked_accumulator(&summary->fullest) : (struct accumulator){0},
        kind == INSTANT_TIME ? live_set_accumulator(&summary->asked) : (struct accumulator){0},
        live_set_accumulator(&summary->peak),
        live_set_accumulator(&summary->end),
        growth_accumulator(&summary->growth),
        memory_kinds_accumulator(&summary->kinds, &summary->filter),
        pinned_overhead_accumulator(&summary->pinned_overhead),
        copies_accumulator(&summary->copies),
        misuses_accumulator(&summary->misuses),
        churn_accumulator(&summary->churn),
        idle_caches_accumulator(&summary->idle_caches),
        failures_accumulator(&summary->failures),
        dry_run_accumulator(&summary->dry_run, trace, &summary->occupancy),
        job_accumulator(&summary->job, &summary->occupancy),
        lifetimes_accumulator(&summary->lifetimes, trace, &summary->filter),
        footprint_accumulator(&builder, trace),
        summary->filter.iterations ? (struct accumulator){0} : iterations_accumulator(&summary->iterations),
        {summary, .finish = add_totals},
        summary->riders[0],
    };
    return scan(trace, &summary->filter, accumulators, COUNT_OF(accumulators));
}

/** A device looks at its own first OOM, or else at its host's first, since only there do times compare. */
static void mark_oom(struct summary *summary, const struct failure *oom, const struct ledger *ledger,
                     const struct step *step)
{
    // A process in a container has another host name than its GPU may go by.
    const struct trace *trace = summary->trace;
    const char *host = oom->event.device == NO_DEVICE ? NULL : trace->devices.items[oom->event.device].host;
    if (!host)
        host = trace->processes.items[oom->event.process].host;
    VECTOR_FOR_EACH(entry, &summary->devices) {
        bool own = entry->place == oom->event.device;
        bool same_host = !entry->device || !entry->device->host || strcmp(entry->device->host, host) == 0;
        if (own ? entry->ran_out : entry->oom || !same_host)
            continue;
        entry->oom = oom;
        entry->ran_out = own;
        entry->at = live_set_instant(&summary->asked, entry->place);
        live_set_mark(&summary->asked, entry->place, ledger, step);
        if (own)
            cache_set_asker(&live_set_instant(&summary->asked, entry->place)->cache, &oom->event);
    }
}

struct oom_search {
    struct summary *summary;
    const struct failure *next, *end;
    bool is_choosy; // A process that the conditions admit ran out, so the OOMs of the others are passed over.
};

static struct error *observe_request(void *state, struct scan *scan, const struct step *step)
{
    struct oom_search *search = state;
    if (search->next == search->end || search->next->step != step->number)
        return NULL;
    bool counts = search->next->is_oom;
    if (counts && search->is_choosy)
        TRY(filter_admits_process(scan->filter, scan->trace, search->next->event.process, &counts));
    if (counts)
        mark_oom(search->summary, search->next, scan->ledger, step);
    search->next++;
    return NULL;
}

/** Which failure is the OOM is known only at the end, so looking at it takes a pass of its own. */
static struct error *look_at_ooms(struct summary *summary, struct trace *trace)
{
    struct oom_search search = {summary, summary->first_oom,
                                summary->failures.all.items + summary->failures.all.count, false};
    VECTOR_FOR_EACH(failure, &summary->failures.all)
        if (failure->is_oom && !search.is_choosy)
            TRY(filter_admits_process(&summary->filter, trace, failure->event.process, &search.is_choosy));
    const struct accumulator accumulators[] = {
        live_set_accumulator(&summary->asked),
        {&search, ON_REQUESTS | EXCLUDED_TOO, .observe = observe_request},
        oom_scene_accumulator(&summary->oom_scene, trace, summary->first_oom,
                              summary_iterations(summary, summary->first_oom->event.process)),
        summary->riders[1],
    };
    return scan(trace, &summary->filter, accumulators, COUNT_OF(accumulators));
}

/** If the peak's bytes were live at the fullest moment too, that is the better moment for all of the report.
 */
static struct error *add_fullest(struct summary *summary, struct trace *trace, struct device_summary *entry)
{
    const struct instant *fullest = live_set_instant(&summary->fullest, entry->place);
    uint64_t most = summary->occupancy.gpus.items[entry->place].most;
    uint64_t notable = balance_explained(&entry->balance) + most / NOTABLY_FULLER_PARTS;
    if (most <= notable)
        return NULL;
    TRY(balance_build(&entry->fullest_balance, trace, entry->place, fullest, &summary->occupancy));
    // The estimates of contexts are final only now.
    if (balance_explained(&entry->fullest_balance) <= notable)
        return NULL;
    if (fullest->bytes[summary->filter.view] != entry->at->bytes[summary->filter.view] || !entry->at->step) {
        entry->fullest = fullest;
        return NULL;
    }
    balance_free(&entry->balance);
    entry->at = fullest;
    entry->balance = entry->fullest_balance;
    entry->fullest_balance = (struct balance){0};
    return NULL;
}

static struct error *add_balances(struct summary *summary, struct trace *trace)
{
    VECTOR_FOR_EACH(entry, &summary->devices) {
        // What a GPU said at one time cannot be set against blocks of several.
        if (!entry->device || !(summary->filter.memory & MEMORY_BIT(MEMORY_DEVICE)) || entry->at->is_spread)
            continue;
        TRY(balance_build(&entry->balance, trace, entry->place, entry->at, &summary->occupancy));
        if (entry->at->kind == INSTANT_PEAK)
            TRY(add_fullest(summary, trace, entry));
    }
    return NULL;
}

static struct error *judge_leaks(struct summary *summary, struct trace *trace)
{
    struct footprint *footprint = &summary->footprint;
    TRY(growth_judge(&summary->growth, trace, &summary->filter, summary_all_iterations(summary),
                     &summary->occupancy));
    footprint->knows_leaks = true;
    VECTOR_FOR_EACH(site, &summary->growth.found)
        if (site->leaked)
            TRY(footprint_add_leak(
                footprint, trace_device_index(trace, site->device),
                (struct site){site->stack_id, site->leaked, site->count, .stack = site->stack}));
    VECTOR_FOR_EACH(leak, &footprint->leaks)
        TRY(sites_merge(&leak->sites));
    return NULL;
}

struct error *summary_build(struct summary *summary, struct trace *trace, const struct filter *filter,
                            struct moment moment)
{
    summary->trace = trace;
    summary->filter = *filter;
    if (moment.iteration && !filter->iterations) {
        TRY(iterations_find(&summary->iterations, trace, filter));
        summary->filter.iterations = &summary->iterations;
    }
    TRY(growth_start(&summary->growth, trace));
    TRY(live_set_start(&summary->peak, INSTANT_PEAK, trace, filter->view));
    TRY(live_set_start(&summary->end, INSTANT_END, trace, filter->view));
    TRY(live_set_start_at(&summary->asked, moment, trace, filter->view));
    TRY(occupancy_start(&summary->occupancy, trace));
    TRY(live_set_start(&summary->fullest, INSTANT_PEAK, trace, filter->view));
    summary->peak.roundings = summary->fullest.roundings = summary->occupancy.roundings.items;
    if (moment.kind == INSTANT_TIME && !moment_is_per_process(&moment))
        summary->asked.roundings = summary->occupancy.roundings.items;
    if ((moment.kind == INSTANT_PEAK || moment.kind == INSTANT_OOM) && !filter_is_narrow(filter))
        summary->occupancy.fullest = &summary->fullest;
    TRY(job_start(&summary->job, trace));
    TRY(first_pass(summary, trace, moment.kind));
    TRY(judge_leaks(summary, trace));

    VECTOR_FOR_EACH(failure, &summary->failures.all) {
        if (failure->is_oom && !summary->first_oom)
            summary->first_oom = failure;
    }
    if (summary->first_oom && moment.kind == INSTANT_OOM)
        TRY(look_at_ooms(summary, trace));
    else if (summary->riders[1].observe)
        TRY(scan(trace, filter, &summary->riders[1], 1));
    // A part of the blocks cannot be set against what a whole GPU holds.
    return filter_is_narrow(filter) ? NULL : add_balances(summary, trace);
}

void summary_list_iterations(struct summary *summary, const struct trace *trace)
{
    summary->iterations.wants_list = true;
    summary->iterations.list_limit = trace_has_tensors(trace) ? 0 : LISTED_EVENTS_MAX;
}

static void number_instants(const struct summary *summary, struct live_set *live_set)
{
    VECTOR_FOR_EACH(instant, &live_set->instants)
        if (instant->has_call)
            instant->circumstances.iteration =
                iterations_number_at(summary_iterations(summary, instant->process), instant->step);
}

struct error *summary_group(struct summary *summary, struct trace *trace, const struct grouping *by)
{
    TRY(live_set_group(&summary->peak, trace, by));
    TRY(live_set_group(&summary->end, trace, by));
    TRY(memory_kinds_group(&summary->kinds, trace, by));
    TRY(live_set_group(&summary->asked, trace, by));
    TRY(live_set_group(&summary->fullest, trace, by));
    number_instants(summary, &summary->fullest);
    number_instants(summary, &summary->peak);
    number_instants(summary, &summary->asked);
    VECTOR_FOR_EACH(failure, &summary->failures.all)
        failure->circumstances.iteration =
            iterations_number_at(summary_iterations(summary, failure->event.process), failure->step);
    return NULL;
}

void summary_free(struct summary *summary)
{
    VECTOR_FOR_EACH(entry, &summary->devices) {
        balance_free(&entry->balance);
        balance_free(&entry->fullest_balance);
    }
    iterations_free(&summary->iterations);
    findings_free(&summary->findings);
    job_free(&summary->job);
    lifetimes_free(&summary->lifetimes);
    occupancy_free(&summary->occupancy);
    pinned_overhead_free(&summary->pinned_overhead);
    vector_free(&summary->devices);
    growth_free(&summary->growth);
    footprint_free(&summary->footprint);
    memory_kinds_free(&summary->kinds);
    copies_free(&summary->copies);
    misuses_free(&summary->misuses);
    churn_free(&summary->churn);
    idle_caches_free(&summary->idle_caches);
    dry_run_free(&summary->dry_run);
    oom_scene_free(&summary->oom_scene);
    failures_free(&summary->failures);
    live_set_free(&summary->peak);
    live_set_free(&summary->end);
    live_set_free(&summary->asked);
    live_set_free(&summary->fullest);
}
