"""A report on a job of 1,024 ranks takes time in proportion to its events."""

import importlib
import sys
from functools import partial
from pathlib import Path

from frame import TOOL, Measure, Pair, Row, command_with_memory

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
Process = importlib.import_module("trace_writer").Process  # Shared with the tests, and so without annotations.

GPUS_PER_HOST = 8


def write_job(folder: Path, ranks: int, steps: int) -> None:
    process = Process()
    for step in range(steps):
        process.allocate(0x1000 * (step + 1), 4096, device=1000)
        if step % 4:
            process.free(0x1000 * (step + 1))
    process.end()
    for rank in range(ranks):
        copy = Process(pid=100 + rank, host=f"node{rank // GPUS_PER_HOST}", rank=rank)
        copy.device(0, id=1000, uuid=f"GPU-{rank}")
        copy.records += process.records
        copy.write(folder)


def prepare(large: tuple[int, int], small: tuple[int, int], folder: Path) -> Pair:
    def measure(ranks: int, steps: int) -> Measure:
        job = folder / f"job-{ranks}-{steps}"
        write_job(job, ranks, steps)
        return command_with_memory([TOOL, "report", job], folder)

    return Pair(measure(*large), measure(*small))


ROWS = [
    Row(
        f"scale-job-{name}",
        f"report on 1,024 ranks, against an eighth of the {name}",
        partial(prepare, (1024, 400), small),
        {"time": 12, "cpu": None, "memory": 12},
        rounds=7,
    )
    for name, small in [("events", (1024, 50)), ("ranks", (128, 400))]
]
