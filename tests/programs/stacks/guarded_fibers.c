/*
 * Two fibers with unreadable pages between their stacks, as fiber libraries lay them out. The upper one calls
 * the driver along paths that part far up its stack. In the lower one, that far up is past the end.
 */
#include <sys/mman.h>
#include <ucontext.h>

#include "driver.h"
#include "expect.h"

#define FRAME __attribute__((noinline))
#define STACK_SIZE (128 << 10)

FRAME static void call_driver(void)
{
    REQUIRE(cuMemFree_v2(1) != 0);
}

FRAME static void in_large_frame(void)
{
    char array[STACK_SIZE / 2];
    __asm__ volatile("" : : "r"(array) : "memory");
    call_driver();
}

FRAME static void in_upper(void)
{
    in_large_frame();
    in_large_frame();
    in_large_frame();
}

FRAME static void in_lower(void)
{
    call_driver();
}

static void run_fiber(void (*function)(void), char *stack)
{
    ucontext_t here, fiber;
    REQUIRE(mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE) == 0 && getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    fiber.uc_link = &here;
    makecontext(&fiber, function, 0);
    REQUIRE(swapcontext(&here, &fiber) == 0);
}

int main(void)
{
    char *stacks = mmap(NULL, 3 * STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(stacks != MAP_FAILED && use_first_device() == 0);
    for (int round = 0; round < 3; round++) {
        run_fiber(in_upper, stacks + 2 * STACK_SIZE);
        run_fiber(in_lower, stacks);
    }
    return 0;
}
