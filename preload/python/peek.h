/*
 * Reading memory that another thread may change or free at any moment. The kernel does the reading, so a bad
 * address is a failure and no fault. What is read may be stale or torn, so believe it only as far as it
 * checks.
 */
#pragma once

#include "preload/preload.h"

#define PEEK_PAGE 4096
#define PEEK_PAGES 128

/** The pages read so far, for one thread at a time. Objects that belong together mostly share a few. */
struct peek_cache {
    uintptr_t starts[PEEK_PAGES];
    char pages[PEEK_PAGES][PEEK_PAGE];
};

static inline void peek_forget(struct peek_cache *cache)
{
    memset(cache->starts, 0, sizeof cache->starts);
}

/** @cache may be NULL, here and below. All of these keep errno. */
bool peek(struct peek_cache *cache, uintptr_t address, void *result, size_t size);

/** 0 if it cannot be read. */
uintptr_t peek_word(struct peek_cache *cache, uintptr_t address);

/** The C string at @address, cut to @capacity. It is empty if it cannot be read. Returns @result. */
char *peek_text(struct peek_cache *cache, uintptr_t address, char *result, size_t capacity);

/** A sandbox or an emulator may refuse. */
bool peek_works(void);
