"""report: the OOMs of the pools of JAX, TensorFlow and CuPy, on written traces of a card of 16 GiB."""

import json

import pytest
import trace_writer as tw
from harness import GIB, MIB, columns, report_of, tool

BINARIES = {
    "jax": "jax_plugins/xla_cuda12/xla_cuda_plugin.so",
    "tensorflow": "tensorflow/libtensorflow_framework.so.2",
    "cupy": "cupy/cuda/memory.so",
    "torch": "torch/lib/libc10_cuda.so",
}
USAGE_FAILURE = 3
SCHEMA = {**tw.SCHEMA, "allocate": tw.SCHEMA["allocate"] + " pool", "end": "reason time status:i64"}


class Program(tw.OnOneGpu):
    def __init__(self):
        super().__init__(schema=SCHEMA)
        self.record("note", kind=tw.NOTE_INNER_BLOCKS)
        self.stacks = {}
        self.reserved = self.segments = 0

    def stack_of(self, framework):
        if framework not in self.stacks:
            self.stacks[framework] = self.stack_through(f"/site-packages/{BINARIES[framework]}", "/app")
        return self.stacks[framework]

    def segment(self, framework, size, *blocks, **fields):
        """Each of `blocks` is an offset and a size. Without any, one is handed out and taken back."""
        self.segments += 1
        base = self.segments << 40
        self.reserved += size
        self.allocate(base, size, stack=self.stack_of(framework))
        for offset, length in blocks or [(0, size)]:
            self.block(framework, base + offset, length, **fields)
        if not blocks:
            self.free(base, flags=tw.INNER)
        return base

    def block(self, framework, address, size, **fields):
        stack = self.stack_of(framework)
        self.allocate(address, size, api=f"{framework}.allocate", flags=tw.INNER, stack=stack, **fields)

    def fail(self, framework, size, outside=0, asks_driver=False):
        """With no `framework`, it is a plain call to the driver."""
        self.record("usage", reason=USAGE_FAILURE, device=self.gpu, used=self.reserved + outside, time=self.now)
        if asks_driver or not framework:
            stack = self.stack_of(framework) if framework else self.stack_through("/lib/libcudnn.so.9", "/app")
            self.allocate(0, size, status=tw.OUT_OF_MEMORY, stack=stack)
        if framework:
            self.block(framework, 0, size, status=tw.OUT_OF_MEMORY)

    def findings(self, folder, status=1):
        self.record("end", reason=tw.EXIT, time=self.now + 1000, status=status)
        self.write(folder)
        self.text = " ".join(tool("report", folder).stdout.split())
        return report_of(folder)["findings"]


@pytest.fixture
def program():
    return Program()


def assert_oom(findings, cause, *remedies):
    assert (findings[0]["cause"], columns(findings[0]["remedies"], "name")) == (cause, list(remedies))


SPARSE = [(2 * place * GIB, GIB) for place in range(6)]
ADVICE = {
    "jax": {"limit": "XLA_PYTHON_CLIENT_MEM_FRACTION", "fragmentation": "cuda_async", "too_large": "donate_argnums"},
    "tensorflow": {"limit": "memory_limit", "fragmentation": "cuda_malloc_async", "too_large": "recompute_grad"},
    "cupy": {"limit": "set_limit()", "fragmentation": "MemoryAsyncPool", "too_large": "in chunks"},
}


@pytest.mark.parametrize("framework", ADVICE)
@pytest.mark.parametrize(
    "blocks, wanted, cause, remedies",
    [
        ([(0, 11 * GIB)], 2 * GIB, "limit", ["raise_limit", "need_less"]),
        (SPARSE, 2 * GIB, "fragmentation", ["async_allocator"]),
        ([(0, 11 * GIB)], 6 * GIB, "too_large", ["need_less"]),
    ],
)
def test_a_pool_at_its_limit_gets_its_own_remedies(tmp_path, program, framework, blocks, wanted, cause, remedies):
    program.segment(framework, 12 * GIB, *blocks)
    program.segment("torch", 2 * MIB, (0, 512))
    program.fail(framework, wanted)
    findings = program.findings(tmp_path)
    assert_oom(findings, cause, *remedies)
    assert ADVICE[framework][cause] in program.text and "torch" not in json.dumps(findings).lower()


def test_an_arena_need_only_grow_by_what_it_lacks(tmp_path, program):
    program.segment("jax", 12 * GIB, (0, 6 * GIB))
    program.fail("jax", 7 * GIB)
    assert_oom(program.findings(tmp_path), "limit", "raise_limit", "need_less")
    assert "at least 13.0 GiB, or 0.82 of the card" in program.text


def test_what_tensorflow_leaves_to_its_libraries_is_no_limit(tmp_path, program):
    program.segment("tensorflow", 14848 * MIB, (0, 14800 * MIB))
    program.fail("tensorflow", 100 * MIB)
    assert_oom(program.findings(tmp_path), "too_large", "need_less")


def test_a_pool_that_the_driver_refused_is_not_at_its_limit(tmp_path, program):
    for _ in range(3):
        program.segment("jax", 4 * GIB, (0, 2 * GIB))
    program.fail("jax", 5 * GIB, asks_driver=True)
    assert_oom(program.findings(tmp_path), "fragmentation", "async_allocator")
    assert "allocation failed" not in program.text and "grows by doubling" in program.text


def test_an_arena_that_had_to_start_small_blames_its_neighbour(tmp_path, program):
    program.segment("tensorflow", 3 * GIB, (0, 2 * GIB))
    program.fail("tensorflow", 2 * GIB, outside=11776 * MIB)
    assert_oom(program.findings(tmp_path), "outside", "free_other")
    assert "11.5 GiB of the card's 16.0 GiB were taken outside this process's TensorFlow" in program.text


def test_padding_is_named(tmp_path, program):
    program.segment("jax", 12 * GIB, *((place * GIB, GIB) for place in range(12)), pool=100 * MIB)
    program.fail("jax", 8 * GIB)
    program.findings(tmp_path)
    assert "1.17 GiB of what was in use is padding" in program.text


@pytest.mark.parametrize(
    "holder, blocks, asker, words",
    [
        ("tensorflow", [(0, GIB)], None, "TF_FORCE_GPU_ALLOW_GROWTH=true"),
        ("tensorflow", [(0, GIB)], "torch", "TF_FORCE_GPU_ALLOW_GROWTH=true"),
        ("jax", [(0, GIB)], "cupy", "XLA_PYTHON_CLIENT_PREALLOCATE=false"),
        ("cupy", [], "torch", "free_all_blocks()"),
        ("cupy", [], None, "free_all_blocks()"),
        ("torch", [], "cupy", "torch.cuda.empty_cache()"),
    ],
)
def test_one_frameworks_idle_memory_is_not_anothers_fragmentation(tmp_path, program, holder, blocks, asker, words):
    program.segment(holder, 15 * GIB, *blocks)
    program.fail(asker, 2 * GIB, asks_driver=True)
    finding = program.findings(tmp_path)[0]
    assert finding["cause"] == "held_elsewhere" and len(finding["remedies"]) == 1
    assert words in finding["remedies"][0]["summary"] and "small blocks keep alive" not in program.text


@pytest.mark.parametrize("fails_in_the_loop, cause", [(True, "leak"), (False, "too_large")])
def test_the_loop_that_built_the_model_is_no_leak(tmp_path, program, fails_in_the_loop, cause):
    base = program.segment("tensorflow", 15 * GIB, (0, 256))
    stacks = [program.stack_through(f"/site-packages/{BINARIES['tensorflow']}", f"/{name}") for name in "abc"]
    for layer in range(1, 9):
        program.stacks["tensorflow"] = stacks[0]
        program.block("tensorflow", base + 14 * GIB, GIB)
        program.stacks["tensorflow"] = stacks[1]
        program.block("tensorflow", base + layer * GIB, GIB)
        program.free(base + 14 * GIB, flags=tw.INNER)
    program.stacks["tensorflow"] = stacks[0 if fails_in_the_loop else 2]
    if not fails_in_the_loop:
        program.block("tensorflow", base + 9 * GIB, 5 * GIB, thread=7)
    program.now += 10**10  # It waits that long for others to free memory.
    program.fail("tensorflow", 8 * GIB)
    assert program.findings(tmp_path)[0]["cause"] == cause


@pytest.mark.parametrize("status, later_blocks, is_oom", [(1, 1, True), (0, 1, False), (1, 12, False), (0, 0, True)])
def test_what_a_worker_still_gets_after_a_failure_is_no_recovery(tmp_path, program, status, later_blocks, is_oom):
    base = program.segment("tensorflow", 12 * GIB, (0, 11 * GIB))
    program.fail("tensorflow", 1536 * MIB)
    for _ in range(later_blocks):
        program.block("tensorflow", base + 11 * GIB, GIB, thread=7)
        program.free(base + 11 * GIB, flags=tw.INNER)
    assert (program.findings(tmp_path, status)[0]["kind"] == "oom") == is_oom
