#include "mock/costs.h"

#include <stddef.h>
#include <stdio.h>

#include <gpumemtrace/launch.h>
#include <gpumemtrace/settings.h>

#define COST_MAX (UINT64_C(1) << 40)

// Measured on an H100 with driver 580.178.04.
static const struct mock_costs hopper = {
    .variables = true, .heap = 2 << 20, .stream = 560 << 10, .node = 2 << 10, .pinned = 2 << 20};

// clang-format off
#define ROW(name) {#name, offsetof(struct mock_costs, name)}
// clang-format on
static const struct {
    const char *name;
    size_t offset;
} rows[] = {ROW(module), ROW(kernel), ROW(variables), ROW(stacks), ROW(heap),   ROW(printf),
            ROW(stream), ROW(event),  ROW(node),      ROW(pinned), ROW(reading)};

static bool read_entry(struct mock_costs *costs, const char *entry, size_t length)
{
    char name[64], *value;
    if (length >= sizeof name)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)length, entry);
    if (!(value = strchr(name, '=')))
        return false;
    *value++ = '\0';
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        uint64_t *cost = (uint64_t *)((char *)costs + rows[row].offset);
        if (strcmp(name, rows[row].name) == 0)
            return gmt_parse_size(value, cost) && *cost <= COST_MAX;
    }
    return false;
}

bool mock_costs_read(struct mock_costs *costs, const struct mock_card *card, bool stands_for_all)
{
    bool is_measured = card->context_bytes;
    *costs = is_measured && !stands_for_all ? hopper : (struct mock_costs){0};
    costs->stacks = is_measured;
    for (const char *entry = gmt_variable("GPUMEMTRACE_MOCK_COSTS"); entry && *entry;) {
        size_t length = strcspn(entry, ",");
        if (!read_entry(costs, entry, length)) {
            fputs(
                "gpumemtrace mock: GPUMEMTRACE_MOCK_COSTS must be a list such as kernel=64KiB,stream=560KiB; "
                "there is no GPU\n",
                stderr);
            return false;
        }
        entry += length + (entry[length] == ',');
    }
    return true;
}
