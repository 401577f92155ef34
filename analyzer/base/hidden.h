/*
 * A file or folder that is still being made. It has a name that starts with a dot, and is removed if the
 * analyzer gives up or a signal ends it. Not thread-safe.
 */
#pragma once

#include <stdbool.h>

/** All zeros is none. It must not move while it has a path. */
struct hidden {
    char *path;
    struct hidden *next;
};

/** Create a hidden file in the folder of @place, and return its descriptor, or -1 with errno set. */
int hidden_create_file(struct hidden *hidden, const char *place);

/** Create a hidden folder in the folder of @place. False leaves the cause in errno. */
bool hidden_create_folder(struct hidden *hidden, const char *place);

/** Rename it to @place, with the permissions of what was there. False leaves the cause in errno. */
bool hidden_reveal(struct hidden *hidden, const char *place);

/** Remove it, unless it was revealed. A folder must be empty by now. */
void hidden_remove(struct hidden *hidden);
