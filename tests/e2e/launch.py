"""What the tests of `gpumemtrace run` share."""

import sys

from harness import dump, tool

ALLOCATE = """
import ctypes
cuda = ctypes.CDLL("libcuda.so.1")
context, block = ctypes.c_void_p(), ctypes.c_uint64()
assert cuda.cuInit(0) == 0
assert cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
assert cuda.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(12288)) == 0
"""


def python(source, *arguments):
    return [sys.executable, "-I", "-S", "-c", source, *arguments]


def variables(*flags, **options):
    lines = tool("run", *flags, "env", "-0", **options).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


def sizes(folder):
    return [event["size"] for event in dump(folder) if event["event"] == "allocate"]
