"""How fast the analyzer reads our own traces, and how that grows."""

import os
import random
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from frame import TOOL, Pair, Row, Unavailable, Words, command, command_with_memory, run
from workload import ON_GPU, ON_HEAP, PROGRAMS, budget, cost, tracing, under_heaptrack


def record(trace: Path, options: str, processes: int = 1) -> Words:
    """Trace the workload, and return the command that reports on it."""
    env = tracing(trace, GPUMEMTRACE_RUN="bench")
    for _ in range(processes):
        cost([ON_GPU, *options.split()], env)
    return [TOOL, "report", trace]


def against_heaptrack_print(folder: Path) -> Pair:
    run(under_heaptrack(folder, [ON_HEAP]))
    return Pair(command(record(folder / "trace", "")), command(["heaptrack_print", next(folder.glob("heap.*"))]))


def memory(events: int, live: int) -> Callable[[Path], Pair]:
    def prepare(folder: Path) -> Pair:
        report = record(folder / "trace", f"--events {events} --live {live}")
        return Pair(command_with_memory(report, folder), budget(memory=64e6 + 150 * live))

    return prepare


def tenfold(small: str, large: str, processes: tuple[int, int] = (1, 1)) -> Callable[[Path], Pair]:
    def prepare(folder: Path) -> Pair:
        return Pair(
            command(record(folder / "large", large, processes[1])),
            command(record(folder / "small", small, processes[0])),
        )

    return prepare


def symbols(name: str, folder: Path) -> Pair:
    binary = Path(os.environ.get("GPUMEMTRACE_DEPS", "")) / "memray" / name
    if not binary.exists() or not shutil.which("addr2line"):
        raise Unavailable("conda-forge's Python 3.13 and addr2line")
    listed = re.findall(r"^(\w+) (\w+) [tT] ", run(["nm", "--print-size", binary]), re.MULTILINE)
    functions = [(int(start, 16), int(size, 16)) for start, size in listed]
    chooser = random.Random(1)
    addresses = folder / "addresses"
    addresses.write_text(
        "".join(f"{start + chooser.randrange(size):#x}\n" for start, size in chooser.choices(functions, k=5000))
    )
    fed: Words = ["sh", "-c", 'exec "$@" < "$0"', addresses]
    return Pair(command([*fed, PROGRAMS / "resolve", binary, ""]), command([*fed, "addr2line", "-aifC", "-e", binary]))


ROWS = [
    Row("report-speed", "report on 4 million events, against heaptrack_print", against_heaptrack_print, {"time": 0.5}),
    Row("report-memory-long", "40 million events, against 64 MB", memory(40_000_000, 256), {"memory": 1}, 1),
    Row("report-memory-live", "4 million live, 150 B more each", memory(8_000_000, 4_000_000), {"memory": 1}, 1),
    Row("report-10x-events", "ten times the events", tenfold("--events 1000000", "--events 10000000"), {"time": 12}),
    Row(
        "report-10x-live",
        "a million live allocations in 4 million events, against a tenth of both",
        tenfold("--events 400000 --live 100000", "--events 4000000 --live 1000000"),
        {"time": 12},
    ),
    Row(
        "report-10x-processes",
        "1,000 processes, against 100",
        tenfold("--events 4000", "--events 4000", (100, 1000)),
        {"time": 12},
    ),
    Row(
        "symbols-c",
        "5,000 addresses of CPython, against addr2line -ifC",
        partial(symbols, "bin/python3.13"),
        {"time": 0.2},
        3,
    ),
    Row("symbols-c++", "the same in libstdc++", partial(symbols, "lib/libstdc++.so.6"), {"time": 0.2}),
]
