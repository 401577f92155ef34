#include "analyzer/output/report/test_verdict.h"

#include <inttypes.h>

#include "analyzer/base/json.h"
#include "analyzer/base/text.h"
#include "analyzer/output/stack_text.h"

#define SITES_SHOWN 5

static const struct {
    const char *key, *keyword, *verb, *end;
} wordings[TEST_GAUGE_COUNT] = {
    [TEST_PEAK] = {"over_peak", "max_peak", "held", " at its peak"},
    [TEST_LEAK] = {"over_leak", "max_leak", "leaked", ""},
};

static struct error *print_excess(FILE *file, const struct test_usage *usage, enum test_gauge gauge,
                                  int32_t device, uint64_t limit, struct trace *trace)
{
    uint64_t bytes = usage->gpus.items[device].bytes[gauge];
    fprintf(file, "The test %s %s on GPU %" PRId32 "%s, %s over its %s of %s\n", wordings[gauge].verb,
            text_size(bytes).text, device, wordings[gauge].end, text_size(bytes - limit).text,
            wordings[gauge].keyword, text_size(limit).text);
    SCOPED_VALUE(sites_free) struct sites sites = {0};
    TRY(test_usage_sites(usage, gauge, device, trace->stacks, &sites));
    for (size_t i = 0; i < sites.by_site.count && i < SITES_SHOWN; i++) {
        const struct site *site = &sites.by_site.items[i];
        int width = fprintf(file, "  %10s  %12s  ", text_size(site->bytes).text,
                            text_counted(site->count, "block ", "blocks").text);
        stack_text_print(file, &site->stack, width);
        bytes -= site->bytes;
    }
    if (sites.by_site.count > SITES_SHOWN)
        fprintf(file, "  %10s  in %s\n", text_size(bytes).text,
                text_counted(sites.by_site.count - SITES_SHOWN, "other site", "other sites").text);
    return NULL;
}

static struct error *write_excess(struct json *json, const struct test_usage *usage, enum test_gauge gauge,
                                  const struct test_budgets *budgets, struct trace *trace)
{
    SCOPED(free) char *text = NULL;
    int32_t device = test_usage_fullest(usage, gauge);
    if (budgets->given[gauge] && device != NO_DEVICE &&
        usage->gpus.items[device].bytes[gauge] > budgets->limits[gauge]) {
        size_t size;
        SCOPED(fclose) FILE *file = open_memstream(&text, &size);
        TRY_MEMORY(file);
        TRY(print_excess(file, usage, gauge, device, budgets->limits[gauge], trace));
    }
    json_string(json, wordings[gauge].key, text);
    return NULL;
}

struct error *test_verdict_write(const struct test_usage *usage, const struct test_budgets *budgets,
                                 const char *loss, struct trace *trace, FILE *file)
{
    if (!loss && usage->sizing)
        TRY_MEMORY(loss = intern_format(&trace->strings,
                                        "%s, at %s, sizes its output by data that a dry run does not compute",
                                        usage->sizing, usage->sized_at));
    int32_t device = test_usage_fullest(usage, TEST_PEAK);
    uint64_t peak = device == NO_DEVICE ? 0 : usage->gpus.items[device].bytes[TEST_PEAK];

    struct json json = {.file = file};
    json_begin_object(&json, NULL);
    json_unsigned(&json, "peak", peak);
    json_string(&json, "peak_text", text_size(peak).text);
    json_string(&json, "lower_bound", loss);
    for (enum test_gauge gauge = 0; gauge < TEST_GAUGE_COUNT; gauge++)
        TRY(write_excess(&json, usage, gauge, budgets, trace));
    json_end_object(&json);
    return NULL;
}
