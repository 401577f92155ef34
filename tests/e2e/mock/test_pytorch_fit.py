"""`fit` and `run --stop-when-steady` on PyTorch's CUDA build. The truth is what the script does untraced."""

import json
from pathlib import Path

import pytest
from harness import GIB, columns, dependency, report_of, tool, untraced
from job import TORCHRUN_ON_LOOPBACK
from pytorch import SCRIPTS, Workload

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

ENV = Workload("endless").env


def script(*arguments, launcher=()):
    return [dependency("torch-cuda") / "bin/python", *launcher, SCRIPTS / "endless.py", *arguments]


def test_the_answer_fits_and_the_next_does_not():
    card = ["--mock-card", "t4", "--mock-memory", 8 * GIB]
    result = tool("fit", *card, "--range", "1:4096", "--json", "--", *script("language", "{}"), env=ENV, timeout=600)
    answer = json.loads(result.stdout)
    assert len(answer["runs"]) <= 8 and answer["lower_bound"] is None
    options = {"card": "t4", "memory": 8 * GIB, "env": ENV}
    peaks = untraced(script("language", answer["largest"], 20), **options).stdout.split()
    assert [answer["peak_allocated"], answer["peak_reserved"]] == list(map(int, peaks))
    assert "OutOfMemoryError" in untraced(script("language", answer["largest"] + 1, 20), status=1, **options).stderr


def stop(folder, command, gpus=1):
    flags = ["--mock-card", "h100", "--mock-context-memory=0", f"--mock-gpu={gpus}", "--stop-when-steady"]
    before = set(Path("/dev/shm").iterdir())
    tool("run", "-o", folder, *flags, "--", *command, env=ENV)
    report = report_of(folder)
    assert columns(report["incomplete"], "kind") == ["stopped"]
    for pid in columns(report["processes"], "pid"):
        assert not Path(f"/proc/{pid}").exists()
        assert [path for path in set(Path("/dev/shm").iterdir()) - before if f"_{pid}_" in path.name] == []
    return report


def test_accumulation_is_followed_up_to_the_optimizers_step(tmp_path):
    report = stop(tmp_path, script("accumulating", 2))
    peak, _ = untraced(script("accumulating", 2, 3), card="h100", env=ENV).stdout.split()
    assert report["devices"][0]["peak_allocated"] == int(peak)


def test_two_ranks_are_both_stopped(tmp_path):
    launcher = [*TORCHRUN_ON_LOOPBACK, "--nproc-per-node", 2]
    report = stop(tmp_path, script("language", 8, launcher=launcher), gpus=2)
    ranks = [process for process in report["processes"] if process["rank"] is not None]
    assert columns(ranks, "rank", "ending") == [(0, "stopped"), (1, "stopped")]
    assert min(columns(ranks, "steps")) > 3
