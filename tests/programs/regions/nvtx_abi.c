/* Compiling this holds the library's own NVTX declarations to the real header. */
#include <nvtx3/nvToolsExt.h>

#include "hooks/regions/nvtx_types.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs);
#define CHECK_CORE(name, slot, function) SAME(slot, NVTX_CBID_CORE_##name)
#define CHECK_DOMAIN(name, slot, function) SAME(slot, NVTX_CBID_CORE2_##name)

NVTX_CORE_SLOTS(CHECK_CORE)
NVTX_DOMAIN_SLOTS(CHECK_DOMAIN)
SAME(NVTX_TABLE_OF_CALLBACKS, NVTX_ETID_CALLBACKS)
SAME(NVTX_MODULE_CORE, NVTX_CB_MODULE_CORE)
SAME(NVTX_MODULE_DOMAINS, NVTX_CB_MODULE_CORE2)
SAME(NVTX_UNTRACKED, NVTX_NO_PUSH_POP_TRACKING)
SAME(NVTX_NARROW, NVTX_MESSAGE_TYPE_ASCII)
SAME(NVTX_WIDE, NVTX_MESSAGE_TYPE_UNICODE)
SAME(NVTX_REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED)
SAME(sizeof(struct nvtx_attributes), sizeof(nvtxEventAttributes_t))
SAME(offsetof(struct nvtx_attributes, size), offsetof(nvtxEventAttributes_t, size))
SAME(offsetof(struct nvtx_attributes, message_type), offsetof(nvtxEventAttributes_t, messageType))
SAME(offsetof(struct nvtx_attributes, message), offsetof(nvtxEventAttributes_t, message))
SAME(offsetof(struct nvtx_callbacks, get_slots), offsetof(NvtxExportTableCallbacks, GetModuleFunctionTable))
