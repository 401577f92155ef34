/*
 * What a framework's hooks may tell the recorder besides blocks: which part of the model a thread is in, how
 * many passes have run, and what its own objects say of a block. None of these functions opens a trace.
 */
#pragma once

#include "preload/preload.h"

/** Where a thread is, in the framework's terms. All zeros is nowhere. */
struct framework_place {
    unsigned phase; // The bits of enum gmt_phase.
    struct name *module, *operation;
    uint32_t forward; // From recorder_python_stack(): the call that this work is the backward pass of.
    uint32_t waiting; // So many of the outermost Python frames only wait for that work, and are left out.
};

/**
 * If set, it is asked for each stack. @is_release says that the place is not wanted, and only lets the
 * framework follow the thread.
 */
extern HIDDEN void (*_Atomic framework)(struct framework_place *place, bool is_release);

/** 0 while nothing of frameworks is recorded. Otherwise, ids from this header are valid while it is the same.
 */
uint32_t framework_epoch(void);

bool recorder_wants_frameworks(void);

/** The id of the calling thread's Python frames, less the outermost @left_out, or 0. */
uint32_t recorder_python_stack(uint32_t left_out);

/** Count the start of a forward pass, or the start or end of a backward pass or of an update. */
void recorder_count_pass(enum gmt_phase phase);

/** Record what the live block that holds @address is. @module may be NULL. */
void recorder_claim(uint64_t address, enum gmt_role role, struct name *module);

/** Whether the driver has given the calling thread any memory since this was last asked. */
bool recorder_take_new_memory(void);

/** Whether a pool has reported a GPU's block, or a failure, on the calling thread since this was last asked.
 */
bool recorder_take_inner_request(void);

/** Ahead of @call's own record: the segments beneath this range serve only @stream and @pool. */
void recorder_hold(const struct call *call, uint64_t address, uint64_t size, uint64_t stream, uint64_t pool);

/** Ahead of @call's own record, a free: the block cannot be used again until @stream is done with it. */
void recorder_wait(const struct call *call, uint64_t address, uint64_t stream);

/** The block that waited at @address can be used again. */
void recorder_ready(uint64_t address);

/** Answer GMT_REQUEST_SYNC (gpumemtrace/follow.h). Unlike the others here, it opens the trace. */
void recorder_sync(char *text, size_t size);

/* What the driver gives a pool. */

#define SUPPLY_RANGES_MAX 64

/** All zeros has had nothing. Any thread may read it, but the pool must make its driver calls one at a time.
 */
struct pool_supply {
    struct device *_Atomic device; // Those of its latest call to the driver, even if that failed.
    _Atomic enum gmt_memory memory;
    _Atomic size_t count;
    struct {
        _Atomic uintptr_t start, end;
    } ranges[SUPPLY_RANGES_MAX]; // They stay when memory is given back, and the last one widens to take the
                                 // rest.
};

/**
 * Until the end of the request, what the calling thread asks of the driver is for a pool. A failure is marked
 * so. The rest goes into @supply, which may be NULL and must stay in memory for good.
 */
void recorder_begin_request(struct pool_supply *supply);
void recorder_end_request(void);

bool supply_holds(const struct pool_supply *supply, uintptr_t address);

/* A thread that waits for others to do its work lends them its regions. */

#define LOAN_DEPTH_MAX 16
#define LOAN_THREADS_MAX 16

struct region_loan {
    _Atomic uint32_t threads[LOAN_THREADS_MAX]; // Those that have borrowed it.
    size_t count;
    char names[LOAN_DEPTH_MAX][REGION_NAME_MAX + 1];
};

/** Put the calling thread's regions in @loan, which must stay in memory for good. */
void regions_lend(struct region_loan *loan);

/** The calling thread is in the regions of @loan until that ends. Call it once a loan. */
void regions_borrow(struct region_loan *loan);

void regions_end_loan(struct region_loan *loan);

/*
 * Work that a framework does for one call from Python, such as a run of a compiled function. Its name is a
 * region, and the operator in the stacks of its events. Both functions keep errno.
 */

struct open_work {
    enum gmt_work outer_kind;
    struct name *outer_name;
    struct work_loan *loan;
};

/**
 * @kind may be 0 and @name NULL. With a @library, the caller waits while other threads do the work, and lends
 * them its Python frames, its regions and the name. A worker is a thread with no Python frames that has made
 * a call from
 * @library, which may be empty. It does not know whose work it does, so it borrows only while all open loans
 * are alike.
 */
struct open_work work_begin(enum gmt_work kind, struct name *name, const struct span *library);
void work_end(const struct open_work *work);

/** A number for the run that the calling thread is in, and its @name. It is 0 outside one. A worker is in a
 * run once it has had an event there. */
uint64_t work_current_run(struct name **name);

/** Whether the calling thread is a worker for now, wherever its calls come from. */
void work_enlist(bool is_worker);

/** A worker enters the regions on loan at its first event. One that opens a region of its own calls this
 * first. */
void work_enter_regions(void);
