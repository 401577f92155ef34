"""Traces that still grow, and `run --max-size`, which compacts them."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (
    KIB,
    MIB,
    TOOL,
    environment,
    eventually,
    report_of,
    tool,
)
from live import serving, size_of
from trace_writer import HANDLE, SCHEMA, Process

LIMIT = MIB
BOUNDED = ("--max-size", LIMIT)
STORY = [
    f"hold 0 {3 * MIB}",
    "mix 3000",
    f"fail {2048 * MIB}",
    *(line for _ in range(6) for line in ("serve 6000", f"hold 0 {2 * MIB}", "mix 300")),
    f"hold 1 {5 * MIB}",
    f"fail {4096 * MIB}",
    f"spike {MIB}",
    "serve 24000",
]
TIMES = {"time", "reading_time", "pid", "address", "uuid"}


def settle(folder):
    eventually(lambda: size_of(folder), lambda size: size <= LIMIT * 5 // 8)


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(item) for key, item in value.items() if key not in TIMES}
    return [timeless(item) for item in value] if isinstance(value, list) else value


def figures(folder, *options):
    """What a report says that compaction must not change."""
    whole = report_of(folder, *options)
    assert not whole["health"]["warnings"]
    kept = ["devices", "pinned", "failures"]
    copies = whole["copies"]["count"] + whole["health"]["folded"]["copies"]
    return timeless({"events": whole["health"]["events"], "copies": copies, **{key: whole[key] for key in kept}})


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """The same run with and without a limit."""
    parent = tmp_path_factory.mktemp("twins")
    with serving(parent / "whole") as whole, serving(parent / "compacted", *BOUNDED) as compacted:
        for line in STORY:
            whole.do(line)
            compacted.do(line)
        assert "warning" not in whole.finish() + compacted.finish()
    return parent / "whole", parent / "compacted"


def test_the_folder_is_bounded_and_the_report_says_what_is_gone(twins):
    whole, compacted = twins
    assert size_of(compacted) <= LIMIT < size_of(whole) * 2 / 3
    assert all(path.suffix in (".segment", ".names") or path.name.startswith(".run.") for path in compacted.iterdir())
    health = report_of(compacted)["health"]
    # The sizes above demand that a third goes. How much more depends on when the last compaction ran.
    assert health["dropped"] == 0 and health["folded"]["events"] > health["events"] / 3
    assert health["folded"]["copied_bytes"] == 64 * health["folded"]["copies"]
    assert f"compacted away {health['folded']['events']:,} events" in tool("report", compacted).stderr
    assert report_of(whole)["health"]["folded"]["events"] == 0


@pytest.mark.parametrize("at", ["peak", "oom", "end"])
@pytest.mark.parametrize("options", [(), ("--view", "reserved"), ("--memory", "pinned"), ("--memory", "all")])
def test_compaction_changes_no_peak_and_no_live_set(twins, at, options):
    whole, compacted = (figures(folder, "--at", at, *options) for folder in twins)
    assert compacted == whole


def test_a_packed_trace_keeps_the_folded_counts(twins, tmp_path):
    tool("pack", twins[1], "-o", tmp_path / "packed")
    assert figures(tmp_path / "packed") == figures(twins[1])


def test_the_leak_is_still_found_after_compaction(tmp_path):
    with serving(tmp_path / "trace", *BOUNDED) as server:
        server.do(*(line for _ in range(30) for line in (f"hold 0 {2 * MIB}", "serve 2000", f"spike {64 * MIB}")))
        server.finish()
    whole = report_of(tmp_path / "trace")
    assert whole["health"]["folded"]["events"]
    assert [site["stack"][0]["function"] for site in whole["growth"]] == ["hold"]


def test_the_peak_of_two_processes_on_one_gpu_is_at_neither_one_s_own(tmp_path):
    folder, options = tmp_path / "trace", (*BOUNDED, "--run-id", "job")
    with serving(folder, *options) as first, serving(folder, *options) as second:
        first.do(f"spike {50 * MIB}", "serve 10000", f"hold 0 {10 * MIB}")
        second.do(f"spike {60 * MIB}", "serve 10000")
        pid = first.do(f"hold 0 {20 * MIB}")
        second.do(f"spike {45 * MIB}")
        for _ in range(4):
            first.do("serve 8000")
            second.do("serve 8000")
            settle(folder)
        first.finish()
        second.finish()
    (gpu,) = report_of(folder)["devices"]
    assert report_of(folder)["health"]["folded"]["events"] > 150_000
    assert (gpu["peak_allocated"], gpu["end_allocated"], gpu["allocations"]) == (75 * MIB, 30 * MIB, 84_005)
    assert [site["bytes"] for site in gpu["sites"]] == [45 * MIB, 30 * MIB]
    assert report_of(folder, "--pid", pid)["devices"][0]["peak_allocated"] == 50 * MIB


@pytest.mark.parametrize("release", ["free", "unmap", "teardown"])
def test_a_release_that_waits_through_a_compaction_can_still_fail(tmp_path, release):
    counts = "time events copies copied failures device memory views allocations frees"
    schema = {**SCHEMA, "push": "time name thread", "clock": "time", "folded": counts}
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    process = Process(os.getpid(), os.uname().nodename, monotonic=1000, schema=schema, boot=boot, limit=LIMIT)
    gpu = process.device()
    process.allocate(0x1000, MIB, device=gpu)
    process.free(0x1000)
    if release == "unmap":
        process.allocate(5, 64, device=gpu, flags=HANDLE)
        process.call("map", "cuMemMap", address=0x2000, size=64, handle=5, device=gpu)
        process.free(5, flags=HANDLE)
    else:
        process.allocate(0x2000, 64, device=gpu, owner=9, thread=7)
    began = process.call(release, "cuRelease", address=0x2000, size=64, owner=9, thread=7)
    for _ in range(200):
        process.allocate(0x3000, 8, device=gpu)
        process.free(0x3000)
    # Names are never compacted, and so take the folder past the limit with few records.
    for number in range(12):
        process.name(str(number).ljust(100 * KIB))
    *_, ring = process.write(tmp_path / "trace", per_block=5, per_segment=1, pending=0)
    tool("run", *BOUNDED, "--run-id", "run", "-o", tmp_path / "trace", "true")
    next((tmp_path / "trace").glob(".run.*")).unlink()  # That run was only a way to start a keeper.

    process.record("outcome", thread=7, time=began, status=700, duration=10**9)
    process.write(tmp_path / "later", per_block=5, pending=1)[-1].replace(ring)
    whole = report_of(tmp_path / "trace")
    assert whole["health"]["folded"]["events"] > 200 and whole["devices"][0]["end_allocated"] == 64


VERBS = [
    ["dump"],
    ["top"],
    ["export", "memcopy"],
    ["export", "speedscope"],
    ["export", "regions"],
    ["export", "timeline", "-o", "timeline"],
    ["pack", "-o", "packed"],
    ["diff", "trace"],
]


@pytest.mark.parametrize("options", [(), BOUNDED, (*BOUNDED, "--filesystem", "network")])
def test_every_verb_reads_a_trace_while_it_grows(tmp_path, options):
    with serving(tmp_path / "trace", *options) as server:
        server.do(f"hold 0 {MIB}", f"spike {7 * MIB}")
        for turn, verb in enumerate(VERBS):
            server.send("serve 4000")
            assert "warning" not in tool(*verb, "trace", cwd=tmp_path).stderr
            meanwhile = report_of(tmp_path / "trace")
            assert 3 + turn * 12_000 <= meanwhile["health"]["events"] <= 3 + (turn + 1) * 12_000
            assert not meanwhile["health"]["warnings"] and meanwhile["devices"][0]["peak_allocated"] == 8 * MIB
            assert meanwhile["processes"][0]["running"]
            server.process.stdout.readline()
        text = tool("report", tmp_path / "trace").stdout
        assert "(1 running)" in text and "live now" in text and "killed" not in text

        def look():
            seen = report_of(tmp_path / "trace")
            assert not seen["health"]["warnings"] and seen["health"]["events"] == 3 + len(VERBS) * 12_000
            return seen["processes"][0]

        server.process.stdin.close()
        assert not eventually(look, lambda process: process["finished"])["running"]


def test_a_slow_reader_keeps_the_segments_that_are_compacted_under_it(tmp_path):
    folder = tmp_path / "trace"
    with serving(folder, *BOUNDED) as server:
        server.do("serve 8000")
        opened = {path.name for path in folder.glob("*.segment")}
        with subprocess.Popen([TOOL, "dump", "--json", folder], stdout=subprocess.PIPE, env=environment()) as reader:
            lines = [reader.stdout.readline()]
            server.do("serve 40000")
            eventually(lambda: opened & set(os.listdir(folder)), lambda left: len(left) == 1 < len(opened))
            lines += reader.stdout.readlines()
    assert reader.returncode == 0
    assert sum(json.loads(line)["event"] == "copy" for line in lines) == 8000


def test_a_kill_between_the_rename_and_the_deletions_counts_nothing_twice(tmp_path):
    folder = tmp_path / "trace"
    with serving(folder, *BOUNDED) as server:
        pid = server.do(f"hold 0 {MIB}", "serve 8000")
        early = {path: path.read_bytes() for path in folder.glob("*.segment")}
        server.do("serve 40000")
        eventually(lambda: [path for path in early if path.exists()], lambda left: len(left) == 1 < len(early))
        assert report_of(folder)["processes"][0]["running"]
        os.kill(pid, signal.SIGKILL)
        server.process.wait()
    for path, content in early.items():
        if not path.exists():
            path.write_bytes(content)
    killed = report_of(folder)
    assert killed["health"]["events"] == 1 + 3 * 48_000 and killed["devices"][0]["end_allocated"] == MIB
    assert not killed["processes"][0]["running"] and not killed["processes"][0]["finished"]


def test_a_limit_that_is_no_size_is_refused(tmp_path):
    assert "--max-size: '4K' is not a size" in tool("run", "--max-size=4K", "true", cwd=tmp_path, status=2).stderr
    env = {"GPUMEMTRACE_MAX_SIZE": "lots"}
    assert "'lots' is not a size" in tool("run", "true", env=env, cwd=tmp_path, status=2).stderr
