#include <inttypes.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/output.h"
#include "analyzer/base/parse.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/fit/answer.h"
#include "analyzer/cli/run/cards.h"
#include "analyzer/cli/run/preload.h"
#include "analyzer/cli/run/settings.h"
#include "analyzer/cli/verbs.h"

#define STATUS_NOTHING_FITS 1
#define VALUE_MAX (UINT64_C(1) << 52) // The search, like many readers of JSON, holds values as doubles.

struct fit {
    struct search search;
    struct trial best;
    struct ending interrupted;
};

static void fit_free(struct fit *fit)
{
    vector_free(&fit->search.attempts);
    trial_free(&fit->best);
}

static struct error *parse_range(const char *text, struct search *search)
{
    if (!text)
        return error_format("fit needs the values to try, as in: --range 1:4096");
    SCOPED(free) char *low = strdup(text);
    TRY_MEMORY(low);
    char *high = low;
    strsep(&high, ":");
    if (!high || !parse_unsigned(low, &search->low) || !parse_unsigned(high, &search->high))
        return error_format("--range needs two whole numbers, such as 1:4096, not '%s'", text);
    if (search->low > search->high)
        return error_format("--range: LOW is above HIGH in '%s'", text);
    if (search->high > VALUE_MAX)
        return error_format("--range: HIGH can be at most %" PRIu64, VALUE_MAX);
    return NULL;
}

static struct error *require_placeholder(char *const *command)
{
    for (char *const *word = command; *word; word++)
        if (strstr(*word, PLACEHOLDER))
            return NULL;
    return error_format("fit needs a command with " PLACEHOLDER
                        " where the number goes, as in: python train.py --batch " PLACEHOLDER);
}

static void print_outcome(const char *task, const struct trial *trial, uint64_t elapsed)
{
    fprintf(stderr, "gpumemtrace: %s: ", task);
    if (trial->attempt.fits)
        fprintf(stderr, "fits in %s", text_size(trial->attempt.demand.peak_reserved).text);
    else
        fputs("out of memory", stderr);
    fprintf(stderr, " (%s)\n", text_duration(elapsed).text);
}

static struct error *find_largest(struct fit *fit, char *const *command)
{
    for (uint64_t value; search_next(&fit->search, &value);) {
        char task[64];
        (void)snprintf(task, sizeof task, "run %zu, with %" PRIu64, fit->search.attempts.count + 1, value);
        uint64_t start = clock_nanoseconds();
        SCOPED_VALUE(trial_free) struct trial trial = {.attempt.value = value};
        TRY(trial_run_value(command, task, &trial));
        if (trial.ending.is_interrupted) {
            fit->interrupted = trial.ending;
            return NULL;
        }
        print_outcome(task, &trial, clock_nanoseconds() - start);
        TRY_MEMORY(vector_push(&fit->search.attempts, trial.attempt));
        if (trial.attempt.fits) {
            trial_free(&fit->best);
            fit->best = trial;
            trial.lower_bound = NULL;
        }
    }
    return NULL;
}

static struct error *print_answer(const struct fit *fit, bool json)
{
    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(NULL, &output));
    (json ? answer_write_json : answer_write_text)(&fit->search, &fit->best, output_file(output));
    TRY(output_publish(output));
    answer_print_caveats(&fit->search, &fit->best);
    return NULL;
}

struct error *verb_fit(int argc, char **argv, int *status)
{
    struct settings settings = {0};
    struct flag of_run[GMT_SETTING_COUNT + 1];
    settings_flags(&settings, of_run);
    const char *range = NULL;
    bool json = false;
    enum {
        OWN_FLAGS = 2,
        MOCK_FLAGS = GMT_SETTING_COUNT - GMT_SETTING_MOCK_GPUS
    };
    struct flag flags[OWN_FLAGS + MOCK_FLAGS + 1] = {
        {"range", 0, "LOW:HIGH", "The whole numbers to choose from, both included", .text = &range},
        {"json", 0, NULL, "Print JSON", .given = &json},
    };
    memcpy(flags + OWN_FLAGS, of_run + GMT_SETTING_MOCK_GPUS, MOCK_FLAGS * sizeof *flags);
    const struct command command = {
        .usage = "fit --mock-card NAME --range LOW:HIGH [OPTIONS] [--] COMMAND...",
        .description = "Find the largest number that fits a card in place of {} in COMMAND, by dry runs.\n"
                       "Each run ends once its memory has settled. Exit with 1 if nothing fits.",
        .flags = flags,
        .stops_at_operand = true,
        .example = "fit --mock-card h100 --range 1:4096 -- env BATCH={} ./app",
    };
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));
    if (settings_want_card_list(&settings)) {
        cards_print(stdout);
        return NULL;
    }
    if (!settings_want_mock(&settings))
        return error_format("fit needs a card, as in: --mock-card h100; `--mock-card list` names them");
    SCOPED_VALUE(fit_free) struct fit fit = {0};
    TRY(settings_export(&settings));
    TRY(parse_range(range, &fit.search));
    TRY(require_placeholder(operands.items));

    TRY(preload_export(true));
    TRY(find_largest(&fit, operands.items));
    if (fit.interrupted.is_interrupted) {
        *status = child_end_alike(&fit.interrupted);
        return NULL;
    }
    *status = fit.best.attempt.fits ? 0 : STATUS_NOTHING_FITS;
    return print_answer(&fit, json);
}
