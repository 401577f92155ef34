#include "preload/definitions.h"

#include <gpumemtrace/command.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/settings.h"

#define NAME_BYTES_MAX 4096 // A mangled kernel's can be longer than a record.

THREAD_LOCAL definition this_thread;

static uint32_t define(struct trace *trace, definition *known, uint64_t id, const struct record *record)
{
    if (!id || !trace_define(trace, record))
        return 0;
    *known = (uint64_t)trace->epoch << 32 | id;
    return (uint32_t)id;
}

uint32_t name_define(struct trace *trace, struct name *name)
{
    struct contents text[] = {{name->text, strnlen(name->text, NAME_BYTES_MAX)}};
    struct record_name record = {.id = trace_new_id(trace), .text = text[0].size};
    return define(trace, &name->id, record.id, RECORD_WITH(name, &record, text));
}

uint32_t device_define(struct trace *trace, struct device *device)
{
    struct contents texts[] = {text_contents(device->name), text_contents(device->uuid),
                               text_contents(device->pci)};
    struct record_device record = {
        .id = trace_new_id(trace),
        .ordinal = (uint64_t)(int64_t)device->ordinal,
        .capacity = device->capacity,
        .name = texts[0].size,
        .uuid = texts[1].size,
        .pci = texts[2].size,
    };
    return define(trace, &device->id, record.id, RECORD_WITH(device, &record, texts));
}

uint32_t thread_define(struct trace *trace, definition *thread)
{
    KEEP_ERRNO;
    char name[17] = {0};
    syscall(SYS_prctl, PR_GET_NAME, name, 0, 0, 0);
    if (!settings.arguments)
        name[gmt_title_name_length(name)] = '\0';
    struct contents text[] = {text_contents(name)};
    struct record_thread record = {(uint64_t)syscall(SYS_gettid), text[0].size};
    define(trace, thread, record.thread, RECORD_WITH(thread, &record, text));
    return (uint32_t)record.thread;
}
