/* Memory and the lock, without malloc. */
#include <sched.h>
#include <sys/mman.h>

#include "hooks/graph/model.h"
#include "preload/system.h"

#define SIZE_LEAST 4096
#define LOCK_YIELDS 100
#define LOCK_WAIT_MILLISECONDS 10000

bool pages_fit(struct pages *pages, size_t count, size_t size)
{
    uint64_t needed = product(count, size);
    if (needed <= pages->size)
        return true;
    if (needed > UINT32_MAX)
        return false;
    struct pages grown = {.size = SIZE_LEAST};
    while (grown.size < needed)
        grown.size *= 2;
    if (!(grown.data = pages_allocate(grown.size)))
        return false;
    if (pages->data)
        memcpy(grown.data, pages->data, pages->size);
    pages_release(pages);
    *pages = grown;
    return true;
}

void pages_release(struct pages *pages)
{
    if (pages->data)
        munmap(pages->data, pages->size);
    *pages = (struct pages){0};
}

static _Atomic bool is_locked, is_stuck;

bool tables_lock(void)
{
    for (unsigned tries = 0; atomic_exchange(&is_locked, true); tries++) {
        if (is_stuck || tries == LOCK_YIELDS + LOCK_WAIT_MILLISECONDS) {
            is_stuck = true;
            return false;
        }
        if (tries < LOCK_YIELDS)
            sched_yield();
        else
            sleep_a_millisecond();
    }
    atomic_store_explicit(&is_stuck, false, memory_order_relaxed);
    return true;
}

void tables_unlock(void)
{
    atomic_store_explicit(&is_locked, false, memory_order_release);
}
