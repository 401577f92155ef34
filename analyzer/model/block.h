/* A block is a live allocation. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BLOCK_SLOT_COUNT 2 // As many as any one scan needs.

/** Reserved is what the driver handed out, and allocated is what the program uses. They are never added. */
enum view {
    VIEW_ALLOCATED,
    VIEW_RESERVED,
    VIEW_COUNT,
};
#define VIEW_BIT(view) (1u << (view))

static inline const char *view_name(enum view view)
{
    return view == VIEW_RESERVED ? "reserved" : "allocated";
}

/** What query/roles.h keeps of a framework's tensor until it departs. */
struct tensor {
    uint32_t birth;    // How many turns its process had taken.
    uint8_t phase;     // That of its allocation.
    bool is_unknown;   // Nothing is known of its allocation, so it gets no role.
    bool is_claimed;   // The framework has told its role.
    bool has_interior; // A claim was for some address past its first.
};

struct block {
    uint64_t address, size;
    uint64_t time;           // When its allocation took effect.
    uint64_t serial : 36;    // The number of the step that added it, the same in every scan with one filter.
    uint64_t iteration : 28; // That of its allocation, if the filter numbers blocks. Otherwise 0.
    uint64_t owner;
    uint64_t slots[BLOCK_SLOT_COUNT]; // One for each accumulator that asks. They start as 0.
    union {
        uint64_t began;       // When its allocation was called. It matters only with an `owner`.
        struct tensor tensor; // If `is_tensor`.
    };
    uint64_t backing;    // The ledger's own: the address of a block in LAYER_BACKING, or a block's pool.
    const char *call;    // The outermost function that was recorded for its allocation, or NULL.
    const char *label;   // Or NULL. An EVENT_LABEL changes it.
    const char *module;  // A tensor's, or NULL. Like `role`, it may change until the block departs.
    uint32_t region;     // The one that its thread was in when it was allocated.
    uint32_t references; // At least 1.
    uint32_t process, stack, thread;
    int32_t device;
    uint32_t watch;     // Numbers the blocks that were exported or imported, from 1. Otherwise 0.
    uint8_t memory : 4; // enum memory_kind
    uint8_t role : 4;   // enum role
    uint8_t layer;      // enum layer
    uint8_t views;      // The VIEW_BIT()s in which it counts. Consumers never see a block that has none.
    // Its pages can go singly. In LAYER_BACKING, `backing` is then where it was last mapped, or 0.
    bool expandable : 1;
    bool is_private : 1; // A segment of a private pool.
    bool is_held : 1;    // A segment that ledger_tenant() knows more of.
    bool lingers : 1;    // A stream-ordered pool that has been destroyed, and has blocks left.
    bool woken : 1;      // It is back from a sleep, which began the `time` and `serial` anew.
    bool is_tensor : 1;  // It is a framework's, so it may have a role.
    bool excluded : 1;   // The filter's conditions or window leave it out.
};
