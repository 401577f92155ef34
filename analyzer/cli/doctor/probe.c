#include "analyzer/cli/doctor/probe.h"

#include <dlfcn.h>
#include <link.h>

#include "analyzer/base/scoped.h"
#include "gpumemtrace/launch.h"

#define STATUS_NO_DEVICE 100 // The same in CUDA and HIP.

#define STORE(field, text) (void)snprintf(probe->report.field, sizeof probe->report.field, "%s", text)

/** Call the library's function @name, which has the parameter @types. A failure ends the probe. */
#define CALL(name, types, ...) check(probe, ((int(*) types)find(probe, name))(__VA_ARGS__))

struct probe {
    void *library;
    struct probe_report report;
};

static void publish(const struct probe *probe)
{
    if (pwrite(PROBE_DESCRIPTOR, &probe->report, sizeof probe->report, 0) < 0)
        _exit(EXIT_FAILURE);
}

static _Noreturn void finish(struct probe *probe, enum probe_outcome outcome)
{
    probe->report.outcome = outcome;
    publish(probe);
    _exit(EXIT_SUCCESS);
}

static void *find(struct probe *probe, const char *name)
{
    STORE(step, name);
    publish(probe);
    void *function = dlsym(probe->library, name);
    if (function)
        return function;
    (void)snprintf(probe->report.cause, sizeof probe->report.cause, "%.4000s has no %s",
                   probe->report.library, name);
    finish(probe, PROBE_UNLOADABLE);
}

static void check(struct probe *probe, int status)
{
    if (!status)
        return;
    int (*cuda_name)(int, const char **) =
        (int (*)(int, const char **))dlsym(probe->library, "cuGetErrorName");
    const char *(*hip_name)(int) = (const char *(*)(int))dlsym(probe->library, "hipGetErrorName");
    const char *name = hip_name ? hip_name(status) : NULL;
    if (cuda_name)
        cuda_name(status, &name);
    STORE(cause, name ? name : "an error");
    probe->report.status = status;
    finish(probe, status == STATUS_NO_DEVICE ? PROBE_NO_GPU : PROBE_REFUSED);
}

static const char *path_of(void *library)
{
    struct link_map *map;
    return library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0 ? map->l_name : "";
}

/** Load the first of @names, which end with NULL, that exists. */
static void load(struct probe *probe, const char *const *names)
{
    STORE(step, "dlopen");
    publish(probe);
    for (; *names; names++) {
        if ((probe->library = dlopen(*names, RTLD_NOW | RTLD_LOCAL))) {
            STORE(library, path_of(probe->library));
            return;
        }
        // The loader's message starts with the file at fault, which may be one that this library needs.
        const char *cause = dlerror();
        if (strncmp(cause, *names, strlen(*names)) != 0 || !strstr(cause, "No such file")) {
            STORE(cause, cause);
            finish(probe, PROBE_UNLOADABLE);
        }
    }
    finish(probe, PROBE_ABSENT);
}

static void probe_cuda(struct probe *probe)
{
    struct probe_report *report = &probe->report;
    load(probe, (const char *[]){"libcuda.so.1", NULL});
    CALL("cuDriverGetVersion", (int *), &report->version);
    CALL("cuInit", (unsigned), 0);
    CALL("cuDeviceGetCount", (int *), &report->gpus);
    if (!report->gpus)
        finish(probe, PROBE_NO_GPU);

    int device;
    void *context;
    CALL("cuDeviceGet", (int *, int), &device, 0);
    CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device);
    CALL("cuCtxSetCurrent", (void *), context);
    CALL("cuMemAlloc_v2", (uint64_t *, size_t), &report->address, PROBE_BYTES);
    CALL("cuMemFree_v2", (uint64_t), report->address);
}

static void probe_cuda_runtime(struct probe *probe)
{
    load(probe, (const char *[]){"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0", NULL});
    CALL("cudaRuntimeGetVersion", (int *), &probe->report.version);
}

static void probe_hip(struct probe *probe)
{
    // ROCm's programs often find it through their run path alone.
    char installed[PATH_MAX];
    const char *root = gmt_variable("ROCM_PATH");
    (void)snprintf(installed, sizeof installed, "%s/lib/libamdhip64.so", root ? root : "/opt/rocm");
    load(probe,
         (const char *[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", installed, NULL});
    STORE(beneath, path_of(dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD)));

    struct probe_report *report = &probe->report;
    CALL("hipGetDeviceCount", (int *), &report->gpus);
    if (!report->gpus)
        finish(probe, PROBE_NO_GPU);
    CALL("hipRuntimeGetVersion", (int *), &report->version);

    void *block;
    CALL("hipMalloc", (void **, size_t), &block, PROBE_BYTES);
    report->address = (uintptr_t)block;
    CALL("hipFree", (void *), block);
}

void probe_run(const char *name)
{
    struct probe probe = {0};
    if (strcmp(name, PROBE_CUDA) == 0)
        probe_cuda(&probe);
    else if (strcmp(name, PROBE_HIP) == 0)
        probe_hip(&probe);
    else
        probe_cuda_runtime(&probe);
    finish(&probe, PROBE_DONE);
}
