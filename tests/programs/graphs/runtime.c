/* A graph through the runtime, which may be linked statically. Captured calls themselves are not expected. */
#include <cuda_runtime_api.h>

#include "nodes.h"

int main(void)
{
    void *pinned, *scratch, *kept;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphNode_t last;
    cudaGraphExec_t executable;
    CHECK(cudaMallocHost(&pinned, BYTES));
    expect("allocate address=%p memory=pinned", pinned);
    CHECK(cudaStreamCreate(&stream));

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMallocAsync(&scratch, 50 * MIB, stream));
    struct made brief = made("allocate address=%p size=%zu", scratch, 50 * MIB);
    CHECK(cudaMallocAsync(&kept, 100 * MIB, stream));
    struct made lasting = made("allocate address=%p size=%zu", kept, 100 * MIB);
    struct made on_relaunch = made("free address=%p", kept);
    CHECK(cudaMemcpyAsync(scratch, pinned, BYTES, cudaMemcpyHostToDevice, stream));
    struct made in = made("copy destination=%p size=%d direction=HtoD source_type=pinned", scratch, BYTES);
    CHECK(cudaMemcpyAsync(pinned, scratch, 100, cudaMemcpyDeviceToHost, stream));
    struct made out = made("copy source=%p size=100 direction=DtoH", scratch);
    CHECK(cudaFreeAsync(scratch, stream));
    struct made release = made("free address=%p", scratch);
    enum cudaStreamCaptureStatus status;
    const cudaGraphNode_t *ends;
    CHECK(cudaStreamGetCaptureInfo(stream, &status, NULL, NULL, &ends, NULL, &(size_t){0}));
    cudaGraphNode_t freeing = ends[0];
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphAddMemcpyNode1D(&last, graph, &freeing, 1, pinned, kept, 8, cudaMemcpyDeviceToHost));
    struct made by_hand = made("copy source=%p size=8", kept);

    CHECK(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    CHECK(cudaGraphLaunch(executable, stream));
    RAN(brief, lasting, in, out, release, by_hand);
    CHECK(cudaGraphExecMemcpyNodeSetParams1D(executable, last, pinned, kept, 16, cudaMemcpyDeviceToHost));
    CHECK(cudaGraphLaunch(executable, 0));
    RAN(on_relaunch, brief, lasting, in, out, release, REMADE(by_hand, "copy source=%p size=16", kept));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));

    uint64_t reserved;
    CHECK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
    printf("reserved %lu\n", reserved);
    CHECK(cudaDeviceGraphMemTrim(0));
    CHECK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
    printf("reserved %lu\n", reserved);
    return 0;
}
