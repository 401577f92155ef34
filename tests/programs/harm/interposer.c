/* Another tool that is preloaded beside the tracer, in each of the ways in which real ones get called. */
#include <dlfcn.h>

#include "harm.h"

typedef __typeof__(&cuMemAlloc) allocator;

static CUresult forward(allocator real, CUdeviceptr *address, size_t size)
{
    CUresult status = real(address, size);
    say("interposer saw %zu bytes, status %d", size, status);
    return status;
}

#ifdef OF_DLSYM

static allocator found;

static CUresult wrapper(CUdeviceptr *address, size_t size)
{
    return forward(found, address, size);
}

void *dlsym(void *handle, const char *name)
{
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", FIRST_DLSYM_VERSION);
    void *address = real(handle, name);
    if (!address || handle == RTLD_NEXT || handle == RTLD_DEFAULT || strcmp(name, "cuMemAlloc_v2") != 0)
        return address;
    found = address;
    return wrapper;
}

#else

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    allocator real = NULL;
#ifdef BY_NEXT
    real = dlsym(RTLD_NEXT, "cuMemAlloc_v2");
#endif
    if (!real)
        real = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2");
    return forward(real, dptr, bytesize);
}

#endif
