"""Python frameworks, as the interpreter that --python names has them."""

import json
from functools import lru_cache
from itertools import accumulate
from statistics import median

import pytest
from harness import SOURCE, functions, need_gpu, run, trace

in_python = pytest.mark.parametrize("toolchain", ["python"])  # The innermost, so that it names the column.

ARRAY_BYTES = 4 * 2**20
FINDS_A_GPU = {
    "torch": "import torch; assert torch.cuda.is_available()",
    "cupy": "import cupy; assert cupy.cuda.runtime.getDeviceCount()",
    "jax": "import jax; assert jax.devices('gpu')",
    "numba": "from numba import cuda; assert cuda.gpus",
}
# Each case starts from its framework's default allocator.
ALLOCATOR_SETTINGS = """PYTORCH_ALLOC_CONF PYTORCH_CUDA_ALLOC_CONF PYTORCH_HIP_ALLOC_CONF XLA_CLIENT_MEM_FRACTION
    XLA_PYTHON_CLIENT_ALLOCATOR XLA_PYTHON_CLIENT_MEM_FRACTION XLA_PYTHON_CLIENT_PREALLOCATE""".split()
DEFAULT_ALLOCATORS = dict.fromkeys(ALLOCATOR_SETTINGS)
PROGRAM = SOURCE / "tests/gpu/programs/frameworks.py"


@lru_cache(maxsize=None)
def finds_a_gpu(python, package):
    return run([python, "-c", FINDS_A_GPU[package]], status=None).returncode == 0


@pytest.fixture
def play(request, tmp_path, record_property):
    """Trace a case of programs/frameworks.py. Gives the trace, and what the framework said."""

    def play_case(case, **settings):
        python, package = request.config.getoption("--python"), case.split("_")[0]
        need_gpu(not request.config.getoption("--mock"), f"{package} is not rehearsed on the mock")
        need_gpu(finds_a_gpu(python, package), f"{python} has no {package} that finds one")
        traced = trace([python, PROGRAM, case], tmp_path, mock=False, env={**DEFAULT_ALLOCATORS, **settings})
        report = traced.report()
        assert report["health"]["dropped"] == 0
        record_property("devices", [device["name"] for device in report["devices"] if device["name"]])
        return traced, json.loads(traced.stdout.splitlines()[-1])

    return play_case


def at_the_end(traced, view="allocated"):
    return max(traced.report("--at", "end", "--view", view)["devices"], key=lambda device: device["end_reserved"])


def allocation_at(traced, address):
    """The last one, which for a tensor is the tensor and not the segment that starts with it."""
    allocations = [event for event in traced.events if event["event"] == "allocate" and event["status"] == 0]
    return [event for event in allocations if int(event["address"], 16) == address][-1]


def assert_torch_counters(traced, said):
    """Libraries such as cuBLAS allocate a little past PyTorch, so only its allocator's sites count."""
    for view in ("allocated", "reserved"):
        device = at_the_end(traced, view)
        sites = [site for site in device["sites"] if any("libc10_" in (at["module"] or "") for at in site["stack"])]
        assert sum(site["bytes"] for site in sites) == said[view]
        assert device["cache"]["unused"] == said["reserved"] - said["allocated"]
    signs = {"torch.allocate": 1, "torch.free": -1}
    changes = [signs[event["api"]] * event["size"] for event in traced.events if event["api"] in signs]
    assert max(accumulate(changes)) == said["peak_allocated"]


@pytest.mark.parametrize("segments", ["plain", "expandable"])
@in_python
def test_torch_training(play, toolchain, segments):
    expandable = segments == "expandable"
    traced, said = play("torch_training", PYTORCH_CUDA_ALLOC_CONF=f"expandable_segments:{expandable}")
    need_gpu(said["expandable"] or not expandable, "this torch has no expandable segments on this one")
    assert_torch_counters(traced, said)


@in_python
def test_torch_slowdown(play, toolchain, request, record_property):
    """Reports the ratio and judges only that the loop was really traced."""
    with_tracer, without = [], []
    for _ in range(3):
        traced, said = play("torch_timed")
        with_tracer.append(said["seconds"])
        assert traced.report()["health"]["events"] > 100 * said["steps"]
        bare = run([request.config.getoption("--python"), PROGRAM, "torch_timed"], env=DEFAULT_ALLOCATORS)
        without.append(json.loads(bare.stdout.splitlines()[-1])["seconds"])
    slowdown = f"{median(with_tracer) / median(without):.3f} times as long"
    record_property("figure", f"A PyTorch training loop takes {slowdown} traced ({median(without):.2f} s untraced)")


@in_python
def test_torch_graph_capture(play, toolchain):
    traced, said = play("torch_graph")
    assert said["result"] == 7
    tensor = allocation_at(traced, said["address"])
    assert (tensor["api"], tensor["size"]) == ("torch.allocate", ARRAY_BYTES) and "torch_graph" in functions(tensor)
    assert_torch_counters(traced, said)


@in_python
def test_numba_array(play, toolchain):
    traced, said = play("numba_array")
    array = allocation_at(traced, said["address"])
    assert (said["result"], array["size"]) == (7, ARRAY_BYTES) and "numba_array" in functions(array)


@in_python
def test_cupy_arrays(play, toolchain):
    traced, said = play("cupy_array", CUPY_GPU_MEMORY_LIMIT=None)
    array = allocation_at(traced, said["address"])
    assert (said["result"], array["api"], array["size"]) == (7, "cupy.allocate", ARRAY_BYTES)
    assert "cupy_array" in functions(array)
    signs = {"cupy.allocate": 1, "cupy.free": -1}
    totals = list(accumulate(signs[event["api"]] * event["size"] for event in traced.events if event["api"] in signs))
    assert (totals[-1], max(totals)) == (said["allocated"], said["peak_allocated"])
    assert at_the_end(traced)["cache"]["unused"] == said["reserved"] - said["allocated"]


@in_python
def test_cupy_limit(play, toolchain):
    traced, said = play("cupy_limit")
    first = traced.report()["findings"][0]
    assert (first["kind"], first["cause"], first["bytes"]) == ("oom", "limit", said["wanted"])


@in_python
def test_jax_buffers(play, toolchain):
    traced, said = play("jax_array")
    array = allocation_at(traced, said["address"])
    assert (said["result"], array["api"], array["operator"]) == (7, "jax.allocate", "jit_add_three")
    assert array["size"] >= ARRAY_BYTES and "jax_array" in functions(array)
    signs = {"jax.allocate": 1, "jax.free": -1}
    on_gpu = [event for event in traced.events if event["api"] in signs and event["memory"] == "device"]
    totals = list(accumulate(signs[event["api"]] * event["size"] for event in on_gpu))
    assert (totals[-1], max(totals)) == (said["bytes_in_use"], said["peak_bytes_in_use"])


@in_python
def test_jax_oom(play, toolchain):
    traced, said = play("jax_oom", XLA_FLAGS="--xla_gpu_autotune_level=0")
    first = traced.report()["findings"][0]
    assert (first["kind"], first["cause"], first["bytes"]) == ("oom", "too_large", said["wanted"])
