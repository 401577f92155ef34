"""How small a packed trace is, and how fast it reads."""

from pathlib import Path

from frame import TOOL, Figures, Pair, Row, command, run
from rows_analysis import record
from workload import EVENTS, budget


def size(folder: Path) -> Pair:
    record(folder / "trace", f"--events {EVENTS}")

    def measure() -> Figures:
        run([TOOL, "pack", folder / "trace", "-o", folder / "packed"])
        return {"bytes": (folder / "packed").stat().st_size / EVENTS}

    return Pair(measure, budget(bytes=6))


def reading(folder: Path) -> Pair:
    report = record(folder / "trace", "")
    run([TOOL, "pack", folder / "trace", "-o", folder / "packed"])
    return Pair(command([TOOL, "report", folder / "packed"]), command(report))


ROWS = [
    Row("pack-size", "bytes for each event of a packed trace, against 6", size, {"bytes": 1}, 1),
    Row("pack-report", "report on a packed trace, against the original", reading, {"cpu": None}, 3),
]
