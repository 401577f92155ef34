"""PyTorch's streams and private pools, on whichever build --python has. A note here says that it was not read."""

import json

import pytest
from harness import MIB, dependency, need_gpu, run, trace
from holds import PROGRAM, assert_agrees, unread
from pytorch import allocator

CASES = ["waits", "streams", "graphs", "pool", "oom", "oom_on_a_side_stream"]


@pytest.mark.parametrize("case", [*CASES, "waits-expandable", "streams-expandable", "graphs-expandable"])
@pytest.mark.parametrize("toolchain", ["python"])
def test_torch_holds(request, tmp_path, toolchain, case):
    case, _, kind = case.partition("-")
    env, mock = allocator(kind or "plain"), request.config.getoption("--mock")
    python = dependency("torch-cuda") / "bin/python" if mock else request.config.getoption("--python")
    if mock:
        env["GPUMEMTRACE_MOCK_BANDWIDTH"] = 16 * MIB
    else:
        finds_a_card = "import torch; assert torch.cuda.is_available() and torch.version.cuda"
        probe = run([python, "-c", finds_a_card], status=None)
        need_gpu(probe.returncode == 0, f"{python} has no CUDA build of torch that finds one")
    traced = trace([python, PROGRAM, case], tmp_path, mock=mock, card="h100" if mock else None, env=env)
    said, report = json.loads(traced.stdout.splitlines()[-1]), traced.report()
    assert not unread(traced.folder)
    assert said.get("ran_out", False) == case.startswith("oom")
    assert_agrees(max(report["devices"], key=lambda device: device["peak_reserved"])["cache"], said)
