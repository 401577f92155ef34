"""A real driver describes its graphs as the library expects, so that each launch gives the right events."""

import pytest
from expectations import assert_launches, said
from harness import MIB
from rig import NVIDIA

STREAMS = {"legacy": [], "per_thread": ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]}
CASES = ["captured", "built", "clones", "updates", "child_updates", "blocks_that_stay", "first_forms"]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("toolchain", ["nvcc_shared"])
def test_graph_by_the_driver(rig, toolchain, case):
    assert_launches(rig.trace(rig.build("programs/graphs/calls.c", "-DLOOKED_UP"), case))


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("toolchain", NVIDIA)
def test_graph_by_the_runtime(rig, toolchain, stream):
    traced = rig.trace(rig.build("programs/graphs/runtime.c", *STREAMS[stream]))
    assert_launches(traced)
    before_trim, after_trim = (int(line.split()[1]) for line in said(traced))
    (device,) = [device for device in traced.report()["devices"] if device["allocations"]]
    assert (device["peak_allocated"], device["end_allocated"]) == (150 * MIB, 100 * MIB)
    assert (device["peak_reserved"], device["end_reserved"]) == (before_trim, after_trim)
