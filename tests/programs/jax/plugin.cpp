/*
 * A stand-in for XLA's plugin: tsl::Allocator's methods in their order, two classes that derive from it, and
 * as much of PJRT as runs one executable. Each macro makes it a release that differs in one way.
 */
#include <cstddef>

extern "C" int cuInit(unsigned flags);
extern "C" int cuDevicePrimaryCtxRetain(void **context, int device);
extern "C" int cuCtxSetCurrent(void *context);
extern "C" int cuMemAlloc_v2(char **address, size_t size);

namespace tsl
{
struct Allocator {
    virtual ~Allocator() = default;
    virtual const char *name() = 0;
#ifdef ADDS_METHOD
    virtual int added()
    {
        return 7;
    }
#endif
    virtual void *allocate(size_t alignment, size_t size) = 0;
    virtual void *allocate(size_t alignment, size_t size, const bool &)
    {
        return allocate(alignment, size);
    }
    virtual void deallocate(void *block) = 0;
#ifndef LACKS_METHOD
    virtual void deallocate(void *block, size_t, size_t)
    {
        deallocate(block);
    }
#endif
    virtual bool tracks_sizes() const
    {
        return false;
    }
    virtual bool allocates_handles() const
    {
        return false;
    }
    virtual size_t requested_size(const void *) const
    {
        return 0;
    }
    virtual size_t allocated_size(const void *block) const
    {
        return requested_size(block);
    }
    virtual long allocation_id(const void *) const
    {
        return 0;
    }
    virtual size_t allocated_size_slow(const void *block) const
    {
        return allocated_size(block);
    }
    virtual bool clear_stats()
    {
        return false;
    }
};

/** It has room for one block. */
struct BFCAllocator : Allocator {
    char *arena = nullptr;
    size_t requested = 0;

    const char *name() override
    {
        return "GPU_0_bfc";
    }
    void *allocate(size_t alignment, size_t size) override
    {
        return allocate(alignment, size, true);
    }
    void *allocate(size_t, size_t size, const bool &) override
    {
        requested = size;
        return arena || !cuMemAlloc_v2(&arena, 1 << 20) ? arena : nullptr;
    }
    void deallocate(void *) override
    {
        requested = 0;
    }
    bool tracks_sizes() const override
    {
        return true;
    }
    size_t requested_size(const void *) const override
    {
        return requested;
    }
    size_t allocated_size(const void *) const override
    {
        return (requested + 255) / 256 * 256;
    }
    long allocation_id(const void *) const override
    {
        return 1;
    }
};

struct OtherAllocator : Allocator {
    const char *name() override
    {
        return "other";
    }
    void *allocate(size_t, size_t) override
    {
        return nullptr;
    }
    void deallocate(void *) override
    {
    }
};
} // namespace tsl

static tsl::Allocator *volatile allocators[] = {new tsl::BFCAllocator, new tsl::OtherAllocator};

/** An executable is the address of its name. */
struct arguments {
    size_t size;
    void *extensions;
    const char *object, *result;
    size_t result_size, device_count;
};

static void *do_nothing(arguments *)
{
    return nullptr;
}

static void *describe(arguments *asked)
{
    asked->result = asked->object;
    asked->result_size = __builtin_strlen(asked->object);
    return nullptr;
}

static void *execute(arguments *)
{
    void *context;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context))
        __builtin_abort();
    allocators[0]->deallocate(allocators[0]->allocate(64, 1000));
    return nullptr;
}

#ifndef MAJOR
#define MAJOR 0
#endif

extern "C" __attribute__((visibility("default"))) const void *GetPjrtApi()
{
    static struct {
        size_t head[4];
        int major, minor;
        void *(*functions[100])(arguments *);
    } api = {{sizeof api, 0, 24, 0}, MAJOR, 70, {}};
    for (auto &function : api.functions)
        function = do_nothing;
    api.functions[41] = api.functions[51] = describe;
    api.functions[55] = execute;
    return &api;
}
