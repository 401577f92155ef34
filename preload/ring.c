#include "preload/ring.h"

static size_t words_for(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

uint64_t ring_slots_needed(const struct record *record)
{
    size_t words = words_for(record->fields.size);
    for (size_t i = 0; i < record->contents_count; i++)
        words += words_for(record->contents[i].size);
    return (words + GMT_SLOT_WORDS - 1) / GMT_SLOT_WORDS;
}

bool ring_is_retired(const struct ring *ring, uint64_t position)
{
    uint64_t index = position & (ring->size - 1);
    return ring->retired[index / 64] >> index % 64 & 1;
}

void ring_retire(struct ring *ring, uint64_t position)
{
    uint64_t index = position & (ring->size - 1);
    ring->any_retired = true;
    ring->retired[index / 64] |= 1ull << index % 64;
}

void ring_release(struct ring *ring, uint64_t position)
{
    __atomic_store_n(&ring->header->tail, position, __ATOMIC_RELEASE);
}

static void publish_slot(struct ring *ring, uint64_t position, enum gmt_record id, uint64_t count)
{
    __atomic_store_n(&ring_slot(ring, position)->header, GMT_SLOT_HEADER(position, id, count),
                     __ATOMIC_RELEASE);
}

/** How far to skip from @position so as to pass every retired slot among the next @count. */
static uint64_t padding_needed(const struct ring *ring, uint64_t position, uint64_t count)
{
    while (count && !ring_is_retired(ring, position + count - 1))
        count--;
    return count;
}

bool ring_claim(struct ring *ring, uint64_t count, uint64_t *position)
{
    for (;;) {
        // The tail is read first, so it is never ahead, and what was retired behind it is visible.
        uint64_t tail = ring_tail(ring), head = ring_head(ring);
        if (head + count - tail > ring->size) {
            if (tail == ring_tail(ring))
                return false;
            continue;
        }
        uint64_t padding = ring->any_retired ? padding_needed(ring, head, count) : 0;
        if (!__atomic_compare_exchange_n(&ring->header->head, &head, head + (padding ? padding : count), true,
                                         __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            continue;
        if (!padding) {
            *position = head;
            return true;
        }
        for (uint64_t i = 0; i < padding; i++)
            if (!ring_is_retired(ring, head + i))
                publish_slot(ring, head + i, GMT_RECORD_NONE, 1);
    }
}

/** Copy @contents into the record at @position from word @word on, and return the word after it. */
static size_t put_words(struct ring *ring, uint64_t position, size_t word, struct contents contents)
{
    const char *data = contents.data;
    while (contents.size) {
        uint64_t *target = &ring_slot(ring, position + word / GMT_SLOT_WORDS)->words[word % GMT_SLOT_WORDS];
        size_t room = (GMT_SLOT_WORDS - word % GMT_SLOT_WORDS) * sizeof *target;
        size_t size = contents.size < room ? contents.size : room;
        target[words_for(size) - 1] = 0;
        memcpy(target, data, size);
        data += size;
        contents.size -= size;
        word += words_for(size);
    }
    return word;
}

void ring_publish(struct ring *ring, uint64_t position, uint64_t count, const struct record *record)
{
    size_t word = put_words(ring, position, 0, record->fields);
    for (size_t i = 0; i < record->contents_count; i++)
        word = put_words(ring, position, word, record->contents[i]);
    for (uint64_t i = 1; i < count; i++)
        publish_slot(ring, position + i, GMT_RECORD_NONE, 1);
    publish_slot(ring, position, record->id, count);
}
