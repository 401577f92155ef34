#include "analyzer/cli/run/settings.h"

#include "analyzer/base/digits.h"
#include "analyzer/base/parse.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/run/cards.h"

void settings_flags(struct settings *settings, struct flag flags[GMT_SETTING_COUNT + 1])
{
    for (size_t i = 0; i < GMT_SETTING_COUNT; i++) {
        const struct gmt_setting *setting = gmt_setting(i);
        flags[i] = (struct flag){.name = setting->option,
                                 .value = setting->value,
                                 .help = setting->help,
                                 .given = &settings->given[i],
                                 .text = &settings->text[i]};
    }
    flags[GMT_SETTING_OUTPUT].letter = 'o';
    flags[GMT_SETTING_MOCK_GPUS].optional = true;
}

static struct error *read_number(const struct gmt_setting *setting, const char *text,
                                 char digits[DIGITS_ROOM + 1])
{
    bool is_size = setting->kind == GMT_KIND_SIZE;
    struct figure (*word)(uint64_t) = is_size ? text_size : text_count;
    uint64_t value;
    if (!(is_size ? parse_size : parse_unsigned)(text, &value) || value < setting->least ||
        value > setting->most)
        return error_format("--%s: '%s' is not a %s from %s to %s", setting->option, text,
                            is_size ? "size" : "number", word(setting->least).text, word(setting->most).text);
    *digits_write(digits, value) = '\0';
    return NULL;
}

static struct error *export_setting(const struct gmt_setting *setting, const char *text)
{
    if (!*text)
        return error_format("--%s: the value is empty", setting->option);
    if (setting->kind == GMT_KIND_CHOICE && gmt_choice(setting, text) < 0)
        return error_format("--%s: '%s' is not one of %s", setting->option, text, setting->value);
    if (setting->kind == GMT_KIND_CARD)
        TRY(cards_check(text));
    if (setting->kind == GMT_KIND_TEXT && strlen(text) > setting->most)
        return error_format("--%s: the value is longer than %s bytes", setting->option,
                            text_count(setting->most).text);

    char digits[DIGITS_ROOM + 1];
    bool is_off = setting == gmt_setting(GMT_SETTING_MAX_SIZE) && strcmp(text, GMT_LIMIT_OFF) == 0;
    if (setting->kind == GMT_KIND_NUMBER || (setting->kind == GMT_KIND_SIZE && !is_off)) {
        TRY(read_number(setting, text, digits));
        text = digits;
    }
    TRY_MEMORY(setenv(setting->variable, text, 1) == 0);
    return NULL;
}

bool settings_want_mock(const struct settings *settings)
{
    return settings->given[GMT_SETTING_MOCK_GPUS] || settings->given[GMT_SETTING_MOCK_CARD];
}

struct error *settings_export(const struct settings *settings)
{
    for (size_t i = GMT_SETTING_MOCK_MEMORY; i < GMT_SETTING_COUNT; i++) {
        if (settings->given[i] && !settings_want_mock(settings))
            return error_format("--%s needs --mock-gpu or --mock-card", gmt_setting(i)->option);
    }
    for (size_t i = 0; i < GMT_SETTING_COUNT; i++) {
        if (settings->given[i])
            TRY(export_setting(gmt_setting(i),
                               settings->text[i] ? settings->text[i] : gmt_setting(i)->by_default));
    }
    // This one is ours to keep too, so an inherited value is checked like an option.
    const char *limit = gmt_variable(gmt_setting(GMT_SETTING_MAX_SIZE)->variable);
    return limit ? export_setting(gmt_setting(GMT_SETTING_MAX_SIZE), limit) : NULL;
}

bool settings_want_card_list(const struct settings *settings)
{
    const char *card = settings->text[GMT_SETTING_MOCK_CARD];
    return card && strcmp(card, "list") == 0;
}
