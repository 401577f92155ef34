"""Asynchronous copies get a believable bandwidth, and a capture in another thread survives the timing."""

import pytest
from harness import need_gpu
from rig import AMD, NVIDIA

MOCK_BANDWIDTH = 10**9
# Bytes a second, well outside what any link between a host and a GPU gives.
SLOWEST, FASTEST = 10**7, 10**13


def timed_copies(rig, *command):
    rig.env.update(GPUMEMTRACE_DEVICE_TIMES="on", GPUMEMTRACE_MOCK_BANDWIDTH=MOCK_BANDWIDTH)
    traced = rig.trace(*command)
    need_gpu("device times need HIP 6" not in traced.stderr, "with HIP 6 or later")
    return [event for event in traced.events if event["event"] == "copy"]


def assert_believable(copies):
    assert copies
    for copy in copies:
        assert copy["size"] / FASTEST < copy["device_duration"]
    assert max(copy["size"] / copy["device_duration"] for copy in copies) > SLOWEST


@pytest.mark.parametrize("scenario", ["queue", "reset", "capture"])
@pytest.mark.parametrize("toolchain", NVIDIA + AMD)
def test_device_times(rig, toolchain, scenario):
    copies = timed_copies(rig, rig.build("programs/timing/streams.c"), scenario)
    assert_believable([copy for copy in copies if not copy["captured"]])


@pytest.mark.parametrize("toolchain", AMD)
def test_device_times_of_hsa(rig, toolchain):
    copies = timed_copies(rig, rig.build("programs/timing/signals.c", "-lhsa-runtime64"))
    assert_believable([copy for copy in copies if copy["size"] >> 20 in (1, 2, 5, 6)])
