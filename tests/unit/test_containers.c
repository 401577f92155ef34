#include "analyzer/base/intern.h"
#include "analyzer/stacks/stacks.h"
#include "tests/unit/unit.h"

TEST(a_map_keeps_its_values_in_order_as_it_grows)
{
    SCOPED_VALUE(map_free) struct map map = MAP_OF(uint64_t);
    assert_null(map_find(&map, 0, 0));
    for (uint64_t i = 0; i < 10000; i++)
        *(uint64_t *)map_insert(&map, i % 100 << 40, i / 100) += i;
    assert_int_equal(map.count, 10000);
    for (uint64_t i = 0; i < 10000; i++) {
        assert_ptr_equal(map_find(&map, i % 100 << 40, i / 100), (uint64_t *)map.values + i);
        assert_int_equal(((uint64_t *)map.values)[i], i);
    }
    assert_null(map_find(&map, 0, 100));
}

TEST(a_vector_grows_with_zeros)
{
    SCOPED_VALUE(vector_free) VECTOR(uint64_t) numbers = {0};
    assert_true(vector_push(&numbers, 7) && vector_resize(&numbers, 100));
    assert_int_equal(numbers.items[0] + numbers.items[99], 7);
    assert_int_equal(numbers.count, 100);
}

TEST(formatted_text_is_the_same_as_plain)
{
    struct interner strings = {0};
    assert_ptr_equal(intern_format(&strings, "%s:%d", "node", 12), intern_string(&strings, "node:12"));
    interner_free(&strings);
}

TEST(equal_text_is_stored_once)
{
    SCOPED_VALUE(interner_free) struct interner strings = {0};
    const char *peak = intern_text(&strings, "peaks", 4);
    assert_string_equal(peak, "peak");
    assert_ptr_not_equal(intern_text(&strings, "peak\0", 5), peak);
    assert_ptr_equal(intern_string(&strings, "peak"), peak);
}

static int lookups;

static struct error *resolve_with_inlining(struct resolver *resolver __attribute__((unused)),
                                           struct stacks *stacks,
                                           const struct module *module __attribute__((unused)),
                                           uint64_t address)
{
    lookups++;
    TRY(stacks_found_frame(stacks, "inlined", "app.h", 1));
    return stacks_found_frame(stacks, "caller", "app.c", (uint32_t)address);
}

static void keep_resolver(struct resolver *resolver __attribute__((unused)))
{
}

TEST(an_address_is_looked_up_when_needed_and_once)
{
    struct stacks *stacks = stacks_create();
    static struct resolver resolver = {resolve_with_inlining, keep_resolver};
    stacks_set_resolver(stacks, &resolver);
    uint32_t module, locations[3], whole, again, cut;
    assert_null(stacks_add_module(stacks, (struct module){"/bin/app", ""}, &module));
    assert_null(stacks_add_address(stacks, module, 10, &locations[0]));
    assert_null(stacks_add_frame(stacks, (struct frame){.function = "step"}, &locations[1]));
    assert_null(stacks_add_address(stacks, module, 20, &locations[2]));
    assert_null(stacks_add(stacks, locations, 3, false, &whole));
    assert_null(stacks_add(stacks, locations, 3, false, &again));
    assert_null(stacks_add(stacks, locations, 1, true, &cut));
    assert_int_equal(whole, again);
    assert_int_equal(lookups, 0);

    struct stack stack;
    assert_null(stacks_resolve(stacks, cut, &stack));
    assert_true(stack.count == 2 && stack.truncated && lookups == 1);
    assert_null(stacks_resolve(stacks, whole, &stack));
    assert_true(stack.count == 5 && !stack.truncated && lookups == 2);
    assert_ptr_equal(stack.frames[0], stack.frames[3]);
    assert_string_equal(stack.frames[2]->function, "step");
    assert_string_equal(stack.frames[4]->module, "/bin/app");
    assert_int_equal(stack.frames[4]->line, 20);
    stacks_destroy(stacks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_its_values_in_order_as_it_grows),
        cmocka_unit_test(a_vector_grows_with_zeros),
        cmocka_unit_test(formatted_text_is_the_same_as_plain),
        cmocka_unit_test(equal_text_is_stored_once),
        cmocka_unit_test(an_address_is_looked_up_when_needed_and_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
