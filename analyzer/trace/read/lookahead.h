/*
 * Flags the driver allocations that back a pool, within the replay that reads them. An allocation is held
 * back, with the events after it, until pools.h has settled it. For PyTorch that takes a few events, since it
 * asks for a segment only when it has a tensor to put there.
 *
 * An allocation that stays open for long, such as an arena that the program might hand to a pool at any time,
 * is settled by reading the rest of its process ahead, once for all replays.
 */
#pragma once

#include "analyzer/trace/read/recording.h"

/** Put that around @replay, if any of @all has pools. On error, @replay is closed. */
struct error *lookahead_wrap(const recordings *all, struct replay **replay);
