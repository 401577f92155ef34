/*
 * The size limit, as the library and the command agree on it. The processes of one host count what they write
 * to a folder in a tally file, and start the command as a keeper when a compaction is due. See
 * docs/format.md.
 */
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "format.h"
#include "launch.h"
#include "size.h"

#define GMT_LIMIT_DEFAULT (256ull << 20)
#define GMT_LIMIT_MIN (1ull << 20)
#define GMT_LIMIT_MAX (1ull << 50)
#define GMT_LIMIT_OFF "off"

// The room between these two is for what is written during a compaction, and that above them for its
// checkpoints.
#define GMT_LIMIT_DUE(limit) ((limit) / 2)
#define GMT_LIMIT_STOP(limit) ((limit) / 4 * 3)

#define GMT_KEEPER_ARGUMENT "--keep" // Then the folder, the limit and the tally's path.
#define GMT_TALLY_NAME_MAX 32

/** The bytes of a tally that are locked. */
enum gmt_tally_lock {
    GMT_TALLY_CHANGING,
    GMT_TALLY_COMPACTING,
};

struct gmt_tally {
    uint64_t added, removed; // The files take the difference. Writers only ever raise either.
    uint64_t due, stop;  // The sizes at which to start a keeper, and to wait for it. 0 until one has counted.
    uint64_t attempts;   // How many keepers were started since one succeeded.
    uint64_t retry_time; // No other is started before this.
    // A process is of an earlier run if it started before the first, and was launched and wrote before the
    // second.
    uint64_t run_monotonic, run_realtime;
};

/** When @launch began, on the wall clock: its id starts with SECONDS.NANOSECONDS. 0 if it does not. */
static inline uint64_t gmt_launch_time(const char *launch)
{
    uint64_t parts[2] = {0};
    for (int i = 0; i < 2; i++) {
        for (; *launch >= '0' && *launch <= '9'; launch++)
            parts[i] = parts[i] * 10 + (uint64_t)(*launch - '0');
        if (*launch++ != '.')
            return 0;
    }
    return parts[0] * 1000000000 + parts[1];
}

#define GMT_FILE_TIME_LAG 10000000 // Files are dated by a coarse clock.

/** When a file was last written, on the wall clock. */
static inline uint64_t gmt_written_at(const struct stat *file)
{
    return (uint64_t)file->st_mtim.tv_sec * 1000000000 + (uint64_t)file->st_mtim.tv_nsec;
}

/** What GPUMEMTRACE_MAX_SIZE means by @text, which may be NULL. 0 is no limit. False if it is not valid. */
static inline bool gmt_parse_limit(const char *text, uint64_t *limit)
{
    uint64_t size = GMT_LIMIT_DEFAULT;
    if (text && strcmp(text, GMT_LIMIT_OFF) == 0)
        size = 0;
    else if (text && (!gmt_parse_size(text, &size) || size < GMT_LIMIT_MIN || size > GMT_LIMIT_MAX))
        return false;
    *limit = size;
    return true;
}

/** Store the name of this host's tally for the processes that have @limit. Outside it, give the @folder. */
static inline void gmt_tally_name(const char *folder, uint64_t limit, char name[GMT_TALLY_NAME_MAX])
{
    struct utsname machine = {0};
    uname(&machine);
    uint64_t key = gmt_checksum_step(gmt_checksum(machine.nodename, strlen(machine.nodename)), limit);
    if (folder)
        key = gmt_checksum_step(key, gmt_checksum(folder, strlen(folder)));
    char *end = stpcpy(name, ".tally.");
    for (; key; key >>= 4)
        *end++ = "0123456789abcdef"[key & 15];
    *end = '\0';
}

/** Set or clear a lock without waiting. On failure, errno says why. */
static inline bool gmt_tally_lock(int file, short type, enum gmt_tally_lock byte)
{
    struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    return syscall(SYS_fcntl, file, F_OFD_SETLK, &lock) == 0;
}

/** Lock the tally and read it. A process may be stopped while it holds the lock, so the wait is short. */
static inline void gmt_tally_begin(int file, struct gmt_tally *tally)
{
    for (int waited = 0; waited < 1000 && !gmt_tally_lock(file, F_WRLCK, GMT_TALLY_CHANGING); waited++)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000}, NULL);
    struct gmt_tally stored;
    if (syscall(SYS_pread64, file, &stored, sizeof stored, 0) == sizeof stored)
        *tally = stored;
}
