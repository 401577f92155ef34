/* A clock whose every reading is earlier than the one before. */
#include <time.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static _Atomic long readings;
    (void)clock_id;
    *tp = (struct timespec){.tv_sec = 1000, .tv_nsec = 999999999 - readings++};
    return 0;
}
