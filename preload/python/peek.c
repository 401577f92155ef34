#include "preload/python/peek.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "preload/valgrind.h"

static bool read_through_kernel(uintptr_t address, void *result, size_t size)
{
    KEEP_ERRNO;
    UNSEEN_BY_VALGRIND;
    struct iovec to = {result, size}, from = {(void *)address, size};
    return syscall(SYS_process_vm_readv, (long)getpid(), &to, 1L, &from, 1L, 0L) == (long)size;
}

static const char *page_at(struct peek_cache *cache, uintptr_t start)
{
    size_t slot = gmt_checksum_step(0, start) % PEEK_PAGES;
    if (cache->starts[slot] != start)
        cache->starts[slot] = read_through_kernel(start, cache->pages[slot], PEEK_PAGE) ? start : 0;
    return cache->starts[slot] ? cache->pages[slot] : NULL;
}

static size_t rest_of_page(uintptr_t address, size_t most)
{
    size_t rest = PEEK_PAGE - address % PEEK_PAGE;
    return rest < most ? rest : most;
}

bool peek(struct peek_cache *cache, uintptr_t address, void *result, size_t size)
{
    if (address < PEEK_PAGE)
        return false;
    if (!cache)
        return read_through_kernel(address, result, size);
    while (size) {
        size_t part = rest_of_page(address, size);
        const char *page = page_at(cache, address - address % PEEK_PAGE);
        if (!page)
            return false;
        result = mempcpy(result, page + address % PEEK_PAGE, part);
        address += part;
        size -= part;
    }
    return true;
}

uintptr_t peek_word(struct peek_cache *cache, uintptr_t address)
{
    uintptr_t word;
    return address % sizeof word == 0 && peek(cache, address, &word, sizeof word) ? word : 0;
}

char *peek_text(struct peek_cache *cache, uintptr_t address, char *result, size_t capacity)
{
    for (size_t length = 0, part; length < capacity - 1; length += part) {
        part = rest_of_page(address + length, capacity - 1 - length);
        if (!peek(cache, address + length, result + length, part)) {
            *result = '\0';
            return result;
        }
        if (strnlen(result + length, part) < part)
            return result;
    }
    result[capacity - 1] = '\0';
    return result;
}

bool peek_works(void)
{
    static const uintptr_t known = 1;
    return peek_word(NULL, (uintptr_t)&known) == known;
}
