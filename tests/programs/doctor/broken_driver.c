/* A CUDA driver that goes wrong in the way that DRIVER_FAULT names. Its cuInit never succeeds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define CUDA_ERROR_NO_DEVICE 100

EXPORT int cuDriverGetVersion(int *version);
EXPORT int cuInit(unsigned flags);

int cuDriverGetVersion(int *version)
{
    *version = 11040;
    return 0;
}

static _Noreturn void hang(void)
{
    FILE *file = fopen(getenv("DRIVER_PID_FILE") ?: "/dev/null", "w");
    if (file) {
        fprintf(file, "%ld\n", (long)getpid());
        fclose(file);
    }
    for (;;)
        pause();
}

int cuInit(unsigned flags)
{
    (void)flags;
    const char *fault = getenv("DRIVER_FAULT") ?: "";
    if (strcmp(fault, "hang") == 0)
        hang();
    if (strcmp(fault, "crash") == 0 || (strcmp(fault, "crash-if-preloaded") == 0 && getenv("LD_PRELOAD"))) {
        fputs("the driver's \033[2Jlast words\n", stderr);
        abort();
    }
    return (int)strtol(fault, NULL, 10) ?: CUDA_ERROR_NO_DEVICE;
}
