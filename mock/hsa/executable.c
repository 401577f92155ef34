#include "executable.h"

#include "blit.h"
#include "block.h"
#include "code_object.h"

#include "mock/machine.h"

#include <stdlib.h>
#include <sys/param.h>

// What a code object says of a kernel, under the kernel's name and ".kd".
struct kernel_descriptor {
    uint32_t group_size, private_size, arguments_size;
    char rest[52];
};

// A symbol's address is its handle, and for a kernel also the kernel object.
struct symbol {
    struct kernel_descriptor descriptor; // first: programs read it at the kernel object
    struct symbol *next;
    hsa_symbol_kind_t kind;
    blit_function *stand_in;
    void *address;
    uint32_t size;
    bool owns_memory;
    char name[];
};

struct executable {
    struct symbol *symbols;
    size_t charges[MOCK_MAX_GPUS];
};

void kernel_launch(uint64_t kernel_object, const void *arguments)
{
    const struct symbol *symbol = pointer_from(kernel_object);
    if (symbol && symbol->stand_in)
        symbol->stand_in(arguments);
}

static struct symbol *add_symbol(struct executable *executable, const char *name)
{
    size_t length = strlen(name);
    struct symbol *symbol = calloc(1, sizeof *symbol + length + 1);
    if (!symbol)
        return NULL;
    memcpy(symbol->name, name, length + 1);
    bool is_kernel = length > 3 && strcmp(name + length - 3, ".kd") == 0;
    symbol->kind = is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE;
    symbol->stand_in = blit_find(name);
    symbol->next = executable->symbols;
    executable->symbols = symbol;
    return symbol;
}

static hsa_status_t load_symbol(struct executable *executable, struct agent *agent,
                                const struct code_object *code, const Elf64_Sym *entry, uint64_t name_offset)
{
    Elf64_Shdr home;
    if (name_offset >= code->size || !memchr(code->bytes + name_offset, 0, code->size - name_offset) ||
        !code_read_section(code, entry->st_shndx, &home) || entry->st_size > UINT32_MAX)
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    struct symbol *symbol = add_symbol(executable, code->bytes + name_offset);
    if (!symbol)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    uint64_t offset = home.sh_offset + entry->st_value - home.sh_addr;
    if (symbol->kind == HSA_SYMBOL_KIND_KERNEL)
        return code_read(code, offset, &symbol->descriptor, sizeof symbol->descriptor)
                   ? HSA_STATUS_SUCCESS
                   : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    if (!entry->st_size)
        return HSA_STATUS_SUCCESS;

    symbol->size = (uint32_t)entry->st_size;
    hsa_status_t status = block_allocate_uncharged(&agent->pools[0], symbol->size, &symbol->address);
    symbol->owns_memory = status == HSA_STATUS_SUCCESS;
    if (symbol->owns_memory && home.sh_type != SHT_NOBITS &&
        !code_read(code, offset, symbol->address, symbol->size))
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    return status;
}

/** ROCr takes one piece of the GPU's memory for all the segments of a code object, variables included. */
static bool charge_code(struct executable *executable, struct agent *agent, const struct code_object *code)
{
    size_t size = code_loaded_size(code);
    if (!agent_charge(agent, size))
        return false;
    if (agent_is_gpu(agent))
        executable->charges[agent->gpu] += roundup(size, GRANULE);
    return true;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent_id,
                                                   hsa_code_object_reader_t reader, const char *options,
                                                   hsa_loaded_code_object_t *loaded)
{
    const struct code_object *code = pointer_from(reader.handle);
    struct agent *agent = agent_from(agent_id);
    if (!agent)
        return HSA_STATUS_ERROR_INVALID_AGENT;
    if (!executable.handle)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (!code)
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
    Elf64_Shdr table = {0}, names;
    for (size_t i = 0; table.sh_type != SHT_DYNSYM; i++)
        if (!code_read_section(code, i, &table))
            return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    if (!code_read_section(code, table.sh_link, &names))
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    if (!charge_code(pointer_from(executable.handle), agent, code))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;

    hsa_status_t status = HSA_STATUS_SUCCESS;
    Elf64_Sym entry;
    for (size_t i = 0; i < table.sh_size / sizeof entry && status == HSA_STATUS_SUCCESS; i++) {
        if (!code_read(code, table.sh_offset + i * sizeof entry, &entry, sizeof entry))
            return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
        if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_shndx != SHN_UNDEF)
            status = load_symbol(pointer_from(executable.handle), agent, code, &entry,
                                 names.sh_offset + entry.st_name);
    }
    if (loaded)
        loaded->handle = executable.handle;
    return status;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *result)
{
    if (!result)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    result->handle = (uintptr_t)calloc(1, sizeof(struct executable));
    return result->handle ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t state, const char *options,
                                   hsa_executable_t *result)
{
    return hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, options, result);
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t code, const char *options)
{
    return hsa_executable_load_agent_code_object(executable, agent, (hsa_code_object_reader_t){code.handle},
                                                 options, NULL);
}

// Whatever has loaded is valid.
hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *faults)
{
    return executable.handle ? ANSWER(faults, uint32_t, 0) : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
}

hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char *options, uint32_t *faults)
{
    return hsa_executable_validate(executable, faults);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle)
{
    struct executable *executable = pointer_from(handle.handle);
    if (!executable)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    for (struct symbol *symbol = executable->symbols, *next; symbol; symbol = next) {
        next = symbol->next;
        if (symbol->owns_memory)
            block_release(symbol->address, BLOCK_ALLOCATED);
        free(symbol);
    }
    for (int gpu = 0; gpu < MOCK_MAX_GPUS; gpu++)
        if (executable->charges[gpu])
            agent_refund(agent_at(gpu), executable->charges[gpu]);
    free(executable);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable, hsa_agent_t agent,
                                                         const char *name, void *address)
{
    struct symbol *symbol = add_symbol(pointer_from(executable.handle), name);
    if (!symbol)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    symbol->address = address;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable, const char *name,
                                                   void *address)
{
    return hsa_executable_agent_global_variable_define(executable, (hsa_agent_t){0}, name, address);
}

ALIAS(hsa_executable_readonly_variable_define, hsa_executable_agent_global_variable_define);

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent, hsa_executable_symbol_t *result)
{
    const struct executable *executable = pointer_from(handle.handle);
    for (const struct symbol *symbol = executable->symbols; symbol; symbol = symbol->next)
        if (strcmp(symbol->name, name) == 0)
            return ANSWER(result, hsa_executable_symbol_t, (uintptr_t)symbol);
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char *module, const char *name,
                                       hsa_agent_t agent, int32_t convention, hsa_executable_symbol_t *result)
{
    return hsa_executable_get_symbol_by_name(executable, name, &agent, result);
}

hsa_status_t hsa_executable_iterate_agent_symbols(hsa_executable_t handle, hsa_agent_t agent,
                                                  hsa_status_t (*callback)(hsa_executable_t, hsa_agent_t,
                                                                           hsa_executable_symbol_t, void *),
                                                  void *data)
{
    const struct executable *executable = pointer_from(handle.handle);
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (const struct symbol *symbol = executable->symbols; symbol && !status; symbol = symbol->next)
        status = callback(handle, agent, (hsa_executable_symbol_t){(uintptr_t)symbol}, data);
    return status;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t handle,
                                            hsa_status_t (*callback)(hsa_executable_t,
                                                                     hsa_executable_symbol_t, void *),
                                            void *data)
{
    const struct executable *executable = pointer_from(handle.handle);
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (const struct symbol *symbol = executable->symbols; symbol && !status; symbol = symbol->next)
        status = callback(handle, (hsa_executable_symbol_t){(uintptr_t)symbol}, data);
    return status;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    const struct symbol *symbol = pointer_from(handle.handle);
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(value, hsa_symbol_kind_t, symbol->kind);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
        return ANSWER(value, uint32_t, (uint32_t)strlen(symbol->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
        return answer(value, symbol->name, strlen(symbol->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
        return ANSWER(value, uint64_t, handle.handle);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
        return ANSWER(value, uint32_t, symbol->descriptor.arguments_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
        return ANSWER(value, uint32_t, 16);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
        return ANSWER(value, uint32_t, symbol->descriptor.group_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
        return ANSWER(value, uint32_t, symbol->descriptor.private_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return ANSWER(value, uint64_t, (uintptr_t)symbol->address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
        return ANSWER(value, uint32_t, symbol->size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST:
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
        return ANSWER(value, bool, false);
    default:
        return refuse_attribute(__func__, attribute);
    }
}
