"""A real PyTorch snapshot, against the least that any script for it must do."""

import shutil
import sys
from pathlib import Path

from frame import TOOL, Pair, Row, Words, command, run, shared

SNAPSHOT = "corpus/torch/training.pickle"


def report(folder: Path) -> Pair:
    snapshot = shared(SNAPSHOT)
    load = "import pickle, sys; pickle.load(open(sys.argv[1], 'rb'))"
    return Pair(command([TOOL, "report", snapshot]), command([sys.executable, "-c", load, snapshot]))


def timeline(folder: Path) -> Pair:
    export: Words = [TOOL, "export", "timeline", shared(SNAPSHOT), "-o"]
    original, target = folder / "original", folder / "target"
    run([*export, original])

    def clear() -> None:
        shutil.rmtree(target, ignore_errors=True)

    # A file system that can share blocks would copy nothing.
    copy: Words = ["cp", "--recursive", "--reflink=never", original, target]
    return Pair(command([*export, target], before=clear), command(copy, before=clear))


ROWS = [
    Row("snapshot-report", "report, against starting Python and pickle.load", report, {"time": 1, "cpu": None}, 21),
    Row("snapshot-timeline", "export timeline, against copying its two files", timeline, {"time": 8, "cpu": None}),
]
