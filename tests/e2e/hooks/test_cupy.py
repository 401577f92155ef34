"""Real CuPy on the mock GPU, held to its pools' own counters."""

import json

import pytest
from harness import GIB, MIB, SOURCE, columns, dependency, tool, trace, untraced

PROGRAMS = SOURCE / "tests/programs/cupy"
CASES = PROGRAMS / "cases.py"


def settings(folder, **more):
    # CuPy 14 looks for the toolkit of its conda environment as it is imported.
    return {"CONDA_PREFIX": folder, "CUPY_GPU_MEMORY_LIMIT": None, "PYTHONDONTWRITEBYTECODE": 1, **more}


@pytest.fixture(params=["cupy-12", "cupy"])
def client(request):
    return dependency(request.param)


def play(client, tmp_path, case, status=0, **env):
    command = [client / "bin/python", CASES, case]
    return trace(command, tmp_path, card="h100", memory=GIB, env=settings(client, **env), status=status)


def line_of(mark):
    (number,) = (n for n, text in enumerate(CASES.read_text().splitlines(), 1) if text.endswith(f"# line: {mark}"))
    return number


def own_lines(holder):
    return [frame["line"] for frame in holder["stack"] if (frame["file"] or "").endswith(CASES.name)]


def assert_counters(traced, *arguments):
    """Gives what CuPy said, and the GPU at the end."""
    said, report = json.loads(traced.stdout), traced.report("--at", "end", *arguments)
    (device,) = report["devices"]
    assert (device["end_allocated"], device["end_reserved"]) == (said["used"], said["total"])
    assert not {"oom", "invalid_free", "incomplete"} & set(columns(report["findings"], "kind"))
    return said, device


def test_peak_and_final_bytes_are_the_pools_own_and_survive_packing(client, tmp_path):
    traced = play(client, tmp_path, "shuffle")
    said, device = assert_counters(traced)
    assert (device["peak_allocated"], device["peak_reserved"]) == (said["peak_used"], said["peak_total"])
    assert said["used"] < said["peak_used"] < said["peak_total"]
    tool("pack", traced.folder, "-o", tmp_path / "packed")
    traced.folder = tmp_path / "packed"
    assert assert_counters(traced)[1]["cache"] == device["cache"]


def test_a_reused_chunk_has_the_line_of_its_new_array(client, tmp_path):
    said, device = assert_counters(play(client, tmp_path, "reuse"))
    assert said["total"] == 8 * MIB and columns(device["sites"], "bytes") == [5 * MIB, 2 * MIB, MIB]
    for site, mark in zip(device["sites"], ["five", "two", "one"]):
        assert line_of(mark) in own_lines(site)


def test_the_temporaries_of_kernels_count(tmp_path):
    said, device = assert_counters(play(dependency("cupy-12"), tmp_path, "kernels"))
    assert device["peak_allocated"] == said["peak_used"] > said["used"]


def test_a_loop_has_its_steps_and_its_leak_shows_only_the_users_frames(tmp_path):
    traced = play(dependency("cupy-12"), tmp_path, "loop")
    report = traced.report()
    assert columns(report["processes"], "steps") == [40]
    assert report["findings"][0]["kind"] == "leak" and line_of("loop") in own_lines(report["findings"][0])
    text = tool("report", traced.folder).stdout
    assert "8.00 MiB a step" in text and ".so" not in text and "basic.py" not in text


def test_a_list_that_is_filled_once_is_no_leak(client, tmp_path):
    assert "leak" not in columns(play(client, tmp_path, "fill_a_list").report()["findings"], "kind")


def test_every_pool_counts_once_as_its_own_kind_of_memory(client, tmp_path):
    traced = play(client, tmp_path, "several_pools")
    said, _ = assert_counters(traced, "--memory", "device")
    assert traced.report("--memory", "managed")["devices"][0]["end_allocated"] == said["managed"] == 4 * MIB


def test_a_pool_on_the_drivers_pool_has_only_its_unused_bytes_cached(tmp_path):
    said, device = assert_counters(play(dependency("cupy-12"), tmp_path, "on_the_drivers_pool"))
    assert device["cache"]["unused"] == said["total"] - said["used"] == 24 * MIB


@pytest.mark.parametrize("case", ["pool_that_dies", "cache_is_emptied", "interrupted"])
def test_what_is_no_oom_and_no_leak(client, tmp_path, case):
    assert_counters(play(client, tmp_path, case))


def test_a_forked_child_records_its_own_arrays(client, tmp_path):
    traced = play(client, tmp_path, "fork")
    arrays = [event for event in traced.events if event["api"] == "cupy.allocate"]
    assert json.loads(traced.stdout)["status"] == 0 and len(set(columns(arrays, "pid"))) == 2
    assert [4 * MIB, 16 * MIB] == [size for size in columns(arrays, "size") if size != MIB]
    assert not {"invalid_free", "incomplete"} & set(columns(traced.report()["findings"], "kind"))


@pytest.mark.parametrize("case, limit, cause, wanted", [
    ("over_limit", None, "limit", 70 * MIB),
    ("managed_over_limit", None, "limit", 70 * MIB),
    ("first_array", 50 * MIB, "limit", 70 * MIB),
    ("over_card", None, "too_large", 700 * MIB),
    ("over_card_twice_removed", None, "too_large", 700 * MIB),
    ("other_stream", None, "held_elsewhere", 700 * MIB),
])
def test_an_oom_is_the_first_finding(client, tmp_path, case, limit, cause, wanted):
    traced = play(client, tmp_path, case, status=1, CUPY_GPU_MEMORY_LIMIT=limit)
    assert f"OutOfMemoryError: Out of memory allocating {wanted:,} bytes" in traced.stderr
    report = traced.report()
    first = report["findings"][0]
    assert (first["kind"], first["cause"], first["bytes"], first["device"]) == ("oom", cause, wanted, 0)
    assert line_of(case) in own_lines(first)
    assert columns(report["failures"], "api") == ["cupy.allocate"]
    assert ("set_limit" in str(first["remedies"])) == (cause == "limit")


def test_the_program_sees_what_it_sees_untraced(client, tmp_path):
    traced = play(client, tmp_path, "observe")
    bare = untraced([client / "bin/python", CASES, "observe"], card="h100", env=settings(client))
    assert traced.stdout == bare.stdout and bare.stdout.endswith("1024 bytes at shutdown\n")
    assert [line for line in traced.stderr.splitlines() if not line.startswith("gpumemtrace:")] == []
    arrays = [event["size"] for event in traced.events if event["api"] == "cupy.allocate" and not event["status"]]
    assert arrays == [size * MIB for size in (1, 2, 3, 9, 1, 1, 30)] + [1024]
    assert "invalid_free" not in columns(traced.report()["findings"], "kind")


def test_memory_from_pytorch_counts_once(tmp_path):
    (packages,) = dependency("cupy").glob("lib/python3.13/site-packages")
    for name in "cupy", "cupy_backends", "cupyx", "cuda":
        (tmp_path / name).symlink_to(packages / name)
    traced = play(dependency("torch-cuda"), tmp_path, "beside_torch", PYTHONPATH=tmp_path)
    said, (device,) = json.loads(traced.stdout), traced.report()["devices"]
    assert (said["used"], said["tensors"]) == (7 * MIB, 18 * MIB)
    assert device["end_allocated"] == said["used"] + said["tensors"]
    assert device["end_reserved"] == said["total"] + said["segments"]


@pytest.mark.parametrize("change, reason", [("release", "99.1.0, a release that"), ("signature", "not as expected")])
def test_an_unknown_cupy_is_left_alone_with_a_note(client, tmp_path, change, reason):
    traced = trace([client / "bin/python", PROGRAMS / "unknown.py", change, tmp_path], tmp_path, env=settings(client))
    assert traced.stdout == "1024 4096\n" and "cupy.allocate" not in columns(traced.events, "api")
    said = tool("report", traced.folder)
    assert "not recorded: the arrays and OOMs of CuPy" in said.stdout + said.stderr
    assert reason in " ".join((said.stdout + said.stderr).split())


def test_it_can_be_turned_off(tmp_path):
    traced = play(dependency("cupy-12"), tmp_path, "reuse", GPUMEMTRACE_FRAMEWORKS="off")
    assert columns(traced.events, "size") == [8 * MIB]


def test_current_cupy_is_told_why_it_has_no_dry_run(tmp_path):
    client = dependency("cupy")
    command = [client / "bin/python", "-c", "import cupy; cupy.ones(1)"]
    said = trace(command, tmp_path, card="h100", env=settings(client), status=1).stderr
    assert "CuPy 13 and later" in said and "CuPy 12" in said and "nvcc" not in said
