/* Files that people bring and that no reader takes. Each is known by name, so that its user has a next step.
 */
#pragma once

#include <stddef.h>

struct unread_format {
    const char *name, *next_step; // To follow "this is" and a semicolon.
};

/** The format of the file that starts with @head, as a reader's `recognises` gets it, or NULL. */
const struct unread_format *unread_format_of(const char *path, const unsigned char *head, size_t size);
