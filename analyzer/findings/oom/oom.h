/* The finding for a job's first OOM: its cause in words, the evidence, and the remedies of that cause. */
#pragma once

#include "analyzer/findings/summary.h"

/** It also sets `summary->oom_judgement`. If the summary looked at another moment, this takes a scan. */
struct error *conclude_oom(struct summary *summary, struct trace *trace);
