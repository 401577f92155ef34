#include "hooks/frameworks/bfc.h"

#include "hooks/hook.h"
#include "preload/python/containers.h"

#define ALLOCATORS_MAX 256
#define CHUNK_UNIT 256     // Every chunk is a multiple of this.
#define OBJECT_BYTES 2048  // The allocator's name lies within these.
#define NAME_PREFIX "GPU_" // As in GPU_0_bfc, which is short enough to be stored in place.
#define NAME_SUFFIX "_bfc"

static _Atomic uintptr_t allocators[ALLOCATORS_MAX];
static struct pool_supply supplies[ALLOCATORS_MAX];
static _Atomic bool is_off[POOL_TENSORFLOW + 1];

void bfc_give_up(enum pool_kind kind)
{
    KEEP_ERRNO;
    if (!atomic_exchange(&is_off[kind], true))
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD,
                      kind == POOL_JAX ? "the buffers in JAX's pool" : "the buffers in TensorFlow's pool");
}

/** What the driver has given @allocator, or NULL if it is not followed. */
static struct pool_supply *supply_of(enum pool_kind kind, const void *allocator)
{
    if (is_off[kind] || !recorder_wants_frameworks())
        return NULL;
    for (size_t i = 0; i < ALLOCATORS_MAX; i++) {
        uintptr_t known = allocators[i];
        if ((!known && atomic_compare_exchange_strong(&allocators[i], &known, (uintptr_t)allocator)) ||
            known == (uintptr_t)allocator)
            return &supplies[i];
    }
    bfc_give_up(kind);
    return NULL;
}

/** A first request that is over the limit never reaches the driver, so only the name tells whose it was. */
static struct device *device_in_name(const void *allocator)
{
    for (size_t offset = 0; offset < OBJECT_BYTES; offset += sizeof(uintptr_t)) {
        char name[16] = "";
        if (!peek(NULL, (uintptr_t)allocator + offset, name, sizeof name - 1))
            break;
        if (strncmp(name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
            continue;
        const char *digit = name + strlen(NAME_PREFIX);
        int ordinal = 0;
        for (; *digit >= '0' && *digit <= '9' && ordinal < DEVICES_MAX; digit++)
            ordinal = 10 * ordinal + *digit - '0';
        if (strcmp(digit, NAME_SUFFIX) == 0)
            return device_numbered(ordinal);
    }
    return NULL;
}

static void report_failure(const struct pool_caller *caller, const struct pool_supply *supply,
                           const void *allocator, size_t size, const void *attributes)
{
    // The first member of AllocationAttributes is retry_on_failure, which is false for scratch memory.
    struct pool_failure failure = {size, supply->device, supply->memory,
                                   .is_optional = !*(const char *)attributes};
    if (!failure.memory && (failure.device = device_in_name(allocator)))
        failure.memory = GMT_MEMORY_DEVICE;
    if (failure.memory)
        pool_report_failure(caller, failure);
}

/** The size of @block's chunk, or 0 if that makes no sense. Asking about a stray pointer would abort. */
static size_t measure_chunk(const struct pool_supply *supply, bfc_allocated_size *measure,
                            const void *allocator, const void *block, size_t requested)
{
    KEEP_ERRNO;
    if (!measure || !supply_holds(supply, (uintptr_t)block))
        return 0;
    size_t size = measure(allocator, block);
    return size >= requested && size % CHUNK_UNIT == 0 && supply_holds(supply, (uintptr_t)block + size - 1)
               ? size
               : 0;
}

void *bfc_allocate(const struct pool_caller *caller, bfc_allocate_raw *real, bfc_allocated_size *measure,
                   void *allocator, size_t alignment, size_t size, const void *attributes)
{
    struct pool_supply *supply = size ? supply_of(caller->kind, allocator) : NULL;
    if (!supply)
        return real(allocator, alignment, size, attributes);

    work_enlist(true);
    recorder_begin_request(supply);
    void *block = real(allocator, alignment, size, attributes);
    recorder_end_request();
    if (!block) {
        report_failure(caller, supply, allocator, size, attributes);
    } else if (supply->count) {
        size_t chunk = measure_chunk(supply, measure, allocator, block, size);
        if (chunk)
            pool_report_block(caller, (uintptr_t)block, chunk, size);
        else
            bfc_give_up(caller->kind);
    }
    work_enlist(false);
    return block;
}

void bfc_deallocate(const struct pool_caller *caller, bfc_deallocate_raw *real, void *allocator, void *block)
{
    const struct pool_supply *supply = block ? supply_of(caller->kind, allocator) : NULL;
    if (supply && supply_holds(supply, (uintptr_t)block))
        pool_report_free(caller, (uintptr_t)block);
    real(allocator, block);
}
