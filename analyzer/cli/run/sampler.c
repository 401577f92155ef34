#include "analyzer/cli/run/sampler.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <gpumemtrace/settings.h>

#include "analyzer/base/boot.h"
#include "analyzer/base/clock.h"
#include "analyzer/cli/run/folder.h"
#include "analyzer/cli/run/nvml.h"
#include "analyzer/cli/run/preload.h"
#include "analyzer/trace/read/neighbours.h"

#define NVML_LIBRARY "libnvidia-ml.so.1"

#define PAUSE_LEAST (100 * NANOSECONDS_PER_MILLISECOND)
// NVML takes the driver's locks, so the pause is at least this many times what the samples took.
#define PAUSE_FACTOR 100
// Each time this much has been written, the pause grows by its least: a week's samples take a few MiB.
#define SLOWING_BYTES 8192

/** Append a line for the GPU at @index if it has changed, and return its length. @last is a checksum. */
static size_t sample(int file, unsigned index, uint64_t *last)
{
    struct nvml_gpu gpu;
    if (!nvml_read(index, &gpu))
        return 0;
    char text[sizeof gpu.uuid + 32 * (NVML_PROCESSES_MAX + 1)];
    size_t size = (size_t)snprintf(text, sizeof text, "%s %" PRIu64, gpu.uuid, gpu.used);
    for (unsigned i = 0; i < gpu.count; i++)
        size += (size_t)snprintf(text + size, sizeof text - size, " %u %" PRIu64, gpu.processes[i].pid,
                                 gpu.processes[i].bytes);
    uint64_t checksum = gmt_checksum(text, size);
    if (checksum == *last || dprintf(file, "%" PRIu64 " %s\n", clock_nanoseconds(), text) < 0)
        return 0;
    *last = checksum;
    return size;
}

static void keep_sampling(const char *library, const char *path)
{
    unsigned count = nvml_load(library) ? nvml_start() : 0;
    int file = count ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;
    SCOPED(free) uint64_t *last = calloc(count + 1, sizeof *last);
    if (file < 0 || !last)
        return;
    (void)flock(file, LOCK_EX); // Where the folder has no locks, samples come twice.
    for (uint64_t written = 0;;) {
        uint64_t start = clock_nanoseconds();
        for (unsigned i = 0; i < count; i++)
            written += sample(file, i, &last[i]);
        // The first round also waits for the driver to wake each GPU.
        uint64_t by_cost = MIN((clock_nanoseconds() - start) * PAUSE_FACTOR, 10 * NANOSECONDS_PER_SECOND);
        struct timespec pause = clock_timespec(MAX(by_cost, PAUSE_LEAST * (1 + written / SLOWING_BYTES)));
        nanosleep(&pause, NULL);
    }
}

/** The other end of a pipe must see the program close it, and the job's signals are not for us. */
static void detach(pid_t parent)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(0);
    SCOPED(closedir) DIR *listing = opendir("/proc/self/fd");
    int null = open("/dev/null", O_RDWR);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file != dirfd(listing))
            dup2(null, file);
    }
}

static bool is_wanted(bool on_mock)
{
    const char *usage = gmt_variable(gmt_setting(GMT_SETTING_USAGE)->variable);
    // Unless the mock GPU is shared, each process has one of its own.
    return !(usage && gmt_choice(gmt_setting(GMT_SETTING_USAGE), usage) == 1) &&
           (!on_mock || gmt_variable(gmt_setting(GMT_SETTING_MOCK_SHARED)->variable));
}

static bool find_library(bool on_mock, char path[PATH_MAX + 64])
{
    char folder[PATH_MAX] = "";
    SCOPED(error_destroy) struct error *error = on_mock ? preload_find_libraries(folder) : NULL;
    (void)snprintf(path, PATH_MAX + 64, "%s%s" NVML_LIBRARY, folder,
                   on_mock ? "/" PRELOAD_MOCK_FOLDER "/" : "");
    return !error;
}

void sampler_start(struct sampler *sampler, const char *folder, bool on_mock)
{
    char library[PATH_MAX + 64];
    const char *run = gmt_variable("GPUMEMTRACE_RUN");
    if (!run || !is_wanted(on_mock) || !find_library(on_mock, library) ||
        !(sampler->path = neighbours_path(folder, boot_id().text, run)))
        return;
    pid_t parent = getpid();
    sampler->pid = fork();
    if (sampler->pid)
        return;
    detach(parent);
    keep_sampling(library, sampler->path);
    _exit(0);
}

static void end_process(struct sampler *sampler)
{
    // One that is stuck in the driver is not waited for. It may have been reaped, and its pid used again.
    if (sampler->pid > 0 && waitpid(sampler->pid, NULL, WNOHANG) == 0 && kill(sampler->pid, SIGKILL) == 0)
        for (int tries = 0; tries < 1000 && waitpid(sampler->pid, NULL, WNOHANG) == 0; tries++)
            nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_PER_MILLISECOND}, NULL);
    sampler->pid = 0;
}

void sampler_stop(struct sampler *sampler)
{
    end_process(sampler);
    // A later run with the same id must not take our last samples for its own.
    SCOPED(close) int file = sampler->path ? open(sampler->path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file >= 0)
        (void)dprintf(file, "%" PRIu64 "\n", clock_nanoseconds());
    free(TAKE(sampler->path));
}

void sampler_withdraw(struct sampler *sampler)
{
    end_process(sampler);
    if (sampler->path)
        unlink(sampler->path);
}
