/*
 * What we use of NVTX's interface for tools. tests/programs/regions/nvtx_abi.c holds it to the real header.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_TABLE_OF_CALLBACKS 1
#define NVTX_MODULE_CORE 1
#define NVTX_MODULE_DOMAINS 5
#define NVTX_UNTRACKED (-2) // What a push or a pop returns with no tool.

enum nvtx_message_type {
    NVTX_NARROW = 1,
    NVTX_WIDE,
    NVTX_REGISTERED,
};

struct nvtx_attributes {
    uint16_t version, size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void (*nvtx_function)(void);

struct nvtx_callbacks {
    size_t size;
    int (*get_slots)(int module, nvtx_function ***slots, unsigned *count);
};

/* An extension has slots of its own. */
#define NVTX_EXTENSION_PAYLOAD 2
#define NVTX_PAYLOAD_GENERATION 1 // The high byte of its `compatibility`.

struct nvtx_segment {
    size_t id, slot_count;
    nvtx_function *slots;
};

struct nvtx_extension {
    uint16_t version, size, id, compatibility;
    size_t segment_count;
    struct nvtx_segment *segments;
};

/* NVTX's name, its slot, and our function. */
// clang-format off
#define NVTX_CORE_SLOTS(X) \
    X(MarkEx, 1, mark) X(MarkA, 2, recorder_mark) X(MarkW, 3, mark_wide) \
    X(RangeStartEx, 4, start) X(RangeStartA, 5, start_narrow) X(RangeStartW, 6, start_wide) X(RangeEnd, 7, end) \
    X(RangePushEx, 8, push) X(RangePushA, 9, push_narrow) X(RangePushW, 10, push_wide) X(RangePop, 11, pop)

#define NVTX_DOMAIN_SLOTS(X) \
    X(DomainMarkEx, 1, mark_in) X(DomainRangeStartEx, 2, start_in) X(DomainRangeEnd, 3, end_in) \
    X(DomainRangePushEx, 4, push_in) X(DomainRangePop, 5, pop_in) \
    X(DomainRegisterStringA, 10, register_narrow) X(DomainRegisterStringW, 11, register_wide) \
    X(DomainCreateA, 12, create_domain) X(DomainCreateW, 13, create_wide_domain)

#define NVTX_PAYLOAD_SLOTS(X) \
    X(RangePushPayload, 3, push_payload) X(RangePopPayload, 4, pop_in) \
    X(RangeStartPayload, 5, start_payload) X(RangeEndPayload, 6, end_in)
// clang-format on
