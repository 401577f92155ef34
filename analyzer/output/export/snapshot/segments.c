#include "analyzer/output/export/snapshot/segments.h"

#define RESERVED_ONLY VIEW_BIT(VIEW_RESERVED)
#define ALLOCATED_ONLY VIEW_BIT(VIEW_ALLOCATED)

/** By device and address, a segment before its first block. What has no place of its own comes last. */
static int compare_pieces(const void *first, const void *second)
{
    const struct piece *left = first, *right = second;
    if (left->list != right->list)
        return COMPARE(left->list, right->list);
    if (left->placeless != right->placeless)
        return COMPARE(left->placeless, right->placeless);
    if (left->address != right->address)
        return COMPARE(left->address, right->address);
    return COMPARE(left->views == ALLOCATED_ONLY, right->views == ALLOCATED_ONLY);
}

/** Make one segment of pages that touch, since a block may lie across them. */
static void join_pages(pieces *all)
{
    struct piece *last = NULL;
    VECTOR_FOR_EACH(piece, all) {
        if (piece->views != RESERVED_ONLY || !piece->expandable)
            continue;
        if (last && last->list == piece->list && last->address + last->size == piece->address) {
            last->size += piece->size;
            piece->views = 0;
        } else {
            last = piece;
        }
    }
}

/** @block is NULL for a gap. */
static void write_block(struct pickler *pickler, uint64_t address, uint64_t size, const struct piece *block)
{
    if (!size && !block)
        return;
    pickler_begin_dict(pickler);
    pickler_set_number(pickler, "address", address);
    pickler_set_number(pickler, "size", size);
    pickler_set_number(pickler, "requested_size", block ? size : 0);
    pickler_set_text(pickler, "state", block ? "active_allocated" : "inactive");
    pickler_set_frames(pickler, block ? block->stack : NO_STACK);
    pickler_end_dict(pickler);
    pickler_append(pickler);
}

/** Write the blocks of a pool's @segment, which follow it, and take them out. Returns their bytes. */
static uint64_t write_pool_blocks(struct pickler *pickler, struct piece *segment, const struct piece *end)
{
    uint64_t next = segment->address, limit = segment->address + segment->size, bytes = 0;
    for (struct piece *block = segment + 1; !segment->placeless && block < end; block++) {
        if (block->list != segment->list || block->placeless || block->address >= limit)
            break;
        if (block->views != ALLOCATED_ONLY || block->address < next || block->size > limit - block->address)
            continue;
        write_block(pickler, next, block->address - next, NULL);
        write_block(pickler, block->address, block->size, block);
        next = block->address + block->size;
        bytes += block->size;
        block->views = 0;
    }
    write_block(pickler, next, limit - next, NULL);
    return bytes;
}

void pool_write(struct pickler *pickler, const char *key, uint64_t pool)
{
    if (!pool)
        return;
    // Any number will do for a graph's pool whose own was not recorded.
    uint64_t known = pool == POOL_OF_GRAPH ? pool_of(INT32_MAX, 0) : pool;
    pickler_set_pair(pickler, key, pool_number(known, 0), pool_number(known, 1));
}

static void write_segment(struct pickler *pickler, struct piece *segment, const struct piece *end)
{
    pickler_begin_dict(pickler);
    pickler_set_number(pickler, "device", segment->list);
    pickler_set_number(pickler, "address", segment->address);
    pickler_set_number(pickler, "total_size", segment->size);
    pickler_set_number(pickler, "stream", segment->tenant.stream);
    pool_write(pickler, "segment_pool_id", segment->tenant.pool);
    pickler_set_text(pickler, "segment_type", "large");
    if (segment->views == RESERVED_ONLY && segment->expandable)
        pickler_set_true(pickler, "is_expandable");
    pickler_set_frames(pickler, segment->stack);

    pickler_text(pickler, "blocks");
    pickler_list(pickler);
    uint64_t bytes = segment->size;
    if (segment->views == RESERVED_ONLY)
        bytes = write_pool_blocks(pickler, segment, end);
    else
        write_block(pickler, segment->address, segment->size, segment);
    pickler_set_number(pickler, "allocated_size", bytes);
    pickler_set_number(pickler, "active_size", bytes);
    pickler_set_number(pickler, "requested_size", bytes);
    pickler_end_dict(pickler);
    pickler_append(pickler);
}

void segments_write(struct pickler *pickler, pieces *all)
{
    vector_sort(all, compare_pieces);
    join_pages(all);

    // A stream-ordered pool does not say where its reservation lies. Each of its blocks gets a segment of its
    // own, whose bytes are borrowed from the reservation, so that both totals stay right.
    uint64_t borrowed = 0;
    VECTOR_FOR_EACH(piece, all) {
        if (piece > all->items && piece->list != piece[-1].list)
            borrowed = 0;
        if (piece->views == ALLOCATED_ONLY)
            borrowed += piece->size;
        if (piece->views == RESERVED_ONLY && piece->placeless) {
            uint64_t repaid = borrowed < piece->size ? borrowed : piece->size;
            piece->size -= repaid;
            borrowed -= repaid;
        }
        if (piece->views && piece->size)
            write_segment(pickler, piece, all->items + all->count);
    }
}
