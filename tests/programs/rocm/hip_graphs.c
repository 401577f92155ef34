// Graphs, made and changed in every way. The bytes that come back show what HIP itself has run.
#include "hip_launches.h"

enum {
    SIZE = 4096,
    MIB = 1 << 20,
    NODE_COPIES = 1,
    NODE_HOLDS_GRAPH = 4,
    FREE_ON_LAUNCH = 1,
};

// The structures of HIP 6, as far as they are used here.
struct block_parameters {
    int type, handle_types, location_type, device;
    char unused[88];
    size_t size;
    void *address;
};

struct node_parameters {
    int type, reserved[3];
    union {
        hipGraph_t child;
        struct {
            int flags[4];
            hipMemcpy3DParms box;
        };
        char all[240];
    };
};

struct driver_end {
    size_t x, y, z, level;
    int type;
    void *host, *device, *array;
    size_t pitch, height;
};

struct driver_box {
    struct driver_end from, to;
    size_t width, height, depth;
};

static const struct buffer nothing;
static struct buffer source, block, result;
static hipStream_t stream;

/** How many bytes have gone from `source` through `block` to `result`. Clears those two. */
static size_t came_back(void)
{
    size_t count = strnlen(result.address, SIZE);
    memset(result.address, 0, SIZE);
    CHECK(hipMemset(block.address, 0, SIZE));
    CHECK(hipDeviceSynchronize());
    return count;
}

static void print_last_error(void)
{
    printf("last error %d\n", hipGetLastError());
    REQUIRE(fflush(stdout) == 0);
}

static hipGraph_t capture(size_t size, bool after_error, struct node *up, struct node *down)
{
    hipGraph_t graph;
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    if (after_error)
        CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    CHECK(hipMemcpyAsync(block.address, source.address, size, hipMemcpyHostToDevice, stream));
    *up = node_made(NULL, "hipMemcpyAsync", block, source, size);
    print_last_error();
    CHECK(hipMemcpy2DAsync(result.address, 100, block.address, 100, 100, 40, hipMemcpyDeviceToHost, stream));
    *down = node_made(NULL, "hipMemcpy2DAsync", result, block, 4000);
    CHECK(hipStreamEndCapture(stream, &graph));
    return graph;
}

static void captured(bool after_error)
{
    struct node up, down;
    hipGraph_t graph = capture(1000, after_error, &up, &down);
    hipGraphExec_t executable = instantiate(graph);
    CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    CHECK(hipGraphDestroy(graph));
    print_last_error();
    for (int i = 0; i < 3; i++) {
        LAUNCH(executable, stream, up, down);
        REQUIRE(came_back() == 1000);
    }

    CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    CHECK(hipGraphLaunch(executable, stream));
    print_last_error();
    expect_run(up);
    expect_run(down);
    CHECK_STATUS(hipGraphLaunch(NULL, stream), hipErrorInvalidValue);
    print_last_error();
    CHECK(hipStreamSynchronize(stream));
    REQUIRE(came_back() == 1000);

    hipGraphNode_t wrong;
    hipGraphExecUpdateResult outcome;
    graph = capture(1100, false, &up, &down);
    CHECK(hipGraphExecUpdate(executable, graph, &wrong, &outcome));
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 1100);
    CHECK(hipGraphExecDestroy(executable));
}

static hipMemcpy3DParms rows_down(size_t rows)
{
    return (hipMemcpy3DParms){.srcPtr = {block.address, 64, 64, rows},
                              .dstPtr = {result.address, 64, 64, rows},
                              .extent = {64, rows, 1},
                              .kind = hipMemcpyDeviceToHost};
}

static struct node add_upload(hipGraph_t graph, size_t size)
{
    hipGraphNode_t node;
    CHECK(hipGraphAddMemcpyNode1D(&node, graph, NULL, 0, block.address, source.address, size, 1));
    return node_made(node, "hipGraphAddMemcpyNode1D", block, source, size);
}

static struct node add_download(hipGraph_t graph, const hipGraphNode_t *after)
{
    hipGraphNode_t node;
    hipMemcpy3DParms box = rows_down(SIZE / 64);
    CHECK(hipGraphAddMemcpyNode(&node, graph, after, after != NULL, &box));
    return node_made(node, "hipGraphAddMemcpyNode", result, block, SIZE);
}

static hipGraph_t new_graph(void)
{
    hipGraph_t graph;
    CHECK(hipGraphCreate(&graph, 0));
    return graph;
}

// The node that is made first runs last.
static void built(void)
{
    hipGraph_t graph = new_graph(), clone;
    struct node down = add_download(graph, NULL), dropped = add_upload(graph, 7), up = add_upload(graph, 200);
    CHECK(hipGraphDestroyNode(dropped.handle));
    CHECK(hipGraphAddDependencies(graph, &up.handle, &down.handle, 1));
    CHECK(hipGraphMemcpyNodeSetParams1D(up.handle, block.address, source.address, up.size = 300, 1));
    hipMemcpy3DParms box = rows_down((down.size = 640) / 64);
    CHECK(hipGraphMemcpyNodeSetParams(down.handle, &box));
    CHECK(hipGraphClone(&clone, graph));
    hipGraphExec_t executable = instantiate(graph);
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 300);

    struct node more = up, less = down;
    CHECK(hipGraphExecMemcpyNodeSetParams1D(executable, up.handle, block.address, source.address, 400, 1));
    more.size = 400;
    LAUNCH(executable, stream, more, down);
    REQUIRE(came_back() == 400);
    box = rows_down((less.size = 128) / 64);
    CHECK(hipGraphExecMemcpyNodeSetParams(executable, down.handle, &box));
    LAUNCH(executable, stream, more, less);
    REQUIRE(came_back() == 128);

    if (HAS(hipGraphNodeSetEnabled)) {
        CHECK(CALL_NEWER(hipGraphNodeSetEnabled, executable, up.handle, 0));
        LAUNCH(executable, stream, less);
        REQUIRE(came_back() == 0);
    }
    CHECK(hipGraphDestroy(graph));
    CHECK(hipGraphInstantiateWithFlags(&executable, clone, 0));
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 300);
}

static void nested(void)
{
    hipGraph_t graph = new_graph(), child = new_graph(), other = new_graph();
    hipGraphNode_t holder;
    struct node up = add_upload(graph, 500), down = add_download(child, NULL);
    struct node other_down = add_download(other, NULL);
    hipMemcpy3DParms box = rows_down((other_down.size = 192) / 64);
    CHECK(hipGraphMemcpyNodeSetParams(other_down.handle, &box));
    CHECK(hipGraphAddChildGraphNode(&holder, graph, &up.handle, 1, child));
    CHECK(hipGraphDestroy(child));
    hipGraphExec_t executable = instantiate(graph);
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 500);
    bool is_refused = hipGraphExecChildGraphNodeSetParams(executable, holder, other);
    REQUIRE(!is_refused || hip_release() <= 603);
    LAUNCH(executable, stream, up, is_refused ? down : other_down);
    REQUIRE(came_back() == (is_refused ? 500 : 192));
}

static struct node_parameters any_download(size_t size)
{
    return (struct node_parameters){NODE_COPIES, .box = rows_down(size / 64)};
}

static void of_any_type(void)
{
    hipGraph_t graph = new_graph(), child = new_graph();
    hipGraphNode_t holder, node;
    hipGraphExec_t executable;
    struct node up = add_upload(child, SIZE);
    struct node_parameters work = {NODE_HOLDS_GRAPH, .child = child};
    CHECK(CALL_NEWER(hipGraphAddNode, &holder, graph, NO_DEPENDENCY, &work));
    work = any_download(64);
    CHECK(CALL_NEWER(hipGraphAddNode, &node, graph, &holder, (size_t)1, &work));
    struct node down = node_made(node, "hipGraphAddNode", result, block, 64);
    if (HAS(hipGraphNodeSetParams)) {
        work = any_download(down.size = 192);
        CHECK(CALL_NEWER(hipGraphNodeSetParams, node, &work));
    }
    CHECK(CALL_NEWER(hipGraphInstantiateWithParams, &executable, graph, (uint64_t[4]){0}));
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == down.size);
    work = any_download(down.size = 256);
    CHECK(CALL_NEWER(hipGraphExecNodeSetParams, executable, node, &work));
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 256);
}

static void of_the_driver(void)
{
    hipGraph_t graph = new_graph();
    hipGraphNode_t node;
    void *context;
    struct driver_box box = {{.type = 1, .host = source.address, .pitch = 64, .height = 8},
                             {.type = 2, .device = block.address, .pitch = 64, .height = 8},
                             .width = 64,
                             .height = 1,
                             .depth = 1};
    CHECK(CALL_NEWER(hipCtxGetCurrent, &context));
    CHECK(CALL_NEWER(hipDrvGraphAddMemcpyNode, &node, graph, NO_DEPENDENCY, &box, context));
    struct node up = node_made(node, "hipDrvGraphAddMemcpyNode", block, source, 128);
    struct node down = add_download(graph, &node);
    box.height = 2;
    CHECK(CALL_NEWER(hipDrvGraphMemcpyNodeSetParams, node, &box));
    hipGraphExec_t executable = instantiate(graph);
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 128);
    box.height = (up.size = 320) / 64;
    CHECK(CALL_NEWER(hipDrvGraphExecMemcpyNodeSetParams, executable, node, &box, context));
    LAUNCH(executable, stream, up, down);
    REQUIRE(came_back() == 320);
}

static void capture_with_a_block(void)
{
    hipGraph_t graph;
    struct buffer own = {NULL, "device"};
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    CHECK(hipMallocAsync(&own.address, 3 * MIB, stream));
    struct node taken = node_made(NULL, "hipMallocAsync", own, nothing, 3 * MIB);
    print_last_error();
    CHECK(hipMemcpyAsync(own.address, source.address, 700, hipMemcpyHostToDevice, stream));
    struct node up = node_made(NULL, "hipMemcpyAsync", own, source, 700);
    CHECK(hipFreeAsync(own.address, stream));
    struct node freed = node_made(NULL, "hipFreeAsync", nothing, own, 3 * MIB);
    CHECK(CALL_NEWER(hipStreamEndCapture_spt, stream, &graph));
    hipGraphExec_t executable = instantiate(graph);
    LAUNCH(executable, stream, taken, up, freed);
    CHECK(CALL_NEWER(hipGraphLaunch_spt, executable, stream));
    CHECK(hipStreamSynchronize(stream));
    expect_run(taken);
    expect_run(up);
    expect_run(freed);
}

static struct node add_block(hipGraph_t graph, size_t size)
{
    hipGraphNode_t node;
    struct block_parameters wish = {.type = 1, .location_type = 1, .size = size};
    CHECK(CALL_NEWER(hipGraphAddMemAllocNode, &node, graph, NO_DEPENDENCY, &wish));
    return node_made(node, "hipGraphAddMemAllocNode", (struct buffer){wish.address, "device"}, nothing, size);
}

// Of its three blocks, one stays.
static void built_with_blocks(void)
{
    hipGraph_t graph = new_graph();
    hipGraphNode_t node;
    struct node kept = add_block(graph, 10 * MIB), first = add_block(graph, 4 * MIB);
    struct node second = add_block(graph, 2 * MIB);
    CHECK(hipGraphAddDependencies(graph, &kept.handle, &first.handle, 1));
    CHECK(hipGraphAddDependencies(graph, &first.handle, &second.handle, 1));
    CHECK(CALL_NEWER(hipGraphAddMemFreeNode, &node, graph, &second.handle, (size_t)1, first.to.address));
    struct node first_freed = node_made(node, "hipGraphAddMemFreeNode", nothing, first.to, first.size);
    hipGraphNode_t *after = &first_freed.handle;
    CHECK(CALL_NEWER(hipDrvGraphAddMemFreeNode, &node, graph, after, (size_t)1, second.to.address));
    struct node second_freed = node_made(node, "hipDrvGraphAddMemFreeNode", nothing, second.to, second.size);
    LAUNCH(instantiate(graph), stream, kept, first, second, first_freed, second_freed);
    CHECK(CALL_NEWER(hipDeviceGraphMemTrim, 0));
}

int main(void)
{
    source = allocate_pinned(SIZE);
    result = allocate_pinned(SIZE);
    block = allocate_device(0, SIZE);
    memset(source.address, 1, SIZE);
    CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    came_back();

    captured(false);
    captured(true);
    built();
    nested();
    if (hip_release() >= 603) {
        of_any_type();
        of_the_driver();
        capture_with_a_block();
        built_with_blocks();
    }
    return 0;
}
