/* From a summary's figures to its ranked findings. */
#pragma once

#include "analyzer/findings/summary.h"

/** Fill in summary->findings, once the summary is built and its suppressions are applied. */
struct error *verdict_reach(struct summary *summary, struct trace *trace);
