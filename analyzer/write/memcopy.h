/* The copy table as CSV: a row for each copy that succeeded, in the order of the events. */
#pragma once

#include <stdio.h>

#include "analyzer/model/selection.h"

/** With @nested, the copies that a runtime made on behalf of another call get rows too. */
struct error *memcopy_write(struct trace *trace, const struct selection *selection, bool nested, FILE *file);
