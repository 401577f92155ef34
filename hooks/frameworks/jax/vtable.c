/*
 * By the Itanium C++ ABI, a table is a zero, the address of its class's type_info, and the methods. The
 * type_info of a class with one base is a table's address, its mangled name, and its base's type_info.
 *
 * Nothing names the methods, but the other allocators tell which is which. A slot in which one of them has
 * the same function is inherited, and any other is overridden. A method that is added, removed or moved ahead
 * of ours shifts that pattern, whatever the compiler and the processor.
 */
#include "hooks/frameworks/jax/vtable.h"

#define CLASS "N3tsl12BFCAllocatorE"
#define BASE "N3tsl9AllocatorE"
#define HEAD_WORDS 2
#define SIBLINGS_MAX 32

#define BIT(slot) (1u << (slot))
// A linker may fold SLOT_TRACKS_SIZES, which only says yes, with another class's.
#define OVERRIDDEN                                                                                   \
    (BIT(SLOT_ALLOCATE - 1) | BIT(SLOT_ALLOCATE) | BIT(SLOT_DEALLOCATE) | BIT(SLOT_REQUESTED_SIZE) | \
     BIT(SLOT_ALLOCATED_SIZE) | BIT(SLOT_ALLOCATION_ID))

/** Volatile, so that a test can make it wrong. */
static const volatile uint32_t jax_inherited_slots =
    BIT(SLOT_DEALLOCATE_SIZED) | BIT(SLOT_ALLOCATES_HANDLES) | BIT(SLOT_ALLOCATED_SIZE_SLOW);

struct type_info {
    uintptr_t table, name, base;
};

/** The tables of the classes that derive straight from BASE. */
struct family {
    uintptr_t *own;
    const uintptr_t *siblings[SIBLINGS_MAX];
    size_t own_count, sibling_count;
};

static bool has_bytes(const struct module *plugin, uintptr_t address, size_t size, unsigned permission)
{
    const ElfW(Phdr) *segment = module_segment(plugin, address);
    return segment && (segment->p_flags & permission) &&
           size <= plugin->bias + segment->p_vaddr + segment->p_memsz - address;
}

/** The type_info at @address, which lies in @data as the tables do, or NULL. */
static const struct type_info *type_at(struct span data, uintptr_t address)
{
    bool fits = span_holds(data, address) && data.end - address >= sizeof(struct type_info);
    return fits && address % sizeof address == 0 ? (const struct type_info *)address : NULL;
}

static bool is_named(const struct module *plugin, const struct type_info *type, const char *name)
{
    size_t size = strlen(name) + 1;
    return has_bytes(plugin, type->name, size, PF_R) && memcmp((const char *)type->name, name, size) == 0;
}

static bool holds_methods(const struct module *plugin, const uintptr_t *slots)
{
    // An abstract class has no destructors there, and its pure methods lead into the C++ runtime.
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        if (!has_bytes(plugin, slots[slot], 1, PF_X))
            return false;
    return true;
}

__attribute__((no_sanitize("address"))) static void search(const struct module *plugin, struct span data,
                                                           struct family *family)
{
    for (uintptr_t *head = (uintptr_t *)data.start;
         head && (uintptr_t)(head + HEAD_WORDS + SLOT_COUNT) <= data.end; head++) {
        const struct type_info *type = head[0] ? NULL : type_at(data, head[1]);
        const struct type_info *base = type ? type_at(data, type->base) : NULL;
        // The names come last, since each may have to be read from the disk.
        if (!base || !holds_methods(plugin, head + HEAD_WORDS) || !is_named(plugin, base, BASE))
            continue;
        if (is_named(plugin, type, CLASS)) {
            family->own = head + HEAD_WORDS;
            family->own_count++;
        } else if (family->sibling_count < SIBLINGS_MAX) {
            family->siblings[family->sibling_count++] = head + HEAD_WORDS;
        }
    }
}

/** What the loader relocates and then seals, or in a plugin that has no such part, all of its data. */
static struct span relocated_data(const struct module *plugin)
{
    struct span data = {0};
    for (const ElfW(Phdr) *header = plugin->headers; header < plugin->headers + plugin->header_count;
         header++) {
        uintptr_t start = plugin->bias + header->p_vaddr;
        if (header->p_type == PT_GNU_RELRO ||
            (!data.end && header->p_type == PT_LOAD && (header->p_flags & PF_W)))
            data = (struct span){(start + sizeof start - 1) & -sizeof start, start + header->p_filesz};
    }
    return has_bytes(plugin, data.start, data.end - data.start, PF_R) ? data : (struct span){0};
}

uintptr_t *vtable_find(const struct module *plugin)
{
    struct family family = {0};
    search(plugin, relocated_data(plugin), &family);
    if (family.own_count != 1)
        return NULL;
    unsigned shared = 0;
    for (size_t i = 0; i < family.sibling_count; i++)
        for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
            shared |= family.siblings[i][slot] == family.own[slot] ? BIT(slot) : 0;
    uint32_t inherited = jax_inherited_slots;
    return (shared & (inherited | OVERRIDDEN)) == inherited ? family.own : NULL;
}
