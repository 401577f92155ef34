"""Jobs made of tests/programs/job/script.c, and what every balance must satisfy."""

from harness import MIB, executable, program

LAUNCHER_VARIABLES = dict.fromkeys(["RANK", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_PROCID", "PMIX_NAMESPACE"])
TORCHRUN_ON_LOOPBACK = (
    "-m torch.distributed.run --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1".split()
)


def mpirun(*arguments):
    """On this machine alone, and on its loopback interface."""
    options = "--allow-run-as-root --oversubscribe --bind-to none --host localhost --mca oob_tcp_if_include lo"
    return [executable("mpirun"), *options.split(), "--mca", "plm", "isolated", *arguments]


def script(steps):
    path = program("job_script", "the CUDA 13 toolkit")
    # Left to the loader, $ORIGIN would be the folder of a sanitizer that wraps dlopen.
    return [path, *(step.replace("$ORIGIN", str(path.parent)) for step in steps.split())]


def library(name, mebibytes):
    """The step in which the stand-in for the library `name` allocates."""
    return f"library {mebibytes}:$ORIGIN/lib{name}_stand_in.so"


def costs(context=0, kernel=0, shared=None):
    """The variables that make the mock's contexts and first launches take so many MiB."""
    return {
        "GPUMEMTRACE_MOCK_CONTEXT_MEMORY": context * MIB,
        "GPUMEMTRACE_MOCK_KERNEL_MEMORY": kernel * MIB,
        "GPUMEMTRACE_MOCK_SHARED": shared,
    }


def owners(device):
    return {owner["name"]: owner["bytes"] / MIB for owner in device["balance"]["owners"]}


def ranks(processes):
    return [process["rank"] for process in processes]


def assert_adds_up(device):
    balance, at = device["balance"], device["at"]
    rows = balance["owners"] + balance["contexts"] + balance["driver"] + balance["still_mapped"]
    rows += filter(None, [balance["other_processes"]])
    assert sum(row["bytes"] or 0 for row in rows) + at["unexplained"] == at["used"]
    assert sum(holder["reserved"] for holder in balance["holders"]) == sum(row["bytes"] for row in balance["owners"])
    assert sum(holder["contexts"] for holder in balance["holders"]) == sum(
        row["bytes"] or 0 for row in balance["contexts"]
    )
