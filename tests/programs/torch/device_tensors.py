"""device_tensors.py ALLOCATOR plain|expandable SCENARIO: use the stand-in allocator, and print its counters."""

import ctypes
import json
import random
import sys

MIB = 2**20
CUDA, XPU = 1, 12

# Loaded locally, as Python loads PyTorch, so that libc10 is in no scope that the tracer is in.
allocator = ctypes.CDLL(sys.argv[1], ctypes.RTLD_LOCAL)
allocate, free, free_later = allocator.caching_allocate, allocator.caching_free, allocator.caching_free_later
allocate.restype = ctypes.c_uint64
allocate.argtypes = free.argtypes = free_later.argtypes = [ctypes.c_uint64]


def churn() -> None:
    chance, live = random.Random(5), []
    for _ in range(400):
        if chance.random() < 0.05:
            allocator.caching_empty()
        elif len(live) > 12 or (live and chance.random() < 0.4):
            free(live.pop(chance.randrange(len(live))))
        else:
            live.append(allocate(512 * chance.choice([1, 100, 3000, 9000, 20000])))


def keep_statistic() -> None:
    allocate(MIB)


def fragment() -> None:
    """Leaves, in 16 MiB, a small block at 6 MiB and another at 15 MiB."""
    first = allocate(6 * MIB)
    keep_statistic()
    filler = allocate(MIB)
    second = allocate(7 * MIB)
    keep_statistic()
    for block in (first, filler, second):
        free(block)


def retry() -> None:
    """Of 64 MiB, the cache must be emptied to make room."""
    free(allocate(40 * MIB))
    assert allocate(50 * MIB)


def reuse() -> None:
    """The driver refuses, and the request is then served with no second call."""
    free_later(allocate(40 * MIB))
    assert allocate(30 * MIB)


def run_out() -> None:
    allocate(20 * MIB)
    assert not allocate(50 * MIB + 512)


def bystander() -> None:
    """Someone else's failure, and then a tensor that is larger but comes from the cache."""
    free(allocate(40 * MIB))
    driver = ctypes.CDLL("libcuda.so.1")
    assert driver.cuMemAlloc_v2(ctypes.byref(ctypes.c_uint64()), ctypes.c_size_t(30 * MIB)) == 2
    assert allocate(35 * MIB)


def other_device_type() -> None:
    allocator.caching_start(XPU, 1, False)
    allocate(MIB)


allocator.caching_start(CUDA, 1, sys.argv[2] == "expandable")
globals()[sys.argv[3]]()
names = ["end_allocated", "end_reserved", "peak_allocated", "peak_reserved"]
print(json.dumps(dict(zip(names, (ctypes.c_size_t * 4).in_dll(allocator, "counters")))))
