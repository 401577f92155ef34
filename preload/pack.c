#include "preload/pack.h"

enum field_type {
    FIELD_NONE,
    FIELD_u64,
    FIELD_i64,
    FIELD_text,
    FIELD_list,
};

struct shape {
    unsigned char scalars;
    unsigned char types[RECORD_FIELDS_MAX + 1];
};

#define FIELD_TYPE(name, type) FIELD_##type,
#define COUNT_SCALAR(name, type) +(FIELD_##type < FIELD_text) // NOLINT(bugprone-macro-parentheses)
#define SHAPE(record) \
    [GMT_RECORD_##record] = {GMT_FIELDS_##record(COUNT_SCALAR), {GMT_FIELDS_##record(FIELD_TYPE)}},
static const struct shape shapes[GMT_RECORD_COUNT] = {GMT_RECORDS(SHAPE)};

_Static_assert(RECORD_FIELDS_MAX <= GMT_SLOT_WORDS, "a record's fields must fit its first slot");

static unsigned char *put_varint(unsigned char *out, uint64_t value)
{
    for (; value >= 128; value >>= 7)
        *out++ = (unsigned char)(value | 128);
    *out++ = (unsigned char)value;
    return out;
}

static unsigned char *put_delta(unsigned char *out, uint64_t value, uint64_t previous)
{
    uint64_t delta = value - previous;
    return put_varint(out, delta << 1 ^ (0 - (delta >> 63)));
}

static unsigned char *put_scalars(unsigned char *out, const uint64_t *words, uint64_t *previous,
                                  unsigned count)
{
    uint64_t changed = 0;
    for (unsigned i = 0; i < count; i++)
        changed |= (uint64_t)(words[i] != previous[i]) << i;
    out = put_varint(out, changed);
    for (; changed; changed &= changed - 1) {
        int i = __builtin_ctzll(changed);
        out = put_delta(out, words[i], previous[i]);
        previous[i] = words[i];
    }
    return out;
}

static uint64_t word_at(const struct ring *ring, uint64_t position, size_t word)
{
    return ring_slot(ring, position + word / GMT_SLOT_WORDS)->words[word % GMT_SLOT_WORDS];
}

static unsigned char *put_contents(unsigned char *out, const struct ring *ring, uint64_t position,
                                   const struct shape *shape)
{
    size_t word = strlen((const char *)shape->types);
    for (size_t field = shape->scalars; shape->types[field]; field++) {
        uint64_t length = word_at(ring, position, field), previous = 0;
        out = put_varint(out, length);
        while (length) {
            uint64_t value = word_at(ring, position, word++);
            if (shape->types[field] == FIELD_list) {
                out = put_delta(out, value, previous);
                previous = value;
                length--;
            } else {
                size_t size = length < sizeof value ? length : sizeof value;
                out = mempcpy(out, &value, size);
                length -= size;
            }
        }
    }
    return out;
}

bool block_pack(struct block *block, struct ring *ring, uint64_t overdue)
{
    uint64_t previous[GMT_RECORD_COUNT][RECORD_FIELDS_MAX] = {0};
    uint64_t first = ring_tail(ring), head = ring_head(ring), position = first, records = 0,
             lost = UINT64_MAX;
    unsigned char *out = block->payload;

    while (position < head && position - first < BLOCK_SLOTS) {
        uint64_t header = ring_published(ring, position);
        if (!header && !ring_is_retired(ring, position)) {
            if (position >= overdue)
                break;
            // Retire, then look again. A producer publishes, then asks: one of the two sees the other.
            ring_retire(ring, position);
            header = ring_published(ring, position);
            if (!header && lost != position) // Neighbours are taken to be one record.
                ring_count_drops(ring, 1);
            lost = position + 1;
        }
        unsigned id = GMT_SLOT_RECORD(header);
        if (id == GMT_RECORD_NONE || id >= GMT_RECORD_COUNT) {
            position++;
            continue;
        }
        const struct shape *shape = &shapes[id];
        *out++ = (unsigned char)id;
        out = put_scalars(out, ring_slot(ring, position)->words, previous[id], shape->scalars);
        if (shape->types[shape->scalars])
            out = put_contents(out, ring, position, shape);
        records |= 1ull << id;
        position += GMT_SLOT_COUNT(header);
    }

    block->header = (struct gmt_block_header){
        .magic = GMT_BLOCK_MAGIC,
        .length = (uint32_t)(out - block->payload),
        .first = first,
        .next = position,
        .dropped = ring_dropped(ring),
        .records = records,
    };
    block_seal(block);
    return position != first;
}

void block_seal(struct block *block)
{
    size_t skipped = sizeof block->header.checksum;
    block->header.checksum =
        gmt_checksum((const char *)block + skipped, sizeof block->header - skipped + block->header.length);
}
