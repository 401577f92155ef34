/*
 * The mock's own count of what it handed out, for tests to hold a trace against. It is kept only when
 * GPUMEMTRACE_MOCK_BOOKS names a file, because counters that all threads share would slow a benchmark's
 * baseline.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gpumemtrace/glibc.h>

#include "mock/cuda/driver/driver.h"

static struct account {
    atomic_llong allocations, frees, bytes, live, peak;
} accounts[MOCK_MAX_GPUS][MEMORY_KINDS + OVERHEAD_KINDS];
static const char *path;

static void clear_books(void)
{
    memset(accounts, 0, sizeof accounts);
}

__attribute__((constructor)) static void open_books(void)
{
    const char *setting = getenv("GPUMEMTRACE_MOCK_BOOKS");
    if (setting && *setting) {
        path = strdup(setting);
        gmt_at_fork(NULL, NULL, clear_books);
    }
}

__attribute__((destructor)) static void write_books(void)
{
    static const char *const kinds[] = {[MEMORY_DEVICE] = "device",
                                        [MEMORY_MANAGED] = "managed",
                                        [MEMORY_PINNED] = "pinned",
                                        [MEMORY_KINDS] = "code",
                                        "local_memory",
                                        "stream",
                                        "event",
                                        "graph",
                                        "heap",
                                        "other"};
    if (!path)
        return;
    FILE *file = fopen(path, "ae");
    if (!file) {
        fprintf(stderr, "gpumemtrace mock: %s: %m\n", path);
        return;
    }
    // One write a line, since processes share the file.
    setlinebuf(file);
    for (int device = 0; device < MOCK_MAX_GPUS; device++) {
        for (int kind = MEMORY_DEVICE; kind < MEMORY_KINDS + OVERHEAD_KINDS; kind++) {
            struct account *account = &accounts[device][kind];
            if (account->allocations || account->frees)
                fprintf(file,
                        "{\"pid\": %d, \"device\": %d, \"memory\": \"%s\", \"allocations\": %lld, "
                        "\"frees\": %lld, \"bytes\": %lld, \"peak\": %lld, \"live\": %lld}\n",
                        getpid(), device, kinds[kind], account->allocations, account->frees, account->bytes,
                        account->peak, account->live);
        }
    }
    fclose(file);
}

static void enter(struct account *account, bool is_allocation, long long change)
{
    account->allocations += is_allocation;
    account->frees += !is_allocation;
    account->bytes += is_allocation ? change : 0;
    long long live = atomic_fetch_add(&account->live, change) + change, peak = account->peak;
    while (live > peak && !atomic_compare_exchange_weak(&account->peak, &peak, live))
        continue;
}

void books_note_overhead(CUdevice device, enum overhead_kind kind, long long change)
{
    if (path && change)
        enter(&accounts[device][MEMORY_KINDS + kind], change > 0, change);
}

/** What the GPU's page tables take to map pinned memory. A block under 32 MiB fits in those that it has. */
static uint64_t page_tables(const struct region *region)
{
    bool needs_more = region->kind == MEMORY_PINNED && region->size >= 32 << 20;
    return needs_more ? (uint64_t)((unsigned __int128)region->size * mock_costs()->pinned >> 30) : 0;
}

// A pool takes capacity by itself, in larger steps than its blocks. So do graphs.
static bool takes_capacity(const struct region *region)
{
    return region->kind == MEMORY_DEVICE && region->origin != FROM_POOL && region->origin != FROM_GRAPH;
}

CUresult books_charge(struct region *region)
{
    if (region->imported)
        return CUDA_SUCCESS;
    if (takes_capacity(region) &&
        !capacity_place(device_gpu(region->device), region->size, &region->placement))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (region->origin == FROM_GRAPH) // It keeps its place in the heap, and is new at each launch.
        region_clear(region, region->start, region->size);
    uint64_t tables = page_tables(region);
    if (tables && !mock_gpu_take(device_gpu(region->device), tables))
        return CUDA_ERROR_OUT_OF_MEMORY;
    books_note_overhead(region->device, OVERHEAD_OTHER, (long long)tables);
    if (path)
        enter(&accounts[region->device][region->kind], true, (long long)region->size);
    return CUDA_SUCCESS;
}

void books_refund(const struct region *region)
{
    if (region->imported)
        return;
    if (path)
        enter(&accounts[region->device][region->kind], false, -(long long)region->size);
    uint64_t tables = page_tables(region);
    if (tables)
        mock_gpu_give_back(device_gpu(region->device), tables);
    books_note_overhead(region->device, OVERHEAD_OTHER, -(long long)tables);
    if (takes_capacity(region))
        capacity_vacate(device_gpu(region->device), region->size, region->placement);
}
