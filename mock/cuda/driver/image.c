/* Choosing, among the architectures in a fat binary, the one that the card would run. */
#include <stdio.h>
#include <string.h>

#include "mock/cuda/driver/code.h"
#include "mock/refusal.h"

#define WRAPPER_MAGIC "\xb1\x43\x62\x46"
#define FAT_MAGIC "\x50\xed\x55\xba"

struct wrapper {
    uint32_t magic, version;
    const char *image;
};

struct fat_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct fat_entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t other[3], architecture, name[2];
    uint64_t flags;
};

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    COMPRESSED = 0xf000,
    ONE_ARCHITECTURE = 0x100000, // as sm_90a
    ONE_FAMILY = 0x200000,       // as sm_100f
};

static int card_architecture(void)
{
    return mock_card()->major * 10 + mock_card()->minor;
}

/** 0 if the card cannot run @entry. The driver prefers machine code to PTX, and then the newer. */
static int rank(const struct fat_entry *entry)
{
    int card = card_architecture(), built = (int)(entry->architecture & 0xffff);
    bool bound_to_family = entry->kind == KIND_CUBIN || entry->flags & ONE_FAMILY;
    if (built > card || (bound_to_family && built / 10 != card / 10) ||
        (entry->flags & ONE_ARCHITECTURE && built != card))
        return 0;
    return entry->kind == KIND_CUBIN ? 1000 + built : built;
}

// The plain card is no real one, so it takes code for any.
static CUresult lacks_code(void)
{
    if (!mock_card()->name[0])
        return CUDA_SUCCESS;
    char advice[128];
    (void)snprintf(advice, sizeof advice,
                   "nor could the real one; build with `-arch=sm_%d`, or choose another --mock-card",
                   card_architecture());
    mock_refuse("kernels that are not built for this card", advice);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static CUresult read_fat_binary(CUlibrary library, const char *image, size_t size)
{
    struct fat_header header;
    if (size < sizeof header)
        return CUDA_ERROR_INVALID_IMAGE;
    memcpy(&header, image, sizeof header);
    if (header.header_size > size || header.size > size - header.header_size)
        return CUDA_ERROR_INVALID_IMAGE;

    // Any cubin that is not compressed tells the names, the parameters and the variables.
    struct fat_entry entry, best = {0};
    const char *cubin = NULL, *best_code = NULL, *end = image + header.header_size + header.size;
    size_t cubin_size = 0;
    for (const char *next = image + header.header_size; (size_t)(end - next) >= sizeof entry;) {
        memcpy(&entry, next, sizeof entry);
        size_t left = (size_t)(end - next);
        if (entry.header_size < sizeof entry || entry.header_size > left ||
            entry.size > left - entry.header_size)
            return CUDA_ERROR_INVALID_IMAGE;
        const char *code = next + entry.header_size;
        next = code + entry.size;
        if (entry.kind != KIND_PTX && entry.kind != KIND_CUBIN)
            continue;
        if (!best_code || rank(&entry) > rank(&best)) {
            best = entry;
            best_code = code;
        }
        if (entry.kind == KIND_CUBIN && !(entry.flags & COMPRESSED) && (!cubin || code == best_code)) {
            cubin = code;
            cubin_size = entry.size;
        }
    }
    if (!best_code)
        return CUDA_SUCCESS;
    if (!rank(&best))
        TRY(lacks_code());
    if (cubin)
        TRY(cubin_read(library, cubin, cubin_size));
    library->exact = library->listed && cubin == best_code && rank(&best);
    if (cubin != best_code) {
        library->ptx_version = (int)best.architecture;
        library->binary_version = best.kind == KIND_PTX ? card_architecture() : library->ptx_version;
    }
    return CUDA_SUCCESS;
}

CUresult image_read(CUlibrary library, const char *image, size_t size)
{
    library->ptx_version = library->binary_version = card_architecture();
    // strncmp stops at the end of a short text. Only an image in memory can hold a pointer.
    if (size == SIZE_MAX && strncmp(image, WRAPPER_MAGIC, 4) == 0) {
        struct wrapper wrapper;
        memcpy(&wrapper, image, sizeof wrapper);
        image = wrapper.image;
    }
    if (!image || size < 4)
        return CUDA_ERROR_INVALID_IMAGE;
    if (strncmp(image, FAT_MAGIC, 4) == 0)
        return read_fat_binary(library, image, size);
    TRY(cubin_read(library, image, size));
    if (!library->listed)
        return ptx_read(library, image, size);
    library->exact =
        rank(&(struct fat_entry){.kind = KIND_CUBIN, .architecture = (uint32_t)library->binary_version});
    return library->exact ? CUDA_SUCCESS : lacks_code();
}
