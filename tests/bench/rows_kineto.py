"""A torch.profiler trace of 1 GB, against the least that any script for it must do."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from frame import TOOL, Figures, Pair, Row, command, command_with_memory

SIZE = 10**9
MEMORY_MAX = 500 * 10**6
LAYERS = 48
LOOP, ENGINE = 4242, 4250


def event(phase: str, category: str, name: str, thread: int, time: int, rest: str) -> str:
    """As PyTorch lays it out."""
    head = f'"ph": "{phase}", "cat": "{category}", "name": "{name}", "pid": {LOOP}, "tid": {thread}'
    return f'  {{\n    {head},\n    "ts": {4203669603018 + time}.756, {rest}\n    }}\n  }},\n'


def span(category: str, name: str, thread: int, time: int, length: int, arguments: str) -> str:
    rest = f'"dur": {length}.024,\n    "args": {{\n      {arguments}, "Ev Idx": {time}'
    return event("X", category, name, thread, time, rest)


def operator(name: str, thread: int, time: int, length: int, sequence: int) -> str:
    return span("cpu_op", name, thread, time, length, f'"External id": {time}, "Sequence number": {sequence}')


def memory(thread: int, time: int, slot: int, change: int, live: int) -> str:
    totals = f'"Total Reserved": {2**34}, "Total Allocated": {2**32 + live * 2**20}, "Bytes": {change * 2**20}'
    place = f'"Device Id": 0, "Device Type": 1, "Addr": {0x7F00_0000_0000 + slot * 2**20}, "Ev Idx": {time}'
    rest = f'"s": "t",\n    "args": {{\n      {totals}, {place}'
    return event("i", "cpu_instant_event", "[memory]", thread, time, rest)


def step(number: int, functions: int, blocks: int) -> Iterator[str]:
    """Each layer has so many Python functions and blocks. The backward pass comes first, as it does in real files."""
    start = number * 2000 * LAYERS
    for layer in range(LAYERS):
        time, left = start + 1000 * (LAYERS + layer), LAYERS - layer
        name = "autograd::engine::evaluate_function: AddmmBackward0"
        yield operator(name, ENGINE, time, 900, number * LAYERS + left - 1)
        for slot in range(left * blocks - 1, (left - 1) * blocks - 1, -1):
            yield memory(ENGINE, time + left * blocks - slot, slot, -1, slot)
    yield span("user_annotation", f"ProfilerStep#{number}", LOOP, start, 2000 * LAYERS - 1, '"External id": 1')
    for layer in range(LAYERS):
        time = start + 1000 * layer
        for depth in range(functions):
            name = f"models/net.py({depth + 1}): forward" if depth else f"nn.Module: Block_{layer}"
            identity = f'"Python parent id": {time + depth - 1}, "Python id": {time + depth}'
            yield span("python_function", name, LOOP, time + depth, 900 - 2 * depth, identity)
        for depth in range(1 + functions // 2):
            yield operator(f"aten::op{depth}", LOOP, time + 100 + depth, 700 - 2 * depth, number * LAYERS + layer)
        for block in range(blocks):
            yield memory(LOOP, time + 200 + block, layer * blocks + block, 1, layer * blocks + block + 1)


def write(path: Path, functions: int, blocks: int) -> None:
    with path.open("w") as file:
        size = file.write('{"schemaVersion": 1, "deviceProperties": [], "traceEvents": [\n')
        number = 0
        while size < SIZE:
            size += file.write("".join(step(number, functions, blocks)))
            number += 1
        file.write('{"name": "Record Window End", "ph": "i", "s": "g", "pid": "", "tid": "", "ts": 0}]}')


def report(functions: int, blocks: int, folder: Path) -> Pair:
    path = folder / "trace.json"
    write(path, functions, blocks)
    # It skips the time that Python would take to free what it loaded.
    load = command([sys.executable, "-c", "import json, os, sys; _ = json.load(open(sys.argv[1])); os._exit(0)", path])

    def baseline() -> Figures:
        return {**load(), "memory": MEMORY_MAX}

    return Pair(command_with_memory([TOOL, "report", path], folder), baseline)


def row(name: str, kind: str, prepare: Callable[[Path], Pair]) -> Row:
    return Row(name, f"report on 1 GB of {kind}, against json.load and 500 MB", prepare, {"cpu": 0.5, "memory": 1}, 1)


ROWS = [
    row("kineto-spans", "operators and Python spans", partial(report, 24, 1)),
    row("kineto-memory", "memory events", partial(report, 0, 32)),
]
