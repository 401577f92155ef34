"""Segments are told from other driver memory within the scan itself, and the figures are those of the whole trace."""

import re
from pathlib import Path

import pytest
import trace_writer as tw
from harness import MIB, TOOL, need, report_of, run, tool

SEGMENT, OTHER, PAGE = 2**40, 2**41, 2 * MIB
TORCH = ("/lib/libcudart.so.12", "/lib/libc10_cuda.so", "/lib/libtorch_cuda.so", "/app")
CUBLAS = ("/lib/libcublas.so.12", "/lib/libtorch_cuda.so", "/app")
LONG = 17000  # Rounds of two events, which is more than a replay holds back.


class Training(tw.OnOneGpu):
    """It starts with a segment of 20 MiB, in which tensors of 1 MiB come and go."""

    def __init__(self):
        super().__init__()
        self.torch = self.stack_through(*TORCH)
        self.record("note", kind=tw.NOTE_INNER_BLOCKS)
        self.allocate(SEGMENT, 20 * MIB, stack=self.torch)

    def tensor(self, address, size, api="torch.allocate", **fields):
        self.allocate(address, size, api=api, flags=tw.INNER, stack=self.torch, **fields)

    def train(self, rounds):
        for _ in range(rounds):
            self.tensor(SEGMENT, MIB)
            self.free(SEGMENT, flags=tw.INNER)


def bytes_read(*arguments):
    """The kernel adds what a child has read to the count of the parent that waits for it."""
    need(Path("/proc/self/io").exists(), "the kernel's count of bytes read")
    counts = run(["sh", "-c", '"$@" >/dev/null && cat /proc/$$/io', "sh", TOOL, *arguments]).stdout
    return int(re.search(r"rchar: (\d+)", counts)[1])


def passes(folders, *words):
    """How often the events are read. Opening a trace reads its bytes once besides, for their checksums."""
    sizes = [sum(path.stat().st_size for path in folder.iterdir()) for folder in folders]
    short, long = (bytes_read(*words, folder) for folder in folders)
    return round((long - short) / (sizes[1] - sizes[0])) - 1


def short_and_long(parent, owner):
    """Two runs that have a second segment, expandable pages, a recovered failure, and 3 MiB from `owner`."""
    for rounds in 1, LONG:
        program = Training()
        program.allocate(OTHER, 3 * MIB, stack=program.stack_through(*owner))
        program.train(rounds)
        program.allocate(0, 4 * MIB, stack=program.torch, status=tw.OUT_OF_MEMORY)
        program.allocate(SEGMENT + 32 * MIB, 4 * MIB, stack=program.torch)
        program.tensor(SEGMENT + 32 * MIB, 4 * MIB)
        for handle in 1, 2:
            program.allocate(handle, PAGE, flags=tw.HANDLE, stack=program.torch)
            program.call("map", address=2 * OTHER + handle * PAGE, size=PAGE, handle=handle)
        program.tensor(2 * OTHER + PAGE, 3 * MIB)
        program.train(rounds)
        tw.finish(parent / str(rounds), program, per_block=50, per_segment=10**6)
    return parent / "1", parent / str(LONG)


def peaks(folder):
    (device,) = report_of(folder)["devices"]
    return device["peak_allocated"], device["peak_reserved"]


@pytest.fixture(scope="module")
def with_cublas(tmp_path_factory):
    return short_and_long(tmp_path_factory.mktemp("cublas"), CUBLAS)


@pytest.mark.parametrize(
    "words, expected",
    [
        (["report"], 1),
        (["check", "--max-peak", "1T"], 1),
        (["html", "-o", "-"], 2),
        (["export", "folded"], 1),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_pytorch_trace_takes_no_pass_of_its_own(with_cublas, words, expected):
    assert passes(with_cublas, *words) == expected


def test_a_librarys_own_memory_is_allocated_and_segments_are_not(with_cublas):
    assert [peaks(folder) for folder in with_cublas] == [((3 + 4 + 3 + 1) * MIB, (20 + 3 + 4 + 4) * MIB)] * 2


def test_memory_that_may_become_a_pool_is_looked_into_once_for_all_scans(tmp_path):
    folders = short_and_long(tmp_path, ["/app"])
    assert (passes(folders, "report"), passes(folders, "html", "-o", "-")) == (2, 3)
    assert peaks(folders[1]) == (11 * MIB, 31 * MIB)


@pytest.mark.parametrize("rounds", [1, 1000, LONG])
@pytest.mark.parametrize(
    "owner, api",
    [
        (["/app"], "torch.allocate"),
        (["/lib/libplugin.so", *CUBLAS], "torch.allocate"),
        (["/lib/libnvshmem_host.so.3", "/app"], "torch.allocate"),
        (["/lib/librmm.so", "/app"], "torch.allocate"),
        (["/lib/libnccl.so.2", "/lib/libtorch_cuda.so", *TORCH[1:]], "torch.allocate"),
        (["/lib/libnccl.so.2", "/app"], "gpumemtrace_pool_allocate"),
    ],
    ids=["program", "plugin", "nvshmem", "rmm", "nccl-for-a-pool", "custom-pool"],
)
def test_memory_is_a_segment_however_late_its_first_block_comes(tmp_path, owner, api, rounds):
    program = Training()
    program.allocate(OTHER, 100 * MIB, stack=program.stack_through(*owner))
    program.train(rounds)
    program.tensor(OTHER, 5 * MIB, api=api)
    assert peaks(tw.finish(tmp_path, program)) == (5 * MIB, 120 * MIB)


def test_a_request_that_fails_after_thousands_of_pages_takes_no_pass(tmp_path):
    for rounds in 1, LONG:
        program = Training()
        program.train(1)
        for handle in range(1, 4001):
            program.allocate(handle, PAGE, flags=tw.HANDLE, stack=program.torch)
        program.allocate(0, PAGE, flags=tw.HANDLE, stack=program.torch, status=tw.OUT_OF_MEMORY)
        for handle in range(1, 4001):
            program.free(handle, flags=tw.HANDLE)
        program.train(rounds)
        tw.finish(tmp_path / str(rounds), program, per_block=50, per_segment=10**6)
    assert passes([tmp_path / "1", tmp_path / str(LONG)], "report") == 1
    assert peaks(tmp_path / str(LONG)) == (MIB, 20 * MIB)


def test_a_stack_that_is_cut_short_rules_nothing_out(tmp_path):
    program = Training()
    program.module("/lib/libnccl.so.2", 0x1000, 0x2000)
    program.allocate(OTHER, 100 * MIB, stack=program.stack([0x1010], truncated=1))
    program.train(1000)
    program.tensor(OTHER, 5 * MIB)
    assert peaks(tw.finish(tmp_path, program)) == (5 * MIB, 120 * MIB)


def test_a_late_tensor_in_a_librarys_own_memory_is_told_of(tmp_path):
    program = Training()
    program.allocate(OTHER, 100 * MIB, stack=program.stack_through(*CUBLAS))
    program.train(1000)
    program.tensor(OTHER, 5 * MIB)
    assert "memory that a library had taken for itself" in tool("report", tw.finish(tmp_path, program)).stderr
    assert peaks(tmp_path) == (105 * MIB, 120 * MIB)
