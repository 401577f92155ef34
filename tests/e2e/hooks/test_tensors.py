"""PyTorch's tensors: on the host, and those of its caching allocator on the mock GPU."""

import json
import sys
from ctypes.util import find_library

import pytest
from harness import MIB, dependency, need, program, run, tool, trace
from job import assert_adds_up, costs
from pytorch import SCRIPTS, allocator

both_kinds = pytest.mark.parametrize("segments", ["plain", "expandable"])


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    """The same script untraced, traced, and traced with host tensors."""
    command = [dependency("torch") / "bin/python", SCRIPTS / "host_training.py"]
    folder = tmp_path_factory.mktemp("training")
    return {
        "untraced": run(command, cwd=folder),
        "off": trace(command, folder, how="preload", mock=False),
        "on": trace(command, folder, how="preload", mock=False, env={"GPUMEMTRACE_HOST": "on"}),
    }


def test_host_tensors_have_their_addresses_sizes_and_lines(training):
    traced = training["on"]
    recorded = []
    for event in traced.events:
        ours = [frame for frame in event["stack"] if (frame["file"] or "").endswith("host_training.py")]
        if event["event"] == "allocate" and ours:
            assert event["memory"] == "host"
            recorded.append([int(event["address"], 16), event["size"], ours[0]["function"], ours[0]["line"]])
    tensors = json.loads(traced.stdout)["tensors"]
    assert len(tensors) == 17
    remaining = iter(recorded)
    assert [tensor for tensor in tensors if tensor not in remaining] == []

    # Only the weights and their gradient outlive the loop, and Python frees those as it exits.
    host = traced.report()["host"]
    assert host["peak_allocated"] >= 4 * (2 * 24 * 40 + 50 * 24 + 2 * 50 * 40)
    assert host["end_allocated"] <= 4 * 2 * 24 * 40
    assert "host_training.py:" in tool("report", traced.folder, "--memory", "host").stdout


@pytest.mark.parametrize("host", ["off", "on"])
def test_results_and_profiler_are_as_untraced(training, host):
    expected, found = (json.loads(training[name].stdout) for name in ("untraced", host))
    assert len(expected["profiled"]) > 10
    assert (found["losses"], found["profiled"]) == (expected["losses"], expected["profiled"])


def test_host_tensors_are_off_by_default(training):
    assert not training["off"].folder.exists()


def play(folder, segments, scenario, memory=128 * MIB, env=None):
    """The trace, and the allocator's own counters."""
    command = [dependency("torch-cuda") / "bin/python", SCRIPTS / "device_tensors.py", scenario]
    traced = trace(command, folder, gpus=2, memory=memory, env={**allocator(segments), **(env or {})})
    return traced, json.loads(traced.stdout)


def the_gpu(report):
    (device,) = [device for device in report["devices"] if device["peak_reserved"]]
    assert device["index"] == 1 and report["no_device"] is None
    return device


@both_kinds
def test_both_views_equal_the_allocators_counters(tmp_path, segments):
    traced, counters = play(tmp_path, segments, "churn", memory=1024 * MIB)
    device = the_gpu(traced.report("--at", "end"))
    assert {name: device[name] for name in counters} == counters
    assert counters["peak_allocated"] < counters["peak_reserved"]
    assert device["cache"]["unused"] == counters["end_reserved"] - counters["end_allocated"]
    for view in ("allocated", "reserved"):
        device = the_gpu(traced.report("--view", view))
        assert device["cache"]["unused"] == device["at"]["reserved"] - device["at"]["allocated"]


def test_small_blocks_keep_segments_alive(tmp_path):
    traced, _ = play(tmp_path, "plain", "fragment")
    cache = the_gpu(traced.report("--at", "end"))["cache"]
    assert (cache["unused"], cache["largest_gap"]) == (36 * MIB, 12 * MIB)
    assert [(site["bytes"], site["count"]) for site in cache["pinning_sites"]] == [(18 * MIB, 1)] * 2
    text = tool("report", traced.folder, "--at", "end").stdout
    _, cached = text.split("Cached but unused: 36.0 MiB, and the largest free gap is 12.0 MiB\n36.0 MiB of it")
    assert cached.count("keep_statistic") == 2


@both_kinds
def test_the_balance_names_pytorch_and_splits_tensors_from_cache(tmp_path, segments):
    traced, _ = play(tmp_path, segments, "fragment", env=costs(context=4))
    (owner,) = the_gpu(traced.report("--at", "end"))["balance"]["owners"]
    assert owner == {"name": "PyTorch", "bytes": 40 * MIB, "cached": 36 * MIB}
    assert_adds_up(the_gpu(traced.report()))
    assert "40.0 MiB  PyTorch: 4.00 MiB in use, 36.0 MiB cached" in tool("report", traced.folder, "--at", "end").stdout


def test_a_gap_lies_across_the_pages_of_an_expandable_segment(tmp_path):
    traced, _ = play(tmp_path, "expandable", "fragment")
    cache = the_gpu(traced.report("--at", "end"))["cache"]
    nothing = {"held": [], "pinning_sites": [], "pools": []}
    assert cache == {"unused": 36 * MIB, "private": 0, "largest_gap": 20 * MIB, **nothing}


@pytest.mark.parametrize("segments, scenario", [("plain", "retry"), ("plain", "reuse"), ("expandable", "reuse")])
def test_a_failure_is_recovered_when_the_request_succeeds(tmp_path, segments, scenario):
    traced, counters = play(tmp_path, segments, scenario, env={"GPUMEMTRACE_MOCK_BANDWIDTH": 100 * MIB})
    report = traced.report()
    assert [(failure["recovered"], failure["oom"]) for failure in report["failures"]] == [(True, False)]
    assert the_gpu(report)["peak_allocated"] == counters["peak_allocated"]
    assert the_gpu(report)["arena"] is None


@both_kinds
def test_running_out_is_one_oom(tmp_path, segments):
    traced, _ = play(tmp_path, segments, "run_out")
    assert sum(event["status"] != 0 for event in traced.events) == 3  # The driver twice, and then PyTorch.
    report = traced.report()
    (failure,) = report["failures"]
    assert (failure["api"], failure["size"], failure["device"]) == ("torch.allocate", 100 * MIB + 512, 1)
    assert failure["oom"] and report["failures_omitted"] == 0
    device = the_gpu(report)
    assert (device["peak_allocated"], device["at"]["kind"], device["at"]["reserved"]) == (40 * MIB, "oom", 40 * MIB)


def test_a_tensor_does_not_recover_someone_elses_failure(tmp_path):
    (failure,) = play(tmp_path, "plain", "bystander")[0].report()["failures"]
    assert (failure["size"], failure["recovered"], failure["oom"]) == (60 * MIB, False, True)


def report_on_amd(folder, device_type):
    hip = need(find_library("amdhip64"), "the HIP runtime")
    script = [sys.executable, SCRIPTS / "hip_tensor.py", hip, program("torch/libc10.so"), device_type]
    traced = trace(script, folder, gpus=2)
    assert traced.stdout == f"profiler 1 512 512 {2 * MIB} {device_type}:1\n"
    return traced


def test_blocks_of_other_device_types_are_left_out(tmp_path):
    traced = report_on_amd(tmp_path, device_type=12)  # XPU
    assert [event["size"] for event in traced.events if event["event"] == "allocate"] == [2 * MIB]


def test_a_rocm_build_is_said_to_have_no_streams_or_pools(tmp_path):
    said = tool("report", report_on_amd(tmp_path, device_type=1).folder).stderr
    assert "not recorded: the streams and private pools" in said


@pytest.mark.parametrize("device_type", [1, 6], ids=["called_cuda", "called_hip"])
def test_a_rocm_builds_tensor_is_on_its_segments_gpu(tmp_path, device_type):
    device = the_gpu(report_on_amd(tmp_path, device_type).report())
    assert (device["peak_allocated"], device["peak_reserved"]) == (512, 2 * MIB)
