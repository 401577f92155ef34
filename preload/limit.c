#include "preload/limit.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "preload/ring.h"
#include "preload/settings.h"
#include "preload/system.h"

#define SEGMENT_SIZE (32u << 20)
// A process's ring and last segment cannot be folded, and many processes may share the limit.
#define SHARE_OF_LIMIT 64

uint64_t limit_parse(const char *text)
{
    static const char units[] = "kmgt";
    uint64_t size = 0;
    for (; *text >= '0' && *text <= '9' && size < GMT_LIMIT_MAX; text++)
        size = size * 10 + (uint64_t)(*text - '0');
    const char *unit = *text ? strchr(units, *text | 0x20) : NULL;
    if (unit) {
        bool decimal = (*++text | 0x20) == 'b';
        text += decimal ? 1 : (*text | 0x20) == 'i' && (text[1] | 0x20) == 'b' ? 2 : 0;
        for (const char *step = units; step <= unit && size <= GMT_LIMIT_MAX; step++)
            size *= decimal ? 1000 : 1024;
    }
    return *text || size < GMT_LIMIT_MIN || size > GMT_LIMIT_MAX ? 0 : size;
}

uint64_t limit_segment_size(void)
{
    uint64_t share = settings.max_size / SHARE_OF_LIMIT;
    return share && share < SEGMENT_SIZE ? share : SEGMENT_SIZE;
}

uint64_t limit_ring_slots(void)
{
    uint64_t slots = RING_SLOTS_MAX;
    while (slots > RING_SLOTS_MIN && slots * sizeof(struct gmt_slot) > limit_segment_size())
        slots /= 2;
    return slots;
}

bool limit_is_kept(char *path)
{
    gmt_keeper_name(stpcpy(stpcpy(path, settings.output), "/"));
    int file = file_open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK, .l_start = GMT_KEEPER_PRESENT, .l_len = 1};
    bool is_held = syscall(SYS_fcntl, file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    file_close(file);
    return is_held;
}
