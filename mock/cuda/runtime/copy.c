/*
 * Copies and fills. Where a function takes `const cudaStream_t *stream`, NULL asks for the synchronous form.
 */
#include "mock/cuda/runtime/runtime.h"

static cudaError_t copy(const struct driver *driver, void *to, const void *from, size_t size,
                        cudaMemcpyKind kind, const cudaStream_t *stream)
{
    CUdeviceptr target = as_address(to), source = as_address(from);
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return stream ? driver->cuMemcpyHtoDAsync_v2(target, from, size, *stream)
                      : driver->cuMemcpyHtoD_v2(target, from, size);
    case cudaMemcpyDeviceToHost:
        return stream ? driver->cuMemcpyDtoHAsync_v2(to, source, size, *stream)
                      : driver->cuMemcpyDtoH_v2(to, source, size);
    case cudaMemcpyDeviceToDevice:
        return stream ? driver->cuMemcpyDtoDAsync_v2(target, source, size, *stream)
                      : driver->cuMemcpyDtoD_v2(target, source, size);
    case cudaMemcpyHostToHost:
    case cudaMemcpyDefault:
        return stream ? driver->cuMemcpyAsync(target, source, size, *stream)
                      : driver->cuMemcpy(target, source, size);
    }
    return cudaErrorInvalidMemcpyDirection;
}

static cudaError_t copy_2d(const struct driver *driver, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t width, size_t height, cudaMemcpyKind kind,
                           const cudaStream_t *stream)
{
    if (kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    CUDA_MEMCPY2D box = {.srcMemoryType = source_type(kind),
                         .srcHost = from,
                         .srcDevice = as_address(from),
                         .srcPitch = from_pitch,
                         .dstMemoryType = destination_type(kind),
                         .dstHost = to,
                         .dstDevice = as_address(to),
                         .dstPitch = to_pitch,
                         .WidthInBytes = width,
                         .Height = height};
    return stream ? driver->cuMemcpy2DAsync_v2(&box, *stream) : driver->cuMemcpy2DUnaligned_v2(&box);
}

static cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device, size_t size,
                             const cudaStream_t *stream)
{
    CUcontext to_context, from_context;
    TRY(runtime_primary_context(to_device, &to_context));
    TRY(runtime_primary_context(from_device, &from_context));
    if (stream)
        return legacy_driver.cuMemcpyPeerAsync(as_address(to), to_context, as_address(from), from_context,
                                               size, *stream);
    return legacy_driver.cuMemcpyPeer(as_address(to), to_context, as_address(from), from_context, size);
}

static cudaError_t to_symbol(const struct driver *driver, const void *symbol, const void *from, size_t size,
                             size_t offset, cudaMemcpyKind kind, const cudaStream_t *stream)
{
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost)
        return cudaErrorInvalidMemcpyDirection;
    void *to;
    TRY(symbol_address(symbol, offset, size, &to));
    return copy(driver, to, from, size, kind, stream);
}

static cudaError_t from_symbol(const struct driver *driver, void *to, const void *symbol, size_t size,
                               size_t offset, cudaMemcpyKind kind, const cudaStream_t *stream)
{
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice)
        return cudaErrorInvalidMemcpyDirection;
    void *from;
    TRY(symbol_address(symbol, offset, size, &from));
    return copy(driver, to, from, size, kind, stream);
}

static cudaError_t fill_rows(const struct driver *driver, CUdeviceptr to, size_t pitch, int value,
                             size_t width, size_t height, const cudaStream_t *stream)
{
    return stream ? driver->cuMemsetD2D8Async(to, pitch, (unsigned char)value, width, height, *stream)
                  : driver->cuMemsetD2D8_v2(to, pitch, (unsigned char)value, width, height);
}

static cudaError_t fill_box(const struct driver *driver, cudaPitchedPtr to, int value, cudaExtent extent,
                            const cudaStream_t *stream)
{
    size_t rows;
    if ((extent.depth > 1 && extent.height > to.ysize) ||
        __builtin_mul_overflow(extent.height, extent.depth, &rows))
        return cudaErrorInvalidValue;
    if (extent.height == to.ysize || !extent.width || !rows)
        return fill_rows(driver, as_address(to.ptr), to.pitch, value, extent.width, rows, stream);
    for (size_t layer = 0; layer < extent.depth; layer++)
        TRY(fill_rows(driver, as_address(to.ptr) + layer * to.ysize * to.pitch, to.pitch, value, extent.width,
                      extent.height, stream));
    return cudaSuccess;
}

TWINS(cudaMemcpy, _ptds, (void *to, const void *from, size_t size, cudaMemcpyKind kind),
      copy(driver, to, from, size, kind, NULL))
TWINS(cudaMemcpyAsync, _ptsz,
      (void *to, const void *from, size_t size, cudaMemcpyKind kind, cudaStream_t stream),
      copy(driver, to, from, size, kind, &stream))
TWINS(cudaMemcpy2D, _ptds,
      (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
       cudaMemcpyKind kind),
      copy_2d(driver, to, to_pitch, from, from_pitch, width, height, kind, NULL))
TWINS(cudaMemcpy2DAsync, _ptsz,
      (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
       cudaMemcpyKind kind, cudaStream_t stream),
      copy_2d(driver, to, to_pitch, from, from_pitch, width, height, kind, &stream))
WITH_CONTEXT(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t size),
             copy_peer(to, to_device, from, from_device, size, NULL))
WITH_CONTEXT(cudaMemcpyPeerAsync,
             (void *to, int to_device, const void *from, int from_device, size_t size, cudaStream_t stream),
             copy_peer(to, to_device, from, from_device, size, &stream))

TWINS(cudaMemcpyToSymbol, _ptds,
      (const void *symbol, const void *from, size_t size, size_t offset, cudaMemcpyKind kind),
      to_symbol(driver, symbol, from, size, offset, kind, NULL))
TWINS(cudaMemcpyToSymbolAsync, _ptsz,
      (const void *symbol, const void *from, size_t size, size_t offset, cudaMemcpyKind kind,
       cudaStream_t stream),
      to_symbol(driver, symbol, from, size, offset, kind, &stream))
TWINS(cudaMemcpyFromSymbol, _ptds,
      (void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind),
      from_symbol(driver, to, symbol, size, offset, kind, NULL))
TWINS(cudaMemcpyFromSymbolAsync, _ptsz,
      (void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind, cudaStream_t stream),
      from_symbol(driver, to, symbol, size, offset, kind, &stream))

TWINS(cudaMemset, _ptds, (void *to, int value, size_t size),
      driver->cuMemsetD8_v2(as_address(to), (unsigned char)value, size))
TWINS(cudaMemsetAsync, _ptsz, (void *to, int value, size_t size, cudaStream_t stream),
      driver->cuMemsetD8Async(as_address(to), (unsigned char)value, size, stream))
TWINS(cudaMemset2D, _ptds, (void *to, size_t pitch, int value, size_t width, size_t height),
      fill_rows(driver, as_address(to), pitch, value, width, height, NULL))
TWINS(cudaMemset2DAsync, _ptsz,
      (void *to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream),
      fill_rows(driver, as_address(to), pitch, value, width, height, &stream))
TWINS(cudaMemset3D, _ptds, (cudaPitchedPtr to, int value, cudaExtent extent),
      fill_box(driver, to, value, extent, NULL))
TWINS(cudaMemset3DAsync, _ptsz, (cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream),
      fill_box(driver, to, value, extent, &stream))

#define HINTS cudaMemcpyAttributes *hints, size_t *hint_starts, size_t hint_count
#if RUNTIME_MAJOR <= 12
TWINS(cudaMemcpyBatchAsync, _ptsz,
      (void **to, void **from, size_t *sizes, size_t count, HINTS, size_t *failed, cudaStream_t stream),
      driver->cuMemcpyBatchAsync((CUdeviceptr *)to, (CUdeviceptr *)from, sizes, count, hints, hint_starts,
                                 hint_count, failed, stream))
TWINS(cudaMemcpy3DBatchAsync, _ptsz,
      (size_t count, cudaMemcpy3DBatchOp *boxes, size_t *failed, unsigned long long flags,
       cudaStream_t stream),
      driver->cuMemcpy3DBatchAsync(count, boxes, failed, flags, stream))
#else
TWINS(cudaMemcpyBatchAsync, _ptsz,
      (void *const *to, const void *const *from, const size_t *sizes, size_t count, HINTS,
       cudaStream_t stream),
      driver->cuMemcpyBatchAsync_v2((CUdeviceptr *)to, (CUdeviceptr *)from, (size_t *)sizes, count, hints,
                                    hint_starts, hint_count, stream))
TWINS(cudaMemcpy3DBatchAsync, _ptsz,
      (size_t count, cudaMemcpy3DBatchOp *boxes, unsigned long long flags, cudaStream_t stream),
      driver->cuMemcpy3DBatchAsync_v2(count, boxes, flags, stream))
#endif
