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

/** Has no branch on the length, which a processor cannot guess. May store up to 8 bytes whatever that is. */
static inline unsigned char *put_varint(unsigned char *out, uint64_t value)
{
    for (; value >> 56; value >>= 7)
        *out++ = (unsigned char)(value | 128);
    unsigned further = (unsigned)(63 - __builtin_clzll(value | 1)) * 37 >> 8; // The highest bit, over 7.
    value = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;
    value = (value & 0x00003fff00003fff) | (value & 0x0fffc0000fffc000) << 2;
    value = (value & 0x007f007f007f007f) | (value & 0x3f803f803f803f80) << 1;
    value |= 0x8080808080808080 & ((1ull << 8 * further) - 1);
    memcpy(out, &value, sizeof value);
    return out + further + 1;
}

static inline unsigned char *put_delta(unsigned char *out, uint64_t value, uint64_t previous)
{
    uint64_t delta = value - previous;
    return put_varint(out, delta << 1 ^ (0 - (delta >> 63)));
}

/**
 * @previous points at the words of the block's last record of this kind, which are still in the ring. Each of
 * the first @always gets a delta even if it is zero: that byte is cheaper than a branch that goes either way.
 */
__attribute__((always_inline)) static inline unsigned char *put_scalars(unsigned char *out,
                                                                        const uint64_t *words,
                                                                        const uint64_t *previous,
                                                                        unsigned count, unsigned always)
{
    uint64_t differences = 0, changed = (1u << always) - 1;
#pragma GCC unroll 15
    for (unsigned i = always; i < count; i++)
        differences |= words[i] ^ previous[i];
    for (unsigned i = always; differences && i < count; i++)
        changed |= (uint64_t)(words[i] != previous[i]) << i;

    if (changed < 128)
        *out++ = (unsigned char)changed;
    else
        out = put_varint(out, changed);
#pragma GCC unroll 15
    for (unsigned i = 0; i < always; i++)
        out = put_delta(out, words[i], previous[i]);
    for (changed = changed >> always << always; changed; changed &= changed - 1)
        out = put_delta(out, words[__builtin_ctzll(changed)], previous[__builtin_ctzll(changed)]);
    return out;
}

#define FIELDS_BEFORE(record, field) (offsetof(struct record_##record, field) / sizeof(uint64_t))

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

/** Whether the outcome at @position is that of a free just before it, in the block that starts at @first. */
static bool is_prompt(const struct ring *ring, uint64_t first, uint64_t position)
{
    const uint64_t *outcome = ring_slot(ring, position)->words;
    for (uint64_t back = 1; back <= GMT_OUTCOME_REACH && back <= position - first; back++) {
        const uint64_t *call = ring_slot(ring, position - back)->words;
        if (GMT_SLOT_RECORD(ring_published(ring, position - back)) == GMT_RECORD_free &&
            call[FIELDS_BEFORE(free, thread)] == outcome[FIELDS_BEFORE(outcome, thread)] &&
            call[FIELDS_BEFORE(free, time)] == outcome[FIELDS_BEFORE(outcome, time)])
            return true;
    }
    return false;
}

bool block_pack(struct block *block, struct ring *ring, uint64_t overdue)
{
    static const uint64_t zeros[RECORD_FIELDS_MAX];
    const uint64_t *previous[GMT_RECORD_COUNT];
    for (size_t id = 0; id < GMT_RECORD_COUNT; id++)
        previous[id] = zeros;
    uint64_t first = ring_tail(ring), head = ring_head(ring), position = first;
    uint64_t records = GMT_BLOCK_PROMPT, lost = UINT64_MAX;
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
        const uint64_t *words = ring_slot(ring, position)->words;
        if (id == GMT_RECORD_allocate) // The commonest get code of their own.
            out = put_scalars(out, words, previous[id], shapes[GMT_RECORD_allocate].scalars,
                              FIELDS_BEFORE(allocate, thread));
        else if (id == GMT_RECORD_free)
            out = put_scalars(out, words, previous[id], shapes[GMT_RECORD_free].scalars,
                              FIELDS_BEFORE(free, thread));
        else
            out = put_scalars(out, words, previous[id], shape->scalars, 0);
        previous[id] = words;
        if (shape->types[shape->scalars])
            out = put_contents(out, ring, position, shape);
        if (id == GMT_RECORD_outcome && (records & GMT_BLOCK_PROMPT) && !is_prompt(ring, first, position))
            records -= GMT_BLOCK_PROMPT;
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
