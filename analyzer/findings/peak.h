/* The findings that the totals give by themselves: the fullest GPU's peak, and contexts that nobody uses. */
#pragma once

#include "analyzer/findings/summary.h"

struct error *peak_conclude(struct summary *summary, struct trace *trace);

struct error *strays_conclude(struct summary *summary, struct trace *trace);
