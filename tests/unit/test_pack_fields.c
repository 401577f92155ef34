/*
 * A structure that is all ones goes through its table's columns, and every bit must come back. So a new field
 * needs a row in analyzer/trace/pack/fields.c, or a line here that says why it has none.
 */
#include "analyzer/trace/pack/fields.h"
#include "tests/unit/unit.h"

// Only the compiler knows which bytes are padding.
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(row) __builtin_clear_padding(row)
#endif
#endif
#ifndef CLEAR_PADDING
#define CLEAR_PADDING(row) skip()
#endif

#define FULL(type, name)                 \
    struct type name;                    \
    memset(&(name), 0xff, sizeof(name)); \
    CLEAR_PADDING(&(name))

#define NOT_PACKED(member) memset(&(member), 0, sizeof(__typeof__(member)))

static void assert_comes_back(enum pack_table_id id, const void *row)
{
    const struct pack_table *table = &pack_tables[id];
    SCOPED(free) unsigned char *copy = calloc(1, table->row_size);
    assert_non_null(copy);
    for (size_t i = 0; i < table->field_count; i++)
        pack_field_set(&table->fields[i], copy, pack_field_get(&table->fields[i], row));
    for (size_t i = 0; i < table->row_size; i++)
        if (copy[i] != ((const unsigned char *)row)[i])
            fail_msg("the table %s does not pack the field at byte %zu", table->name, i);
}

TEST(events)
{
    FULL(event, event);
    NOT_PACKED(event.upcoming); // Only a hint.
    // A scan sets these.
    NOT_PACKED(event.region);
    NOT_PACKED(event.iteration);
    NOT_PACKED(event.iterations_ended);
    assert_comes_back(PACK_EVENTS, &event);
}

TEST(the_trace)
{
    FULL(trace, trace);
    // These have tables of their own.
    NOT_PACKED(trace.processes);
    NOT_PACKED(trace.devices);
    NOT_PACKED(trace.stacks);
    NOT_PACKED(trace.regions.list);
    NOT_PACKED(trace.warnings);
    NOT_PACKED(trace.notes);
    NOT_PACKED(trace.gaps);
    NOT_PACKED(trace.ordinals);
    NOT_PACKED(trace.folded_blocks);
    // These belong to one reading.
    NOT_PACKED(trace.path);
    NOT_PACKED(trace.strings);
    NOT_PACKED(trace.source);
    NOT_PACKED(trace.regions.ids);
    NOT_PACKED(trace.folders);
    NOT_PACKED(trace.commands);
    NOT_PACKED(trace.fates);
    // These follow from the format, the devices and the warnings.
    NOT_PACKED(trace.owner);
    NOT_PACKED(trace.blank_name);
    NOT_PACKED(trace.mock_card);
    NOT_PACKED(trace.refused);
    assert_comes_back(PACK_TRACE, &trace);
}

TEST(processes)
{
    FULL(process, process);
    NOT_PACKED(process.running); // It would not stay true.
    assert_comes_back(PACK_PROCESSES, &process);
}

TEST(devices)
{
    FULL(device, device);
    assert_comes_back(PACK_DEVICES, &device);
}

TEST(regions)
{
    FULL(region, region);
    NOT_PACKED(region.depth); // It follows from the parent.
    NOT_PACKED(region.asked); // And this from the names.
    assert_comes_back(PACK_REGIONS, &region);
}

TEST(frames)
{
    FULL(frame, frame);
    // These are worked out again.
    NOT_PACKED(frame.id);
    NOT_PACKED(frame.interest);
    NOT_PACKED(frame.library);
    NOT_PACKED(frame.qualified);
    NOT_PACKED(frame.name);
    NOT_PACKED(frame.signs);
    assert_comes_back(PACK_FRAMES, &frame);
}

TEST(counts_of_blocks)
{
    FULL(folded_blocks, blocks);
    NOT_PACKED(blocks.device_id); // It belongs to the file that was read.
    assert_comes_back(PACK_FOLDED, &blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events),           cmocka_unit_test(the_trace), cmocka_unit_test(processes),
        cmocka_unit_test(devices),          cmocka_unit_test(regions),   cmocka_unit_test(frames),
        cmocka_unit_test(counts_of_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
