"""Writes traces from docs/format.md alone, so that the analyzer is tested without the library.

    process = Process(pid=7)
    gpu = process.device(0)
    process.allocate(0x1000, 4096, device=gpu, stack=process.stack([0x401234]))
    process.free(0x1000)
    process.end()
    process.write(folder)

Any field of a record can be given by name. A call without a `time` comes a microsecond after the one before.
"""

import struct
from pathlib import Path

MASK = 2**64 - 1
DEVICE, MANAGED, PINNED, HOST = 1, 2, 3, 4
NESTED, ASYNC, CAPTURED, HANDLE, ARRAY, REGISTERED, IMPORTED, POOLED = (1 << bit for bit in range(8))
ESTIMATED, INNER = 1 << 8, 1 << 9
CODE, LOCAL_MEMORY, STREAM, EVENT, GRAPH, HEAP, PAGE_TABLES = range(1, 8)
NOTE_INNER_BLOCKS = 8
OUT_OF_MEMORY = 2
START = 10**9
HOST_TO_DEVICE, DEVICE_TO_HOST = 0x21, 0x12
EXIT, EXEC, EXEC_FAILED = 1, 2, 3

# The ids and the order of fields differ from the library's on purpose: readers must go by name.
CALL = "thread api outer device stream flags stack time"
SCHEMA = {
    "end": "reason time",
    "name": "id text:text",
    "copy": f"{CALL} duration status:i64 size source destination sides",
    "stack": "truncated id frames:list",
    "free": f"{CALL} address",
    "module": "bias start end build_id:text path:text",
    "allocate": f"{CALL} duration status:i64 memory owner size address",
    "device": "capacity ordinal:i64 id pci:text uuid:text name:text",
    "outcome": "thread status:i64 time duration",
    "thread": "thread name:text",
    "map": f"{CALL} duration status:i64 handle size address",
    "unmap": f"{CALL} size address",
    "retain": f"{CALL} duration status:i64 handle address",
    "pool": f"{CALL} memory reserved pool",
    "teardown": f"{CALL} owner",
    "note": "kind time text:text",
    "context": f"{CALL} duration status:i64 owner",
    "usage": "reason device used time",
    "overhead": f"{CALL} duration status:i64 owner name key kind size:i64",
    "share": "flags key address time",
}
PYTHON_SCHEMA = {
    **SCHEMA,
    "python_frame": "line id file:text function:text",
    "python_stack": "truncated native id places:list frames:list",
}


def checksum(data):
    def step(state, word):
        mixed = (state ^ word) * 0x9E3779B97F4A7C15 & MASK
        return mixed ^ mixed >> 32

    state = step(0, len(data))
    for (word,) in struct.iter_unpack("<Q", data + bytes(8 - len(data) % 8)):
        state = step(state, word)
    return state


def varint(value):
    packed = bytearray()
    while value >= 128:
        packed.append(value & 127 | 128)
        value >>= 7
    return bytes(packed) + bytes([value])


def delta(old, new):
    difference = (new - old) & MASK
    return varint((difference << 1 ^ -(difference >> 63)) & MASK)


def as_bytes(text):
    return text if isinstance(text, bytes) else str(text).encode(errors="surrogateescape")


def escaped(value):
    return b"".join(b"\\x%02x" % byte if byte < 32 or byte in b"\\\x7f" else bytes([byte]) for byte in as_bytes(value))


def block(payload, first, following, dropped=0, ids=MASK):
    rest = b"GBLK" + struct.pack("<IQQQQ", len(payload), first, following, dropped, ids) + payload
    return struct.pack("<Q", checksum(rest)) + rest


def are_outcomes_prompt(records):
    calls = [(values.get("thread"), values.get("time")) if record == "free" else None for record, values in records]
    return all(
        (values.get("thread"), values.get("time")) in calls[max(place - 32, 0):place]
        for place, (record, values) in enumerate(records)
        if record == "outcome"
    )


class Process:
    """Collects one process's records. Other keywords become keys of the preamble; None leaves one out."""

    def __init__(self, pid=100, host="node", command=("app",), monotonic=START, schema=SCHEMA, **keys):
        self.pid, self.host, self.command, self.now = pid, host, command, monotonic
        self.keys = {
            "host": host,
            "boot": f"boot-of-{host}",
            "pid": pid,
            "parent": 1,
            "instance": "a",
            "run": "run",
            "monotonic": monotonic,
            "realtime": 1_700_000_000 * 10**9 + monotonic,
            **keys,
        }
        self.ids = {name: number for number, name in enumerate(schema, 1)}
        self.fields = {
            name: [(*field.split(":"), "u64")[:2] for field in fields.split()] for name, fields in schema.items()
        }
        self.records = []
        self.names = {}
        self.last_id = 0

    def record(self, record, **fields):
        self.records.append((record, fields))

    def define(self, record, **fields):
        self.last_id += 1
        fields.setdefault("id", self.last_id)
        self.record(record, **fields)
        return fields["id"]

    def name(self, text):
        if text and text not in self.names:
            self.names[text] = self.define("name", text=text)
        return self.names.get(text, 0)

    def stack(self, frames, **fields):
        return self.define("stack", frames=frames, **fields)

    def module(self, path, start, end, bias=0, build_id=""):
        self.record("module", path=path, start=start, end=end, bias=bias, build_id=build_id)

    def stack_through(self, *paths):
        """A stack with a frame in each of these modules. Each shows as NAME+0x..., if no such file exists."""
        starts = [(self.last_id + 1) << 32 | place << 16 for place in range(len(paths))]
        for path, start in zip(paths, starts):
            self.module(path, start, start + 4096, bias=start)
        return self.stack([start + 17 for start in starts])

    def device(self, ordinal=0, name="Test GPU", capacity=2**34, **fields):
        return self.define("device", ordinal=ordinal, name=name, capacity=capacity, **fields)

    def call(self, record, api, outer=None, time=None, **fields):
        """Returns the call's time."""
        self.now = self.now + 1000 if time is None else time
        fields.setdefault("thread", self.pid)
        self.record(record, api=self.name(api), outer=self.name(outer), time=self.now, **fields)
        return self.now

    def allocate(self, address, size, memory=DEVICE, api="cuMemAlloc_v2", **fields):
        return self.call("allocate", api, address=address, size=size, memory=memory, **fields)

    def free(self, address, api="cuMemFree_v2", status=0, duration=0, **fields):
        time = self.call("free", api, address=address, **fields)
        if status or duration:
            self.record("outcome", thread=fields.get("thread", self.pid), time=time, status=status, duration=duration)
        return time

    def copy(self, source, destination, size, api="cuMemcpy", **fields):
        return self.call("copy", api, source=source, destination=destination, size=size, **fields)

    def end(self, reason=EXIT, time=None):
        self.now = self.now + 1000 if time is None else time
        self.record("end", reason=reason, time=self.now)

    def preamble(self, **keys):
        lines = [(key, value) for key, value in {"version": 1, **keys, **self.keys}.items() if value is not None]
        lines += [("argument", word) for word in self.command]
        for name, fields in self.fields.items():
            lines.append(("record", " ".join([str(self.ids[name]), name, *map(":".join, fields)])))
        text = b"gpumemtrace trace\n" + b"".join(as_bytes(key) + b" " + escaped(value) + b"\n" for key, value in lines)
        return text + b"checksum %016x\n" % checksum(text)

    def split(self, record, values):
        """A record's scalars, and its texts (as bytes) and lists."""
        fields = self.fields[record]
        scalars = [values.get(name, 0) & MASK for name, kind in fields if kind in ("u64", "i64")]
        contents = [
            as_bytes(values.get(name, "")) if kind == "text" else list(values.get(name, []))
            for name, kind in fields[len(scalars):]
        ]
        return scalars, contents

    def payload(self, records):
        packed, previous = bytearray(), {}
        for record, values in records:
            scalars, contents = self.split(record, values)
            pairs = list(zip(previous.get(record, [0] * len(scalars)), scalars))
            previous[record] = scalars
            packed.append(self.ids[record])
            packed += varint(sum(1 << place for place, (old, new) in enumerate(pairs) if old != new))
            packed += b"".join(delta(old, new) for old, new in pairs if old != new)
            for content in contents:
                packed += varint(len(content))
                packed += content if isinstance(content, bytes) else b"".join(map(delta, [0] + content, content))
        return bytes(packed)

    def slots(self, record, values):
        """The data of each slot that a record takes."""
        scalars, contents = self.split(record, values)
        data = struct.pack(f"<{len(scalars) + len(contents)}Q", *scalars, *map(len, contents))
        for content in contents:
            data += content if isinstance(content, bytes) else struct.pack(f"<{len(content)}Q", *content)
            data += bytes(-len(data) % 8)
        return [data[start:start + 120].ljust(120, b"\0") for start in range(0, len(data), 120)]

    def ring(self, positions, tail, slot_count, dropped, holes):
        assert positions[-1] - tail <= slot_count, "the ring is too small"
        slots = [bytes(128)] * slot_count
        for index, (record, values) in enumerate(self.records):
            parts = self.slots(record, values)
            for place, data in enumerate([] if index in holes else parts):
                position = positions[index] + place
                header = (position + 1) << 16 | (0 if place else self.ids[record] << 8 | len(parts))
                slots[position % slot_count] = struct.pack("<Q", header) + data
        preamble = self.preamble(file="ring", slots=slot_count)
        header = struct.pack("<Q120xQQ112x", positions[-1], tail, dropped)
        return preamble + bytes(-len(preamble) % 4096) + header + b"".join(slots)

    def write(self, folder, per_block=1000, per_segment=1000, pending=None, overlap=0, slots=1024, dropped=0, holes=()):
        """Write the files, and return their paths: the segments, and then the ring if there is one.

        With `pending`, a ring is left in which that many of the last records wait. The ring's tail lags `overlap`
        records behind the blocks, and the records whose indexes are in `holes` were never published in it.
        """
        positions = [0]
        for record in self.records:
            positions.append(positions[-1] + len(self.slots(*record)))
        drained = len(self.records) - (pending or 0)

        files = {}
        for number, first in enumerate(range(0, drained, per_block)):
            last = min(first + per_block, drained)
            records = self.records[first:last]
            segment = number // per_segment
            name = f"{segment}.segment"
            if name not in files:
                files[name] = bytearray(self.preamble(file="segment", segment=segment, position=positions[first]))
            ids = sum({1 << self.ids[record] for record, _ in records}) + are_outcomes_prompt(records)
            files[name] += block(self.payload(records), positions[first], positions[last], dropped, ids)
        if pending is not None:
            files["ring"] = self.ring(positions, positions[drained - overlap], slots, dropped, holes)

        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = [Path(folder) / f"{self.host}.{self.pid}.{self.keys['instance']}.{name}" for name in files]
        for path, data in zip(paths, files.values()):
            path.write_bytes(data)
        return paths


class OnOneGpu(Process):
    """A process all of whose calls are on its only GPU."""

    def __init__(self, **keys):
        super().__init__(**keys)
        self.gpu = self.device()

    def call(self, record, api="call", **fields):
        return super().call(record, api, device=self.gpu, **fields)


def finish(folder, *processes, **layout):
    """End and write each of the `processes`."""
    for process in processes:
        process.end()
        process.write(folder, **layout)
    return folder
