#include "analyzer/base/cursor.h"
#include "analyzer/base/parse.h"
#include "tests/unit/unit.h"

TEST(sizes_are_binary_or_decimal)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {
        {"0", 0},
        {"12B", 12},
        {"1k", 1024},
        {"1kB", 1000},
        {"2 MiB", 2097152},
        {"1G", 1073741824},
        {"1.5GiB", 1610612736},
        {"1.1GB", 1100000000},
        {"0.001K", 1},
        {"1tb", 1000000000000},
        {"18446744073709551615", UINT64_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t bytes;
        assert_true(parse_size(cases[i].text, &bytes));
        assert_int_equal(bytes, cases[i].bytes);
    }
}

TEST(bad_sizes_are_refused)
{
    static const char *const cases[] = {"",    "G",    "-1",  " 1",   "1 ", "1.",     "1.5",
                                        "1e3", "0x10", "1Gi", "1GBs", "1X", "16384P", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t bytes;
        assert_false(parse_size(cases[i], &bytes));
    }
}

TEST(a_cursor_stops_at_its_end_and_says_where)
{
    struct cursor cursor = {(const unsigned char *)"\xac\x02\x80", 3, 0, "file", 100};
    uint64_t value;
    assert_null(cursor_varint(&cursor, &value));
    assert_int_equal(value, 300);

    SCOPED(error_destroy) struct error *too_long = cursor_read(&cursor, 2, &value);
    assert_string_equal(too_long->message, "file: the record at byte 102 is cut short");
    SCOPED(error_destroy) struct error *unfinished = cursor_varint(&cursor, &value);
    assert_string_equal(unfinished->message, "file: the record at byte 103 is cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_binary_or_decimal),
        cmocka_unit_test(bad_sizes_are_refused),
        cmocka_unit_test(a_cursor_stops_at_its_end_and_says_where),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
