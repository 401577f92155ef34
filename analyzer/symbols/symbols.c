#include "analyzer/symbols/symbols.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/symbols/binary.h"
#include "analyzer/symbols/debug_info.h"
#include "analyzer/symbols/names.h"
#include "analyzer/symbols/table.h"

struct symbols {
    symbols_warning_handler *warn;
    void *context;
    void *modules;
    struct frame_list answer;
};

struct symbols_module {
    struct symbols *symbols;
    const char *path, *build_id; // Both point into `text`.
    bool opened;
    Elf *elf, *debug_file;
    struct symbol_table table;
    struct debug_info *debug_info;
    char text[];
};

struct symbols *symbols_create(symbols_warning_handler *warn, void *context)
{
    struct symbols *symbols = malloc(sizeof *symbols);
    if (symbols)
        *symbols = (struct symbols){.warn = warn, .context = context};
    return symbols;
}

static void module_free(void *pointer)
{
    struct symbols_module *module = pointer;
    debug_info_close(module->debug_info);
    symbol_table_free(&module->table);
    elf_end(module->debug_file);
    elf_end(module->elf);
    free(module);
}

void symbols_destroy(struct symbols *symbols)
{
    if (!symbols)
        return;
    tdestroy(symbols->modules, module_free);
    frame_list_clear(&symbols->answer);
    vector_free(&symbols->answer.frames);
    free(symbols);
}

static int compare_modules(const void *left, const void *right)
{
    const struct symbols_module *first = left, *second = right;
    int order = strcmp(first->build_id, second->build_id);
    return order ? order : strcmp(first->path, second->path);
}

struct symbols_module *symbols_module(struct symbols *symbols, const char *path, const char *build_id)
{
    size_t path_size = strlen(path) + 1, id_size = strlen(build_id) + 1;
    struct symbols_module *module = calloc(1, sizeof *module + path_size + id_size);
    if (!module)
        return NULL;
    module->symbols = symbols;
    module->path = memcpy(module->text, path, path_size);
    module->build_id = memcpy(module->text + path_size, build_id, id_size);

    struct symbols_module **known = tsearch(module, &symbols->modules, compare_modules);
    if (!known || *known != module)
        free(module);
    return known ? *known : NULL;
}

static void warn_unusable(const struct symbols_module *module, const char *cause)
{
    // The kernel's own code is in no file, so there is nothing for the user to put right.
    if (!module->symbols->warn || strncmp(module->path, "linux-vdso.so", strlen("linux-vdso.so")) == 0)
        return;
    char message[PATH_MAX + 200];
    (void)snprintf(message, sizeof message, "%.*s: %s; its frames show as module+offset", PATH_MAX,
                   module->path, cause);
    module->symbols->warn(module->symbols->context, message);
}

/** The module's file, unless it is gone or is no longer what was traced. */
static Elf *open_recorded_binary(const struct symbols_module *module)
{
    const char *cause;
    Elf *elf = binary_open(module->path, &cause);
    if (elf) {
        char actual[BUILD_ID_TEXT_MAX];
        binary_build_id(elf, actual);
        if (strcasecmp(actual, module->build_id) == 0)
            return elf;
        cause = "its build id has changed since it was traced";
        elf_end(elf);
    }
    warn_unusable(module, cause);
    return NULL;
}

static bool module_open(struct symbols_module *module)
{
    module->opened = true;
    module->elf = open_recorded_binary(module);
    if (!module->elf)
        return true;
    if (!debug_info_open(module->elf, module->path, &module->debug_info))
        return false;

    char debug_path[PATH_MAX];
    if (!module->debug_info)
        module->debug_file = binary_open_debug_file(module->elf, module->path, debug_path);
    if (module->debug_file && (!debug_info_open(module->debug_file, debug_path, &module->debug_info) ||
                               !symbol_table_load(&module->table, module->debug_file, SHT_SYMTAB)))
        return false;
    return symbol_table_load(&module->table, module->elf, SHT_SYMTAB) &&
           symbol_table_load(&module->table, module->elf, SHT_DYNSYM);
}

static bool name_by_offset(const struct symbols_module *module, uint64_t address, struct symbols_frame *frame)
{
    char *name;
    if (asprintf(&name, "%s+0x%" PRIx64, text_file_name(module->path), address) < 0)
        return false;
    free((char *)frame->function);
    frame->function = name;
    return true;
}

size_t symbols_resolve(struct symbols_module *module, uint64_t address, const struct symbols_frame **frames)
{
    struct frame_list *answer = &module->symbols->answer;
    frame_list_clear(answer);
    if (!module->opened && !module_open(module))
        return 0;

    const char *symbol = symbol_table_find(&module->table, address);
    if (module->debug_info && !debug_info_resolve(module->debug_info, address, symbol, answer))
        return 0;
    if (!answer->frames.count && !frame_list_add(answer, names_of_symbol(symbol ? symbol : ""), NULL, 0))
        return 0;
    VECTOR_FOR_EACH(frame, &answer->frames) {
        if (!frame->function[0] && !name_by_offset(module, address, frame))
            return 0;
    }
    *frames = answer->frames.items;
    return answer->frames.count;
}
