"""Buffers straight from CUDA's driver, which are freed when the last reference goes."""

import ctypes

MIB = 2**20
cuda = ctypes.CDLL("libcuda.so.1")
assert cuda.cuInit(0) == 0


class Buffer:
    def __init__(self, size, device=0):
        context, pointer = ctypes.c_void_p(), ctypes.c_uint64()
        assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), device) == 0
        assert cuda.cuCtxSetCurrent(context) == 0
        assert cuda.cuMemAlloc_v2(ctypes.byref(pointer), ctypes.c_size_t(size)) == 0
        self.__cuda_array_interface__ = {"data": (pointer.value, False)}
        self.pointer = pointer

    def __del__(self, free=cuda.cuMemFree_v2):
        free(self.pointer)


def churn(count):
    for size in range(count):
        Buffer(1 + size * 7919 % 4096)
