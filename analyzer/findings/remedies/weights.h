/* Tells the tensors whose size follows a parameter's, such as casts and gradients, from those that follow the
 * batch. */
#pragma once

#include "analyzer/findings/remedies/rehearsal.h"

/** Set each actor's `follows_weight`, and `fits_weight` if it merely has such a size. */
struct error *weights_mark_followers(struct rehearsal *rehearsal);
