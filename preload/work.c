/* Work that a framework does for a call from Python, on that thread or on workers of its own. */
#include "preload/work.h"

#include "preload/definitions.h"
#include "preload/framework_stack.h"

#define LOANS_MAX 64
#define PREPARING UINT64_MAX

/** The work of a thread that waits. A worker may read one while it is reused, so every field is atomic. */
static struct work_loan {
    _Atomic uint64_t serial; // 0 while the place is vacant.
    _Atomic uint32_t epoch, stack;
    _Atomic enum gmt_work kind;
    struct name *_Atomic name;
    _Atomic uintptr_t start, end;
    struct region_loan regions;
} loans[LOANS_MAX], no_room;
static _Atomic size_t listed, unlisted; // No place from `listed` on has ever been used.

_Atomic bool work_has_begun;

static THREAD_LOCAL struct {
    enum gmt_work kind;
    struct name *name;
    bool is_enlisted;
    uintptr_t employer;           // The start of the library that it has been seen to work in.
    uint64_t borrowed;            // The serial of the latest loan that it has worked for,
    const struct work_loan *loan; // and that loan's place.
    uint64_t begun;               // How much work of its own it has had.
    struct work_loan *lent;       // For its innermost work, or NULL.
} thread;

static struct work_loan *lend(enum gmt_work kind, struct name *name, struct span library)
{
    static _Atomic uint64_t serials;
    uint32_t epoch = framework_epoch();
    if (!epoch)
        return NULL;
    for (size_t place = 0; place < LOANS_MAX; place++) {
        struct work_loan *loan = &loans[place];
        if (loan->serial || !atomic_compare_exchange_strong(&loan->serial, &(uint64_t){0}, PREPARING))
            continue;
        for (size_t known = listed;
             known <= place && !atomic_compare_exchange_weak(&listed, &known, place + 1);)
            continue;
        loan->epoch = epoch;
        loan->stack = recorder_python_stack(0);
        loan->kind = kind;
        loan->name = name;
        loan->start = library.start;
        loan->end = library.end;
        regions_lend(&loan->regions);
        loan->serial = ++serials;
        return loan;
    }
    unlisted++;
    return &no_room;
}

struct open_work work_begin(enum gmt_work kind, struct name *name, const struct span *library)
{
    KEEP_ERRNO;
    if (!work_has_begun)
        work_has_begun = true;
    struct open_work work = {thread.kind, thread.name, NULL};
    thread.begun++;
    thread.kind = kind;
    thread.name = name;
    if (name)
        region_push(SCOPE_WORK, name->text);
    work.loan = library ? lend(kind, name, *library) : NULL;
    thread.lent = work.loan == &no_room ? NULL : work.loan;
    return work;
}

void work_end(const struct open_work *work)
{
    KEEP_ERRNO;
    if (work->loan == &no_room) {
        unlisted--;
    } else if (work->loan) {
        work->loan->serial = PREPARING;
        regions_end_loan(&work->loan->regions);
        work->loan->serial = 0;
    }
    if (thread.name)
        region_pop(SCOPE_WORK);
    thread.lent = NULL;
    thread.kind = work->outer_kind;
    thread.name = work->outer_name;
}

uint64_t work_current_run(struct name **name)
{
    const struct work_loan *loan = thread.kind ? NULL : thread.loan;
    if (loan && loan->serial != thread.borrowed)
        return 0;
    enum gmt_work kind = loan ? loan->kind : thread.kind;
    *name = loan ? loan->name : thread.name;
    if (kind != GMT_WORK_RUN && kind != GMT_WORK_RUN_START)
        return 0;
    return loan ? 2 * thread.borrowed : 2 * thread.begun + 1;
}

void work_enlist(bool is_worker)
{
    thread.is_enlisted = is_worker;
}

/** The loan that the calling thread works for, or NULL. Where it could be either of two, it is neither. */
static struct work_loan *find_loan(const struct trace *trace, uintptr_t caller)
{
    struct work_loan *found = NULL;
    for (struct work_loan *loan = loans; loan < loans + listed; loan++) {
        uint64_t serial = loan->serial;
        if (!serial || serial == PREPARING || loan->epoch != trace->epoch)
            continue;
        if (span_holds((struct span){loan->start, loan->end}, caller))
            thread.employer = loan->start;
        if (loan->start ? thread.employer != loan->start : !thread.is_enlisted)
            continue;
        if (found && (found->stack != loan->stack || found->name != loan->name))
            return NULL;
        found = loan;
    }
    return unlisted ? NULL : found;
}

static void borrow_regions(struct work_loan *loan)
{
    uint64_t serial = loan->serial;
    if (thread.borrowed != serial && serial && serial != PREPARING) {
        thread.borrowed = serial;
        thread.loan = loan;
        regions_borrow(&loan->regions);
    }
}

void work_enter_regions(void)
{
    KEEP_ERRNO;
    const struct trace *trace = trace_current();
    struct work_loan *loan = trace && !thread.kind ? find_loan(trace, 0) : NULL;
    if (loan && loan->regions.count && !recorder_python_stack(0))
        borrow_regions(loan);
}

uint32_t work_stack(struct trace *trace, const struct call *call, uint32_t stack, bool has_python,
                    bool is_release)
{
    struct record_framework_stack record = {.stack = stack, .work = thread.kind};
    struct name *name = thread.name;
    // Only a pool's block opens a run: where the pool has to grow first, the driver's call comes ahead of it.
    bool opens = !is_release && (call->flags & (GMT_FLAG_INNER | GMT_FLAG_POOLED));
    if (thread.kind) {
        if (opens && thread.kind == GMT_WORK_RUN_START) {
            thread.kind = GMT_WORK_RUN;
            if (thread.lent) // A worker may have opened it.
                record.work = atomic_exchange(&thread.lent->kind, GMT_WORK_RUN);
        }
    } else {
        struct work_loan *loan = has_python ? NULL : find_loan(trace, call->caller);
        if (!loan || !(loan->stack || loan->kind))
            return stack;
        enum gmt_work kind = GMT_WORK_RUN_START;
        if (!opens || !atomic_compare_exchange_strong(&loan->kind, &kind, GMT_WORK_RUN))
            kind = loan->kind;
        record.work = kind;
        record.forward = loan->stack;
        name = loan->name;
        borrow_regions(loan);
    }
    if (!opens && record.work == GMT_WORK_RUN_START)
        record.work = GMT_WORK_RUN;
    record.operation = name_id(trace, name);
    return framework_stack_define(trace, record);
}
