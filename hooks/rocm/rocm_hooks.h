/* What the HIP and HSA hooks share. */
#pragma once

#include "hooks/abi.h"
#include "hooks/hook.h"
#include "hooks/pools.h"
#include "hooks/rocm/hip_types.h"
#include "hooks/rocm/hsa_types.h"
#include "hooks/rocm/layouts.h"
#include "hooks/rocm/table.h"

ASSERT_ABI(HIP_ABI)
ASSERT_ABI(HIP_5_ABI)
ASSERT_ABI(HSA_ABI)
HIP_HOOKS(DECLARE_HOOK)
HSA_HOOKS(DECLARE_HOOK)
HSA_NEWER_HOOKS(DECLARE_HOOK)
HSA_RUNTIME_HOOKS(DECLARE_HOOK)
HSA_MAPPING_HOOKS(DECLARE_HOOK)
HSA_SIGNAL_HOOKS(DECLARE_HOOK)
HSA_VIRTUAL_HOOKS(DECLARE_HOOK)
HSA_CODE_HOOKS(DECLARE_HOOK)
HSA_UNSEEN_HOOKS(DECLARE_HOOK)
HSA_7_UNSEEN_HOOKS(DECLARE_HOOK)

enum {
    HIP_QUERIES(QUERY_INDEX) HIP_NEWER_QUERIES(QUERY_INDEX) HIP_ORDINAL_QUERIES(QUERY_INDEX)
};
enum {
    HSA_QUERIES(QUERY_INDEX) HSA_VALUE_QUERIES(QUERY_INDEX)
};
HIP_QUERIES(QUERY_TYPE)
HIP_NEWER_QUERIES(QUERY_TYPE)
HIP_ORDINAL_QUERIES(QUERY_TYPE)
HSA_QUERIES(QUERY_TYPE)

extern struct library hip_runtime, hsa_runtime;
extern const struct event_method hip_timing;
extern const struct timing_method hsa_timing;

/** Before the real call, if `recorder_times_copies`: time the copy that will count @done down. */
void hsa_time_copy(struct call *call, hsa_signal_t done);

/** Give @device the UUID whose 16 hex digits are at @digits. Cards that have none give other text. */
void rocm_set_uuid(struct device *device, const char *digits);

/** Whether HIP or HSA has described one GPU as @first and as @second. */
bool rocm_same_gpu(const struct device *first, const struct device *second);

/** Make the GPU that owns @pool the device of @call, and return the kind of memory in the pool. */
enum gmt_memory hsa_note_pool(struct call *call, uint64_t pool);

/** Make @agent the device of @call if it is a GPU, and return which side of a copy it is. */
enum gmt_side hsa_note_agent(struct call *call, hsa_agent_t agent);

/** Whether @agent of the HSA @runtime is the GPU that HIP or HSA described as @device. */
bool hsa_agent_is(const struct instance *runtime, hsa_agent_t agent, const struct device *device);

/** For a device's `measure`. */
bool rocm_measure(const struct device *device, uint64_t *used);

/** Say in the trace, once the runtime answers, if its GPUs can use memory that no call of its hands out. */
void hsa_note_unified_memory(struct instance *runtime);

extern const struct left_out rocm_left_out;

/**
 * Record that @size bytes at @host were pinned in place, and that GPUs reach them at @alias. Returns @status.
 */
int rocm_registered(struct call *call, int status, const void *host, size_t size, const void *alias);

/** Record the end of one registration of @host and of its alias, before the real call. */
void rocm_unregistering(struct call *call, const void *host);

/* HIP. */

#define HIP_RELEASE(major, minor) ((major)*10000000 + (minor)*100000)

/** The runtime that serves @call. NULL, so that every ASK fails, where the call is not to be recorded. */
static inline struct instance *hip_of(const struct call *call)
{
    return call->silent ? NULL : route_of(call)->instance;
}

/** The HIP_RELEASE of the runtime, plus its patch level. 0 if that is unknown. */
static inline int hip_version(const struct call *call)
{
    return hip_of(call) ? hip_of(call)->version : 0;
}

/** ASK about memory. HIP 7 forbids some such questions during a capture, and ruins it if they are asked. */
#define ASK_ABOUT_MEMORY(call, name, ...) \
    ASK_RELAXED(hip_of(call), hipThreadExchangeStreamCaptureMode, name, __VA_ARGS__)

/** Whether an error outlasts the calls that succeed after it, as it does from HIP 7 on. */
static inline bool hip_keeps_errors(const struct instance *runtime)
{
    return runtime && runtime->version >= HIP_RELEASE(7, 0);
}

/** Whether a query that succeeds would leave the thread's last error as it is. */
bool hip_may_ask(const struct call *call);

/**
 * Whether the thread has no last error. Then a query that fails can be undone with hip_forget_error.
 * For before the real call, or after it has succeeded.
 */
bool hip_has_no_error(const struct call *call);
void hip_forget_error(const struct call *call);

/** The GPU with this @ordinal, or NULL. */
struct device *hip_device(const struct call *call, int ordinal);

/** The GPU of the HIP @runtime that HSA has described as @seen. Each of the three may be NULL. */
struct device *hip_device_like(const struct instance *runtime, const struct device *seen);

/** The GPU of the call's stream. */
struct device *hip_stream_device(const struct call *call);

/** Make the GPU at @location the call's own, and return the kind of memory that is there. */
enum gmt_memory hip_note_location(struct call *call, hipMemLocation location);

/** Make the call's allocation of @memory die with its GPU, if hipDeviceReset would free it. */
void hip_note_owner(struct call *call, enum gmt_memory memory);

struct capture_progress {
    bool is_capturing;
    hipGraph_t graph;
    hipGraphNode_t last; // The node that the stream's next one will follow, if there is one.
};

/** Of the call's stream. It is a query. */
struct capture_progress hip_capture_progress(const struct call *call);

/** call_set_stream, for a copy: it also notes how far the stream's capture has come. */
void hip_set_copy_stream(struct call *call, hipStream_t stream);

/** Flag the call, which ended with @status, if it only added a node to a graph. */
void hip_note_capture(struct call *call, int status);

/** For the HSA hooks: @call has made or imported @handle, which is 0 if that failed; or @handle is about to
 * go. */
void hip_saw_handle_made(const struct call *call, uint64_t handle, enum gmt_memory memory);
void hip_saw_handle_ending(uint64_t handle);

/** call_copied, for HIP. */
int hip_copied(struct call *call, int status, const void *from, const void *to, uint64_t size,
               unsigned sides);

/**
 * Record what each stream-ordered pool reserves, where that has changed. For after a real call. Returns
 * @status.
 */
int hip_look_at_pools(struct call *call, int status);

/**
 * The bytes in an element of @array. If we never saw it made, that is 1 and the call's size is an estimate.
 */
uint64_t hip_element_size(struct call *call, hipArray_const_t array);
