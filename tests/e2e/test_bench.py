"""The benchmark frame's verdicts, on rows whose figures are given and not timed."""

import shutil
import sys

import pytest
from harness import SOURCE, run

ROWS = """
from frame import Pair, Row, command, shared

def given(*values):
    figures = iter(values)
    return lambda folder: Pair(lambda: {"time": next(figures)}, lambda: {"time": 0.002})

ROWS = [
    Row("fast", "", given(9, 0.003, 5, 0.001), {"time": 2}, rounds=3),
    Row("slow", "", given(0.001, 0.005), {"time": 2}, rounds=1),
    Row("broken", "", lambda folder: Pair(command(["false"]), command(["true"])), {"time": 2}),
    Row("absent", "", lambda folder: shared("no such file"), {"time": 2}),
]
"""


@pytest.mark.parametrize(
    "row, status, line",
    [
        ("fast", 0, "fast time 3.00 ms 2.00 ms 1.50 2 holds"),
        ("slow", 1, "slow time 5.00 ms 2.00 ms 2.50 2 MISSED"),
        ("broken", 1, "broken FAILED"),
        ("absent", 0, "absent skipped: needs ../shared/no such file"),
        ("other", 2, "no row starts with 'other'"),
    ],
)
def test_verdicts(tmp_path, row, status, line):
    for name in ("frame.py", "run.py"):
        shutil.copy(SOURCE / "tests/bench" / name, tmp_path)
    (tmp_path / "rows_given.py").write_text(ROWS)
    result = run([sys.executable, tmp_path / "run.py", row], env={"GPUMEMTRACE_BUILD": tmp_path}, status=status)
    assert line in " ".join((result.stdout + result.stderr).split())
