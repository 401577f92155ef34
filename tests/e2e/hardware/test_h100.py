"""Traces from a real H100 (docs/hardware.md). The expected figures are those that PyTorch gave on that card."""

import tarfile
from pathlib import Path

import pytest
from harness import MIB, Traced, columns, dependency, trace
from pytorch import Workload

CAPACITY = 85_017_493_504


def recorded(name, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.gz")) as archive:
        archive.extractall(tmp_path / name)
    return Traced(tmp_path / name)


def tensors(traced):
    return [event for event in traced.all_events if event["api"] == "torch.allocate"]


def test_an_oom_in_the_backward_pass(tmp_path):
    traced = recorded("h100-oom", tmp_path)
    report = traced.report()
    (device,) = report["devices"]
    assert (device["name"], device["capacity"], report["dry_run"]) == ("NVIDIA H100 80GB HBM3", CAPACITY, None)
    assert columns(report["findings"], "kind", "cause")[0] == ("oom", "too_large")
    assert [failure["operator"] for failure in report["failures"] if failure["oom"]] == ["LogSoftmaxBackward0"]
    (of_pytorch,) = traced.report("--where", "api=torch.allocate")["devices"]
    assert of_pytorch["peak_allocated"] == 67_913_591_296
    owners = {owner["name"]: owner["bytes"] for owner in device["balance"]["owners"]}
    assert owners.keys() == {"PyTorch", "cuBLAS"} and owners["PyTorch"] <= 65_228 * MIB


def test_training_under_ddp_and_then_an_oom(tmp_path):
    """It is tests/gpu/programs/recorded.py, which printed these figures."""
    traced = recorded("h100-ddp", tmp_path)
    report = traced.report()
    assert columns(report["processes"], "steps") == [4]
    assert columns(report["findings"], "kind", "cause")[0] == ("oom", "too_large")
    roles = dict(columns(report["devices"][0]["roles"], "role", "bytes"))
    assert (roles["parameter"], roles["gradient"], roles["optimizer"]) == (6_318_080, 6_318_080, 12_636_160)
    (of_pytorch,) = traced.report("--where", "api=torch.allocate")["devices"]
    assert of_pytorch["peak_allocated"] == 34_459_486_208
    # NCCL ends its ranges with a payload.
    assert not any("ncclCommInitRankConfig" in event["region"] for event in tensors(traced) if event["module"])
    assert "NCCL" in columns(report["devices"][0]["balance"]["owners"], "name")


@pytest.mark.parametrize("name", ["h100-oom", "h100-ddp"])
def test_rounding_leaves_whole_pages_unexplained(tmp_path, name):
    (device,) = recorded(name, tmp_path).report()["devices"]
    assert {item["kind"] for item in device["balance"]["driver"]} == {"rounding"}
    assert device["at"]["unexplained"] > 0 and device["at"]["unexplained"] % (2 * MIB) == 0


@pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")
def test_a_dry_run_asks_for_what_the_card_was_asked_for(tmp_path):
    workload = Workload("oom_in_backward")
    dry = trace(workload.command(dependency("torch-cuda") / "bin/python"), tmp_path, card="h100", env=workload.env)
    on_card, on_mock = (
        columns(tensors(traced), "size", "module", "status") for traced in (recorded("h100-oom", tmp_path), dry)
    )
    assert on_mock == on_card
