/* The Python frames that threads lend to their workers. A loan is its stack's id, under its trace's epoch. */
#include "preload/framework_stack.h"

#define LOANS_MAX 64
#define NO_LOAN (-1)
#define UNLISTED LOANS_MAX

static _Atomic uint64_t loans[LOANS_MAX];
static _Atomic int listed, unlisted; // No slot from `listed` on has ever been used.

THREAD_LOCAL bool stack_is_borrowed;

int stack_lend(void)
{
    KEEP_ERRNO;
    uint64_t epoch = framework_epoch();
    if (!epoch)
        return NO_LOAN;
    // A lender without Python frames counts too, since the workers may be its own.
    uint64_t loan = epoch << 32 | recorder_python_stack(0);
    for (int slot = 0; slot < LOANS_MAX; slot++) {
        if (loans[slot] || !atomic_compare_exchange_strong(&loans[slot], &(uint64_t){0}, loan))
            continue;
        for (int known = listed; known <= slot && !atomic_compare_exchange_weak(&listed, &known, slot + 1);)
            continue;
        return slot;
    }
    unlisted++;
    return UNLISTED;
}

void stack_end_loan(int loan)
{
    if (loan == UNLISTED)
        unlisted--;
    else if (loan != NO_LOAN)
        loans[loan] = 0;
}

void stack_borrow(bool borrows)
{
    stack_is_borrowed = borrows;
}

uint32_t stack_on_loan(const struct trace *trace)
{
    uint64_t found = 0;
    for (int slot = 0, count = listed; slot < count; slot++) {
        uint64_t loan = loans[slot];
        if (loan >> 32 != trace->epoch)
            continue;
        if (found && loan != found)
            return 0;
        found = loan;
    }
    return unlisted ? 0 : (uint32_t)found;
}
