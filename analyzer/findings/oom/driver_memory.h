/* The driver's own memory at an OOM: as what could not be had, and as what took the room. */
#pragma once

#include "analyzer/findings/balance/driver_items.h"
#include "analyzer/findings/finding.h"
#include "analyzer/findings/oom/cause.h"

/** What the driver held at @failure, ranked. @items starts as all zeros, and must be freed even after an
 * error. */
struct error *oom_find_driver_items(struct driver_items *items, struct trace *trace,
                                    const struct occupancy *occupancy, const struct failure *failure);

/** Name the largest of @items, which has some, and if they are the cause, say what to do. */
struct error *oom_name_driver_items(struct finding *finding, struct trace *trace,
                                    const struct driver_items *items, bool is_cause);

/** Add the remedy that suits a failed call which is no allocation. */
struct error *oom_advise_driver_call(struct finding *finding, struct trace *trace,
                                     const struct oom_scene *scene, const struct oom_judgement *judged);
