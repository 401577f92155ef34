"""The mock HSA runtime itself, with no tracer: under the real HIP runtimes, and called directly."""

import re
import subprocess
import time
from pathlib import Path

import pytest
from harness import MIB, environment, mock_environment, program, untraced
from hook_table import exported_functions
from rocm import hip_command, mock_hsa, mock_preloaded, on_every_hip, real_library, since_hip_6


def check(version, name, env=None, **options):
    command = [*hip_command("hip_mock", version), name]
    return untraced(command, gpus=2, memory=64 * MIB, env={**mock_preloaded(), **(env or {})}, **options)


@on_every_hip
@pytest.mark.parametrize(
    "name",
    "capacity fills between_blocks rectangles arrays registration stream_ordered callbacks between_processes".split(),
)
def test_hip_feature(version, name):
    assert "cannot do" not in check(version, name).stderr


@since_hip_6
@pytest.mark.parametrize("name", ["virtual_memory", "stream_values"])
def test_newer_hip_feature(version, name):
    check(version, name)


@on_every_hip
def test_every_function_of_the_real_runtime_resolves(version):
    real = {name for name in exported_functions(real_library("libhsa-runtime64", version)) if name.startswith("hsa_")}
    assert len(real) > 200 and real - exported_functions(mock_hsa()) == set()


@on_every_hip
def test_gpus_follow_the_settings(version):
    gpus = [f"gpumemtrace mock GPU,0000:{bus}:00.0,{64 * MIB}" for bus in (10, 11)]
    assert check(version, "identity").stdout.splitlines() == gpus
    assert check(version, "identity", {"ROCR_VISIBLE_DEVICES": "1,0"}).stdout.splitlines() == gpus[::-1]


def test_functions_that_hip_does_not_reach_work_or_refuse_by_name():
    stderr = untraced([program("hsa_mock", "the HSA headers")], memory=6 * MIB).stderr
    assert re.findall(r"cannot do (.*?);", stderr) == [
        "hsa_amd_memory_migrate",
        "hsa_agent_get_info of attribute 0xafff",
        "hsa_system_get_major_extension_table of extension 0",
        "hsa_ven_amd_loader_query_executable",
    ]


def test_inert_until_hsa_init():
    env = {**mock_preloaded(), "GPUMEMTRACE_MOCK_GPUS": "many"}
    bystander = untraced(["cat", "/proc/self/status", "/proc/self/maps"], env=env)
    assert "libhsa-runtime64" in bystander.stdout
    assert "Threads:\t1\n" in bystander.stdout
    assert bystander.stderr == ""
    assert "GPUMEMTRACE_MOCK_GPUS" in untraced([program("hsa_mock")], env=env, status=1).stderr


def scheduling(pid):
    """For each thread, its state and how often it has been switched out."""
    wanted = ("State", "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
    statuses = [(task / "status").read_text() for task in sorted(Path(f"/proc/{pid}/task").iterdir())]
    return [[line.split()[1] for line in status.splitlines() if line.startswith(wanted)] for status in statuses]


@on_every_hip
def test_idle_threads_neither_spin_nor_poll(version):
    command = [*hip_command("hip_mock", version), "idle"]
    env = environment(mock_environment(env=mock_preloaded()))
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"idle\n"
        for _ in range(100):
            before = scheduling(process.pid)
            time.sleep(0.1)
            if before == scheduling(process.pid) and all(thread[0] == "S" for thread in before):
                break
        else:
            pytest.fail(f"the threads never came to rest: {before}")
        assert len(before) >= 4  # the program's, a queue's, the copy engine's and the callbacks'
    assert process.returncode == 0
