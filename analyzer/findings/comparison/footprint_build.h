/* A run's footprint, taken from its trace. */
#pragma once

#include "analyzer/findings/comparison/footprint.h"
#include "analyzer/findings/dry_run/dry_run.h"
#include "analyzer/findings/failures.h"
#include "analyzer/query/live_set.h"

/** What one process held on one GPU. */
struct gpu_use {
    int32_t device;
    struct counters counters;
};

typedef VECTOR(struct gpu_use) gpu_uses;

/** The findings that it points at must come before it in the scan. */
struct footprint_builder {
    struct footprint *footprint; // Starts as all zeros, and must be freed even after an error.
    const struct live_set *peak, *end;
    const struct failures *failures;
    const struct dry_run *dry_run;
    const struct occupancy *occupancy;
    VECTOR(gpu_uses) uses; // By process. Only ranks have any.
};

struct accumulator footprint_accumulator(struct footprint_builder *builder, const struct trace *trace);

void footprint_builder_free(struct footprint_builder *builder);

/** Add the device that users call @index, with what it held at @instant as its GAUGE_PEAK. */
struct error *footprint_add_instant(struct footprint *footprint, int64_t index,
                                    const struct instant *instant);

/** Fill @footprint by a scan of its own, which finds nothing else. The driver's share costs extra. */
struct error *footprint_measure(struct footprint *footprint, struct trace *trace, const struct filter *filter,
                                bool wants_driver);
