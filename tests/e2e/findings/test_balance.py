"""A GPU's balance: the device's own figure, and how libraries, contexts and peers add up to it."""

import itertools
import shlex

import pytest
from harness import MIB, functions, raw_records, report_of, tool, trace, untraced
from hook_table import hooks
from job import assert_adds_up, costs, library, owners, script
from rocm import hip_command, mock_preloaded, on_every_hip
from trace_writer import IMPORTED, NESTED, Process

BEFORE_CONTEXT, CONTEXT, FAILURE, ALLOCATION = 1, 2, 3, 4


def readings(traced):
    return [(record["reason"], record["used"] / MIB) for record in raw_records(traced.folder, "usage")]


def together(*commands):
    """One command that runs these at once, and fails if any does."""
    started = "".join(f"{shlex.join(map(str, command))} & jobs=\"$jobs $!\"; " for command in commands)
    return ["sh", "-c", started + "for job in $jobs; do wait $job || exit; done"]


def test_libraries_cache_context_and_kernels_add_up_at_the_oom(tmp_path, how):
    steps = f"use 0 {library('nccl', 300)} {library('cublas', 32)} {library('custom', 7)} launch step"
    steps += " allocate 1000 pooled 20 managed 5000 fail 3000 die 9"
    traced = trace(script(steps), tmp_path, how=how, memory=4096 * MIB, env=costs(400, 150), status=None)
    report = traced.report()
    (device,), (failure,) = report["devices"], report["failures"]
    assert_adds_up(device)
    assert owners(device) == {"the program": 1032, "NCCL": 300, "cuBLAS": 32, "libcustom_stand_in.so": 7}
    assert [owner["cached"] for owner in device["balance"]["owners"]] == [12 * MIB, 0, 0, 0]
    (context,) = device["balance"]["contexts"]
    assert (context["bytes"], context["stray"], "use" in functions(context)) == (400 * MIB, False, True)
    assert (device["at"]["used"], device["at"]["unexplained"]) == (1921 * MIB, 0)
    assert [(item["kind"], item["bytes"]) for item in device["balance"]["driver"]] == [("code", 150 * MIB)]
    assert (failure["size"], failure["free"], failure["oom"]) == (3000 * MIB, 2175 * MIB, True)

    lines = tool("report", traced.folder, "--details").stdout.splitlines()
    assert "wanted 2.93 GiB, with 2.12 GiB of 4.00 GiB free" in lines[lines.index("") + 1]
    first = lines.index("GPU 0 at the OOM: 1.88 GiB used of 4.00 GiB")
    assert lines[first + 1].strip() == "1.01 GiB  the program: 1020 MiB in use, 12.0 MiB cached"
    assert lines[first + 6].strip() == "150 MiB  loaded code (estimated)"


def test_the_peak_has_its_own_reading_and_the_end_has_none(tmp_path):
    steps = "use 0 allocate 100 launch step allocate 1100 free - reset 0 use 0 allocate 1"
    traced = trace(script(steps), tmp_path, env=costs(400, 150))
    (peak,) = traced.report()["devices"]
    assert (peak["at"]["used"], peak["at"]["unexplained"]) == (1750 * MIB, 0)
    (end,) = traced.report("--at", "end")["devices"]
    assert (end["at"]["used"], owners(end), len(end["balance"]["contexts"])) == (None, {"the program": 1}, 1)
    (start,) = traced.report("--at", "0")["devices"]
    assert (start["at"]["used"], start["balance"]["contexts"]) == (None, [])
    assert traced.report("--memory", "managed")["devices"][0]["balance"] is None


def test_between_readings_what_is_unexplained_stays(tmp_path):
    process = Process()
    gpu, start = process.device(0), process.now
    process.allocate(0x1000, 100, device=gpu)
    process.record("usage", reason=ALLOCATION, device=gpu, used=130, time=start + 10**9)
    process.allocate(0x2000, 50, device=gpu, time=start + 2 * 10**9)
    process.record("usage", reason=FAILURE, device=gpu, used=140, time=start + 4 * 10**9)
    process.end(time=start + 6 * 10**9)
    process.write(tmp_path)
    instants = [report_of(tmp_path, "--at", when)["devices"][0] for when in (0.5, 1.5, 3, 5)]
    figures = [(it["at"]["used"], it["at"]["unexplained"], it["balance"]["reading_time"]) for it in instants]
    assert figures == [(None, None, None), (130, 30, 1), (180, 30, 1), (140, -10, 4)]
    assert "going by a reading at 1.00 s" in tool("report", tmp_path, "--at", 3).stdout
    assert "-10 B  unexplained" in tool("report", tmp_path, "--at", 5).stdout


def test_a_second_context_is_measured_on_both_sides(tmp_path):
    traced = trace(script("use 0 launch step context 0 allocate 1100"), tmp_path, env=costs(400, 150))
    assert readings(traced)[:2] == [(CONTEXT, 400), (ALLOCATION, 550)], "the first launch loads code"
    assert readings(traced)[2:] == [(BEFORE_CONTEXT, 550), (CONTEXT, 950), (ALLOCATION, 2050)]
    (device,) = traced.report()["devices"]
    assert [context["bytes"] for context in device["balance"]["contexts"]] == [400 * MIB] * 2


def test_readings_can_be_turned_off(tmp_path):
    env = {**costs(400), "GPUMEMTRACE_USAGE": "off"}
    traced = trace(script("use 0 allocate 1100 fail 99999"), tmp_path, env=env)
    report = traced.report()
    assert readings(traced) == []
    assert (report["devices"][0]["at"]["used"], report["failures"][0]["free"]) == (None, None)
    assert [context["bytes"] for context in report["devices"][0]["balance"]["contexts"]] == [None]


def test_a_steady_loop_is_read_rarely(tmp_path):
    times = [record["time"] for record in raw_records(trace(script("use 0 churn 50000"), tmp_path).folder, "usage")]
    assert times and all(later - earlier > 9_900_000 for earlier, later in zip(times, times[1:]))


def test_nothing_is_read_during_a_capture_however_it_begins_and_ends(tmp_path):
    watchers = {name for name, hook in hooks("cuda").items() if hook.kind == "WATCHES" and "Stream" in name}
    ends = {name for name in watchers if "Begin" not in name}
    assert ends and watchers - ends
    for begin, end in itertools.product(watchers - ends, ends):
        steps = f"use 0 capture {begin} allocate 1100 fail 99999 context 0 capture {end} fail 99999"
        assert readings(trace(script(steps), tmp_path)) == [(CONTEXT, 0), (FAILURE, 1100)], (begin, end)


def test_readings_go_on_after_a_reset_in_the_middle_of_a_capture(tmp_path):
    traced = trace(script("use 0 capture cuStreamBeginCapture_v2 reset 0 use 0 fail 99999"), tmp_path)
    assert readings(traced) == [(CONTEXT, 0), (CONTEXT, 0), (FAILURE, 0)]


def test_a_failure_without_a_reading_does_not_borrow_an_earlier_one(tmp_path):
    steps = "use 0 allocate 700 fail 2000 free - capture cuStreamBeginCapture_v2 fail 2000"
    failures = trace(script(steps), tmp_path, memory=1000 * MIB).report()["failures"]
    assert [failure["free"] for failure in failures] == [300 * MIB, None]


def test_a_reading_leaves_the_thread_s_capture_mode(tmp_path):
    traced = trace(script("use 0 mode 1 allocate 1100 fail 99999 mode 0"), tmp_path)
    assert (len(readings(traced)), traced.stdout.split()) == (3, ["0", "1"])


@on_every_hip
def test_rocm_is_read_through_hsa(tmp_path, version):
    traced = trace(hip_command("hip_failures", version), tmp_path, how="preload", env=mock_preloaded())
    report = traced.report()
    (device,) = report["devices"]
    assert_adds_up(device)
    failures = [failure for failure in report["failures"] if failure["memory"] == "device" and failure["status"] == 2]
    # HIP's own buffers are in the device's figure, and they are small.
    assert failures and all(0 <= device["capacity"] - failure["free"] < 64 * MIB for failure in failures)


@on_every_hip
def test_hip_s_export_and_import_have_one_key(tmp_path, version):
    traced = trace(hip_command("hip_lifetimes", version), tmp_path, how="preload", gpus=2, env=mock_preloaded())
    shares = [record for record in raw_records(traced.folder, "share") if not record["flags"] & NESTED]
    assert sorted(record["flags"] & IMPORTED for record in shares) == [0, IMPORTED]
    assert len({record["key"] for record in shares}) == 1


def test_a_block_that_two_peers_still_map_counts_once(tmp_path):
    owner = "use 0 allocate 64 export a allocate 32 export b await 1 await 2 await 3 free - allocate 8 export c"
    owner += " await 4 free - post freed await done"
    first = "use 0 import b post 1 await done"
    second = "use 0 import a post 2 import b post 3 import c post 4 await freed close - fail 99999 post done"
    traced = trace(together(*map(script, (owner, first, second))), tmp_path, env=costs(shared=tmp_path))
    (device,) = traced.report()["devices"]
    assert_adds_up(device)
    (kept,) = device["balance"]["still_mapped"]
    assert (kept["bytes"], kept["count"], len(kept["peers"])) == (32 * MIB, 1, 2)
    assert "allocate" in functions(kept) and kept["pid"] not in [peer["pid"] for peer in kept["peers"]]
    assert device["at"]["reserved"] == 64 * MIB
    assert f"32.0 MiB  freed by pid {kept['pid']} but still mapped by pids" in tool("report", traced.folder).stdout


def test_a_released_handle_that_a_peer_keeps_is_named_at_exit(tmp_path):
    traced = trace(script("use 0 lend 6"), tmp_path)
    (device,) = traced.report()["devices"]
    assert [kept["bytes"] for kept in device["end_still_mapped"]] == [6 * MIB]
    assert device["balance"]["still_mapped"] == []
    assert "Kept on GPU 0 by peers at exit" in tool("report", traced.folder).stdout


def test_what_peers_keep_explains_the_device_s_figure(tmp_path):
    """As on hardware, where the owner's free gives nothing back."""
    owner, peer = Process(pid=1), Process(pid=2)
    gpu = owner.device(0, uuid="GPU-a")
    owner.record("share", key=5, address=0x1000, time=owner.allocate(0x1000, 700, device=gpu))
    owner.free(0x1000, time=owner.now + 5000)
    owner.record("usage", reason=FAILURE, device=gpu, used=730, time=owner.now)
    owner.allocate(0, 2**40, device=gpu, status=2)
    opened = peer.allocate(0x9000, 700, device=peer.device(0, uuid="GPU-a"), flags=IMPORTED, time=peer.now + 2000)
    peer.record("share", key=5, address=0x9000, flags=IMPORTED, time=opened)
    for process in (owner, peer):
        process.write(tmp_path, pending=0)
    (device,) = report_of(tmp_path)["devices"]
    assert ([kept["bytes"] for kept in device["balance"]["still_mapped"]], device["at"]["unexplained"]) == ([700], 30)


def test_contexts_created_at_once_share_the_rise_and_a_stranger_s_memory_is_no_context(tmp_path):
    for rank in range(3):
        process = Process(pid=10 + rank, rank=rank)
        shared, crowded = process.device(0, uuid="GPU-a"), process.device(1, uuid="GPU-b")
        began = process.call("context", "cuCtxCreate_v2", owner=1, device=shared, duration=5000)
        process.record("usage", reason=CONTEXT, device=shared, used=900 * MIB, time=began + 5000 + rank)
        if rank == 0:
            began = process.call("context", "cuCtxCreate_v2", owner=2, device=crowded, time=began + 9000)
            process.record("usage", reason=CONTEXT, device=crowded, used=9000 * MIB, time=began + 1)
            process.allocate(0, 2**40, device=shared, status=2)
        process.write(tmp_path, pending=0)
    shared, crowded = report_of(tmp_path)["devices"]
    assert [holder["contexts"] for holder in shared["balance"]["holders"]] == [300 * MIB] * 3
    assert (crowded["balance"]["contexts"][0]["bytes"], crowded["at"]["unexplained"]) == (1024 * MIB, 7976 * MIB)


def test_the_mock_gives_back_a_killed_process_s_share_and_leaves_nothing(tmp_path):
    folder = tmp_path / "machine"
    folder.mkdir()
    options = {"memory": 1000 * MIB, "env": costs(100, shared=folder), "cwd": tmp_path}
    holder = shlex.join(map(str, script("use 0 allocate 500 post held await seen die 9")))
    command = ["sh", "-c", f"{holder}; touch dead"]
    watcher = script("await held use 0 print before fail 400 post seen await dead print after allocate 900")
    assert untraced(together(command, watcher), **options).stdout.split() == ["before", "300", "after", "900"]
    assert list(folder.iterdir()) == []


def test_the_mock_refuses_a_shared_folder_that_is_not_there(tmp_path):
    result = untraced(script("use 0"), env=costs(shared=tmp_path / "absent"), status=1)
    assert "GPUMEMTRACE_MOCK_SHARED must be a folder" in result.stderr


def test_a_recovered_failure_says_what_was_free(tmp_path):
    traced = trace(script("use 0 allocate 700 fail 500 free - allocate 500"), tmp_path, memory=1000 * MIB)
    text = tool("report", traced.folder).stdout
    assert "OUT OF MEMORY" not in text
    assert "wanted 500 MiB, with 300 MiB of 1000 MiB free" in text.split("recovered by a retry:")[1]


@pytest.mark.parametrize("later, went_on", [("", False), ("use 1 allocate 5", False), ("allocate 5", True)])
def test_an_oom_that_the_process_outlived_says_so(tmp_path, later, went_on):
    traced = trace(script(f"use 0 allocate 1 fail 99999 {later}"), tmp_path, gpus=2)
    assert ("The process went on" in tool("report", traced.folder).stdout.split("\n\n")[1]) == went_on
