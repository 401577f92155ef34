/* Suppressions take sites out of the lists of what grows and what is live at exit. No total changes. */
#pragma once

#include "analyzer/findings/summary.h"
#include "analyzer/stacks/suppressions.h"

struct error *summary_suppress(struct summary *summary, struct suppressions *suppressions);

/** The rules' own figures take in what they hid only if @counted. */
struct error *footprint_suppress(struct footprint *footprint, struct suppressions *suppressions,
                                 bool counted);

/** Take what @suppressions hide out of what leaked. */
struct error *footprint_suppress_leaks(struct footprint *footprint, struct suppressions *suppressions);
