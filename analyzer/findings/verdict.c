#include "analyzer/findings/verdict.h"

#include "analyzer/findings/leak/leaks.h"
#include "analyzer/findings/oom/oom.h"
#include "analyzer/findings/peak.h"
#include "analyzer/findings/remedies/remedies.h"
#include "analyzer/findings/slow_copies.h"

static struct error *conclude_incomplete(struct summary *summary, struct trace *trace)
{
    VECTOR_FOR_EACH(reason, &summary->footprint.incomplete) {
        // An OOM is a finding of its own, and a dry run's bounds are said of its peak.
        if (strcmp(reason->kind, GAP_OOM) != 0 && strcmp(reason->kind, GAP_DRY_RUN) != 0)
            TRY(finding_add(&summary->findings, trace,
                            (struct finding){FINDING_INCOMPLETE, .device = NO_DEVICE}, NO_STACK, NULL, "%s",
                            reason->summary));
    }
    return NULL;
}

static struct error *conclude_misuse(struct summary *summary, struct trace *trace)
{
    return misuses_conclude(&summary->misuses, trace, &summary->findings);
}

static struct error *conclude_waste(struct summary *summary, struct trace *trace)
{
    TRY(idle_caches_conclude(&summary->idle_caches, &summary->failures,
                             occupancy_runtime(&summary->occupancy), trace, &summary->findings));
    TRY(churn_conclude(&summary->churn, occupancy_runtime(&summary->occupancy), trace, &summary->findings));
    return slow_copies_conclude(&summary->copies, trace, &summary->findings);
}

/** Each adds its findings, and may read or complete those of the rows above it. */
static struct error *(*const conclusions[])(struct summary *summary, struct trace *trace) = {
    leaks_conclude,      conclude_oom,  conclude_misuse, conclude_waste,
    conclude_incomplete, peak_conclude, strays_conclude, remedies_conclude,
};

struct error *verdict_reach(struct summary *summary, struct trace *trace)
{
    for (size_t i = 0; i < COUNT_OF(conclusions); i++)
        TRY(conclusions[i](summary, trace));
    findings_rank(&summary->findings);
    return NULL;
}
