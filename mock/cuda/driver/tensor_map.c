/* Tensor maps. Only a kernel would read one, so a map is checked against the documented limits and keeps
 * little. */
#include "mock/cuda/driver/driver.h"

enum {
    MAP_ALIGNMENT = 64,
    MAX_RANK = 5,
    MIN_IMAGE_RANK = 3, // also of an interleaved tensor
    MAX_BOX = 256,
    MAX_PIXELS = 1024,
    MAX_STEP = 8,
    SIZE_BITS = 32,
    STRIDE_BITS = 40,
};

#define TENSOR                                                                                       \
    CUtensorMap *map, CUtensorMapDataType type, uint32_t rank, void *address, const uint64_t *sizes, \
        const uint64_t *strides
#define LAYOUT const uint32_t *steps, CUtensorMapInterleave interleave
#define LOADING \
    CUtensorMapSwizzle swizzle, UNUSED CUtensorMapL2promotion promotion, UNUSED CUtensorMapFloatOOBfill fill

static CUresult encode(TENSOR, LAYOUT, CUtensorMapSwizzle swizzle)
{
    TRY(driver_check_initialized());
    unsigned alignment = interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
    if (!map || (uintptr_t)map % MAP_ALIGNMENT || type > CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B || !rank ||
        rank > MAX_RANK || (interleave && rank < MIN_IMAGE_RANK) || (uintptr_t)address % alignment ||
        !sizes || !strides || !steps || interleave > CU_TENSOR_MAP_INTERLEAVE_32B ||
        swizzle > CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B)
        return CUDA_ERROR_INVALID_VALUE;
    for (uint32_t axis = 0; axis < rank; axis++) {
        if (!sizes[axis] || (sizes[axis] - 1) >> SIZE_BITS || !steps[axis] || steps[axis] > MAX_STEP ||
            (axis && (strides[axis - 1] % alignment || strides[axis - 1] >> STRIDE_BITS)))
            return CUDA_ERROR_INVALID_VALUE;
    }
    *map = (CUtensorMap){.address = as_address(address), .alignment = alignment};
    return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeTiled(TENSOR, const uint32_t *box, LAYOUT, LOADING)
{
    for (uint32_t axis = 0; axis < rank && axis < MAX_RANK; axis++)
        if (!box || !box[axis] || box[axis] > MAX_BOX)
            return CUDA_ERROR_INVALID_VALUE;
    return encode(map, type, rank, address, sizes, strides, steps, interleave, swizzle);
}

static bool is_image(uint32_t rank, uint32_t channels, uint32_t pixels)
{
    return rank >= MIN_IMAGE_RANK && channels <= MAX_BOX && pixels <= MAX_PIXELS;
}

CUresult cuTensorMapEncodeIm2col(TENSOR, const int *lower, const int *upper, uint32_t channels,
                                 uint32_t pixels, LAYOUT, LOADING)
{
    if (!lower || !upper || !is_image(rank, channels, pixels))
        return CUDA_ERROR_INVALID_VALUE;
    return encode(map, type, rank, address, sizes, strides, steps, interleave, swizzle);
}

CUresult cuTensorMapEncodeIm2colWide(TENSOR, int lower, int upper, uint32_t channels, uint32_t pixels, LAYOUT,
                                     UNUSED CUtensorMapIm2ColWideMode mode, LOADING)
{
    return cuTensorMapEncodeIm2col(map, type, rank, address, sizes, strides, &lower, &upper, channels, pixels,
                                   steps, interleave, swizzle, promotion, fill);
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address)
{
    TRY(driver_check_initialized());
    if (!map || !map->alignment || (uintptr_t)address % map->alignment)
        return CUDA_ERROR_INVALID_VALUE;
    map->address = as_address(address);
    return CUDA_SUCCESS;
}
