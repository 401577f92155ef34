"""What real PyTorch holds for streams and private pools on the mock, against its own account."""

import json
import pickle
import shutil
import signal

import pytest
from figures import COMPACTING, checked_report
from harness import MIB, dependency, executable, raw_records, report_of, run, tool, trace, untraced
from holds import PROGRAM, assert_agrees, by_kind, expected, reported, unread
from pytorch import allocator, patched_library

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

EVERYTHING = ["pool", "streams", "graphs", "waits"]
LAYOUT = {"action": 0, "address": 8, "stream": 32, "size": 40, "pool": 48}


def play(folder, *cases, kind="plain", how="run", status=0, **env):
    command = [dependency("torch-cuda") / "bin/python", PROGRAM, *cases]
    env = {**allocator(kind), "GPUMEMTRACE_MOCK_BANDWIDTH": 16 * MIB, **env}
    traced = trace(command, folder, how=how, card="h100", env=env, status=status)
    return json.loads(traced.stdout), traced.folder


def cache_of(report):
    (device,) = report["devices"]
    return device["cache"]


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """With PyTorch's own history on, and killed at its peak."""
    folder = tmp_path_factory.mktemp("everything")
    return *play(folder, *EVERYTHING, how="preload", status=-signal.SIGKILL, HISTORY=1, KILL=1), folder


def test_every_kind_of_hold_survives_a_kill_and_packing(everything, tmp_path):
    said, folder, _ = everything
    report = checked_report(folder, tmp_path)
    assert set(by_kind(expected(said)[0])) == {"waiting", "stream", "graph", "pool"} and not unread(folder)
    assert_agrees(cache_of(report), said)
    for moment in ("end", "mark:observed"):
        assert_agrees(cache_of(report_of(folder, "--at", moment)), said)


def test_the_text_says_who_holds_it(everything):
    said, folder, _ = everything
    lines = tool("report", folder).stdout.splitlines()
    name = f"in a CUDA graph's private pool, id {tuple(said['graphs'][0])}"
    (place,) = [i for i, line in enumerate(lines) if name in line]
    assert f"holds.py:{said['lines']['graph']}" in "".join(lines[place:place + 3])


def test_pytorchs_own_snapshot_has_the_same_holds(everything, tmp_path):
    said, _, folder = everything
    cache = cache_of(checked_report(folder / "snapshot.pickle", tmp_path))
    # Nothing in a snapshot tells a pool that graphs share from a MemPool.
    held, gap = expected({**said, "graphs": [pool for pool in said["graphs"] if pool[0]]})
    # Its blocks have the sizes that were asked for, which PyTorch rounds up to 512 bytes.
    assert reported(cache) == (pytest.approx(held, abs=1024), gap)
    assert [hold["is_allocated"] for hold in cache["held"] if hold["kind"] == "waiting"] == [True]


def test_an_exported_snapshot_has_each_segments_stream_and_pool(everything, tmp_path):
    said, folder, _ = everything
    tool("export", "snapshot", folder, "-o", tmp_path / "out.pickle")
    ours = pickle.loads((tmp_path / "out.pickle").read_bytes())

    def owners(segments):
        return {each["address"]: (each["stream"], *each.get("segment_pool_id", (0, 0))) for each in segments}

    assert owners(said["segments"]).items() <= owners(ours["segments"]).items()
    streams = {event["addr"]: event["stream"] for event in ours["device_traces"][0] if event["action"] == "alloc"}
    assert all(streams[segment["address"]] == segment["stream"] for segment in said["segments"])


def test_expandable_segments(tmp_path):
    said, folder = play(tmp_path, "graphs", "streams", "waits", kind="expandable")
    assert all(segment["is_expandable"] for segment in said["segments"])
    assert_agrees(cache_of(checked_report(folder, tmp_path)), said)
    assert_agrees(cache_of(report_of(folder, "--at", "mark:observed")), said)


def test_compaction_keeps_the_waits_at_the_peak_and_drops_the_rest(tmp_path):
    said, folder = play(tmp_path, *EVERYTHING, CHURN=60_000, **COMPACTING)
    report = checked_report(folder, tmp_path)
    assert report["health"]["folded"]["events"] and not report["health"]["dropped"]
    assert_agrees(cache_of(report), said)
    assert len(raw_records(folder, "wait")) < 45_000
    assert report["devices"][0]["frees"] >= 60_000


@pytest.mark.parametrize(
    "case, words",
    [("oom", "in a CUDA graph's private pool"), ("oom_on_a_side_stream", "cached for the default stream")],
)
def test_an_oom_though_others_have_room(tmp_path, case, words):
    said, folder = play(tmp_path, case, HISTORY=1)
    cache = cache_of(checked_report(folder, tmp_path))
    assert said["ran_out"] and cache["largest_gap"] < 250 * MIB <= cache["held"][0]["largest_gap"]
    assert_agrees(cache, said)
    for path in (folder, tmp_path / "snapshot.pickle"):
        assert cache_of(report_of(path))["largest_gap"] == expected(said)[1]
        assert "would have had room, but it is " in tool("report", path).stdout
    assert f"would have had room, but it is {words}" in tool("report", folder).stdout


@pytest.mark.parametrize(
    "case, options", [("waits", {"kind": "async"}), ("waits", {"GPUMEMTRACE_FRAMEWORKS": "off"}), ("plugged_in", {})]
)
def test_nothing_is_recorded_or_noted_where_it_is_not_wanted(tmp_path, case, options):
    _, folder = play(tmp_path, case, "streams", **options)
    report = report_of(folder)
    assert report["devices"][0]["peak_allocated"] >= 1024 * MIB and not unread(folder)
    assert cache_of(report)["held"] == raw_records(folder, "hold") == raw_records(folder, "wait") == []


def test_the_profiler_hears_what_it_does_untraced(tmp_path):
    said, folder = play(tmp_path, "profiled")
    python = dependency("torch-cuda") / "bin/python"
    alone = untraced([python, PROGRAM, "profiled"], card="h100", env=allocator("plain"))
    assert 200 * MIB in said["profiled"] and said["profiled"] == json.loads(alone.stdout)["profiled"]
    assert_agrees(cache_of(report_of(folder)), said)


def assert_only_streams_and_graphs(folder, said):
    """What needs no private layout is still right, and the rest is free cache."""
    report = report_of(folder)
    ours, theirs = by_kind(reported(cache_of(report))[0]), by_kind(expected(said)[0])
    assert (ours["stream"], ours["graph"], ours["pool"]) == (theirs["stream"], theirs["graph"], 0)
    assert theirs["pool"] and len(unread(folder)) == 1
    assert report["devices"][0]["peak_allocated"] == said["stats"]["allocated_bytes.all.current"]


@pytest.mark.parametrize("field, offset", [("action", 40), ("address", 16), ("stream", 40), ("pool", 40)])
def test_a_wrong_offset_turns_the_tracker_off(everything, tmp_path, monkeypatch, field, offset):
    layout = bytes({**LAYOUT, field: offset}.values())
    monkeypatch.setattr("harness.LIBRARY", patched_library(tmp_path, "torch_entry_layout", layout))
    said, folder = play(tmp_path, *EVERYTHING, how="preload")
    assert said["stats"] == everything[0]["stats"]
    assert_only_streams_and_graphs(folder, said)


def test_a_stripped_build_still_has_streams_and_graphs(tmp_path):
    stripped = shutil.copy(dependency("torch-cuda") / "lib/libc10_cuda.so", tmp_path)
    run([executable("strip"), stripped])
    (tmp_path / "sitecustomize.py").write_text(
        f"import ctypes\nctypes.CDLL({str(dependency('torch-cuda') / 'lib/libc10.so')!r})\nctypes.CDLL({stripped!r})\n"
    )
    said, folder = play(tmp_path, *EVERYTHING, PYTHONPATH=tmp_path)
    assert_only_streams_and_graphs(folder, said)
