/*
 * The lock-free ring: many producers, and one consumer at a time. A producer claims slots by moving `head`,
 * fills them and publishes the first one last. It never waits in between, but it can be held up for good, by
 * a longjmp out of a signal handler. The consumer then retires its slots, since their owner may yet write.
 */
#pragma once

#include "preload/records.h"

#define RING_SLOTS_MAX 4096
#define RING_SLOTS_MIN 512

struct ring {
    struct gmt_ring_header *header;
    struct gmt_slot *slots;
    uint64_t size; // A power of two.
    _Atomic bool any_retired;
    _Atomic uint64_t retired[RING_SLOTS_MAX / 64];
};

static inline uint64_t ring_head(const struct ring *ring)
{
    return __atomic_load_n(&ring->header->head, __ATOMIC_SEQ_CST);
}

static inline uint64_t ring_tail(const struct ring *ring)
{
    return __atomic_load_n(&ring->header->tail, __ATOMIC_ACQUIRE);
}

static inline uint64_t ring_dropped(const struct ring *ring)
{
    return __atomic_load_n(&ring->header->dropped, __ATOMIC_RELAXED);
}

static inline void ring_count_drops(const struct ring *ring, uint64_t count)
{
    __atomic_fetch_add(&ring->header->dropped, count, __ATOMIC_RELAXED);
}

static inline struct gmt_slot *ring_slot(const struct ring *ring, uint64_t position)
{
    return &ring->slots[position & (ring->size - 1)];
}

/** The header of the slot at @position if that is published, and otherwise 0. */
static inline uint64_t ring_published(const struct ring *ring, uint64_t position)
{
    uint64_t header = __atomic_load_n(&ring_slot(ring, position)->header, __ATOMIC_SEQ_CST);
    return GMT_SLOT_HOLDS(header, position) ? header : 0;
}

/** How many slots @record takes. */
uint64_t ring_slots_needed(const struct record *record);

/** Claim @count slots and store the position of the first, or return false if there is no room. */
bool ring_claim(struct ring *ring, uint64_t count, uint64_t *position);

void ring_publish(struct ring *ring, uint64_t position, uint64_t count, const struct record *record);

/**
 * The usual case in one go: a record of scalars alone, and a ring that is under half full. Otherwise false.
 */
__attribute__((always_inline)) static inline bool ring_try_put(struct ring *ring, const struct record *record,
                                                               uint64_t *position)
{
    uint64_t tail = ring_tail(ring), head = ring_head(ring);
    if (record->contents_count || head - tail >= ring->size / 2 || ring->any_retired ||
        !__atomic_compare_exchange_n(&ring->header->head, &head, head + 1, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_RELAXED))
        return false;

    struct gmt_slot *slot = ring_slot(ring, *position = head);
    const uint64_t *fields = record->fields.data;
    // Word by word, since a wider load would stall on the stores that have just built the record.
#pragma GCC unroll 15
    for (size_t i = 0; i < record->fields.size / sizeof *fields; i++)
        ((volatile uint64_t *)slot->words)[i] = fields[i];
    __atomic_store_n(&slot->header, GMT_SLOT_HEADER(head, record->id, 1), __ATOMIC_RELEASE);
    __builtin_prefetch(ring_slot(ring, head + 2), 1);
    __builtin_prefetch(ring_slot(ring, head + 2)->words + 8, 1);
    return true;
}

/** Whether the consumer has given up on the slot at @position, now or on an earlier lap. */
bool ring_is_retired(const struct ring *ring, uint64_t position);

/* For the consumer. */

void ring_retire(struct ring *ring, uint64_t position);

/** Hand the slots before @position back to the producers. */
void ring_release(struct ring *ring, uint64_t position);
