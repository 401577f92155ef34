/* A plugin that is linked to the driver. It is built twice, with the same code size but different frames. */
#include <dlfcn.h>

#include "harm.h"

// libc has this too, so RTLD_NEXT has something to get wrong.
long a64l(const char *s)
{
    return *s;
}

static void say_owner(const char *what, void *address)
{
    Dl_info found;
    say("%s: %s", what, address && dladdr(address, &found) ? basename(found.dli_fname) : "nobody");
}

void scopes(void)
{
    say_owner("default, our own", dlsym(RTLD_DEFAULT, "scopes"));
    say_owner("default, libc's", dlsym(RTLD_DEFAULT, "a64l"));
    say_owner("next, our own", dlsym(RTLD_NEXT, "scopes"));
    say_owner("next, libc's", dlsym(RTLD_NEXT, "a64l"));
    say_owner("default, not wrapped", dlsym(RTLD_DEFAULT, "cuDriverGetVersion"));
    say_owner("next, wrapped", dlsym(RTLD_NEXT, "cuMemAlloc_v2"));
    start_gpu();
    __typeof__(&cuMemAlloc) allocate = dlsym(RTLD_DEFAULT, "cuMemAlloc_v2");
    USE_GPU_THROUGH(allocate, cuMemFree, 100);
}

void errors(void)
{
    REQUIRE(!dlopen("libnowhere.so", RTLD_NOW));
    errno = EILSEQ;
    churn(100, 20000); // The first event, and several drains.
    say("errno %d", errno);
    const char *error = dlerror();
    CUdeviceptr block;
    errno = 0;
    CUresult status = cuMemAlloc(&block, STUB_FAILS_WITH_EDOM);
    say("status %d, errno %d", status, errno);
    say("dlerror %s", error);
    say("dlerror again %d", !!dlerror());
}

__attribute__((noinline)) void INNER(void)
{
    volatile char padding[PADDING];
    padding[0] = 0;
    USE_GPU(PADDING + padding[0]);
}

void enter(void)
{
    start_gpu();
    INNER();
    say("left");
}
