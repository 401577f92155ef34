#include "analyzer/findings/comparison/comparison.h"

/** Devices that share a rank and an ordinal, as those of a rank's masked children may, pair off in order. */
static struct error *match_devices(struct comparison *comparison, const struct footprint *old,
                                   const struct footprint *new)
{
    VECTOR_FOR_EACH(device, &new->devices)
        TRY_MEMORY(vector_push(&comparison->devices, (struct device_change){.sides[SIDE_NEW] = device}));
    VECTOR_FOR_EACH(device, &old->devices) {
        size_t place = 0;
        while (place < new->devices.count && (comparison->devices.items[place].sides[SIDE_OLD] ||
                                              !footprint_devices_match(device, &new->devices.items[place])))
            place++;
        if (place == new->devices.count) {
            TRY_MEMORY(vector_push(&comparison->devices, (struct device_change){.sides[SIDE_OLD] = device}));
            continue;
        }
        comparison->devices.items[place].sides[SIDE_OLD] = device;
        comparison->matched++;
    }
    return NULL;
}

static struct error *compare_device(const struct comparison *comparison, struct device_change *change)
{
    static const struct footprint_device unused;
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        struct holding_change *holding = &change->holdings[gauge];
        const struct sites *sites[SIDE_COUNT];
        const key_groups *groups[SIDE_COUNT];
        for (int side = 0; side < SIDE_COUNT; side++) {
            const struct footprint_device *device = change->sides[side] ? change->sides[side] : &unused;
            sites[side] = &device->holdings[gauge];
            groups[side] = &device->groups[gauge];
            holding->bytes[side] = sites[side]->bytes - sites[side]->suppressed_bytes;
        }
        TRY(comparison->by.count ? pair_groups(groups, &holding->sites)
                                 : pair_sites(sites, comparison->moments[SIDE_NEW], &holding->sites));
    }
    if (change_has_driver(change))
        change->driver_change_count = driver_shares_compare(
            &change->sides[SIDE_OLD]->driver, &change->sides[SIDE_NEW]->driver, change->driver_changes);
    return NULL;
}

struct error *comparison_build(struct comparison *comparison, const struct footprint *old,
                               const struct footprint *new)
{
    TRY(match_devices(comparison, old, new));
    VECTOR_FOR_EACH(change, &comparison->devices)
        TRY(compare_device(comparison, change));
    return NULL;
}

void comparison_free(struct comparison *comparison)
{
    VECTOR_FOR_EACH(change, &comparison->devices)
        for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
            vector_free(&change->holdings[gauge].sites);
    vector_free(&comparison->devices);
}
