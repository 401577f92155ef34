"""The report of the running trace."""

from __future__ import annotations

import os
import sys

from . import _library

_UNTRACED = """\
gpumemtrace: this process is not traced, so there is nothing to report.
Start it with `gpumemtrace run -- python ...`, or a notebook with `gpumemtrace run -- jupyter lab`."""


def report(*options: str) -> None:
    """Print the report of the trace so far. `options` are those of `gpumemtrace report`, as in "--at", "end"."""
    if _library.annotate is None:
        print(_UNTRACED, file=sys.stderr)
        return
    import subprocess

    # Through sys.stdout, since a notebook does not show what a child writes.
    try:
        folder = os.fsdecode(os.path.dirname(_library.sync()[2]))
        result = subprocess.run([_library.command(), "report", folder, *options], stdin=subprocess.DEVNULL,
                                capture_output=True, encoding="utf-8", errors="replace")
    except (OSError, _library.TraceError) as error:
        print(f"gpumemtrace: {error}", file=sys.stderr)
        return
    print(result.stdout, end="", flush=True)
    print(result.stderr, end="", file=sys.stderr, flush=True)
