/*
 * What the parts of the text report share. The default report fits on a screen: it is written with more and
 * more of the cuts below, until it does.
 */
#pragma once

#include <stdio.h>

#include "analyzer/findings/summary.h"

/** From the first to be made to the last. Most leave one line. */
enum report_cut {
    CUT_READ_BACKS,
    CUT_COPY_ROUTES,
    CUT_MINOR_FINDINGS,
    CUT_PINNING_SITES,
    CUT_LATER_OOMS,
    CUT_SECOND_DEVICE,
    CUT_SITES_AT_END,
    CUT_OTHER_FAILURES,
    CUT_CALLERS, // Of sites and of evidence.
    CUT_HOST_SITES,
    CUT_SPREAD,
    CUT_TOTALS,
    CUT_BALANCE,
    CUT_SITES_BESIDE_ROLES,
    CUT_LATER_FINDINGS,
    CUT_REGIONS,
    CUT_SITES,
    CUT_CACHE,
    CUT_EVIDENCE,
    CUT_COUNT,
};

struct report {
    const struct summary *summary;
    const struct trace *trace;
    enum view view;
    const char *at_least; // Goes before a peak.
    size_t top;
    unsigned cuts; // How many are made.
    FILE *file;
    bool has_details;
};

static inline bool is_cut(const struct report *report, enum report_cut cut)
{
    return cut < report->cuts;
}

/** The used device that ranks next after @previous, which is NULL for the first. See totals.c. */
const struct device_summary *report_next_device(const struct report *report,
                                                const struct device_summary *previous);

/** The table of each GPU's peak and end. */
void totals_print(const struct report *report);

/** What the first few GPUs held, and the same for managed and pinned memory. */
void holders_print(const struct report *report);

/** The findings that come before the peak, or with @minor the others. */
void findings_print(const struct report *report, bool minor);

/** What would lower the peak of a run that did not run out. */
void peak_remedies_print(const struct report *report);
