"""Modules, backward lines and ranges, on each release of PyTorch and of Python that the tests install."""

import re
import struct

import pytest
from harness import dependency, json_lines, program, raw_records, run, tool, trace, Traced
from pytorch import SCRIPTS, patched_library

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

SCRIPT = SCRIPTS / "places.py"
CPU_BUILDS = ["torch-oldest", "torch-3.11", "torch", "torch-newest", "torch-3.14"]
MODULES = "paths forward_called_directly two_models made_on_the_way rebuilt rearranged beside_a_writer".split()
BACKWARD = "backward nested_backward failed_backward".split()
RANGES = "ranges beside_the_profiler".split()
FORKS = "forked forked_in_backward".split()
HOST = {"GPUMEMTRACE_HOST": "on"}


def command(build, *cases):
    return [dependency(build) / "bin/python", SCRIPT, "cuda" if build == "torch-cuda" else "cpu", *cases]


def play(tmp_path, build, *cases, **settings):
    options = {"card": "h100", "env": settings} if build == "torch-cuda" else {"mock": False, "env": HOST | settings}
    return trace(command(build, *cases), tmp_path, **options)


def shows(event, wanted):
    lines = [frame["line"] for frame in event["stack"] if frame["file"] == str(SCRIPT)]
    shown = {**event, "in_backward": "Backward" in (event["operator"] or "")}
    return all(value in lines if key == "line" else shown[key] == value for key, value in wanted.items())


def tensors(traced):
    return [event for event in traced.all_events if event["api"] == "torch.allocate"]


def unmet(traced):
    """What the program expected, and no block shows."""
    expected, events = json_lines(traced.stdout), tensors(traced)
    assert expected
    return [wanted for wanted in expected if not any(shows(event, wanted) for event in events)]


def notes(traced):
    return " ".join(re.findall("not recorded: .*", tool("report", traced.folder).stderr))


@pytest.mark.parametrize("build", [*CPU_BUILDS, "torch-cuda"])
def test_each_block_is_in_its_place(tmp_path, build):
    has_ranges = build != "torch-oldest"
    first, last = ([], ["beside_the_history"]) if build == "torch-cuda" else (["after_odd_leaves"], FORKS)
    traced = play(tmp_path, build, *first, *MODULES, *BACKWARD, *has_ranges * RANGES, *last)
    assert unmet(traced) == []
    assert "not in the trace" not in tool("report", traced.folder).stderr
    assert notes(traced) == "" if has_ranges else "ranges and optimizer steps" in notes(traced)


@pytest.mark.parametrize("build", ["torch", "torch-cuda"])
def test_a_pass_that_fails_is_counted_as_ended(tmp_path, build):
    passes = raw_records(play(tmp_path, build, "failed_backward").folder, "passes")
    assert [record["backward"] for record in passes] == [1, 2, 3, 4, 5, 6]


def test_it_can_be_turned_off(tmp_path):
    traced = play(tmp_path, "torch", "paths", "backward", "ranges", GPUMEMTRACE_FRAMEWORKS="off")
    assert {(event["module"], *event["region"]) for event in tensors(traced)} == {(None,)}
    assert raw_records(traced.folder, "passes") == []


@pytest.mark.parametrize(
    "symbol, contents, note",
    [
        ("torch_number_offsets", struct.pack("2Q", 32, 8), "forward lines and modules"),
        ("torch_number_offsets", struct.pack("2Q", 16, 40), "forward lines and modules"),
        ("torch_user_scope", bytes([0]), "ranges and optimizer steps"),
        ("torch_user_scope", bytes([6]), "ranges and optimizer steps"),
    ],
    ids=["later_number", "earlier_number", "operators_scope", "unused_scope"],
)
def test_a_wrong_offset_turns_its_feature_off_and_harms_nothing(tmp_path, symbol, contents, note):
    library, folder = patched_library(tmp_path, symbol, contents), tmp_path / "trace"
    result = run(command("torch", "numbers"), env={"LD_PRELOAD": library, "GPUMEMTRACE_OUTPUT": folder, **HOST})
    assert result.stdout == run(command("torch", "numbers")).stdout
    traced = Traced(folder)
    assert note in notes(traced)
    events = tensors(traced)
    assert {"0", "1", "2"} <= {event["module"] for event in events}
    if "ranges" in note:
        assert not any(event["region"] for event in events)
    else:
        assert {event["module"] for event in events if event["operator"] == "TanhBackward0"} == {None}


def test_a_sandbox_that_refuses_the_reads_costs_only_the_modules(tmp_path):
    sandboxed = [program("torch_refuse_reads"), *command("torch", "paths", "ranges")]
    traced = trace(sandboxed, tmp_path, mock=False, env=HOST)
    assert "process_vm_readv is refused" in notes(traced)
    assert {event["module"] for event in tensors(traced)} == {None}
    assert all("module" in wanted for wanted in unmet(traced))
