#include "analyzer/findings/comparison/pairing.h"

struct candidate {
    struct site site;
    const struct call_site *identity;
    struct candidate *twin; // Of a new site: the old one at the same lines, if any.
    bool paired, callers_differ;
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

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *left = first, *right = second;
    int order = site_compare(left->identity, right->identity);
    return order ? order : COMPARE(right->site.bytes, left->site.bytes);
}

/** The next frame inwards from @depth that is as telling as the site's lead, or NULL. */
static const struct frame *next_caller(const struct stack *stack, size_t *depth)
{
    while (*depth > 0)
        if (stack->frames[--*depth]->interest == stack->site->lead->interest)
            return stack->frames[*depth];
    return NULL;
}

/** Both are of one site. */
static bool omit_the_same(const struct stack *left, const struct stack *right)
{
    size_t ours = left->count, theirs = right->count;
    for (size_t i = 0; i < left->site->omitted; i++)
        if (next_caller(left, &ours) != next_caller(right, &theirs))
            return false;
    return true;
}

/** A footprint keeps whole stacks, of which several may be one site. */
static struct error *list_candidates(const struct sites *holding, candidates *list)
{
    TRY_MEMORY(vector_reserve(list, holding->ranked.count + 1));
    VECTOR_FOR_EACH(site, &holding->ranked)
        TRY_MEMORY(vector_push(list, (struct candidate){.site = *site, .identity = site->stack.site}));
    vector_sort(list, compare_candidates);

    size_t kept = 0;
    VECTOR_FOR_EACH(candidate, list) {
        struct candidate *same = kept ? &list->items[kept - 1] : NULL;
        if (!same || site_compare(same->identity, candidate->identity) != 0) {
            list->items[kept++] = *candidate;
            continue;
        }
        same->callers_differ |= !omit_the_same(&same->site.stack, &candidate->site.stack);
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
        change.stack_id = both[side]->site.stack_id;
        change.callers_differ |= both[side]->callers_differ;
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
            if (!old->paired && test(old, new))
                TRY(pair(pairing, old, new));
    }
    return NULL;
}

static bool same_binaries(const struct candidate *old, const struct candidate *new)
{
    return old->identity->builds && old->identity->builds == new->identity->builds;
}

static bool hold_the_same(const struct candidate *old, const struct candidate *new)
{
    return old->site.bytes == new->site.bytes && old->site.count == new->site.count;
}

/** A stripped binary that was rebuilt has no names to go by. */
static bool may_be_the_same(const struct candidate *old, const struct candidate *new)
{
    return (old->identity->unresolved || new->identity->unresolved) && !same_binaries(old, new) &&
           hold_the_same(old, new);
}

static void find_twins(const struct span spans[SIDE_COUNT])
{
    struct candidate *old = spans[SIDE_OLD].begin, *new = spans[SIDE_NEW].begin;
    while (old < spans[SIDE_OLD].end && new < spans[SIDE_NEW].end) {
        int order = site_compare(old->identity, new->identity);
        if (!order)
            new->twin = old;
        old += order <= 0;
        new += order >= 0;
    }
}

/** From 0 to 1. */
static double resemblance(const struct candidate *old, const struct candidate *new)
{
    double first = (double)old->site.bytes + 1, second = (double)new->site.bytes + 1;
    return first < second ? first / second : second / first;
}

/** Whether the sites that are left resemble their twins more than those that their order would give them. */
static bool lines_seem_unmoved(const struct span spans[SIDE_COUNT])
{
    double by_line = 0, by_order = 0;
    const struct candidate *old = spans[SIDE_OLD].begin;
    for (const struct candidate *new = spans[SIDE_NEW].begin; new < spans[SIDE_NEW].end; new ++) {
        if (new->paired)
            continue;
        while (old < spans[SIDE_OLD].end && old->paired)
            old++;
        by_order += old < spans[SIDE_OLD].end ? resemblance(old++, new) : 0;
        by_line += new->twin && !new->twin->paired ? resemblance(new->twin, new) : 0;
    }
    return by_line > by_order;
}

/** Pair the twins that pass @test. */
static struct error *pair_twins(struct pairing *pairing, struct span news, pair_test test)
{
    for (struct candidate *new = news.begin; new < news.end; new ++)
        if (new->twin && !new->paired && !new->twin->paired && test(new->twin, new))
            TRY(pair(pairing, new->twin, new));
    return NULL;
}

static bool may_have_moved(const struct candidate *old, const struct candidate *new)
{
    return !same_binaries(old, new);
}

static bool moved_unchanged(const struct candidate *old, const struct candidate *new)
{
    return may_have_moved(old, new) && hold_the_same(old, new);
}

/** Pair in order, though never across a line that stayed where it was. */
static struct error *pair_between_twins(struct pairing *pairing, const struct span spans[SIDE_COUNT])
{
    struct span gap[SIDE_COUNT] = {spans[SIDE_OLD], spans[SIDE_NEW]};
    for (struct candidate *new = spans[SIDE_NEW].begin; new < spans[SIDE_NEW].end; new ++) {
        if (!new->twin || new->paired || new->twin->paired)
            continue;
        gap[SIDE_OLD].end = new->twin;
        gap[SIDE_NEW].end = new;
        TRY(pair_where(pairing, gap, may_have_moved));
        TRY(pair(pairing, new->twin, new));
        gap[SIDE_OLD] = (struct span){new->twin + 1, spans[SIDE_OLD].end};
        gap[SIDE_NEW] = (struct span){new + 1, spans[SIDE_NEW].end};
    }
    return pair_where(pairing, gap, may_have_moved);
}

/**
 * In one binary a line is itself. After an edit, lines shift but keep their order, and where one was added or
 * removed, what they hold tells which. A script has no build id, so there only the sizes tell of an edit.
 */
static struct error *pair_namesakes(struct pairing *pairing, const struct span spans[SIDE_COUNT])
{
    find_twins(spans);
    TRY(pair_twins(pairing, spans[SIDE_NEW], same_binaries));
    if (spans[SIDE_OLD].end - spans[SIDE_OLD].begin != spans[SIDE_NEW].end - spans[SIDE_NEW].begin) {
        TRY(pair_twins(pairing, spans[SIDE_NEW], hold_the_same));
        TRY(pair_where(pairing, spans, moved_unchanged));
    }
    return lines_seem_unmoved(spans) ? pair_between_twins(pairing, spans)
                                     : pair_where(pairing, spans, may_have_moved);
}

static bool always(const struct candidate *old, const struct candidate *new)
{
    return old && new;
}

static struct error *pair_all(struct pairing *pairing, bool same_run)
{
    struct span all[SIDE_COUNT], group[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct candidate *items = pairing->sides[side].items;
        all[side] = (struct span){items, items + pairing->sides[side].count};
        group[side] = (struct span){items, items};
    }
    if (same_run) {
        find_twins(all);
        return pair_twins(pairing, all[SIDE_NEW], always);
    }
    while (group[SIDE_NEW].end < all[SIDE_NEW].end) {
        uint64_t names = group[SIDE_NEW].end->identity->names;
        for (int side = 0; side < SIDE_COUNT; side++) {
            struct span *span = &group[side];
            while (span->end < all[side].end && span->end->identity->names < names)
                span->end++;
            for (span->begin = span->end; span->end < all[side].end && span->end->identity->names == names;)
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

struct error *pair_sites(const struct sites *const holdings[SIDE_COUNT], bool same_run, site_changes *changes)
{
    SCOPED_VALUE(pairing_free) struct pairing pairing = {.changes = changes};
    for (int side = 0; side < SIDE_COUNT; side++)
        TRY(list_candidates(holdings[side], &pairing.sides[side]));
    TRY(pair_all(&pairing, same_run));
    for (int side = 0; side < SIDE_COUNT; side++)
        VECTOR_FOR_EACH(left_over, &pairing.sides[side])
            if (!left_over->paired)
                TRY(pair(&pairing, side == SIDE_OLD ? left_over : NULL, side == SIDE_NEW ? left_over : NULL));
    vector_sort(changes, compare_changes);
    return NULL;
}

/** The two runs intern their values apart, so @texts numbers them again. */
static struct error *number_group(struct interner *texts, struct interner *rows,
                                  const struct key_group *group, uint32_t *number)
{
    uint32_t row[GROUPING_KEYS_MAX];
    for (size_t key = 0; key < GROUPING_KEYS_MAX; key++) {
        const char *value = group->values[key];
        row[key] = UINT32_MAX;
        TRY_MEMORY(!value || intern_bytes(texts, value, strlen(value), &row[key]));
    }
    TRY_MEMORY(intern_bytes(rows, row, sizeof row, number));
    return NULL;
}

struct error *pair_groups(const key_groups *const groups[SIDE_COUNT], site_changes *changes)
{
    SCOPED_VALUE(interner_free) struct interner texts = {0};
    SCOPED_VALUE(interner_free) struct interner rows = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        VECTOR_FOR_EACH(group, groups[side]) {
            uint32_t number;
            TRY(number_group(&texts, &rows, group, &number));
            if (number == changes->count)
                TRY_MEMORY(vector_push(changes, (struct site_change){.values = group->values}));
            changes->items[number].bytes[side] = group->bytes;
            changes->items[number].count[side] = group->count;
        }
    }
    size_t kept = 0;
    VECTOR_FOR_EACH(change, changes)
        if (change->bytes[SIDE_OLD] != change->bytes[SIDE_NEW])
            changes->items[kept++] = *change;
    changes->count = kept;
    vector_sort(changes, compare_changes);
    return NULL;
}
