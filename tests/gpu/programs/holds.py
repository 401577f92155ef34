"""holds.py CASE...: memory that PyTorch keeps for a stream or a private pool.

After the cases it comes to its peak, unless it ran out, and prints PyTorch's own account of that instant. With HISTORY
it also dumps snapshot.pickle there. Then it is killed, with KILL, or else makes CHURN more blocks that wait.
"""

import ctypes
import json
import os
import signal
import sys

import torch

MIB = 2**20
said = {"asker": {"stream": 0, "pool": [0, 0]}, "lines": {}, "graphs": []}
kept = []


def block(mebibytes, name=None):
    if name:
        said["lines"][name] = sys._getframe(1).f_lineno
    return torch.empty(int(mebibytes * MIB), dtype=torch.uint8, device="cuda")


def keep_busy(stream, source):
    """A card is kept busy by the kernel, and the mock by the copy."""
    with torch.cuda.stream(stream):
        torch.cuda._sleep(2 * 10**9)
        source[:32 * MIB].copy_(source[32 * MIB:], non_blocking=True)


def waits():
    side, scratch = torch.cuda.Stream(), block(64)
    over = block(40)
    over.record_stream(side)
    del over
    side.synchronize()
    lasting = block(100, "waiting")
    keep_busy(side, scratch)
    lasting.record_stream(side)
    del lasting
    said["waited_for"] = side.cuda_stream
    kept.extend([scratch, block(1)])


def streams():
    """The process's very first segment is a side stream's."""
    for mebibytes in (200, 60):
        with torch.cuda.stream(torch.cuda.Stream()):
            block(mebibytes, "stream")
            kept.append(block(20))
    block(50)


def capture(pool=None):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, pool=pool):
        temporary = block(300, "graph")
        kept.append(block(30).zero_())
        del temporary
    kept.append(graph)
    said["graphs"].append(list(graph.pool()))


def graphs():
    kept.append(block(10))
    capture()
    shared = torch.cuda.graph_pool_handle()
    capture(shared)
    capture(shared)


def pool():
    """The process's very first segment is the pool's."""
    kept.append(torch.cuda.MemPool())
    with torch.cuda.use_mem_pool(kept[-1]):
        block(120, "pool")
        kept.append(block(20))


def profiled():
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True) as profile:
        streams()
        waits()
    events = profile.profiler.kineto_results.events()
    said["profiled"] = sorted(event.nbytes() for event in events if event.name() == "[memory]")


def plugged_in():
    """Another allocator takes the place of PyTorch's. It never frees."""

    def allocate(size):
        address = ctypes.c_uint64()
        assert ctypes.CDLL("libcudart.so.12").cudaMalloc(ctypes.byref(address), ctypes.c_size_t(size)) == 0
        return address.value

    kept.append(ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(allocate))
    kept.append(ctypes.CFUNCTYPE(None)(lambda: None))
    addresses = [ctypes.cast(function, ctypes.c_void_p).value for function in kept]
    torch._C._cuda_changeCurrentAllocator(torch._C._cuda_customAllocator(*addresses))
    streams()
    kept.append(block(1024))
    print("{}", flush=True)
    os._exit(0)


def run_out(mebibytes):
    try:
        block(mebibytes)
    except torch.cuda.OutOfMemoryError:
        said["ran_out"] = True


def fill(leaving):
    kept.append(block(torch.cuda.mem_get_info()[0] // MIB - leaving))


def oom():
    streams()
    graphs()
    fill(leaving=100)
    run_out(250)


def oom_on_a_side_stream():
    block(400, "stream")
    kept.append(block(20))
    fill(leaving=100)
    side = torch.cuda.Stream()
    said["asker"]["stream"] = side.cuda_stream
    with torch.cuda.stream(side):
        run_out(250)


def finish():
    if "ran_out" not in said:
        kept.append(block(1024))
    if torch.cuda.get_allocator_backend() == "native":
        said["segments"] = torch.cuda.memory_snapshot()
    said["stats"] = {key: value for key, value in torch.cuda.memory_stats().items() if key.endswith(".all.current")}
    if os.environ.get("HISTORY"):
        torch.cuda.memory._dump_snapshot("snapshot.pickle")
    torch.cuda.nvtx.mark("observed")
    print(json.dumps(said), flush=True)
    if os.environ.get("KILL"):
        os.kill(os.getpid(), signal.SIGKILL)
    torch.cuda.synchronize()
    kept.pop()
    side = torch.cuda.Stream()
    for _ in range(int(os.environ.get("CHURN", 1)) * ("ran_out" not in said)):
        block(1).record_stream(side)


if os.environ.get("HISTORY"):
    torch.cuda.memory._record_memory_history(stacks="python")
for case in sys.argv[1:]:
    globals()[case]()
finish()
