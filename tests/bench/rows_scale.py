"""Each imported format at ten times the size: time and memory may grow twelvefold at most."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from frame import TOOL, Measure, Pair, Row, command_with_memory

STEPS = 20_000  # In the smaller input. Large enough that starting the program is a small part of the time.
STEPS_PER_SITE = 20
BASE = 0x7F00_0000_0000


def steps(count: int) -> Iterator[tuple[int, int, int, bool]]:
    """Number, address, site and whether it is freed. The sites and what stays live both grow with the input."""
    for step in range(count):
        yield step, BASE + 4096 * step, step * 7919 % (count // STEPS_PER_SITE), step % 4 != 0


def snapshot(count: int) -> bytes:
    callers = [{"filename": "model.py", "line": line, "name": "forward"} for line in range(1, 20)]
    sites = [{"filename": "layers.py", "line": line, "name": "layer"} for line in range(count // STEPS_PER_SITE)]
    events, segments = [], []
    for step, address, site, freed in steps(count):
        frames = [sites[site], *callers]
        for action in ["segment_map", "alloc"] + freed * ["free_requested", "free_completed", "segment_unmap"]:
            events.append({"action": action, "addr": address, "size": 4096, "time_us": 1 + step, "frames": frames})
        if not freed:
            block = {"size": 4096, "requested_size": 4096, "state": "active_allocated", "frames": frames}
            segments.append({"device": 0, "address": address, "total_size": 4096, "blocks": [block]})
    return pickle.dumps({"segments": segments, "device_traces": [events]})


def rocprof(count: int) -> bytes:
    calls = []
    for _, address, _, freed in steps(count):
        calls.append(f"hipMalloc(ptr={address:#x}, size=4096)")
        calls.append(f"hipMemcpy(dst={address:#x}, src=0x1000, sizeBytes=4096, kind=1)")
        calls += freed * [f"hipFree(ptr={address:#x})"]
    return "".join(f"{10 * n}:{10 * n + 5} 7:7 {call} :{n}\n" for n, call in enumerate(calls, 1)).encode()


def kokkos(count: int) -> bytes:
    lines = ["# Memory Events", "# Time     Ptr                  Size        MemSpace      Op         Name"]
    for step, address, site, freed in steps(count):
        time = f"{step / 1000:.6f}"
        lines += [f"{time} PushRegion phase {site} {{", f"{time} {address:#x} 4096 Cuda Allocate view"]
        lines += freed * [f"{time} {address:#x} -4096 Cuda DeAllocate view"] + [f"{time} }} PopRegion "]
    return "\n".join([*lines, ""]).encode()


def legion(count: int) -> bytes:
    records = ["Mem Desc 1e00 1 1000000000", "Mem Desc 1e01 5 1000000000"]
    records += [f"Op Desc {site} Operation {site}" for site in range(count // STEPS_PER_SITE)]
    for step, address, site, freed in steps(count):
        start, end = 1000 * step, 1000 * (step + 1 if freed else count)
        records.append(f"Operation {step} {site}")
        records.append(f"Inst Usage {step} {address:x} 1e01 4096")
        records.append(f"Inst Timeline {step} {address:x} {start} {end}")
        records.append(f"Copy Info {step} 1e00 1e01 4096 {start} {start} {start} {start + 500}")
    return "".join(f"[0 - 7f00] {{3}}{{legion_prof}}: Prof {record}\n" for record in records).encode()


def austin(count: int) -> bytes:
    callers = ";".join(f"model.py:forward:{line}" for line in range(1, 10))
    samples = [
        f"P7;T7;{callers};layers.py:layer:{site} 100,0,{-4096 if freed else 4096}\n"
        for _, _, site, freed in steps(count)
    ]
    return "".join(["# austin: 3.7.0\n# mode: full\n\n", *samples]).encode()


def prepare(make: Callable[[int], bytes], verb: str, folder: Path) -> Pair:
    def measure(count: int) -> Measure:
        path = folder / f"input-{count}"
        path.write_bytes(make(count))
        output = ["-o", str(folder / "output")] if verb == "export timeline" else []
        return command_with_memory([TOOL, *verb.split(), path, *output], folder)

    return Pair(measure(10 * STEPS), measure(STEPS))


ROWS = [
    Row(
        f"scale-{make.__name__}-{verb.split()[-1]}",
        f"{verb} on ten times the input, against once",
        partial(prepare, make, verb),
        {"time": 12, "cpu": None, "memory": 12},
        rounds=7,
    )
    for make, verbs in [
        (snapshot, ["report", "export timeline"]),
        (rocprof, ["report", "export memcopy"]),
        (kokkos, ["report", "export regions"]),
        (legion, ["report"]),
        (austin, ["export speedscope"]),
    ]
    for verb in verbs
]
