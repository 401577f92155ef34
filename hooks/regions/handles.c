#include "hooks/regions/handles.h"

#include "preload/preload.h"

#define SLOTS (1u << 16)
#define PROBES 64

static char texts[1 << 21];
static _Atomic uint32_t used;
static _Atomic uint32_t slots[SLOTS]; // Offsets into `texts`, or 0.

static uint32_t store(const char *text, size_t length)
{
    uint32_t start = used;
    do {
        if (length + 2 > sizeof texts - start)
            return 0;
    } while (!atomic_compare_exchange_weak(&used, &start, start + (uint32_t)length + 1));
    memcpy(texts + start + 1, text, length);
    return start + 1;
}

const char *handle_of(const char *text)
{
    text = text ? text : "";
    size_t length = region_name_length(text);
    uint64_t first = gmt_checksum(text, length);
    uint32_t stored = 0;
    for (uint64_t i = 0; i < PROBES; i++) {
        _Atomic uint32_t *slot = &slots[(first + i) % SLOTS];
        uint32_t known = *slot;
        if (!known && !stored && !(stored = store(text, length)))
            break;
        if (!known && atomic_compare_exchange_strong(slot, &known, stored))
            return texts + stored;
        if (strncmp(texts + known, text, length) == 0 && !texts[known + length])
            return texts + known;
    }
    recorder_note(GMT_NOTE_REGIONS_LEFT_OUT, "registered NVTX names");
    return NULL;
}

const char *handle_text(const void *handle)
{
    return (uintptr_t)handle - (uintptr_t)texts < sizeof texts ? handle : NULL;
}
