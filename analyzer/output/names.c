#include "analyzer/output/names.h"

#include <inttypes.h>

#include "analyzer/findings/process_names.h"

void process_print(FILE *file, const struct trace *trace, uint32_t place)
{
    text_print(file, process_name(trace, place).text);
}

void process_list_print(FILE *file, const struct trace *trace, const process_list *list)
{
    text_print(file, process_list_name(trace, list).text);
}

void process_write_json(struct json *json, const struct process *process)
{
    json_string_or_null(json, "host", process->host);
    json_unsigned_or_null(json, "pid", process->pid);
    json_unsigned_or_null(json, "rank", process->rank);
}

void process_list_write_json(struct json *json, const char *key, const struct trace *trace,
                             const process_list *list)
{
    json_begin_array(json, key);
    VECTOR_FOR_EACH(place, list) {
        json_begin_object(json, NULL);
        process_write_json(json, &trace->processes.items[*place]);
        json_end_object(json);
    }
    json_end_array(json);
}

struct figure device_name(int64_t index)
{
    struct figure name = {"the host"};
    if (index != NO_DEVICE)
        snprintf(name.text, sizeof name.text, "GPU %" PRId64, index);
    return name;
}

struct figure missing_value_name(const struct key *key)
{
    struct figure name;
    snprintf(name.text, sizeof name.text, "(no %s)", key == key_named("site") ? "stack" : key->name);
    return name;
}

const char *role_title(const char *role)
{
    static const char *const titles[ROLE_COUNT] = {
        [ROLE_PARAMETER] = "parameters",
        [ROLE_GRADIENT] = "gradients",
        [ROLE_OPTIMIZER] = "optimizer state",
        [ROLE_ACTIVATION] = "activations",
        [ROLE_INPUT] = "inputs",
    };
    for (enum role known = ROLE_NONE + 1; role && known < ROLE_COUNT; known++)
        if (titles[known] && strcmp(role, role_name(known)) == 0)
            return titles[known];
    return role ? role : "(no role)";
}

struct figure circumstances_name(const struct circumstances *circumstances)
{
    struct figure figure = {""};
    char *end = figure.text;
    if (circumstances->phase)
        end += sprintf(end, "in the %s%s", phase_name(circumstances->phase),
                       circumstances->phase == PHASE_UPDATE ? "'s update" : " pass");
    if (circumstances->iteration)
        sprintf(end, "%s step %.26s", circumstances->phase ? " of" : "in",
                text_count(circumstances->iteration).text);
    return figure;
}

void circumstances_write_json(struct json *json, const struct circumstances *circumstances)
{
    json_unsigned_or_null(json, "step", circumstances->iteration ? (int64_t)circumstances->iteration : -1);
    json_string(json, "phase", phase_name(circumstances->phase));
    json_string(json, "module", circumstances->module);
    json_string(json, "operator", circumstances->operation);
}

struct figure share_name(uint64_t part, uint64_t whole)
{
    struct figure figure = {"<1%"};
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    if (percent <= 0 || percent >= 1)
        snprintf(figure.text, sizeof figure.text, "%.0f%%", percent);
    return figure;
}

struct figure time_name(const struct trace *trace, uint64_t time)
{
    if (!(trace->capabilities & HAS_TIMES))
        return (struct figure){"an unknown time"};
    return text_duration(trace_elapsed(trace, time));
}

void duration_write_json(struct json *json, const char *key, const struct trace *trace, uint64_t nanoseconds)
{
    if (trace->capabilities & HAS_TIMES)
        json_seconds(json, key, nanoseconds);
    else
        json_null(json, key);
}
