/* Reading the kernels and variables of a cubin, which is an ELF file. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "mock/cuda/driver/code.h"

enum {
    MACHINE_CUDA = 190,
    FIRST_ABI_WITH_NOTES = 8,
    SECTION_INFO = SHT_LOPROC,
    SYMBOL_MANAGED = 0x04,
    SYMBOL_KERNEL = 0x10,
    SYMBOL_CUDA_OBJECT = STT_LOPROC,
    RESERVED_SHARED_BYTES = 1024, // counted in a kernel's own from sm_90 on
};

/** An info section is a list of these. One of the format INFO_SIZED is followed by @size bytes. */
struct info {
    uint8_t format, attribute;
    uint16_t size;
};

enum {
    INFO_SIZED = 4,
    INFO_MOST_THREADS = 0x05,
    INFO_REQUIRED_THREADS = 0x10,
    INFO_FRAME_SIZE = 0x11,
    INFO_PARAMETER = 0x17,
    INFO_REGISTERS = 0x2f,
    INFO_CLUSTER = 0x3d,
    INFO_LARGE_PARAMETER = 0x45,
};

struct cubin {
    const char *image;
    size_t size;
    Elf64_Ehdr header;
    Elf64_Shdr symbols;
    CUkernel *kernels; // by the section that holds their code
};

static CUresult copy_out(const struct cubin *cubin, uint64_t offset, size_t size, void *result)
{
    if (offset > cubin->size || size > cubin->size - offset)
        return CUDA_ERROR_INVALID_IMAGE;
    memcpy(result, cubin->image + offset, size);
    return CUDA_SUCCESS;
}

static CUresult get_section(const struct cubin *cubin, size_t index, Elf64_Shdr *result)
{
    if (index >= cubin->header.e_shnum)
        return CUDA_ERROR_INVALID_IMAGE;
    return copy_out(cubin, cubin->header.e_shoff + index * sizeof *result, sizeof *result, result);
}

static CUresult get_symbol(const struct cubin *cubin, size_t index, Elf64_Sym *result)
{
    return copy_out(cubin, cubin->symbols.sh_offset + index * sizeof *result, sizeof *result, result);
}

static CUresult get_name(const struct cubin *cubin, size_t table, size_t offset, const char **result)
{
    Elf64_Shdr names;
    char last;
    TRY(get_section(cubin, table, &names));
    if (offset >= names.sh_size || names.sh_size > UINT64_MAX - names.sh_offset)
        return CUDA_ERROR_INVALID_IMAGE;
    TRY(copy_out(cubin, names.sh_offset + names.sh_size - 1, 1, &last));
    *result = cubin->image + names.sh_offset + offset;
    return last ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

static CUkernel kernel_in(const struct cubin *cubin, size_t section)
{
    return section < cubin->header.e_shnum ? cubin->kernels[section] : NULL;
}

static CUresult read_variable(CUlibrary library, const struct cubin *cubin, const Elf64_Sym *symbol,
                              const char *name)
{
    Elf64_Shdr section;
    const char *section_name;
    TRY(get_section(cubin, symbol->st_shndx, &section));
    TRY(get_name(cubin, cubin->header.e_shstrndx, section.sh_name, &section_name));
    if (!strstr(section_name, ".nv.global") && strcmp(section_name, ".nv.constant3") != 0)
        return CUDA_SUCCESS;
    struct variable *variable =
        library_add_variable(library, name, symbol->st_size, symbol->st_other & SYMBOL_MANAGED);
    if (!variable)
        return CUDA_ERROR_OUT_OF_MEMORY;
    library->variable_bytes += variable->managed ? 0 : variable->size;
    if (section.sh_type == SHT_NOBITS || strcmp(section_name, ".nv.global") == 0 || !variable->size)
        return CUDA_SUCCESS;
    if (variable->size > cubin->size)
        return CUDA_ERROR_INVALID_IMAGE;
    variable->initial = malloc(variable->size);
    if (!variable->initial)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return copy_out(cubin, section.sh_offset + symbol->st_value, variable->size, variable->initial);
}

static CUresult read_symbols(CUlibrary library, struct cubin *cubin)
{
    for (size_t index = 0; index < cubin->header.e_shnum && cubin->symbols.sh_type != SHT_SYMTAB; index++)
        TRY(get_section(cubin, index, &cubin->symbols));
    if (cubin->symbols.sh_type != SHT_SYMTAB)
        return CUDA_ERROR_INVALID_IMAGE;
    for (size_t index = 1; index < cubin->symbols.sh_size / sizeof(Elf64_Sym); index++) {
        Elf64_Sym symbol;
        const char *name;
        TRY(get_symbol(cubin, index, &symbol));
        if (symbol.st_shndx == SHN_UNDEF && !get_name(cubin, cubin->symbols.sh_link, symbol.st_name, &name))
            library->calls_malloc |= strcmp(name, "malloc") == 0;
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= cubin->header.e_shnum)
            continue;
        TRY(get_name(cubin, cubin->symbols.sh_link, symbol.st_name, &name));
        int type = ELF64_ST_TYPE(symbol.st_info);
        if (type == STT_OBJECT || type == SYMBOL_CUDA_OBJECT) {
            TRY(read_variable(library, cubin, &symbol, name));
        } else if (type == STT_FUNC && symbol.st_other & SYMBOL_KERNEL) {
            CUkernel kernel = cubin->kernels[symbol.st_shndx] = library_add_kernel(library, name);
            if (!kernel)
                return CUDA_ERROR_OUT_OF_MEMORY;
            kernel->described = true;
        }
    }
    return CUDA_SUCCESS;
}

static CUresult set_parameter(CUkernel kernel, size_t index, struct parameter parameter)
{
    if (index >= kernel->parameter_count) {
        struct parameter *more = reallocarray(kernel->parameters, index + 1, sizeof *more);
        if (!more)
            return CUDA_ERROR_OUT_OF_MEMORY;
        memset(more + kernel->parameter_count, 0, (index - kernel->parameter_count) * sizeof *more);
        kernel->parameters = more;
        kernel->parameter_count = index + 1;
    }
    kernel->parameters[index] = parameter;
    return CUDA_SUCCESS;
}

/** @kernel is the one that the whole section is about, or NULL if each record names its own. */
static CUresult read_record(const struct cubin *cubin, CUkernel kernel, int attribute,
                            const uint32_t words[3])
{
    if (attribute == INFO_REGISTERS || attribute == INFO_FRAME_SIZE) {
        Elf64_Sym symbol;
        TRY(get_symbol(cubin, words[0], &symbol));
        kernel = symbol.st_other & SYMBOL_KERNEL ? kernel_in(cubin, symbol.st_shndx) : NULL;
    }
    if (!kernel)
        return CUDA_SUCCESS;
    struct mock_dim3 shape = {words[0], words[1], words[2]};
    switch (attribute) {
    case INFO_REGISTERS:
        kernel->registers = (uint8_t)words[1];
        break;
    case INFO_FRAME_SIZE:
        kernel->local_bytes = (int)words[1];
        break;
    case INFO_MOST_THREADS:
    case INFO_REQUIRED_THREADS:
        kernel->most_threads = volume(shape) < MAX_THREADS_PER_BLOCK ? (int)volume(shape) : 0;
        break;
    case INFO_CLUSTER:
        kernel->cluster = shape;
        break;
    case INFO_PARAMETER:
    case INFO_LARGE_PARAMETER:
        return set_parameter(kernel, words[1] & 0xffff,
                             (struct parameter){words[1] >> 16, attribute == INFO_PARAMETER
                                                                    ? words[2] >> 18
                                                                    : words[2] & 0xffff});
    default:
        break;
    }
    return CUDA_SUCCESS;
}

static CUresult read_info(const struct cubin *cubin, const Elf64_Shdr *section)
{
    struct info info;
    for (uint64_t done = 0; done + sizeof info <= section->sh_size;) {
        TRY(copy_out(cubin, section->sh_offset + done, sizeof info, &info));
        done += sizeof info;
        if (info.format != INFO_SIZED)
            continue;
        uint32_t words[3] = {0};
        TRY(copy_out(cubin, section->sh_offset + done, info.size < sizeof words ? info.size : sizeof words,
                     words));
        TRY(read_record(cubin, kernel_in(cubin, section->sh_info), info.attribute, words));
        done += info.size;
    }
    return CUDA_SUCCESS;
}

static CUresult read_section(CUlibrary library, const struct cubin *cubin, size_t index)
{
    enum {
        NOTE_VIRTUAL_ARCHITECTURE = 26
    };
    Elf64_Shdr section;
    const char *name;
    TRY(get_section(cubin, index, &section));
    if (section.sh_type == SECTION_INFO)
        return read_info(cubin, &section);
    TRY(get_name(cubin, cubin->header.e_shstrndx, section.sh_name, &name));
    CUkernel kernel = kernel_in(cubin, section.sh_info);
    if (kernel && strncmp(name, ".nv.shared.", strlen(".nv.shared.")) == 0) {
        int bytes = (int)(section.sh_size & INT_MAX);
        kernel->shared_bytes = library->binary_version >= 90 && bytes >= RESERVED_SHARED_BYTES
                                   ? bytes - RESERVED_SHARED_BYTES
                                   : bytes;
    } else if (strcmp(name, ".nv.constant3") == 0) {
        library->constant_bytes = (int)section.sh_size;
    } else if (strcmp(name, ".note.nv.cuinfo") == 0 || strcmp(name, ".note.nv.cuver") == 0) {
        uint16_t architecture;
        TRY(copy_out(cubin, section.sh_offset + NOTE_VIRTUAL_ARCHITECTURE, sizeof architecture,
                     &architecture));
        library->ptx_version = architecture;
    }
    return CUDA_SUCCESS;
}

CUresult cubin_read(CUlibrary library, const char *image, size_t size)
{
    struct cubin cubin = {.image = image, .size = size};
    if (size < SELFMAG || strncmp(image, ELFMAG, SELFMAG) != 0)
        return CUDA_SUCCESS;
    TRY(copy_out(&cubin, 0, sizeof cubin.header, &cubin.header));
    if (cubin.header.e_machine != MACHINE_CUDA || cubin.header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !cubin.header.e_shnum)
        return CUDA_SUCCESS;
    uint32_t flags = cubin.header.e_flags;
    bool has_notes = cubin.header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_NOTES;
    library->binary_version = (uint8_t)(has_notes ? flags >> 8 : flags);
    library->ptx_version = has_notes ? library->binary_version : (uint8_t)(flags >> 16);

    cubin.kernels = (CUkernel *)calloc(cubin.header.e_shnum, sizeof(CUkernel));
    CUresult status = cubin.kernels ? read_symbols(library, &cubin) : CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t index = 1; !status && index < cubin.header.e_shnum; index++)
        status = read_section(library, &cubin, index);
    free((void *)cubin.kernels);
    library->listed = true;
    return status;
}
