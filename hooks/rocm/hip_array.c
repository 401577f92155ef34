/* HIP's arrays. The runtime pads them and does not say by how much, so their sizes are lower bounds. */
#include "hooks/rocm/handles.h"
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static struct handles element_sizes;

struct shape {
    uint64_t element_size;
    hipExtent extent;
    unsigned flags, levels;
};

uint64_t hip_element_size(struct call *call, hipArray_const_t array)
{
    uint64_t size = handles_find(&element_sizes, array);
    if (!size)
        call->flags |= GMT_FLAG_ESTIMATED;
    return size ? size : 1;
}

static void remember_element_size(hipArray_const_t array, uint64_t size)
{
    handles_take(&element_sizes, array);
    if (size)
        handles_add(&element_sizes, array, size);
}

static uint64_t size_of_channels(const hipChannelFormatDesc *bits)
{
    return bits ? ((uint64_t)bits->x + (uint64_t)bits->y + (uint64_t)bits->z + (uint64_t)bits->w) / 8 : 0;
}

static uint64_t size_of_format(hipArray_Format format, uint64_t channels)
{
    return CHANNEL_BITS(HIP_AD_FORMAT_, format) / 8 * channels;
}

static struct shape shape_of(const HIP_ARRAY3D_DESCRIPTOR *array, unsigned levels)
{
    if (!array)
        return (struct shape){0};
    return (struct shape){size_of_format(array->Format, array->NumChannels),
                          {array->Width, array->Height, array->Depth},
                          array->Flags,
                          levels};
}

static uint64_t size_of_shape(struct shape shape)
{
    return array_size(shape.extent.width, shape.extent.height, shape.extent.depth,
                      shape.flags & (hipArrayLayered | hipArrayCubemap), shape.levels,
                      8 * shape.element_size);
}

// hipDeviceReset leaves arrays alone, so they have no owner.
static int created(struct call *call, int status, hipArray_t *array, struct shape shape)
{
    if (!status && array)
        remember_element_size(*array, shape.element_size);
    call->flags |= GMT_FLAG_ARRAY | GMT_FLAG_ESTIMATED;
    return hip_allocated(call, status, RESULT(status, array), size_of_shape(shape), GMT_MEMORY_DEVICE);
}

static int allocate_2d(struct call *call, hipArray_t *array, const hipChannelFormatDesc *channels,
                       size_t width, size_t height, unsigned flags)
{
    int status = REAL(call, hipMallocArray)(array, channels, width, height, flags);
    return created(call, status, array,
                   (struct shape){size_of_channels(channels), {width, height, 1}, flags, 1});
}

static int allocate_3d(struct call *call, hipArray_t *array, const hipChannelFormatDesc *channels,
                       hipExtent extent, unsigned flags)
{
    int status = REAL(call, hipMalloc3DArray)(array, channels, extent, flags);
    return created(call, status, array, (struct shape){size_of_channels(channels), extent, flags, 1});
}

static int allocate_levels(struct call *call, hipMipmappedArray_t *array,
                           const hipChannelFormatDesc *channels, hipExtent extent, unsigned levels,
                           unsigned flags)
{
    int status = REAL(call, hipMallocMipmappedArray)(array, channels, extent, levels, flags);
    return created(call, status, array, (struct shape){size_of_channels(channels), extent, flags, levels});
}

static int create_2d(struct call *call, hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *wanted)
{
    int status = REAL(call, hipArrayCreate)(array, wanted);
    struct shape shape = {0};
    if (wanted)
        shape = (struct shape){
            size_of_format(wanted->Format, wanted->NumChannels), {wanted->Width, wanted->Height, 1}, 0, 1};
    return created(call, status, array, shape);
}

static int create_3d(struct call *call, hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *wanted)
{
    int status = REAL(call, hipArray3DCreate)(array, wanted);
    return created(call, status, array, shape_of(wanted, 1));
}

static int create_levels(struct call *call, hipMipmappedArray_t *array, HIP_ARRAY3D_DESCRIPTOR *wanted,
                         unsigned levels)
{
    int status = REAL(call, hipMipmappedArrayCreate)(array, wanted, levels);
    return created(call, status, array, shape_of(wanted, levels));
}

static int get_level(struct call *call, hipArray_t *array, hipMipmappedArray_const_t levels, unsigned level)
{
    int status = REAL(call, hipGetMipmappedArrayLevel)(array, levels, level);
    if (!status && array)
        remember_element_size(*array, handles_find(&element_sizes, levels));
    return status;
}

static int free_array(struct call *call, hipArray_t array)
{
    uint64_t element_size = handles_take(&element_sizes, array);
    call->flags |= GMT_FLAG_ARRAY;
    call_freeing(call, (uintptr_t)array);
    int status = REAL(call, hipFreeArray)(array);
    if (status)
        remember_element_size(array, element_size);
    return status;
}

HIP_ARRAY_HOOKS(DEFINE_HOOK)
