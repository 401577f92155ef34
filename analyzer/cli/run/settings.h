/* The settings as options of `run`. */
#pragma once

#include <gpumemtrace/settings.h>

#include "analyzer/cli/options.h"

/** What the command line said. All zeros is nothing. */
struct settings {
    bool given[GMT_SETTING_COUNT];
    const char *text[GMT_SETTING_COUNT]; // As typed, or NULL.
};

/** Describe the options for options_parse(), which then fills in @settings. Leaves the last row alone. */
void settings_flags(struct settings *settings, struct flag flags[GMT_SETTING_COUNT + 1]);

/** Whether the program is to run on the mock GPU. */
bool settings_want_mock(const struct settings *settings);

/** Whether `--mock-card list` was given. */
bool settings_want_card_list(const struct settings *settings);

/** Check each option that was given and set its variable. The other variables stay as they were inherited. */
struct error *settings_export(const struct settings *settings);
