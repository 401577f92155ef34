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
} accounts[MOCK_MAX_GPUS][MEMORY_KINDS];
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
    static const char *const kinds[] = {
        [MEMORY_DEVICE] = "device", [MEMORY_MANAGED] = "managed", [MEMORY_PINNED] = "pinned"};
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
        for (int kind = MEMORY_DEVICE; kind < MEMORY_KINDS; kind++) {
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

// A pool takes capacity by itself, in larger steps than its blocks. On a card, so do graphs.
static bool takes_capacity(const struct region *region)
{
    return region->kind == MEMORY_DEVICE && region->origin != FROM_POOL &&
           !(region->origin == FROM_GRAPH && mock_is_card());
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
    if (!path)
        return CUDA_SUCCESS;

    struct account *account = &accounts[region->device][region->kind];
    account->allocations++;
    account->bytes += (long long)region->size;
    long long size = (long long)region->size;
    long long live = atomic_fetch_add(&account->live, size) + size, peak = account->peak;
    while (live > peak && !atomic_compare_exchange_weak(&account->peak, &peak, live))
        continue;
    return CUDA_SUCCESS;
}

void books_refund(const struct region *region)
{
    if (region->imported)
        return;
    if (path) {
        accounts[region->device][region->kind].frees++;
        accounts[region->device][region->kind].live -= (long long)region->size;
    }
    if (takes_capacity(region))
        capacity_vacate(device_gpu(region->device), region->size, region->placement);
}
