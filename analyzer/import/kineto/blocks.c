/*
 * The profiler starts late, and hears only some threads. But each event has the allocator's own total, so
 * what is in no known block is the difference. A first free at an address is of a block from before the
 * start.
 */
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/import/kineto/profile.h"

#define MADE_UP_ADDRESS(account, number) ((uint64_t)((account) + 1) << 40 | (uint64_t)(number) << 4)

/** What has been seen of an account. */
struct tally {
    bool has_begun, has_totals;
    int64_t known;         // The bytes of the blocks that the file shows, less those of the older ones freed.
    int64_t older_blocks;  // Those of all the older ones that it frees.
    int64_t peak, deficit; // The most that `known` was, and that the total was below it.
};

struct matcher {
    struct profile *profile;
    VECTOR(struct tally) tallies;
    struct map live;         // By account and address: the size, or 0 once it is freed.
    struct map newest;       // With no addresses, by account and size: the live entry, plus one.
    VECTOR(size_t) previous; // And by entry: the one before it.
};

static void matcher_free(struct matcher *matcher)
{
    vector_free(&matcher->tallies);
    map_free(&matcher->live);
    map_free(&matcher->newest);
    vector_free(&matcher->previous);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *left = first, *right = second;
    return left->time != right->time ? COMPARE(left->time, right->time) : COMPARE(left->order, right->order);
}

/** A free is taken to be of the newest block of its size. */
static struct error *make_up_address(struct matcher *matcher, size_t place)
{
    struct entry *entry = &matcher->profile->entries.items[place];
    size_t *newest = map_insert(&matcher->newest, entry->account, entry->size);
    TRY_MEMORY(newest && vector_resize(&matcher->previous, place + 1));
    size_t block = entry->kind == ENTRY_FREE && *newest ? *newest - 1 : place;
    entry->address = MADE_UP_ADDRESS(entry->account, block);
    if (entry->kind == ENTRY_ALLOCATE)
        matcher->previous.items[place] = *newest;
    *newest = entry->kind == ENTRY_ALLOCATE ? place + 1 : matcher->previous.items[block];
    return NULL;
}

static void begin_account(struct account *account, struct tally *tally, const struct entry *first)
{
    int64_t change = first->kind == ENTRY_ALLOCATE ? (int64_t)first->size
                     : first->kind == ENTRY_FREE   ? -(int64_t)first->size
                                                   : 0;
    tally->has_begun = true;
    tally->has_totals = first->allocated != NO_TOTAL;
    account->older = tally->has_totals ? (uint64_t)MAX(first->allocated - change, 0) : 0;
    account->reserved = (uint64_t)MAX(first->reserved, 0);
}

static struct error *match(struct matcher *matcher, size_t place)
{
    struct profile *profile = matcher->profile;
    struct entry *entry = &profile->entries.items[place];
    struct account *account = &profile->accounts.items[entry->account];
    struct tally *tally = &matcher->tallies.items[entry->account];
    if (!entry->has_address)
        TRY(make_up_address(matcher, place));
    size_t count = matcher->live.count;
    uint64_t *live = map_insert(&matcher->live, entry->account, entry->address);
    TRY_MEMORY(live);
    bool is_first = matcher->live.count > count;

    // A block whose free was not heard ends when its address is used again.
    int64_t change = -(int64_t)*live;
    if (entry->kind == ENTRY_ALLOCATE) {
        change += (int64_t)entry->size;
    } else if (is_first && (!tally->has_totals || entry->size <= account->older)) {
        TRY_MEMORY(vector_push(&profile->older, place));
        change = -(int64_t)entry->size;
        account->older -= tally->has_totals ? entry->size : 0;
        tally->older_blocks += (int64_t)entry->size;
    } else if (!*live) {
        entry->kind = ENTRY_STRAY;
    }
    *live = entry->kind == ENTRY_ALLOCATE ? entry->size : 0;
    tally->known += change;
    if (MAX(tally->known, tally->older_blocks) > INT64_MAX / 8)
        return error_format("%s: the blocks add up to more than any memory holds", profile->path);
    return NULL;
}

/** Only now is it known how much the older blocks hold. */
static void settle(struct matcher *matcher, struct entry *entry)
{
    const struct account *account = &matcher->profile->accounts.items[entry->account];
    struct tally *tally = &matcher->tallies.items[entry->account];
    if (!tally->has_totals) {
        tally->peak = MAX(tally->peak, entry->allocated);
        entry->reserved = tally->peak + tally->older_blocks;
        entry->allocated = 0;
        return;
    }
    entry->allocated -= tally->older_blocks;
    if (account->number != HOST_NUMBER)
        tally->deficit = MAX(tally->deficit, -entry->allocated);
    entry->allocated = MAX(entry->allocated, 0);
}

static struct error *tell_doubts(const struct matcher *matcher, struct trace *trace)
{
    const char *path = matcher->profile->path;
    if (matcher->newest.count)
        TRY(trace_note(trace,
                       "this release of PyTorch wrote no addresses and no totals, so each free is matched "
                       "by its size, and the figures leave out the cache and older blocks that stay"));
    int64_t deficit = 0;
    VECTOR_FOR_EACH(tally, &matcher->tallies)
        deficit = MAX(deficit, tally->deficit);
    return deficit
               ? trace_warn(trace, "%s: some frees are missing, so figures are up to %s above PyTorch's own",
                            path, text_size((uint64_t)deficit).text)
               : NULL;
}

struct error *blocks_match(struct draft *draft)
{
    struct profile *profile = draft->profile;
    SCOPED_VALUE(matcher_free)
    struct matcher matcher = {profile, .live = MAP_OF(uint64_t), .newest = MAP_OF(size_t)};
    TRY_MEMORY(vector_resize(&matcher.tallies, profile->accounts.count));
    vector_sort(&profile->entries, compare_entries);
    for (size_t place = 0; place < profile->entries.count; place++) {
        struct entry *entry = &profile->entries.items[place];
        struct tally *tally = &matcher.tallies.items[entry->account];
        if (!tally->has_begun)
            begin_account(&profile->accounts.items[entry->account], tally, entry);
        if (entry->kind != ENTRY_FAILURE)
            TRY(match(&matcher, place));
        entry->allocated = tally->has_totals ? entry->allocated - tally->known : tally->known;
    }
    for (size_t i = 0; i < profile->accounts.count; i++)
        if (!matcher.tallies.items[i].has_totals)
            profile->accounts.items[i].reserved = (uint64_t)matcher.tallies.items[i].older_blocks;
    VECTOR_FOR_EACH(entry, &profile->entries)
        settle(&matcher, entry);
    return tell_doubts(&matcher, draft->trace);
}
