"""Jobs made of tests/programs/job/script.c, and what every balance must satisfy."""

from harness import program

MIB = 1 << 20


def script(steps):
    return [program("job_script", "the CUDA 13 toolkit"), *steps.split()]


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


def functions(stack):
    return [frame["function"] for frame in stack]


def assert_adds_up(device):
    balance, at = device["balance"], device["at"]
    rows = balance["owners"] + balance["contexts"] + balance["still_mapped"]
    assert sum(row["bytes"] or 0 for row in rows) + at["unexplained"] == at["used"]
    assert sum(holder["reserved"] for holder in balance["holders"]) == sum(row["bytes"] for row in balance["owners"])
    assert sum(holder["contexts"] for holder in balance["holders"]) == sum(
        row["bytes"] or 0 for row in balance["contexts"]
    )
