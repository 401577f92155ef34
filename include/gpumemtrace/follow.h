/*
 * How the Python package has a process's events read while they happen. Library, command and package are of
 * one release, so none of this is public.
 */
#pragma once

/*
 * A request of gpumemtrace_annotate(). It opens the trace, moves all that is recorded into segments, and
 * writes "POSITION DROPPED STEM" at `pointer`: how far the segments reach, or "-" if they cannot be written;
 * how many calls were dropped so far; and the path of the process's files without their endings. It writes
 * nothing if there is no trace, or if `size` is too small.
 */
#define GMT_REQUEST_SYNC 1000

/** Another, which says that the Python file `name` is the cell of a notebook with the number `size`. */
#define GMT_REQUEST_CELL 1001

/** `gpumemtrace --follow-tests STEM` judges the tests of that process. See analyzer/cli/follow_tests.c. */
#define GMT_FOLLOW_ARGUMENT "--follow-tests"
