// A call is captured if it added a node to the graph, and that is what this program asks HIP after each one.
#include "hip_launches.h"

enum {
    SIZE = 1000
};

static hipGraph_t graph;
static struct buffer pinned, block, other;

static const char *captured(void)
{
    static size_t known;
    size_t nodes = 0, before = known;
    if (graph)
        REQUIRE(hipGraphGetNodes(graph, NULL, &nodes) == hipSuccess);
    known = nodes;
    return nodes > before ? "captured=true" : "captured=false";
}

static void begin(hipStream_t stream)
{
    hipStreamCaptureStatus status;
    unsigned long long id;
    const hipGraphNode_t *last;
    size_t count;
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
    CHECK(hipStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &last, &count));
}

static void upload(hipStream_t stream)
{
    CHECK(hipMemcpyAsync(block.address, pinned.address, SIZE, hipMemcpyHostToDevice, stream));
    expect_copy("hipMemcpyAsync", block, pinned, SIZE, captured());
}

static void join(hipStream_t waiting, hipStream_t awaited)
{
    hipEvent_t event;
    CHECK(hipEventCreate(&event));
    CHECK(hipEventRecord(event, awaited));
    CHECK(hipStreamWaitEvent(waiting, event, 0));
}

static void print_last_error(void)
{
    printf("last error %d\n", hipGetLastError());
    REQUIRE(fflush(stdout) == 0);
}

// HIP does not touch the last error in a call that it captures.
static void upload_after_an_error(hipStream_t stream)
{
    CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    CHECK(hipMemcpyAsync(block.address, pinned.address, SIZE, hipMemcpyHostToDevice, stream));
    print_last_error();
    expect_copy("hipMemcpyAsync", block, pinned, SIZE, captured());
}

static void pooled(hipStream_t stream)
{
    void *address;
    CHECK(hipMallocAsync(&address, 1 << 20, stream));
    expect("allocate api=hipMallocAsync address=%p %s", address, captured());
    CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    CHECK(hipFreeAsync(address, stream));
    print_last_error();
    expect("free api=hipFreeAsync address=%p %s", address, captured());
}

static void newer_copies(hipStream_t stream)
{
#if HIP_VERSION >= 70100000
    size_t failed;
    CHECK(hipMemcpyBatchAsync(&block.address, &pinned.address, &(size_t){SIZE}, 1, NULL, NULL, 0, &failed,
                              stream));
    expect_copy("hipMemcpyBatchAsync", block, pinned, SIZE, captured());
    HIP_MEMCPY3D box = {.srcMemoryType = hipMemoryTypeHost,
                        .srcHost = pinned.address,
                        .srcPitch = SIZE,
                        .srcHeight = 1,
                        .dstMemoryType = hipMemoryTypeDevice,
                        .dstDevice = block.address,
                        .dstPitch = SIZE,
                        .dstHeight = 1,
                        .WidthInBytes = SIZE,
                        .Height = 1,
                        .Depth = 1};
    CHECK(hipDrvMemcpy3DAsync(&box, stream));
    expect_copy("hipDrvMemcpy3DAsync", block, pinned, SIZE, captured());
    CHECK(
        hipMemcpy2DAsync(block.address, SIZE, pinned.address, SIZE, SIZE, 1, hipMemcpyHostToDevice, stream));
    expect_copy("hipMemcpy2DAsync", block, pinned, SIZE, captured());
#else
    (void)stream;
#endif
}

static void launch(hipStream_t stream)
{
    hipGraph_t ended;
    begin(stream);
    upload(stream);
    struct node copy = node_made(NULL, "hipMemcpyAsync", block, pinned, SIZE);
    CHECK(hipStreamEndCapture(stream, &ended));
    LAUNCH(instantiate(ended), stream, copy);
}

int main(void)
{
    hipStream_t origin, joined, apart;
    pinned = allocate_pinned(SIZE);
    block = allocate_device(0, SIZE);
    other = allocate_device(0, SIZE);
    CHECK(hipStreamCreateWithFlags(&origin, hipStreamNonBlocking));
    CHECK(hipStreamCreateWithFlags(&joined, hipStreamNonBlocking));
    CHECK(hipStreamCreateWithFlags(&apart, hipStreamNonBlocking));

    begin(origin);
    upload(origin);
    upload(apart);
    join(joined, origin);
    upload_after_an_error(joined);
    upload(joined);
    upload_after_an_error(apart);
    CHECK(hipMemcpyPeerAsync(other.address, 0, block.address, 0, SIZE, origin));
    expect_copy("hipMemcpyPeerAsync", other, block, SIZE, captured());
    newer_copies(origin);
    pooled(origin);
    join(origin, joined);
    upload(origin);
    CHECK(hipStreamEndCapture(origin, &graph));
    upload(origin);
    upload(joined);

    graph = NULL;
    captured();
    launch(apart);
    CHECK(hipDeviceSynchronize());
    return 0;
}
