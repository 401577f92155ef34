/*
 * Memory that has no address of its own: virtual memory, and what stream-ordered pools reserve. Its blocks
 * are in LAYER_BACKING. Handles, mappings and reservations are blocks with no views that point at them. Each
 * function takes one step for the step's event.
 */
#pragma once

#include "analyzer/model/books.h"

/** Virtual memory and its first handle. */
struct error *backing_create(struct ledger *ledger, unsigned views, struct step *step);

/** Remove a handle or a mapping, and the memory behind it if nothing else holds that. */
void backing_let_go(struct ledger *ledger, enum change change, struct block *holder, struct step *step);

struct error *backing_map(struct ledger *ledger, struct step *step);
struct error *backing_retain(struct ledger *ledger, struct step *step);
void backing_unmap(struct ledger *ledger, struct step *step);

/** A reservation is a pile of blocks, so that each part belongs to the call that made the pool grow. */
struct error *backing_reserve(struct ledger *ledger, struct step *step);
