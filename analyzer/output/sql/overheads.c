#include "analyzer/output/sql/tables.h"

static struct error *add_charge(struct table *row, const struct filling *filling, int32_t device,
                                const char *kind, const struct charge *charge)
{
    const char *api, *kernel;
    TRY(charge_api(filling->trace, charge, &api));
    TRY(kernel_name(filling->trace, charge->symbol, &kernel));
    row_number(row, charge->step);
    row_number(row, charge->departure.step);
    row_text(row, charge->departure.with_process ? "exit" : "release");
    row_number(row, charge->process);
    row_device(row, filling, device);
    row_text(row, kind);
    row_number_if(row, charge->bytes, charge->bytes);
    row_number(row, charge->estimated);
    row_text(row, api);
    row_text(row, kernel);
    row_stack(row, filling, charge->stack);
    return row_end(row);
}

struct error *fill_overheads(struct table *row, const struct filling *filling)
{
    const struct summary *summary = &filling->summary;
    for (int32_t device = 0; (size_t)device < summary->occupancy.gpus.count; device++) {
        const struct gpu_occupancy *gpu = &summary->occupancy.gpus.items[device];
        if (!filter_has_device(&summary->filter, device))
            continue;
        VECTOR_FOR_EACH(context, &gpu->contexts) {
            struct charge charge = {.estimated = true,
                                    .process = context->process,
                                    .stack = context->stack,
                                    .bytes = context->bytes,
                                    .step = context->step,
                                    .departure = context->departure};
            TRY(add_charge(row, filling, device, "context", &charge));
        }
        VECTOR_FOR_EACH(charge, &gpu->charges.all)
            TRY(add_charge(row, filling, device, overhead_kind_name(charge->kind), charge));
    }
    return NULL;
}
