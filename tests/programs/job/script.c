/*
 * One process of a job. Its arguments are steps, each a word and a value. Sizes are MiB, and processes meet
 * through files in the working directory.
 */
#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "expect.h"

#define PATIENCE_MILLISECONDS 60000

static CUdeviceptr block; // The latest.
static CUstream captured;

static size_t bytes_of(const char *text)
{
    return strtoull(text, NULL, 10) << 20;
}

static CUcontext retain(const char *ordinal)
{
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, (CUdevice)strtol(ordinal, NULL, 10)));
    return context;
}

static void use(const char *ordinal)
{
    CHECK(cuCtxSetCurrent(retain(ordinal)));
}

static void pin_batches(const char *ordinal)
{
    CUcontext before, after;
    void *buffer;
    CHECK(cuCtxGetCurrent(&before));
    CUcontext context = retain(ordinal);
    CHECK(cuCtxGetCurrent(&after));
    REQUIRE(before == after);
    CHECK(cuCtxPushCurrent(context));
    CHECK(cuMemAllocHost(&buffer, 4096));
    CHECK(cuCtxPopCurrent(NULL));
}

static void create_context(const char *ordinal)
{
    CUcontext context;
    CHECK(cuCtxCreate(&context, NULL, 0, (CUdevice)strtol(ordinal, NULL, 10)));
}

static void reset(const char *ordinal)
{
    CHECK(cuDevicePrimaryCtxReset((CUdevice)strtol(ordinal, NULL, 10)));
}

static void allocate(const char *size)
{
    CHECK(cuMemAlloc(&block, bytes_of(size)));
}

static void allocate_managed(const char *size)
{
    CHECK(cuMemAllocManaged(&block, bytes_of(size), CU_MEM_ATTACH_GLOBAL));
}

static void allocate_pooled(const char *size)
{
    CHECK(cuMemAllocAsync(&block, bytes_of(size), NULL));
}

static void attention(const char *size)
{
    CUdeviceptr scores;
    CHECK_STATUS(cuMemAlloc(&scores, bytes_of(size)), CUDA_ERROR_OUT_OF_MEMORY);
}

static void free_latest(const char *unused)
{
    (void)unused;
    CHECK(cuMemFree(block));
}

static void churn(const char *rounds)
{
    for (long left = strtol(rounds, NULL, 10); left > 0; left--) {
        CHECK(cuMemAlloc(&block, 4096));
        CHECK(cuMemFree(block));
    }
}

/** @request is a size, a colon and the library's path. */
static void call_library(const char *request)
{
    const char *colon = strchr(request, ':');
    void *library = colon ? dlopen(colon + 1, RTLD_NOW) : NULL;
    REQUIRE(library);
    ((void (*)(size_t))dlsym(library, "take_workspace"))(bytes_of(request));
}

static void launch(const char *name)
{
    CUmodule module;
    CUfunction function;
    CHECK(cuModuleLoadData(&module, "an image that only the mock accepts"));
    CHECK(cuModuleGetFunction(&function, module, name));
    CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
}

/** @name is the exported name of a function that begins or ends a capture. */
static void capture(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUgraph graph;
    REQUIRE(function);
    if (strstr(name, "Destroy")) {
        CHECK(((typeof(cuStreamDestroy) *)function)(captured));
        return;
    }
    if (strstr(name, "End")) {
        CHECK(((typeof(cuStreamEndCapture) *)function)(captured, &graph));
        return;
    }
    CHECK(cuStreamCreate(&captured, CU_STREAM_NON_BLOCKING));
    if (strstr(name, "ToGraph")) {
        CHECK(cuGraphCreate(&graph, 0));
        CHECK(((typeof(cuStreamBeginCaptureToGraph) *)function)(captured, graph, NULL, NULL, 0, mode));
    } else {
        CHECK(((typeof(cuStreamBeginCapture) *)function)(captured, mode));
    }
}

/** Print the thread's capture mode, and then set it. */
static void exchange_mode(const char *number)
{
    CUstreamCaptureMode mode = (CUstreamCaptureMode)strtol(number, NULL, 10);
    CHECK(cuThreadExchangeStreamCaptureMode(&mode));
    dprintf(STDOUT_FILENO, "%d\n", (int)mode);
}

static void print_free(const char *label)
{
    size_t free_bytes, total;
    CHECK(cuMemGetInfo(&free_bytes, &total));
    dprintf(STDOUT_FILENO, "%s %zu\n", label, free_bytes >> 20);
}

static void post_bytes(const char *name, const void *bytes, size_t size)
{
    char draft[64];
    snprintf(draft, sizeof draft, "draft.%d", (int)getpid());
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(write(file, bytes, size) == (ssize_t)size && close(file) == 0 && rename(draft, name) == 0);
}

static void post(const char *name)
{
    post_bytes(name, "", 0);
}

static void await(const char *name)
{
    for (int waited = 0; access(name, F_OK) != 0; waited += 5) {
        REQUIRE(waited < PATIENCE_MILLISECONDS);
        usleep(5000);
    }
}

static void export_block(const char *name)
{
    CUipcMemHandle handle;
    CHECK(cuIpcGetMemHandle(&handle, block));
    post_bytes(name, &handle, sizeof handle);
}

static void import_block(const char *name)
{
    CUipcMemHandle handle;
    await(name);
    int file = open(name, O_RDONLY);
    REQUIRE(read(file, &handle, sizeof handle) == sizeof handle && close(file) == 0);
    CHECK(cuIpcOpenMemHandle(&block, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
}

static void close_import(const char *unused)
{
    (void)unused;
    CHECK(cuIpcCloseMemHandle(block));
}

/** A child imports the memory by its descriptor and ends without releasing it, after the owner has. */
static void lend_handle(const char *size)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemGenericAllocationHandle handle;
    int descriptor, status;
    CHECK(cuMemCreate(&handle, bytes_of(size), &properties, 0));
    CHECK(cuMemExportToShareableHandle(&descriptor, handle, properties.requestedHandleTypes, 0));
    if (fork() == 0) {
        CHECK(cuMemImportFromShareableHandle(&handle, (void *)(intptr_t)descriptor,
                                             properties.requestedHandleTypes));
        post("imported");
        await("released");
        exit(0);
    }
    await("imported");
    CHECK(cuMemRelease(handle));
    post("released");
    REQUIRE(wait(&status) > 0 && status == 0);
}

/** Each of @count children goes on with the remaining steps. */
static void fork_workers(const char *count)
{
    for (long left = strtol(count, NULL, 10); left > 0; left--)
        if (fork() == 0)
            return;
    for (int status; wait(&status) > 0;)
        REQUIRE(status == 0);
    exit(0);
}

static void die(const char *signal_number)
{
    raise((int)strtol(signal_number, NULL, 10));
}

static const struct step {
    const char *word;
    void (*take)(const char *value);
} steps[] = {
    {"use", use},
    {"pin", pin_batches},
    {"context", create_context},
    {"reset", reset},
    {"allocate", allocate},
    {"managed", allocate_managed},
    {"fail", attention},
    {"free", free_latest},
    {"pooled", allocate_pooled},
    {"churn", churn},
    {"launch", launch},
    {"library", call_library},
    {"capture", capture},
    {"mode", exchange_mode},
    {"print", print_free},
    {"post", post},
    {"await", await},
    {"export", export_block},
    {"import", import_block},
    {"close", close_import},
    {"lend", lend_handle},
    {"fork", fork_workers},
    {"die", die},
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index += 2) {
        const struct step *step = steps;
        while (step->word && strcmp(step->word, argv[index]) != 0)
            step++;
        REQUIRE(step->word && index + 1 < argc);
        step->take(argv[index + 1]);
    }
    return 0;
}
