#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/cli/follow_tests.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/nearest.h"
#include "analyzer/cli/run/keeper.h"
#include "analyzer/cli/run/preload.h"
#include "analyzer/cli/verbs.h"
#include "gpumemtrace/follow.h"
#include "gpumemtrace/limit.h"

#define STATUS_BAD_INPUT 2

struct verb {
    const char *name, *summary;
    struct error *(*run)(int argc, char **argv, int *status);
};

#define VERB_ROW(name, summary) {#name, summary, verb_##name},
static const struct verb verbs[] = {VERBS(VERB_ROW)};

static void print_help(FILE *file)
{
    fputs("Usage: gpumemtrace VERB [ARGUMENTS]\n\n"
          "Shows who holds the GPU's memory, and who moved it.\n\n",
          file);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        fprintf(file, "  %-8s %s\n", verbs[i].name, verbs[i].summary);
    fputs(
        "\n`gpumemtrace VERB --help` describes a verb, and `gpumemtrace --version` prints the version.\n"
        "`--library` prints the path for LD_PRELOAD, and `--prefix` the folder that has include/ and lib/.\n",
        file);
}

static struct error *print_library(void)
{
    char folder[PATH_MAX];
    TRY(preload_find_libraries(folder));
    TRY(preload_give_plain_name(folder));
    printf("%s/" PRELOAD_LIBRARY "\n", folder);
    return NULL;
}

static struct error *print_prefix(void)
{
    char folder[PATH_MAX];
    TRY(preload_find_libraries(folder));
    puts(dirname(folder));
    return NULL;
}

static struct error *run_verb(int argc, char **argv, int *status)
{
    struct nearest nearest = {.typed = argv[0], .length = strlen(argv[0])};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(argv[0], verbs[i].name) == 0)
            return verbs[i].run(argc, argv, status);
        nearest_offer(&nearest, verbs[i].name);
    }
    if (nearest.word)
        return error_format("'%s' is not a verb; did you mean %s?", argv[0], nearest.word);

    const char *name = argv[0] + strspn(argv[0], "-");
    struct nearest option = {.typed = name, .length = strlen(name)};
    nearest_offer(&option, "help");
    nearest_offer(&option, "version");
    nearest_offer(&option, "library");
    nearest_offer(&option, "prefix");
    if (option.word)
        return error_format("'%s' is not a verb; did you mean --%s?", argv[0], option.word);
    return error_format("'%s' is not a verb; `gpumemtrace --help` lists them", argv[0]);
}

static struct error *dispatch(int argc, char **argv, int *status)
{
    if (argc < 2) {
        print_help(stderr);
        *status = STATUS_BAD_INPUT;
    } else if (strcmp(argv[1], "help") == 0 && argc > 2) {
        return run_verb(2, (char *[]){argv[2], "--help", NULL}, status);
    } else if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        puts("gpumemtrace " GPUMEMTRACE_VERSION);
    } else if (strcmp(argv[1], "--library") == 0) {
        return print_library();
    } else if (strcmp(argv[1], "--prefix") == 0) {
        return print_prefix();
    } else if (strcmp(argv[1], GMT_KEEPER_ARGUMENT) == 0) {
        return keeper_main(argc - 2, argv + 2);
    } else if (strcmp(argv[1], GMT_FOLLOW_ARGUMENT) == 0) {
        return follow_tests_main(argc - 2, argv + 2);
    } else {
        return run_verb(argc - 1, argv + 1, status);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int status = 0;
    SCOPED(error_destroy) struct error *error = dispatch(argc, argv, &status);
    if (!error && fflush(stdout) != 0)
        error = error_errno("standard output");
    if (!error)
        return status;
    message_print("", error->message);
    return STATUS_BAD_INPUT;
}
