/* An NVML whose start never returns, or with $NVML_CRASHES crashes. It leaves the file `asked` first. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int nvmlInit_v2(void)
{
    close(creat("asked", 0666));
    if (getenv("NVML_CRASHES"))
        raise(SIGKILL);
    for (;;)
        pause();
}

#define UNREACHED(name) int name(void) __attribute__((alias("nvmlInit_v2")));
UNREACHED(nvmlDeviceGetCount_v2)
UNREACHED(nvmlDeviceGetHandleByIndex_v2)
UNREACHED(nvmlDeviceGetUUID)
UNREACHED(nvmlDeviceGetMemoryInfo_v2)
UNREACHED(nvmlDeviceGetComputeRunningProcesses_v3)
UNREACHED(nvmlDeviceGetMPSComputeRunningProcesses_v3)
