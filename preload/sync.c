#include "preload/framework.h"
#include "preload/settings.h"
#include "preload/trace.h"

#define NUMBERS_SIZE 48

void recorder_sync(char *text, size_t size)
{
    KEEP_ERRNO;
    struct trace *trace = trace_open();
    if (!trace || size < NUMBERS_SIZE + strlen(settings.output) + strlen(trace->files.stem))
        return;
    uint64_t head = ring_head(&trace->ring);
    text = trace_drain_until(trace, head) ? put_number(text, head, 10, 1) : stpcpy(text, "-");
    text = put_number(stpcpy(text, " "), ring_dropped(&trace->ring), 10, 1);
    stpcpy(stpcpy(stpcpy(stpcpy(text, " "), settings.output), "/"), trace->files.stem);
}
