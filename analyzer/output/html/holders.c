#include "analyzer/output/html/holders.h"

#include "analyzer/stacks/site.h"

// Regions named after a counter would otherwise open accounts without end.
#define ACCOUNTS_MAX 100000
#define ANY_THREAD UINT32_MAX // Marks an account beyond those, which takes every region, label and thread.

struct account {
    struct origin origin;
    uint32_t site, holder;
    uint64_t first_gone; // The step at which the first went, of the tensors that `by_account` has for it.
};

/** What the origins of a holder have in common. */
enum bond {
    BOND_ORIGIN,
    BOND_STACK,
    BOND_SITE,
    BOND_NONE,
};

struct choice {
    size_t limit, counts[BOND_NONE + 1]; // Of holders.
    VECTOR(bool) kept;                   // By site.
    struct map holders;                  // A char for each, by identity_of().
};

void holders_start(struct holders *holders)
{
    *holders = (struct holders){.accounts = MAP_OF(struct account),
                                .late_labels = MAP_OF(const char *),
                                .groups = MAP_OF(struct holder_group)};
}

/** Set @origin to that of the account of @block, and return the account if it is open. */
static inline struct account *find_account(const struct holders *holders, const struct block *block,
                                           struct origin *origin)
{
    *origin = origin_of_block(block);
    const char **label =
        holders->late_labels.count ? map_find(&holders->late_labels, block->serial, 0) : NULL;
    origin->label = label ? *label : origin->label;
    struct account *account = origin_find(&holders->accounts, origin);
    if (account || holders->accounts.count < ACCOUNTS_MAX)
        return account;
    origin->region = NO_REGION;
    origin->label = NULL;
    origin->thread = ANY_THREAD;
    return origin_find(&holders->accounts, origin);
}

static struct error *open_account(struct holders *holders, struct trace *trace, const struct block *block,
                                  uint64_t *number)
{
    struct origin origin;
    struct account *account = find_account(holders, block, &origin);
    if (!account) {
        const struct call_site *site;
        TRY(site_of(trace->stacks, origin.stack, &site));
        TRY_MEMORY(account = origin_insert(&holders->accounts, &origin));
        account->site = site->id;
    }
    *number = (uint32_t)(account - (struct account *)holders->accounts.values);
    return NULL;
}

struct error *holders_survey(struct holders *holders, struct trace *trace, const struct step *step,
                             uint64_t *slot)
{
    bool added = step->change == CHANGE_ALLOCATED;
    if (added)
        TRY(open_account(holders, trace, step->block, slot));
    const struct account *account = (struct account *)holders->accounts.values + *slot;
    TRY(series_change(&holders->by_account, (uint32_t)*slot, step->block->size, added));
    return series_change(&holders->by_site, account->site, step->block->size, added);
}

/** An account's peak only ranks it. Here that is the most that its tensors held when the first of them went.
 */
struct error *holders_survey_tensor(struct holders *holders, struct trace *trace, const struct step *step)
{
    const struct block *block = step->block;
    const struct call_site *site;
    TRY(site_of(trace->stacks, block->stack, &site));
    TRY(series_change(&holders->by_site, site->id, block->size, step->change == CHANGE_ALLOCATED));
    if (step->change == CHANGE_ALLOCATED)
        return NULL;
    uint64_t number;
    TRY(open_account(holders, trace, block, &number));
    struct account *account = (struct account *)holders->accounts.values + number;
    if (block->serial > account->first_gone) {
        account->first_gone = step->number;
        uint64_t earlier = series_usage(&holders->by_account, (uint32_t)number).bytes;
        TRY(series_change(&holders->by_account, (uint32_t)number, earlier, false));
    }
    return series_change(&holders->by_account, (uint32_t)number, block->size, true);
}

struct error *holders_survey_label(struct holders *holders, struct trace *trace, const struct block *block,
                                   uint64_t *slot)
{
    const char **label = map_insert(&holders->late_labels, block->serial, 0);
    TRY_MEMORY(label);
    *label = block->label;
    if (!slot)
        return NULL;
    TRY(series_change(&holders->by_account, (uint32_t)*slot, block->size, false));
    TRY(open_account(holders, trace, block, slot));
    return series_change(&holders->by_account, (uint32_t)*slot, block->size, true);
}

static struct error *find_group(struct holders *holders, struct trace *trace, const struct key *key,
                                struct origin origin, uint32_t *result)
{
    bool is_vague = origin.thread == ANY_THREAD;
    origin.thread = is_vague ? 0 : origin.thread;
    const char *value;
    TRY(key_value(key, trace, &origin, &value));
    *result = MERGED;
    if (is_vague && !value)
        return NULL;
    struct holder_group *group = map_insert(&holders->groups, (uintptr_t)key, (uintptr_t)value);
    TRY_MEMORY(group);
    if (!group->key)
        *group = (struct holder_group){key, value, .stack = origin.stack};
    *result = (uint32_t)(group - (struct holder_group *)holders->groups.values);
    return NULL;
}

/** The holder of @account keeps only what all its origins agree on. */
static struct error *join(struct holders *holders, struct trace *trace, const struct account *account)
{
    bool is_first = account->holder == holders->stacks.count;
    if (is_first) {
        TRY_MEMORY(vector_push(&holders->stacks, account->origin.stack));
        TRY_MEMORY(vector_resize(&holders->membership, holders->stacks.count * holders->keys.count));
    }
    if (holders->stacks.items[account->holder] != account->origin.stack)
        holders->stacks.items[account->holder] = MERGED;
    uint32_t *groups = &holders->membership.items[account->holder * holders->keys.count];
    for (size_t i = 0; i < holders->keys.count; i++) {
        if (groups[i] == MERGED)
            continue;
        uint32_t group;
        TRY(find_group(holders, trace, holders->keys.items[i], account->origin, &group));
        groups[i] = is_first || group == groups[i] ? group : MERGED;
    }
    return NULL;
}

/** What the accounts of one holder share. @partner is what @bond ties them to. */
static struct map_key identity_of(enum bond bond, uint32_t partner, const struct account *account,
                                  const char *component)
{
    return (struct map_key){(uint64_t)partner << 32 | (uint64_t)account->origin.role << 8 | bond,
                            bond == BOND_NONE ? 0 : (uintptr_t)component};
}

static enum bond choose_bond(const struct choice *choice, const struct account *account,
                             const char *component)
{
    if (!choice->kept.items[account->site])
        return BOND_NONE;
    if (choice->counts[BOND_ORIGIN] < choice->limit)
        return BOND_ORIGIN;
    bool has_room = choice->counts[BOND_STACK] < choice->limit;
    struct map_key known = identity_of(BOND_STACK, account->origin.stack, account, component);
    return has_room || map_find(&choice->holders, known.first, known.second) ? BOND_STACK : BOND_SITE;
}

static struct error *keep_sites(struct holders *holders, struct choice *choice)
{
    SCOPED_VALUE(vector_free) group_numbers ranked = {0};
    TRY(series_rank(&holders->by_site, &ranked));
    TRY_MEMORY(vector_resize(&choice->kept, holders->by_site.groups.count));
    holders->site_count = ranked.count;
    for (; holders->sites_kept < ranked.count && holders->sites_kept < choice->limit; holders->sites_kept++)
        choice->kept.items[ranked.items[holders->sites_kept]] = true;
    return NULL;
}

static void choice_free(struct choice *choice)
{
    vector_free(&choice->kept);
    map_free(&choice->holders);
}

struct error *holders_choose(struct holders *holders, struct trace *trace, size_t limit)
{
    for (const struct key *key = key_table; key->name; key++)
        if (key->value && key != key_named("step")) // See step_groups.h.
            TRY_MEMORY(vector_push(&holders->keys, key));
    SCOPED_VALUE(choice_free) struct choice choice = {limit, .holders = MAP_OF(char)};
    TRY(keep_sites(holders, &choice));
    TRY_MEMORY(vector_resize(&holders->by_process, trace->processes.count));

    SCOPED_VALUE(vector_free) group_numbers ranked = {0};
    TRY(series_rank(&holders->by_account, &ranked));
    VECTOR_FOR_EACH(number, &ranked) {
        struct account *account = (struct account *)holders->accounts.values + *number;
        holders->by_process.items[account->origin.process] = true;
        const char *component;
        TRY(key_value(key_named("component"), trace, &account->origin, &component));
        enum bond bond = choose_bond(&choice, account, component);
        const uint32_t partners[] = {[BOND_ORIGIN] = *number,
                                     [BOND_STACK] = account->origin.stack,
                                     [BOND_SITE] = account->site,
                                     [BOND_NONE] = 0};
        struct map_key identity = identity_of(bond, partners[bond], account, component);
        const char *entry = map_insert(&choice.holders, identity.first, identity.second);
        TRY_MEMORY(entry);
        account->holder = (uint32_t)(entry - (const char *)choice.holders.values);
        bool is_first = account->holder == holders->stacks.count;
        choice.counts[bond] += is_first;
        holders->origins_merged |= bond != BOND_NONE && (!is_first || account->origin.thread == ANY_THREAD);
        TRY(join(holders, trace, account));
    }
    return NULL;
}

struct error *holders_follow(struct holders *holders, const struct trace *trace, const struct step *step,
                             uint32_t *holder)
{
    bool added = step->change == CHANGE_ALLOCATED;
    if (added) {
        struct origin origin;
        const struct account *account = find_account(holders, step->block, &origin);
        if (!account)
            return error_format("%s: the trace changed while it was read", trace->path);
        *holder = account->holder;
    }
    uint64_t size = step->block->size;
    const uint32_t *groups = &holders->membership.items[*holder * holders->keys.count];
    for (size_t i = 0, count = holders->keys.count; i < count; i++)
        if (groups[i] != MERGED)
            usage_change(&((struct holder_group *)holders->groups.values)[groups[i]].usage, size, added);
    return series_change(&holders->series, *holder, size, added);
}

void holders_free(struct holders *holders)
{
    map_free(&holders->accounts);
    map_free(&holders->late_labels);
    series_free(&holders->by_account);
    series_free(&holders->by_site);
    vector_free(&holders->keys);
    vector_free(&holders->by_process);
    map_free(&holders->groups);
    vector_free(&holders->stacks);
    vector_free(&holders->membership);
    series_free(&holders->series);
}
