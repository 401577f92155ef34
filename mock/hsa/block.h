/* The runtime's books: every range of addresses that it has given out. */
#pragma once

#include "agent.h"

enum block_kind {
    BLOCK_ALLOCATED, // from a pool
    BLOCK_LOCKED,    // the GPU's alias for a range of the program's own memory
    BLOCK_ATTACHED,  // another process's allocation
    BLOCK_RESERVED,  // addresses for virtual memory
};

struct block {
    enum block_kind kind;
    char *address;
    size_t size;
    struct pool *pool;
    struct slab *slab; // BLOCK_ALLOCATED: the GPU's memory that it lies in and is charged with, if any
    char *host;        // BLOCK_LOCKED: the memory behind the alias
    bool shared;       // BLOCK_ALLOCATED: it has been moved into the file @descriptor
    int descriptor;
};

/** Map @size bytes of private memory that cost nothing until touched. NULL on failure. */
char *block_map(size_t size, int protection);

/** Enter a copy of @block, which takes over its mapping and its charge. On failure both are released. */
hsa_status_t block_add(const struct block *block);

hsa_status_t block_allocate(struct pool *pool, size_t size, void **result);

/** The same at no charge: for the host's memory, and for what is paid for as part of a code object. */
hsa_status_t block_allocate_uncharged(struct pool *pool, size_t size, void **result);

/** Release the block of this kind that starts at @address. False if there is none. */
bool block_release(const void *address, enum block_kind kind);

void blocks_release_all(void);

/** Copy out the block that covers @address. */
bool block_find(const void *address, struct block *result);

/** Copy out a BLOCK_LOCKED block whose host memory covers @host, preferring one that starts there. */
bool block_find_locked(const void *host, struct block *result);

/** Move the allocation that starts at @address into a file that others can map. Its descriptor, or -1. */
int block_share(const void *address);

/** Where the bytes that a GPU sees at @address really are. */
char *block_resolve(const void *address);

/** Make resolved memory read as zeros, at no cost for the pages that were never touched. */
void block_clear(char *address, size_t size);
