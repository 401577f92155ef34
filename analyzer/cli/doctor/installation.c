/* Our own files, and the unwinder that the library loads. */
#include <dlfcn.h>
#include <link.h>

#include "analyzer/cli/doctor/checks.h"
#include "analyzer/cli/run/preload.h"
#include "mock/files.h"

#define LIBUNWIND "libunwind.so.8"

DEFINE_SCOPED(dlclose)

static void check_library_path(struct examination *examination)
{
    char plain[PATH_MAX];
    memcpy(plain, examination->libraries, sizeof plain);
    SCOPED(error_destroy) struct error *error = preload_give_plain_name(plain);
    if (error) {
        findings_add(&examination->findings, VERDICT_FAULT, "library", "%s", error->message);
        findings_continue("LD_PRELOAD cannot hold the path %s, so it needs a link.", examination->libraries);
        findings_continue("Set TMPDIR to a folder that you can write to, or move the installation.");
        examination->libraries[0] = '\0';
        return;
    }
    findings_add(&examination->findings, VERDICT_FINE, "library", "%s/" PRELOAD_LIBRARY,
                 examination->libraries);
    if (strcmp(plain, examination->libraries) != 0)
        findings_continue("LD_PRELOAD cannot hold this path, so use `gpumemtrace run`, or the link that "
                          "`gpumemtrace --library` prints.");
}

void check_library(struct examination *examination)
{
    SCOPED(error_destroy) struct error *error = preload_find_libraries(examination->libraries);
    if (!error) {
        check_library_path(examination);
        return;
    }
    examination->libraries[0] = '\0';
    findings_add(&examination->findings, VERDICT_FAULT, "library", "%s", error->message);
    findings_continue("Install gpumemtrace again. Its bin and lib folders must stay side by side.");
}

/** They come and go together, so the first that is absent speaks for the rest. */
static bool check_stand_ins(struct examination *examination, const char *folder)
{
    static const char *const files[] = {MOCK_LOADER, MOCK_STAND_INS, MOCK_CUDA_11, MOCK_ON_DEMAND,
                                        MOCK_FALLBACKS};
    char path[PATH_MAX + 64];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        (void)snprintf(path, sizeof path, "%s/%s", folder, files[i]);
        if (access(path, R_OK) != 0) {
            findings_add(&examination->findings, VERDICT_REMARK, "mocks", "the stand-ins lack %s", path);
            findings_continue("Only a dry run needs them. Install gpumemtrace again.");
            return false;
        }
    }
    return true;
}

void check_mocks(struct examination *examination)
{
    static const char *const mocks[] = {MOCK_RUNTIMES};
    char folder[PATH_MAX + 32], path[PATH_MAX + 64];
    (void)snprintf(folder, sizeof folder, "%s/" PRELOAD_MOCK_FOLDER, examination->libraries);
    bool whole = true;
    for (size_t i = 0; i < COUNT_OF(mocks); i++) {
        (void)snprintf(path, sizeof path, "%s/%s", folder, mocks[i]);
        if (access(path, R_OK) == 0) {
            examination->has_mock |= strcmp(mocks[i], "libcuda.so.1") == 0;
            continue;
        }
        whole = false;
        findings_add(&examination->findings, VERDICT_REMARK, "mocks", "%s is missing", path);
        findings_continue("Only --mock-gpu needs it. %s", strstr(mocks[i], "hsa")
                                                              ? "Build with the HSA headers installed."
                                                              : "Install gpumemtrace again.");
    }
    if (check_stand_ins(examination, folder) && whole)
        findings_add(&examination->findings, VERDICT_FINE, "mocks", "CUDA and HSA, in %s", folder);
}

void check_unwinder(struct examination *examination)
{
    char bundled[PATH_MAX + 32];
    (void)snprintf(bundled, sizeof bundled, "%s/gpumemtrace/" LIBUNWIND, examination->libraries);
    SCOPED(dlclose) void *library = dlopen(LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    SCOPED(free) char *cause = library ? NULL : strdup(dlerror());
    if (!library && examination->libraries[0])
        library = dlopen(bundled, RTLD_NOW | RTLD_LOCAL);

    struct link_map *map;
    if (library && dlsym(library, "unw_backtrace") && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0) {
        findings_add(&examination->findings, VERDICT_FINE, "libunwind", "%s", map->l_name);
        return;
    }
    findings_add(&examination->findings, VERDICT_REMARK, "libunwind", "%s",
                 cause ? cause : LIBUNWIND " has no unw_backtrace");
    findings_continue("Some stacks will be slower to find. Install libunwind8 (Debian) or libunwind (RHEL).");
}
