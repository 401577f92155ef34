#include "block.h"

#include "fragments.h"

#include "mock/machine.h"
#include "mock/pages.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    PIECE = 1 << 20
};

struct record {
    struct block block; // first, so that a block serves as a search key
    LIST_ENTRY(record) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_address;
static LIST_HEAD(, record) aliases;

// Blocks never overlap, so a key that overlaps one has found it.
static int compare(const void *left, const void *right)
{
    const struct block *first = left, *second = right;
    uintptr_t first_start = (uintptr_t)first->address, second_start = (uintptr_t)second->address;
    if (first_start < second_start)
        return second_start - first_start < first->size ? 0 : -1;
    return first_start - second_start < second->size ? 0 : 1;
}

static struct record *covering(const void *address)
{
    struct block key = {.address = (char *)address, .size = 1};
    struct record **found = (struct record **)tfind(&key, &by_address, compare);
    return found ? *found : NULL;
}

static struct record *starting_at(const void *address, enum block_kind kind)
{
    struct record *record = covering(address);
    return record && record->block.address == address && record->block.kind == kind ? record : NULL;
}

static void give_back(const struct block *block)
{
    // An alias keeps its host memory's offset within the page.
    size_t offset = (uintptr_t)block->address % (size_t)getpagesize();
    if (block->slab)
        fragment_release(block->slab, block->address, block->size);
    else
        munmap(block->address - offset, block->size + offset);
    if (block->shared)
        close(block->descriptor);
}

static void destroy(void *node)
{
    struct record *record = node;
    if (record->block.kind == BLOCK_LOCKED)
        LIST_REMOVE(record, link);
    give_back(&record->block);
    free(record);
}

char *block_map(size_t size, int protection)
{
    void *address = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return address == MAP_FAILED ? NULL : address;
}

hsa_status_t block_add(const struct block *block)
{
    struct record *record = malloc(sizeof *record);
    if (record)
        record->block = *block;

    pthread_mutex_lock(&lock);
    bool added = record && tsearch(record, &by_address, compare);
    if (added && block->kind == BLOCK_LOCKED)
        LIST_INSERT_HEAD(&aliases, record, link);
    pthread_mutex_unlock(&lock);
    if (added)
        return HSA_STATUS_SUCCESS;

    give_back(block);
    free(record);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

static hsa_status_t add_allocation(const struct block *block, void **result)
{
    hsa_status_t status = block->address ? block_add(block) : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    if (status == HSA_STATUS_SUCCESS)
        *result = block->address;
    return status;
}

hsa_status_t block_allocate_uncharged(struct pool *pool, size_t size, void **result)
{
    char *address = block_map(size, PROT_READ | PROT_WRITE);
    return add_allocation(&(struct block){BLOCK_ALLOCATED, address, size, .pool = pool}, result);
}

hsa_status_t block_allocate(struct pool *pool, size_t size, void **result)
{
    if (!agent_is_gpu(pool->owner))
        return block_allocate_uncharged(pool, size, result);
    struct block block = {.kind = BLOCK_ALLOCATED, .size = size, .pool = pool};
    block.address = fragment_take(pool, size, &block.slab);
    return add_allocation(&block, result);
}

bool block_release(const void *address, enum block_kind kind)
{
    pthread_mutex_lock(&lock);
    struct record *record = starting_at(address, kind);
    bool found = record != NULL;
    if (found) {
        tdelete(record, &by_address, compare);
        destroy(record);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void blocks_release_all(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(by_address, destroy);
    by_address = NULL;
    pthread_mutex_unlock(&lock);
}

bool block_find(const void *address, struct block *result)
{
    pthread_mutex_lock(&lock);
    const struct record *record = covering(address);
    if (record)
        *result = record->block;
    pthread_mutex_unlock(&lock);
    return record != NULL;
}

bool block_find_locked(const void *host, struct block *result)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const struct record *record = LIST_FIRST(&aliases); record; record = LIST_NEXT(record, link)) {
        size_t offset = (uintptr_t)host - (uintptr_t)record->block.host;
        if (offset >= record->block.size)
            continue;
        *result = record->block;
        found = true;
        if (offset == 0)
            break;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

/** Whether the piece may hold anything but zeros. On a card, a large block's untouched pages stay holes. */
static bool is_worth_moving(const struct block *block, size_t offset, size_t size)
{
    unsigned char resident[PIECE / GRANULE] = {0};
    if (!mock_skips_bytes(block->size) || mincore(block->address + offset, size, resident))
        return true;
    return memchr(resident, 1, sizeof resident);
}

static bool move_into_file(const struct block *block, int descriptor)
{
    if (ftruncate(descriptor, (off_t)block->size))
        return false;
    for (size_t done = 0; done < block->size; done += PIECE) {
        size_t size = block->size - done < PIECE ? block->size - done : PIECE;
        if (is_worth_moving(block, done, size) &&
            pwrite(descriptor, block->address + done, size, (off_t)done) != (ssize_t)size)
            return false;
    }
    return mmap(block->address, block->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) !=
           MAP_FAILED;
}

static int share(struct block *block)
{
    if (block->shared)
        return block->descriptor;
    int descriptor = memfd_create("gpumemtrace mock memory", MFD_CLOEXEC);
    if (descriptor < 0)
        return -1;
    if (!move_into_file(block, descriptor)) {
        close(descriptor);
        return -1;
    }
    block->shared = true;
    block->descriptor = descriptor;
    return descriptor;
}

int block_share(const void *address)
{
    pthread_mutex_lock(&lock);
    struct record *record = starting_at(address, BLOCK_ALLOCATED);
    int descriptor = record ? share(&record->block) : -1;
    pthread_mutex_unlock(&lock);
    return descriptor;
}

char *block_resolve(const void *address)
{
    struct block block;
    if (block_find(address, &block) && block.kind == BLOCK_LOCKED)
        return block.host + ((const char *)address - block.address);
    return (char *)address;
}

void block_clear(char *address, size_t size)
{
    struct block block;
    if (block_find(address, &block) && block.kind == BLOCK_ALLOCATED && !block.shared &&
        size <= block.size - (size_t)(address - block.address))
        mock_discard(address, size);
    else
        mock_zero(address, size);
}
