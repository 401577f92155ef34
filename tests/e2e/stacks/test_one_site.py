"""Text shows as one row the sites that differ only in frames that it leaves out. JSON keeps them apart."""

import re

import pytest
from harness import MIB, report_of, tool
from trace_writer import HOST_TO_DEVICE, PYTHON_SCHEMA, Process

ROUNDS = 40


def write(folder, rounds):
    """Each round, `step` keeps 1 MiB through each of three frames of plumbing, and `load` keeps 2 MiB."""
    process = Process(schema=PYTHON_SCHEMA)
    gpu, native = process.device(), process.stack([])

    def stack(operation, function):
        places = [(operation, "/env/site-packages/torch/_tensor.py"), (function, "train.py")]
        frames = [process.define("python_frame", function=name, file=file, line=7) for name, file in places]
        return process.define("python_stack", native=native, frames=frames, places=[0, 0])

    sites = [(stack(operation, "step"), MIB) for operation in ("add", "multiply", "norm")]
    sites.append((stack("read", "load"), 2 * MIB))
    for index, (site, size) in enumerate(sites * rounds, 1):
        process.allocate(index << 24, size, device=gpu, stack=site)
        process.copy(0x1000, index << 24, size, device=gpu, stack=site, sides=HOST_TO_DEVICE, duration=size >> 12)
        for _ in range(3):
            process.allocate(0x2000, 1, device=gpu)
            process.free(0x2000)
    process.end()
    process.write(folder)
    return folder


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    return write(tmp_path_factory.mktemp("long"), ROUNDS)


def rows(text):
    return re.findall(r"(\w+) +train\.py:7", text)


@pytest.mark.parametrize("heading", ["Held on GPU 0", "Live at exit on", "Blocked longest"])
def test_each_table_of_the_report(long_run, heading):
    parts = tool("report", long_run, "--details").stdout.split("\n\n")
    [table] = [part for part in parts if part.startswith(heading)]
    assert rows(table) == ["step", "load"]
    assert table.index(f"{3 * ROUNDS} MiB") < table.index("train.py:7")


def test_json_keeps_the_stacks(long_run):
    [device] = report_of(long_run, "--at", "end")["devices"]
    assert sorted(site["stack"][0]["function"] for site in device["sites"]) == ["add", "multiply", "norm", "read"]


def test_diff_and_check(long_run, tmp_path):
    short_run = write(tmp_path, 10)
    text = tool("diff", short_run, long_run).stdout
    assert rows(text) == ["step", "load"] * 2 and re.search(r"\+90.0 MiB +30.0 MiB -> 120 MiB +step", text)
    text = tool("check", long_run, "--max-peak", "1M", status=1).stdout
    assert rows(text) == ["step", "load"] and re.search(r"120 MiB +120 blocks +step", text)
