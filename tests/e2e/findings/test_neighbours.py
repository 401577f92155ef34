"""Processes that share a GPU and are not in the trace, as `run` learns of them from NVML."""

import subprocess

import pytest
from harness import MIB, environment, eventually, mock_environment, program, report_of, tool, trace
from job import assert_adds_up, costs, script
from trace_writer import Process, checksum

CONTEXT, FAILURE = 2, 3
SECOND = 10**9


@pytest.fixture
def neighbour(tmp_path):
    """An untraced process that holds 2,000 MiB and a context of 400, and the variables that share its GPU."""
    (tmp_path / "machine").mkdir()
    env = costs(400, shared=tmp_path / "machine")
    command = script("use 0 allocate 2000 post held await done")
    with subprocess.Popen(command, cwd=tmp_path, env=environment(mock_environment(1, 4096 * MIB, env))) as process:
        eventually((tmp_path / "held").exists, bool)
        yield process.pid, env
        (tmp_path / "done").touch()


def once_sampled(command):
    wait = 'until [ -s "$GPUMEMTRACE_OUTPUT"/.gpus.* ]; do sleep 0.01; done; exec "$@"'
    return ["sh", "-c", wait, "sh", *command]


def test_a_neighbour_is_told_from_our_context_and_blamed_for_the_oom(tmp_path, neighbour):
    pid, env = neighbour
    traced = trace(once_sampled(script("use 0 allocate 1000 fail 600")), tmp_path, memory=4096 * MIB, env=env)
    tool("pack", traced.folder, "-o", tmp_path / "packed")
    for report in traced.report(), report_of(tmp_path / "packed"):
        (device,) = report["devices"]
        assert_adds_up(device)
        assert device["balance"]["other_processes"] == {"bytes": 2400 * MIB, "pid": pid}
        assert ([context["bytes"] for context in device["balance"]["contexts"]], device["at"]["unexplained"]) == (
            [400 * MIB],
            0,
        )
        assert report["findings"][0]["cause"] == "outside"
    text = tool("report", traced.folder).stdout
    assert f"2.34 GiB  other processes, chiefly pid {pid}" in text
    assert f"pid {pid}" in text.split("Why:")[1].split("\n\n")[0]


def test_a_run_that_records_nothing_leaves_no_samples(tmp_path, neighbour):
    assert not trace(once_sampled(["true"]), tmp_path, memory=4096 * MIB, env=neighbour[1]).folder.exists()


def test_usage_off_asks_nothing(tmp_path, neighbour):
    env = {**neighbour[1], "GPUMEMTRACE_USAGE": "off"}
    command = ["sh", "-c", 'sleep 0.5; exec "$@"', "sh", *script("use 0 allocate 1")]
    assert list(trace(command, tmp_path, memory=4096 * MIB, env=env).folder.glob(".gpus.*")) == []


@pytest.mark.parametrize("crashes", [None, 1])
def test_a_broken_nvml_harms_nothing(tmp_path, crashes):
    (tmp_path / "libnvidia-ml.so.1").symlink_to(program("libbroken_nvml.so"))
    command = ["sh", "-c", "until [ -e asked ]; do sleep 0.01; done; echo finished; exit 7"]
    env = {"LD_LIBRARY_PATH": tmp_path, "NVML_CRASHES": crashes}
    assert trace(command, tmp_path, mock=False, env=env, status=7).stdout == "finished\n"


# Ours is pid 100. It makes a context of 400 MiB from 2 s to 3 s, takes 1,000 MiB at 4 s, and fails at 9 s.
# A sample is its second, the MiB in use, and each listed process's MiB.
SAMPLES = {
    "own pids": ([(1, 2000, {7: 2000}), (3.5, 2400, {7: 2000, 100: 400})], 2000, 7),
    "the host's pids": ([(1, 2000, {7: 2000}), (2.5, 2100, {7: 2000, 9: 100}), (5, 3400, {7: 2000, 9: 1400})], 2000, 7),
    "a later neighbour among the host's pids": (
        [(1, 0, {}), (2.5, 400, {9: 400}), (6, 3400, {7: 2000, 9: 1400})],
        2000,
        7,
    ),
    "the host's pids, sampled too late": ([(5, 3400, {7: 2000, 9: 1400})], 0, None),
    "only the container's processes": ([(5, 3400, {100: 1400})], 2000, None),
    "no list": ([(1, 2000, {}), (5, 3400, {})], 2000, None),
    "several alike": ([(5, 3400, {100: 1400, 1: 700, 2: 700, 3: 600})], 2000, None),
    "one that has left": ([(1, 9000, {7: 9000}), (6, 3400, {100: 1400, 8: 2000})], 2000, 8),
    "alone": ([(1, 4, {}), (5, 1404, {100: 1400})], 0, None),
    "an earlier run's": ([(0.1, 2000, {7: 2000}), (0.2, None, None)], 0, None),
}


def write_trace(folder, samples, tail=""):
    process = Process(pid=100)
    gpu, start = process.device(0, uuid="GPU-a"), process.now
    process.call("context", "cuCtxCreate_v2", owner=1, device=gpu, time=start + 2 * SECOND, duration=SECOND)
    process.allocate(2**32, 1000 * MIB, device=gpu, time=start + 4 * SECOND)
    process.record("usage", reason=FAILURE, device=gpu, used=3400 * MIB, time=start + 9 * SECOND)
    process.allocate(0, 2**40, device=gpu, status=2, time=start + 9 * SECOND)
    process.write(folder, pending=0)
    lines = []
    for second, used, listed in samples:
        words = [] if used is None else ["GPU-a", used * MIB, *(n for p, m in listed.items() for n in (p, m * MIB))]
        lines.append(" ".join(map(str, [start + int(second * SECOND), *words])) + "\n")
    (folder / f".gpus.{checksum(b'boot-of-node'):016x}.{checksum(b'run'):016x}").write_text("".join(lines) + tail)


def neighbours_in(folder):
    (device,) = report_of(folder)["devices"]
    assert_adds_up(device)
    return device["balance"]["other_processes"]


@pytest.mark.parametrize("samples, mebibytes, pid", SAMPLES.values(), ids=SAMPLES)
def test_ours_is_told_from_the_rest_however_nvml_lists_them(tmp_path, samples, mebibytes, pid):
    write_trace(tmp_path, samples)
    assert neighbours_in(tmp_path) == ({"bytes": mebibytes * MIB, "pid": pid} if mebibytes else None)


@pytest.mark.parametrize("tail", ["x y z\n", "5 GPU-a\n", "5 GPU-a 9 7\n", "5 GPU-b 9 7 9\n", "\0\0\n", "6 GPU-a 9"])
def test_a_damaged_sample_is_passed_over(tmp_path, tail):
    write_trace(tmp_path, SAMPLES["own pids"][0], f"{Process().now + 8 * SECOND}"[:-1] + tail)
    assert neighbours_in(tmp_path) == {"bytes": 2000 * MIB, "pid": 7}


def test_neighbours_never_take_more_than_the_reading_leaves(tmp_path):
    write_trace(tmp_path, [(1, 9000, {7: 9000})])
    assert neighbours_in(tmp_path)["bytes"] == 2400 * MIB
