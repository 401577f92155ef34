/* Keys by which an export in one process and an import in another can be matched. 0 is no key. */
#pragma once

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/preload.h"

/** A vendor's opaque handle reaches the importer byte for byte. */
static inline uint64_t share_key_of_bytes(const void *handle, size_t size)
{
    return handle ? gmt_checksum(handle, size) : 0;
}

/** Every opening of a driver's device file has the same inode, so such a descriptor has no key. */
static inline uint64_t share_key_of_descriptor(int descriptor)
{
    KEEP_ERRNO;
    struct stat file;
    // Older C libraries have no function of this name.
    if (syscall(SYS_fstat, descriptor, &file) != 0 || S_ISCHR(file.st_mode))
        return 0;
    return gmt_checksum_step(gmt_checksum_step(0, file.st_dev), file.st_ino);
}
