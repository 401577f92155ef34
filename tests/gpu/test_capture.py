"""What only a real driver and runtime can confirm. Each test's first parameter is its toolchain."""

import pytest
from expectations import assert_exact
from rig import AMD, NVIDIA

on_every_toolchain = pytest.mark.parametrize("toolchain", NVIDIA + AMD)


@on_every_toolchain
def test_kernel_result_unchanged(rig, toolchain):
    program = rig.build("gpu/programs/square.cu")
    traced = rig.trace(program, how="run")
    assert_exact(traced)
    result = f"last square {255 if rig.mock else 255 * 255}"  # The mock accepts a kernel but does not run it.
    assert traced.stdout.splitlines()[-1] == rig.untraced(program).stdout.splitlines()[-1] == result


@on_every_toolchain
def test_last_error_kept(rig, toolchain):
    assert_exact(rig.trace(rig.build("gpu/programs/last_error.cu")))


@on_every_toolchain
def test_device_reset_and_exit(rig, toolchain):
    traced = rig.trace(rig.build("gpu/programs/reset_and_exit.cu"))
    assert_exact(traced)
    assert [device["end_allocated"] for device in traced.report()["devices"] if device["allocations"]] == [0]


@pytest.mark.parametrize("toolchain", NVIDIA)
def test_lookups_equal_exports_untraced(rig, toolchain):
    rig.untraced(rig.build("gpu/programs/live_lookups.cu"))


@pytest.mark.parametrize("toolchain", NVIDIA)
def test_lookups_give_wrappers(rig, toolchain):
    assert_exact(rig.trace(rig.build("gpu/programs/live_lookups.cu")))


@pytest.mark.parametrize("toolchain", AMD)
def test_nested_hsa_calls_marked(rig, toolchain):
    traced = rig.trace(rig.build("gpu/programs/square.cu"))
    hsa = [event for event in traced.all_events if event["hooked"].startswith("hsa_")]
    assert any(event["event"] == "allocate" for event in hsa)
    # At exit, HIP gives its code back in no call of its own.
    assert all(event["nested"] or (event["event"] == "overhead" and event["size"] < 0) for event in hsa)
    assert [device["peak_allocated"] for device in traced.report()["devices"] if device["allocations"]] == [1024]
