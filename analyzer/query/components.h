/*
 * A model's components: its modules, with repeated layers added up and leaves rolled up into the part of a
 * layer that they belong to. model.layers.3.mlp.up_proj is in model.layers.*.mlp, and lm_head is its own.
 * A component follows from the path alone, so it is the same in every output and every run.
 */
#pragma once

#include "analyzer/query/group_by.h"

/** The value of the key `component`. */
struct error *component_value(struct trace *trace, const struct origin *origin, const char **result);

/** What some blocks are for, and where in the model. The lists are empty if no block has such a value. */
struct role_sums {
    key_groups roles, modules, components;
    key_groups by_both; // By role, and then component.
    key_groups details; // The same, but a result that is in no named module goes by its operator.

    // What stands before all the repeated layers, such as "model.", and tells no two components apart.
    const char *prefix;
    size_t prefix_length;
};

struct error *roll_up_roles(struct trace *trace, const tallies *items, struct role_sums *result);

/** @component as text shows it, without the prefix. */
const char *component_short_name(const struct role_sums *sums, const char *component);

void role_sums_free(struct role_sums *sums);
