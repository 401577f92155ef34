// A stand-in for HIP 7.2, for what the mock cannot carry out and for runs that lack the real one. As in HIP
// 7, an error stays until read.
#include "runtime.h"

#include <string.h>

static int last_error, last_result, current_device;
static int capturing, capture_status, capture_mode;
static char *last_node;
static uintptr_t last_address = 0x10000000;

static int result_of(int status)
{
    if (status)
        last_error = status;
    return last_result = status;
}

static int give(void **result)
{
    if (result)
        *result = (void *)(last_address += 0x10000000);
    return result_of(result ? 0 : INVALID_VALUE);
}

// The stub is linked so that these are its own functions, and not those of a preloaded library.
static int look_up(const char *name, void **result)
{
    *result = NULL;
#define MATCH(function, ...)          \
    if (strcmp(name, #function) == 0) \
        *result = (void *)(function);
    IDLE_FUNCTIONS(MATCH)
    GIVING_FUNCTIONS(MATCH)
    return result_of(*result ? 0 : INVALID_VALUE);
}

// clang-format off
#define DEFINE_IDLE(name, ...) int name(__VA_ARGS__) { return result_of(first ? 0 : INVALID_VALUE); }
#define DEFINE_GIVING(name, ...) int name(__VA_ARGS__) { return give(result); }
#define DEFINE_LOOKUP(function, ...) int function(__VA_ARGS__) { return look_up(name, result); }
IDLE_FUNCTIONS(DEFINE_IDLE)
GIVING_FUNCTIONS(DEFINE_GIVING)
LOOKUP_FUNCTIONS(DEFINE_LOOKUP)
// clang-format on

int hipGetLastError(void)
{
    int error = last_error;
    last_error = 0;
    return error;
}

int hipExtGetLastError(void)
{
    return last_result;
}

int hipStreamBeginCapture(void *stream, int mode)
{
    capturing = 1;
    return result_of(0);
}

int hipStreamEndCapture(void *stream, void **graph)
{
    capturing = 0;
    return result_of(capture_status);
}

int hipThreadExchangeStreamCaptureMode(int *mode)
{
    int before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return result_of(0);
}

// Outside the relaxed mode, HIP 7 refuses a question about a pool during any capture, and ruins that.
static int check_capture(void)
{
    if (!capturing || capture_mode == RELAXED)
        return 0;
    capture_status = CAPTURE_INVALIDATED;
    return CAPTURE_UNSUPPORTED;
}

int hipMemPoolGetAttribute(void *pool, int attribute, void *value)
{
    *(uint64_t *)value = 1;
    return result_of(check_capture());
}

int hipPeekAtLastError(void)
{
    return result_of(last_error);
}

int hipRuntimeGetVersion(int *version)
{
    *version = 70200000;
    return 0;
}

int hipGetDeviceCount(int *count)
{
    *count = GPUS;
    return 0;
}

int hipGetDevice(int *device)
{
    *device = current_device;
    return result_of(0);
}

int hipSetDevice(int device)
{
    if (device < 0 || device >= GPUS)
        return result_of(INVALID_DEVICE);
    current_device = device;
    return 0;
}

int hipGetStreamDeviceId(void *stream)
{
    return current_device;
}

int hipStreamIsCapturing(void *stream, int *status)
{
    *status = stream == CAPTURING_STREAM;
    return 0;
}

int hipStreamGetCaptureInfo_v2(void *stream, int *status, void *id, void *graph, void ***nodes, size_t *count)
{
    *(void **)graph = NULL;
    *nodes = (void **)&last_node;
    *count = last_node != NULL;
    return result_of(hipStreamIsCapturing(stream, status));
}

// This copy is captured. The idle ones add no node, like the real peer and batch copies.
int hipMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream)
{
    return stream == CAPTURING_STREAM ? give((void **)&last_node) : result_of(0);
}

int hipEventElapsedTime(float *milliseconds, void *start, void *stop)
{
    *milliseconds = 1;
    return result_of(0);
}

// It knows only the blocks of the first GPU, so that a test can make it fail.
int hipMemGetAddressRange(void **base, size_t *size, void *address)
{
    *base = address;
    *size = IMPORTED_SIZE;
    return result_of(current_device ? INVALID_VALUE : check_capture());
}
