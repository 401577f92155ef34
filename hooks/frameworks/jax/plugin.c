#include "hooks/frameworks/jax/plugin.h"

#include "hooks/binding.h"
#include "hooks/frameworks/bfc.h"
#include "hooks/frameworks/jax/executables.h"
#include "hooks/frameworks/jax/temporaries.h"
#include "hooks/frameworks/jax/vtable.h"

#define FILE_PREFIX "xla_" // As in xla_cuda_plugin.so and xla_rocm_plugin.so.
#define UNREAD_NAMES "the names of JAX's executables, and the lines of those that run on several GPUs"

// JAX loads every plugin that is installed, as for CUDA 12, CUDA 13 and ROCm.
#define PLACES(X) X(0) X(1) X(2) X(3)
#define PLACE_COUNT 4

typedef const struct pjrt_api *get_api(void);

static struct plugin {
    get_api *_Atomic entry;
    bfc_allocate_raw *allocate;
    bfc_deallocate_raw *deallocate;
    bfc_allocated_size *measure;
    struct pjrt_plugin pjrt;
    struct pjrt_api copy;
    _Atomic bool is_copying, is_copied;
} plugins[PLACE_COUNT];

/** A call does not say which plugin it is for, so each place has functions of its own. */
struct stand_ins {
    get_api *entry;
    bfc_allocate_raw *allocate;
    bfc_deallocate_raw *deallocate;
    pjrt_function *client_compile, *compile, *execute, *destroy;
};

static const struct pjrt_api *copy_api(size_t place);

#define DEFINE_STAND_INS(n)                                                                           \
    static const struct pjrt_api *entry_##n(void)                                                     \
    {                                                                                                 \
        return copy_api(n);                                                                           \
    }                                                                                                 \
    static void *allocate_##n(void *allocator, size_t alignment, size_t size, const void *attributes) \
    {                                                                                                 \
        return temporaries_see_block(bfc_allocate(POOL_CALLER(POOL_JAX), plugins[n].allocate,         \
                                                  plugins[n].measure, allocator, alignment, size,     \
                                                  attributes));                                       \
    }                                                                                                 \
    static void deallocate_##n(void *allocator, void *block)                                          \
    {                                                                                                 \
        temporaries_see_free(block);                                                                  \
        bfc_deallocate(POOL_CALLER(POOL_JAX), plugins[n].deallocate, allocator, block);               \
    }                                                                                                 \
    static void *client_compile_##n(void *arguments)                                                  \
    {                                                                                                 \
        return executable_compile(&plugins[n].pjrt, PJRT_CLIENT_COMPILE, arguments);                  \
    }                                                                                                 \
    static void *compile_##n(void *arguments)                                                         \
    {                                                                                                 \
        return executable_compile(&plugins[n].pjrt, PJRT_COMPILE, arguments);                         \
    }                                                                                                 \
    static void *execute_##n(void *arguments)                                                         \
    {                                                                                                 \
        return executable_run(&plugins[n].pjrt, arguments);                                           \
    }                                                                                                 \
    static void *destroy_##n(void *arguments)                                                         \
    {                                                                                                 \
        return executable_destroy(&plugins[n].pjrt, arguments);                                       \
    }
#define LIST_STAND_INS(n) \
    {entry_##n, allocate_##n, deallocate_##n, client_compile_##n, compile_##n, execute_##n, destroy_##n},

PLACES(DEFINE_STAND_INS)
static const struct stand_ins stand_ins[PLACE_COUNT] = {PLACES(LIST_STAND_INS)};

static bool is_known(const struct pjrt_api *api)
{
    static const enum pjrt_entry used[] = {
        PJRT_ERROR_DESTROY,  PJRT_CLIENT_COMPILE,        PJRT_EXECUTABLE_DESTROY, PJRT_EXECUTABLE_NAME,
        PJRT_LOADED_DESTROY, PJRT_LOADED_GET_EXECUTABLE, PJRT_LOADED_EXECUTE,     PJRT_COMPILE};
    if (api->head.size < offsetof(struct pjrt_api, functions[PJRT_COMPILE + 1]) ||
        api->head.size > sizeof *api ||
        api->version_head.size != offsetof(struct pjrt_api, functions) - sizeof api->head ||
        api->major != PJRT_MAJOR || api->minor < PJRT_MINOR_OLDEST)
        return false;
    for (size_t i = 0; i < COUNT(used); i++)
        if (!api->functions[used[i]])
            return false;
    return true;
}

static const struct pjrt_api *copy_api(size_t place)
{
    struct plugin *plugin = &plugins[place];
    const struct pjrt_api *api = plugin->entry();
    if (!api || atomic_exchange(&plugin->is_copying, true))
        return plugin->is_copied && api == plugin->pjrt.api ? &plugin->copy : api;
    if (!is_known(api)) {
        KEEP_ERRNO;
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD_NAMES);
        return api;
    }
    plugin->pjrt.api = api;
    memcpy(&plugin->copy, api, api->head.size);
    plugin->copy.functions[PJRT_CLIENT_COMPILE] = stand_ins[place].client_compile;
    plugin->copy.functions[PJRT_COMPILE] = stand_ins[place].compile;
    plugin->copy.functions[PJRT_LOADED_EXECUTE] = stand_ins[place].execute;
    plugin->copy.functions[PJRT_LOADED_DESTROY] = stand_ins[place].destroy;
    plugin->is_copied = true;
    return &plugin->copy;
}

/** Frees come first: should the second slot refuse, they pass through unreported. */
static bool patch_pools(const struct module *module, size_t place)
{
    struct plugin *plugin = &plugins[place];
    uintptr_t *slots = vtable_find(module);
    if (!slots)
        return false;
    plugin->allocate = (bfc_allocate_raw *)slots[SLOT_ALLOCATE];
    plugin->deallocate = (bfc_deallocate_raw *)slots[SLOT_DEALLOCATE];
    plugin->measure = (bfc_allocated_size *)slots[SLOT_ALLOCATED_SIZE];
    return binding_overwrite(module, &slots[SLOT_DEALLOCATE], &stand_ins[place].deallocate, sizeof *slots) &&
           binding_overwrite(module, &slots[SLOT_ALLOCATE], &stand_ins[place].allocate, sizeof *slots);
}

static int describe_holder(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct module *wanted = data, module;
    module_describe(&module, info);
    if (!span_holds(module.span, wanted->span.start))
        return 0;
    *wanted = module;
    return 1;
}

void *plugin_meet(void *entry)
{
    KEEP_LOADER_STATE;
    struct module module = {.span.start = (uintptr_t)entry};
    if (!recorder_wants_frameworks() || !dl_iterate_phdr(describe_holder, &module) ||
        strncmp(file_name(module.path), FILE_PREFIX, strlen(FILE_PREFIX)) != 0)
        return entry;
    for (size_t place = 0; place < PLACE_COUNT; place++) {
        get_api *known = NULL;
        if (atomic_compare_exchange_strong(&plugins[place].entry, &known, (get_api *)entry)) {
            recorder_prepare();
            loader_keep((uintptr_t)entry);
            plugins[place].pjrt.span = module.span;
            if (!patch_pools(&module, place))
                bfc_give_up(POOL_JAX);
        } else if (known != (get_api *)entry) {
            continue;
        }
        return (void *)stand_ins[place].entry;
    }
    bfc_give_up(POOL_JAX);
    return entry;
}
