#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <sys/wait.h>

#include "analyzer/base/scoped.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/run/cards.h"
#include "analyzer/cli/run/child.h"
#include "analyzer/cli/run/folder.h"
#include "analyzer/cli/run/gaps.h"
#include "analyzer/cli/run/keeper.h"
#include "analyzer/cli/run/lookout.h"
#include "analyzer/cli/run/marker.h"
#include "analyzer/cli/run/names.h"
#include "analyzer/cli/run/preload.h"
#include "analyzer/cli/run/salvage.h"
#include "analyzer/cli/run/sampler.h"
#include "analyzer/cli/run/settings.h"
#include "analyzer/cli/run/witness.h"
#include "analyzer/cli/shell.h"
#include "analyzer/cli/verbs.h"
#include "gpumemtrace/launch.h"
#include "mock/files.h"

/** Fix the folder here, so that every process agrees on it wherever it has moved to. */
static struct error *export_destination(struct trace_folder *folder, const char *path)
{
    TRY(trace_folder_prepare(folder, path));
    TRY_MEMORY(setenv("GPUMEMTRACE_OUTPUT", folder->path, 1) == 0);
    return NULL;
}

static void print_next_step(const char *path)
{
    message_print("the trace is in ", path);
    fputs("gpumemtrace: next: gpumemtrace report ", stderr);
    shell_print_path(stderr, path);
    fputc('\n', stderr);
}

static void print_start_error(const char *program, int cause)
{
    bool searched = cause == ENOENT && !strchr(program, '/');
    struct error *error = error_format("%s: %s", program, searched ? "command not found" : strerror(cause));
    message_print("", error->message);
    error_destroy(error);
}

/** The dynamic loader has printed what it lacks, in whichever process that was. */
static void advise_on_loading(const struct ending *ending)
{
    const int loader_failed = 127;
    if (ending->start_error || !WIFEXITED(ending->wait_status) ||
        WEXITSTATUS(ending->wait_status) != loader_failed)
        return;
    message_print("if one of NVIDIA's libraries is missing above: ", MOCK_LACKS_LIBRARY);
    message_print("if one of its symbols is undefined: ", MOCK_LACKS_FUNCTION);
}

/** Open the file that execvp runs for @program. */
static int open_program(const char *program)
{
    const char *folders = strchr(program, '/') ? "" : getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        char path[PATH_MAX];
        int length = (int)strcspn(folder, ":");
        (void)snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", program);
        if (access(path, X_OK) == 0)
            return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (!*(folder += length))
            return -1;
    }
}

static bool is_static(const char *program)
{
    SCOPED(close) int file = open_program(program);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    // The loader has no loader of its own.
    const char *name = text_file_name(program);
    bool result = elf_kind(elf) == ELF_K_ELF && !text_after(name, "ld-") && !text_after(name, "ld.so");
    GElf_Phdr segment;
    for (int i = 0; result && gelf_getphdr(elf, i, &segment); i++)
        result = segment.p_type != PT_INTERP;
    elf_end(elf);
    return result;
}

static struct error *trace_command(char *const *command, bool on_mock, bool stops_when_steady,
                                   struct ending *ending)
{
    char default_path[GMT_FOLDER_NAME_MAX];
    gmt_default_folder(command[0], default_path);
    const char *chosen = gmt_variable("GPUMEMTRACE_OUTPUT");
    SCOPED(free) char *path = strdup(chosen ? chosen : default_path);
    TRY_MEMORY(path);

    SCOPED_VALUE(trace_folder_close) struct trace_folder folder = {0};
    TRY(export_destination(&folder, path));
    SCOPED_VALUE(marker_close) struct own_marker marker = {0};
    TRY(marker_begin(&marker, folder.path));
    SCOPED_VALUE(sampler_stop) struct sampler sampler = {0};
    sampler_start(&sampler, folder.path,
                  on_mock); // Before the lookout, which takes it for none of the command's.
    SCOPED(lookout_close) struct lookout *lookout = NULL;
    if (stops_when_steady)
        TRY(lookout_open(folder.path, "waiting for memory to settle", &lookout));
    TRY(child_run(command, &(struct supervision){.lookout = lookout}, ending));
    lookout_close(TAKE(lookout));
    if (ending->stop.reason)
        message_print("", stop_describe(ending->stop).text);
    gaps_collect(folder.path);
    marker_end(&marker, folder.path, ending);
    bool recorded = trace_folder_has_grown(&folder);
    if (!recorded)
        sampler_withdraw(&sampler);
    sampler_stop(&sampler);
    witness_deaths(folder.path, ending->pid, ending->wait_status);
    names_keep(folder.path); // First, since the limit covers its file too.
    keeper_finish(folder.path);
    salvage_rings(folder.path);
    // `run -o TRACE true` is how a killed run's last events are recovered, and must not hide that run.
    if (!recorded && !ending->wait_status && trace_folder_has_grown(&folder)) {
        marker_withdraw(&marker);
        recorded = true;
    }

    if (ending->start_error)
        print_start_error(command[0], ending->start_error);
    else if (recorded || trace_folder_has_grown(&folder))
        print_next_step(path);
    else if (is_static(command[0]))
        message_print("nothing was recorded: a statically linked program cannot load the library: ",
                      command[0]);
    else
        message_print("", "nothing was recorded: no GPU memory call was seen");
    return NULL;
}

struct error *verb_run(int argc, char **argv, int *status)
{
    struct settings settings = {0};
    struct flag flags[GMT_SETTING_COUNT + 2] = {0};
    settings_flags(&settings, flags);
    bool stops_when_steady = false;
    flags[GMT_SETTING_COUNT] = (struct flag){"stop-when-steady", 0, NULL,
                                             "End COMMAND once its memory has settled from step to step",
                                             .given = &stops_when_steady};
    const struct command command = {
        .usage = "run [OPTIONS] [--] COMMAND...",
        .description =
            "Run COMMAND, record the GPU memory calls of it and its children, and end as it ended.",
        .flags = flags,
        .stops_at_operand = true,
        .example = "run -o trace -- ./app",
    };
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));
    if (settings_want_card_list(&settings)) {
        cards_print(stdout);
        return NULL;
    }
    // First, since an option that lacks its value takes the command for it.
    TRY(settings_export(&settings));
    if (!operands.count)
        return error_format("run needs a command, as in: gpumemtrace run ./app");

    TRY(preload_export(settings_want_mock(&settings)));
    struct ending ending;
    TRY(trace_command(operands.items, settings_want_mock(&settings), stops_when_steady, &ending));
    if (settings_want_mock(&settings))
        advise_on_loading(&ending);
    *status = child_end_alike(&ending);
    return NULL;
}
