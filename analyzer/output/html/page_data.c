#include "analyzer/output/html/page_data.h"

#include <sys/param.h>

#include "analyzer/query/roles.h"

// The tracks share these.
#define SLICES_MAX 50000
#define HOLDINGS_MAX 600000
#define SITES_MAX 4000
#define LIFETIMES_MAX 20000
#define STEP_GROUPS_MAX 2000
#define SHARE_MIN 16

// However short its life, a block is drawn about a pixel wide.
#define PIXELS 1000

#define POINTS_PER_SLICE 2

size_t page_data_share(const struct page_data *data, size_t total)
{
    size_t share = data->busy_count ? total / data->busy_count : total;
    return share > SHARE_MIN ? share : SHARE_MIN;
}

static struct error *survey_block(struct page_data *data, struct scan *scan, const struct step *step)
{
    struct block *block = step->block;
    struct track *track = page_data_track(data, block->device);
    if (!track->curve.changes) {
        data->busy_count++;
        VECTOR_FOR_EACH(other, &data->tracks)
            other->curve.limit = page_data_share(data, SLICES_MAX);
    }
    bool ended = step->change == CHANGE_ENDED;
    if (!ended) {
        track->final_step = step->number;
        track->change_count++;
    }
    track->has_begun |=
        step->change != CHANGE_ALLOCATED || !(block->woken || (step->event->flags & EVENT_INFERRED));
    if (!track->has_begun)
        track->first_step = step->number;
    if (step->selected && data->notes_fates && block->is_tensor)
        TRY(holders_survey_tensor(&track->holders, scan->trace, step));
    else if (step->selected)
        TRY(holders_survey(&track->holders, scan->trace, step, &block->slots[data->slot]));
    uint64_t bytes = ledger_device_totals(scan->ledger, block->device)->views[scan->filter->view].live;
    struct curve_point point = {step->number, trace_elapsed(scan->trace, step->time), bytes};
    return curve_add(&track->curve, point, ended);
}

static struct error *survey_label(struct page_data *data, struct trace *trace, struct block *block)
{
    bool is_counted = !(data->notes_fates && block->is_tensor);
    return holders_survey_label(&page_data_track(data, block->device)->holders, trace, block,
                                is_counted ? &block->slots[data->slot] : NULL);
}

static struct error *survey(void *state, struct scan *scan, const struct step *step)
{
    struct page_data *data = state;
    if (step->event->kind != EVENT_PROCESS_END)
        data->end.step = step->number + 1;
    if (!step->block && step->labelled)
        return step->selected ? survey_label(data, scan->trace, step->labelled) : NULL;
    if (!step->block)
        return phases_observe(&data->phases, &scan->trace->regions, step);
    if (data->notes_fates && step->block->is_tensor)
        TRY(roles_note_fate(scan->trace, step, &step->block->slots[data->slot]));
    return filter_has_place(scan->filter, step->block) ? survey_block(data, scan, step) : NULL;
}

static struct error *appoint(struct page_data *data, struct track *track, uint64_t step)
{
    if (step)
        TRY_MEMORY(vector_push(&data->appointments, (struct appointment){step, track}));
    return NULL;
}

/** The most that the track's moments could take, each being itself and its changes to the holders. */
static uint64_t count_entries(const struct track *track)
{
    uint64_t entries = 0, most = POINTS_PER_SLICE * (uint64_t)track->holders.stacks.count;
    VECTOR_FOR_EACH(slice, &track->curve.slices)
        entries += POINTS_PER_SLICE + (slice->changes < most ? slice->changes : most);
    return entries;
}

static struct error *plan_track(struct page_data *data, struct trace *trace, struct track *track)
{
    TRY(holders_choose(&track->holders, trace, page_data_share(data, SITES_MAX)));
    uint64_t step_count = 0;
    for (size_t process = 0; process < trace->processes.count; process++) {
        const struct process_iterations *found = summary_iterations(data->summary, process);
        if (track->holders.by_process.items[process] && found->list.count)
            step_count = MAX(step_count, found->count);
    }
    step_groups_start(&track->steps, step_count, page_data_share(data, STEP_GROUPS_MAX));
    struct curve *curve = &track->curve;
    // Its share may have shrunk since its last change.
    while (curve->slices.count > 2 * curve->limit ||
           count_entries(track) > page_data_share(data, HOLDINGS_MAX))
        if (!curve_widen(curve))
            break;
    track->lifetimes = SHORTLIST_OF(struct lifetime, page_data_share(data, LIFETIMES_MAX));
    TRY_MEMORY(vector_push(&track->moments, (struct page_moment){.at.time = trace->start}));

    VECTOR_FOR_EACH(slice, &curve->slices) {
        TRY(appoint(data, track, slice->fullest.step));
        TRY(appoint(data, track, slice->last.step));
    }
    for (int view = 0; view < VIEW_COUNT; view++)
        TRY(appoint(data, track, track->summary->totals.views[view].peak_step));
    TRY(appoint(data, track, track->first_step));
    return appoint(data, track, track->final_step);
}

static int compare_appointments(const void *left, const void *right)
{
    return COMPARE(((const struct appointment *)left)->step, ((const struct appointment *)right)->step);
}

static struct error *plan(void *state, struct scan *scan)
{
    struct page_data *data = state;
    data->end.time = scan->time;
    scan->trace->fates.are_known |= data->notes_fates;
    VECTOR_FOR_EACH(entry, &data->summary->devices) {
        struct track *track = page_data_track(data, entry->place);
        track->summary = entry;
        TRY(plan_track(data, scan->trace, track));
    }
    VECTOR_FOR_EACH(failure, &data->summary->failures.all) {
        if (!failure->is_oom)
            continue;
        struct track *track = page_data_track(data, failure->event.device);
        TRY(track->summary ? appoint(data, track, failure->step) : NULL);
        TRY(appoint(data, NULL, failure->step));
    }
    vector_sort(&data->appointments, compare_appointments);
    return phases_finish(&data->phases, data->end);
}

/** What the second scan keeps in a block's slot. */
union note {
    struct {
        uint32_t holder, iteration;
    };
    uint64_t slot;
};

static struct error *end_lifetime(const struct page_data *data, struct track *track, const struct step *step,
                                  union note note)
{
    const struct block *block = step->block;
    uint64_t looked_at = track->summary->at->step;
    bool was_there = block->serial <= looked_at && looked_at < step->number;
    uint64_t width = was_there ? data->end.step : step->number - block->serial + data->end.step / PIXELS;
    struct lifetime lifetime = {
        // The fraction breaks ties, so that equal blocks are drawn from all over the trace.
        .score =
            (double)block->size * (double)width * (1 + (double)(hash_word(block->serial) >> 32) * 0x1p-52),
        .begin = {block->serial, block->time},
        .end = {step->number, step->time},
        .address = block->address,
        .size = block->size,
        .label = block->label,
        .module = block->module,
        .role = block->role,
        .iteration = note.iteration,
        .holder = note.holder,
        .stack = block->stack,
        .region = block->region,
        .process = block->process,
        .is_older = block->woken || block->serial <= track->first_step,
        .live_at_exit = step->change == CHANGE_ENDED,
    };
    return shortlist_offer(&track->lifetimes, &lifetime);
}

static struct error *take_moment(struct track *track, const struct ledger *ledger, const struct step *step)
{
    if (track->moments.items[track->moments.count - 1].at.step == step->number)
        return NULL;
    TRY(series_sample(&track->holders.series));
    TRY(series_sample(&track->steps.series));
    struct page_moment moment = {.at = {step->number, step->time},
                                 .entries_end = track->holders.series.entries.count,
                                 .step_entries_end = track->steps.series.entries.count};
    for (int view = 0; view < VIEW_COUNT; view++)
        moment.bytes[view] = ledger_device_totals(ledger, track->summary->place)->views[view].live;
    TRY_MEMORY(vector_push(&track->moments, moment));
    return NULL;
}

static struct error *keep_appointment(struct page_data *data, struct track *track,
                                      const struct ledger *ledger, const struct step *step)
{
    if (track)
        return take_moment(track, ledger, step);
    VECTOR_FOR_EACH(entry, &data->summary->devices)
        if (entry->at->step == step->number)
            TRY(take_moment(page_data_track(data, entry->place), ledger, step));
    return NULL;
}

static struct error *follow_block(struct page_data *data, const struct trace *trace, const struct step *step)
{
    struct block *block = step->block;
    struct track *track = page_data_track(data, block->device);
    bool added = step->change == CHANGE_ALLOCATED;
    union note note = {.slot = block->slots[data->slot]};
    if (added && !block->woken)
        note.iteration =
            (uint32_t)iterations_number_at(summary_iterations(data->summary, block->process), block->serial);
    TRY(holders_follow(&track->holders, trace, step, &note.holder));
    block->slots[data->slot] = note.slot;
    // Which step allocated a block before the window is not known here.
    if (!block->woken)
        TRY(step_groups_change(&track->steps, note.iteration, block->size, added));
    return added ? NULL : end_lifetime(data, track, step, note);
}

static struct error *follow(void *state, struct scan *scan, const struct step *step)
{
    struct page_data *data = state;
    if (step->block && step->selected)
        TRY(follow_block(data, scan->trace, step));
    const struct appointment *list = data->appointments.items;
    for (; data->kept < data->appointments.count && list[data->kept].step <= step->number; data->kept++)
        TRY(keep_appointment(data, list[data->kept].track, scan->ledger, step));
    return NULL;
}

static struct error *finish_tracks(void *state, struct scan *scan)
{
    struct page_data *data = state;
    const struct key *operation = key_named("operator");
    VECTOR_FOR_EACH(track, &data->tracks) {
        step_groups_finish(&track->steps);
        shortlist_cut(&track->lifetimes);
        for (size_t i = 0; i < track->lifetimes.count; i++) {
            struct lifetime *block = (struct lifetime *)track->lifetimes.items + i;
            TRY(key_value(operation, scan->trace, &(struct origin){.stack = block->stack},
                          &block->operation));
        }
    }
    return NULL;
}

struct error *page_data_start(struct page_data *data, struct trace *trace, const struct filter *filter,
                              struct summary *summary)
{
    if (filter_is_narrow(filter))
        TRY(roles_foresee(trace));
    data->notes_fates = !trace->fates.are_known && trace_has_tensors(trace);
    if (data->notes_fates)
        TRY(roles_begin_fates(trace));
    data->summary = summary;
    summary_list_iterations(summary, trace);
    phases_start(&data->phases);
    TRY_MEMORY(vector_resize(&data->tracks, trace->devices.count + 1));
    VECTOR_FOR_EACH(track, &data->tracks)
        holders_start(&track->holders);
    summary->riders[0] = (struct accumulator){data, ON_EVERY_STEP, survey, plan, &data->slot};
    summary->riders[1] =
        (struct accumulator){data, ON_EVERY_STEP | EXCLUDED_TOO, follow, finish_tracks, &data->slot};
    return NULL;
}

void page_data_free(struct page_data *data)
{
    VECTOR_FOR_EACH(track, &data->tracks) {
        holders_free(&track->holders);
        shortlist_free(&track->lifetimes);
        series_free(&track->steps.series);
        curve_free(&track->curve);
        vector_free(&track->moments);
    }
    vector_free(&data->tracks);
    vector_free(&data->appointments);
    phases_free(&data->phases);
}
