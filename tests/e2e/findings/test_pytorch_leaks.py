"""Leaks planted in CUDA PyTorch on the mock, and loops that only look like them, against PyTorch's own counter."""

import re

import pytest
from harness import dependency, json_lines, report_of, tool, trace
from pytorch import SCRIPTS, Workload

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

COUNT = 12
SCRIPT = SCRIPTS / "leaks.py"
LEAKY, STEADY = (re.findall(rf"^def ({kind}_\w+)", SCRIPT.read_text(), re.MULTILINE) for kind in ("leak", "steady"))


@pytest.fixture(scope="module")
def loops(tmp_path_factory):
    command = [dependency("torch-cuda") / "bin/python", SCRIPT, COUNT, *LEAKY, *STEADY, "outsized_batch"]
    traced = trace(command, tmp_path_factory.mktemp("leaks"), card="h100", env=Workload("").env, timeout=600)
    return traced, {said["name"]: said for said in json_lines(traced.stdout)}


def leaks(loops, name):
    report = loops[0].report("--pid", loops[1][name]["pid"])
    return [finding for finding in report["findings"] if finding["kind"] == "leak"]


@pytest.mark.parametrize("name", LEAKY)
def test_a_planted_leak_is_found_and_measured(loops, name):
    held, found = loops[1][name]["held"], leaks(loops, name)
    a_step = (held[-1] - held[0]) / (len(held) - 1)
    assert sum(leak["bytes"] for leak in found) == pytest.approx(a_step * len(held), rel=0.05)
    frame = next(frame for frame in found[0]["stack"] if frame["function"] == name)
    if name not in ("leak_models", "leak_hook"):
        assert SCRIPT.read_text().splitlines()[frame["line"] - 1].endswith("# leak")


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_loop_has_no_leak(loops, name):
    assert leaks(loops, name) == []


def test_a_search_that_ends_on_a_failed_try_is_no_oom(loops):
    failures = loops[0].report("--pid", loops[1]["steady_search"]["pid"])["failures"]
    assert failures and not any(failure["oom"] for failure in failures)


def test_a_small_leak_is_not_blamed_for_a_batch_that_would_never_fit(loops):
    oom, leak = loops[0].report("--pid", loops[1]["outsized_batch"]["pid"])["findings"][:2]
    assert (oom["cause"], leak["kind"]) == ("too_large", "leak")


def test_the_budget_catches_a_list_that_python_frees_at_shutdown(loops):
    check = "check", loops[0].folder, "--pid", loops[1]["leak_list"]["pid"], "--max-leak"
    tool(*check, f"{COUNT}MiB")
    assert "leak_list" in tool(*check, f"{COUNT - 1}MiB", status=1).stdout


def test_a_leak_survives_compaction_and_packing(tmp_path):
    command = [dependency("torch-cuda") / "bin/python", SCRIPT, 400, "leak_scalar"]
    env = {**Workload("").env, "GPUMEMTRACE_MAX_SIZE": "1M"}
    folder = trace(command, tmp_path, card="h100", env=env, timeout=600).folder
    assert "compacted away" in tool("pack", folder, "-o", tmp_path / "packed").stderr
    for path in folder, tmp_path / "packed":
        (leak,) = (finding for finding in report_of(path)["findings"] if finding["kind"] == "leak")
        assert leak["bytes"] == 400 * 512 and "512 B a step" in leak["summary"]
