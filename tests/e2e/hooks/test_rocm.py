"""HIP programs on the real HIP runtimes, and direct HSA programs, give exactly the events that they made."""

import csv
from collections import Counter

import pytest
from expectations import assert_exact
from harness import program, tool, trace, untraced
from rocm import DOORS, hip_command, mock_preloaded, on_every_hip

HIP_PROGRAMS = ["hip_allocations", "hip_copies", "hip_devices", "hip_failures", "hip_threads"]
MEMCOPY_COLUMNS = {
    "pid": "pid",
    "tid": "tid",
    "Name": "api",
    "Direction": "direction",
    "SrcType": "source_type",
    "DstType": "destination_type",
    "Size": "size",
}


def trace_hip(name, version, folder, door="linked", how="run", env=None):
    env = {**(mock_preloaded() if how == "preload" else {}), **(env or {})}
    return trace(hip_command(name, version, door), folder, how=how, gpus=2, env=env)


def trace_hsa(folder, how="run"):
    return trace([program("hsa_direct", "the HSA headers")], folder, how=how, gpus=2)


def succeeded(events, kind):
    return [event for event in events if event["event"] == kind and event["status"] == 0]


def books(expected):
    """What a one-threaded program's own lines add up to, for each GPU's ordinal and for "pinned"."""
    live, totals = {}, {}
    for event in expected:
        if event["status"] != 0 or event["event"] == "copy":
            continue
        if event["event"] == "allocate":
            place = "pinned" if event["memory"] == "pinned" else event["device"]
            live[event["address"]] = place, event["size"]
            total = totals.setdefault(place, Counter())
            total.update(allocations=1, end_allocated=event["size"])
            total["peak_allocated"] = max(total["peak_allocated"], total["end_allocated"])
        else:
            place, size = live.pop(event["address"])
            totals[place]["end_allocated"] -= size
    return {place: dict(total) for place, total in totals.items()}


def assert_report_adds_up(traced):
    report = traced.report()
    places = {"pinned": report["pinned"], **{device["index"]: device for device in report["devices"]}}
    keys = ("allocations", "end_allocated", "peak_allocated")
    reported = {place: {key: row[key] for key in keys} for place, row in places.items() if row["allocations"]}
    assert reported == books(traced.expected)
    copies = succeeded(traced.expected, "copy")
    assert (report["copies"]["count"], report["copies"]["bytes"]) == (len(copies), sum(c["size"] for c in copies))
    assert report["health"]["mock"] and report["health"]["dropped"] == 0


@pytest.mark.parametrize("name", HIP_PROGRAMS)
@pytest.mark.parametrize("version, door", DOORS)
def test_hip_events_are_exact(tmp_path, name, version, door):
    assert_exact(trace_hip(name, version, tmp_path, door))


@on_every_hip
def test_hip_under_plain_preload(tmp_path, version):
    traced = trace_hip("hip_copies", version, tmp_path, how="preload")
    assert_exact(traced)
    assert traced.stderr == ""


@on_every_hip
def test_last_errors_are_those_of_an_untraced_run(tmp_path, version):
    alone = untraced(hip_command("hip_failures", version), env=mock_preloaded()).stdout.splitlines()[-1]
    assert alone.startswith("last errors ")
    assert trace_hip("hip_failures", version, tmp_path).stdout.splitlines()[-1] == alone


def test_direct_hsa_events_are_exact_and_not_nested(tmp_path, how):
    traced = trace_hsa(tmp_path, how)
    assert_exact(traced)
    assert not any(event["nested"] for event in traced.all_events)
    assert_report_adds_up(traced)


@pytest.mark.parametrize("version, door", DOORS)
def test_hsa_calls_of_hip_are_there_and_nested(tmp_path, version, door):
    traced = trace_hip("hip_copies", version, tmp_path, door)
    calls = [event for event in traced.all_events if event["event"] != "overhead"]  # HIP's own memory counts.
    assert all(event["nested"] == event["hooked"].startswith("hsa_") for event in calls)
    nested = [event for event in traced.all_events if event["nested"]]

    blocks = {event["address"] for event in succeeded(traced.events, "allocate")}
    assert len(blocks) == 4
    assert blocks <= {event["address"] for event in succeeded(nested, "allocate")}
    assert blocks <= {event["address"] for event in succeeded(nested, "free")}
    # HIP's staging buffers, which it allocates inside no call that is hooked or inside the first one.
    assert len(succeeded(nested, "allocate")) > len(blocks)
    assert any(event["destination"] in blocks for event in succeeded(nested, "copy"))


@on_every_hip
@pytest.mark.parametrize("name", ["hip_allocations", "hip_copies", "hip_devices", "hip_failures"])
def test_report_counts_no_nested_call(tmp_path, name, version):
    traced = trace_hip(name, version, tmp_path)
    assert len(traced.all_events) > len(traced.events)
    assert_report_adds_up(traced)


@on_every_hip
def test_failed_allocation_is_reported_once(tmp_path, version):
    traced = trace_hip("hip_failures", version, tmp_path)
    failures = traced.report()["failures"]
    assert ("hipMalloc", 1 << 46) in [(failure["api"], failure["size"]) for failure in failures]
    assert all(failure["api"].startswith("hip") for failure in failures)


@on_every_hip
def test_gpus_keep_their_identity_when_hip_reorders_them(tmp_path, version):
    traced = trace_hip("hip_devices", version, tmp_path, env={"HIP_VISIBLE_DEVICES": "1,0"})
    assert_exact(traced)
    devices = {device["index"]: (device["pci"], device["peak_allocated"]) for device in traced.report()["devices"]}
    assert devices == {0: ("0000:11:00.0", 100000), 1: ("0000:10:00.0", 300000)}


def assert_memcopy_rows(traced, folder):
    """The copy table lists the program's own copies, and with --nested those of the runtime too."""

    def rows(*flags):
        tool("export", "memcopy", traced.folder, "-o", folder / "copies.csv", *flags)
        with open(folder / "copies.csv", newline="") as file:
            return [[row[column] for column in MEMCOPY_COLUMNS] for row in csv.DictReader(file)]

    wanted = [[str(copy[key]) for key in MEMCOPY_COLUMNS.values()] for copy in succeeded(traced.expected, "copy")]
    assert sorted(rows()) == sorted(wanted)
    assert len(rows("--nested")) == len(succeeded(traced.all_events, "copy"))


@on_every_hip
def test_memcopy_table_of_hip(tmp_path, version):
    assert_memcopy_rows(trace_hip("hip_copies", version, tmp_path), tmp_path)


def test_memcopy_table_of_hsa(tmp_path):
    assert_memcopy_rows(trace_hsa(tmp_path), tmp_path)
