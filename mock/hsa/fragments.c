#include "fragments.h"

#include "block.h"

#include "mock/machine.h"
#include "mock/pages.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    SLAB_SIZE = 2 << 20,
    PAGES_MAX = SLAB_SIZE / GRANULE,
};

struct slab {
    struct pool *pool;
    char *address;
    size_t size;
    size_t fragments;
    bool is_taken[PAGES_MAX];
    LIST_ENTRY(slab) link;
};

LIST_HEAD(slabs, slab);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slabs by_longest_gap[MOCK_MAX_GPUS][POOLS_PER_AGENT][PAGES_MAX + 1];

static struct slabs *lists_of(const struct pool *pool)
{
    return by_longest_gap[pool->owner->gpu][pool - pool->owner->pools];
}

/** A fragment is whole pages of the host's, so that it can be shared and cleared by itself. */
static size_t pages_of(size_t size)
{
    return howmany(MIN(size, SLAB_SIZE), (size_t)getpagesize());
}

struct gaps {
    size_t longest;
    size_t best; // Where the shortest gap that was long enough starts.
};

static struct gaps find_gaps(const struct slab *slab, size_t wanted)
{
    struct gaps gaps = {0};
    size_t shortest = SIZE_MAX, pages = pages_of(SLAB_SIZE);
    for (size_t start = 0, end; start < pages; start = end + 1) {
        const bool *taken = memchr(slab->is_taken + start, true, pages - start);
        end = taken ? (size_t)(taken - slab->is_taken) : pages;
        gaps.longest = MAX(gaps.longest, end - start);
        if (end - start >= wanted && end - start < shortest) {
            shortest = end - start;
            gaps.best = start;
        }
    }
    return gaps;
}

static void mark(struct slab *slab, size_t first, size_t count, bool is_taken)
{
    memset(slab->is_taken + first, is_taken, count);
    LIST_REMOVE(slab, link);
    LIST_INSERT_HEAD(&lists_of(slab->pool)[find_gaps(slab, 0).longest], slab, link);
}

static char *map_aligned(size_t size)
{
    char *start = block_map(size + SLAB_SIZE, PROT_READ | PROT_WRITE);
    if (!start)
        return NULL;
    size_t lead = -(uintptr_t)start % SLAB_SIZE;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, SLAB_SIZE - lead);
    mock_keep_sparse(start + lead, size);
    return start + lead;
}

static struct slab *slab_create(struct pool *pool, size_t size)
{
    if (!agent_charge(pool->owner, size))
        return NULL;
    struct slab *slab = malloc(sizeof *slab);
    char *address = slab ? map_aligned(size) : NULL;
    if (!address) {
        free(slab);
        agent_refund(pool->owner, size);
        return NULL;
    }
    *slab = (struct slab){pool, address, size, .fragments = 0};
    LIST_INSERT_HEAD(&lists_of(pool)[pages_of(SLAB_SIZE)], slab, link);
    return slab;
}

char *fragment_take(struct pool *pool, size_t size, struct slab **result)
{
    size_t count = pages_of(size), first = 0;
    struct slab *slab = NULL;
    pthread_mutex_lock(&lock);
    for (size_t gap = count; !slab && gap < pages_of(SLAB_SIZE); gap++)
        slab = LIST_FIRST(&lists_of(pool)[gap]);
    if (!slab)
        slab = slab_create(pool, roundup(size, SLAB_SIZE));
    if (slab) {
        first = find_gaps(slab, count).best;
        slab->fragments++;
        mark(slab, first, count, true);
    }
    pthread_mutex_unlock(&lock);
    *result = slab;
    return slab ? slab->address + first * (size_t)getpagesize() : NULL;
}

void fragment_release(struct slab *slab, char *address, size_t size)
{
    size_t page = (size_t)getpagesize(), count = pages_of(size);
    pthread_mutex_lock(&lock);
    if (--slab->fragments) {
        // New pages clear it, and part it from any process that it was shared with.
        if (mmap(address, count * page, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED) {
            mock_keep_sparse(address, count * page);
            mark(slab, (size_t)(address - slab->address) / page, count, false);
        }
    } else {
        LIST_REMOVE(slab, link);
        munmap(slab->address, slab->size);
        agent_refund(slab->pool->owner, slab->size);
        free(slab);
    }
    pthread_mutex_unlock(&lock);
}
