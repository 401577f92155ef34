#include "hooks/cuda/known.h"

#define CONTEXTS_MAX 1024

static struct known_context contexts[CONTEXTS_MAX];
static _Atomic unsigned contexts_used, context_changes;

_Atomic uint64_t sole_context;
_Alignas(64) _Atomic uint64_t fact_keys[1 << FACT_BUCKET_BITS][FACT_BUCKET_SIZE];

static struct scope {
    _Atomic uint64_t context, code;
} scopes[1 << FACT_BUCKET_BITS][FACT_BUCKET_SIZE];

// A bit for each bucket that has ever been used, so that forgetting costs a small program little.
static _Atomic uint64_t used_buckets[(1 << FACT_BUCKET_BITS) / 64];

static void recount_contexts(void)
{
    for (unsigned change = ++context_changes, done = change - 1; done != change; change = context_changes) {
        uint64_t last = 0, count = 0;
        for (unsigned i = 0; i < contexts_used; i++) {
            uint64_t handle = contexts[i].handle;
            count += handle && handle != last;
            last = handle ? handle : last;
        }
        sole_context = count == 1 ? last : 0;
        done = change;
    }
}

struct known_context *known_context(uint64_t context)
{
    for (unsigned i = 0; context && i < contexts_used; i++)
        if (contexts[i].handle == context)
            return &contexts[i];
    for (unsigned i = 0; context && i < CONTEXTS_MAX; i++) {
        uint64_t found = 0;
        if (!atomic_compare_exchange_strong(&contexts[i].handle, &found, context) && found != context)
            continue;
        for (unsigned used = contexts_used; used <= i;)
            atomic_compare_exchange_weak(&contexts_used, &used, i + 1);
        recount_contexts();
        return &contexts[i];
    }
    return NULL;
}

void known_context_ends(uint64_t context)
{
    for (unsigned i = 0; context && i < contexts_used; i++) {
        if (contexts[i].handle == context) {
            memset((char *)&contexts[i] + sizeof contexts->handle, 0,
                   sizeof *contexts - sizeof contexts->handle);
            contexts[i].handle = 0;
        }
    }
    recount_contexts();
    facts_forget_context(context);
    gauge_forget(context);
}

bool fact_holds(enum fact fact, uint64_t handle, uint64_t context)
{
    uint64_t key = fact_key(fact, handle, context);
    for (size_t slot = 0; slot < FACT_BUCKET_SIZE; slot++)
        if (fact_keys[fact_bucket(key)][slot] == key)
            return true;
    return false;
}

// A full bucket loses a fact, whose call is then looked at once more.
void fact_add(enum fact fact, uint64_t handle, uint64_t context, uint64_t code)
{
    static _Atomic unsigned evictions;
    if (!handle || fact_holds(fact, handle, context))
        return;
    uint64_t key = fact_key(fact, handle, context);
    size_t bucket = fact_bucket(key), slot = 0;
    used_buckets[bucket / 64] |= UINT64_C(1) << bucket % 64;
    while (slot < FACT_BUCKET_SIZE &&
           !atomic_compare_exchange_strong(&fact_keys[bucket][slot], &(uint64_t){0}, key))
        slot++;
    if (slot == FACT_BUCKET_SIZE)
        fact_keys[bucket][slot = evictions++ % FACT_BUCKET_SIZE] = key;
    scopes[bucket][slot].context = context;
    scopes[bucket][slot].code = code;
}

void fact_remove(enum fact fact, uint64_t handle, uint64_t context)
{
    uint64_t key = fact_key(fact, handle, context);
    for (size_t slot = 0; slot < FACT_BUCKET_SIZE; slot++)
        atomic_compare_exchange_strong(&fact_keys[fact_bucket(key)][slot], &(uint64_t){key}, 0);
}

uint64_t fact_library(uint64_t handle)
{
    uint64_t key = fact_key(FACT_BELONGS, handle, 0);
    size_t bucket = fact_bucket(key);
    for (size_t slot = 0; slot < FACT_BUCKET_SIZE; slot++)
        if (fact_keys[bucket][slot] == key)
            return scopes[bucket][slot].code;
    return 0;
}

static void forget(uint64_t context, uint64_t code)
{
    for (size_t word = 0; word < COUNT(used_buckets); word++) {
        for (uint64_t bits = used_buckets[word]; bits; bits &= bits - 1) {
            size_t bucket = word * 64 + (size_t)__builtin_ctzll(bits);
            for (size_t slot = 0; slot < FACT_BUCKET_SIZE; slot++) {
                const struct scope *scope = &scopes[bucket][slot];
                if (fact_keys[bucket][slot] &&
                    (context ? scope->context == context : scope->code == code || !scope->code))
                    fact_keys[bucket][slot] = 0;
            }
        }
    }
}

void facts_forget_code(uint64_t code)
{
    if (code)
        forget(0, code);
}

void facts_forget_context(uint64_t context)
{
    if (context)
        forget(context, 0);
}
