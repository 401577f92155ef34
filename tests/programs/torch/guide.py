"""The train.py of the guides. With the stand-in allocator on a mock GPU of 1 GiB, its last step does not fit."""

import ctypes
import os

MIB = 2**20
CUDA = 1

allocator = ctypes.CDLL(os.environ["STAND_IN_ALLOCATOR"], ctypes.RTLD_LOCAL)
empty, free = allocator.caching_allocate, allocator.caching_free
empty.restype = ctypes.c_uint64
empty.argtypes = free.argtypes = [ctypes.c_uint64]
allocator.caching_start(CUDA, 0, "expandable_segments:True" in os.environ.get("PYTORCH_CUDA_ALLOC_CONF", ""))


def load_model() -> list:
    return [empty(32 * MIB), empty(256 * MIB), empty(256 * MIB)]


def attention(length: int) -> int:
    return empty(length * length * 8)


def step(length: int) -> None:
    activations = empty(length * MIB // 64)
    scores = attention(length)
    if scores:
        free(scores)
    free(activations)


model = load_model()
for tokens in (1024, 4096, 8192):
    step(tokens)
