"""Churn, idle caches and slow copies."""

import pytest
from harness import GIB, MIB, SOURCE, dependency, functions, program, report_of, tool, trace
from sites import Program
from trace_writer import ASYNC, HOST_TO_DEVICE, PINNED

HOST, MILLISECOND = 0x1000, 10**6
KINDS = {"churn", "idle_cache", "slow_copy"}


def waste(path, kinds=KINDS):
    return [found for found in report_of(path)["findings"] if found["kind"] in kinds]


def remedies(findings):
    return [found["remedies"][0]["name"] for found in findings]


def habit(name, folder):
    return trace([program("misuse_habits"), name], folder, memory=4 * GIB).folder


@pytest.mark.parametrize("case, caller, times, size, remedy", [
    ("pool_refilled", "borrow", "299", 299 * 128 * MIB, "raise_release_threshold"),
    ("pinned_each_time", "pinned_each_time", "100", 100 * 16 * MIB, "pin_once"),
    ("allocated_each_time", "make", "2,000", 2000 * MIB, "reuse_buffer"),
])
def test_churn_leads_the_report(tmp_path, case, caller, times, size, remedy):
    found = report_of(habit(case, tmp_path))["findings"][0]
    assert (found["kind"], found["bytes"], remedies([found])) == ("churn", size, [remedy])
    assert caller in functions(found) and f" {times} times" in found["summary"]


@pytest.mark.parametrize("case", ["pool_kept", "allocated_once", "idle_pool_too_small"])
def test_nothing_to_gain(tmp_path, case):
    assert waste(habit(case, tmp_path)) == []


def test_a_pool_sits_on_what_a_request_needed(tmp_path):
    [found] = waste(habit("idle_pool_needed", tmp_path))
    assert (found["kind"], found["bytes"], remedies([found])) == ("idle_cache", 3 * GIB, ["trim_pool"])
    assert "borrow" in functions(found) and "ask_beside_idle_pool" in functions(found["evidence"][0])


@pytest.mark.parametrize("allocating, freeing, seconds, order", [
    (2000, 0, 1, ["churn", "peak"]),
    (300, 0, 1, ["peak", "churn"]),
    (2000, 0, 100, ["peak"]),
    (5, 9000, 1, ["peak"]),  # The frees wait for kernels.
])
def test_a_real_gpus_churn_goes_by_its_share_of_the_run(tmp_path, allocating, freeing, seconds, order):
    run = Program()
    for _ in range(100):
        block = run.allocate("scratch", MIB, duration=allocating * 1000)
        run.pause(seconds / 200)
        run.process.free(block, duration=freeing * 1000)
        run.pause(seconds / 200)
    assert [found["kind"] for found in report_of(run.write(tmp_path))["findings"]] == order


def test_copy_advice_only_where_it_would_help(tmp_path):
    run = Program()
    device, pinned = run.allocate("site", GIB), run.allocate("site", GIB, memory=PINNED)

    def copy(site, size, milliseconds, count=1, source=HOST, flags=0):
        for _ in range(count):
            run.process.copy(source, device, size, stack=run.stack(site), duration=int(milliseconds * MILLISECOND),
                             flags=flags, sides=HOST_TO_DEVICE)

    copy("first", 256 * MIB, 250)
    copy("waited", 4 * MIB, 300, count=10)
    copy("brief", 4 * MIB, 1, count=3, flags=ASYNC)
    copy("few", 4, 0.01, count=200)
    copy("libnccl.so.2", 64 * MIB, 16, count=50)
    copy("pinned", 64 * MIB, 16, count=50, source=pinned)
    copy("fast", 64 * MIB, 2.7, count=200)
    copy("large", 64 * MIB, 16, count=50)
    copy("hidden", 64 * MIB, 16, count=20, flags=ASYNC)
    copy("storm", 4, 0.05, count=4000)
    run.pause(5)
    report = report_of(run.write(tmp_path), "--top", 20)
    advice = {functions(site)[0].split("+")[0]: site["advice"] for site in report["copies"]["sites"] if site["advice"]}
    assert advice == {"large": ["pageable"], "hidden": ["pageable_async"], "storm": ["tiny"]}
    assert [(found["kind"], found["bytes"]) for found in report["findings"]] == [
        ("slow_copy", 50 * 64 * MIB), ("peak", GIB), ("slow_copy", 20 * 64 * MIB), ("slow_copy", 4 * 4000)
    ]
    longest, second = tool("report", tmp_path, "--details").stdout.split("Blocked longest\n")[1].splitlines()[:3:2]
    assert "in 10 copies, pageable to device, mostly waiting for the GPU" in longest and "waiting" not in second


HABITS = {
    "plain": [],
    "captures": [],
    "batch_search": [],
    "emptied": ["keep_cache"],
    "emptied_expandable": ["keep_cache"],
    "large_batches": ["pin_memory"],
    "element_by_element": ["batch_copies"],
    "cache_beside_driver": ["empty_cache"],
}


def test_habits_of_pytorch_programs(tmp_path):
    python = dependency("torch-cuda") / "bin/python"
    traced = trace([python, SOURCE / "tests/programs/misuse/habits.py", *HABITS], tmp_path, card="h100", memory=8 * GIB)
    pids = dict(line.split() for line in traced.stdout.splitlines())
    found = {name: [each for each in traced.report("--pid", pids[name])["findings"]
                    if each["kind"] in KINDS or each["kind"].startswith("invalid_")] for name in HABITS}
    assert {name: remedies(findings) for name, findings in found.items()} == HABITS
    assert all("emptied" in functions(found[name][0]) for name in ("emptied", "emptied_expandable"))
