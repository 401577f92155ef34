/* Stands in for a small tmpfs where none can be mounted: every file system has DISK_KIBIBYTES free. */
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/statfs.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
__attribute__((visibility("default"))) int statfs(const char *path, struct statfs *status)
{
    (void)path;
    unsigned long blocks = strtoul(getenv("DISK_KIBIBYTES") ?: "", NULL, 10);
    *status =
        (struct statfs){.f_type = TMPFS_MAGIC, .f_frsize = 1024, .f_blocks = blocks, .f_bavail = blocks};
    return 0;
}
