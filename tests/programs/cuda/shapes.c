/* The driver's arrays, and its copies of arrays, rectangles, boxes and batches. */
#include "exact_names.h"

#if CUDA_VERSION < 13020
// Weak, because older drivers lack them.
__attribute__((weak))
CUresult ASYNC(cuMemcpyWithAttributesAsync)(CUdeviceptr, CUdeviceptr, size_t, CUmemcpyAttributes *, CUstream);
__attribute__((weak))
CUresult ASYNC(cuMemcpy3DWithAttributesAsync)(CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream);
#endif

#define COPY "direction=%s source=%#llx destination=%#llx size=%d"
#define AT(pointer) ((CUdeviceptr)(pointer))
#define ARRAY "address=%p size=%d memory=device device=0 array=true estimated=true"

static CUcontext context;
static CUstream stream;
static CUdeviceptr block, other;
static char sent[BYTES], received[BYTES];

static CUarray create_array(size_t width, size_t height)
{
    CUarray array;
    CUDA_ARRAY_DESCRIPTOR shape = {width, height, CU_AD_FORMAT_HALF, 2};
    int size = (int)(4 * width * (height ? height : 1));
    CALL(cuArrayCreate_v2, (&array, &shape), "allocate", ARRAY, (void *)array, size);
    return array;
}

static void destroy_array(CUarray array)
{
    CALL(cuArrayDestroy, (array), "free", "address=%p array=true memory=device", (void *)array);
}

static void create_mipmap(CUDA_ARRAY3D_DESCRIPTOR shape, unsigned levels, int size)
{
    CUmipmappedArray mipmap;
    CALL(cuMipmappedArrayCreate, (&mipmap, &shape, levels), "allocate", ARRAY, (void *)mipmap, size);
    CALL(cuMipmappedArrayDestroy, (mipmap), "free", "address=%p size=%d", (void *)mipmap, size);
}

static void size_arrays(void)
{
    CUarray array;
    CUDA_ARRAY3D_DESCRIPTOR shape = {8, 4, 2, CU_AD_FORMAT_FLOAT, 4, 0};
    CALL(cuArray3DCreate_v2, (&array, &shape), "allocate", ARRAY, (void *)array, 64 * 16);
    destroy_array(array);
    create_mipmap(shape, 2, (64 + 8) * 16);
    create_mipmap(shape, 99, (64 + 8 + 2 + 1) * 16);
    shape.Flags = CUDA_ARRAY3D_LAYERED;
    create_mipmap(shape, 3, (32 + 8 + 2) * 2 * 16);
}

static void copy_rows(void)
{
    CUarray first = create_array(256, 0), second = create_array(256, 0);
    CALL(SYNC(cuMemcpyHtoA_v2), (first, 4, sent, 400), "copy", COPY, "HtoD", AT(sent), AT(first), 400);
    CALL(SYNC(cuMemcpyAtoA_v2), (second, 8, first, 4, 400), "copy", COPY, "DtoD", AT(first), AT(second), 400);
    CALL(SYNC(cuMemcpyAtoD_v2), (block, second, 8, 400), "copy", COPY, "DtoD", AT(second), block, 400);
    CALL(SYNC(cuMemcpyPeer), (other, context, block, context, 400), "copy", COPY, "DtoD", block, other, 400);
    CALL(SYNC(cuMemcpyDtoA_v2), (first, 12, other, 400), "copy", COPY, "DtoD", other, AT(first), 400);
    CALL(SYNC(cuMemcpyAtoH_v2), (received, first, 12, 400), "copy", COPY, "DtoH", AT(first), AT(received),
         400);
    REQUIRE(memcmp(sent, received, 400) == 0);

    CALL(ASYNC(cuMemcpyHtoAAsync_v2), (first, 4, sent, 40, 0), "copy", COPY " stream=" NULL_STREAM, "HtoD",
         AT(sent), AT(first), 40);
    CALL(ASYNC(cuMemcpyAtoHAsync_v2), (received, first, 4, 44, 0), "copy", COPY " async=true", "DtoH",
         AT(first), AT(received), 44);
    CALL(ASYNC(cuMemcpyPeerAsync), (other, context, block, context, 48, stream), "copy", COPY " stream=%p",
         "DtoD", block, other, 48, (void *)stream);
    CHECK(cuCtxSynchronize());
    destroy_array(first);
    destroy_array(second);
}

static void copy_rectangles(void)
{
    CUarray array = create_array(16, 8);
    CUDA_MEMCPY2D up = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = sent,
                        .srcPitch = 100,
                        .srcY = 2,
                        .srcXInBytes = 3,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = block,
                        .dstPitch = 512,
                        .dstY = 1,
                        .WidthInBytes = 60,
                        .Height = 5};
    CALL(SYNC(cuMemcpy2D_v2), (&up), "copy", COPY, "HtoD", AT(sent + 203), block + 512, 300);
    CUDA_MEMCPY2D across = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .srcDevice = block,
                            .srcPitch = 512,
                            .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                            .dstArray = array,
                            .WidthInBytes = 64,
                            .Height = 7};
    CALL(SYNC(cuMemcpy2DUnaligned_v2), (&across), "copy", COPY, "DtoD", block, AT(array), 448);
    CALL(ASYNC(cuMemcpy2DAsync_v2), (&across, stream), "copy", COPY " stream=%p", "DtoD", block, AT(array),
         448, (void *)stream);
    CHECK(cuCtxSynchronize());
    destroy_array(array);
}

#define BOX                                                                                                \
    .srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = block, .srcPitch = 512, .srcHeight = 4, .srcZ = 1, \
    .srcY = 1, .dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = received, .dstPitch = 64, .dstHeight = 3,   \
    .dstXInBytes = 4, .WidthInBytes = 50, .Height = 3, .Depth = 2

static void copy_boxes(void)
{
    CUDA_MEMCPY3D box = {BOX};
    CUDA_MEMCPY3D_PEER peer = {BOX, .srcContext = context, .dstContext = context};
    CUdeviceptr from = block + 2560, to = AT(received + 4);
    CALL(SYNC(cuMemcpy3D_v2), (&box), "copy", COPY, "DtoH", from, to, 300);
    CALL(SYNC(cuMemcpy3DPeer), (&peer), "copy", COPY, "DtoH", from, to, 300);
    CALL(ASYNC(cuMemcpy3DAsync_v2), (&box, stream), "copy", COPY " async=true", "DtoH", from, to, 300);
    CALL(ASYNC(cuMemcpy3DPeerAsync), (&peer, stream), "copy", COPY " async=true", "DtoH", from, to, 300);
}

static void copy_batches(void)
{
    CUdeviceptr to[] = {block, AT(received)}, from[] = {AT(sent), other};
    size_t sizes[] = {100, 200}, start = 0, failed;
    CUmemcpyAttributes hints = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    CALL(ASYNC(cuMemcpyBatchAsync), (to, from, sizes, 2, &hints, &start, 1, &failed, stream), "copy", COPY,
         "HtoD", from[0], block, 100);
    expect("copy " COPY " stream=%p duration=0", "DtoH", other, to[1], 200, (void *)stream);
    CALL(ASYNC(cuMemcpyBatchAsync_v2), (to, from, sizes, 2, &hints, &start, 1, stream), "copy", COPY, "HtoD",
         from[0], block, 100);
    expect("copy " COPY " stream=%p", "DtoH", other, to[1], 200, (void *)stream);
    if (ASYNC(cuMemcpyWithAttributesAsync))
        CALL(ASYNC(cuMemcpyWithAttributesAsync), (other, block, 70, &hints, stream), "copy", COPY, "DtoD",
             block, other, 70);
}

static void copy_batches_of_boxes(void)
{
    CUarray array = create_array(16, 8);
    CUmemcpy3DOperand host = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = AT(sent)};
    CUmemcpy3DOperand device = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = block};
    CUmemcpy3DOperand typed = {CU_MEMCPY_OPERAND_TYPE_ARRAY, .op.array.array = array};
    CUDA_MEMCPY3D_BATCH_OP boxes[] = {{host, device, {10, 3, 2}, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, 0},
                                      {host, typed, {10, 3, 1}, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, 0}};
    size_t failed;
    CALL(ASYNC(cuMemcpy3DBatchAsync), (1, boxes, &failed, 0, stream), "copy", COPY, "HtoD", AT(sent), block,
         60);
    CALL(ASYNC(cuMemcpy3DBatchAsync_v2), (2, boxes, 0, stream), "copy", COPY, "HtoD", AT(sent), block, 60);
    expect("copy " COPY, "HtoD", AT(sent), AT(array), 120);
    if (ASYNC(cuMemcpy3DWithAttributesAsync))
        CALL(ASYNC(cuMemcpy3DWithAttributesAsync), (&boxes[1], 0, stream), "copy", COPY, "HtoD", AT(sent),
             AT(array), 120);
    CHECK(cuCtxSynchronize());
    destroy_array(array);
}

int main(void)
{
    context = use_primary(0);
    stream = new_stream();
    block = allocate(BYTES);
    other = allocate(BYTES);
    fill_pattern(sent);
    size_arrays();
    copy_rows();
    copy_rectangles();
    copy_boxes();
    copy_batches();
    copy_batches_of_boxes();
    release(block);
    release(other);
    return 0;
}
