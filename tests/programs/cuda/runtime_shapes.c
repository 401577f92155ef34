/* The runtime's pools, arrays, registration and capture, and its copies of rectangles and boxes. */
#include <cuda_runtime_api.h>

#include "common.h"

/** Call @function, and expect one event under the name that is written here. */
#define CALL(function, arguments, event, format, ...) \
    (CHECK(function arguments), expect(event " api=" #function " " format, __VA_ARGS__))
#define COPY "direction=%s size=%d"

static const struct cudaChannelFormatDesc floats = {32, 0, 0, 0, cudaChannelFormatKindFloat};
static const enum cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost,
                                 any = cudaMemcpyDefault;
static char sent[BYTES], received[BYTES];
static cudaStream_t stream;

static void use_pools(void)
{
    void *first, *second;
    cudaMemPool_t pool;
    CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
    CALL(cudaMallocAsync, (&first, 100, 0), "allocate", "address=%p size=100 pooled=true stream=" NULL_STREAM,
         first);
    CALL(cudaMallocFromPoolAsync, (&second, 200, pool, 0), "allocate", "address=%p size=200 pooled=true",
         second);
    CALL(cudaMemcpyPeer, (second, 0, first, 0, 50), "copy", COPY, "DtoD", 50);
    CALL(cudaMemcpyPeerAsync, (second, 0, first, 0, 60, stream), "copy", COPY " async=true", "DtoD", 60);
    CHECK(cudaDeviceSynchronize());
    CALL(cudaFreeAsync, (first, 0), "free", "address=%p size=100", first);
    CALL(cudaFreeAsync, (second, 0), "free", "address=%p size=200", second);
}

static void use_flat_arrays(void)
{
    cudaArray_t array;
    cudaMipmappedArray_t mipmap;
    CALL(cudaMallocArray, (&array, &floats, 16, 8, 0), "allocate", "size=%d array=true", 512);
    CALL(cudaMemcpy2DToArray, (array, 4, 1, sent, 40, 40, 3, up), "copy", COPY, "HtoD", 120);
    CALL(cudaMemcpy2DArrayToArray, (array, 8, 4, array, 4, 1, 40, 3, cudaMemcpyDeviceToDevice), "copy", COPY,
         "DtoD", 120);
    CALL(cudaMemcpy2DFromArray, (received, 40, array, 8, 4, 40, 3, down), "copy", COPY, "DtoH", 120);
    REQUIRE(memcmp(sent, received, 120) == 0);
    CALL(cudaMemcpy2DToArrayAsync, (array, 0, 0, sent, 40, 32, 2, any, stream), "copy", COPY " async=true",
         "HtoD", 64);
    CALL(cudaMemcpy2DFromArrayAsync, (received, 40, array, 0, 0, 16, 2, any, stream), "copy",
         COPY " async=true", "DtoH", 32);
    CHECK(cudaDeviceSynchronize());
    CALL(cudaFreeArray, (array), "free", "size=%d array=true", 512);

    struct cudaExtent extent = {8, 8, 0};
    CALL(cudaMallocMipmappedArray, (&mipmap, &floats, extent, 2, 0), "allocate", "size=%d array=true",
         (64 + 16) * 4);
    CALL(cudaFreeMipmappedArray, (mipmap), "free", "size=%d", (64 + 16) * 4);
}

static void use_boxes(void)
{
    cudaArray_t array;
    struct cudaPitchedPtr box;
    struct cudaExtent bytes = {40, 3, 2}, elements = {10, 3, 2};
    CALL(cudaMalloc3D, (&box, bytes), "allocate", "address=%p size=%zu", box.ptr, box.pitch * 6);
    CALL(cudaMalloc3DArray, (&array, &floats, elements, 0), "allocate", "size=%d array=true", 240);
    CALL(cudaMemcpy2D, (box.ptr, box.pitch, sent, 50, 40, 6, up), "copy", COPY, "HtoD", 240);
    CALL(cudaMemcpy2DAsync, (received, 50, box.ptr, box.pitch, 40, 5, any, stream), "copy", COPY, "DtoH",
         200);

    struct cudaMemcpy3DParms copy = {
        .srcPtr = {sent, 40, 40, 3}, .dstArray = array, .extent = elements, .kind = up};
    struct cudaMemcpy3DPeerParms peer = {.srcArray = array, .dstPtr = box, .extent = elements};
    CALL(cudaMemcpy3D, (&copy), "copy", COPY, "HtoD", 240);
    CALL(cudaMemcpy3DAsync, (&copy, stream), "copy", COPY " async=true", "HtoD", 240);
    CALL(cudaMemcpy3DPeer, (&peer), "copy", COPY, "DtoD", 240);
    CALL(cudaMemcpy3DPeerAsync, (&peer, stream), "copy", COPY " async=true", "DtoD", 240);
    CHECK(cudaDeviceSynchronize());
    CALL(cudaFreeArray, (array), "free", "size=%d", 240);
    CALL(cudaFree, (box.ptr), "free", "address=%p", box.ptr);
}

static void capture_copy(void)
{
    void *block;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CALL(cudaMalloc, (&block, BYTES), "allocate", "address=%p", block);
    CALL(cudaHostRegister, (sent, BYTES, 0), "allocate", "address=%p registered=true memory=pinned", sent);
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CALL(cudaMemcpyAsync, (block, sent, BYTES, up, stream), "copy", COPY " captured=true source_type=pinned",
         "HtoD", BYTES);
    expect("copy api=cudaMemcpyAsync size=%d source_type=pinned in_graph=true", BYTES); // At the launch.
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaStreamSynchronize(stream));
    CALL(cudaMemcpy, (received, block, BYTES, down), "copy", COPY " captured=false", "DtoH", BYTES);
    REQUIRE(memcmp(sent, received, BYTES) == 0);
    CHECK(cudaGraphExecDestroy(runnable));
    CHECK(cudaGraphDestroy(graph));
    CALL(cudaHostUnregister, (sent), "free", "address=%p registered=true", sent);
}

// The runtime refuses these by itself.
static void fail_early(void)
{
    CHECK_STATUS(cudaMemcpy3D(NULL), cudaErrorInvalidValue);
    expect("copy api=cudaMemcpy3D hooked=%s", EXPORTED(cudaMemcpy3D));
    CHECK_STATUS(cudaMalloc3D(NULL, ((struct cudaExtent){2, 3, 4})), cudaErrorInvalidValue);
    expect("allocate api=cudaMalloc3D size=24");
    CHECK_STATUS(cudaMemcpyToSymbol(received, sent, 1, 0, cudaMemcpyDefault), cudaErrorInvalidSymbol);
    expect("copy api=cudaMemcpyToSymbol destination=0x0 direction=HtoD");
    CHECK_STATUS(cudaMemcpyFromSymbol(received, sent, 1, 0, cudaMemcpyDefault), cudaErrorInvalidSymbol);
    expect("copy api=cudaMemcpyFromSymbol source=0x0 direction=DtoH");
}

int main(void)
{
    fill_pattern(sent);
    CHECK(cudaStreamCreate(&stream));
    use_pools();
    use_flat_arrays();
    use_boxes();
    capture_copy();
    fail_early();
    CHECK(cudaDeviceReset()); // It frees the one block that is left.
    return 0;
}
