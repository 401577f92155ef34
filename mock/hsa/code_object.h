/* The bytes of an ELF file of GPU code. A reader's handle and a code object's are each the address of one. */
#pragma once

#include "runtime.h"

#include <elf.h>

struct code_object {
    const char *bytes;
    size_t size;
    char copy[]; // where @bytes are, unless the program keeps them
};

/* Each is false if the file does not hold what is asked for. */
bool code_read(const struct code_object *code, uint64_t offset, void *result, size_t size);
bool code_read_section(const struct code_object *code, size_t index, Elf64_Shdr *section);

/** How much memory it takes once it is loaded. */
size_t code_loaded_size(const struct code_object *code);
