#include "analyzer/cli/run/preload.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <zlib.h>

#include "analyzer/base/scoped.h"
#include "gpumemtrace/launch.h"
#include "mock/cards.h"
#include "mock/files.h"

// The loader splits its lists at these or expands them, and has no way to quote one.
#define LOADER_SPECIALS " :;$"

/*
 * A search path loses to a program's RPATH, but a library that is already loaded under the wanted name does
 * not. A build leaves out a mock for which it lacks the headers.
 */
static const char *const runtimes[] = {MOCK_RUNTIMES}, *const stand_ins[] = {MOCK_STAND_INS, MOCK_CUDA_11,
                                                                             MOCK_LOADER};

static struct error *join_path(const char *folder, const char *name, char result[PATH_MAX])
{
    if (snprintf(result, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return error_format("%s/%s: the path is too long", folder, name);
    return NULL;
}

struct error *preload_find_libraries(char folder[PATH_MAX])
{
    char executable[PATH_MAX], library[PATH_MAX];
    if (!realpath("/proc/self/exe", executable))
        return error_errno("cannot find " PRELOAD_LIBRARY ": /proc/self/exe");
    TRY(join_path(dirname(dirname(executable)), "lib", folder));
    TRY(join_path(folder, PRELOAD_LIBRARY, library));
    return access(library, R_OK) == 0 ? NULL : error_errno("%s", library);
}

/** Whoever could write to this folder could put code into the program, so it must be the user's alone. */
static struct error *make_private_folder(char folder[PATH_MAX])
{
    const char *temporary = gmt_variable("TMPDIR");
    if (!temporary || temporary[0] != '/' || strpbrk(temporary, LOADER_SPECIALS))
        temporary = "/tmp";
    char name[64];
    (void)snprintf(name, sizeof name, "gpumemtrace-%lu", (unsigned long)geteuid());
    TRY(join_path(temporary, name, folder));

    struct stat status;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        return error_errno("%s: cannot make a link to the libraries here", folder);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        return error_format("%s: not a folder that only you can write to; remove it or set TMPDIR", folder);
    return NULL;
}

// The link stays, because the program's children may outlive us.
struct error *preload_give_plain_name(char folder[PATH_MAX])
{
    if (!strpbrk(folder, LOADER_SPECIALS))
        return NULL;
    char parent[PATH_MAX], name[32], link[PATH_MAX], target[PATH_MAX] = "";
    TRY(make_private_folder(parent));
    (void)snprintf(name, sizeof name, "lib-%08lx", crc32_z(0, (const Bytef *)folder, strlen(folder)));
    TRY(join_path(parent, name, link));
    if (symlink(folder, link) != 0 && errno != EEXIST)
        return error_errno("%s: cannot make a link to the libraries", link);
    if (readlink(link, target, sizeof target - 1) < 0 || strcmp(target, folder) != 0)
        return error_format("%s: not a link to %s; remove it", link, folder);
    memcpy(folder, link, PATH_MAX);
    return NULL;
}

static struct error *prepend(const char *variable, const char *item)
{
    const char *rest = gmt_variable(variable);
    char *list;
    TRY_MEMORY(asprintf(&list, "%s%s%s", item, rest ? ":" : "", rest ? rest : "") >= 0);
    int failed = setenv(variable, list, 1);
    free(list);
    return failed ? &error_no_memory : NULL;
}

static struct error *preload_each(const char *folder, const char *const *names, size_t count, bool *found)
{
    char path[PATH_MAX];
    while (count-- > 0) {
        TRY(join_path(folder, names[count], path));
        if (access(path, R_OK) == 0) {
            TRY(prepend("LD_PRELOAD", path));
            *found = true;
        }
    }
    return NULL;
}

static struct error *export_mocks(const char *libraries)
{
    char folder[PATH_MAX];
    TRY(join_path(libraries, PRELOAD_MOCK_FOLDER, folder));
    const char *name = gmt_variable("GPUMEMTRACE_MOCK_CARD");
    const struct mock_card *card = name ? mock_card_named(name) : NULL;
    bool found = false;
    // AMD's RCCL and MAGMA have the same functions as NVIDIA's, and must keep them.
    if (!card || (card->vendors & MOCK_NVIDIA))
        TRY(preload_each(folder, stand_ins, COUNT_OF(stand_ins), &found));
    TRY(preload_each(folder, runtimes, COUNT_OF(runtimes), &found));
    if (!found)
        return error_format("%s: the mock GPU's libraries are missing", folder);
    return prepend("LD_LIBRARY_PATH", folder); // For names without a version, such as libcuda.so.
}

struct error *preload_export(bool mock)
{
    char folder[PATH_MAX], library[PATH_MAX];
    TRY(preload_find_libraries(folder));
    TRY(preload_give_plain_name(folder));
    if (mock)
        TRY(export_mocks(folder));
    TRY(join_path(folder, PRELOAD_LIBRARY, library));
    TRY(prepend("LD_PRELOAD", library));
    // GCC's AddressSanitizer refuses to start behind another library. The user's own options come later and
    // win.
    return prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}
