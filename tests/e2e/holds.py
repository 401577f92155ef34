"""What tests/gpu/programs/holds.py says of itself, set against a report. The mock's tests and a card's share it."""

from collections import Counter

from harness import SOURCE, tool

PROGRAM = SOURCE / "tests/gpu/programs/holds.py"
AWAITING = ("active_pending_free", "active_awaiting_free")


def unread(folder):
    """The notes that say that the allocator's tracker is off."""
    return [line for line in tool("report", folder).stderr.splitlines() if "not recorded" in line and "MemPool" in line]


def expected(said):
    """The bytes of each hold, and the largest free gap, by PyTorch's memory_snapshot()."""
    held, gaps = Counter(), [0]
    for segment in said["segments"]:
        pool = segment["segment_pool_id"]
        free = [block["size"] for block in segment["blocks"] if block["state"] == "inactive"]
        held["waiting", None] += sum(block["size"] for block in segment["blocks"] if block["state"] in AWAITING)
        if {"stream": segment["stream"], "pool": pool} == said["asker"]:
            gaps += free
        elif any(pool):
            held["graph" if pool in said["graphs"] else "pool", tuple(pool)] += sum(free)
        else:
            held["stream", segment["stream"]] += sum(free)
    return +held, max(gaps)


def reported(cache):
    held = Counter()
    for hold in cache["held"]:
        whose = int(hold["stream"], 16) if hold["kind"] == "stream" else hold["pool"] and tuple(hold["pool"])
        held[hold["kind"], whose] += hold["bytes"]
    return held, cache["largest_gap"]


def by_kind(held):
    sums = Counter()
    for (kind, _), size in held.items():
        sums[kind] += size
    return sums


def assert_agrees(cache, said):
    assert reported(cache) == expected(said)
    stats = {key.split(".")[0]: value for key, value in said["stats"].items()}
    assert cache["unused"] == stats["reserved_bytes"] - stats["allocated_bytes"]
    assert by_kind(reported(cache)[0])["waiting"] == stats["active_bytes"] - stats["allocated_bytes"]
    for hold in cache["held"]:
        if hold["kind"] == "waiting":
            assert int(hold["stream"], 16) == said["waited_for"]
    for kind, line in said["lines"].items():
        largest = next(hold for hold in cache["held"] if hold["kind"] == kind)
        assert line in [frame["line"] for frame in largest["stack"] if frame["file"] == str(PROGRAM)]
