"""Make PyTorch memory snapshots with Python's own pickle."""

import pickle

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
