#include "analyzer/findings/remedies/weights.h"

#define GRANULE 512 // PyTorch rounds every size up to this.

/** A parameter's size, or what that would be at half the precision. */
struct weight {
    uintptr_t module;
    uint64_t size;
    bool is_cast;
    uint32_t round, phase; // The last pass in which a tensor was taken to follow it.
};

typedef VECTOR(struct weight) weights;

/** What is known of the tensors that have one size. */
struct size_class {
    bool is_known, fits_weight, fits_activation;
};

static int compare_weights(const void *left, const void *right)
{
    const struct weight *first = left, *second = right;
    return first->module != second->module ? COMPARE(first->module, second->module)
                                           : COMPARE(second->size, first->size);
}

static struct error *list_weights(const struct rehearsal *rehearsal, weights *result)
{
    bool has_casts = false;
    VECTOR_FOR_EACH(actor, &rehearsal->actors)
        has_casts |= actor->phase == PHASE_FORWARD && (actor->signs & SIGN_CAST);
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (actor->role != ROLE_PARAMETER)
            continue;
        struct weight weight = {.module = (uintptr_t)actor->module, .size = actor->size};
        TRY_MEMORY(vector_push(result, weight));
        weight.size = (weight.size / 2 + GRANULE - 1) / GRANULE * GRANULE;
        weight.is_cast = true;
        if (has_casts)
            TRY_MEMORY(vector_push(result, weight));
    }
    vector_sort(result, compare_weights);
    return NULL;
}

/** In one pass, only one tensor follows each of a module's weights. */
static bool take_weight(weights *all, const struct actor *actor)
{
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all->items[middle].module < (uintptr_t)actor->module)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < all->count && all->items[low].module == (uintptr_t)actor->module; low++) {
        struct weight *weight = &all->items[low];
        bool may_be = weight->is_cast || !(actor->phase & PHASE_FORWARD);
        if (may_be && sizes_are_alike(weight->size, actor->size) &&
            (weight->round != actor->round || weight->phase != actor->phase)) {
            weight->round = actor->round;
            weight->phase = actor->phase;
            return true;
        }
    }
    return false;
}

struct error *weights_mark_followers(struct rehearsal *rehearsal)
{
    SCOPED_VALUE(vector_free) weights all = {0};
    SCOPED_VALUE(map_free) struct map classes = MAP_OF(struct size_class);
    TRY(list_weights(rehearsal, &all));
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        struct size_class *class = map_insert(&classes, actor->size, 0);
        TRY_MEMORY(class);
        for (size_t i = 0; !class->is_known && !class->fits_weight && i < all.count; i++)
            class->fits_weight = sizes_are_alike(all.items[i].size, actor->size);
        class->is_known = true;
        class->fits_activation |=
            actor->phase == PHASE_FORWARD && !(actor->signs & SIGN_CAST) && !actor_is_fixture(actor);
    }
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        const struct size_class *class = map_find(&classes, actor->size, 0);
        actor->fits_weight = class->fits_weight;
        if (!class->fits_weight || actor_is_fixture(actor) || actor->role == ROLE_INPUT)
            continue;
        // A tied weight has its gradient made in a module that does not hold it, so the size alone may tell.
        if (actor->phase & PHASE_FORWARD)
            actor->follows_weight = (actor->signs & SIGN_CAST) && take_weight(&all, actor);
        else
            actor->follows_weight = take_weight(&all, actor) || !class->fits_activation;
    }
    return NULL;
}
