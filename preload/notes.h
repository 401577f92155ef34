/* Blind spots, which often come to light before there is a trace to write them to. */
#pragma once

#include "preload/trace.h"

/** Write the notes that @trace lacks. */
void notes_write(struct trace *trace);
