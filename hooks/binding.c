#include "hooks/binding.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "hooks/lookup.h"
#include "hooks/route.h"
#include "preload/exported.h"

#ifdef __x86_64__
enum {
    CALL_SLOT = R_X86_64_JUMP_SLOT,
    ADDRESS_SLOT = R_X86_64_GLOB_DAT,
    POINTER = R_X86_64_64,
    COPY = R_X86_64_COPY
};
#else
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    ADDRESS_SLOT = R_AARCH64_GLOB_DAT,
    POINTER = R_AARCH64_ABS64,
    COPY = R_AARCH64_COPY
};
#endif

// The annotation header's weak reference is meant to find us.
#define OWN_PREFIX "gpumemtrace_"

typedef uintptr_t unaligned_address __attribute__((aligned(1), may_alias));

/** One mention of a name in a module. */
struct binding {
    struct scope *scope;
    size_t place;
    const struct module *module;
    const char *name;
    unaligned_address *slot;
    uintptr_t addend;
    uintptr_t target;
    bool is_pending;  // The loader binds it at the first call.
    bool is_optional; // The module may compare it with NULL.
};

static bool is_sealed(const struct module *module, uintptr_t page, uintptr_t page_size)
{
    const ElfW(Phdr) *headers = module->headers;
    for (const ElfW(Phdr) *header = headers; header < headers + module->header_count; header++) {
        uintptr_t start = module->bias + header->p_vaddr;
        if (header->p_type == PT_GNU_RELRO &&
            span_holds((struct span){start & -page_size, (start + header->p_memsz) & -page_size}, page))
            return true;
    }
    return false;
}

bool binding_overwrite(const struct module *module, void *place, const void *bytes, size_t size)
{
    const ElfW(Phdr) *segment = module_segment(module, (uintptr_t)place);
    uintptr_t page_size = getauxval(AT_PAGESZ), page = (uintptr_t)place & -page_size;
    bool sealed = is_sealed(module, page, page_size);
    size_t reach = (uintptr_t)place + size - page;
    if (!segment || !(segment->p_flags & PF_W) ||
        (sealed && mprotect((void *)page, reach, PROT_READ | PROT_WRITE) != 0))
        return false;
    // At one stroke where it is an address, since a call through it may be under way.
    if (size == sizeof(uintptr_t))
        *(unaligned_address *)place = *(const unaligned_address *)bytes;
    else
        memcpy(place, bytes, size);
    if (sealed)
        mprotect((void *)page, reach, PROT_READ);
    return true;
}

static void rebind(const struct binding *binding, const void *target)
{
    binding_overwrite(binding->module, binding->slot, &(uintptr_t){(uintptr_t)target + binding->addend},
                      sizeof(uintptr_t));
}

static void *own_export(const struct scope *scope, const char *name)
{
    return (void *)exported_find(&scope->members[scope->own].module, name).start;
}

/** A program has its own copy of a library's variable, whose first value the loader took from our code. */
static void copy_again(struct scope *scope, size_t place, const char *name, char *copy, size_t size)
{
    const char *ours = own_export(scope, name);
    const void *real = ours && *copy == *ours ? scope_lookup(scope, place, name, NULL, NULL) : NULL;
    if (real)
        binding_overwrite(&scope->members[place].module, copy, real, size);
}

static bool may_be_deep(const struct binding *binding)
{
    return binding->place >= scope_initial_count(binding->scope);
}

/** Give back a binding of ours that is to a variable, or to nothing. @real is what it would be without us. */
static bool give_back(const struct binding *binding, void *real)
{
    size_t owner = scope_place(binding->scope, (uintptr_t)real);
    bool is_no_function = owner < binding->scope->count
                              ? exported_is_variable(&binding->scope->members[owner].module, binding->name)
                              : !real && binding->is_optional;
    if (is_no_function && address_is_ours(binding->target))
        rebind(binding, real);
    return is_no_function;
}

static void review_hook(const struct binding *binding, struct hook *hook)
{
    KEEP_LOADER_STATE;
    void *global = loader_lookup(RTLD_NEXT, binding->name);
    void *real = scope_lookup(binding->scope, binding->place, binding->name, hook->library, global);
    if (binding->is_pending || address_is_ours(binding->target)) {
        if (give_back(binding, real) || !real)
            return;
        recorder_prepare();
        route_add(hook, real, real == global, binding->module);
        // A pending call may or may not be deep. It is taken only where it would end the same either way.
        if (binding->is_pending && may_be_deep(binding) &&
            real == scope_lookup_locally(binding->scope, binding->place, binding->name) &&
            loader_lookup(RTLD_DEFAULT, binding->name) == hook->export)
            rebind(binding, hook->export);
    } else if (may_be_deep(binding) && library_holds(hook->library, binding->target) &&
               (void *)binding->target ==
                   scope_lookup_locally(binding->scope, binding->place, binding->name)) {
        recorder_prepare();
        rebind(binding, route_pointer(hook, (void *)binding->target));
    }
}

/** Bind the module's calls of one of the loader's functions to @ours, if they would reach @genuine. */
static void take_over(const struct binding *binding, const void *genuine, const void *ours)
{
    if (binding->is_pending ? !exported_find(binding->module, binding->name).start
                            : binding->target == (uintptr_t)genuine)
        rebind(binding, ours);
}

/** A static CUDA runtime in a deeply bound plugin finds the driver with libc's own dlsym. */
static void review_loader_function(const struct binding *binding, const void *ours)
{
    KEEP_LOADER_STATE;
    void *next = loader_lookup(RTLD_NEXT, binding->name);
    size_t owner = scope_place(binding->scope, (uintptr_t)next);
    // With another interposer, a plugin's calls must not come to reach that one as well.
    if (owner == scope_place(binding->scope, (uintptr_t)dlerror) &&
        (!binding->is_pending || loader_lookup(RTLD_DEFAULT, binding->name) == ours))
        take_over(binding, next, ours);
}

static void review(const struct binding *binding)
{
    const char *name = binding->name;
    if (strcmp(name, "dlvsym") == 0) {
        take_over(binding, dlvsym, versioned_lookup);
        return;
    }
    void *ours = own_export(binding->scope, name);
    if (!ours)
        return;
    struct hook *hook = hook_named(name);
    if (hook) {
        review_hook(binding, hook);
    } else if (!address_is_ours(binding->target)) {
        if (may_be_deep(binding))
            review_loader_function(binding, ours);
    } else if (strncmp(name, OWN_PREFIX, strlen(OWN_PREFIX)) != 0 && strcmp(name, "__gmon_start__") != 0) {
        give_back(binding, scope_lookup(binding->scope, binding->place, name, NULL, NULL));
    }
}

static uint64_t dynamic_value(const struct module *module, int64_t tag)
{
    for (const ElfW(Dyn) *entry = module->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

__attribute__((no_sanitize("address"))) static void review_table(struct scope *scope, size_t place,
                                                                 int64_t tag, size_t first, size_t bytes)
{
    const struct module *module = &scope->members[place].module;
    const ElfW(Rela) *table = module_table(module, tag);
    const ElfW(Sym) *symbols = module_table(module, DT_SYMTAB);
    const char *names = module_table(module, DT_STRTAB);
    for (size_t i = first; table && i < bytes / sizeof *table; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        if (type != CALL_SLOT && type != ADDRESS_SLOT && type != POINTER && type != COPY)
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = names + symbol->st_name;
        unaligned_address *slot = (unaligned_address *)(module->bias + table[i].r_offset);
        if (type == COPY) {
            copy_again(scope, place, name, (char *)slot, symbol->st_size);
            continue;
        }
        uintptr_t addend = (uintptr_t)table[i].r_addend, target = *slot - addend;
        if (!address_is_ours(target) && !may_name_hook(name) && !(name[0] == 'd' && name[1] == 'l'))
            continue;
        review(&(struct binding){
            .scope = scope,
            .place = place,
            .module = module,
            .name = name,
            .slot = slot,
            .addend = addend,
            .target = target,
            .is_pending = type == CALL_SLOT && module_segment(module, target) &&
                          target != module->bias + symbol->st_value,
            .is_optional = type != CALL_SLOT && ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
        });
    }
}

void binding_review(struct scope *scope, size_t place)
{
    const struct module *module = &scope->members[place].module;
    // Most relocations name no symbol. The linker puts those first, and counts them.
    review_table(scope, place, DT_RELA, dynamic_value(module, DT_RELACOUNT),
                 dynamic_value(module, DT_RELASZ));
    review_table(scope, place, DT_JMPREL, 0, dynamic_value(module, DT_PLTRELSZ));
}
