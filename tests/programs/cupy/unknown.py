"""unknown.py release | signature FOLDER: use a CuPy that is not as the library expects, but works."""

import ctypes
import importlib.util
import sys
import types
from pathlib import Path

import on_mock

SIGNATURE = b"int (int __pyx_skip_dispatch)"


def mend_signature(module):
    ctypes.pythonapi.PyCapsule_SetName(module.__pyx_capi__["_has_memory_hooks"], SIGNATURE)


if sys.argv[1] == "release":
    sys.modules["cupy._version"] = types.SimpleNamespace(__version__="99.1.0")
else:
    (original,) = Path(importlib.util.find_spec("cupy").origin).parent.glob("cuda/memory_hook.*.so")
    copy = Path(sys.argv[2], "cupy/cuda", original.name)
    copy.parent.mkdir(parents=True)
    copy.write_bytes(original.read_bytes().replace(SIGNATURE, b"int (long __pyx_skip_dispatc)"))
    on_mock.after_import("cupy.cuda.memory_hook", mend_signature, str(copy.parent))

cupy = on_mock.import_cupy()
pool = on_mock.main_pool()
cupy.empty(4096, "uint8")
kept = cupy.empty(1024, "uint8")
print(pool.used_bytes(), pool.total_bytes())
