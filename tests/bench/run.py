"""Measure each row beside its baseline, in turns, and say whether the ratio of their medians holds its target."""

import argparse
import importlib
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from frame import BUILD, Figures, Pair, Row, Unavailable

COLUMNS = "{:<26} {:<8} {:>11} {:>11} {:>7} {:>7}  {}"


def find_rows() -> list[Row]:
    modules = sorted(Path(__file__).parent.glob("rows_*.py"))
    return [row for module in modules for row in importlib.import_module(module.stem).ROWS]


def take_turns(pair: Pair, rounds: int) -> tuple[list[Figures], list[Figures]]:
    """One round warms the caches and is not counted. The sides swap, so that neither always goes first."""
    subject: list[Figures] = []
    baseline: list[Figures] = []
    sides = [(pair.subject, subject), (pair.baseline, baseline)]
    for _ in range(rounds + 1):
        for measure, results in sides:
            results.append(measure())
        sides.reverse()
    return subject[1:], baseline[1:]


def worded(figure: str, value: float) -> str:
    if figure == "memory":
        return f"{value / 2**20:.1f} MiB"
    if figure not in ("time", "cpu"):
        return f"{value:.4g}"
    unit, scale = next((pair for pair in [("s", 1.0), ("ms", 1e-3), ("us", 1e-6)] if value >= pair[1]), ("ns", 1e-9))
    return f"{value / scale:.2f} {unit}"


def measure_row(row: Row, rounds: int) -> bool:
    """Print the row's lines. False means that a target is missed."""
    with tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as folder:
        try:
            sides = take_turns(row.prepare(Path(folder)), rounds)
        except Unavailable as missing:
            print(f"{row.name:<26} skipped: needs {missing}", flush=True)
            return True
        except subprocess.CalledProcessError as failure:
            print(f"{row.name:<26} FAILED: {failure}\n{failure.stderr}", flush=True)
            return False

    held = True
    for figure, target in row.targets.items():
        subject, baseline = (statistics.median(figures[figure] for figures in side) for side in sides)
        ratio = subject / baseline
        verdict = ("", "") if target is None else (f"{target:g}", "holds" if ratio <= target else "MISSED")
        cells = (row.name, figure, worded(figure, subject), worded(figure, baseline), f"{ratio:.2f}", *verdict)
        print(COLUMNS.format(*cells).rstrip(), flush=True)
        held &= target is None or ratio <= target
    return held


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW", help="a row's name, or how several start (default: all)")
    parser.add_argument("--list", action="store_true", help="say what each row compares, and measure nothing")
    parser.add_argument("--rounds", type=int, metavar="N", help="measure N times (default: the row's own number)")
    options = parser.parse_args()
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds needs at least 1")

    rows = find_rows()
    for name in options.names:
        if not any(row.name.startswith(name) for row in rows):
            parser.error(f"no row starts with '{name}'; --list names them")
    rows = [row for row in rows if row.name.startswith(tuple(options.names or [""]))]
    if options.list:
        print("\n".join(f"{row.name:<26} {row.description}" for row in rows))
        return 0

    print(COLUMNS.format("row", "figure", "median", "baseline", "ratio", "at most", "").rstrip(), flush=True)
    missed = [row.name for row in rows if not measure_row(row, options.rounds or row.rounds)]
    if missed:
        print("missed: " + ", ".join(missed))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
