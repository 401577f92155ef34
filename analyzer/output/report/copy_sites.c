#include "analyzer/output/report/copy_sites.h"

#include "analyzer/base/text.h"
#include "analyzer/output/names.h"
#include "analyzer/output/stack_json.h"
#include "analyzer/output/stack_text.h"

#define INDENT 12
#define PAIRS_SHOWN 6 // Eight GPUs have 56.

/** One end of a route: its GPU if it has one, or else its @kind of memory. */
static struct figure end_name(const char *kind, int32_t device, const struct trace *trace)
{
    struct figure name = device_name(trace_device_index(trace, device));
    if (device == NO_DEVICE)
        snprintf(name.text, sizeof name.text, "%s", kind);
    return name;
}

static void print_route_name(FILE *file, const struct route *route, const struct trace *trace, int width)
{
    fprintf(file, "%-*s to %s", width, end_name(route->source, route->source_device, trace).text,
            end_name(route->destination, route->destination_device, trace).text);
}

static void print_figures(FILE *file, const struct sites *sites)
{
    fprintf(file, "  %9s  %8s  %13s  ", text_size(sites->bytes).text, text_duration(sites->blocked).text,
            text_counted(sites->count, "copy  ", "copies").text);
}

static void print_routes(FILE *file, const struct copies *copies, const struct trace *trace, size_t top)
{
    size_t pairs = 0, shown = top > PAIRS_SHOWN ? top : PAIRS_SHOWN;
    struct sites rest = {0};
    VECTOR_FOR_EACH(route, &copies->routes) {
        if (route->source_device != NO_DEVICE && ++pairs > shown) {
            rest.bytes += route->sites.bytes;
            rest.blocked += route->sites.blocked;
            rest.count += route->sites.count;
            continue;
        }
        print_figures(file, &route->sites);
        print_route_name(file, route, trace, (int)strlen("pageable"));
        putc('\n', file);
    }
    if (rest.count) {
        print_figures(file, &rest);
        fprintf(file, "between %s of GPUs\n", text_counted(pairs - shown, "other pair", "other pairs").text);
    }
}

static void print_site(FILE *file, const struct copy_site *entry, const struct trace *trace)
{
    const struct site *site = entry->site;
    fprintf(file, "  %8s  %s in %s, ", text_duration(site->blocked).text, text_size(site->bytes).text,
            text_counted(site->count, "copy", "copies").text);
    print_route_name(file, entry->route, trace, 0);
    if (site->copies.device_time)
        fprintf(file, ", at %s/s on the device", text_size(entry->bandwidth).text);
    if (site->copies.working_time < site->blocked / 2)
        fputs(", mostly waiting for the GPU or the runtime's start", file);
    fprintf(file, "\n%*s", INDENT, "");
    stack_text_print_briefly(file, &site->stack);
}

static void print_sites(FILE *file, const struct copies *copies, const struct trace *trace, size_t top)
{
    fputs("\nBlocked longest\n", file);
    for (size_t i = 0; i < copies->sites.count && i < top; i++)
        print_site(file, &copies->sites.items[i], trace);
    if (copies->sites.count > top)
        fprintf(file, "%*sand %s\n", INDENT, "",
                text_counted(copies->sites.count - top, "other site", "other sites").text);
}

void copies_print(FILE *file, const struct copies *copies, const struct trace *trace, size_t top,
                  bool has_details)
{
    if (!copies->count)
        return;
    fprintf(file, "\n%s moved %s", text_counted(copies->count, "copy", "copies").text,
            text_size(copies->bytes).text);
    if (copies->blocked) // Some formats have only the device's times.
        fprintf(file, " and blocked the host for %s", text_duration(copies->blocked).text);
    putc('\n', file);
    if (has_details)
        print_routes(file, copies, trace, top);
    if (has_details && top && !trace->mock) // How long a mock blocked says nothing of a GPU.
        print_sites(file, copies, trace, top);
}

void route_write_json(struct json *json, const struct route *route, const struct trace *trace)
{
    json_string(json, "direction", route->direction);
    json_string(json, "source_type", route->source);
    json_string(json, "destination_type", route->destination);
    json_unsigned_or_null(json, "source_device", trace_device_index(trace, route->source_device));
    json_unsigned_or_null(json, "destination_device", trace_device_index(trace, route->destination_device));
}

static void write_site(struct json *json, const struct copy_site *entry, const struct trace *trace)
{
    const struct site *site = entry->site;
    json_begin_object(json, NULL);
    route_write_json(json, entry->route, trace);
    json_unsigned(json, "count", site->count);
    json_unsigned(json, "bytes", site->bytes);
    duration_write_json(json, "blocked", trace, site->blocked);
    json_unsigned(json, "async", site->copies.asynchronous);
    json_unsigned(json, "tiny", site->copies.tiny);
    json_unsigned_or_null(json, "bytes_per_second",
                          site->copies.device_time ? (int64_t)entry->bandwidth : -1);
    json_begin_array(json, "advice");
    for (enum advice advice = 0; advice < ADVICE_COUNT; advice++)
        if (entry->advice & ADVICE_BIT(advice))
            json_string(json, NULL, advice_name(advice));
    json_end_array(json);
    stack_json_write(json, "stack", &site->stack);
    json_end_object(json);
}

void copy_sites_write_json(struct json *json, const struct copies *copies, const struct trace *trace,
                           size_t top)
{
    json_begin_array(json, "sites");
    for (size_t i = 0; i < copies->sites.count && i < top; i++)
        write_site(json, &copies->sites.items[i], trace);
    json_end_array(json);
}
