/*
 * What a program says about itself: regions, marks and labels. Each thread's open regions are kept here and
 * written only ahead of its next event, so a region in which nothing happens costs no record, and none of
 * these functions opens a trace. All keep errno, and none calls malloc. A NULL name is an empty one.
 */
#pragma once

#include "preload/preload.h"

#define REGION_NAME_MAX 255 // Bytes. A longer name is cut.

/** Pushes and pops pair up within one scope. An NVTX domain has the address of its handle for one. */
enum region_scope {
    SCOPE_RANGE, // Not pushed, but started.
    SCOPE_HEADER,
    SCOPE_KOKKOS,
    SCOPE_NVTX,
    SCOPE_ROCTX,
};

void region_push(uintptr_t scope, const char *name);
void region_pop(uintptr_t scope);

/** A range is a region of the thread that starts it, which any thread may end, in any order. */
void range_start(enum region_scope scope, uint64_t id, const char *name);
void range_end(enum region_scope scope, uint64_t id);

void recorder_mark(const char *name);

/** Name the live allocation that holds @address. */
void recorder_label(uint64_t address, const char *name);

/** Whether this process has had an event. */
bool recorder_is_recording(void);

/** The length of @name once it is cut to REGION_NAME_MAX, between two characters. */
size_t region_name_length(const char *name);

/* The recorder's own. */

struct trace;
extern THREAD_LOCAL struct open_regions *open_regions;
void regions_write(struct trace *trace);

/** Call ahead of an event's record. */
static inline void regions_catch_up(struct trace *trace)
{
    if (open_regions)
        regions_write(trace);
}

/** The id of a name that the program gave, or 0 if it could not be written. */
uint32_t text_id(struct trace *trace, const char *text, size_t length);
