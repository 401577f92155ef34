"""What a benchmark row is. Any rows_*.py here with a list ROWS is found by run.py.

    def prepare(folder: Path) -> Pair:
        return Pair(subject=command([TOOL, "report", trace]), baseline=command(["cat", trace]))

    ROWS = [Row("report", "report, against cat", prepare, {"time": 3})]
"""

import os
import resource
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUMEMTRACE_BUILD", SOURCE / "build")).resolve()
TOOL = BUILD / "bin/gpumemtrace"

# One run's figures: "time" and "cpu" in seconds, "memory" in bytes, or plain numbers under any other name.
Figures = dict[str, float]
Measure = Callable[[], Figures]
Words = Sequence[str | Path]


class Unavailable(Exception):
    """Raised by a row's prepare(), with the name of what it needs."""


@dataclass(frozen=True)
class Pair:
    subject: Measure
    baseline: Measure


@dataclass(frozen=True)
class Row:
    name: str
    description: str
    prepare: Callable[[Path], Pair]  # It gets an empty folder, which is removed afterwards.
    targets: Mapping[str, float | None]  # By figure: the most that subject / baseline may be. None only shows it.
    rounds: int = 9


def shared(relative: str) -> Path:
    """A path under the optional ../shared folder of sample files."""
    path = SOURCE.parent / "shared" / relative
    if not path.exists():
        raise Unavailable(f"../shared/{relative}")
    return path


def run(words: Words, env: Mapping[str, str] | None = None, stdout: int = subprocess.PIPE) -> str:
    """Run a command that must succeed, with `env` added to ours, and return its output."""
    environment = {**os.environ, **env} if env else None
    result = subprocess.run(words, env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True, check=True)
    return result.stdout


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command(words: Words, env: Mapping[str, str] | None = None, before: Callable[[], object] | None = None) -> Measure:
    """A command's "time" from start to end, and its "cpu" time, which a busy machine disturbs less.

    `before` runs first each time, and is not timed.
    """

    def measure() -> Figures:
        if before:
            before()
        start, cpu = time.perf_counter(), children_cpu()
        run(words, env, subprocess.DEVNULL)
        return {"time": time.perf_counter() - start, "cpu": children_cpu() - cpu}

    return measure


def command_with_memory(words: Words, folder: Path, env: Mapping[str, str] | None = None) -> Measure:
    """As command(), with its peak resident "memory" too."""
    # A child of this process would start out with this process's peak, so a small program starts it.
    peak = folder / "peak-kibibytes"
    timed = command(["/usr/bin/time", "--format=%M", f"--output={peak}", *words], env)
    return lambda: {**timed(), "memory": 1024 * int(peak.read_text())}
