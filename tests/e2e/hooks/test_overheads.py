"""What CUDA's driver takes for itself is charged to the call that took it, as the mock's own books have it."""

import os
import re
import time
from collections import Counter

import pytest
from expectations import assert_events
from harness import (
    KIB,
    MEASURED_COSTS,
    MIB,
    SOURCE,
    columns,
    dependency,
    dump,
    executable,
    joined,
    program,
    raw_records,
    run,
    tool,
    trace,
)
from hook_table import hooks, names_seen
from nvidia import DRIVER_COSTS, STREAMS, both_streams, read_books
from pytorch import Workload, counters

KINDS = [None, "code", "local_memory", "stream", "event", "graph", "heap", "other"]
MODULE, KERNEL, STREAM = 3 * MIB, 96 * KIB, 560 * KIB
CASES = re.findall(r"CASE\((\w+)\)", (SOURCE / "tests/programs/overhead/charges.c").read_text())


def play(name, case, folder, costs="", **env):
    env = {**MEASURED_COSTS, "GPUMEMTRACE_MOCK_COSTS": f"{DRIVER_COSTS},{costs}", **env}
    env["GPUMEMTRACE_MOCK_BOOKS"] = folder / "books"
    if case == "reloaded":  # It needs the mock to give a handle out again, and ASan would hold that back.
        no_quarantine = "quarantine_size_mb=0:thread_local_quarantine_size_kb=0"
        env["ASAN_OPTIONS"] = joined(os.getenv("ASAN_OPTIONS"), no_quarantine)
    return trace([program(f"cuda_{name}", "the CUDA 13 toolkit"), case], folder, card="h100", env=env)


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    known = {}

    def get(case, stream=""):
        if (case, stream) not in known:
            known[case, stream] = play("charges" + stream, case, tmp_path_factory.mktemp(case))
        return known[case, stream]

    return get


def charges(traced):
    """The records, with their kinds and names in words."""
    records = dump(traced.folder, "--raw")
    names = {(record["pid"], record["id"]): record["text"] for record in records if record["record"] == "name"}
    return [
        {**record, "kind": KINDS[record["kind"]], "name": names.get((record["pid"], record["name"]))}
        for record in records
        if record["record"] == "overhead"
    ]


def held(traced):
    totals = Counter()
    for charge in charges(traced):
        totals[charge["kind"]] += 0 if charge["status"] else charge["size"]
    return +totals


def in_books(traced):
    rows = read_books(traced.folder.parents[1] / "books")
    return +Counter({kind: row["live"] for (_, kind), row in rows.items() if kind in KINDS})


@both_streams
@pytest.mark.parametrize("case", CASES)
def test_each_charge_is_what_the_program_expects(traced, case, stream):
    result = traced(case, stream)
    events = [event for event in result.all_events if event["event"] == "overhead"]
    records = charges(result)
    assert len(events) == len(records)
    shown = ("kind", "size", "name", "status")
    assert_events(result.expected, [{**event, **{key: of[key] for key in shown}} for event, of in zip(events, records)])


# The rest end a context, put the heap's own bookkeeping under code, or load code where it cannot be measured.
@pytest.mark.parametrize("case", sorted(set(CASES) - {"contexts", "buffers", "captured", "in_a_graph"}))
def test_totals_are_those_of_the_mocks_books(traced, case):
    assert held(traced(case)) == in_books(traced(case))


def test_a_compiled_kernel_is_charged_in_the_users_file(tmp_path):
    """Its cubin says what it needs, and nvcc's stubs are not the user's code."""
    source = tmp_path / "solver.cu"
    source.write_text(
        """__device__ float table[5 << 20];
        __global__ void solve(float *out, int i) { volatile float frame[1024]; frame[i] = table[i]; *out = frame[0]; }
        int main() {
            solve<<<1, 1>>>(nullptr, 0);
            void solve_more(); solve_more(); }
        namespace grid { template <class T> __global__ void relax(T *to, int i) { volatile T f[640]; *to = f[i]; } }
        void solve_more() { grid::relax<<<1, 1>>>((double *)nullptr, 0); }"""
    )
    flags = ["-g", "-arch=sm_90", "-cudart", "shared", "-no-compress"]
    run([executable("nvcc").resolve(), *flags, source], cwd=tmp_path)
    env = {**MEASURED_COSTS, "GPUMEMTRACE_MOCK_BOOKS": tmp_path / "books"}
    result = trace([tmp_path / "a.out"], tmp_path, card="h100", env=env)
    assert held(result) == in_books(result) == {"local_memory": 4 * 264 * MIB, "code": 20 * MIB}
    assert set(columns(charges(result), "name")) == {"_Z5solvePfi", "_ZN4grid5relaxIdEEvPT_i"}
    text = tool("report", result.folder).stdout
    assert re.search(r"local memory for solve.* solver\.cu:4", text), text
    assert re.search(r"for grid::relax, .* solver\.cu:7", tool("report", result.folder, "--details").stdout)


def test_every_row_is_called(traced):
    seen = set().union(*(names_seen(traced(case, stream)) for case in CASES for stream in STREAMS))
    rows = {name for name, hook in hooks("cuda").items() if hook.kind == "CHARGES"}
    # On the mock these take nothing. That a library's code goes back with it shows that they are followed.
    assert rows - seen == {"cuLibraryLoadData", "cuLibraryLoadFromFile", "cuLibraryGetKernel"}


def test_local_memory_is_computed_and_needs_no_reading(traced, tmp_path):
    estimated = 256
    flags = {charge["kind"]: charge["flags"] & estimated for charge in charges(traced("stacks"))}
    assert flags == {"local_memory": 0, "code": estimated}
    unread = play("charges", "stacks", tmp_path, GPUMEMTRACE_USAGE="off")
    assert held(unread) == {"local_memory": in_books(unread)["local_memory"]}


def test_stacks_that_take_nothing_are_charged_nothing(tmp_path):
    assert "local_memory" not in held(play("charges", "stacks", tmp_path, "stacks=0"))


def test_a_context_that_does_not_fit_is_recorded_with_its_status(traced):
    assert columns(raw_records(traced("no_room_for_a_context").folder, "context"), "status") == [0, 2]


@pytest.mark.parametrize("case, modules", [("allocating_threads", 1), ("loading_threads", 3)])
def test_other_threads_are_in_no_charge(case, modules, tmp_path):
    """A reading that takes time makes sure that they overlap. A busy machine may leave some calls unmeasured."""
    sizes = Counter(columns(charges(play("crowds", case, tmp_path, "reading=10")), "size"))
    assert sizes.keys() <= {KERNEL, MODULE + KERNEL} and sizes[MODULE + KERNEL] <= modules
    assert sizes[KERNEL] >= 10


def test_another_process_does_not_pile_up(tmp_path):
    """It holds 48 MiB at times. Taken at face value, a quarter of the 900 differences would have that in them."""
    result = play("crowds", "neighbour", tmp_path, "reading=10", GPUMEMTRACE_MOCK_SHARED=tmp_path)
    assert held(result).keys() <= {"code"}
    assert sum(charge["size"] >= 48 * MIB for charge in charges(result)) <= 5
    assert "leak" not in columns(result.report()["findings"], "kind")


def test_thousands_of_kernels_are_each_measured(tmp_path):
    result = play("crowds", "thousands", tmp_path)
    assert held(result) == in_books(result) == {"code": MODULE + 3000 * KERNEL, "stream": 100 * STREAM}


def test_a_call_that_blocks_is_waited_for_once(tmp_path):
    """A wait at each of the first launches meanwhile would leave no time to measure the streams afterwards."""
    result = play("crowds", "blocked_launches", tmp_path)
    assert held(result) == {"stream": 100 * STREAM}


def test_slow_readings_are_held_to_a_share_of_the_run(tmp_path):
    """Three readings of 8 ms for each of 3,100 calls would take 74 s."""
    start = time.monotonic()
    result = play("crowds", "thousands", tmp_path, "reading=8000")
    measured = [record for record in raw_records(result.folder, "usage") if record["reason"] == 4]
    assert 1 <= len(measured) <= 3 + (time.monotonic() - start)
    assert all(bytes <= in_books(result)[kind] for kind, bytes in held(result).items())


def test_streams_that_cannot_be_measured_are_charged_as_those_that_were(tmp_path):
    result = play("crowds", "thousands", tmp_path, "reading=1000")
    assert len(raw_records(result.folder, "usage")) < 100
    assert held(result)["stream"] == 100 * STREAM


def test_pytorch_training_with_a_graph(tmp_path):
    job = Workload("graph")
    env = {**MEASURED_COSTS, **job.env, "GPUMEMTRACE_MOCK_COSTS": DRIVER_COSTS}
    env["GPUMEMTRACE_MOCK_BOOKS"] = tmp_path / "books"
    result = trace(job.command(dependency("torch-cuda") / "bin/python"), tmp_path, card="h100", env=env)
    assert held(result) == in_books(result) and held(result).keys() >= {"code", "stream"}
    (device,) = result.report()["devices"]
    at = device["fullest"] or device["at"]
    said = counters(result.stdout)[0]
    assert at["used"] == pytest.approx(said["peak_reserved"] + said["outside"], rel=0.01)
    assert abs(at["unexplained"]) < at["used"] / 100
