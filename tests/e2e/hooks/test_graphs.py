"""What a CUDA graph allocates, frees and copies counts at each launch, under the stack that made its node."""

import csv
from collections import Counter

import pytest
from expectations import assert_launches, said
from harness import (
    GIB,
    MIB,
    SOURCE,
    by_device,
    columns,
    dependency,
    dump,
    functions,
    program,
    raw_records,
    report_of,
    tool,
    trace,
)
from nvidia import both_streams, read_books

CASES = ["captured", "built", "clones", "updates", "child_updates", "blocks_that_stay"]
OVERHEAD_OF_GRAPH = 5


def built(name):
    return program(f"cuda_graph_{name}", "the CUDA 13 toolkit")


def habit(name, folder, count=0, env=None, **options):
    return trace([built("habits"), name], folder, env={"COUNT": count, **(env or {})}, **options)


def figures(traced, word):
    return [tuple(map(int, line.split()[1:])) for line in said(traced) if line.startswith(word)]


def kinds(report):
    return [finding["kind"] for finding in report["findings"] if finding["kind"] != "peak"]


@pytest.mark.parametrize("door", ["calls", "calls_per_thread", "calls_looked_up", "calls_looked_up_per_thread"])
@pytest.mark.parametrize("case", CASES)
def test_each_launch_gives_the_events_that_the_program_expects(tmp_path, door, case):
    assert_launches(trace([built(door), case], tmp_path))


def test_the_forms_that_older_runtimes_ask_for(tmp_path):
    assert_launches(trace([built("calls_looked_up"), "first_forms"], tmp_path))


@both_streams
def test_the_runtime_and_what_its_graphs_reserve(tmp_path, stream):
    traced = trace([built(f"runtime{stream}")], tmp_path, card="h100")
    assert_launches(traced)
    assert figures(traced, "reserved") == [(160 * MIB,), (128 * MIB,)]
    report = traced.report()
    assert by_device(report, "peak_allocated", "peak_reserved", "end_allocated", "end_reserved") == {
        0: (150 * MIB, 160 * MIB, 100 * MIB, 128 * MIB)
    }
    assert report["incomplete"] == report["health"]["warnings"] == []


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_agree_with_the_mock(tmp_path, seed):
    books = tmp_path / "books"
    card = "h100" if seed % 2 else None
    traced = trace([built("random"), seed, 400], tmp_path, card=card, env={"GPUMEMTRACE_MOCK_BOOKS": books})
    kept = read_books(books)[0, "device"]
    assert kept["allocations"] > 20 and len(figures(traced, "copied")) > 100
    tool("pack", traced.folder, "-o", tmp_path / "packed")
    for path in traced.folder, tmp_path / "packed":
        (device,) = report_of(path)["devices"]
        ours = [device[key] for key in ("allocations", "frees", "peak_allocated", "end_allocated")]
        assert ours == [kept[key] for key in ("allocations", "frees", "peak", "live")]
        assert [(device["peak_reserved"], device["end_reserved"])] == figures(traced, "reserved")

    ran = [event for event in traced.events if event["in_graph"]]
    copies = [event for event in ran if event["event"] == "copy"]
    arrivals = [(int(copy["destination"], 16), copy["size"]) for copy in copies]
    assert Counter(arrivals) == Counter(figures(traced, "copied"))
    assert all(event["size"] for event in ran), "every free finds its block"
    assert {functions(event)[0] for event in ran} <= {"capture", "add_node", "free_any"}


def test_they_still_agree_after_compactions(tmp_path):
    env = {"GPUMEMTRACE_MOCK_BOOKS": tmp_path / "books", "GPUMEMTRACE_MAX_SIZE": MIB}
    traced = trace([built("random"), 1, 60_000], tmp_path, env=env)
    kept, report = read_books(tmp_path / "books")[0, "device"], traced.report()
    assert by_device(report, "allocations", "frees", "peak_allocated", "end_allocated") == {
        0: tuple(kept[key] for key in ("allocations", "frees", "peak", "live"))
    }
    assert list(by_device(report, "peak_reserved", "end_reserved").values()) == figures(traced, "reserved")
    folded, sizes = report["health"]["folded"], [size for _, size in figures(traced, "copied")]
    assert folded["copies"] and folded["copied_bytes"] + report["copies"]["bytes"] == sum(sizes)


def test_threads_make_and_launch_graphs_at_once(tmp_path):
    traced = habit("threads", tmp_path, 100)
    sizes = [event["size"] for event in traced.events if event["in_graph"] and event["event"] == "allocate"]
    assert Counter(sizes) == {1000 + thread: 200 for thread in range(4)}
    assert by_device(traced.report(), "end_allocated") == {0: (0,)}


@pytest.mark.parametrize("env", [{}, {"RELAUNCH": 1}], ids=["once", "twice"])
def test_a_block_that_outlives_its_graph_is_a_leak(tmp_path, env):
    report = habit("forgetful", tmp_path, 10, env).report()
    assert kinds(report) == ["leak"] and report["incomplete"] == []
    leak = report["findings"][0]
    assert leak["bytes"] == 640 * MIB and functions(leak)[:2] == ["capture_block", "forgetful"]


def test_a_launch_that_finds_no_room_is_an_oom(tmp_path):
    report = habit("forgetful", tmp_path, 100, memory=GIB).report()
    assert columns(report["findings"][:1], "kind", "cause") == [("oom", "leak")]
    assert columns(report["failures"], "api", "size") == [("cuGraphLaunch", 64 * MIB)]


def test_an_upload_wants_the_most_that_the_graph_holds_at_once(tmp_path):
    report = habit("upload_too_much", tmp_path, memory=GIB).report()
    assert kinds(report) == ["oom"] and columns(report["failures"], "api", "size") == [("cuGraphUpload", 1200 * MIB)]


COSTLY_NODES = {"GPUMEMTRACE_MOCK_COSTS": "node=1MiB"}


@pytest.mark.parametrize("kernels, call", [(3000, "cuGraphInstantiateWithFlags"), (1500, "cuGraphLaunch")])
def test_a_graph_that_finds_no_room_for_itself_is_an_oom(tmp_path, kernels, call):
    report = habit("kernels", tmp_path, kernels, COSTLY_NODES, memory=GIB).report()
    assert kinds(report) == ["oom"] and columns(report["failures"], "api") == [call]


def test_a_graph_of_kernels_leaves_only_its_own_cost(tmp_path):
    traced = habit("kernels", tmp_path, 30, COSTLY_NODES)
    records = dump(traced.folder, "--raw")
    assert not [record for record in records if record["record"].startswith(("graph", "note"))]
    costs = [record for record in records if record["record"] == "overhead" and record["kind"] == OVERHEAD_OF_GRAPH]
    assert columns(costs, "size") == [15 * MIB, 15 * MIB, -30 * MIB]


def test_what_a_graph_reserves_is_no_part_of_its_own_cost(tmp_path):
    assert raw_records(habit("forgetful", tmp_path, 3, card="h100").folder, "overhead") == []


def test_a_graph_is_written_once_and_its_copies_are_in_the_table_for_each_launch(tmp_path):
    traced = habit("long_chain", tmp_path, 2000)
    records = Counter(columns(dump(traced.folder, "--raw"), "record"))
    assert (records["graph_node"], records["graph_launch"]) == (2000, 10)
    rows = list(csv.reader(tool("export", "memcopy", traced.folder).stdout.splitlines()))
    assert len(rows) == 1 + 10 * 2000
    assert columns(traced.report()["processes"], "steps") == [10]


def test_an_update_writes_only_the_nodes_that_changed(tmp_path):
    traced = trace([built("calls"), "updates"], tmp_path)
    assert columns(raw_records(traced.folder, "graph_node"), "place") == [0, 1, 0, 1, 0, 1, 0]


def test_replaying_small_copies_and_scratch_is_no_fault(tmp_path):
    report = habit("server", tmp_path, 2000).report()
    assert kinds(report) == [] and report["health"]["warnings"] == []
    assert columns(report["processes"], "steps") == [2000]


def test_a_server_stays_under_the_size_limit_and_every_count_holds(tmp_path):
    launches = 250_000
    traced = habit("server", tmp_path, launches, {"GPUMEMTRACE_MAX_SIZE": MIB})
    assert sum(path.stat().st_size for path in traced.folder.glob("*.segment")) <= MIB
    report = traced.report()
    folded, copies = report["health"]["folded"], report["copies"]
    assert folded["copies"] > copies["count"] > 0 == report["health"]["dropped"]
    assert copies["count"] + folded["copies"] == 4 * launches
    assert copies["bytes"] + folded["copied_bytes"] == 16 * launches
    assert by_device(report, "allocations", "frees", "peak_allocated", "end_allocated") == {
        0: (2 * launches + 1, 2 * launches + 1, 8 * MIB + 4096 + 12288, 0)
    }
    assert kinds(report) == [] and columns(report["processes"], "steps") == [launches]


@pytest.mark.parametrize(
    "name, note",
    [
        ("conditional_kernel", None),
        ("device_kernel", None),
        ("conditional_copy", "where they are inside a conditional node"),
        ("device_copy", "where a kernel launches it"),
    ],
)
def test_only_copies_that_the_device_decides_on_are_left_out(tmp_path, name, note):
    traced = habit(name, tmp_path)
    result = tool("report", traced.folder)
    notes = [line for line in (result.stdout + result.stderr).splitlines() if "in no total" in line]
    assert [note in line for line in notes] == ([True] if note else [])
    assert traced.report()["copies"]["count"] == 0


def test_a_graph_that_cannot_be_read_makes_the_run_incomplete(tmp_path):
    assert columns(habit("too_deep", tmp_path).report()["incomplete"], "kind") == ["graph"]


with_pytorch = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of what Python loads")


def replay(folder, batches):
    script = SOURCE / "tests/programs/graphs/replays.py"
    return trace([dependency("torch-cuda") / "bin/python", script, *batches], folder, card="h100")


@with_pytorch
@pytest.mark.parametrize("order", [1, -1], ids=["rising", "falling"])
def test_pytorchs_graphs_that_share_a_pool_replay_their_copies_and_raise_no_alarm(tmp_path, order):
    batches = [1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64][::order]
    traced = replay(tmp_path, batches)
    ran = [event for event in traced.events if event["in_graph"]]
    uploads = Counter(event["size"] for event in ran if event["direction"] == "HtoD")
    assert uploads == {rows * 4096: 100 for rows in batches}
    assert all("infer" in functions(event) for event in ran)
    assert kinds(traced.report()) == [] and tool("report", traced.folder).stderr == ""


@with_pytorch
def test_capturing_one_batch_size_again_and_again_is_a_leak(tmp_path):
    assert set(kinds(replay(tmp_path, [32] * 7).report())) == {"leak"}
