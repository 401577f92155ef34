"""What recording costs the traced program."""

import os
import shutil
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from frame import BUILD, Figures, Measure, Pair, Row, Unavailable, Words
from workload import EVENTS, ON_GPU, ON_HEAP, PROGRAMS, budget, cost, tracing, under_heaptrack

FROM_PYTHON = """
import ctypes, sys
words = [word.encode() for word in sys.argv[1:]]
def descend(depth):
    if depth:
        return descend(depth - 1)
    ctypes.CDLL(sys.argv[1]).main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words))
descend(30)  # With the module's own, 32 frames.
"""


def added_by_us(folder: Path, words: Words, **settings: str) -> Measure:
    return lambda: {"time": cost(words, tracing(folder / "trace", **settings)).seconds - cost(words).seconds}


def added_by_other(traced: Words, bare: Words) -> Measure:
    return lambda: {"time": cost(traced).seconds - cost(bare).seconds}


def against_heaptrack(options: str, **settings: str) -> Callable[[Path], Pair]:
    def prepare(folder: Path) -> Pair:
        bare: Words = [ON_HEAP, *options.split()]
        theirs = added_by_other(under_heaptrack(folder, bare), bare)
        return Pair(added_by_us(folder, [ON_GPU, *options.split()], **settings), theirs)

    return prepare


def against_memray(folder: Path) -> Pair:
    python = Path(os.environ.get("GPUMEMTRACE_DEPS", "")) / "memray/bin/python"
    if not python.exists():
        raise Unavailable("memray")
    script = folder / "from_python.py"
    script.write_text(FROM_PYTHON)
    on_gpu, on_heap = (
        [str(script), f"{PROGRAMS}/libworkload_{kind}_library.so", "--threads", "0"] for kind in ("gpu", "heap")
    )
    memray: Words = [python, "-m", "memray", "run", "--native", "--force", "--output", folder / "memray"]
    return Pair(added_by_us(folder, [python, *on_gpu]), added_by_other([*memray, *on_heap], [python, *on_heap]))


def launch_against_allocation(door: str) -> Callable[[Path], Pair]:
    def prepare(folder: Path) -> Pair:
        launches = PROGRAMS / "cuda_launches"
        if not launches.exists():
            raise Unavailable("the CUDA 13 toolkit")
        mock = {"LD_LIBRARY_PATH": str(BUILD / "lib/gpumemtrace/mock")}

        def added() -> Figures:
            traced = cost([launches, door], {**mock, **tracing(folder / "trace")})
            return {"time": traced.seconds - cost([launches, door], mock).seconds}

        return Pair(added, added_by_us(folder, [ON_GPU]))

    return prepare


def trace_size(folder: Path) -> Pair:
    def measure() -> Figures:
        sizes = {}
        for threads in (1, 8):
            cost([ON_GPU, "--threads", str(threads)], tracing(folder / "trace"))
            sizes[f"bytes/{threads}"] = sum(path.stat().st_size for path in (folder / "trace").iterdir()) / EVENTS
        return sizes

    return Pair(measure, budget(**{"bytes/1": 12, "bytes/8": 12}))


def added_memory(folder: Path) -> Pair:
    words: Words = [ON_GPU, "--events", "2000000", "--paths", "100000000"]

    def measure() -> Figures:
        return {"memory": cost(words, tracing(folder / "trace")).peak_bytes - cost(words).peak_bytes}

    return Pair(measure, budget(memory=32e6))


def start_up(folder: Path) -> Pair:
    true = shutil.which("true") or "/bin/true"

    def once(env: Mapping[str, str]) -> float:
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(true, [true], env), 0)
        return time.perf_counter() - start

    bare = dict(os.environ)
    traced = {**bare, "LD_PRELOAD": tracing(folder / "trace")["LD_PRELOAD"]}
    return Pair(
        lambda: {"time": statistics.median(once(traced) - once(bare) for _ in range(200))},
        lambda: {"time": statistics.median(once(bare) for _ in range(200))},
    )


NO_FREE_STACKS = {"GPUMEMTRACE_FREE_STACKS": "off"}
LAUNCH = {"time": 0.05}

ROWS = [
    Row("capture-1", "CPU time added to an event, against heaptrack", against_heaptrack(""), {"time": 0.4}),
    Row("capture-8", "the same on 8 threads", against_heaptrack("--threads 8"), {"time": 0.4}),
    Row("capture-lean-1", "with no stacks on frees", against_heaptrack("", **NO_FREE_STACKS), {"time": 0.3}),
    Row("capture-lean-8", "the same on 8 threads", against_heaptrack("--threads 8", **NO_FREE_STACKS), {"time": 0.3}),
    Row(
        "capture-cold",
        "with 4 MB swept through the caches before each event",
        against_heaptrack("--events 6000 --sweep 4000000"),
        {"time": None},
    ),
    Row("capture-python", "under 32 Python frames, against memray run --native", against_memray, {"time": 0.5}, 5),
    Row("launch", "added to a seen kernel's launch, against an event", launch_against_allocation("linked"), LAUNCH),
    Row("launch-lookup", "the same through cuGetProcAddress", launch_against_allocation("lookup"), LAUNCH),
    Row("launch-runtime", "the same under cudaLaunchKernel", launch_against_allocation("runtime"), LAUNCH),
    Row("capture-size", "bytes an event on 1 and 8 threads, against 12", trace_size, {"bytes/1": 1, "bytes/8": 1}, 3),
    Row("capture-memory", "memory for 2 million distinct stacks, against 32 MB", added_memory, {"memory": 1}, 1),
    Row("capture-start", "time added to `true`, against running it", start_up, {"time": 0.5}),
]
