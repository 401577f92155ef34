/* Copies of arrays, rectangles and boxes. An array's address is its handle, and padding is not counted. */
#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

static int host_to_array(struct call *call, CUarray to, size_t offset, const void *from, size_t size)
{
    int status = REAL(call, cuMemcpyHtoA_v2)(to, offset, from, size);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, HOST_TO_DEVICE);
}

static int array_to_host(struct call *call, void *to, CUarray from, size_t offset, size_t size)
{
    int status = REAL(call, cuMemcpyAtoH_v2)(to, from, offset, size);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, DEVICE_TO_HOST);
}

static int device_to_array(struct call *call, CUarray to, size_t offset, CUdeviceptr from, size_t size)
{
    int status = REAL(call, cuMemcpyDtoA_v2)(to, offset, from, size);
    return call_copied(call, status, from, (uintptr_t)to, size, DEVICE_TO_DEVICE);
}

static int array_to_device(struct call *call, CUdeviceptr to, CUarray from, size_t offset, size_t size)
{
    int status = REAL(call, cuMemcpyAtoD_v2)(to, from, offset, size);
    return call_copied(call, status, (uintptr_t)from, to, size, DEVICE_TO_DEVICE);
}

static int array_to_array(struct call *call, CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                          size_t size)
{
    int status = REAL(call, cuMemcpyAtoA_v2)(to, to_offset, from, from_offset, size);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, DEVICE_TO_DEVICE);
}

static int host_to_array_async(struct call *call, CUarray to, size_t offset, const void *from, size_t size,
                               CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemcpyHtoAAsync_v2)(to, offset, from, size, stream);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, HOST_TO_DEVICE);
}

static int array_to_host_async(struct call *call, void *to, CUarray from, size_t offset, size_t size,
                               CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemcpyAtoHAsync_v2)(to, from, offset, size, stream);
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, DEVICE_TO_HOST);
}

struct place {
    uint64_t address; // Of the first byte that is copied.
    enum gmt_side side;
};

static struct place place_of(unsigned type, const void *host, CUdeviceptr device, CUarray array,
                             uint64_t offset)
{
    if (type == CU_MEMORYTYPE_ARRAY)
        return (struct place){(uintptr_t)array, GMT_SIDE_DEVICE};
    if (type == CU_MEMORYTYPE_HOST)
        return (struct place){(uintptr_t)host + offset, GMT_SIDE_HOST};
    return (struct place){device + offset, type == CU_MEMORYTYPE_DEVICE ? GMT_SIDE_DEVICE : GMT_SIDE_UNKNOWN};
}

#define PLACE(box, side, rows_before)                                                             \
    place_of((box)->side##MemoryType, (box)->side##Host, (box)->side##Device, (box)->side##Array, \
             ((rows_before) + (box)->side##Y) * (box)->side##Pitch + (box)->side##XInBytes)

static int copied(struct call *call, int status, struct place from, struct place to, uint64_t size)
{
    return call_copied(call, status, from.address, to.address, size, GMT_SIDES(from.side, to.side));
}

static int copied_2d(struct call *call, int status, const CUDA_MEMCPY2D *box)
{
    if (!was_read(status, box))
        return call_copied(call, status, 0, 0, 0, 0);
    return copied(call, status, PLACE(box, src, 0), PLACE(box, dst, 0),
                  box_size(box->WidthInBytes, box->Height, 1));
}

static int copied_3d(struct call *call, int status, const CUDA_MEMCPY3D *box)
{
    if (!was_read(status, box))
        return call_copied(call, status, 0, 0, 0, 0);
    return copied(call, status, PLACE(box, src, box->srcZ * box->srcHeight),
                  PLACE(box, dst, box->dstZ * box->dstHeight),
                  box_size(box->WidthInBytes, box->Height, box->Depth));
}

static int copy_2d(struct call *call, const CUDA_MEMCPY2D *box)
{
    return copied_2d(call, REAL(call, cuMemcpy2D_v2)(box), box);
}

static int copy_2d_async(struct call *call, const CUDA_MEMCPY2D *box, CUstream stream)
{
    cuda_use_stream(call, stream);
    return copied_2d(call, REAL(call, cuMemcpy2DAsync_v2)(box, stream), box);
}

static int copy_3d(struct call *call, const CUDA_MEMCPY3D *box)
{
    return copied_3d(call, REAL(call, cuMemcpy3D_v2)(box), box);
}

static int copy_3d_async(struct call *call, const CUDA_MEMCPY3D *box, CUstream stream)
{
    cuda_use_stream(call, stream);
    return copied_3d(call, REAL(call, cuMemcpy3DAsync_v2)(box, stream), box);
}

CUDA_DRIVER_SHAPED_COPY_HOOKS(DEFINE_HOOK)
