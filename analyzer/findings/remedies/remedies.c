#include "analyzer/findings/remedies/remedies.h"

#include "analyzer/base/text.h"
#include "analyzer/findings/remedies/edits.h"
#include "analyzer/findings/remedies/weights.h"
#include "analyzer/stacks/classify.h"

static const struct {
    const char *name;
    struct error *(*edit)(struct rehearsal *rehearsal, struct proposal *result);
    unsigned error_percent; // How far off it has been seen to be. A bound leaves that much room.
} edits[] = {
    // Of those that save the same, the one that costs the least comes first.
    {"no_grad", edit_no_grad, 5},
    {"drop_reference", edit_drop_reference, 5},
    {"set_to_none", edit_set_to_none, 5},
    {"fused_optimizer", edit_fused_optimizer, 5},
    {"checkpointing", edit_checkpointing, 12},
    {"half_batch", edit_half_batch, 5},
};

struct offer {
    size_t edit;
    struct proposal proposal;
};

static int compare_offers(const void *left_offer, const void *right_offer)
{
    const struct offer *left = left_offer, *right = right_offer;
    int order = COMPARE(left->proposal.certainty == CERTAINTY_UNKNOWN,
                        right->proposal.certainty == CERTAINTY_UNKNOWN);
    order = order ? order : COMPARE(left->proposal.peak, right->proposal.peak);
    return order ? order : COMPARE(left->edit, right->edit);
}

static void widen_bound(struct offer *offer, const struct rehearsal *rehearsal)
{
    struct proposal *proposal = &offer->proposal;
    uint64_t error = proposal->peak / 100 * edits[offer->edit].error_percent;
    if (rehearsal->is_bound && proposal->certainty != CERTAINTY_UNKNOWN)
        proposal->certainty = CERTAINTY_AT_LEAST;
    if (proposal->certainty == CERTAINTY_AT_LEAST)
        proposal->peak -= error;
    else if (proposal->certainty == CERTAINTY_AT_MOST)
        proposal->peak += error;
}

static struct error *add_offer(struct finding *finding, const struct rehearsal *rehearsal,
                               const struct offer *offer)
{
    const struct proposal *proposal = &offer->proposal;
    struct remedy remedy = {.name = edits[offer->edit].name};
    if (proposal->certainty == CERTAINTY_UNKNOWN)
        return finding_add_remedy(finding, rehearsal->trace, remedy, proposal->stack, "%s.",
                                  proposal->action);
    enum certainty certainty = proposal->certainty;
    remedy.predicted_peak = proposal->peak;
    if (certainty != CERTAINTY_ABOUT)
        remedy.bound = certainty == CERTAINTY_AT_MOST ? "at most" : "at least";
    const char *why = remedy.why_bound = rehearsal->why_bound;
    TRY_MEMORY(remedy.action = intern_format(&rehearsal->trace->strings, "%s.", proposal->action));
    return finding_add_remedy(finding, rehearsal->trace, remedy, proposal->stack,
                              "%s: the peak would be %s %s%s%s.", proposal->action,
                              remedy.bound ? remedy.bound : "about", text_size(proposal->peak).text,
                              why ? ", since " : "", why ? why : "");
}

static bool has_remedy(const struct finding *finding, const char *name)
{
    VECTOR_FOR_EACH(remedy, &finding->remedies)
        if (strcmp(remedy->name, name) == 0)
            return true;
    return false;
}

static struct error *add_remedies(struct finding *finding, struct trace *trace, const struct roster *roster,
                                  uint64_t oom)
{
    SCOPED_VALUE(rehearsal_free) struct rehearsal rehearsal = {0};
    SCOPED_VALUE(vector_free) VECTOR(struct offer) offers = {0};
    TRY(rehearsal_start(&rehearsal, trace, roster, oom));
    TRY(weights_mark_followers(&rehearsal));
    if (finding->cause && strcmp(finding->cause, "leak") == 0) {
        rehearsal.is_bound = true;
        rehearsal.why_bound = "the leak would go on";
    }
    uint64_t before = rehearsal_take_peak(&rehearsal) + roster->others;
    uint64_t least_saving = before / 100 * SAVING_PERCENT_MIN;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        struct offer offer = {.edit = i};
        if (!has_remedy(finding, edits[i].name))
            TRY(edits[i].edit(&rehearsal, &offer.proposal));
        bool saves = offer.proposal.peak + roster->others + least_saving < before;
        if (!offer.proposal.action || !(saves || offer.proposal.helps_later))
            continue;
        widen_bound(&offer, &rehearsal);
        offer.proposal.peak += roster->others;
        if (offer.proposal.peak < before)
            TRY_MEMORY(vector_push(&offers, offer));
    }
    vector_sort(&offers, compare_offers);
    VECTOR_FOR_EACH(offer, &offers)
        TRY(add_offer(finding, &rehearsal, offer));
    return NULL;
}

/** The peak of a search for the largest batch is that of a try which failed, and is nothing to lower. */
static bool peaks_in_failed_try(const struct roster *roster)
{
    VECTOR_FOR_EACH(round, &roster->rounds)
        if (round->failure && round->peak == roster->peak)
            return true;
    return false;
}

static struct finding *leading(findings *list, enum finding_kind kind)
{
    findings_rank(list);
    VECTOR_FOR_EACH(finding, list)
        if (finding->kind == kind)
            return finding;
    return NULL;
}

struct error *remedies_conclude(struct summary *summary, struct trace *trace)
{
    struct finding *finding = leading(&summary->findings, FINDING_OOM);
    finding = finding ? finding : leading(&summary->findings, FINDING_PEAK);
    if (!finding)
        return NULL;
    const struct failure *oom = NULL;
    VECTOR_FOR_EACH(failure, &summary->failures.all)
        if (!oom && failure->is_oom && failure->event.device == finding->device)
            oom = failure;
    if (oom && pool_owner_of_call(oom->event.hooked))
        return NULL;
    const struct roster *roster =
        lifetimes_find(&summary->lifetimes, oom ? (int64_t)oom->event.process : FILTER_ANY, finding->device);
    if (!roster || (!oom && peaks_in_failed_try(roster)))
        return NULL;
    return add_remedies(finding, trace, roster, oom ? oom->step : 0);
}
