"""Make PyTorch memory snapshots with Python's own pickle, and read the timeline of one."""

import json
import pickle
import sqlite3
from contextlib import closing

from harness import tool

EPOCH_US = 1_750_000_000_000_000


def frames(*names):
    return [{"filename": f"{name}.py", "line": 10 + k, "name": name} for k, name in enumerate(names)]


def event(action, addr, size, stack=None, time=None):
    """`time` is microseconds from the start. An `oom` has no address."""
    result = {"action": action, "device_free" if action == "oom" else "addr": addr, "size": size, "stream": 0}
    if stack is not None:
        result["frames"] = stack
    if time is not None:
        result["time_us"] = EPOCH_US + time
    return result


def segment(address, size, live=(), device=0, old=False):
    """`live` has (address, requested size, frames) for its active blocks, which take multiples of 512 bytes."""
    blocks, at = [], address
    for start, requested, stack in [*sorted(live, key=lambda block: block[0]), (address + size, 0, None)]:
        if start > at:
            blocks.append({"size": start - at, "requested_size": 77, "state": "inactive"})
        if stack is None:
            break
        block = {"size": -(-requested // 512) * 512, "state": "active_allocated"}
        if old:
            block["history"] = [{"addr": start, "real_size": requested, "frames": stack}]
        else:
            block.update(address=start, requested_size=requested, frames=stack)
        blocks.append(block)
        at = start + block["size"]
    return {"device": device, "address": address, "total_size": size, "stream": 0, "blocks": blocks}


def save(folder, data, protocol=4, name="snapshot.pickle"):
    path = folder / name
    path.write_bytes(data if isinstance(data, bytes) else pickle.dumps(data, protocol))
    return path


def report(path, *options):
    return json.loads(tool("report", path, "--json", *options).stdout)


def timeline(path, folder, *options):
    """The bytes of allocations.json, the rows of elements.db, and what went to stderr."""
    notes = tool("export", "timeline", path, "-o", folder / "timeline", *options).stderr
    with closing(sqlite3.connect(folder / "timeline/elements.db")) as database:
        rows = database.execute("SELECT * FROM allocs ORDER BY idx").fetchall()
    return (folder / "timeline/allocations.json").read_bytes(), rows, notes
