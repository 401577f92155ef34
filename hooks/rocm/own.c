#include "hooks/rocm/own.h"

#include "hooks/gauge.h"
#include "hooks/rocm/handles.h"
#include "hooks/rocm/rocm_hooks.h"

#define UNCLAIMED_MAX 8 // The program's block is among the last that its call gets.
#define SLAB_SIZE (2u << 20)

// In place of an enum gmt_overhead.
#define BACKS_POOL 0
#define BACKS_ARRAY GMT_OVERHEAD_PLACEMENT // Or a handle, which HIP 5 keeps in a plain block.

/** One GPU. The first of them stands for the host. */
struct account {
    struct device *_Atomic device; // As HSA describes it.
    _Atomic uint64_t backing;      // What pools and graphs have from HSA.
    _Atomic uint64_t orphaned;     // The part of that which destroyed pools still need.
    _Atomic uint64_t surplus;      // The part that nothing needs, as last recorded.
};

/** Something that HSA gave out. All but its key fits in a value of `charges`. */
struct piece {
    uint64_t key;
    union {
        struct {
            uint64_t size : 48, account : 9, kind : 5, is_handle : 1, is_in_slabs : 1;
        };
        uintptr_t packed;
    };
};

static struct account accounts[1 + DEVICES_MAX];
static struct handles charges;

// Whose they are shows only when the allocation that is open on this thread returns.
static THREAD_LOCAL struct piece unclaimed[UNCLAIMED_MAX];
static THREAD_LOCAL unsigned unclaimed_count;

static THREAD_LOCAL struct expectation {
    const struct call *call;
    enum gmt_overhead kind;
    struct piece refused; // What HIP asked for in vain, and has not had since.
} expected;

static unsigned account_of(struct device *device)
{
    for (unsigned i = 1; device && i < COUNT(accounts); i++) {
        struct device *holder = NULL;
        if (atomic_compare_exchange_strong(&accounts[i].device, &holder, device) || holder == device)
            return i;
    }
    return 0;
}

/** The program's call to HIP that @call is, or is part of. NULL if no hook has seen that. */
static const struct call *hip_call_of(const struct call *call)
{
    while (call->outer)
        call = call->outer;
    return route_of(call)->hook->library == &hip_runtime ? call : NULL;
}

static void record(const struct call *call, int status, struct piece piece, int64_t change)
{
    const struct call *hip = hip_call_of(call);
    struct device *seen = accounts[piece.account].device;
    struct device *numbered = hip_device_like(instance_find(&hip_runtime), seen);
    struct call own = *call;
    own.api = hip ? hip->api : call->api;
    own.device = numbered ? numbered : seen;
    own.owner = hip || (call->flags & GMT_FLAG_NESTED) ? 0 : call->owner; // A reset leaves it as it is.
    own.flags = own.stream = 0;
    own.time = hip && hip->time ? hip->time : call->time; // So that a reader can count calls.
    own.timed = true;
    call_overhead(&own, status, (struct overhead){piece.kind, change, piece.key, .is_pinned = !seen});
}

/** @sign is 1 as the piece comes, and -1 as it goes. */
static void book(const struct call *call, struct piece piece, int64_t sign)
{
    int64_t change = sign * (int64_t)piece.size;
    if (piece.kind == BACKS_POOL)
        accounts[piece.account].backing += (uint64_t)change;
    else if (piece.kind != BACKS_ARRAY)
        record(call, 0, piece, change);
    // It shares ROCr's slabs with the program's blocks, and no allocation in the trace has its address.
    if (piece.is_in_slabs && (piece.key | piece.size) % SLAB_SIZE) {
        piece.kind = GMT_OVERHEAD_PLACEMENT;
        record(call, 0, piece, change);
    }
}

static void charge(const struct call *call, struct piece piece)
{
    if (piece.size && handles_add(&charges, (void *)piece.key, piece.packed))
        book(call, piece, 1);
}

static uint64_t excess_of(const struct account *account)
{
    uint64_t backing = account->backing;
    uint64_t reserved = backing ? pools_reserved(account->device, rocm_same_gpu) : 0;
    return backing > reserved ? backing - reserved : 0;
}

void own_compare_pools(struct call *call)
{
    for (unsigned i = 1; !call->silent && i < COUNT(accounts) && accounts[i].device; i++) {
        struct account *account = &accounts[i];
        uint64_t excess = excess_of(account), orphaned = account->orphaned;
        if (orphaned > excess)
            account->orphaned = orphaned = excess;
        uint64_t surplus = excess - orphaned;
        if (surplus != account->surplus)
            record(call, 0, (struct piece){i, .account = i, .kind = GMT_OVERHEAD_CACHE},
                   (int64_t)(surplus - atomic_exchange(&account->surplus, surplus)));
    }
}

void own_pool_destroyed(struct call *call)
{
    for (struct account *account = accounts + 1; account < accounts + COUNT(accounts); account++) {
        uint64_t excess = excess_of(account), surplus = account->surplus;
        if (excess > surplus)
            account->orphaned = excess - surplus;
    }
    own_compare_pools(call);
}

/** An allocation, or the launch of a graph. */
static bool may_serve_program(const struct call *hip)
{
    unsigned traits = route_of(hip)->hook->traits;
    return (traits & ALLOCATES) || (traits & (MANAGES | ASYNC)) == (MANAGES | ASYNC);
}

/** It is recorded at once, since HIP may not survive it. An allocation records its own failure. */
static void refuse(const struct call *call, int status, struct piece piece)
{
    const struct call *hip = hip_call_of(call);
    if (status != HSA_STATUS_ERROR_OUT_OF_RESOURCES && status != HSA_STATUS_ERROR_INVALID_ALLOCATION)
        return;
    piece.key = 0;
    bool is_expected = hip && hip == expected.call;
    bool is_repeated = is_expected && expected.refused.packed == piece.packed;
    if (!is_repeated && !(hip && (route_of(hip)->hook->traits & ALLOCATES)))
        record(call, STATUS_OUT_OF_MEMORY, piece, (int64_t)piece.size);
    if (is_expected)
        expected.refused = piece;
}

static struct piece piece_of(const struct call *call, uint64_t key, uint64_t size, enum gmt_overhead kind)
{
    return (struct piece){key, .size = size, .account = account_of(call->device), .kind = kind,
                          .is_handle = (call->flags & GMT_FLAG_HANDLE) != 0};
}

static struct piece take_unclaimed(unsigned place)
{
    struct piece piece = unclaimed[place];
    memmove(unclaimed + place, unclaimed + place + 1, (--unclaimed_count - place) * sizeof *unclaimed);
    return piece;
}

/** HIP makes handles only for the program, for its pools and for its graphs. */
static void charge_unclaimed(const struct call *call, struct piece piece)
{
    if (piece.is_handle && piece.account)
        piece.kind = BACKS_POOL;
    charge(call, piece);
}

void own_allocated(struct call *call, int status, uint64_t key, uint64_t size, enum gmt_memory memory)
{
    if (call->silent || !(call->flags & GMT_FLAG_NESTED) || memory == GMT_MEMORY_UNKNOWN)
        return;
    const struct call *hip = hip_call_of(call);
    bool is_expected = hip && hip == expected.call;
    struct piece piece = piece_of(call, key, size, is_expected ? expected.kind : GMT_OVERHEAD_BUFFERS);
    piece.is_in_slabs = piece.account && !piece.is_handle;
    if (status)
        return refuse(call, status, piece);
    if (piece.account == expected.refused.account && size >= expected.refused.size)
        expected.refused.size = 0;
    if (hip && may_serve_program(hip)) {
        if (unclaimed_count == UNCLAIMED_MAX)
            charge_unclaimed(call, take_unclaimed(0));
        unclaimed[unclaimed_count++] = piece;
    } else {
        charge_unclaimed(call, piece);
        if (piece.is_handle)
            own_compare_pools(call);
    }
}

void own_loaded(struct call *call, int status, uint64_t executable, uint64_t size)
{
    if (call->silent || !call->device)
        return;
    struct piece piece = piece_of(call, executable, size, GMT_OVERHEAD_CODE);
    if (status)
        refuse(call, status, piece);
    else
        charge(call, piece);
}

void own_releasing(struct call *call, uint64_t key)
{
    if (call->silent)
        return;
    for (unsigned i = unclaimed_count; i--;)
        if (unclaimed[i].key == key)
            take_unclaimed(i);
    for (struct piece piece = {key, .packed = 0}; (piece.packed = handles_take(&charges, (void *)key));) {
        book(call, piece, -1);
        if (piece.kind == BACKS_POOL && !hip_call_of(call)) // Otherwise the pools are about to be read.
            own_compare_pools(call);
    }
}

void own_expect(const struct call *call, enum gmt_overhead kind)
{
    if (!call->silent)
        expected = (struct expectation){call, kind, .refused.packed = 0};
}

// HIP's status does not tell: a launch says that it has no code, and a graph's says that all is well.
bool own_conclude(struct call *call, int status)
{
    if (call != expected.call)
        return false;
    bool ran_out = expected.refused.size || status == STATUS_OUT_OF_MEMORY;
    if (ran_out && !expected.refused.size && call->device)
        call_overhead(call, status, (struct overhead){.kind = expected.kind});
    expected = (struct expectation){0};
    return ran_out;
}

/** The place of the last unclaimed piece that holds @address or, if that is 0, that could hold the block. */
static int find_unclaimed(uint64_t address, uint64_t size, enum gmt_memory memory)
{
    for (int i = (int)unclaimed_count; i--;) {
        struct piece piece = unclaimed[i];
        if (address ? address - piece.key < piece.size && !piece.is_handle
                    : piece.size >= size && (piece.account != 0) == (memory == GMT_MEMORY_DEVICE))
            return i;
    }
    return -1;
}

static void charge_the_rest(const struct call *call)
{
    while (unclaimed_count)
        charge_unclaimed(call, take_unclaimed(0));
}

int hip_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory)
{
    if (!call->silent && unclaimed_count) {
        bool is_pointer = !(call->flags & (GMT_FLAG_ARRAY | GMT_FLAG_HANDLE));
        int place = address ? find_unclaimed(is_pointer ? address : 0, size, memory) : -1;
        struct piece piece = place >= 0 ? take_unclaimed((unsigned)place) : (struct piece){0};
        piece.kind = BACKS_ARRAY;
        if (!is_pointer && piece.is_in_slabs)
            charge(call, piece);
        charge_the_rest(call);
    }
    return call_allocated(call, status, address, size, memory);
}

void own_pool_grew(struct call *call, uint64_t size, enum gmt_memory memory)
{
    if (call->silent)
        return;
    bool has_handle = false; // Then that is how this pool grows, and plain blocks are HIP's own.
    for (unsigned i = 0; i < unclaimed_count; i++)
        has_handle |= unclaimed[i].is_handle && unclaimed[i].account;
    for (int place; !has_handle && (place = find_unclaimed(0, size, memory)) >= 0;) {
        struct piece piece = take_unclaimed((unsigned)place);
        piece.kind = BACKS_POOL;
        if (piece.account)
            charge(call, piece);
        if (size)
            break;
    }
    charge_the_rest(call);
    own_compare_pools(call);
}
