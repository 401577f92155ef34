"""report: which failures were recovered, which is the OOM, and what is shown with it."""

import re

import pytest
from harness import GIB, SOURCE, columns, program, report_of, tool, trace
from trace_writer import NESTED, OUT_OF_MEMORY, PINNED, START, Process

INVALID_VALUE = 1


@pytest.mark.parametrize(
    ("retry", "recovered"),
    [
        ({}, True),
        ({"size": 200}, True),
        ({"size": 50, "stack": 1}, True),
        ({"size": 50}, False),
        ({"thread": 5}, False),
        ({"memory": PINNED}, False),
        ({"device": 3}, False),
        ({"flags": NESTED}, False),
    ],
)
def test_what_counts_as_a_retry(tmp_path, retry, recovered):
    process = Process()
    stack, gpu, _ = process.stack([0x1234]), process.device(0, uuid="GPU-0"), process.device(1, uuid="GPU-1")
    process.allocate(0, 100, device=gpu, stack=stack, status=OUT_OF_MEMORY)
    process.allocate(0x1000, **{"size": 100, "device": gpu, **retry})
    process.write(tmp_path)
    result = report_of(tmp_path)
    assert [failure["recovered"] for failure in result["failures"]] == [recovered]
    assert result["devices"][0]["at"]["kind"] == ("peak" if recovered else "oom")
    assert ("OUT OF MEMORY" in tool("report", tmp_path).stdout) != recovered


def test_the_oom_is_the_last_lack_of_memory_that_was_not_recovered(tmp_path):
    process = Process()
    gpu = process.device()
    process.allocate(0, 900, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0x1000, 1, device=gpu)
    process.allocate(0, 800, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0, 20, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0x2000, 20, device=gpu)
    process.allocate(0, 700, device=gpu, status=INVALID_VALUE)
    process.write(tmp_path)
    result = report_of(tmp_path)
    assert [failure["size"] for failure in result["failures"] if failure["oom"]] == [800]
    assert columns(result["devices"][0]["sites"], "bytes", "count") == [(1, 1)]
    assert columns(report_of(tmp_path, "--at", "peak")["devices"][0]["sites"], "bytes", "count") == [(21, 2)]


def test_an_oom_shows_every_process_of_its_host_and_no_other_host(tmp_path):
    for pid, host, fails in (1, "a", False), (2, "a", True), (3, "b", False):
        process = Process(pid=pid, host=host, rank=pid)
        gpu = process.device(uuid=f"GPU-{host}", capacity=4 * GIB)
        process.allocate(0x1000, GIB, device=gpu)
        if fails:
            process.allocate(0, 3 * GIB, device=gpu, status=OUT_OF_MEMORY, time=START + 2 * 10**9)
        process.allocate(2 * GIB, 1, device=gpu, time=START + 3 * 10**9)
        process.write(tmp_path, pending=0)
    instants = [(device["at"]["kind"], device["at"]["allocated"]) for device in report_of(tmp_path)["devices"]]
    assert instants == [("oom", 2 * GIB), ("peak", GIB + 1)]
    assert tool("report", tmp_path).stdout.splitlines()[:3] == [
        "3 processes (3 killed or still running), 7 events, none dropped",
        "",
        "OUT OF MEMORY  rank 2 on a, GPU 0, at 2.00 s: cuMemAlloc_v2 wanted 3.00 GiB, with 2.00 GiB of 4.00 GiB taken",
    ]
    assert "with 1.00 GiB of 4.00 GiB taken by what is selected" in tool("report", tmp_path, "--rank", 2).stdout
    assert "with 0 B of 4.00 GiB taken by what is selected" in tool("report", tmp_path, "--memory", "pinned").stdout


def test_endless_retries_are_counted_and_do_not_hide_the_oom(tmp_path):
    process = Process()
    gpu = process.device()
    process.allocate(0, GIB, device=gpu, status=OUT_OF_MEMORY)
    for _ in range(5000):
        process.allocate(0, 10, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0x1000, 10, device=gpu)
    process.write(tmp_path)
    result = report_of(tmp_path)
    assert len(result["failures"]) <= 1000 and len(result["failures"]) + result["failures_omitted"] == 5001
    assert [failure["size"] for failure in result["failures"] if not failure["recovered"]] == [GIB]


def test_the_demo_that_runs_out_of_memory_is_blamed_on_the_right_line(tmp_path):
    traced = trace([program("demo")], tmp_path, memory=64 << 20, status=None)
    text = tool("report", traced.folder).stdout
    line = int(re.search(r"OUT OF MEMORY.*cudaMalloc wanted.*\n.*train\.c:(\d+)", text)[1])
    assert "cudaMalloc(" in (SOURCE / "tests/programs/demo/train.c").read_text().split("\n")[line - 1]
    assert "on a mock GPU" in text and "__libc_start" not in text
