#include "analyzer/query/pool_shares.h"

// An arena that grows starts at this, or at the power of two that holds its first request.
#define FIRST_GROWTH (UINT64_C(2) << 20)

struct error *pool_shares_add(pool_shares *shares, struct pool_share segment)
{
    VECTOR_FOR_EACH(share, shares) {
        if (share->library != segment.library)
            continue;
        struct pool_share sum = segment.oldest_began < share->oldest_began ? segment : *share;
        sum.bytes = share->bytes + segment.bytes;
        sum.unused = share->unused + segment.unused;
        sum.empty = share->empty + segment.empty;
        sum.segments = share->segments + segment.segments;
        *share = sum;
        return NULL;
    }
    return vector_push(shares, segment) ? NULL : &error_no_memory;
}

bool pool_share_is_preallocated(const struct pool_share *share)
{
    bool is_power_of_two = !(share->oldest_size & (share->oldest_size - 1));
    return pool_share_is_arena(share) && share->oldest_size > FIRST_GROWTH &&
           (share->segments == 1 || !is_power_of_two);
}
