"""The programs that tests/e2e runs on the mock, built by the vendors' compilers: each call is one event."""

import pytest
from expectations import assert_events, assert_exact, assert_launches
from harness import SOURCE, need_gpu
from rig import AMD, NVIDIA

STREAMS = {"legacy": [], "per_thread": ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]}
CUDA_ERROR_INVALID_MEMCPY_DIRECTION = 21
TOO_FEW_GPUS = 77


def sources(pattern):
    return sorted(path.stem for path in (SOURCE / "tests/programs").glob(pattern))


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("toolchain", NVIDIA)
def test_cuda_runtime(rig, toolchain, stream):
    traced = rig.trace(rig.build("programs/cuda/kernel.cu", *STREAMS[stream]))
    expected = traced.expected
    if toolchain == "nvcc_static":
        # A static runtime refuses this call by itself. It never reaches the driver, so no preload can see it.
        expected = [event for event in expected if event["status"] != CUDA_ERROR_INVALID_MEMCPY_DIRECTION]
    assert_events(expected, traced.events)


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("door", sources("cuda/door_*.c"))
@pytest.mark.parametrize("toolchain", NVIDIA)
def test_cuda(rig, toolchain, door, stream):
    libraries = ["-lcuda"] if door == "door_linked" else []
    assert_exact(rig.trace(rig.build(f"programs/cuda/{door}.c", *STREAMS[stream], *libraries)))


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("command", ["shapes", "lifetimes registration", "lifetimes capture"])
@pytest.mark.parametrize("toolchain", NVIDIA)
def test_cuda_entry_points(rig, toolchain, command, stream):
    name, *arguments = command.split()
    assert_exact(rig.trace(rig.build(f"programs/cuda/{name}.c", *STREAMS[stream], "-lcuda"), *arguments))


# hip_errors prints what HIP answers, and no events to expect.
@pytest.mark.parametrize("name", [name for name in sources("rocm/*.c") if name != "hip_errors"])
@pytest.mark.parametrize("toolchain", AMD)
def test_rocm(rig, toolchain, name):
    program = rig.build(f"programs/rocm/{name}.c", "-lhsa-runtime64")
    need_gpu(rig.untraced(program, status=None).returncode != TOO_FEW_GPUS, "a second one")
    (assert_launches if name == "hip_graphs" else assert_exact)(rig.trace(program))
