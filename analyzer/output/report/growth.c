#include "analyzer/output/report/growth.h"

#include "analyzer/output/stack_json.h"

void growth_write_json(struct json *json, const struct growth *growth, const struct trace *trace, size_t top)
{
    json_begin_array(json, "growth");
    for (size_t i = 0; i < growth->sites.count && i < top; i++) {
        const struct growing_site *site = &growth->sites.items[i];
        json_begin_object(json, NULL);
        json_string(json, "trend", trend_name(site->trend));
        json_unsigned_or_null(json, "device", trace_device_index(trace, site->device));
        json_string(json, "memory", memory_kind_name(site->memory));
        json_string(json, "kind", growth_kind_name(site->kind));
        json_unsigned(json, "bytes", site->bytes);
        json_unsigned(json, "leaked", site->leaked);
        json_unsigned_or_null(json, "bytes_per_step", site->per_step ? (int64_t)site->per_step : -1);
        json_unsigned_or_null(json, "bytes_per_second", site->rate ? (int64_t)site->rate : -1);
        json_unsigned(json, "held", site->held);
        json_unsigned(json, "live_at_exit", site->live_at_exit);
        json_boolean(json, "summed", site->is_summed);
        json_unsigned(json, "allocations", site->allocations);
        stack_json_write(json, "stack", &site->stack);
        json_end_object(json);
    }
    json_end_array(json);
}
