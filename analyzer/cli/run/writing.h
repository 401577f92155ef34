/*
 * The files that a command is in the midst of writing. To kill it then would leave half of a checkpoint in
 * place of a whole one. A log is another matter, and is told by staying open from step to step.
 */
#pragma once

#include <stdint.h>

#include "analyzer/cli/run/family.h"

struct written_file {
    dev_t device;
    ino_t inode;
    off_t size;
    uint64_t written_at;
};

typedef VECTOR(struct written_file) written_files;

/** List what @family has open for writing, but for appending, its standard streams and the trace in @folder.
 */
void writing_list(const struct family *family, const char *folder, written_files *result);

/** Keep those of @logs that are among @open too, and have not shrunk. True if one changed without growing. */
bool writing_keep_logs(written_files *logs, const written_files *open);
