"""Loads stand-ins for XLA's plugin as jaxlib does, and runs two executables that share one address in each."""

import ctypes
import sys
from pathlib import Path

FIRST_FUNCTION, DESTROY, EXECUTE = 5, 50, 55


def protections(path):
    return [line.split()[:2] for line in Path("/proc/self/maps").read_text().splitlines() if line.endswith(path)]


for path in sys.argv[1:]:
    plugin = ctypes.CDLL(path)
    before = protections(path)
    plugin.GetPjrtApi.restype = ctypes.POINTER(ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p))
    table = plugin.GetPjrtApi()
    assert before and protections(path) == before
    executable = ctypes.create_string_buffer(32)
    for executable.value in (b"jit_first", b"jit_second"):
        for entry in (EXECUTE, DESTROY):
            arguments = (ctypes.c_size_t * 6)(48, 0, ctypes.addressof(executable), 0, 0, 1)
            assert table[FIRST_FUNCTION + entry](arguments) is None
