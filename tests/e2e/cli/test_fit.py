"""`run --stop-when-steady` and `fit`, on a C loop that would take a million steps."""

import json
import math
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import MIB, TOOL, columns, environment, eventually, program, refusal, report_of, tool

pytestmark = pytest.mark.plain_library("`fit` starts the traced processes")

WEIGHTS = 100  # MiB, like all sizes here.
LAST_PAGE = 2  # A card never gives it out.
NOT_REACHED = "later evaluation, checkpoints and longer inputs were not reached"


def steady(case, batch=8):
    return ["run", "-o", "trace", "--mock-gpu", "--stop-when-steady", program("steps_endless"), case, batch]


def search(case, memory, values="1:4096", context=0):
    card = ["--mock-card", "t4", "--mock-memory", f"{memory + LAST_PAGE}M", "--mock-context-memory", f"{context}M"]
    return ["fit", *card, "--range", values, "--json", "--", program("steps_endless"), case, "--batch={}"]


def fit(folder, *arguments, status=0, **options):
    scratch = folder / "scratch"
    scratch.mkdir()
    result = tool(*search(*arguments, **options), cwd=folder, env={"TMPDIR": scratch}, status=status)
    assert list(scratch.iterdir()) == [] and not (folder / "saved").exists()
    return json.loads(result.stdout) if result.stdout else None, result.stderr


def workers(folder):
    return (folder / "pids").read_text().split() if (folder / "pids").exists() else []


def assert_nothing_is_left(folder):
    assert len(workers(folder)) >= 2
    for pid in workers(folder):
        assert not Path("/proc", pid).exists() and list(Path("/dev/shm").glob(f"*endless.{pid}")) == []


def test_a_level_loop_is_stopped_and_is_no_crash(tmp_path):
    result = tool(*steady("level"), cwd=tmp_path)
    assert result.stdout == "" and f"once memory had settled; {NOT_REACHED}" in result.stderr
    assert not (tmp_path / "saved").exists()
    tool("pack", "trace", "-o", "packed", cwd=tmp_path)
    files = sorted((tmp_path / "trace").glob("[!.]*"))
    for paths in ([tmp_path / "trace"], [tmp_path / "packed"], files):
        report = report_of(*paths)
        assert columns(report["incomplete"], "kind") == ["stopped"]
        assert NOT_REACHED in report["incomplete"][0]["summary"]
        assert columns(report["processes"], "ending", "signal") == [("stopped", None)]
        assert report["health"]["warnings"] == [] and report["devices"][0]["peak_reserved"] == (WEIGHTS + 8) * MIB
    text = tool("report", "trace", cwd=tmp_path).stdout
    assert "stopped in step" in text and "killed" not in text


def test_check_does_not_vouch_for_the_rest(tmp_path):
    tool(*steady("level"), cwd=tmp_path)
    assert NOT_REACHED in tool("check", "trace", "--max-peak", "1G", cwd=tmp_path, status=2).stderr
    assert NOT_REACHED in tool("check", "trace", "--max-peak", "1G", "--allow-incomplete", cwd=tmp_path).stderr
    tool("check", "trace", "--max-peak", "1M", cwd=tmp_path, status=1)


def test_a_rise_after_the_first_steps_is_waited_for(tmp_path):
    assert "had settled" in tool(*steady("warm_up"), cwd=tmp_path).stderr
    assert report_of(tmp_path / "trace")["devices"][0]["peak_reserved"] == (WEIGHTS + 16) * MIB


@pytest.mark.parametrize("case, words", [("leak", "still growing"), ("varying", "steps differ")])
def test_what_never_settles_meets_the_step_limit(tmp_path, case, words):
    said = tool(*steady(case), cwd=tmp_path).stderr
    assert "step limit" in said and words in said
    assert words in report_of(tmp_path / "trace")["incomplete"][0]["summary"]


@pytest.mark.parametrize("batch, status", [(8, 0), (3, 3)])
def test_a_program_without_steps_runs_to_its_end(tmp_path, batch, status):
    result = tool(*steady("no_steps", batch), cwd=tmp_path, status=status)
    assert result.stdout == "the end\n" and "stopped" not in result.stderr


def test_a_checkpoint_is_not_cut_short_and_a_log_is_no_obstacle(tmp_path):
    """The runs compete for the processors, so that `run` is slow to read, and its count of steps is stale."""
    def save(number):
        folder = tmp_path / str(number)
        folder.mkdir()
        tool(*steady("saves"), cwd=folder)
        return (folder / "checkpoint").read_text()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(save, range(18))) == {"half, whole"}


def test_every_worker_is_waited_for_and_ended(tmp_path):
    tool(*steady("workers"), cwd=tmp_path)
    assert_nothing_is_left(tmp_path)
    report = report_of(tmp_path / "trace")
    assert columns(report["processes"], "ending") == ["stopped"] * 2 and not (tmp_path / "saved").exists()
    assert all(columns(report["processes"], "steps"))


@pytest.mark.parametrize("verb", ["run", "fit"])
def test_an_interruption_leaves_nothing_behind(tmp_path, verb):
    (tmp_path / "scratch").mkdir()
    command = [str(word) for word in (TOOL, *(steady("workers") if verb == "run" else search("workers", 1000)))]
    env = environment({"TMPDIR": tmp_path / "scratch"}, command)
    with subprocess.Popen(command, cwd=tmp_path, env=env, start_new_session=True) as process:
        eventually(lambda: workers(tmp_path), lambda pids: len(pids) == 2)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT and list((tmp_path / "scratch").iterdir()) == []
    assert_nothing_is_left(tmp_path)
    assert (tmp_path / "saved").exists() == (verb == "run")  # `run` passes the user's own signal on.


@pytest.mark.parametrize("largest, context", [(2, 0), (38, 0), (64, 0), (1234, 300), (4094, 0)])
def test_the_largest_batch_takes_at_most_eight_runs(tmp_path, largest, context):
    answer, said = fit(tmp_path, "level", WEIGHTS + largest + context, context=context)
    runs = columns(answer["runs"], "value", "fits")
    assert answer["largest"] == largest and len(runs) <= 8 and {(largest, True), (largest + 1, False)} <= set(runs)
    assert answer["peak_allocated"] == answer["peak_reserved"] == (WEIGHTS + largest) * MIB
    assert answer["lower_bound"] is None and "not monotonic" in said and NOT_REACHED in said
    assert all(f"with {value}: " in said for value, _ in runs)


def test_memory_that_is_not_linear_in_the_value(tmp_path):
    answer, _ = fit(tmp_path, "square", WEIGHTS + 200_000)
    assert answer["largest"] == math.isqrt(200_000) and len(answer["runs"]) <= 12


def test_nothing_fits(tmp_path):
    answer, _ = fit(tmp_path, "level", WEIGHTS + 4, "5:4096", status=1)
    assert answer["largest"] is answer["peak_reserved"] is None and answer["runs"][-1] == {"value": 5, "fits": False}


def test_everything_fits():
    arguments = [word for word in search("level", 10_000, "10:20") if word != "--json"]
    assert tool(*arguments).stdout == (
        "20 fits, and is the top of the range\n  peak 120 MiB allocated, 120 MiB reserved, of 9.77 GiB\n"
    )


def test_an_oom_that_was_caught_counts_as_in_the_report(tmp_path_factory):
    answer, said = fit(tmp_path_factory.mktemp("over"), "backs_off", WEIGHTS + 50, "1:300")
    assert answer["largest"] == 300 and "got over a failed allocation" in said
    answer, _ = fit(tmp_path_factory.mktemp("not_over"), "gives_up_quietly", WEIGHTS + 50, "1:300")
    assert answer["largest"] == 50


def test_another_failure_ends_the_search(tmp_path):
    answer, said = fit(tmp_path, "breaks_above_100", 1000, status=2)
    assert answer is None and "the data set is too small\n" in said and "exited with status 7" in said


def test_a_leak_gives_only_a_bound(tmp_path):
    answer, said = fit(tmp_path, "leak", 10_000, "7:7")
    assert answer["largest"] == 7 and "still growing" in answer["lower_bound"] and "only a lower bound" in said


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--range 1:9 true {}", "--mock-card"),
        ("--mock-card t5 --range 1:9 true {}", "'t5'"),
        ("--mock-card t4 true {}", "--range"),
        ("--mock-card t4 --range 9 true {}", "two whole numbers"),
        ("--mock-card t4 --range=-1:9 true {}", "two whole numbers"),
        ("--mock-card t4 --range 9:1 true {}", "LOW is above HIGH"),
        ("--mock-card t4 --range 1:9999999999999999999 true {}", "at most"),
        ("--mock-card t4 --range 1:9 true", "{}"),
        ("--mock-card t4 --range 1:9", "{}"),
        ("--mock-card t4 --range 1:9 ./absent {}", "./absent: No such file"),
        ("--mock-card t4 --range 1:9 true {}", "no GPU memory call"),
    ],
)
def test_refusals(arguments, words):
    assert words in refusal("fit", *arguments.split())
