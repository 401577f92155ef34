"""What the report says of caches and opaque arenas, on written traces and snapshots."""

import pytest
import snapshots
import trace_writer as tw
from harness import GIB, MIB, report_of, tool

BASE = 2**40


class Program(tw.OnOneGpu):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def report(self, *options):
        self.end()
        self.write(self.folder)
        return report_of(self.folder, *options)


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


def test_only_the_block_that_backs_a_pool_leaves_the_allocated_view(program):
    stack = program.stack_through("/app")
    program.allocate(BASE, 1000, stack=stack)
    program.free(BASE)
    program.allocate(BASE, 5000, stack=stack)
    for _ in range(500):
        program.allocate(2 * BASE, 10, stack=stack)
        program.free(2 * BASE)
    program.record("note", kind=tw.NOTE_INNER_BLOCKS)
    program.allocate(BASE, 100, flags=tw.INNER)
    (device,) = program.report("--at", "end")["devices"]
    assert (device["peak_allocated"], device["end_allocated"], device["peak_reserved"]) == (1000, 100, 5010)
    assert device["cache"]["unused"] == 4900


def test_a_block_in_mapped_memory_does_not_hide_the_mapping(program):
    program.record("note", kind=tw.NOTE_INNER_BLOCKS)
    program.allocate(7, 2 * MIB, flags=tw.HANDLE)
    program.call("map", address=BASE, size=2 * MIB, handle=7)
    program.allocate(BASE, 512, flags=tw.INNER)
    program.call("retain", address=BASE + 8, handle=8)
    program.free(7, flags=tw.HANDLE)
    program.call("unmap", address=BASE, size=2 * MIB)
    assert program.report()["devices"][0]["end_reserved"] == 2 * MIB


def test_a_stream_ordered_pool_has_a_cache_but_no_layout(program):
    program.call("pool", pool=1, reserved=32 * MIB, memory=tw.DEVICE)
    program.allocate(BASE, 5 * MIB, flags=tw.POOLED)
    program.allocate(2 * BASE, 3 * MIB)
    (device,) = program.report()["devices"]
    assert (device["at"]["allocated"], device["at"]["reserved"]) == (8 * MIB, 35 * MIB)
    assert device["cache"] == {
        "unused": 27 * MIB, "private": 0, "largest_gap": None, "held": [], "pools": [], "pinning_sites": []
    }
    assert "\nCached but unused: 27.0 MiB\n" in tool("report", program.folder).stdout


@pytest.mark.parametrize("expandable, pinned", [(False, [(19 * MIB, 2, "log")]), (True, [])])
def test_a_snapshots_cache(tmp_path, expandable, pinned):
    log, weights = snapshots.frames("log"), snapshots.frames("weights")
    sparse = snapshots.segment(BASE, 20 * MIB, [(BASE, MIB // 2, log), (BASE + 8 * MIB, MIB // 2, log)])
    dense = snapshots.segment(BASE + 20 * MIB, 20 * MIB, [(BASE + 22 * MIB, 18 * MIB, weights)])
    empty = snapshots.segment(2 * BASE, 2 * MIB)
    segments = [{**segment, "is_expandable": expandable} for segment in (sparse, dense, empty)]
    path = snapshots.save(tmp_path, {"segments": segments, "device_traces": [[]]})
    cache = report_of(path)["devices"][0]["cache"]
    assert (cache["unused"], cache["largest_gap"]) == (23 * MIB, (13.5 if expandable else 11.5) * MIB)
    assert [(site["bytes"], site["count"], site["stack"][0]["function"]) for site in cache["pinning_sites"]] == pinned


@pytest.mark.parametrize("weights, is_listed", [(1800 * MIB, True), (2000 * MIB, False)])
def test_blocks_that_keep_under_a_hundredth_alive_are_not_listed(tmp_path, weights, is_listed):
    sparse = snapshots.segment(BASE, 20 * MIB, [(BASE, MIB, snapshots.frames("log"))])
    full = snapshots.segment(2 * BASE, weights, [(2 * BASE, weights, snapshots.frames("weights"))])
    text = tool("report", snapshots.save(tmp_path, {"segments": [sparse, full], "device_traces": [[]]})).stdout
    assert "Cached but unused: 19.0 MiB" in text and ("small blocks keep alive" in text) == is_listed


@pytest.mark.parametrize(
    "libraries, framework, remedy",
    [
        (["jax_plugins/xla_cuda12/xla_cuda_plugin.so"], "JAX", None),
        (["tensorflow/libtensorflow_framework.so.2"], "TensorFlow", None),
        (["cupy_backends/cuda/api/runtime.so"], "CuPy", None),
        (["librmm/lib64/librmm.so", "cupy/cuda/memory.so"], "RMM", "rmm.reinitialize(pool_allocator=False)"),
        (["solver/libsolver.so"], None, None),
    ],
)
def test_an_arena_is_named_with_its_framework(program, libraries, framework, remedy):
    stack = program.stack_through(*(f"/site-packages/{path}" for path in libraries))
    program.allocate(BASE, 12 * GIB, stack=stack)
    program.allocate(2 * BASE, MIB)
    arena = program.report()["devices"][0]["arena"]
    assert (arena["bytes"], arena["count"], arena["framework"], arena["remedy"]) == (12 * GIB, 1, framework, remedy)
    text = tool("report", program.folder).stdout
    hint = remedy or ("did not record its buffers" if framework else "If that is a pool")
    assert "1 block holds 75% of this GPU" in text and hint in text


@pytest.mark.parametrize("sizes, found", [([8], False), ([3, 3, 3], True), ([2] * 6, False)])
def test_an_arena_is_most_of_the_device_in_few_blocks(program, sizes, found):
    stack = program.stack_through("/app")
    for place, size in enumerate(sizes, 1):
        program.allocate(place * BASE, size * GIB, stack=stack)
    assert bool(program.report()["devices"][0]["arena"]) == found


@pytest.mark.parametrize("view", ["allocated", "reserved"])
def test_a_pool_that_reports_is_no_arena(program, view):
    program.record("note", kind=tw.NOTE_INNER_BLOCKS)
    program.allocate(BASE, 12 * GIB)
    program.allocate(BASE, 11 * GIB, flags=tw.INNER)
    assert program.report("--view", view)["devices"][0]["arena"] is None
