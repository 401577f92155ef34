#include "preload/rules.h"

#include "preload/eh_frame.h"

#define RULE_CACHE_BITS 15

// The check is mixed with the rule, so an entry that is torn between two writers matches nothing.
static struct entry {
    _Atomic uint64_t check, rule;
} cache[1 << RULE_CACHE_BITS];

static uint64_t key_of(uintptr_t address)
{
    return gmt_checksum_step(loader_generation() * 0xd6e8feb86659fd93ull + 1, address);
}

static struct entry *entry_of(uint64_t key)
{
    return &cache[key >> (64 - RULE_CACHE_BITS)];
}

static struct rule remember(uint64_t key, struct rule rule)
{
    uint64_t word;
    memcpy(&word, &rule, sizeof word);
    atomic_store_explicit(&entry_of(key)->rule, word, memory_order_relaxed);
    atomic_store_explicit(&entry_of(key)->check, key ^ word, memory_order_relaxed);
    return rule;
}

struct rule rule_for(uintptr_t address)
{
    uint64_t key = key_of(address), word = entry_of(key)->rule;
    if ((entry_of(key)->check ^ word) != key)
        return remember(key, eh_frame_rule(address - 1)); // The call may be the function's last instruction.
    struct rule rule;
    memcpy(&rule, &word, sizeof rule);
    return rule;
}

void rule_set_outermost(uintptr_t address)
{
    remember(key_of(address), (struct rule){.kind = RULE_OUTERMOST});
}
