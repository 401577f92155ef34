#include "hooks/frameworks/memo.h"

#define BUCKETS (1u << 15)
#define WAYS 8
#define NAME_BYTES (16u << 20) // The paths of about 200,000 modules.

// Their pages are touched only as they are needed.
static struct entry {
    _Atomic uint64_t check, name, number, address;
} entries[BUCKETS][WAYS];
// A byte of each entry's hash, or 0 where there is none. They stay in the processor's cache, so a miss is
// cheap.
static _Atomic uint8_t tags[BUCKETS][WAYS];
static _Alignas(struct name) char names[NAME_BYTES];
static _Atomic size_t name_bytes_used;

static uint64_t hash_of(enum memo_kind kind, uint64_t key)
{
    return gmt_checksum_step(gmt_checksum_step(1, kind), key) | 1;
}

static size_t bucket_of(uint64_t hash)
{
    return (hash >> 32) % BUCKETS;
}

static uint64_t check_of(uint64_t hash, struct memo memo)
{
    return hash ^ (uintptr_t)memo.name * 3 ^ memo.number * 5 ^ memo.address * 7;
}

/** The way that holds @hash, or WAYS. */
static size_t find(uint64_t hash, struct memo *result)
{
    size_t bucket = bucket_of(hash);
    for (size_t way = 0; way < WAYS; way++) {
        if (tags[bucket][way] != (uint8_t)hash)
            continue;
        const struct entry *entry = &entries[bucket][way];
        uint64_t check = entry->check;
        *result = (struct memo){(struct name *)entry->name, entry->number, entry->address};
        if (check == check_of(hash, *result))
            return way;
    }
    *result = (struct memo){0};
    return WAYS;
}

bool memo_find(enum memo_kind kind, uint64_t key, struct memo *result)
{
    return find(hash_of(kind, key), result) < WAYS;
}

void memo_put(enum memo_kind kind, uint64_t key, struct memo memo)
{
    uint64_t hash = hash_of(kind, key);
    size_t bucket = bucket_of(hash), way = find(hash, &(struct memo){0});
    for (size_t vacant = 0; way == WAYS && vacant < WAYS; vacant++)
        way = tags[bucket][vacant] ? WAYS : vacant;
    way = way < WAYS ? way : (hash >> 8) % WAYS;
    struct entry *entry = &entries[bucket][way];
    atomic_store_explicit(&entry->name, (uintptr_t)memo.name, memory_order_release);
    atomic_store_explicit(&entry->number, memo.number, memory_order_release);
    atomic_store_explicit(&entry->address, memo.address, memory_order_release);
    atomic_store_explicit(&entry->check, check_of(hash, memo), memory_order_release);
    atomic_store_explicit(&tags[bucket][way], (uint8_t)hash, memory_order_release);
}

bool memo_remove(enum memo_kind kind, uint64_t key)
{
    uint64_t hash = hash_of(kind, key);
    size_t way = find(hash, &(struct memo){0});
    if (way < WAYS)
        tags[bucket_of(hash)][way] = 0;
    return way < WAYS;
}

uint64_t memo_digest(const char *text)
{
    return gmt_checksum(text, strlen(text));
}

struct name *memo_name(const char *text)
{
    struct memo known;
    if (memo_find(MEMO_NAME, memo_digest(text), &known))
        return known.name;
    size_t size = (sizeof(struct name) + strlen(text) + _Alignof(struct name)) & -_Alignof(struct name);
    size_t start = atomic_fetch_add(&name_bytes_used, size);
    if (start + size > NAME_BYTES)
        return NULL;
    struct name *name = (struct name *)(names + start);
    stpcpy((char *)(name + 1), text);
    name->text = (const char *)(name + 1);
    memo_put(MEMO_NAME, memo_digest(text), (struct memo){.name = name});
    return name;
}
