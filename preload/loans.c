/*
 * Regions that one thread lends to others. A borrower writes its pushes, and the lender their pops, since by
 * then the borrower is asleep.
 */
#include "preload/definitions.h"
#include "preload/framework.h"
#include "preload/regions.h"

#define CLOSED UINT32_MAX

void regions_lend(struct region_loan *loan)
{
    loan->count = regions_copy_names(loan->names, LOAN_DEPTH_MAX);
    for (size_t i = 0; loan->count && i < LOAN_THREADS_MAX; i++)
        loan->threads[i] = 0;
}

static void pop_all(struct trace *trace, uint32_t thread, size_t count)
{
    struct record_pop record = {clock_now(), thread};
    while (count--)
        trace_write(trace, RECORD(pop, &record));
}

void regions_borrow(struct region_loan *loan)
{
    struct trace *trace = trace_current();
    size_t count = loan->count;
    if (!trace || !count)
        return;
    regions_catch_up(trace);
    uint32_t thread = thread_id(trace);
    for (size_t i = 0; i < count; i++) {
        const char *name = loan->names[i];
        struct record_push record = {clock_now(), text_id(trace, name, region_name_length(name)), thread};
        trace_write(trace, RECORD(push, &record));
    }
    for (size_t i = 0; i < LOAN_THREADS_MAX; i++)
        if (atomic_compare_exchange_strong(&loan->threads[i], &(uint32_t){0}, thread))
            return;
    pop_all(trace, thread, count);
}

void regions_end_loan(struct region_loan *loan)
{
    struct trace *trace = trace_current();
    for (size_t i = 0; trace && loan->count && i < LOAN_THREADS_MAX; i++) {
        uint32_t thread = atomic_exchange(&loan->threads[i], CLOSED);
        if (thread && thread != CLOSED)
            pop_all(trace, thread, loan->count);
    }
}
