"""PyTorch's unmodified CUDA build trains on the mock, and the trace agrees with PyTorch's own counters."""

import pytest
from harness import columns, dependency, tool, trace
from nvidia import read_books
from pytorch import WORKLOADS, counters

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")


@pytest.mark.parametrize("workload", WORKLOADS, ids=str)
def test_the_peak_is_pytorchs_own(tmp_path, workload):
    command = workload.command(dependency("torch-cuda") / "bin/python")
    env = {**workload.env, "GPUMEMTRACE_MOCK_BOOKS": tmp_path / "books"}
    traced = trace(command, tmp_path, card="h100", gpus=workload.ranks, env=env)
    ranks, report = counters(traced.stdout), traced.report()
    assert "gpumemtrace mock:" not in traced.stderr and report["health"]["dropped"] == 0
    assert len(ranks) == len(report["devices"]) == workload.ranks
    if str(workload) == "graph-async":  # PyTorch asks only its own pool, and a graph's blocks lie outside it.
        (device,) = report["devices"]
        assert device["peak_allocated"] == read_books(tmp_path / "books")[0, "device"]["peak"]
        assert device["peak_allocated"] > ranks[0]["peak_allocated"] and report["incomplete"] == []
        return
    for said, device in zip(ranks, report["devices"]):
        assert device["peak_allocated"] == said["peak_allocated"] > 0
        assert device["peak_reserved"] == said["peak_reserved"]
        assert ("error" in said) == workload.runs_out
    assert any(failure["oom"] for failure in report["failures"]) == workload.runs_out
    assert {device["at"]["kind"] for device in report["devices"]} == {"oom" if workload.runs_out else "peak"}
    reasons = ["oom"] if workload.runs_out else []
    assert columns(report["incomplete"], "kind") == reasons
    assert "GraphLaunch" not in " ".join(report["health"]["warnings"])
    tool("check", traced.folder, "--max-peak", "80G", status=2 if reasons else 0)
    if "peak_pinned" in ranks[0]:
        assert report["pinned"]["peak_allocated"] == ranks[0]["peak_pinned"] > 0
