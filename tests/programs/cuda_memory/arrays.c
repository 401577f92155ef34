/* NVIDIA's documented rules for arrays, textures, surfaces and tensor maps. */
#include "blocks.h"

static size_t free_bytes(void)
{
    size_t available, total;
    CHECK(cudaMemGetInfo(&available, &total));
    return available;
}

static const struct {
    struct cudaChannelFormatDesc channels;
    CUarray_format format;
    size_t bits_a_texel;
} kinds[] = {
    {{32, 32, 32, 32, cudaChannelFormatKindFloat}, CU_AD_FORMAT_FLOAT, 128},
    {{16, 0, 0, 0, cudaChannelFormatKindFloat}, CU_AD_FORMAT_HALF, 16},
    {{16, 16, 0, 0, cudaChannelFormatKindSigned}, CU_AD_FORMAT_SIGNED_INT16, 32},
    {{8, 8, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2}, CU_AD_FORMAT_UNORM_INT8X2, 16},
    {{16, 16, 16, 16, cudaChannelFormatKindSignedNormalized16X4}, CU_AD_FORMAT_SNORM_INT16X4, 64},
    {{10, 10, 10, 2, cudaChannelFormatKindUnsignedNormalized1010102}, CU_AD_FORMAT_UNORM_INT_101010_2, 32},
    {{8, 8, 8, 8, cudaChannelFormatKindUnsignedBlockCompressed1}, CU_AD_FORMAT_BC1_UNORM, 4},
    {{16, 16, 16, 0, cudaChannelFormatKindSignedBlockCompressed6H}, CU_AD_FORMAT_BC6H_SF16, 8},
};

static void formats(void)
{
    cudaArray_t array;
    struct cudaChannelFormatDesc channels;
    for (size_t index = 0; index < COUNT(kinds); index++) {
        struct cudaExtent extent;
        CUDA_ARRAY_DESCRIPTOR shape;
        CHECK(cudaMallocArray(&array, &kinds[index].channels, 64, 32, 0));
        CHECK(cudaArrayGetInfo(&channels, &extent, NULL, array));
        CHECK(cuArrayGetDescriptor(&shape, (CUarray)array));
        REQUIRE(memcmp(&channels, &kinds[index].channels, sizeof channels) == 0 &&
                shape.Format == kinds[index].format);
        REQUIRE(extent.width == 64 && extent.height == 32 && extent.depth == 0);
    }
    channels = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindNV12);
    CHECK_STATUS(cudaMallocArray(&array, &channels, 64, 32, 0), cudaErrorInvalidValue);
    channels.f = cudaChannelFormatKindUnsigned;
    CHECK_STATUS(cudaMallocArray(&array, &channels, 64, 32, 0), cudaErrorInvalidChannelDescriptor);
}

static cudaArray_t new_video_frame(void)
{
    CUarray array;
    const unsigned flags = CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
    CHECK(cuArray3DCreate(&array, &(CUDA_ARRAY3D_DESCRIPTOR){64, 32, 0, CU_AD_FORMAT_NV12, 3, flags}));
    return (cudaArray_t)array;
}

/** Only the plain mock counts exact bytes. */
static void exact_sizes(void)
{
    size_t before;
    for (size_t index = 0; index < COUNT(kinds); index++) {
        before = free_bytes();
        CHECK(cudaMallocArray(&(cudaArray_t){0}, &kinds[index].channels, 64, 32, 0));
        REQUIRE(before - free_bytes() == kinds[index].bits_a_texel * 64 * 32 / 8);
    }
    before = free_bytes();
    new_video_frame();
    REQUIRE(before - free_bytes() == 12 * 64 * 32 / 8);
}

static void planes(void)
{
    cudaArray_t frame = new_video_frame(), chroma;
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent;
    CHECK(cudaArrayGetPlane(&chroma, frame, 1));
    CHECK(cudaArrayGetInfo(&channels, &extent, NULL, chroma));
    REQUIRE(extent.width == 32 && extent.height == 16 && channels.y == 8 && channels.z == 0);
    CHECK_STATUS(cudaArrayGetPlane(&chroma, frame, 2), cudaErrorInvalidValue);
}

static void shapes(void)
{
    cudaArray_t array;
    cudaMipmappedArray_t mipmap;
    struct cudaExtent extent;
    CHECK(cudaMallocMipmappedArray(&mipmap, &one_byte, (struct cudaExtent){64, 20, 6}, 3, cudaArrayLayered));
    CHECK(cudaGetMipmappedArrayLevel(&array, mipmap, 2));
    CHECK(cudaArrayGetInfo(NULL, &extent, NULL, array));
    REQUIRE(extent.width == 16 && extent.height == 5 && extent.depth == 6);
    CHECK_STATUS(cudaGetMipmappedArrayLevel(&array, mipmap, 3), cudaErrorInvalidValue);
    CHECK_STATUS(cudaMalloc3DArray(&array, &one_byte, (struct cudaExtent){8, 8, 5}, cudaArrayCubemap),
                 cudaErrorInvalidValue);

    struct cudaArrayMemoryRequirements needs;
    CHECK_STATUS(cudaMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0), cudaErrorInvalidValue);
    size_t before = free_bytes();
    CHECK(cudaMallocArray(&array, &one_byte, 1000, 1000, cudaArrayDeferredMapping));
    CHECK(cudaArrayGetMemoryRequirements(&needs, array, 0));
    REQUIRE(free_bytes() == before && needs.size >= 1000000 && needs.size % needs.alignment == 0);
}

static void copies_run_on_to_the_next_row(void)
{
    cudaArray_t narrow, wide;
    char seen[17] = "";
    CHECK(cudaMallocArray(&narrow, &one_byte, 4, 4, 0));
    CHECK(cudaMallocArray(&wide, &one_byte, 8, 2, 0));
    CHECK(cudaMemcpyToArray(narrow, 0, 0, "................", 16, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToArray(narrow, 3, 0, "abcdefghijk", 11, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy2DFromArray(seen, 2, narrow, 2, 0, 2, 4, cudaMemcpyDeviceToHost));
    REQUIRE(strcmp(seen, ".adehi..") == 0);
    CHECK(cudaMemcpyArrayToArray(wide, 1, 0, narrow, 2, 0, 14, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpyFromArray(seen, wide, 1, 0, 14, cudaMemcpyDeviceToHost));
    REQUIRE(strcmp(seen, ".abcdefghijk..") == 0);
    CHECK_STATUS(cudaMemcpyFromArray(seen, wide, 1, 0, 16, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
}

static const struct cudaTextureDesc sampling = {.addressMode = {cudaAddressModeMirror, cudaAddressModeBorder},
                                                .filterMode = cudaFilterModeLinear,
                                                .readMode = cudaReadModeNormalizedFloat,
                                                .borderColor = {1, 2, 3, 4},
                                                .normalizedCoords = 1,
                                                .maxMipmapLevelClamp = 5};

/** An H100 gives at least one of these fields back changed. */
static void sampling_is_kept(void)
{
    struct cudaResourceDesc rows = {cudaResourceTypePitch2D,
                                    .res.pitch2D = {device_block(2048), one_byte, 100, 4, 512}};
    struct cudaTextureDesc kept;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &rows, &sampling, NULL));
    CHECK(cudaGetTextureObjectTextureDesc(&kept, texture));
    REQUIRE(kept.addressMode[1] == cudaAddressModeBorder && kept.readMode == sampling.readMode &&
            kept.borderColor[3] == 4 && kept.normalizedCoords && !kept.sRGB && kept.maxMipmapLevelClamp == 5);
}

static void objects(void)
{
    struct cudaResourceDesc rows = {cudaResourceTypePitch2D,
                                    .res.pitch2D = {device_block(2048), one_byte, 100, 4, 512}},
                            found;
    cudaTextureObject_t texture;
    CUDA_TEXTURE_DESC for_driver;
    CHECK(cudaCreateTextureObject(&texture, &rows, &sampling, NULL));
    CHECK(cudaGetTextureObjectResourceDesc(&found, texture));
    CHECK(cuTexObjectGetTextureDesc(&for_driver, texture));
    REQUIRE(for_driver.flags == CU_TRSF_NORMALIZED_COORDINATES);
    REQUIRE(found.res.pitch2D.devPtr == rows.res.pitch2D.devPtr && found.res.pitch2D.desc.x == 8 &&
            found.res.pitch2D.height == 4 && found.res.pitch2D.pitchInBytes == 512);
    CHECK(cudaGetTextureObjectResourceViewDesc(&(struct cudaResourceViewDesc){0}, texture));
    CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaDestroyTextureObject(texture)); // The driver lets a second one pass.

    struct cudaResourceDesc too_long = {cudaResourceTypeLinear,
                                        .res.linear = {device_block(2048), one_byte, 4096}};
    CHECK(cudaCreateTextureObject(&texture, &too_long, &(struct cudaTextureDesc){0}, NULL));
    CHECK(cudaDestroyTextureObject(texture));

    cudaSurfaceObject_t surface;
    CHECK_STATUS(cudaCreateSurfaceObject(&surface, &rows), cudaErrorInvalidValue);
    rows.res.pitch2D.pitchInBytes = 101;
    CHECK_STATUS(cudaCreateTextureObject(&texture, &rows, &sampling, NULL), cudaErrorInvalidValue);

    struct cudaResourceDesc array = {.resType = cudaResourceTypeArray};
    CHECK(cudaMallocArray(&array.res.array.array, &one_byte, 8, 8, cudaArraySurfaceLoadStore));
    CHECK(cudaCreateSurfaceObject(&surface, &array));
    CHECK(cudaGetSurfaceObjectResourceDesc(&found, surface));
    REQUIRE(found.resType == cudaResourceTypeArray && found.res.array.array == array.res.array.array);
    CHECK(cudaDestroySurfaceObject(surface));
}

static void references(void)
{
    CUtexref texture;
    CUarray array, bound;
    CUarray_format format;
    CUdeviceptr block = ADDRESS(device_block(BYTES)), start;
    size_t offset;
    int channels;
    CHECK(cuTexRefCreate(&texture));
    CHECK_STATUS(cuTexRefGetArray(&bound, texture), CUDA_ERROR_INVALID_VALUE);
    CHECK(cuArrayCreate(&array, &(CUDA_ARRAY_DESCRIPTOR){8, 8, CU_AD_FORMAT_HALF, 2}));
    CHECK(cuTexRefSetArray(texture, array, CU_TRSA_OVERRIDE_FORMAT));
    CHECK(cuTexRefGetArray(&bound, texture));
    CHECK(cuTexRefGetFormat(&format, &channels, texture));
    REQUIRE(bound == array && format == CU_AD_FORMAT_HALF && channels == 2);
    CHECK(cuTexRefSetAddress(&offset, texture, block + 8, 100));
    CHECK(cuTexRefGetAddress(&start, texture));
    REQUIRE(offset == 8 && start == block);
    CHECK(cuTexRefDestroy(texture));
}

static CUresult encode(CUtensorMap *map, char *address, cuuint64_t stride, cuuint32_t box)
{
    return cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, address, (cuuint64_t[]){16, 16},
                                  &stride, (cuuint32_t[]){8, box}, (cuuint32_t[]){1, 1}, 0, 0, 0, 0);
}

static void tensor_maps(void)
{
    CUtensorMap map;
    char *block = device_block(BYTES);
    CHECK(encode(&map, block, 64, 256));
    CHECK(cuTensorMapReplaceAddress(&map, block + 16));
    CHECK_STATUS(cuTensorMapReplaceAddress(&map, block + 8), CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(encode(&map, block + 8, 64, 8), CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(encode(&map, block, 72, 8), CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(encode(&map, block, 64, 257), CUDA_ERROR_INVALID_VALUE);
    // One dimension has no stride, and needs the list all the same.
    CHECK_STATUS(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 1, block, (cuuint64_t[]){64},
                                        NULL, (cuuint32_t[]){16}, (cuuint32_t[]){1}, 0, 0, 0, 0),
                 CUDA_ERROR_INVALID_VALUE);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {CASE(formats),     CASE(exact_sizes),
                                              CASE(planes),      CASE(sampling_is_kept),
                                              CASE(shapes),      CASE(copies_run_on_to_the_next_row),
                                              CASE(objects),     CASE(references),
                                              CASE(tensor_maps), {0}};
    return run_on_device(cases, count, words);
}
