#include "analyzer/findings/verdict.h"

#include "analyzer/findings/leak/leaks.h"

#include "analyzer/findings/oom/oom.h"
#include "analyzer/findings/peak.h"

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

/** Each adds its findings, and may read or complete those of the rows above it. */
static struct error *(*const conclusions[])(struct summary *summary, struct trace *trace) = {
    leaks_conclude, conclude_oom, conclude_incomplete, peak_conclude, strays_conclude,
};

struct error *verdict_reach(struct summary *summary, struct trace *trace)
{
    for (size_t i = 0; i < COUNT_OF(conclusions); i++)
        TRY(conclusions[i](summary, trace));
    findings_rank(&summary->findings);
    return NULL;
}
