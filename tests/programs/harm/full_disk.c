/*
 * Stands in for a full disk where none can be mounted: a segment cannot grow past HARM_SEGMENT_BYTES, and the
 * write that crosses that line is cut short. The tracer writes through syscall().
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long sysno, ...)
{
    static long (*next)(long, ...);
    if (!next)
        next = dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list arguments;
    va_start(arguments, sysno);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);

    const char *limit = sysno == SYS_pwrite64 ? getenv("HARM_SEGMENT_BYTES") : NULL;
    if (limit) {
        long room = strtol(limit, NULL, 10) - words[3];
        if (room <= 0) {
            errno = ENOSPC;
            return -1;
        }
        words[2] = words[2] < room ? words[2] : room;
    }
    return next(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}
