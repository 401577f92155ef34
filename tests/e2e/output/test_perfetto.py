"""export perfetto, read by Perfetto's trace processor."""

import pytest
from kokkos_writer import POP, allocate, free, mem_events, push
from trace_processor import query
from trace_writer import Process
from varied import HOSTILE, TRACES, device_name, export, hostile, whole_report

PROBLEMS = "SELECT name, value FROM stats WHERE value AND severity != 'info' OR name = 'misplaced_end_event' AND value"
PEAKS = "SELECT lower(name), max(value) FROM counter JOIN counter_track t ON t.id = track_id WHERE value GROUP BY name"
PEAKS += " HAVING name LIKE '% allocated' OR name LIKE '% reserved'"
SIZE = "extract_arg(arg_set_id, 'args.size')"
BLOCKS = f"""SELECT lower(name), count(*), total({SIZE} * extract_arg(arg_set_id, 'args.live_at_exit'))
             FROM slice WHERE category = 'block' AND dur >= 0 GROUP BY name"""
COPIES = f"SELECT count(*), total({SIZE}) FROM slice WHERE category = 'copy' AND dur >= 0"
FAILURES = "SELECT count(*) FROM slice WHERE category = 'failure'"


@pytest.mark.parametrize("name", TRACES)
def test_it_shows_the_totals_of_the_report(tmp_path, name):
    path = TRACES[name](tmp_path)
    expected = whole_report(path, "--memory", "all")
    exported = export("perfetto", path, tmp_path, "--memory", "all")
    problems, peaks, blocks, copies, failures = query(exported, PROBLEMS, PEAKS, BLOCKS, COPIES, FAILURES)
    devices = {device_name(device).lower(): device for device in expected["devices"]}
    assert problems == []
    assert peaks and dict(peaks) == {
        f"{name} {view}": device[f"peak_{view}"]
        for name, device in devices.items()
        for view in ("allocated", "reserved")
        if device[f"peak_{view}"]
    }
    assert sorted(blocks) == sorted(
        (f"{name} block", device["allocations"], device["end_allocated"])
        for name, device in devices.items()
        if device["allocations"]
    )
    assert copies == [(expected["copies"]["count"], expected["copies"]["bytes"])]
    assert failures == [(len(expected["failures"]),)]


def test_regions_hold_their_calls_and_blocks_have_lifetimes(tmp_path):
    path = tmp_path / "events"
    path.write_bytes(mem_events([POP, push("solve"), allocate(0x100, 64, "mesh"), POP, free(0x100, 64, "mesh")]))
    slices, blocks = query(
        export("perfetto", path, tmp_path),
        "SELECT category, depth, dur FROM slice WHERE category != 'block' ORDER BY ts",
        "SELECT dur, extract_arg(arg_set_id, 'args.label') FROM slice WHERE category = 'block'",
    )
    assert slices == [("region", 0, 2_000_000), ("allocate", 1, 0), ("free", 0, 0)]
    assert blocks == [(2_000_000, "mesh")]


def test_equal_pids_stay_apart_and_overlapping_calls_keep_their_lengths(tmp_path):
    for host, rank in ("a", 0), ("b", 1):
        process = Process(pid=5, host=host, rank=rank)
        gpu = process.device()
        process.copy(0x10, 0x20, 1, device=gpu, duration=1501 + rank)
        process.copy(0x10, 0x20, 1, device=gpu, duration=3000)
        process.write(tmp_path / "trace")
    calls = """SELECT p.name, dur FROM slice LEFT JOIN thread_track t ON t.id = track_id LEFT JOIN thread USING (utid)
               LEFT JOIN process_track a ON a.id = track_id JOIN process p ON p.upid = coalesce(thread.upid, a.upid)"""
    problems, found = query(export("perfetto", tmp_path / "trace", tmp_path), PROBLEMS, f"{calls} ORDER BY 1, 2")
    first, second = "rank 0: app on a", "rank 1: app on b (pid 5)"
    assert problems == [] and found == [(first, 1501), (first, 3000), (second, 1502), (second, 3000)]


def test_names_stay_text(tmp_path):
    sites = "SELECT DISTINCT substr(string_value, 1, %d) FROM args WHERE key = 'args.site'" % len(HOSTILE)
    assert query(export("perfetto", hostile(tmp_path), tmp_path), sites) == [[(HOSTILE,)]]
