"""Invalid frees and copies."""

import pytest
from harness import KIB, MIB, functions, program, report_of, tool, trace
from sites import Program
from trace_writer import ASYNC, HANDLE, IMPORTED, PINNED, POOLED, REGISTERED

HOST, INVALID_VALUE, UNLOADING, ILLEGAL_ADDRESS = 0x1000, 1, 4, 700


def misuses(path, *options):
    return [found for found in report_of(path, *options)["findings"] if found["kind"].startswith("invalid_")]


def habit(name, folder, **options):
    return trace([program("misuse_habits"), name], folder, **options).folder


@pytest.mark.parametrize("case, kind, caller, words, history", [
    ("free_twice", "invalid_free", "drop_wrongly", "3.00 MiB that was already freed", ["make", "drop"]),
    ("free_inside", "invalid_free", "drop_wrongly", "256 bytes inside a block of 3.00 MiB", ["make"]),
    ("free_after_reset", "invalid_free", "drop_wrongly", "a reset had already freed (4 such", ["make", "reset"]),
    ("free_of_the_hosts", "invalid_free", "drop_wrongly", "is no live block", []),
    ("read_past_end", "invalid_copy", "move", "424 bytes from offset 600 of a block of 1,000 bytes: 24", ["make"]),
    ("write_past_end", "invalid_copy", "move", "writes 1,001 bytes", ["make"]),
    ("read_freed", "invalid_copy", "download", "3.00 MiB that was already freed", ["make", "drop"]),
    ("write_into_neighbour", "invalid_copy", "move", "1,024 bytes: 16 bytes past its end", ["carve"]),
])
def test_a_wrong_call_leads_the_report(tmp_path, case, kind, caller, words, history):
    folder = habit(case, tmp_path)
    [found] = misuses(folder)
    assert found == report_of(folder)["findings"][0]
    assert found["kind"] == kind and caller in functions(found) and words in found["summary"]
    stacks = [functions(line) for line in found["evidence"] if line["stack"]]
    assert len(stacks) == len(history) and all(name in stack for name, stack in zip(history, stacks))
    tool("pack", folder, "-o", tmp_path / "packed")
    assert misuses(tmp_path / "packed") == [found]


def test_copies_up_to_the_end_and_of_whole_blocks_are_valid(tmp_path):
    assert misuses(habit("copy_to_the_ends", tmp_path)) == []


def test_wrong_calls_outlive_a_size_limit(tmp_path):
    folder = habit("wrong_calls_in_a_long_run", tmp_path, env={"GPUMEMTRACE_MAX_SIZE": "1M"})
    free, copy = misuses(folder)
    assert "drop_wrongly" in functions(free) and "16 bytes past its end" in copy["summary"]
    assert "A size limit removed" in free["evidence"][-1]["summary"]


@pytest.mark.parametrize("dropped, count", [(0, 1), (5, 0)])
def test_an_overrun_that_the_driver_allowed_needs_a_whole_trace(tmp_path, dropped, count):
    run = Program()
    run.process.copy(HOST, run.allocate("small", 100), 128)
    found = misuses(run.write(tmp_path, dropped=dropped))
    assert ["28 bytes past its end" in each["summary"] for each in found] == [True] * count


@pytest.mark.parametrize("is_trimmed", [False, True])
def test_a_freed_block_of_a_pool_is_known_until_the_pool_shrinks(tmp_path, is_trimmed):
    run = Program()
    pool = {"pool": 7, "device": run.gpu, "memory": 1}
    run.process.call("pool", "cuMemAllocAsync", reserved=32 * MIB, **pool)
    block = run.allocate("scratch", MIB, flags=POOLED | ASYNC)
    run.free(block)
    if is_trimmed:
        run.process.call("pool", "cuMemPoolTrimTo", reserved=0, **pool)
    run.process.copy(block, HOST, KIB)
    assert ["already freed" in each["summary"] for each in misuses(run.write(tmp_path))] == [True] * (not is_trimmed)


def mapped(run, count):
    for page in range(count):
        run.process.allocate(page + 1, 2 * MIB, api="cuMemCreate", device=run.gpu, flags=HANDLE)
        run.process.call("map", "cuMemMap", address=(1 << 50) + page * 2 * MIB, size=2 * MIB, handle=page + 1)
    return 1 << 50


def test_mappings_that_follow_each_other_are_one_range(tmp_path):
    run = Program()
    start = mapped(run, 3)
    run.process.copy(HOST, start + MIB, 5 * MIB, stack=run.stack("fits"))
    run.process.copy(0, start + MIB, 5 * MIB, stack=run.stack("null"), status=INVALID_VALUE)
    run.process.copy(HOST, start + MIB, 6 * MIB, stack=run.stack("beyond"), status=INVALID_VALUE)
    [found] = misuses(run.write(tmp_path))
    assert "beyond" in found["summary"] and "6.00 MiB: 1.00 MiB past its end" in found["summary"]


def test_a_copy_that_starts_at_the_end(tmp_path):
    run = Program()
    run.process.copy(HOST, run.allocate("site", 1000) + 1000, 100, status=INVALID_VALUE)
    [found] = misuses(run.write(tmp_path))
    assert "to offset 1,000 of a block of 1,000 bytes: 100 bytes past its end" in found["summary"]


def test_a_second_free_beneath_a_newer_block(tmp_path):
    run = Program()
    stale = run.allocate("older", KIB)
    run.free(stale)
    run.process.allocate(stale - KIB, MIB, device=run.gpu, stack=run.stack("newer"))
    run.process.free(stale, status=INVALID_VALUE)
    [found] = misuses(run.write(tmp_path))
    assert "already freed" in found["summary"] and "older" in found["evidence"][0]["summary"]


def test_what_only_looks_wrong(tmp_path):
    run = Program()
    block, freed = run.allocate("site", MIB), run.allocate("site", MIB, memory=PINNED)
    run.free(freed, 0x5000)  # The second is a graph's block, whose allocation is in no trace.
    run.process.copy(freed, block, KIB)  # Its address is now the host's ordinary memory.
    run.process.copy(freed, block, KIB, status=ILLEGAL_ADDRESS)
    run.process.copy(run.allocate("site", KIB, memory=PINNED, flags=REGISTERED), block, MIB)
    run.process.copy(run.allocate("site", KIB, flags=IMPORTED), block, MIB)
    run.process.free(block, status=ILLEGAL_ADDRESS)
    run.process.free(block, status=UNLOADING)
    assert misuses(run.write(tmp_path)) == []


def test_only_the_latest_frees_are_remembered(tmp_path):
    run = Program()
    first = run.allocate("site", MIB)
    run.free(first)
    run.work(10000)
    last = run.addresses
    for _ in range(500):
        run.process.free(last, status=INVALID_VALUE, stack=run.stack("recent"))
    run.process.free(first, status=INVALID_VALUE, stack=run.stack("old"))
    recent, old = misuses(run.write(tmp_path))
    assert "already freed (500 such calls fail)" in recent["summary"] and "no live block" in old["summary"]
