/* The recorder's own side of regions. What hooks may call is in preload.h. */
#pragma once

#include "preload/preload.h"

struct trace;
extern THREAD_LOCAL struct open_regions *open_regions;
void regions_write(struct trace *trace);

/** Call ahead of an event's record. */
static inline void regions_catch_up(struct trace *trace)
{
    if (open_regions)
        regions_write(trace);
}

/** Store the names of the calling thread's outermost regions, up to @capacity, and return how many. */
size_t regions_copy_names(char (*names)[REGION_NAME_MAX + 1], size_t capacity);

/** The id of a name that the program gave, or 0 if it could not be written. */
uint32_t text_id(struct trace *trace, const char *text, size_t length);
