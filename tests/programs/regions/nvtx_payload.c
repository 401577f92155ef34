/* Ranges that begin or end with a payload. Compiling this also holds our declarations to the real header. */
#include <nvtx3/nvToolsExtPayload.h>

#include "hold.h"
#include "hooks/regions/nvtx_types.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs);
#define CHECK_SLOT(name, slot, function) SAME(slot, NVTX3EXT_CBID_nvtx##name)

NVTX_PAYLOAD_SLOTS(CHECK_SLOT)
SAME(NVTX_EXTENSION_PAYLOAD, NVTX_EXT_PAYLOAD_MODULEID)
SAME(NVTX_PAYLOAD_GENERATION, NVTX_EXT_PAYLOAD_COMPATID >> 8)
SAME(offsetof(struct nvtx_extension, id), offsetof(nvtxExtModuleInfo_t, moduleId))
SAME(offsetof(struct nvtx_extension, compatibility), offsetof(nvtxExtModuleInfo_t, compatId))
SAME(offsetof(struct nvtx_extension, segments), offsetof(nvtxExtModuleInfo_t, segments))
SAME(offsetof(struct nvtx_segment, slots), offsetof(nvtxExtModuleSegment_t, functionSlots))

int main(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    const nvtxEventAttributes_t named = {.version = NVTX_VERSION,
                                         .size = sizeof named,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = "named"};
    const nvtxPayloadData_t payload = {NVTX_TYPE_PAYLOAD_SCHEMA_RAW, sizeof named, &named};

    nvtxDomainRangePushEx(domain, &named);
    hold(1);
    nvtxRangePushPayload(domain, &payload, 1);
    hold(2);
    nvtxDomainRangePop(domain);
    hold(3);
    nvtxRangePopPayload(domain, &payload, 1);
    hold(4);

    nvtxRangeId_t outer = nvtxDomainRangeStartEx(domain, &named);
    nvtxRangeId_t inner = nvtxRangeStartPayload(domain, &payload, 1);
    hold(5);
    nvtxRangeEndPayload(domain, outer, &payload, 1);
    hold(6);
    nvtxDomainRangeEnd(domain, inner);
    hold(7);
}
