#include "code_object.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool code_read(const struct code_object *code, uint64_t offset, void *result, size_t size)
{
    if (offset > code->size || size > code->size - offset)
        return false;
    memcpy(result, code->bytes + offset, size);
    return true;
}

bool code_read_section(const struct code_object *code, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return code_read(code, 0, &header, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           index < header.e_shnum &&
           code_read(code, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

size_t code_loaded_size(const struct code_object *code)
{
    // The sections tell it as well as the segments do: those that are loaded have their addresses, from 0 on.
    size_t end = 0;
    Elf64_Shdr section;
    for (size_t i = 0; code_read_section(code, i, &section); i++)
        if ((section.sh_flags & SHF_ALLOC) && section.sh_addr + section.sh_size > end)
            end = section.sh_addr + section.sh_size;
    return end;
}

/** With no @bytes, there is room for a copy of them. */
static struct code_object *create(const void *bytes, size_t size)
{
    struct code_object *code = size > SIZE_MAX / 2 ? NULL : malloc(sizeof *code + (bytes ? 0 : size));
    if (code)
        *code = (struct code_object){.bytes = bytes ? bytes : code->copy, .size = size};
    return code;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *bytes, size_t size,
                                                       hsa_code_object_reader_t *reader)
{
    if (!bytes || !size || !reader)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    reader->handle = (uintptr_t)create(bytes, size);
    return reader->handle ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file, hsa_code_object_reader_t *reader)
{
    struct stat facts;
    if (!reader)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (fstat(file, &facts))
        return HSA_STATUS_ERROR_INVALID_FILE;
    struct code_object *code = create(NULL, (size_t)facts.st_size);
    if (!code)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    if (pread(file, code->copy, code->size, 0) != facts.st_size) {
        free(code);
        return HSA_STATUS_ERROR_INVALID_FILE;
    }
    reader->handle = (uintptr_t)code;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_deserialize(void *bytes, size_t size, const char *options,
                                         hsa_code_object_t *result)
{
    if (!bytes || !size || !result)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    struct code_object *code = create(NULL, size);
    if (!code)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    memcpy(code->copy, bytes, size);
    result->handle = (uintptr_t)code;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader)
{
    free(pointer_from(reader.handle));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code)
{
    return hsa_code_object_reader_destroy((hsa_code_object_reader_t){code.handle});
}
