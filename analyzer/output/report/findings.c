#include "analyzer/output/report/findings.h"

#include "analyzer/output/stack_json.h"

static void write_remedy(struct json *json, const struct remedy *remedy)
{
    json_begin_object(json, NULL);
    json_string(json, "name", remedy->name);
    json_string(json, "summary", remedy->summary);
    json_unsigned_or_null(json, "predicted_peak",
                          remedy->predicted_peak ? (int64_t)remedy->predicted_peak : -1);
    json_boolean(json, "is_bound", remedy->bound != NULL);
    stack_json_write(json, "stack", &remedy->stack);
    json_end_object(json);
}

static void write_finding(struct json *json, const struct finding *finding, const struct trace *trace)
{
    json_begin_object(json, NULL);
    json_string(json, "kind", finding_kind_name(finding->kind));
    json_unsigned_or_null(json, "device", trace_device_index(trace, finding->device));
    json_unsigned_or_null(json, "bytes", finding->bytes ? (int64_t)finding->bytes : -1);
    json_string(json, "summary", finding->summary);
    stack_json_write(json, "stack", &finding->stack);
    json_string(json, "cause", finding->cause);
    json_begin_array(json, "evidence");
    VECTOR_FOR_EACH(evidence, &finding->evidence) {
        json_begin_object(json, NULL);
        json_string(json, "summary", evidence->text);
        stack_json_write(json, "stack", &evidence->stack);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "remedies");
    VECTOR_FOR_EACH(remedy, &finding->remedies)
        write_remedy(json, remedy);
    json_end_array(json);
    json_end_object(json);
}

void findings_write_json(struct json *json, const findings *list, const struct trace *trace)
{
    json_begin_array(json, "findings");
    VECTOR_FOR_EACH(finding, list)
        write_finding(json, finding, trace);
    json_end_array(json);
}
