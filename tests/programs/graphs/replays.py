"""A graph for each batch size in the arguments, with copies in and out, as a server has. They share one pool."""

import sys

import torch

model = torch.nn.Linear(1024, 1024).cuda()
request, answer = torch.zeros(64, 1024).pin_memory(), torch.zeros(1).pin_memory()


@torch.no_grad()
def infer(rows):
    hidden = model(request[:rows].to("cuda", non_blocking=True))
    result = torch.cat([hidden.clone() for _ in range(4)]).clone()[:rows].clone()
    answer.copy_(result[0, :1], non_blocking=True)
    return result


with torch.cuda.stream(torch.cuda.Stream()):
    infer(64)
pool, graphs = torch.cuda.graph_pool_handle(), {}
for size in map(int, sys.argv[1:]):
    graph, positions = torch.cuda.CUDAGraph(), torch.zeros(size, 256, device="cuda")
    with torch.cuda.graph(graph, pool=pool):
        graphs[graph] = infer(size), positions
for _ in range(100):
    for graph in graphs:
        graph.replay()
torch.cuda.synchronize()
