"""The way into libgpumemtrace.so, if this process was started with it. Nothing here loads it."""

from __future__ import annotations

import os
from typing import Callable, Optional, cast

from . import _paths

# As in include/gpumemtrace/annotate.h and follow.h.
PUSH, POP, MARK, LABEL, SYNC, CELL = 1, 2, 3, 4, 1000, 1001
FOLLOW_ARGUMENT = "--follow-tests"

_SYNC_SIZE = 8192
_FILE_NAME = "libgpumemtrace.so"

Entry = Callable[[int, Optional[bytes], object, int], None]


def _find_entry() -> Entry | None:
    # The library sets the first when it starts. Looking there spares an untraced program the import of ctypes.
    if "GPUMEMTRACE_RUN" not in os.environ and _FILE_NAME not in os.environ.get("LD_PRELOAD", ""):
        return None
    import ctypes

    # The calls are short, so they keep the GIL.
    entry = getattr(ctypes.PyDLL(None), "gpumemtrace_annotate", None)
    if entry is not None:
        entry.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t
        entry.restype = None
    return cast(Optional[Entry], entry)


annotate = _find_entry()


def encode(name: str) -> bytes:
    return name.encode("utf-8", "backslashreplace").replace(b"\0", b"\\0")


class TraceError(Exception):
    """The trace of this process cannot be read."""


def sync() -> list[bytes]:
    """Write out all that is recorded, and return the POSITION, DROPPED and STEM of follow.h."""
    import ctypes

    text = ctypes.create_string_buffer(_SYNC_SIZE)
    if annotate is not None:
        annotate(SYNC, None, text, _SYNC_SIZE)
    if not text.value:
        raise TraceError("the trace cannot be written, or the library is older than this package")
    return text.value.split(b" ", 2)


def command() -> str:
    """The command that was installed with the loaded library, which need not be this package's own."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            paths = [os.fsdecode(line.split(None, 5)[-1].rstrip(b"\n")) for line in maps if b"/libgpumemtrace" in line]
    except OSError:
        paths = []
    for path in paths:
        beside = os.path.normpath(os.path.join(path, "../../bin/gpumemtrace"))
        if os.path.basename(path).startswith(_FILE_NAME) and os.access(beside, os.X_OK):
            return beside
    return _paths.COMMAND
