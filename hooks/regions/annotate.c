/* The library's side of the annotation header. */
#include <gpumemtrace/annotate.h>
#include <gpumemtrace/follow.h>

#include "hooks/frameworks/pool.h"
#include "hooks/hook.h"
#include "preload/framework.h"
#include "preload/python/cells.h"

EXPORT gpumemtrace_entry gpumemtrace_annotate;

static struct pool_failure failure_on(int ordinal, size_t size)
{
    return (struct pool_failure){.size = size,
                                 .device = device_numbered(ordinal),
                                 .memory = ordinal < 0 ? GMT_MEMORY_PINNED : GMT_MEMORY_DEVICE};
}

/** It opens the trace, since a warning may be why the program never gets as far as an event. */
static void warn(const char *text)
{
    KEEP_ERRNO;
    if (!text || !*text)
        return;
    recorder_note(GMT_NOTE_WARNING, text);
    recorder_write_notes();
}

void gpumemtrace_annotate(int request, const char *name, const void *pointer, size_t size)
{
    switch (request) {
    case GPUMEMTRACE_PUSH:
        region_push(SCOPE_HEADER, name);
        break;
    case GPUMEMTRACE_POP:
        region_pop(SCOPE_HEADER);
        break;
    case GPUMEMTRACE_MARK:
        recorder_mark(name);
        break;
    case GPUMEMTRACE_LABEL:
        recorder_label((uintptr_t)pointer, name);
        break;
    case GPUMEMTRACE_POOL_ALLOCATE:
        pool_report_block(POOL_CALLER(POOL_CUSTOM), (uintptr_t)pointer, size, size);
        break;
    case GPUMEMTRACE_POOL_FREE:
        pool_report_free(POOL_CALLER(POOL_CUSTOM), (uintptr_t)pointer);
        break;
    case GPUMEMTRACE_POOL_FAIL:
        pool_report_failure(POOL_CALLER(POOL_CUSTOM), failure_on((int)(intptr_t)pointer, size));
        break;
    case GPUMEMTRACE_WARN:
        warn(name);
        break;
    case GMT_REQUEST_SYNC:
        recorder_sync((char *)pointer, size);
        break;
    case GMT_REQUEST_CELL:
        cell_add(name, size);
        break;
    default: // From a newer header.
        break;
    }
}
