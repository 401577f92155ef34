/*
 * All the processes of a command, whatever sessions and groups they have made. We adopt its orphans, so they
 * are our descendants. Where /proc cannot be read, there seem to be none.
 */
#pragma once

#include <sys/types.h>

#include "analyzer/base/vector.h"

struct relative {
    pid_t pid, parent;
    bool is_halted; // It is stopped or dead.
};

typedef VECTOR(struct relative) relatives;

/** All zeros is none. */
struct family {
    relatives members;   // Parents come before their children.
    relatives strangers; // The children that we had before the command, as after a shell's `exec`.
};

/** Call it before the command starts. */
void family_begin(struct family *family);

/** Every process on this host. */
void family_list_all(relatives *all);

/** Bring `members` up to date. */
void family_list(struct family *family);

/** The member with this @pid, or NULL. */
const struct relative *family_find(const struct family *family, pid_t pid);

/** Whether two members were started alike: by one parent, with arguments that differ only in numbers. */
bool family_are_peers(const struct relative *first, const struct relative *second);

/** Halt all of them, so that none can start another or see another die. */
void family_freeze(struct family *family);
void family_thaw(const struct family *family);

/** Kill those that are frozen, with no handler run, and wait until they are gone. */
void family_kill(struct family *family);

void family_free(struct family *family);
