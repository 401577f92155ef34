/*
 * A server that does what each line of its input says, and then answers with a line, so that a test knows
 * what it holds at that moment.
 *
 *     hold DEVICE BYTES   keep a block        spike BYTES   allocate and free one
 *     serve N             N small requests    mix N         N random calls of every kind, the same each run
 *     fail BYTES          a request that is too large
 */
#include <cuda.h>
#include <gpumemtrace/annotate.h>

#include "expect.h"

enum {
    SLOTS = 16,
    PAGE = 2 << 20,
    INNER_BYTES = 4096
};
enum kind {
    PLAIN,
    LABELLED,
    PINNED,
    POOLED,
    VIRTUAL,
    ARENA,
    KINDS
};

static struct slot {
    int is_used;
    enum kind kind;
    size_t size;
    CUdeviceptr address;
    void *pointer;
} slots[SLOTS];

static CUcontext contexts[2];
static unsigned seed = 1;

static void hold(int device, size_t size)
{
    CUdeviceptr block;
    if (!contexts[device])
        CHECK(cuDevicePrimaryCtxRetain(&contexts[device], device));
    CHECK(cuCtxSetCurrent(contexts[device]));
    CHECK(cuMemAlloc(&block, size));
    CHECK(cuCtxSetCurrent(contexts[0]));
}

static void spike(size_t size)
{
    CUdeviceptr block;
    gpumemtrace_push("spike");
    CHECK(cuMemAlloc(&block, size));
    CHECK(cuMemFree(block));
    gpumemtrace_pop();
}

static void serve(void)
{
    char request[64] = {0};
    CUdeviceptr block;
    gpumemtrace_push("request");
    CHECK(cuMemAlloc(&block, 512));
    CHECK(cuMemcpyHtoD(block, request, sizeof request));
    CHECK(cuMemFree(block));
    gpumemtrace_pop();
}

/** Only the mapping keeps the memory alive. */
static void map_pages(struct slot *slot)
{
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    slot->size = 2 * (size_t)PAGE;
    CHECK(cuMemAddressReserve(&slot->address, slot->size, 0, 0, 0));
    for (size_t offset = 0; offset < slot->size; offset += PAGE) {
        CHECK(cuMemCreate(&handle, PAGE, &properties, 0));
        CHECK(cuMemMap(slot->address + offset, PAGE, 0, handle, 0));
        CHECK(cuMemRelease(handle));
    }
    CHECK(cuMemRetainAllocationHandle(&handle, (void *)slot->address));
    CHECK(cuMemRelease(handle));
}

static void fill(struct slot *slot)
{
    slot->kind = rand_r(&seed) % KINDS;
    slot->size = (size_t)(1 + rand_r(&seed) % 500) * INNER_BYTES;
    if (slot->kind == PINNED)
        CHECK(cuMemAllocHost(&slot->pointer, slot->size));
    else if (slot->kind == POOLED)
        CHECK(cuMemAllocAsync(&slot->address, slot->size * 16, NULL));
    else if (slot->kind == VIRTUAL)
        map_pages(slot);
    else
        CHECK(cuMemAlloc(&slot->address, slot->size));

    if (slot->kind == LABELLED)
        gpumemtrace_label((void *)slot->address, slot->size % 3 ? "weights" : "cache");
    if (slot->kind == ARENA) {
        gpumemtrace_pool_allocate((void *)slot->address, INNER_BYTES);
        gpumemtrace_pool_free((void *)slot->address);
    }
}

static void empty(struct slot *slot)
{
    if (slot->kind == PINNED) {
        CHECK(cuMemFreeHost(slot->pointer));
    } else if (slot->kind == POOLED) {
        CHECK(cuMemFreeAsync(slot->address, NULL));
        CHECK(cuCtxSynchronize());
    } else if (slot->kind == VIRTUAL) {
        CHECK(cuMemUnmap(slot->address, slot->size));
        CHECK(cuMemAddressFree(slot->address, slot->size));
    } else {
        CHECK(cuMemFree(slot->address));
    }
}

static void mix(void)
{
    struct slot *slot = &slots[rand_r(&seed) % SLOTS];
    gpumemtrace_push(rand_r(&seed) % 2 ? "load" : "evaluate");
    (slot->is_used ? empty : fill)(slot);
    slot->is_used = !slot->is_used;
    gpumemtrace_pop();
}

static void obey(const char *verb, char *arguments)
{
    size_t first = strtoull(arguments, &arguments, 10);
    CUdeviceptr block;
    if (strcmp(verb, "hold") == 0)
        hold((int)first, strtoull(arguments, NULL, 10));
    else if (strcmp(verb, "spike") == 0)
        spike(first);
    else if (strcmp(verb, "fail") == 0)
        CHECK_STATUS(cuMemAlloc(&block, first), CUDA_ERROR_OUT_OF_MEMORY);
    else
        while (first--)
            (strcmp(verb, "mix") == 0 ? mix : serve)();
}

int main(void)
{
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&contexts[0], 0));
    CHECK(cuCtxSetCurrent(contexts[0]));
    gpumemtrace_push("server");
    for (char line[128]; fgets(line, sizeof line, stdin);) {
        char *arguments = line;
        const char *verb = strsep(&arguments, " ");
        REQUIRE(arguments);
        obey(verb, arguments);
        printf("%d\n", getpid());
        REQUIRE(fflush(stdout) == 0);
    }
    return 0;
}
