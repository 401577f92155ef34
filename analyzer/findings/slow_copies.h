/* Which copies would gain from a change, and the findings that say so. */
#pragma once

#include "analyzer/findings/copies.h"
#include "analyzer/findings/finding.h"

/** How long @copy blocked, or 0 if that is too long for its size: it then waited for a kernel. */
uint64_t copy_working_time(const struct event *copy);

/** Set the `advice` and `gravity` of @entry. */
struct error *copy_site_advise(struct copy_site *entry, const struct copies *copies, struct trace *trace);

struct error *slow_copies_conclude(const struct copies *copies, struct trace *trace, findings *list);
