"""Import any CuPy so that its pools run on the mock GPU.

From 13 on, CuPy holds NVIDIA's runtime statically, which does not start there. Its pools ask that runtime only for the
current device and the number of devices, so those two are answered by the mock's, which also gives the memory.
"""

import ctypes
import importlib.machinery
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p, py_object

cudart = ctypes.CDLL("libcudart.so.12")
callbacks = []
ctypes.pythonapi.PyCapsule_SetPointer.argtypes = py_object, c_void_p
ctypes.pythonapi.PyCapsule_SetName.argtypes = py_object, c_char_p


def after_import(name, action, folder=None):
    """Call `action` with that extension module before any other can link to it. `folder` has another copy of it."""

    class Loader(importlib.machinery.ExtensionFileLoader):
        def exec_module(self, module):
            super().exec_module(module)
            action(module)

    class Finder:
        @staticmethod
        def find_spec(wanted, path, target=None):
            if wanted != name:
                return None
            spec = importlib.machinery.PathFinder.find_spec(name, [folder] if folder else path)
            spec.loader = Loader(name, spec.origin)
            return spec

    sys.meta_path.insert(0, Finder)


def ask(function):
    answer = c_int()
    assert function(byref(answer)) == 0
    return answer.value


def answer_from_mock(runtime):
    if is_static():
        for name, function in ("getDevice", cudart.cudaGetDevice), ("getDeviceCount", cudart.cudaGetDeviceCount):
            callbacks.append(ctypes.PYFUNCTYPE(c_int, c_int)(lambda _, function=function: ask(function)))
            ctypes.pythonapi.PyCapsule_SetPointer(runtime.__pyx_capi__[name], ctypes.cast(callbacks[-1], c_void_p))


def is_static():
    return not sys.modules["cupy._version"].__version__.startswith("12.")


def import_cupy():
    after_import("cupy_backends.cuda.api.runtime", answer_from_mock)
    import cupy

    return cupy


def new_stream():
    stream = c_void_p()
    assert cudart.cudaStreamCreate(byref(stream)) == 0
    return sys.modules["cupy"].cuda.ExternalStream(stream.value)


def new_pool(managed=False):
    cuda = sys.modules["cupy"].cuda
    if not is_static():
        return cuda.MemoryPool(cuda.malloc_managed if managed else None)

    def allocate(size, device):
        address = c_void_p()
        function = cudart.cudaMallocManaged if managed else cudart.cudaMalloc
        if status := function(byref(address), c_size_t(size), 1):
            raise cuda.runtime.CUDARuntimeError(status)
        return address.value

    def free(address, device, function=cudart.cudaFree, pointer=c_void_p):  # It also runs when the globals are gone.
        function(pointer(address))

    return cuda.MemoryPool(cuda.PythonFunctionAllocator(allocate, free).malloc)


def main_pool():
    """The pool that arrays come from."""
    cupy = sys.modules["cupy"]
    if not is_static():
        return cupy.get_default_memory_pool()
    pool = new_pool()
    cupy.cuda.set_allocator(pool.malloc)
    return pool
