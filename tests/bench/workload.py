"""Running tests/programs/stacks/workload.c, bare or under a tracer."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from frame import BUILD, Measure, Unavailable, Words, run

LIBRARY = BUILD / "lib/libgpumemtrace.so"
PROGRAMS = BUILD / "tests/programs"
ON_GPU = PROGRAMS / "workload_gpu"
ON_HEAP = PROGRAMS / "workload_heap"
EVENTS = 4_000_000


@dataclass(frozen=True)
class Cost:
    seconds: float  # Of the program's own threads' CPU time, for each event.
    peak_bytes: int


def cost(words: Words, env: Mapping[str, str] | None = None) -> Cost:
    line = next(line for line in run(words, env).splitlines() if line.startswith("workload "))
    if env and "LD_PRELOAD" in env and not any(Path(env["GPUMEMTRACE_OUTPUT"]).glob("*.segment")):
        raise RuntimeError(f"{LIBRARY} recorded nothing")
    _, nanoseconds, peak = line.split()
    return Cost(float(nanoseconds) * 1e-9, int(peak))


def tracing(trace: Path, **settings: str) -> dict[str, str]:
    """The environment that records into `trace`, which is emptied, and keeps every event."""
    shutil.rmtree(trace, ignore_errors=True)
    return {"LD_PRELOAD": str(LIBRARY), "GPUMEMTRACE_OUTPUT": str(trace), "GPUMEMTRACE_MAX_SIZE": "off", **settings}


def under_heaptrack(folder: Path, words: Words) -> Words:
    if not shutil.which("heaptrack"):
        raise Unavailable("heaptrack")
    return ["heaptrack", "--output", folder / "heap", *words]


def budget(**figures: float) -> Measure:
    """A baseline that is a fixed allowance."""
    return lambda: figures
