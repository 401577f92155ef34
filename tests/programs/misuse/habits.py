"""Wasteful habits of PyTorch programs, and harmless ones. Each that is named runs in a child, whose pid is printed."""

import ctypes
import os
import sys

import torch

MIB, GIB = 2**20, 2**30


def block(size):
    return torch.empty(size, dtype=torch.uint8, device="cuda")


def steps(count):
    model = torch.nn.Sequential(*(torch.nn.Linear(256, 256) for _ in range(60))).cuda()
    for _ in range(count):
        loss = model[:4](torch.zeros(2048, 256).cuda()).sum() + block(128 * MIB)[0]
        loss.backward()
        loss.item()
        del loss
        yield


def plain():
    for _ in steps(120):
        pass


def emptied():
    for _ in steps(12):
        torch.cuda.empty_cache()


def emptied_expandable():
    torch.cuda.memory._set_allocator_settings("expandable_segments:True")
    emptied()


def captures():
    graphs = [torch.cuda.CUDAGraph() for _ in range(12)]
    for graph in graphs:
        block(128 * MIB)
        with torch.cuda.graph(graph):
            block(MIB).zero_()


def batch_search():
    weights = block(GIB)
    for count in range(20, 0, -1):
        try:
            return weights, [block(GIB) for _ in range(count)]
        except torch.OutOfMemoryError:
            pass
        torch.cuda.empty_cache()


def large_batches():
    batch = torch.empty(64 * MIB, dtype=torch.uint8)
    for _ in range(40):
        batch.cuda()


def element_by_element():
    values = block(2000)
    return [values[place].item() for place in range(2000)]


def cache_beside_driver():
    block(6 * GIB)
    address = ctypes.c_uint64()
    assert ctypes.CDLL("libcuda.so.1").cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(4 * GIB)) == 2


for name in sys.argv[1:]:
    if not (pid := os.fork()):
        globals()[name]()
        sys.exit()
    assert os.waitpid(pid, 0)[1] == 0
    print(name, pid, flush=True)
