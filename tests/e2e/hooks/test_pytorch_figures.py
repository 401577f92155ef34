"""Real PyTorch on the mock: sleep mode, managed pools, expandable segments at an OOM, and its snapshots."""

import json
import pickle

import pytest
import snapshots
from figures import COMPACTING, checked_report
from harness import GIB, MIB, dependency, functions, refusal, report_of, tool, trace
from pytorch import SCRIPTS, allocator

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")


def run_case(name, folder, kind="plain", **env):
    command = [dependency("torch-cuda") / "bin/python", SCRIPTS / "figures.py", name]
    traced = trace(command, folder, card="h100", env={**allocator(kind), **env})
    return json.loads(traced.stdout), checked_report(traced.folder, folder)


def peaks(figures):
    return figures["peak_allocated"], figures["peak_reserved"]


def test_tensors_that_sleep_and_wake_count_once(tmp_path):
    said, report = run_case("sleeps", tmp_path)
    (device,) = report["devices"]
    assert peaks(device) == peaks(said) == (66 * GIB, 66 * GIB)
    assert (device["end_allocated"], device["end_reserved"], device["arena"]) == (64 * GIB, 66 * GIB, None)


def test_tensors_in_managed_segments_are_managed(tmp_path):
    (device,) = run_case("managed", tmp_path)[1]["devices"]
    assert (device["peak_managed"], device["peak_resident"]) == (100 * GIB, GIB)


@pytest.mark.parametrize("env", [{}, {"CHURN": 150_000, **COMPACTING}], ids=["whole", "compacted"])
def test_an_oom_with_expandable_segments(tmp_path, env):
    said, report = run_case("runs_out", tmp_path, "expandable", **env)
    (device,), (failure,) = report["devices"], report["failures"]
    assert bool(report["health"]["folded"]["events"]) == bool(env)
    assert failure["oom"] and failure["free"] == said["free"] > 10 * GIB
    assert (device["at"]["reserved"], peaks(device)) == (said["reserved"], peaks(said))
    assert (device["at"]["used"], device["at"]["unexplained"]) == (device["capacity"] - said["free"], 0)


def test_a_request_for_pages_that_recovers(tmp_path):
    said, report = run_case("recovers", tmp_path, "expandable")
    assert said["retries"] == 1 and [failure["recovered"] for failure in report["failures"]] == [True]
    assert peaks(report["devices"][0]) == peaks(said)


@pytest.fixture(scope="module")
def dumped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshot")
    return run_case("snapshot", folder)[0], folder / "snapshot.pickle"


def skipping(path, folder, *actions):
    """As skip_actions does, which this PyTorch lacks."""
    data = pickle.loads(path.read_bytes())
    data["device_traces"][0] = [event for event in data["device_traces"][0] if event["action"] not in actions]
    return snapshots.save(folder, data)


@pytest.mark.parametrize("skipped", [(), ("free_requested",), ("free_completed",)])
def test_a_snapshots_figures(dumped, tmp_path, skipped):
    said, path = dumped[0], skipping(dumped[1], tmp_path, *skipped)
    report = checked_report(path, tmp_path)
    (device,), (failure,) = report["devices"], report["failures"]
    assert peaks(device) == peaks(said) and report["health"]["warnings"] == []
    assert failure["free"] == said["free"]
    assert device["cache"]["private"] == 8 * GIB and device["cache"]["largest_gap"] <= 10 * MIB
    text = tool("report", path).stdout
    assert f"with {said['free'] / GIB:.1f} GiB free" in text and "8.00 GiB  in a private pool, id (0, 1)" in text


@pytest.mark.parametrize("skipped", [("alloc",), ("free_requested", "free_completed"), ("segment_free",)])
def test_a_snapshot_that_skips_too_much_is_refused(dumped, tmp_path, skipped):
    message = refusal("report", skipping(dumped[1], tmp_path, *skipped))
    assert "skip_actions" in message and all(f"`{action}`" in message for action in skipped)


@pytest.mark.parametrize("view", ["allocated", "reserved"])
def test_an_older_block_is_not_blamed_on_its_free(dumped, tmp_path, view):
    data = pickle.loads(dumped[1].read_bytes())
    events = data["device_traces"][0]
    data = {"device_traces": [events[: [event["action"] for event in events].index("segment_free") + 1]]}
    path = snapshots.save(tmp_path, data)
    (site,) = report_of(path, "--view", view)["devices"][0]["sites"]
    assert site["bytes"] == GIB and functions(site)[0] == "Allocated before the history, freed at"
    text = tool("report", path, "--view", view).stdout
    assert text.index("Allocated before the history") < text.index("figures.py:")
