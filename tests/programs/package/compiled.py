"""Labels PyTorch's tensors, and annotates functions that torch.compile must take whole."""

import gpumemtrace
import torch

graphs = []


def backend(graph, inputs):
    graphs.append(graph)
    return graph


@gpumemtrace.region("inner")
def double(tensor):
    return tensor * 2


@gpumemtrace.region("step")
@torch.compile(fullgraph=True, backend=backend)
def step(tensor):
    with gpumemtrace.region("compiled"):
        gpumemtrace.mark("compiled")
        gpumemtrace.label(tensor, "compiled")
        return double(tensor) + 1


weights = torch.ones(1024, device="cuda", requires_grad=True)
gpumemtrace.label(weights[3:], "weights")
for other in torch.ones(1), torch.ones(1, device="meta"), torch.ones(0, device="cuda"), torch.eye(2).to_sparse():
    gpumemtrace.label(other, "other")
results = [step(weights) for _ in range(3)]
assert len(graphs) == 1


@torch.compile(backend=backend)
def broken(tensor):
    with gpumemtrace.region("compiled"):
        tensor = tensor + 1
        torch._dynamo.graph_break()
        return tensor * 2


broken(torch.ones(1))
assert len(graphs) == 3
