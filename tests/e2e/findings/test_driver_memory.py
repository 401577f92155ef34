"""Why nvidia-smi shows more: what the driver takes for itself, in the balance, in leaks and at an OOM."""

from collections import Counter

import pytest
from harness import KIB, MEASURED_COSTS, MIB, as_json, columns, dump, functions, program, report_of, tool, trace
from job import assert_adds_up
from trace_writer import CODE, ESTIMATED, LOCAL_MEMORY, OUT_OF_MEMORY, STREAM, OnOneGpu, finish

# No graph is launched here, and instantiation takes half of what a node costs.
CONTEXT, MODULE, KERNEL, STREAM_BYTES, NODE = 552402944, 3 * MIB, 96 * KIB, 560 * KIB, MIB
SOLVE_STACKS = 8 * 264 * MIB  # It needs 9 KiB a thread, and the first is the context's.
PAGE = 2 * MIB
ALLOCATION = 4


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    known = {}

    def get(case, **env):
        if case not in known:
            env = {**MEASURED_COSTS, "GPUMEMTRACE_MOCK_COSTS": "module=3MiB,kernel=96KiB,node=2MiB", **env}
            command = [program("cuda_filling", "the CUDA 13 toolkit"), case]
            folder = tmp_path_factory.mktemp(case)
            known[case] = trace(command, folder, card="h100", memory=8192 * MIB, env=env, status=None)
        return known[case]

    return get


def by_kind(balance):
    totals = Counter()
    for item in balance["driver"]:
        totals[item["kind"]] += item["bytes"]
    return totals


def of_kind(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def test_every_cost_is_itemised_and_nothing_is_left(traced):
    (device,) = traced("everything").report()["devices"]
    assert_adds_up(device)
    assert (device["at"]["unexplained"], device["fullest"]) == (0, None)
    assert by_kind(device["balance"]) == {
        "local_memory": SOLVE_STACKS,
        "rounding": 100 * (PAGE - 1) + 500 * (PAGE - 2 * 700 * KIB),
        "code": 3 * MODULE + 52 * KERNEL,
        "graphs": 4 * NODE,
        "streams": STREAM_BYTES,
    }
    stacks, shared, tails = device["balance"]["driver"][:3]
    assert (stacks["kernel"], stacks["api"], stacks["estimated"]) == ("heat::solve", "cuLaunchKernel", False)
    assert functions(stacks)[0] == "solve"
    assert (shared["kind"], shared["count"], shared["stack"]) == ("rounding", None, [])
    assert (tails["bytes"], tails["count"], functions(tails)[0]) == (100 * (PAGE - 1), 100, "take")


def test_the_text_gives_it_two_lines_and_details_give_each_kind(traced):
    folder = traced("everything").folder
    brief = tool("report", folder).stdout.splitlines()
    (place,) = [place for place, line in enumerate(brief) if "the driver (estimated)" in line]
    assert len(brief) <= 40 and "kernels' local memory 2.06 GiB, rounding to pages 516 MiB" in brief[place]
    assert "for heat::solve, by cuLaunchKernel, called at filling.c:" in brief[place + 1]
    assert brief[place + 2].split() == ["0", "B", "unexplained"]
    full = [line.strip() for line in tool("report", folder, "--details").stdout.splitlines()]
    assert {"2.06 GiB  kernels' local memory", "4.00 MiB  graphs (estimated)"} <= set(full)


def test_a_late_kernel_makes_the_fullest_moment_and_the_peak_stays(traced):
    result = traced("late_kernel")
    (device,) = result.report()["devices"]
    assert device["peak_allocated"] == device["at"]["allocated"] == device["sites"][0]["bytes"] == 1024 * MIB
    fullest = device["fullest"]
    assert (fullest["allocated"], fullest["unexplained"]) == (100 * MIB, 0)
    assert fullest["used"] == 100 * MIB + CONTEXT + SOLVE_STACKS + MODULE + KERNEL
    assert "GPU 0 at its fullest (" in tool("report", result.folder).stdout


def test_sql_dump_and_pack_have_it(traced, tmp_path):
    result = traced("late_kernel")
    query = "SELECT kind, size, kernel, estimated FROM overheads ORDER BY size"
    assert columns(as_json("sql", result.folder, query), "kind", "size", "kernel", "estimated") == [
        ("code", MODULE + KERNEL, "heat::solve", 1),
        ("context", CONTEXT, None, 1),
        ("local_memory", SOLVE_STACKS, "heat::solve", 0),
    ]
    events = [event for event in dump(result.folder) if event["event"] == "overhead"]
    assert sorted(columns(events, "overhead", "size")) == [("code", MODULE + KERNEL), ("local_memory", SOLVE_STACKS)]
    tool("pack", result.folder, "-o", tmp_path / "packed")
    assert report_of(tmp_path / "packed")["devices"] == result.report()["devices"]


def test_a_size_limit_keeps_the_fullest_moment_and_drops_passing_streams(traced):
    result = traced("long_service", GPUMEMTRACE_MAX_SIZE="1MiB")
    report = result.report()
    assert report["health"]["folded"]["events"] > 20000
    assert report["devices"][0]["fullest"]["used"] == 100 * MIB + CONTEXT + SOLVE_STACKS + MODULE + KERNEL
    query = "SELECT count(*) AS streams FROM overheads WHERE kind = 'streams'"
    (row,) = as_json("sql", result.folder, query)
    assert row["streams"] < 60000 - 10000 and not of_kind(report, "leak")


def test_the_last_of_twelve_contexts_is_the_moment(traced):
    (device,) = traced("sessions").report()["devices"]
    assert columns(device["balance"]["contexts"], "count", "bytes") == [(12, 12 * CONTEXT)]
    assert (device["at"]["kind"], device["at"]["used"]) == ("peak", 12 * CONTEXT + 64 * MIB)


@pytest.mark.parametrize(
    "case, kind, function, leaked",
    [
        ("sessions", "contexts", "open_session", 12 * CONTEXT),
        ("idle_sessions", "contexts", "open_session", 12 * CONTEXT),
        ("stream_for_each_request", "streams", "open_stream", 40 * STREAM_BYTES),
        ("module_for_each_request", "modules", "load_plugin", 40 * (MODULE + KERNEL)),
        ("graph_for_each_request", "graphs", "instantiate", 40 * 4 * NODE),
    ],
)
def test_what_piles_up_is_a_leak(traced, case, kind, function, leaked):
    report = traced(case).report()
    (leak,) = of_kind(report, "leak")
    assert (leak["bytes"], functions(leak)[0], report["growth"][0]["kind"]) == (leaked, function, kind)


def test_a_set_up_and_handles_that_are_destroyed_are_no_leak(traced):
    report = traced("set_up_and_serve").report()
    assert [finding["kind"] for finding in report["findings"]] == ["peak"]


@pytest.mark.parametrize(
    "case, overhead, cause, remedy, headline",
    [
        ("full_at_launch", "local_memory", "too_large", "shrink_local_memory", "for local memory of heat::solve"),
        ("full_at_load", "code", "too_large", "leave_room", "cuModuleLoadData found no room for code"),
        ("full_at_context", "context", "too_large", "leave_room", "found no room for a context, with 101 MiB"),
        ("full_at_stream", "streams", "too_large", "leave_room", "cuStreamCreate found no room for a stream"),
        ("full_at_graph", "graphs", "too_large", "leave_room", "found no room for a graph"),
        ("endless_sessions", "context", "leak", "drop_reference", "found no room for a context"),
        ("full_after_kernel", None, "outside", "shrink_local_memory", "cuMemAlloc_v2 wanted 6.00 GiB"),
    ],
)
def test_running_out_in_any_call_is_the_first_finding(traced, case, overhead, cause, remedy, headline):
    result = traced(case)
    report = result.report()
    first, (failure,) = report["findings"][0], report["failures"]
    assert (first["kind"], first["cause"], first["remedies"][0]["name"]) == ("oom", cause, remedy)
    assert (failure["oom"], failure["overhead"], report["devices"][0]["at"]["kind"]) == (True, overhead, "oom")
    text = tool("report", result.folder).stdout
    assert headline in text.split("OUT OF MEMORY")[1].splitlines()[0] and "of 0 B" not in text


def test_pages_that_took_half_of_the_card_are_named_at_the_oom(traced):
    (oom,) = of_kind(traced("full_of_pages").report(), "oom")
    assert any("rounding to pages" in line["summary"] for line in oom["evidence"])


def test_a_launch_that_works_the_second_time_is_no_oom(traced):
    report = traced("launch_again").report()
    assert columns(report["failures"], "kernel", "recovered") == [("heat::solve", True)]


def test_an_allocation_does_not_make_up_for_a_failed_launch(tmp_path):
    process = OnOneGpu()
    process.call("overhead", "cuLaunchKernel", kind=LOCAL_MEMORY, status=OUT_OF_MEMORY)
    process.allocate(PAGE, PAGE)
    assert columns(report_of(finish(tmp_path, process))["failures"], "oom", "size") == [(True, 0)]


def test_a_first_context_that_fails_blames_another_program(tmp_path):
    process = OnOneGpu()
    process.call("context", "cuDevicePrimaryCtxRetain", status=OUT_OF_MEMORY)
    first = report_of(finish(tmp_path, process))["findings"][0]
    assert (first["kind"], first["cause"], first["remedies"][0]["name"]) == ("oom", "outside", "free_other")


def test_refunds_and_teardowns_give_back_no_more_than_was_charged(tmp_path):
    process = OnOneGpu()
    for kind, key, size, owner in [
        (CODE, 1, 10, 7), (CODE, 1, 20, 7), (CODE, 1, -25, 7),  # A part of the first is left.
        (STREAM, 2, 40, 7), (STREAM, 2, -90, 7), (STREAM, 3, -5, 7),
        (LOCAL_MEMORY, 0, 100, 7), (LOCAL_MEMORY, 0, 200, 8), (LOCAL_MEMORY, 0, -30, 7),
    ]:
        process.call("overhead", kind=kind, key=key, size=size * MIB, owner=owner, flags=ESTIMATED)
    process.call("teardown", owner=8)
    (device,) = report_of(finish(tmp_path, process), "--at", "end")["devices"]
    assert by_kind(device["balance"]) == {"code": 5 * MIB, "local_memory": 70 * MIB}


@pytest.mark.parametrize("has_pages", [True, False])
def test_rounding_counts_only_where_the_readings_bear_it_out(tmp_path, has_pages):
    process, size = OnOneGpu(), 3 * MIB + 512
    for count in range(1, 6):
        process.allocate(count * 4 * MIB, size)
        used = 300 * MIB + count * (4 * MIB if has_pages else size)
        process.record("usage", reason=ALLOCATION, device=process.gpu, used=used, time=process.now)
    (device,) = report_of(finish(tmp_path, process))["devices"]
    assert by_kind(device["balance"]) == ({"rounding": 5 * (4 * MIB - size)} if has_pages else {})
    assert device["at"]["unexplained"] == 300 * MIB


def test_rounding_is_no_more_than_a_reading_leaves_room_for(tmp_path):
    process = OnOneGpu()
    for count in range(1, 4):
        process.allocate(count * PAGE, 1024)
    process.record("usage", reason=ALLOCATION, device=process.gpu, used=PAGE, time=process.now)
    (device,) = report_of(finish(tmp_path, process))["devices"]
    assert (by_kind(device["balance"]), device["at"]["unexplained"]) == ({"rounding": PAGE - 3 * 1024}, 0)


def test_rounding_follows_the_blocks_that_stay_while_many_pages_come_and_go(tmp_path):
    process = OnOneGpu()
    process.allocate(PAGE, 1024)
    process.record("usage", reason=ALLOCATION, device=process.gpu, used=PAGE, time=process.now)
    for page in range(2, 5000):
        process.allocate(page * PAGE, 512)
        process.free(page * PAGE)
    process.allocate(PAGE + 1024, 4096)
    process.allocate(2 * PAGE, 4096)
    (device,) = report_of(finish(tmp_path, process))["devices"]
    assert (by_kind(device["balance"]), device["at"]["used"]) == ({"rounding": 2 * PAGE - 9216}, 2 * PAGE)
