/* The time that measurements may take, at ages of a process that no test can wait for. */

#include "hooks/allowance.h"
#include "tests/unit/unit.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

/** How many milliseconds can be spent in a row at @run_time. */
static uint64_t burst(struct allowance *allowance, uint64_t run_time, uint64_t *spent)
{
    uint64_t count = 0;
    for (; allowance_is_left(allowance, run_time, *spent); *spent += MILLISECOND)
        count++;
    return count;
}

TEST(a_run_starts_with_a_gift_and_earns_two_percent)
{
    struct allowance allowance = {0};
    uint64_t spent = 0;
    assert_int_equal(burst(&allowance, 0, &spent), 50);
    assert_int_equal(burst(&allowance, 10 * SECOND, &spent), 200);
}

TEST(a_calm_day_saves_one_second)
{
    struct allowance allowance = {0};
    uint64_t spent = 0;
    assert_int_equal(burst(&allowance, 86400 * SECOND, &spent), 1000);
    assert_int_equal(burst(&allowance, 86401 * SECOND, &spent), 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_starts_with_a_gift_and_earns_two_percent),
        cmocka_unit_test(a_calm_day_saves_one_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
