/* Where a ring may be mapped from. The library and `gpumemtrace doctor` must agree on it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/**
 * The name of the file system with statfs's @type, if a store to a mapping of reserved space always succeeds
 * there, or else NULL. Network file systems raise SIGBUS when the server has trouble, and copy-on-write ones
 * when the disk is full.
 */
static inline const char *gmt_local_filesystem(uint32_t type)
{
    switch (type) {
    case 0xef53:
        return "ext2/3/4";
    case 0x58465342:
        return "XFS";
    case 0x01021994:
        return "tmpfs";
    case 0x858458f6:
        return "ramfs";
    case 0x794c7630:
        return "overlayfs";
    default:
        return NULL;
    }
}
