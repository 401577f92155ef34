#include "analyzer/analysis/pairing.h"

#include "analyzer/analysis/likeness.h"

struct candidate {
    struct footprint_site site;
    struct identity identity;
    bool paired;
};

typedef VECTOR(struct candidate) candidates;

struct pairing {
    candidates sides[SIDE_COUNT];
    site_changes *changes;
};

/** Some candidates of one side. */
struct span {
    struct candidate *begin, *end;
};

typedef bool (*pair_test)(const struct candidate *old, const struct candidate *new);

static void pairing_free(struct pairing *pairing)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        vector_free(&pairing->sides[side]);
}

static int compare_candidates(const void *first, const void *second, void *identities)
{
    const struct candidate *left = first, *right = second;
    int order = identity_compare(identities, &left->identity, &right->identity);
    return order ? order : COMPARE(right->site.bytes, left->site.bytes);
}

/** Sites that differ only in the runtimes' frames become one. */
static struct error *list_candidates(const struct gauge_holding *holding, struct identities *identities,
                                     candidates *list)
{
    identities->positions.count = 0;
    TRY_MEMORY(vector_reserve(list, holding->sites.count + 1));
    VECTOR_FOR_EACH(site, &holding->sites) {
        struct candidate candidate = {.site = *site};
        TRY(identity_of(identities, &site->stack, &candidate.identity));
        TRY_MEMORY(vector_push(list, candidate));
    }
    if (list->count)
        qsort_r(list->items, list->count, sizeof *list->items, compare_candidates, identities);

    size_t kept = 0;
    VECTOR_FOR_EACH(candidate, list) {
        struct candidate *same = kept ? &list->items[kept - 1] : NULL;
        if (!same || identity_compare(identities, &same->identity, &candidate->identity) != 0) {
            list->items[kept++] = *candidate;
            continue;
        }
        same->site.bytes += candidate->site.bytes;
        same->site.count += candidate->site.count;
    }
    list->count = kept;
    return NULL;
}

/** Either may be NULL. */
static struct error *pair(struct pairing *pairing, struct candidate *old, struct candidate *new)
{
    struct candidate *both[SIDE_COUNT] = {old, new};
    struct site_change change = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!both[side])
            continue;
        both[side]->paired = true;
        change.stack = both[side]->site.stack;
        change.bytes[side] = both[side]->site.bytes;
        change.count[side] = both[side]->site.count;
    }
    if (change.bytes[SIDE_OLD] != change.bytes[SIDE_NEW])
        TRY_MEMORY(vector_push(pairing->changes, change));
    return NULL;
}

/** Pair each new site that is left with the first old one that passes @test. */
static struct error *pair_where(struct pairing *pairing, const struct span spans[SIDE_COUNT], pair_test test)
{
    struct candidate *first = spans[SIDE_OLD].begin, *end = spans[SIDE_OLD].end;
    for (struct candidate *new = spans[SIDE_NEW].begin; new < spans[SIDE_NEW].end; new ++) {
        while (first < end && first->paired)
            first++;
        for (struct candidate *old = first; old < end && !new->paired; old++)
            if (!old->paired && (!test || test(old, new)))
                TRY(pair(pairing, old, new));
    }
    return NULL;
}

static bool hold_the_same(const struct candidate *old, const struct candidate *new)
{
    return old->site.bytes == new->site.bytes && old->site.count == new->site.count;
}

/** Once a binary is rebuilt, its old trace has no names to go by. */
static bool may_be_the_same(const struct candidate *old, const struct candidate *new)
{
    return (old->identity.unresolved || new->identity.unresolved) && hold_the_same(old, new);
}

/** Lines shift but keep their order. Where one was added or removed, what they hold tells which. */
static struct error *pair_namesakes(struct pairing *pairing, const struct span spans[SIDE_COUNT])
{
    if (spans[SIDE_OLD].end - spans[SIDE_OLD].begin != spans[SIDE_NEW].end - spans[SIDE_NEW].begin)
        TRY(pair_where(pairing, spans, hold_the_same));
    return pair_where(pairing, spans, NULL);
}

static struct error *pair_all(struct pairing *pairing)
{
    struct span all[SIDE_COUNT], group[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct candidate *items = pairing->sides[side].items;
        all[side] = (struct span){items, items + pairing->sides[side].count};
        group[side] = (struct span){items, items};
    }
    while (group[SIDE_NEW].end < all[SIDE_NEW].end) {
        uint64_t names = group[SIDE_NEW].end->identity.names;
        for (int side = 0; side < SIDE_COUNT; side++) {
            struct span *span = &group[side];
            while (span->end < all[side].end && span->end->identity.names < names)
                span->end++;
            for (span->begin = span->end; span->end < all[side].end && span->end->identity.names == names;)
                span->end++;
        }
        TRY(pair_namesakes(pairing, group));
    }
    return pair_where(pairing, all, may_be_the_same);
}

static int compare_changes(const void *first, const void *second)
{
    const uint64_t *left = ((const struct site_change *)first)->bytes;
    const uint64_t *right = ((const struct site_change *)second)->bytes;
    int order =
        COMPARE((__int128)right[SIDE_NEW] - right[SIDE_OLD], (__int128)left[SIDE_NEW] - left[SIDE_OLD]);
    return order ? order : COMPARE(right[SIDE_NEW], left[SIDE_NEW]);
}

struct error *pair_sites(const struct gauge_holding *const holdings[SIDE_COUNT],
                         struct identities identities[SIDE_COUNT], site_changes *changes)
{
    SCOPED_VALUE(pairing_free) struct pairing pairing = {.changes = changes};
    for (int side = 0; side < SIDE_COUNT; side++)
        TRY(list_candidates(holdings[side], &identities[side], &pairing.sides[side]));
    TRY(pair_all(&pairing));
    for (int side = 0; side < SIDE_COUNT; side++)
        VECTOR_FOR_EACH(left_over, &pairing.sides[side])
            if (!left_over->paired)
                TRY(pair(&pairing, side == SIDE_OLD ? left_over : NULL, side == SIDE_NEW ? left_over : NULL));
    vector_sort(changes, compare_changes);
    return NULL;
}

struct error *site_changes_merge_alike(site_changes *changes)
{
    // The stacks come from two runs, whose frame ids do not compare, so they go by their likenesses' numbers.
    SCOPED_VALUE(likenesses_free) struct likenesses likenesses = {0};
    size_t kept = 0;
    VECTOR_FOR_EACH(change, changes) {
        uint32_t number;
        TRY(likeness_find(&likenesses, &change->stack, &number));
        if (number == kept) {
            changes->items[kept++] = *change;
            continue;
        }
        for (int side = 0; side < SIDE_COUNT; side++) {
            changes->items[number].bytes[side] += change->bytes[side];
            changes->items[number].count[side] += change->count[side];
        }
    }
    changes->count = kept;
    vector_sort(changes, compare_changes);
    return NULL;
}
