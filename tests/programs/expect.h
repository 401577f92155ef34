/*
 * A test program is its own oracle: after each GPU call it prints the event that the trace must hold.
 *
 *     CHECK(cuMemAlloc(&block, 12288));
 *     expect("allocate api=cuMemAlloc_v2 memory=device address=%#llx size=12288", block);
 *
 * The first word is the event, and each key is one of `gpumemtrace dump --json`. The process, the thread, the
 * status and the source line of the last CHECK or CHECK_STATUS are added, so keep each of those on one line.
 */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static __thread struct {
    const char *file;
    int line;
    long status;
} last_call;

#define CHECK(call) check_status((long)(call), 0, #call, __FILE__, __LINE__)
#define CHECK_STATUS(call, wanted) check_status((long)(call), (long)(wanted), #call, __FILE__, __LINE__)
#define REQUIRE(condition) require((condition) ? 1 : 0, #condition, __FILE__, __LINE__)

static inline void require(int holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s does not hold\n", file, line, text);
        exit(1);
    }
}

static inline void check_status(long status, long wanted, const char *text, const char *file, int line)
{
    if (status != wanted) {
        fprintf(stderr, "%s:%d: %s gave %ld, not %ld\n", file, line, text, status, wanted);
        exit(1);
    }
    const char *slash = strrchr(file, '/');
    last_call.file = slash ? slash + 1 : file;
    last_call.line = line;
    last_call.status = status;
}

/** One write a line, so that threads and processes can share stdout. */
__attribute__((format(printf, 1, 2))) static inline void expect(const char *format, ...)
{
    char event[512], line[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event, sizeof event, format, arguments);
    va_end(arguments);

    int length =
        snprintf(line, sizeof line, "expect %s status=%ld pid=%d tid=%ld file=%s line=%d\n", event,
                 last_call.status, (int)getpid(), syscall(SYS_gettid), last_call.file, last_call.line);
    REQUIRE(write(STDOUT_FILENO, line, (size_t)length) == length);
}
