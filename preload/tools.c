/* NVTX and Kokkos each load one tool, which a variable names. We take that place where it is free. */
#include <dlfcn.h>
#include <link.h>

#include "preload/settings.h"
#include "preload/trace.h"

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"

// Kokkos::initialize(InitArguments), which went when the variable was renamed.
#define OLD_KOKKOS_SYMBOL "_ZN6Kokkos10initializeENS_13InitArgumentsE"

struct loaded {
    const char *own_path;
    bool kokkos;
};

static int inspect(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    static const char *const prefixes[] = {"libkokkoscore", "libtrilinos_kokkoscore"};
    struct loaded *loaded = data;
    const char *path = info->dlpi_name ? info->dlpi_name : "";
    for (size_t i = 0; i < COUNT(prefixes); i++)
        loaded->kokkos |= strncmp(file_name(path), prefixes[i], strlen(prefixes[i])) == 0;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if ((uintptr_t)inspect - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr < info->dlpi_phdr[i].p_memsz)
            loaded->own_path = path;
    return 0;
}

/**
 * Whether @variable names a tool of the user's. If so, the trace says so. Any copy of this library is none.
 */
static bool yields(const char *variable, const char *own_path)
{
    const char *value = gmt_variable(variable);
    if (!value || (!strchr(value, ';') && strcmp(file_name(value), file_name(own_path)) == 0))
        return false;
    recorder_note(GMT_NOTE_OTHER_TOOL, variable);
    return true;
}

static void offer(const char *variable, const char *own_path)
{
    const char *value = gmt_variable(variable);
    if (!value || strcmp(value, own_path) != 0)
        settings_export(variable, own_path);
}

static bool has_old_kokkos(void)
{
    KEEP_LOADER_STATE;
    return loader_lookup(RTLD_DEFAULT, OLD_KOKKOS_SYMBOL) != NULL;
}

/** Newer releases warn about the old variable, and abort if the two differ. */
static void offer_to_kokkos(const struct loaded *loaded)
{
    bool new_is_taken = yields(KOKKOS_VARIABLE, loaded->own_path);
    bool old_is_taken = yields(OLD_KOKKOS_VARIABLE, loaded->own_path);
    if (new_is_taken != old_is_taken) {
        const char *inherited = new_is_taken ? OLD_KOKKOS_VARIABLE : KOKKOS_VARIABLE;
        if (gmt_variable(inherited))
            settings_export(inherited, NULL);
    }
    if (new_is_taken || old_is_taken)
        return;
    offer(KOKKOS_VARIABLE, loaded->own_path);
    if (gmt_variable(OLD_KOKKOS_VARIABLE) || (loaded->kokkos && has_old_kokkos()))
        offer(OLD_KOKKOS_VARIABLE, loaded->own_path);
}

// No part of process_start(), which the lookup above calls.
__attribute__((constructor)) static void offer_to_all(void)
{
    KEEP_ERRNO;
    process_start();
    struct loaded loaded = {0};
    if (settings.regions)
        dl_iterate_phdr(inspect, &loaded);
    if (!loaded.own_path || !*loaded.own_path)
        return;
    if (!yields(NVTX_VARIABLE, loaded.own_path))
        offer(NVTX_VARIABLE, loaded.own_path);
    offer_to_kokkos(&loaded);
}
