#include "hooks/frameworks/torch/memo.h"

#define BUCKETS (1u << 15)
#define WAYS 8
#define NAME_BYTES (16u << 20) // The paths of about 200,000 modules.

// Their pages are touched only as they are needed.
static struct entry {
    _Atomic uint64_t check, name, number, address;
} entries[BUCKETS][WAYS];
static _Alignas(struct name) char names[NAME_BYTES];
static _Atomic size_t name_bytes_used;

static uint64_t hash_of(enum memo_kind kind, uint64_t key)
{
    return gmt_checksum_step(gmt_checksum_step(1, kind), key) | 1;
}

static struct entry *bucket_of(uint64_t hash)
{
    return entries[(hash >> 32) % BUCKETS];
}

static uint64_t check_of(uint64_t hash, struct memo memo)
{
    return hash ^ (uintptr_t)memo.name * 3 ^ memo.number * 5 ^ memo.address * 7;
}

static struct entry *find(uint64_t hash, struct memo *result)
{
    struct entry *bucket = bucket_of(hash);
    for (struct entry *entry = bucket; entry < bucket + WAYS; entry++) {
        uint64_t check = entry->check;
        *result = (struct memo){(struct name *)entry->name, entry->number, entry->address};
        if (check == check_of(hash, *result))
            return entry;
    }
    *result = (struct memo){0};
    return NULL;
}

bool memo_find(enum memo_kind kind, uint64_t key, struct memo *result)
{
    return find(hash_of(kind, key), result);
}

void memo_put(enum memo_kind kind, uint64_t key, struct memo memo)
{
    uint64_t hash = hash_of(kind, key);
    struct entry *bucket = bucket_of(hash), *entry = find(hash, &(struct memo){0});
    for (size_t way = 0; !entry && way < WAYS; way++)
        entry = bucket[way].check ? NULL : &bucket[way];
    entry = entry ? entry : &bucket[(hash >> 8) % WAYS];
    entry->name = (uintptr_t)memo.name;
    entry->number = memo.number;
    entry->address = memo.address;
    entry->check = check_of(hash, memo);
}

bool memo_remove(enum memo_kind kind, uint64_t key)
{
    struct entry *entry = find(hash_of(kind, key), &(struct memo){0});
    if (entry)
        entry->check = 0;
    return entry;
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
