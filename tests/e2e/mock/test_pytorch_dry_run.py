"""What a dry run of real PyTorch is for: every output, large models on a small host, and no change to the program."""

import csv
import json
import os

import pytest
from harness import GIB, MEASURED_COSTS, dependency, tool, trace, untraced
from pytorch import Workload, counters

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")


def dry_run(name, folder, card="h100", **options):
    """The trace, and PyTorch's counters, whose peak it must have."""
    workload = Workload(name)
    command = workload.command(dependency("torch-cuda") / "bin/python")
    traced = trace(command, folder, card=card, env={**workload.env, "HOME": folder}, **options)
    (said,) = counters(traced.stdout)
    (device,) = traced.report()["devices"]
    assert "error" not in said and device["peak_allocated"] == said["peak_allocated"]
    return traced, said


def test_a_run_reaches_every_output(tmp_path, how):
    traced, said = dry_run("bf16", tmp_path, how=how)
    report = tool("report", traced.folder).stdout
    assert "H100" in report and "networks.py:" in report

    tool("export", "timeline", traced.folder, "-o", tmp_path / "timeline")
    blocks = json.loads((tmp_path / "timeline/allocations.json").read_text())
    assert len(blocks) > 500 and max(block["size"] for block in blocks) == 8 * 512 * 32000 * 4

    tool("export", "memcopy", traced.folder, "-o", tmp_path / "copies.csv")
    with open(tmp_path / "copies.csv") as table:
        copies = [row for row in csv.reader(table)]
    assert sum(str(8 * 512 * 8) in row for row in copies) == 3  # A batch of tokens for each step.

    tool("export", "speedscope", traced.folder, "-o", tmp_path / "profile.json")
    frames = json.loads((tmp_path / "profile.json").read_text())["shared"]["frames"]
    assert {"train", "forward"} <= {frame["name"] for frame in frames}


@pytest.mark.parametrize("card", ["t4", "l40s", "b200"])
def test_cards_of_other_architectures_train_too(tmp_path, card):
    dry_run("fp32", tmp_path, card)


def test_an_h100_holds_a_handle_of_cublas_for_each_of_the_two_passes(tmp_path):
    workload = Workload("graph")
    command = workload.command(dependency("torch-cuda") / "bin/python")
    traced = trace(command, tmp_path, card="h100", env={**workload.env, **MEASURED_COSTS})
    (said,), (device,) = counters(traced.stdout), traced.report()["devices"]
    assert device["peak_allocated"] - said["peak_allocated"] == 2 * (1024 + 131072 + 67108864)


def test_a_7b_llama_needs_little_of_the_host(tmp_path):
    _, said = dry_run("llama_7b", tmp_path)
    assert said["parameters"] > 6.7e9
    assert said["peak_allocated"] > 4 * 2 * said["parameters"]  # Weights, gradients and AdamW's two moments.
    assert said["host_bytes"] < 1e9


def test_one_process_stands_for_a_rank_of_many(tmp_path):
    _, said = dry_run("one_rank_of_32", tmp_path)
    share = 4 * 4 * said["parameters"] / 32
    assert share < said["peak_allocated"] < 80 * GIB < 4 * said["parameters"] and said["host_bytes"] < GIB


def test_torch_compile_runs_with_the_real_triton(tmp_path):
    traced, _ = dry_run("compiled", tmp_path, timeout=600)
    assert "_inductor" in tool("report", traced.folder, "--json", "--top", 100).stdout
    tool("check", traced.folder, "--max-peak", "80G")  # Its compilers leave no doubt that the trace is whole.


def test_the_profiler_hears_what_it_hears_untraced(tmp_path):
    _, said = dry_run("profiled", tmp_path)
    workload = Workload("profiled")
    alone = untraced(workload.command(dependency("torch-cuda") / "bin/python"), card="h100", env=workload.env)
    assert said["profiled"] == counters(alone.stdout)[0]["profiled"] and any(said["profiled"])


SAVES = """
import os, numpy, safetensors.torch, torch
weights = {"weight": torch.ones(1024, 1024, device="cuda")}
torch.save(weights, "model.pt")
safetensors.torch.save_file(weights, "model.safetensors")
numpy.savez("arrays.npz", weights["weight"].cpu())
torch.save(weights, "next.tmp")
os.replace("next.tmp", "last.ckpt")
for step in range(2):
    torch.save({"step": step}, "new.pt")
assert torch.load("new.pt") == {"step": 1}
open("log.txt", "w").write("new")
"""


def test_real_checkpoints_outlive_a_dry_run(tmp_path):
    python = dependency("torch-cuda") / "bin/python"
    real = ["model.pt", "model.safetensors", "arrays.npz", "last.ckpt"]
    for name in *real, "log.txt":
        (tmp_path / name).write_text("real")
        os.utime(tmp_path / name, (1e9, 1e9))
    traced = trace([python, "-c", SAVES], tmp_path, card="h100")
    for name in real:
        assert (tmp_path / name).read_text() == "real" and f"keeping {name} as it is" in traced.stderr
        assert (tmp_path / f"{name}.dry-run").stat().st_size > 2**22
    assert (tmp_path / "log.txt").read_text() == "new"


def test_a_rank_without_a_gpu_is_told_how_to_get_one(tmp_path):
    command = Workload("fp32").command(dependency("torch-cuda") / "bin/python")
    assert "--mock-gpu=N" in trace(command, tmp_path, card="h100", env={"LOCAL_RANK": 1}, status=1).stderr
