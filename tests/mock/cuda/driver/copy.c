/* Linear copies and fills. */
#include "tests/mock/cuda/driver/copy.h"

#include <string.h>

static CUresult check_side(const struct copy_side *side, const struct copy *copy)
{
    struct region region;
    if (!memory_find(side->start, &region))
        return side->on_device || !side->start ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;

    unsigned __int128 extent = (unsigned __int128)(copy->depth - 1) * side->layer_pitch +
                               (unsigned __int128)(copy->height - 1) * side->row_pitch + copy->width;
    return extent <= (size_t)(region.start + region.size - side->start) ? CUDA_SUCCESS
                                                                        : CUDA_ERROR_INVALID_VALUE;
}

static char *row_of(const struct copy_side *side, size_t layer, size_t row)
{
    return side->start + layer * side->layer_pitch + row * side->row_pitch;
}

CUresult copy_submit(const struct copy *copy, CUstream stream)
{
    CUcontext context;
    TRY(stream_context(stream, &context));
    if (!copy->width || !copy->height || !copy->depth)
        return CUDA_SUCCESS;
    TRY(check_side(&copy->destination, copy));
    TRY(check_side(&copy->source, copy));

    for (size_t layer = 0; layer < copy->depth; layer++) {
        for (size_t row = 0; row < copy->height; row++)
            memmove(row_of(&copy->destination, layer, row), row_of(&copy->source, layer, row), copy->width);
    }
    return CUDA_SUCCESS;
}

static struct copy_side device(CUdeviceptr address)
{
    return (struct copy_side){.start = as_pointer(address), .on_device = true};
}

static struct copy_side anywhere(CUdeviceptr address)
{
    return (struct copy_side){.start = as_pointer(address)};
}

static struct copy_side host(const void *pointer)
{
    return anywhere(as_address(pointer));
}

static CUresult linear(struct copy_side to, struct copy_side from, size_t size, CUstream stream)
{
    return copy_submit(&(struct copy){to, from, size, 1, 1}, stream);
}

static CUresult peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                     size_t size, CUstream stream)
{
    TRY(context_check(to_context));
    TRY(context_check(from_context));
    return linear(device(to), device(from), size, stream);
}

/** A fill is a copy of @count rows that all come from the one @element. */
static CUresult fill(CUdeviceptr to, const void *element, size_t element_size, size_t count, CUstream stream)
{
    if (to % element_size)
        return CUDA_ERROR_INVALID_VALUE;
    struct copy copy = {device(to), host(element), element_size, count, 1};
    copy.destination.row_pitch = element_size;
    return copy_submit(&copy, stream);
}

TWINS(cuMemcpy, _ptds, (CUdeviceptr to, CUdeviceptr from, size_t size),
      linear(anywhere(to), anywhere(from), size, null_stream))
TWINS(cuMemcpyHtoD_v2, _ptds, (CUdeviceptr to, const void *from, size_t size),
      linear(device(to), host(from), size, null_stream))
TWINS(cuMemcpyDtoH_v2, _ptds, (void *to, CUdeviceptr from, size_t size),
      linear(host(to), device(from), size, null_stream))
TWINS(cuMemcpyDtoD_v2, _ptds, (CUdeviceptr to, CUdeviceptr from, size_t size),
      linear(device(to), device(from), size, null_stream))
TWINS(cuMemcpyPeer, _ptds,
      (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size),
      peer(to, to_context, from, from_context, size, null_stream))

TWINS(cuMemcpyAsync, _ptsz, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
      linear(anywhere(to), anywhere(from), size, OR_NULL_STREAM(stream)))
TWINS(cuMemcpyHtoDAsync_v2, _ptsz, (CUdeviceptr to, const void *from, size_t size, CUstream stream),
      linear(device(to), host(from), size, OR_NULL_STREAM(stream)))
TWINS(cuMemcpyDtoHAsync_v2, _ptsz, (void *to, CUdeviceptr from, size_t size, CUstream stream),
      linear(host(to), device(from), size, OR_NULL_STREAM(stream)))
TWINS(cuMemcpyDtoDAsync_v2, _ptsz, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
      linear(device(to), device(from), size, OR_NULL_STREAM(stream)))
TWINS(cuMemcpyPeerAsync, _ptsz,
      (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
       CUstream stream),
      peer(to, to_context, from, from_context, size, OR_NULL_STREAM(stream)))

TWINS(cuMemsetD8_v2, _ptds, (CUdeviceptr to, unsigned char value, size_t count),
      fill(to, &value, sizeof value, count, null_stream))
TWINS(cuMemsetD32_v2, _ptds, (CUdeviceptr to, unsigned value, size_t count),
      fill(to, &value, sizeof value, count, null_stream))
TWINS(cuMemsetD8Async, _ptsz, (CUdeviceptr to, unsigned char value, size_t count, CUstream stream),
      fill(to, &value, sizeof value, count, OR_NULL_STREAM(stream)))
TWINS(cuMemsetD32Async, _ptsz, (CUdeviceptr to, unsigned value, size_t count, CUstream stream),
      fill(to, &value, sizeof value, count, OR_NULL_STREAM(stream)))
