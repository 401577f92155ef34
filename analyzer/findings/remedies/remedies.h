/* What would lower a framework's peak, and to what. */
#pragma once

#include "analyzer/findings/summary.h"

/** Add them to the first OOM finding, after its own, or else to the finding of the highest peak. */
struct error *remedies_conclude(struct summary *summary, struct trace *trace);
