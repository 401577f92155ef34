#include "hooks/frameworks/torch/symtab.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/system.h"

#define TABLE_MAX (16u << 20) // The program waits while a table is read.

/** A section, in pages of our own and followed by a zero. A mapping of the file could raise SIGBUS. */
struct table {
    char *bytes;
    size_t size;
};

static void table_free(const struct table *table)
{
    if (table->bytes)
        munmap(table->bytes, table->size + 1);
}

static bool read_at(int file, void *buffer, size_t size, uint64_t offset)
{
    return syscall(SYS_pread64, file, buffer, size, offset) == (long)size;
}

static bool read_section(int file, const ElfW(Ehdr) * header, size_t index, ElfW(Shdr) * section)
{
    return index < header->e_shnum &&
           read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool read_table(int file, const ElfW(Shdr) * section, struct table *table)
{
    table->size = section->sh_size;
    table->bytes = table->size <= TABLE_MAX ? pages_allocate(table->size + 1) : NULL;
    return table->bytes && read_at(file, table->bytes, table->size, section->sh_offset);
}

static bool read_tables(int file, struct table *symbols, struct table *names)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    for (size_t i = 0; read_section(file, &header, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB)
            return read_table(file, &section, symbols) &&
                   read_section(file, &header, section.sh_link, &section) &&
                   read_table(file, &section, names);
    return false;
}

void symtab_find(const struct module *module, struct wanted_symbol *wanted, size_t count)
{
    BLOCK_SIGNALS;
    int file = file_open(module->path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return;
    __attribute__((cleanup(table_free))) struct table symbols = {0}, names = {0};
    bool has_tables = read_tables(file, &symbols, &names);
    file_close(file);

    ElfW(Sym) symbol;
    for (size_t at = 0; has_tables && at + sizeof symbol <= symbols.size; at += sizeof symbol) {
        memcpy(&symbol, symbols.bytes + at, sizeof symbol);
        uintptr_t start = module->bias + symbol.st_value;
        if (!symbol.st_size || symbol.st_name >= names.size || !span_holds(module->span, start) ||
            symbol.st_size > module->span.end - start)
            continue;
        const char *name = names.bytes + symbol.st_name;
        for (size_t i = 0; i < count; i++)
            if (strncmp(name, wanted[i].prefix, strlen(wanted[i].prefix)) == 0 && !strchr(name, '.'))
                wanted[i].found = (struct span){start, start + symbol.st_size};
    }
}
