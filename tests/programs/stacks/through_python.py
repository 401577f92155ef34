"""Calls the driver from wherever the standard library's C code calls back into Python, and prints how often."""

import ctypes
import functools
import json
import random
import re
import threading
from xml.parsers import expat

driver = ctypes.CDLL("libcuda.so.1")
calls = []


def descend(chooser, depth):
    if not depth:
        calls.append(driver.cuMemFree_v2(ctypes.c_uint64(1)))
        return 0

    def again(*_):
        return descend(chooser, depth - 1)

    def parse():
        parser = expat.ParserCreate()
        parser.StartElementHandler = again
        parser.Parse("<a/>")

    chooser.choice(
        [
            lambda: sorted([0], key=again),
            lambda: functools.reduce(again, [0, 0]),
            lambda: json.loads('[{"a": 1}]', object_hook=again),
            lambda: json.dumps([[object()]], default=again),
            lambda: re.sub("a", lambda _: str(again()), "a"),
            lambda: list(again() for _ in "a"),
            lambda: ctypes.CFUNCTYPE(ctypes.c_int)(again)(),
            parse,
        ]
    )()
    return 0


def work(seed):
    chooser = random.Random(seed)
    for _ in range(6000):
        descend(chooser, chooser.randrange(5))


thread = threading.Thread(target=work, args=[1])
thread.start()
work(2)
thread.join()
print(len(calls))
