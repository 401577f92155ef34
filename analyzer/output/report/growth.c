#include "analyzer/output/report/growth.h"

#include "analyzer/base/text.h"
#include "analyzer/output/stack_json.h"
#include "analyzer/output/stack_text.h"

#define STACK_INDENT 13
#define LEVELLED_SHOWN 2

static void print_site(FILE *file, const struct growing_site *site, const struct trace *trace,
                       const char *end)
{
    if (site->trend == TREND_GROWING) {
        fprintf(file, "  %9s  gained after warm-up", text_size(site->bytes).text);
        if (site->rate)
            fprintf(file, ", at %s/s", text_size(site->rate).text);
        fprintf(file, "; reached %s", text_size(site->held).text);
    } else {
        fprintf(file, "  %9s  held", text_size(site->held).text);
    }
    if (site->memory == MEMORY_PINNED || site->memory == MEMORY_MANAGED)
        fprintf(file, site->trend == TREND_GROWING ? " of %s memory" : " in %s memory",
                memory_kind_name(site->memory));
    if (site->device != NO_DEVICE)
        fprintf(file, " on GPU %u", trace->devices.items[site->device].index);
    fprintf(file, ", %s live at %s%s\n%*s", text_size(site->live_at_exit).text, end,
            site->is_summed ? ", all summed over processes" : "", STACK_INDENT, "");
    stack_text_print(file, &site->stack, STACK_INDENT);
}

void growth_print(FILE *file, const struct growth *growth, const struct trace *trace, const char *end,
                  size_t top)
{
    size_t growing = 0;
    VECTOR_FOR_EACH(site, &growth->sites)
        growing += site->trend == TREND_GROWING;
    if (!growing)
        return;

    fprintf(file, "\nKeeps growing: %s\n", text_counted(growing, "site", "sites").text);
    for (size_t i = 0; i < growing && i < top; i++)
        print_site(file, &growth->sites.items[i], trace, end);
    for (size_t i = 0; growing + i < growth->sites.count && i < top && i < LEVELLED_SHOWN; i++) {
        if (!i)
            fprintf(file, "\nGrew and levelled off: %s\n",
                    text_counted(growth->sites.count - growing, "site", "sites").text);
        print_site(file, &growth->sites.items[growing + i], trace, end);
    }
}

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
