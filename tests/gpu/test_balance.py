"""How much of the device's figure a trace explains, for PyTorch training with a graph. It needs an idle GPU."""

import pytest
from harness import MIB, TOOL, need_gpu, report_of, run, tool
from pytorch import Workload, counters

UNEXPLAINED_MOST = 0.01
# What stands in for the card in a rehearsal: an H100 whose code takes memory too.
REHEARSAL = ["--mock-card", "h100"]
REHEARSAL_COSTS = {"GPUMEMTRACE_MOCK_COSTS": "module=3MiB,kernel=96KiB,event=2KiB"}


@pytest.mark.parametrize("toolchain", ["python"])  # The innermost, so that it names the column.
def test_unexplained_share(toolchain, request, tmp_path, record_property):
    python, rehearsing = request.config.getoption("--python"), request.config.getoption("--mock")
    options, costs = (REHEARSAL, REHEARSAL_COSTS) if rehearsing else ([], {})
    probe = [TOOL, "run", "-o", tmp_path / "probe", *options, "--", python, "-c", "import torch; torch.cuda.init()"]
    need_gpu(run(probe, status=None).returncode == 0, f"{python} has no torch that finds one")

    job = Workload("graph")
    command = ["run", "-o", tmp_path / "trace", *options, "--", *job.command(python)]
    said = counters(tool(*command, env={**job.env, **costs}, timeout=600).stdout)[0]
    device = max(report_of(tmp_path / "trace")["devices"], key=lambda device: device["peak_reserved"])
    fullest = device["fullest"] or device["at"]
    used, unexplained = fullest["used"], fullest["unexplained"]
    # A reading may be older than the moment that is shown, so the program's own last one is held to it too.
    missed = said["peak_reserved"] + said["outside"] - (used - unexplained)
    record_property("devices", [device["name"]])
    record_property(
        "figure",
        f"{device['name']}, training with a graph: {unexplained / MIB:,.1f} of {used / MIB:,.0f} MiB are unexplained "
        f"({unexplained / used:.2%}), and {missed / MIB:,.1f} MiB of what the program saw at its end",
    )
    assert abs(unexplained) < UNEXPLAINED_MOST * used and abs(missed) < UNEXPLAINED_MOST * used
