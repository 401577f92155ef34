"""Traces of every kind, for the tests that hold an export's totals to the report's."""

import kineto_writer
from formats import SEEDS
from harness import MIB, program, report_of, shared, tool, trace
from snapshots import event, save, segment
from trace_writer import ARRAY, HANDLE, INNER, NESTED, NOTE_INNER_BLOCKS, PINNED, POOLED, Process

AUSTIN = SEEDS / "austin/full.txt"
HOSTILE = "</script><img src=x onerror=alert(1)>'); DROP TABLE \"MM\"; --\n\x1b[2J \\ é😀 7"


def job(folder):
    """Two ranks share GPU 0 at the same addresses. The second also uses GPU 1, in every other way, and runs out."""
    first, second = (Process(pid=pid, rank=rank) for rank, pid in enumerate((11, 12)))
    for process, size in (first, 3 * MIB), (second, 5 * MIB):
        gpu = process.device(0, uuid="GPU-a", pci="0000:01:00.0")
        process.module("/lib/app.so", 0x1000, 0x2000)
        process.allocate(0x10000000, size, device=gpu, stack=process.stack([0x1010, 0x1100]), duration=200)
        process.allocate(0x20000000, MIB, device=gpu, stack=process.stack([0x1020, 0x1100]), duration=200)
        process.allocate(0x20000000, MIB, device=gpu, flags=NESTED)
        process.allocate(0x30000000, 4096, memory=PINNED)
        process.copy(0x30000000, 0x10000000, 4096, device=gpu, duration=500)
        process.copy(0x10000010, 0x500, 100, device=gpu, duration=700)
        process.free(0x20000000)

    other = second.device(1, uuid="GPU-b", pci="0000:02:00.0")
    second.call("pool", "cuMemAllocAsync", device=other, memory=1, pool=7, reserved=32 * MIB)
    second.allocate(0x40000000, 7 * MIB, device=other, flags=POOLED)
    second.allocate(0x77, 2 * MIB, device=other, flags=HANDLE)
    second.call("map", "cuMemMap", device=other, handle=0x77, address=0x50000000, size=2 * MIB)
    second.allocate(0x88, 9 * MIB, device=other, flags=ARRAY)
    second.allocate(0x98, MIB, device=other, flags=ARRAY)
    second.free(0x88, flags=ARRAY)
    second.allocate(0, 2**35, device=other, status=2)
    for process in first, second:
        process.end(time=2 * 10**9)
        process.write(folder / "job")
    return folder / "job"


def expandable(folder):
    """A framework's pool in two pages of virtual memory, with a block that lies across both."""
    process = Process()
    gpu, base = process.device(), 2**40
    process.record("note", kind=NOTE_INNER_BLOCKS)
    for handle, address, size in (1, base, MIB), (2, base + MIB, 2 * MIB):
        process.allocate(handle, 2 * MIB, device=gpu, flags=HANDLE)
        process.call("map", "cuMemMap", device=gpu, handle=handle, address=base + 2 * MIB * (handle - 1), size=2 * MIB)
        process.allocate(address, size, device=gpu, flags=INNER)
    process.free(base, flags=INNER)
    process.end()
    process.write(folder / "expandable")
    return folder / "expandable"


def hostile(folder):
    """A snapshot with one pool block, whose function, and file, are called HOSTILE."""
    stack = [{"name": HOSTILE, "filename": HOSTILE, "line": 3}]
    history = [event("segment_alloc", MIB, MIB, stack, 0), event("alloc", MIB + 512, 1024, stack, 5)]
    return save(folder, {"segments": [segment(MIB, MIB, [(MIB + 512, 1024, stack)])], "device_traces": [history]})


def not_utf8(folder):
    """One block of 64 bytes, from a function whose name starts with "lib", a stray byte and ".so"."""
    process = Process()
    process.module(b"/x/lib\xff.so", 0x1000, 0x2000)
    process.allocate(0x100, 64, device=process.device(), stack=process.stack([0x1010]))
    process.write(folder / "stray")
    return folder / "stray"


TRACES = {
    "demo": lambda folder: trace([program("demo")], folder).folder,
    "job": job,
    "expandable": expandable,
    "hostile": hostile,
    "not-utf8": not_utf8,
    "torch": lambda _: SEEDS / "torch/two-devices-protocol-5",
    "training": lambda _: shared("corpus/torch/training.pickle"),
    "kineto": lambda folder: kineto_writer.save(folder / "profile.json", kineto_writer.training(older=0)),
    "kokkos": lambda _: SEEDS / "kokkos/regions.txt",
    "legion": lambda _: SEEDS / "legion/ascii.txt",
    "rocprof": lambda _: SEEDS / "rocprof/mixed.txt",
}
WITH_STACKS = [name for name in TRACES if name != "rocprof"]


def whole_report(path, *options):
    """The report, with the memory outside any GPU as one more device."""
    result = report_of(path, *options)
    result["devices"] += [{"index": None, **result["no_device"]}] if result["no_device"] else []
    return result


def device_name(device):
    return "outside any GPU" if device["index"] is None else f"GPU {device['index']}"


def export(kind, path, folder, *options):
    tool("export", kind, path, "-o", folder / f"exported.{kind}", *options)
    return folder / f"exported.{kind}"
