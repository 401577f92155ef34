"""Allocate through ctypes, which releases the GIL, and print the stack that Python itself sees."""

import ctypes
import itertools
import json
import os
import sys
from types import FrameType
from typing import Optional

driver = ctypes.CDLL("libcuda.so.1")
context = ctypes.c_void_p()
assert driver.cuInit(0) == 0
assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
sizes = itertools.count(1)


def witness(size: int) -> ctypes.c_size_t:
    frames = []
    frame: Optional[FrameType] = sys._getframe(1)
    while frame:
        frames.append((frame.f_code.co_name, frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    sys.stdout.write(json.dumps({"pid": os.getpid(), "size": size, "frames": frames}) + "\n")
    sys.stdout.flush()
    return ctypes.c_size_t(size)


def allocate() -> int:
    """Each call has a size of its own, by which the test finds its event."""
    block = ctypes.c_uint64()
    driver.cuCtxSetCurrent(context)
    if driver.cuMemAlloc_v2(ctypes.byref(block), witness(next(sizes))) == 0:
        driver.cuMemFree_v2(block)
    return 0
