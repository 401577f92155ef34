/* Other tools that want the same places in a process as we do. */
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>

#include "analyzer/base/text.h"
#include "analyzer/cli/doctor/checks.h"
#include "analyzer/cli/run/preload.h"
#include "gpumemtrace/launch.h"

#define SYSTEM_PRELOADS "/etc/ld.so.preload"

DEFINE_SCOPED(dlclose)
DEFINE_SCOPED(elf_end)

/** Read from the file, since dlsym may be one of the things that it replaces. */
static bool defines(const char *path, const char *wanted)
{
    elf_version(EV_CURRENT);
    SCOPED(close) int file = open(path, O_RDONLY | O_CLOEXEC);
    SCOPED(elf_end) Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        GElf_Sym symbol;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (symbol.st_shndx != SHN_UNDEF && name && strcmp(name, wanted) == 0)
                return true;
        }
    }
    return false;
}

static const char *first_contested(const char *path)
{
    static const char *const contested[] = {
        "dlsym",       "cuGetProcAddress_v2", "cuGetProcAddress", "cuMemAlloc_v2",
        "cuMemCreate", "cudaMalloc",          "hipMalloc",        "hsa_amd_memory_pool_allocate",
    };
    for (size_t i = 0; i < COUNT_OF(contested); i++)
        if (defines(path, contested[i]))
            return contested[i];
    return NULL;
}

static bool is_ours(const char *path)
{
    return strcmp(text_file_name(path), PRELOAD_LIBRARY) == 0;
}

/** It was preloaded into us too, so the loader knows which file it is. */
static void check_preload(struct findings *findings, const char *name, const char *source)
{
    SCOPED(dlclose) void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0) {
        findings_add(findings, is_ours(name) ? VERDICT_FAULT : VERDICT_REMARK, "preloads",
                     "%s names %s, which cannot be loaded", source, name);
        findings_continue("Give its full path, which must have no space or colon, or take it out.");
        return;
    }
    const char *function = is_ours(name) ? NULL : first_contested(map->l_name);
    if (function) {
        findings_add(findings, VERDICT_REMARK, "preloads", "%s, in %s, also defines %s", map->l_name, source,
                     function);
        findings_continue("Put " PRELOAD_LIBRARY " before it, as `gpumemtrace run` does.");
    } else {
        findings_add(findings, VERDICT_FINE, "preloads", "%s, in %s, %s", map->l_name, source,
                     is_ours(name) ? "is the tracer" : "does not compete");
    }
}

/** Returns how many libraries @list names. */
static size_t check_list(struct findings *findings, char *list, const char *source)
{
    size_t count = 0;
    for (char *name; (name = strsep(&list, " :\t\n"));) {
        if (*name) {
            check_preload(findings, name, source);
            count++;
        }
    }
    return count;
}

void check_preloads(struct findings *findings)
{
    const char *variable = gmt_variable("LD_PRELOAD");
    SCOPED(free) char *list = variable ? strdup(variable) : NULL;
    size_t count = check_list(findings, list, "LD_PRELOAD"), size = 0;

    SCOPED(fclose) FILE *file = fopen(SYSTEM_PRELOADS, "re");
    SCOPED(free) char *line = NULL;
    while (file && getline(&line, &size, file) > 0) {
        line[strcspn(line, "#")] = '\0';
        count += check_list(findings, line, SYSTEM_PRELOADS);
    }
    if (!count)
        findings_add(findings, VERDICT_FINE, "preloads", "none");
}

void check_tools(struct findings *findings)
{
    static const struct {
        const char *variable, *loss;
    } tools[] = {
        {"NVTX_INJECTION64_PATH", "NVTX ranges"},
        {"KOKKOS_TOOLS_LIBS", "Kokkos regions and labels"},
        {"KOKKOS_PROFILE_LIBRARY", "Kokkos regions and labels"},
    };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const char *value = gmt_variable(tools[i].variable);
        if (!value || (is_ours(value) && !strchr(value, ';')))
            continue;
        found = true;
        findings_add(findings, VERDICT_REMARK, "other tools", "%s is %s", tools[i].variable, value);
        findings_continue("%s go to that tool. Unset the variable to record them.", tools[i].loss);
    }
    if (!found)
        findings_add(findings, VERDICT_FINE, "other tools", "none takes NVTX ranges or Kokkos regions");
}
