#include "preload/python/exported.h"

#include <link.h>

struct gnu_hash_table {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    uintptr_t filter[]; // Then the buckets, and then each symbol's hash.
};

struct span exported_find(const struct module *module, const char *name)
{
    const struct gnu_hash_table *table = module_table(module, DT_GNU_HASH);
    const ElfW(Sym) *symbols = module_table(module, DT_SYMTAB);
    const char *names = module_table(module, DT_STRTAB);
    if (!table || !symbols || !names || !table->bucket_count)
        return (struct span){0};

    uint32_t hash = 5381;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    for (uint32_t index = buckets[hash % table->bucket_count]; index; index++) {
        const ElfW(Sym) *symbol = &symbols[index];
        uintptr_t start = module->bias + symbol->st_value;
        if (symbol->st_shndx != SHN_UNDEF && strcmp(names + symbol->st_name, name) == 0)
            return (struct span){start, start + symbol->st_size};
        if (hashes[index - table->first_symbol] & 1) // The last of its bucket.
            break;
    }
    return (struct span){0};
}
