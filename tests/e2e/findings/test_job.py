"""A whole job in one folder and one report, under real launchers."""

import json
import shlex
import signal

from harness import LIBRARY, MIB, TOOL, dependency, functions, mock_environment, report_of, run, tool
from job import LAUNCHER_VARIABLES, TORCHRUN_ON_LOOPBACK, assert_adds_up, library, mpirun, owners, ranks, script
from trace_writer import Process

RANKS = 8


def launch(command, folder, env=None, gpus=1, **options):
    """Run a launcher whose ranks choose the trace folder themselves. Returns the report of the only one."""
    run(command, cwd=folder, env=mock_environment(gpus, env={**LAUNCHER_VARIABLES, **(env or {})}), **options)
    (trace,) = folder.glob("gpumemtrace.*")
    return trace, report_of(trace)


def preloaded(steps):
    """The loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH."""
    preload = f'LD_LIBRARY_PATH="$0:$LD_LIBRARY_PATH" LD_PRELOAD={LIBRARY.name} exec "$@"'
    return ["sh", "-c", preload, LIBRARY.parent, *script(steps)]


def rank_command(rank):
    """Each rank sees its own GPU first and GPU 0 second, where all but rank 0 open a context by mistake."""
    steps = f"await ready{rank - 1} " if rank else ""
    steps += f"use 0 {library('nccl', 200)} allocate {1000 + 100 * rank} " + ("pin 1 " if rank else "launch step ")
    steps += f"post ready{rank} "
    steps += "await never" if rank else f"await ready{RANKS - 1} allocate 2000 fail 2048 die {signal.SIGKILL:d}"
    mask = f"CUDA_VISIBLE_DEVICES={rank},0" if rank else "CUDA_VISIBLE_DEVICES=0"
    mock = ["--mock-gpu=8", "--mock-memory", "8GiB", "--mock-context-memory", "400MiB", "--mock-kernel-memory", "64MiB"]
    return ["-n", "1", "env", mask, TOOL, "run", *mock, "--mock-shared", ".", *script(steps)]


def test_eight_ranks_under_open_mpi_of_which_one_runs_out(tmp_path):
    commands = [word for rank in range(RANKS) for word in [":", *rank_command(rank)]][1:]
    trace, report = launch(mpirun(*commands), tmp_path, status=128 + signal.SIGKILL)
    assert ranks(report["processes"]) == list(range(RANKS))
    assert not any(process["finished"] for process in report["processes"])

    (failure,) = report["failures"]
    used = 200 + 1000 + 2000 + 64 + RANKS * 400
    assert (failure["rank"], failure["device"], failure["size"], failure["oom"]) == (0, 0, 2048 * MIB, True)
    assert (failure["free"], "attention" in functions(failure)) == ((8192 - used) * MIB, True)

    first, *others = report["devices"]
    assert (first["at"]["kind"], first["at"]["used"], first["at"]["unexplained"]) == ("oom", used * MIB, 0)
    assert owners(first) == {"the program": 3000, "NCCL": 200}
    stray, own = first["balance"]["contexts"]
    assert (stray["stray"], stray["bytes"], ranks(stray["processes"])) == (True, 2800 * MIB, list(range(1, RANKS)))
    assert "pin_batches" in functions(stray)
    assert (own["stray"], own["bytes"], ranks(own["processes"])) == (False, 400 * MIB, [0])
    assert ranks(first["balance"]["holders"]) == list(range(RANKS))
    assert [owners(device)["the program"] for device in others] == list(range(1100, 1800, 100))
    for device in report["devices"]:
        assert_adds_up(device)

    job = report["job"]
    spread = [(job[key]["rank"], job[key]["peak"] / MIB) for key in ("minimum", "median", "worst")]
    assert spread == [(1, 1300), (4, 1600), (0, 3200)]
    assert [(group["devices"], group["count"]) for group in job["stray_contexts"]] == [([0], 7)]

    text = tool("report", trace).stdout
    assert text.count("\n") <= 40
    lead = text.split("\n\n")[1:3]
    assert lead[0].startswith("OUT OF MEMORY  rank 0, GPU 0") and "1.69 GiB of 8.00 GiB free" in lead[0]
    assert lead[1].startswith("STRAY CONTEXT  ranks 1-7 opened 7 contexts on GPU 0 (about 2.73 GiB)")
    details = tool("report", trace, "--details").stdout
    assert "2.73 GiB  stray contexts of ranks 1-7 (estimated), created at script.c:" in details


def test_ranks_under_open_mpi_find_one_folder_with_the_library_alone(tmp_path):
    _, report = launch(mpirun("-n", "3", *preloaded("use 0 allocate 5")), tmp_path)
    assert ranks(report["processes"]) == [0, 1, 2]


def test_ranks_under_torchrun_find_one_folder(tmp_path):
    torchrun = [dependency("torch") / "bin/python", *TORCHRUN_ON_LOOPBACK, "--no-python", "--nproc-per-node", "3"]
    _, report = launch([*torchrun, *preloaded("use 0 allocate 5")], tmp_path)
    assert ranks(report["processes"]) == [0, 1, 2]


def test_forked_workers_stand_for_ranks(tmp_path):
    _, report = launch(preloaded("fork 3 use 0 allocate 5"), tmp_path)
    assert set(ranks(report["processes"])) == {None}
    assert (report["job"]["ranks"], report["job"]["median"]["peak"]) == (3, 5 * MIB)


def test_slurm_s_variables_name_the_folder_and_the_ranks(tmp_path):
    tasks = [
        f"SLURM_PROCID={rank} CUDA_VISIBLE_DEVICES={rank} " + shlex.join(map(str, preloaded(f"use 0 allocate {size}")))
        for rank, size in enumerate([7, 3, 5])
    ]
    step = {"SLURM_JOB_ID": 812, "SLURM_STEP_ID": 4, "SLURM_STEP_NUM_TASKS": 3}
    trace, report = launch(["sh", "-ec", "\n".join(tasks)], tmp_path, env=step, gpus=3)
    assert trace.name == "gpumemtrace.job_script.812.4"
    assert [device["peak_allocated"] / MIB for device in report["devices"]] == [7, 3, 5]
    assert [report["job"][key]["rank"] for key in ("minimum", "median", "worst")] == [1, 2, 0]


def test_a_report_on_1024_ranks_is_short_and_needs_few_files(tmp_path):
    for rank in range(1024):
        process = Process(pid=100 + rank % 8, host=f"node{rank // 8}", rank=rank)
        own, first = (process.device(n, uuid=f"GPU-{gpu}") for n, gpu in enumerate([rank, rank - rank % 8]))
        process.call("context", "cuDevicePrimaryCtxRetain", owner=1, device=first)
        for block in range(20):
            process.allocate(0x1000 * (block + 1), 1000 + rank * 7 % 1024, device=own)
        if rank % 100 == 77:
            process.allocate(0, 2**40, device=own, status=2)
        process.write(tmp_path, per_block=8, per_segment=2, pending=3, slots=16)

    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", TOOL, "report", tmp_path]
    result = run(limited)
    lines = (result.stdout + result.stderr).splitlines()
    assert len(lines) < 60 and max(map(len, lines)) < 160
    assert "the fullest of 1,024" in result.stdout and result.stdout.count("\n") <= 40
    assert "opened 896 contexts on GPU 0 and 127 other GPUs" in result.stdout
    assert "and 1,016 more GPUs" in run([*limited, "--details"]).stdout
    report = json.loads(run([*limited, "--json"]).stdout)
    assert (len(report["devices"]), report["health"]["events"]) == (1024, 1024 * 20 + 10)
    assert [report["job"][key]["peak"] for key in ("minimum", "median", "worst")] == [20_000, 30_220, 40_460]
