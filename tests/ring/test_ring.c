/* The ring and the packer, read back by a decoder that follows docs/format.md. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "preload/pack.h"
#include "tests/unit/unit.h"

#define PRODUCERS 6
#define RECORDS_EACH 8000
#define FRAMES_MAX 70

static struct {
    struct gmt_ring_header header;
    struct gmt_slot slots[RING_SLOTS_MIN];
    struct ring ring;
    struct block block;
    pthread_mutex_t consumer;
    uint64_t next[PRODUCERS], wrong; // What each producer's next record must be, and how many were not.
} rig;

static int set_up(void **state)
{
    (void)state;
    memset(&rig, 0, sizeof rig);
    rig.ring.header = &rig.header;
    rig.ring.slots = rig.slots;
    rig.ring.size = RING_SLOTS_MIN;
    return pthread_mutex_init(&rig.consumer, NULL);
}

static uint64_t frame_of(uint64_t producer, uint64_t serial, uint64_t index)
{
    return (producer + 1) * 0x123456789abcdefull * (serial + 3) + index * index;
}

/** Every other record has none, so that both ways into the ring race with each other. */
static uint64_t frame_count(uint64_t serial)
{
    return serial % 2 ? 0 : serial % FRAMES_MAX;
}

static uint64_t take_varint(const unsigned char **in)
{
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        unsigned char byte = *(*in)++;
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return value;
    }
}

static uint64_t take_delta(const unsigned char **in)
{
    uint64_t value = take_varint(in);
    return value & 1 ? ~(value >> 1) : value >> 1;
}

/** Records are stacks whose `id` is a serial number and whose `truncated` is the producer. */
static void consume(uint64_t overdue)
{
    if (!block_pack(&rig.block, &rig.ring, overdue))
        return;
    uint64_t fields[2] = {0};
    for (const unsigned char *in = rig.block.payload; in < rig.block.payload + rig.block.header.length;) {
        rig.wrong += *in++ != GMT_RECORD_stack;
        uint64_t changed = take_varint(&in), frame = 0;
        for (int i = 0; i < 2; i++)
            fields[i] += changed >> i & 1 ? take_delta(&in) : 0;
        uint64_t serial = fields[0], producer = fields[1] % PRODUCERS, count = take_varint(&in);
        rig.wrong += serial != rig.next[producer]++ || count != frame_count(serial);
        for (uint64_t i = 0; i < count; i++)
            rig.wrong += (frame += take_delta(&in)) != frame_of(producer, serial, i);
    }
    ring_release(&rig.ring, rig.block.header.next);
}

/** Publish at @claimed if that is given, and otherwise claim first. Returns false if there is no room. */
static bool produce(uint64_t producer, uint64_t serial, const uint64_t *claimed)
{
    uint64_t frames[FRAMES_MAX], position = claimed ? *claimed : 0;
    struct record_stack fields = {serial, producer, frame_count(serial)};
    if (!claimed && !fields.frames && ring_try_put(&rig.ring, RECORD(stack, &fields), &position))
        return true;
    for (uint64_t i = 0; i < fields.frames; i++)
        frames[i] = frame_of(producer, serial, i);
    struct contents list[] = {{frames, fields.frames * sizeof *frames}};
    const struct record *record = RECORD_WITH(stack, &fields, list);
    if (!claimed && !ring_claim(&rig.ring, ring_slots_needed(record), &position))
        return false;
    ring_publish(&rig.ring, position, ring_slots_needed(record), record);
    return true;
}

static void *run_producer(void *producer)
{
    for (uint64_t serial = 0; serial < RECORDS_EACH; serial++) {
        while (!produce((uintptr_t)producer, serial, NULL)) {
            pthread_mutex_lock(&rig.consumer);
            consume(0);
            pthread_mutex_unlock(&rig.consumer);
            sched_yield();
        }
    }
    return NULL;
}

static void drain(void)
{
    while (ring_tail(&rig.ring) < ring_head(&rig.ring))
        consume(0);
}

TEST(racing_producers_lose_nothing)
{
    pthread_t threads[PRODUCERS];
    for (uintptr_t i = 0; i < PRODUCERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_producer, (void *)i), 0);
    for (int i = 0; i < PRODUCERS; i++)
        pthread_join(threads[i], NULL);
    drain();

    assert_int_equal(rig.wrong, 0);
    assert_int_equal(rig.header.dropped, 0);
    for (int i = 0; i < PRODUCERS; i++)
        assert_int_equal(rig.next[i], RECORDS_EACH);
}

TEST(a_full_ring_refuses_and_overwrites_nothing)
{
    uint64_t serial = 0;
    while (produce(0, serial, NULL))
        serial++;
    assert_in_range(ring_head(&rig.ring), RING_SLOTS_MIN - 5, RING_SLOTS_MIN);
    drain();
    assert_int_equal(rig.next[0], serial);
    assert_int_equal(rig.wrong, 0);
}

TEST(a_hole_is_retired_and_its_late_owner_harms_nobody)
{
    uint64_t hole;
    assert_true(produce(0, 0, NULL));
    assert_true(ring_claim(&rig.ring, 3, &hole));
    assert_true(produce(0, 1, NULL));
    consume(0);
    assert_int_equal(ring_tail(&rig.ring), hole);

    consume(ring_head(&rig.ring));
    assert_int_equal(rig.next[0], 2);
    assert_int_equal(rig.header.dropped, 1);
    assert_true(ring_is_retired(&rig.ring, hole + 2));

    for (uint64_t serial = 2; serial < 2000; serial++) {
        while (!produce(0, serial, NULL))
            consume(0);
        produce(1, 40, &hole); // Three slots' worth, again and again, among the live records.
    }
    drain();
    assert_int_equal(rig.next[0], 2000);
    assert_int_equal(rig.next[1], 0);
    assert_int_equal(rig.wrong, 0);
    assert_int_equal(rig.header.dropped, 1);
}

static void put(const struct record *record)
{
    uint64_t position;
    assert_true(ring_try_put(&rig.ring, record, &position));
}

/** Pack what is in the ring, and say whether the block promises that its outcomes are prompt. */
static bool packs_as_prompt(void)
{
    assert_true(block_pack(&rig.block, &rig.ring, 0));
    assert_int_equal(rig.block.header.next, ring_head(&rig.ring));
    ring_release(&rig.ring, rig.block.header.next);
    return rig.block.header.records & 1;
}

static void a_block_promises_only_outcomes_that_are_near_their_calls(void **state)
{
    (void)state;
    const struct record_free call = {.time = 5, .thread = 1};
    const struct record_free others[] = {{.time = 5, .thread = 2}, {.time = 6, .thread = 1}};
    const struct record_outcome outcome = {.time = 5, .thread = 1};
    for (int between = 0; between < 40; between++) {
        put(RECORD(free, &call));
        for (int i = 0; i < between; i++)
            put(RECORD(free, &others[i % 2]));
        put(RECORD(outcome, &outcome));
        assert_int_equal(packs_as_prompt(), between < 32);
    }

    // The slots of an earlier block belong to the producers again, and must not be looked at.
    put(RECORD(free, &call));
    assert_true(packs_as_prompt());
    put(RECORD(outcome, &outcome));
    put(RECORD(free, &call));
    put(RECORD(outcome, &outcome));
    assert_false(packs_as_prompt());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(racing_producers_lose_nothing, set_up),
        cmocka_unit_test_setup(a_full_ring_refuses_and_overwrites_nothing, set_up),
        cmocka_unit_test_setup(a_hole_is_retired_and_its_late_owner_harms_nobody, set_up),
        cmocka_unit_test_setup(a_block_promises_only_outcomes_that_are_near_their_calls, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
