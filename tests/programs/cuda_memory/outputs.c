/* A call that succeeds sets every byte of its outputs. */
#include "blocks.h"

enum {
    LARGEST_OUTPUT = 256
};

/** Make @call on two different poisons. A byte of @output that keeps both was not set. */
#define SETS(output, call)                                                                           \
    do {                                                                                             \
        unsigned char before[LARGEST_OUTPUT];                                                        \
        const unsigned char *bytes = (const void *)&(output);                                        \
        size_t output_size = sizeof(__typeof__(output));                                             \
        memset(&(output), 0x55, output_size);                                                        \
        CHECK(call);                                                                                 \
        memcpy(before, bytes, output_size);                                                          \
        memset(&(output), 0xaa, output_size);                                                        \
        CHECK(call);                                                                                 \
        require(!keeps_poison(before, bytes, output_size), "that " #call " sets " #output, __FILE__, \
                __LINE__);                                                                           \
    } while (0)

static bool keeps_poison(const unsigned char *first, const unsigned char *second, size_t size)
{
    for (size_t index = 0; index < size; index++)
        if (first[index] == 0x55 && second[index] == 0xaa)
            return true;
    return false;
}

static void allocations(void)
{
    void *pointer, *pinned;
    size_t size, total;
    unsigned flags;
    struct cudaPitchedPtr box;
    cudaIpcMemHandle_t handle;
    for (size_t wanted = 0; wanted <= BYTES; wanted += BYTES) {
        SETS(pointer, cudaMallocManaged(&pointer, wanted, cudaMemAttachGlobal));
        SETS(pointer, cudaMallocAsync(&pointer, wanted, NULL));
        SETS(pinned, cudaMallocHost(&pinned, wanted));
        SETS(size, cudaMallocPitch(&pointer, &size, wanted, 2));
        SETS(box, cudaMalloc3D(&box, (struct cudaExtent){wanted, 2, 2}));
        SETS(pointer, cudaMalloc(&pointer, wanted));
    }
    SETS(handle, cudaIpcGetMemHandle(&handle, pointer));
    SETS(size, cuMemGetAddressRange(NULL, &size, ADDRESS(pointer)));
    SETS(size, cudaMemGetInfo(&size, &total));
    SETS(flags, cudaHostGetFlags(&flags, pinned));
    SETS(pointer, cudaHostGetDevicePointer(&pointer, pinned, 0));
}

static void attributes(void)
{
    char *mapped = reserve(2 * MIB), *managed = managed_block(BYTES);
    map_new(mapped, 2 * MIB);
    char *pointers[] = {device_block(BYTES), managed, mapped, (char *)&mapped};
    const unsigned wide = 1 << CU_POINTER_ATTRIBUTE_CONTEXT | 1 << CU_POINTER_ATTRIBUTE_DEVICE_POINTER |
                          1 << CU_POINTER_ATTRIBUTE_HOST_POINTER | 1 << CU_POINTER_ATTRIBUTE_BUFFER_ID |
                          1 << CU_POINTER_ATTRIBUTE_RANGE_START_ADDR | 1 << CU_POINTER_ATTRIBUTE_RANGE_SIZE |
                          1 << CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE | 1 << CU_POINTER_ATTRIBUTE_MAPPING_SIZE |
                          1 << CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR |
                          1 << CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID;
    uint64_t eight;
    int four, list[5];
    for (size_t index = 0; index < COUNT(pointers); index++) {
        for (CUpointer_attribute name = 1; name <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE; name++) {
            bool is_range =
                name == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR || name == CU_POINTER_ATTRIBUTE_RANGE_SIZE;
            if (is_range && pointers[index] == (char *)&mapped) // Pageable memory is in no range.
                continue;
            // A card refuses some of them for managed or mapped memory.
            bool may_refuse = pointers[index] == managed || pointers[index] == mapped;
            if (may_refuse && name != CU_POINTER_ATTRIBUTE_P2P_TOKENS &&
                cuPointerGetAttributes(1, &name, (void *[]){&eight}, ADDRESS(pointers[index])) ==
                    CUDA_ERROR_INVALID_VALUE)
                continue;
            if (wide >> name & 1)
                SETS(eight, cuPointerGetAttributes(1, &name, (void *[]){&eight}, ADDRESS(pointers[index])));
            else if (name != CU_POINTER_ATTRIBUTE_P2P_TOKENS)
                SETS(four, cuPointerGetAttributes(1, &name, (void *[]){&four}, ADDRESS(pointers[index])));
        }
    }
    for (enum cudaMemRangeAttribute name = 1; name <= cudaMemRangeAttributeLastPrefetchLocationId; name++)
        SETS(four,
             cudaMemRangeGetAttributes((void *[]){&four}, (size_t[]){sizeof four}, &name, 1, managed, BYTES));
    SETS(list, cudaMemRangeGetAttribute(list, sizeof list, cudaMemRangeAttributeAccessedBy, managed, BYTES));
}

static void pools_and_handles(void)
{
    struct cudaMemLocation place = {cudaMemLocationTypeDevice, 0}, nowhere = {cudaMemLocationTypeNone, 0};
    cudaMemPool_t pool;
    enum cudaMemAccessFlags access;
    unsigned long long eight;
    int four;
    SETS(pool, cudaMemGetDefaultMemPool(&pool, &nowhere, cudaMemAllocationTypeManaged));
    SETS(pool, cudaMemGetMemPool(&pool, &place, cudaMemAllocationTypePinned));
    SETS(access, cudaMemPoolGetAccess(&access, pool, &place));
    for (enum cudaMemPoolAttr name = 1; name < cudaMemPoolAttrReleaseThreshold; name++)
        SETS(four, cudaMemPoolGetAttribute(pool, name, &four));
    for (enum cudaMemPoolAttr name = cudaMemPoolAttrReleaseThreshold; name <= cudaMemPoolAttrUsedMemHigh;
         name++)
        SETS(eight, cudaMemPoolGetAttribute(pool, name, &eight));

    char *mapped = reserve(2 * MIB);
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp properties;
    size_t size;
    map_new(mapped, 2 * MIB);
    SETS(size, cuMemGetAllocationGranularity(&size, &on_device, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
    SETS(handle, cuMemRetainAllocationHandle(&handle, mapped));
    SETS(properties, cuMemGetAllocationPropertiesFromHandle(&properties, handle));
    SETS(eight, cuMemGetAccess(&eight, &on_device.location, ADDRESS(mapped)));
}

static void arrays(void)
{
    cudaArray_t array;
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent;
    struct cudaArrayMemoryRequirements needs;
    unsigned flags;
    size_t width;
    SETS(array, cudaMallocArray(&array, &one_byte, 8, 8, cudaArrayDeferredMapping));
    SETS(needs, cudaArrayGetMemoryRequirements(&needs, array, 0));
    SETS(channels, cudaGetChannelDesc(&channels, array));
    SETS(extent, cudaArrayGetInfo(NULL, &extent, NULL, array));
    SETS(flags, cudaArrayGetInfo(NULL, NULL, &flags, array));
    SETS(width, cudaDeviceGetTexture1DLinearMaxWidth(&width, &one_byte, 0));

    CHECK(cudaMallocArray(&array, &one_byte, 8, 8, 0));
    struct cudaResourceDesc resource = {cudaResourceTypeArray, .res.array = {array}}, found;
    struct cudaTextureDesc sampling = {0};
    struct cudaResourceViewDesc view = {.format = cudaResViewFormatUnsignedChar1, .width = 8, .height = 8};
    cudaTextureObject_t texture;
    CUDA_TEXTURE_DESC driver_sampling;
    CUDA_RESOURCE_DESC driver_resource;
    SETS(texture, cudaCreateTextureObject(&texture, &resource, &sampling, &view));
    SETS(sampling, cudaGetTextureObjectTextureDesc(&sampling, texture));
    SETS(view.lastLayer, cudaGetTextureObjectResourceViewDesc(&view, texture));
    SETS(found.res.pitch2D, cudaGetTextureObjectResourceDesc(&found, texture));
    SETS(found.flags, cudaGetTextureObjectResourceDesc(&found, texture));
    SETS(driver_sampling.addressMode, cuTexObjectGetTextureDesc(&driver_sampling, texture));
    SETS(driver_resource.res, cuTexObjectGetResourceDesc(&driver_resource, texture));

    CUtensorMap map;
    SETS(map,
         cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 1, device_block(64), (cuuint64_t[]){64},
                                (cuuint64_t[]){64}, (cuuint32_t[]){16}, (cuuint32_t[]){1}, 0, 0, 0, 0));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(allocations), CASE(attributes), CASE(pools_and_handles), CASE(arrays), {0}};
    return run_on_device(cases, count, words);
}
