"""frameworks.py CASE [ARGUMENT...]: use a Python framework on the GPU, and print what it says of itself as JSON."""

import json
import os
import sys
import time

ELEMENTS = 2**20


def torch_counters(torch) -> dict:
    torch.cuda.synchronize()
    return {
        "allocated": torch.cuda.memory_allocated(),
        "reserved": torch.cuda.memory_reserved(),
        "peak_allocated": torch.cuda.max_memory_allocated(),
        "expandable": any(segment.get("is_expandable") for segment in torch.cuda.memory_snapshot()),
    }


def torch_training() -> tuple:
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(1024, 4096), torch.nn.ReLU(), torch.nn.Linear(4096, 10)).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    for rows in (64, 2048, 512):
        optimizer.zero_grad()
        model(torch.randn(rows, 1024, device="cuda")).square().mean().backward()
        optimizer.step()
        if rows == 2048:
            torch.cuda.empty_cache()
    return torch_counters(torch), (model, optimizer)


def torch_timed(device: str = "cuda", steps: str = "300") -> tuple:
    """A small transformer, whose many short kernels make the tracer's share as large as it gets."""
    import torch

    layer = torch.nn.TransformerEncoderLayer(d_model=128, nhead=4, dim_feedforward=512, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, num_layers=4).to(device)
    optimizer = torch.optim.Adam(model.parameters())

    def train(count: int) -> None:
        for _ in range(count):
            optimizer.zero_grad()
            loss = model(torch.randn(8, 32, 128).to(device)).square().mean()
            loss.backward()
            optimizer.step()
        loss.item()  # Waits for the device.

    train(int(steps) // 10 + 1)
    start = time.perf_counter()
    train(int(steps))
    return {"seconds": time.perf_counter() - start, "steps": int(steps)}, model


def torch_graph() -> tuple:
    import torch

    source = torch.ones(ELEMENTS, device="cuda")
    (source * 2 + 1).sum().item()  # Kernels must be loaded before a capture.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = source * 2 + 1
    source.fill_(3)
    graph.replay()
    said = {"address": result.data_ptr(), "result": result[-1].item()}
    return {**said, **torch_counters(torch)}, (source, graph, result)


def cupy_array() -> tuple:
    import cupy

    pool, used = cupy.get_default_memory_pool(), []

    class Watcher(cupy.cuda.MemoryHook):
        def malloc_postprocess(self, **_):
            used.append(pool.used_bytes())

    with Watcher():
        cupy.sort(cupy.arange(4 * ELEMENTS) * 2)
    array = cupy.full(ELEMENTS, 7, dtype=cupy.float32)  # It takes a chunk of what the pool has cached.
    said = {"address": array.data.ptr, "result": float(array[-1]), "peak_allocated": max(used)}
    return {**said, "allocated": pool.used_bytes(), "reserved": pool.total_bytes()}, array


def cupy_limit() -> tuple:
    import cupy

    array = cupy.ones(ELEMENTS, dtype=cupy.float32)
    cupy.get_default_memory_pool().set_limit(size=2 * array.nbytes)
    try:
        cupy.concatenate([array, array])
    except cupy.cuda.memory.OutOfMemoryError:
        return {"wanted": 2 * array.nbytes}, array


def jax_array() -> tuple:
    import jax.numpy

    @jax.jit
    def add_three(array):
        return array + 3

    array = add_three(jax.numpy.full(ELEMENTS, 4, dtype="float32")).block_until_ready()
    said = {"address": array.unsafe_buffer_pointer(), "result": float(array[-1])}
    return {**said, **jax.devices()[0].memory_stats()}, array


def jax_oom() -> tuple:
    import jax.numpy

    rows = jax.devices()[0].memory_stats()["bytes_limit"] // ELEMENTS
    try:
        jax.numpy.zeros((rows, ELEMENTS), dtype="float32").block_until_ready()
    except jax.errors.JaxRuntimeError:
        return {"wanted": 4 * rows * ELEMENTS}, None


def numba_array() -> tuple:
    import numpy
    from numba import cuda

    array = cuda.to_device(numpy.full(ELEMENTS, 7, dtype=numpy.float32))
    return {"address": array.__cuda_array_interface__["data"][0], "result": float(array.copy_to_host()[-1])}, array


said, kept_alive = globals()[sys.argv[1]](*sys.argv[2:])
print(json.dumps(said), flush=True)
os._exit(0)  # Nothing is freed, so the trace ends in the state that was printed.
