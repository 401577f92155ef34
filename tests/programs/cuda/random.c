/*
 * random SEED serial|parallel: threads allocate, map, free and reset at random, and leave the rest live.
 * Sizes are few, so freed addresses come back at once. `serial` makes one step at a time, so that a peak is
 * definite.
 */
#include <stdbool.h>

#include "exact_names.h"

enum {
    STEPS = 1500,
    SLOTS = 24,
    DEVICES = 2
};
enum kind {
    EMPTY,
    PLAIN,
    MANAGED,
    PINNED,
    ARRAY,
    POOLED,
    VIRTUAL,
    KINDS
};

/** Any thread may take any slot, so most blocks are freed by another thread than made them. */
static struct slot {
    pthread_mutex_t lock;
    enum kind kind;
    int device, era;
    size_t size;
    CUdeviceptr address;
    void *pointer;
    CUmemGenericAllocationHandle handle;
    int references;
    bool mapped;
} slots[SLOTS];

static pthread_rwlock_t steps = PTHREAD_RWLOCK_INITIALIZER; // A reset has the process to itself.
static CUcontext contexts[DEVICES];
static int eras[DEVICES];
static unsigned seed;
static bool serial;

static void fill(struct slot *slot)
{
    CUDA_ARRAY_DESCRIPTOR shape = {slot->size / 4096, 1024, CU_AD_FORMAT_FLOAT, 1};
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, slot->device}};
    if (slot->kind == PLAIN)
        CHECK(cuMemAlloc_v2(&slot->address, slot->size));
    if (slot->kind == MANAGED)
        CHECK(cuMemAllocManaged(&slot->address, slot->size, CU_MEM_ATTACH_GLOBAL));
    if (slot->kind == PINNED)
        CHECK(cuMemAllocHost_v2(&slot->pointer, slot->size));
    if (slot->kind == ARRAY)
        CHECK(cuArrayCreate_v2((CUarray *)&slot->pointer, &shape));
    if (slot->kind == POOLED)
        CHECK(cuMemAllocAsync(&slot->address, slot->size, CU_STREAM_PER_THREAD));
    if (slot->kind == VIRTUAL) {
        CHECK(cuMemCreate(&slot->handle, slot->size, &properties, 0));
        CHECK(cuMemAddressReserve(&slot->address, slot->size, 0, 0, 0));
        slot->references = 1;
    }
}

static void change_virtual(struct slot *slot, int choice)
{
    if (slot->references && choice < 2) {
        CHECK(cuMemRelease(slot->handle));
        slot->references--;
    } else if (slot->mapped && choice == 2) {
        CHECK(cuMemRetainAllocationHandle(&slot->handle, (void *)(slot->address + 5)));
        slot->references++;
    } else {
        CHECK(slot->mapped ? cuMemUnmap(slot->address, slot->size)
                           : cuMemMap(slot->address, slot->size, 0, slot->handle, 0));
        slot->mapped = !slot->mapped;
    }
    if (!slot->references && !slot->mapped) {
        CHECK(cuMemAddressFree(slot->address, slot->size));
        slot->kind = EMPTY;
    }
}

static void empty(struct slot *slot, int choice)
{
    bool died = slot->kind != POOLED && slot->era != eras[slot->device];
    if (slot->kind == POOLED && choice)
        CHECK(cuMemFreeAsync(slot->address, CU_STREAM_PER_THREAD));
    else if (!died && slot->kind == PINNED)
        CHECK(cuMemFreeHost(slot->pointer));
    else if (!died && slot->kind == ARRAY)
        CHECK(cuArrayDestroy(slot->pointer));
    else if (!died)
        CHECK(cuMemFree_v2(slot->address));
    slot->kind = EMPTY;
}

static void step(unsigned *state, int device)
{
    struct slot *slot = &slots[rand_r(state) % SLOTS];
    int choice = rand_r(state) % 5;
    pthread_mutex_lock(&slot->lock);
    CHECK(cuCtxSetCurrent(contexts[device]));
    if (slot->kind == VIRTUAL) {
        change_virtual(slot, choice);
    } else if (slot->kind) {
        empty(slot, choice);
    } else {
        slot->kind = PLAIN + rand_r(state) % (KINDS - PLAIN);
        slot->device = device;
        slot->era = eras[device];
        slot->size = (size_t)(1 + choice % 3) * 2 * MIB;
        fill(slot);
    }
    pthread_mutex_unlock(&slot->lock);
    if (rand_r(state) % 16 == 0)
        CHECK(cuCtxSynchronize());
}

static void reset(int device)
{
    CHECK(cuDevicePrimaryCtxReset_v2(device));
    contexts[device] = use_primary(device);
    eras[device]++;
}

static void *work(void *number)
{
    unsigned state = seed * THREADS + (unsigned)*(int *)number;
    for (int count = 0; count < STEPS; count++) {
        int device = rand_r(&state) % DEVICES;
        bool resets = rand_r(&state) % 200 == 0;
        (resets || serial ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&steps);
        resets ? reset(device) : step(&state, device);
        pthread_rwlock_unlock(&steps);
    }
    return NULL;
}

/** What each pool holds, once the tracer has had a reason to ask. */
static void print_pools(void)
{
    CHECK(cuCtxSetCurrent(contexts[0]));
    release(allocate(1));
    for (int device = 0; device < DEVICES; device++) {
        CUmemoryPool pool;
        cuuint64_t reserved, used;
        CHECK(cuDeviceGetDefaultMemPool(&pool, device));
        CHECK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved));
        CHECK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
        printf("spare %llu\n", (unsigned long long)(reserved - used));
    }
}

int main(int count, char **words)
{
    REQUIRE(count == 3);
    seed = (unsigned)strtoul(words[1], NULL, 10);
    serial = strcmp(words[2], "serial") == 0;
    for (int index = 0; index < SLOTS; index++)
        pthread_mutex_init(&slots[index].lock, NULL);
    for (int device = 0; device < DEVICES; device++)
        contexts[device] = use_primary(device);
    on_threads(work);
    print_pools();
    return 0;
}
