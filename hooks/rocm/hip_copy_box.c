/* HIP's 2D, 3D and batch copies. The size is what moves, without the padding between rows. */
#include "hooks/boxes.h"
#include "hooks/rocm/hip_nodes.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static struct node_work between(struct box_end from, struct box_end to, uint64_t size)
{
    return linear_copy((const void *)from.address, (const void *)to.address, size,
                       GMT_SIDES(from.side, to.side));
}

static int moved(struct call *call, int status, struct node_work copy)
{
    return hip_copied(call, status, (const void *)copy.source, (const void *)copy.address, copy.size,
                      copy.sides);
}

static int moved_nothing(struct call *call, int status)
{
    return hip_copied(call, status, NULL, NULL, 0, 0);
}

/** Where an array takes part, the width counts its elements. */
static struct node_work extent_copy(struct call *call, struct box_end from, struct box_end to,
                                    hipExtent extent)
{
    const struct box_end *typed = from.is_array ? &from : &to;
    uint64_t element = typed->is_array ? hip_element_size(call, (const void *)typed->address) : 1;
    return between(from, to, box_size(product(extent.width, element), extent.height, extent.depth));
}

static struct box_end runtime_end(hipArray_t array, hipPos corner, hipPitchedPtr memory, enum gmt_side side)
{
    uint64_t offset = box_offset(corner.x, corner.y, corner.z, memory.pitch, memory.ysize);
    return array ? end_in_array(array) : end_in_memory((uintptr_t)memory.ptr + offset, side);
}

#define RUNTIME_END(copy, end, side) runtime_end((copy)->end##Array, (copy)->end##Pos, (copy)->end##Ptr, side)

struct node_work hip_box_copy(struct call *call, const hipMemcpy3DParms *copy)
{
    unsigned sides = sides_of_kind(copy->kind);
    return extent_copy(call, RUNTIME_END(copy, src, GMT_SOURCE_SIDE(sides)),
                       RUNTIME_END(copy, dst, GMT_DESTINATION_SIDE(sides)), copy->extent);
}

static int moved_box(struct call *call, int status, const hipMemcpy3DParms *copy)
{
    return copy ? moved(call, status, hip_box_copy(call, copy)) : moved_nothing(call, status);
}

static int moved_peer_box(struct call *call, int status, const hipMemcpy3DPeerParms *copy)
{
    if (!copy)
        return moved_nothing(call, status);
    return moved(call, status,
                 extent_copy(call, RUNTIME_END(copy, src, GMT_SIDE_DEVICE),
                             RUNTIME_END(copy, dst, GMT_SIDE_DEVICE), copy->extent));
}

static bool is_hip_5(const struct call *call)
{
    return hip_version(call) < HIP_RELEASE(6, 0);
}

/** HIP 6 renumbered hipMemoryType. */
static const struct memory_types types_before_6 = {0, 1, 2}, types_since_6 = {1, 2, 10};

static int moved_driver_rows(struct call *call, int status, const hip_Memcpy2D *copy)
{
    if (!copy)
        return moved_nothing(call, status);
    struct memory_types types = is_hip_5(call) ? types_before_6 : types_since_6;
    return moved(call, status,
                 between(END_2D(types, copy, src), END_2D(types, copy, dst),
                         box_size(copy->WidthInBytes, copy->Height, 1)));
}

#define DRIVER_BOX_COPY(types, copy)                            \
    between(END_3D(types, copy, src), END_3D(types, copy, dst), \
            box_size((copy)->WidthInBytes, (copy)->Height, (copy)->Depth))

struct node_work hip_driver_box_copy(struct call *call, const HIP_MEMCPY3D *copy)
{
    const HIP_MEMCPY3D_SINCE_6 *wide = (const void *)copy;
    return is_hip_5(call) ? DRIVER_BOX_COPY(types_before_6, copy) : DRIVER_BOX_COPY(types_since_6, wide);
}

static int moved_driver_box(struct call *call, int status, const HIP_MEMCPY3D *copy)
{
    return copy ? moved(call, status, hip_driver_box_copy(call, copy)) : moved_nothing(call, status);
}

static int copy_rows(struct call *call, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                     size_t width, size_t height, hipMemcpyKind kind)
{
    int status = REAL(call, hipMemcpy2D)(to, to_pitch, from, from_pitch, width, height, kind);
    return hip_copied(call, status, from, to, box_size(width, height, 1), sides_of_kind(kind));
}

static int copy_rows_async(struct call *call, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpy2DAsync)(to, to_pitch, from, from_pitch, width, height, kind, stream);
    return hip_copied(call, status, from, to, box_size(width, height, 1), sides_of_kind(kind));
}

static int copy_box(struct call *call, const hipMemcpy3DParms *copy)
{
    int status = REAL(call, hipMemcpy3D)(copy);
    return moved_box(call, status, copy);
}

static int copy_box_async(struct call *call, const hipMemcpy3DParms *copy, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpy3DAsync)(copy, stream);
    return moved_box(call, status, copy);
}

static int peer_box(struct call *call, hipMemcpy3DPeerParms *copy)
{
    int status = REAL(call, hipMemcpy3DPeer)(copy);
    return moved_peer_box(call, status, copy);
}

static int peer_box_async(struct call *call, hipMemcpy3DPeerParms *copy, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpy3DPeerAsync)(copy, stream);
    return moved_peer_box(call, status, copy);
}

static int driver_rows(struct call *call, const hip_Memcpy2D *copy)
{
    int status = REAL(call, hipMemcpyParam2D)(copy);
    return moved_driver_rows(call, status, copy);
}

static int driver_rows_async(struct call *call, const hip_Memcpy2D *copy, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpyParam2DAsync)(copy, stream);
    return moved_driver_rows(call, status, copy);
}

static int driver_box(struct call *call, const HIP_MEMCPY3D *copy)
{
    int status = REAL(call, hipDrvMemcpy3D)(copy);
    return moved_driver_box(call, status, copy);
}

static int driver_box_async(struct call *call, const HIP_MEMCPY3D *copy, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipDrvMemcpy3DAsync)(copy, stream);
    return moved_driver_box(call, status, copy);
}

// A batch that fails is one event, since its lists may be what was wrong.
static int copy_batch(struct call *call, void **to, void **from, size_t *sizes, size_t count,
                      void *attributes, size_t *starts, size_t attribute_count, size_t *failed,
                      hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpyBatchAsync)(to, from, sizes, count, attributes, starts, attribute_count,
                                                 failed, stream);
    if (status)
        return moved_nothing(call, status);
    for (size_t i = 0; i < count; i++)
        hip_copied(call, status, from[i], to[i], sizes[i], 0);
    return status;
}

static struct box_end batch_end(const hipMemcpy3DOperand *operand)
{
    return operand->type == hipMemcpyOperandTypeArray
               ? end_in_array(operand->pointer_or_array)
               : end_in_memory((uintptr_t)operand->pointer_or_array, GMT_SIDE_UNKNOWN);
}

static int copy_box_batch(struct call *call, size_t count, hipMemcpy3DBatchOp *copies, size_t *failed,
                          unsigned long long flags, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpy3DBatchAsync)(count, copies, failed, flags, stream);
    if (status)
        return moved_nothing(call, status);
    for (size_t i = 0; i < count; i++) {
        call->flags &= ~(uint64_t)GMT_FLAG_ESTIMATED;
        moved(call, status,
              extent_copy(call, batch_end(&copies[i].src), batch_end(&copies[i].dst), copies[i].extent));
    }
    return status;
}

HIP_BOX_COPY_HOOKS(DEFINE_HOOK)
HIP_7_COPY_HOOKS(DEFINE_HOOK)
