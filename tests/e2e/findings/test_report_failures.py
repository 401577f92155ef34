"""report: which failures were recovered, which is the OOM, and what is shown with it."""

import re
import sys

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
        ({"size": 90}, True),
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


@pytest.mark.parametrize(
    ("calls", "got_over"),
    [
        pytest.param([(1, -1000), (2, -900), (2, -810), (2, -600), (2, 400)], True, id="backs off from another site"),
        pytest.param([(1, -900), (2, 5), (1, -450), (2, 5), (1, 225)], True, id="finds a batch size"),
        pytest.param([(1, -900), *[(2, 100)] * 9], True, id="does the work another way"),
        pytest.param([(1, -900), (2, 5), (1, 20), (1, -450), (2, 5)], False, id="finds no batch size"),
        pytest.param([(1, -900), *[(2, 100)] * 8], False, id="frees and gives up"),
        pytest.param([(1, -900), *[(2, 1)] * 1000], False, id="only trickles on"),
    ],
)
def test_whether_a_process_got_over_it(tmp_path, calls, got_over):
    """A call is a site and a size, which is negative if it fails."""
    process = Process()
    gpu, stacks = process.device(), {site: process.stack([0x1000 * site]) for site in (1, 2)}
    for site, size in calls:
        process.allocate(0x1000 * (size > 0), abs(size), device=gpu, stack=stacks[site], status=2 * (size < 0))
        if size > 0:
            process.free(0x1000)
    process.end()
    process.write(tmp_path)
    assert report_of(tmp_path)["devices"][0]["at"]["kind"] == ("peak" if got_over else "oom")
    tool("check", tmp_path, "--max-peak", "1G", status=0 if got_over else 2)


@pytest.mark.parametrize("function", ["run_conv_plan", "attention"])
def test_the_workspace_of_a_cudnn_plan_is_optional(tmp_path, function):
    refused = "cuda.cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(1 << 40))"
    code = f"def {function}(): {refused}\nhold(1); {function}(); hold(1)"
    report = trace([sys.executable, SOURCE / "tests/programs/complete/gpu.py", code], tmp_path).report()
    assert columns(report["failures"], "oom") == [function == "attention"]


def test_a_gpu_is_shown_at_the_oom_of_another(tmp_path):
    process = Process()
    first, second = process.device(0, uuid="GPU-0"), process.device(1, uuid="GPU-1")
    process.allocate(0x1000, 10, device=second)
    process.allocate(0, 5, device=first, status=INVALID_VALUE)
    process.allocate(0, 900, device=first, status=OUT_OF_MEMORY)
    process.allocate(0x2000, 20, device=second)
    process.end()
    process.write(tmp_path / "trace")
    result = report_of(tmp_path / "trace", "--device", 1, "--at", "oom")
    assert [(gpu["index"], gpu["at"]["kind"], gpu["at"]["allocated"]) for gpu in result["devices"]] == [(1, "oom", 10)]
    assert columns(result["failures"], "device", "size") == [(0, 900)] and result["failures_omitted"] == 0
    assert "Held on GPU 1 at the OOM" in tool("report", tmp_path / "trace", "--device", 1).stdout
    tool("html", tmp_path / "trace", "--device", 1, "-o", tmp_path / "page.html")
    tool("check", tmp_path / "trace", "--device", 1, "--max-peak", "1G", status=2)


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
    assert tool("report", tmp_path).stdout.splitlines()[:4] == [
        "3 processes (3 killed or still running), 7 events, none dropped",
        "GPU 0, the fullest of 2, peaked at 2.00 GiB allocated and 2.00 GiB reserved, of 4.00 GiB, "
        "and the program ran out",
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
