#include "preload/python/cells.h"

#include "preload/seen.h"

#define CELLS_KEPT 8192
#define NUMBER_MASK 0xfffffull
#define CELL_PREFIX "cell "

// The newest cells. Each has a file's hash above its number, in one word, so that none is ever torn.
static _Atomic uint64_t cells[CELLS_KEPT];
static _Atomic size_t cell_count;

static uint64_t hash_of(const char *file, size_t length)
{
    struct fingerprint print = {0};
    for (size_t i = 0; i < length; i++)
        fingerprint_add(&print, (unsigned char)file[i]);
    return print.key & ~NUMBER_MASK;
}

void cell_add(const char *file, size_t number)
{
    if (file && number <= NUMBER_MASK)
        cells[cell_count++ % CELLS_KEPT] = hash_of(file, strlen(file)) | number;
}

size_t cell_rename(char *file, size_t length)
{
    size_t count = cell_count;
    uint64_t hash = count ? hash_of(file, length) : 0;
    for (size_t age = 1; age <= count && age <= CELLS_KEPT; age++) {
        uint64_t cell = cells[(count - age) % CELLS_KEPT];
        if ((cell & ~NUMBER_MASK) != hash)
            continue;
        return (size_t)(put_number(stpcpy(file, CELL_PREFIX), cell & NUMBER_MASK, 10, 1) - file);
    }
    return length;
}
