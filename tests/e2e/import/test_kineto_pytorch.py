"""Traces that real releases of torch.profiler write, against PyTorch's own figures."""

import json

import pytest
from harness import MIB, columns, dependency, dump, json_lines, report_of, run, trace
from pytorch import SCRIPTS, allocator

SCRIPT = SCRIPTS / "profiled.py"
FIGURES = "peak_allocated", "peak_reserved", "end_allocated", "allocations", "frees"


def groups(report, key):
    holder = report["devices"][0] if report["devices"] else report["no_device"]
    return {group["key"][key]: group["bytes"] for group in holder["groups"]}


@pytest.mark.parametrize("client", ["torch-oldest", "torch-3.11", "torch-newest"])
def test_cpu_builds(tmp_path, client):
    (said,) = json_lines(run([dependency(client) / "bin/python", SCRIPT, "cpu", tmp_path]).stdout)
    path = tmp_path / "stacks.json"
    theirs = [event["args"] for event in json.loads(path.read_text())["traceEvents"] if event["name"] == "[memory]"]
    report = report_of(path, "--by", "role", "--at", "end")
    assert report["no_device"]["peak_allocated"] == max(columns(theirs, "Total Allocated"))
    assert report["no_device"]["allocations"] == sum(change > 0 for change in columns(theirs, "Bytes"))
    assert report["processes"][0]["steps"] == said["steps"]
    assert "leak" not in columns(report["findings"], "kind")
    assert said["batch"] in groups(report_of(path, "--by", "region", "--where", "region=*load"), "region").values()
    linear = report_of(path, "--by", "file,module", "--where", "operator=aten::linear")
    assert set(groups(linear, "file")) == {SCRIPT.name}
    assert all(module.startswith("Block") and "Linear" in module for module in groups(linear, "module"))
    if client == "torch-oldest":
        return

    assert 0 <= groups(report, "role")["optimizer"] - 2 * said["weights"] <= 24  # Each parameter counts its steps.
    gradients = [event for event in dump(path) if event["event"] == "allocate" and event["role"] == "gradient"]
    assert sum(columns(gradients, "size")) == said["steps"] * said["weights"]
    assert all("Linear" in block["module"] and "Backward" in block["operator"] for block in gradients)


@pytest.fixture(scope="module")
def on_the_mock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiled")
    command = [dependency("torch-cuda") / "bin/python", SCRIPT, "cuda", folder]
    traced = trace(command, folder, card="h100", memory=512 * MIB, env=allocator("plain"))
    return {said["name"]: (folder / f"{said['name']}.json", said) for said in json_lines(traced.stdout)}


@pytest.mark.parametrize("name", ["stacks", "operators", "leak"])
def test_the_figures_are_pytorch_s_own(on_the_mock, name):
    path, said = on_the_mock[name]
    report = report_of(path)
    assert columns(report["devices"], *FIGURES) == columns([said], *FIGURES)
    assert report["health"]["mock"]


@pytest.mark.parametrize("name", ["stacks", "operators"])
def test_sound_training(on_the_mock, name):
    path, said = on_the_mock[name]
    report = report_of(path, "--by", "role")
    assert report["processes"][0]["steps"] == said["steps"]
    assert not {"leak", "oom", "incomplete"} & set(columns(report["findings"], "kind"))
    roles = groups(report, "role")
    assert (roles["optimizer"], roles["input"]) == (2 * said["weights"], said["batch"])


def test_a_leak_that_fills_the_card(on_the_mock):
    first = report_of(on_the_mock["leak"][0])["findings"][0]
    assert (first["kind"], first["cause"]) == ("oom", "leak")
