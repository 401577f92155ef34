#include "hooks/frameworks/jax/executables.h"

#include "hooks/frameworks/memo.h"
#include "preload/framework.h"

static struct name unnamed = {.text = "XLA executable"};
// Nothing else in a compilation takes buffers from the pool.
static struct name autotuning = {.text = "XLA autotuning"};

/** Call @entry on @object, and return whether that worked. */
static bool ask(const struct pjrt_api *api, enum pjrt_entry entry, void *object,
                struct pjrt_object_arguments *arguments)
{
    *arguments = (struct pjrt_object_arguments){{.size = sizeof *arguments}, .object = object};
    void *error = api->functions[entry](arguments);
    if (error)
        api->functions[PJRT_ERROR_DESTROY](
            &(struct pjrt_object_arguments){{.size = sizeof *arguments}, .object = error});
    return !error;
}

static struct name *ask_name(const struct pjrt_api *api, void *loaded)
{
    struct pjrt_object_arguments got, named;
    if (!ask(api, PJRT_LOADED_GET_EXECUTABLE, loaded, &got))
        return NULL;
    char text[REGION_NAME_MAX + 2] = "";
    if (ask(api, PJRT_EXECUTABLE_NAME, got.result, &named) && named.result)
        memcpy(text, named.result, named.result_size < sizeof text ? named.result_size : sizeof text - 1);
    ask(api, PJRT_EXECUTABLE_DESTROY, got.result, &named);
    text[region_name_length(text)] = '\0';
    return *text ? memo_name(text) : NULL;
}

static struct name *name_of(const struct pjrt_api *api, void *loaded)
{
    struct memo known;
    if (memo_find(MEMO_EXECUTABLE, (uintptr_t)loaded, &known))
        return known.name;
    KEEP_ERRNO;
    struct name *name = ask_name(api, loaded);
    known.name = name ? name : &unnamed;
    memo_put(MEMO_EXECUTABLE, (uintptr_t)loaded, known);
    return known.name;
}

void *executable_compile(const struct pjrt_plugin *plugin, enum pjrt_entry entry, void *arguments)
{
    struct open_work work = work_begin(GMT_WORK_TUNING, &autotuning, &plugin->span);
    void *error = plugin->api->functions[entry](arguments);
    work_end(&work);
    return error;
}

void *executable_run(const struct pjrt_plugin *plugin, struct pjrt_execute_arguments *arguments)
{
    // For one device, the calling thread does the work.
    struct open_work work = work_begin(GMT_WORK_RUN_START, name_of(plugin->api, arguments->executable),
                                       arguments->device_count > 1 ? &plugin->span : NULL);
    void *error = plugin->api->functions[PJRT_LOADED_EXECUTE](arguments);
    work_end(&work);
    return error;
}

void *executable_destroy(const struct pjrt_plugin *plugin, struct pjrt_object_arguments *arguments)
{
    // Threads that first ran it together may each have put it there.
    while (memo_remove(MEMO_EXECUTABLE, (uintptr_t)arguments->object))
        continue;
    return plugin->api->functions[PJRT_LOADED_DESTROY](arguments);
}
