"""Regions, marks and labels."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Callable, TypeVar, cast

from . import _library

_TRACED = _library.annotate is not None
if _TRACED:
    from . import _regions

Function = TypeVar("Function", bound=Callable[..., Any])


def _is_compiling() -> bool:
    """Whether torch.compile is tracing the caller. Any call into the library would then break its graph."""
    compiler = sys.modules.get("torch.compiler")
    return compiler is not None and hasattr(compiler, "is_dynamo_compiling") and compiler.is_dynamo_compiling()


def _is_recorded() -> bool:
    return _TRACED and not _is_compiling()


def _check_name(name: object, example: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a name is a str, as in {example}, not {type(name).__name__}")


class Region:
    """What region() returns. It may be entered again, also by several threads."""

    def __init__(self, name: str) -> None:
        self._name = bytearray(_library.encode(name)) if _TRACED else None

    def __enter__(self) -> None:
        if self._name is not None and not _is_compiling():
            _regions.enter(self._name)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._name is not None and not _is_compiling():
            _regions.leave(self._name)

    def __call__(self, function: Function) -> Function:
        if isinstance(function, type):
            raise TypeError("gpumemtrace.region decorates functions and methods, not classes")
        if self._name is None:
            return function
        if isinstance(function, (staticmethod, classmethod)):
            method: Any = function
            return cast(Function, type(method)(self(method.__func__)))
        return cast(Function, _regions.wrap(function, self._name, _is_recorded))


def region(name: str) -> Region:
    """Name a phase, as a context manager or a decorator. What the thread or task allocates in it belongs to it.

    A decorated generator or async function is inside the region only while it runs.
    """
    _check_name(name, 'gpumemtrace.region("load")')
    if _is_compiling():  # It resumes after a graph break only in the context managers that it knows.
        return cast(Region, contextlib.nullcontext())
    return Region(name)


def mark(name: str) -> None:
    """Name this instant, for `--at mark:NAME`, `--from` and `--to`."""
    _check_name(name, 'gpumemtrace.mark("warm")')
    if _is_recorded() and _library.annotate is not None:
        _library.annotate(_library.MARK, _library.encode(name), None, 0)


def _addresses(memory: Any) -> list[int]:
    """Each library's own way comes first, since __cuda_array_interface__ may wait for the GPU or refuse."""
    if isinstance(memory, int):
        return [memory]
    kind = type(memory)
    if hasattr(kind, "data_ptr"):  # PyTorch. A DTensor keeps its memory in a tensor inside.
        tensor = getattr(memory, "_local_tensor", memory)
        return [] if tensor.is_meta or hasattr(tensor, "fake_mode") else [tensor.data_ptr()]
    if hasattr(kind, "addressable_data"):  # JAX. Its addressable_shards would put the array in a cycle.
        count = len(memory.sharding.addressable_devices)
        return [(memory.addressable_data(i) if count > 1 else memory).unsafe_buffer_pointer() for i in range(count)]
    if hasattr(kind, "device_ctypes_pointer"):  # Numba
        return [memory.device_ctypes_pointer.value or 0]
    if kind.__module__.partition(".")[0] == "cupy" and hasattr(memory, "data"):
        return [memory.data.ptr]
    if hasattr(memory, "__cuda_array_interface__"):
        return [memory.__cuda_array_interface__["data"][0]]
    return [int(memory.ptr if hasattr(memory, "ptr") else memory.value)]  # A pointer of CuPy's, RMM's or ctypes'.


def label(memory: object, name: str) -> None:
    """Name the allocation that holds a tensor, an array or an address.

    What has no memory on a GPU, such as a CPU tensor, a tracer or None, is passed over.
    """
    _check_name(name, 'gpumemtrace.label(tensor, "cache")')
    if not _is_recorded() or _library.annotate is None:
        return
    try:
        addresses = _addresses(memory)
    except Exception:  # Tracing must not make a program fail, and each library refuses in its own way.
        return
    for address in addresses:
        _library.annotate(_library.LABEL, _library.encode(name), address, 0)
