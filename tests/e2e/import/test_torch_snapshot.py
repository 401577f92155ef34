"""What PyTorch memory snapshots mean. test_torch_pickle.py has the file's encoding, and bad files."""

import hashlib
import json

import pytest
from harness import functions, report_of, shared, tool
from hypothesis import given, settings
from hypothesis import strategies as st
from snapshots import EPOCH_US, event, frames, save, segment
from timelines import lay_out, timeline

BASE, PAGE = 0x7F00_0000_0000, 2 << 20
REAL = ["tiny", "windows_paths", "late_start", "training", "no_frames", "segments_only", "no_history"]


def figures(device):
    return [device[key] for key in ("peak_allocated", "end_allocated", "peak_reserved", "end_reserved")]


def sites(device):
    return [(site["bytes"], functions(site)) for site in device["sites"]]


def expected_timeline(events, older=()):
    """The two files by their definition. `older` has blocks that no event names."""
    elements, numbers, moves, before = [], {}, [], []
    for entry in events:
        if entry["action"] == "alloc":
            numbers[entry["addr"]] = len(elements)
            moves.append((len(elements), entry["size"]))
            elements.append(entry)
        elif entry["action"] in ("free", "free_completed"):
            if entry["addr"] not in numbers:
                numbers[entry["addr"]] = len(elements)
                before.append(len(elements))
                elements.append(entry)
            moves.append((numbers.pop(entry["addr"]), None))
    before += range(len(elements), len(elements) + len(older))
    elements += older
    moves = [(number, elements[number]["size"]) for number in reversed(before)] + moves
    records = lay_out(moves, len(before))
    for record, number in zip(records, [number for number, size in moves if size is not None]):
        record.update(elem=number, color=number)

    def stack(record):
        listed = enumerate(elements[record["elem"]].get("frames", []))
        return "\n".join(f"({k}) {frame['filename']}:{frame['line']}:{frame['name']}" for k, frame in listed)

    rows = [(i, r["size"], r["timesteps"][0], r["timesteps"][-1], stack(r)) for i, r in enumerate(records)]
    return json.dumps(records, separators=(",", ":")).encode(), rows


@pytest.mark.parametrize("name", REAL)
def test_real_snapshots(name, tmp_path):
    path = shared(f"corpus/torch/{name}.pickle")
    expected = json.loads(shared("corpus/torch/expected.json").read_text())[path.name]
    shapes, rows, _ = timeline(path, tmp_path)
    answer = report_of(path)
    table = "".join("\t".join(map(str, row)) + "\0" for row in rows)
    assert expected == {
        "rows": len(rows),
        "allocations_json_sha256": hashlib.sha256(shapes).hexdigest(),
        "allocs_rows_sha256": hashlib.sha256(table.encode()).hexdigest(),
        **{key: answer["devices"][0][key] for key in ("peak_allocated", "end_allocated", "end_reserved")},
    }
    assert answer["health"]["warnings"] == []


class Allocator:
    """One device, with an expandable segment of eight pages that hold a block each."""

    def __init__(self, device, base):
        self.device, self.base = device, base
        self.pages, self.live, self.events = set(), {}, []
        self.totals = [(0, 0)]  # Allocated and reserved, before each event and after the last.

    def note(self, action, page, size, stack, time):
        self.events.append(event(action, self.base + page * PAGE, size, stack, time))
        self.totals.append((sum(size for size, _ in self.live.values()), len(self.pages) * PAGE))

    def act(self, page, size, stack, time):
        run = [page]
        while len(run) < size % 4 and run[-1] + 1 not in self.live.keys() | {8}:
            if (run[-1] + 1 in self.pages) != (page in self.pages):
                break
            run.append(run[-1] + 1)
        if page in self.live:
            self.note("free_requested", page, self.live[page][0], stack, time)
            self.note("free_completed", page, self.live.pop(page)[0], stack, time)
        elif page in self.pages and size % 3 == 0:
            self.pages -= set(run)
            self.note("segment_unmap", page, len(run) * PAGE, stack, time)
        else:
            if page not in self.pages:
                self.pages |= set(run)
                self.note("segment_map", page, len(run) * PAGE, stack, time)
            self.live[page] = (size, stack or [])
            self.note("alloc", page, size, stack, time)

    def segments(self, old):
        for first in sorted(page for page in self.pages if page - 1 not in self.pages):
            end = next(page for page in range(first, 9) if page not in self.pages)
            live = [(self.base + page * PAGE, *self.live[page]) for page in range(first, end) if page in self.live]
            yield segment(self.base + first * PAGE, (end - first) * PAGE, live, self.device, old)


STACKS = [None, [], frames("forward"), frames("naïve", "step", "main")]
STEP = st.tuples(st.integers(0, 1), st.integers(0, 7), st.integers(1, PAGE), st.sampled_from(STACKS))


@settings(max_examples=60)
@given(
    steps=st.lists(STEP, min_size=12, max_size=80),
    lost=st.integers(0, 40),
    protocol=st.integers(2, 5),
    timed=st.booleans(),
    old=st.booleans(),
    apart=st.booleans(),
)
def test_any_history_gives_its_allocator_s_figures(tmp_path_factory, steps, lost, protocol, timed, old, apart):
    folder = tmp_path_factory.mktemp("history")
    devices = [Allocator(0, BASE), Allocator(1, BASE + apart * 64 * PAGE)]
    for time, (device, page, size, stack) in enumerate(steps):
        devices[device].act(page, size, stack, time if timed else None)
    histories = [device.events[lost:] for device in devices]
    segments = [each for device in devices for each in device.segments(old)]
    path = save(folder, {"segments": segments, "device_traces": histories}, protocol)

    answer = report_of(path)
    assert answer["health"]["warnings"] == []
    present = [device for device in devices if device.pages or histories[device.device]]
    assert [device["index"] for device in answer["devices"]] == [device.device for device in present]
    for device, found in zip(present, answer["devices"]):
        history = histories[device.device]
        allocated, reserved = zip(*device.totals[-len(history) - 1:])
        assert figures(found) == [max(allocated), allocated[-1], max(reserved), reserved[-1]]
        assert timeline(path, folder, "-d", device.device)[:2] == expected_timeline(history)

        named = {entry["addr"] for entry in history if entry["action"] == "alloc"}
        older = [
            {"size": size, "frames": stack}
            for page, (size, stack) in sorted(device.live.items())
            if device.base + page * PAGE not in named
        ]
        assert timeline(path, folder, "-d", device.device, "--include-older")[:2] == expected_timeline(history, older)


def test_odd_histories_follow_the_definition(tmp_path):
    events = [
        event("alloc", BASE, 10, frames("replaced")),
        event("alloc", BASE, 20, frames("second")),
        event("free", BASE + 512, 30, frames("older")),
        event("snapshot", 0, 999),
        event("free_completed", BASE, 20),
        event("free_completed", BASE, 40, [{"filename": "??", "line": 0, "name": ""}]),
        event("an action of the future", BASE, 50),
    ]
    path = save(tmp_path, {"device_traces": [events], "segments": [], "new": {1.5, b"x", True, -(2**70)}})
    assert timeline(path, tmp_path)[:2] == expected_timeline(events)


def test_older_blocks_are_reported_and_the_timeline_says_what_it_leaves_out(tmp_path):
    live = [(BASE, 1 << 20, frames("weights")), (BASE + (1 << 20), 1 << 19, frames("bias"))]
    events = [event("free_completed", BASE + PAGE, 100, frames("drop"))]
    path = save(tmp_path, {"segments": [segment(BASE, 2 * PAGE, live)], "device_traces": [events]})
    older = ["Allocated before the history, freed at", "drop"]
    assert sites(report_of(path)["devices"][0]) == [(1 << 20, ["weights"]), (1 << 19, ["bias"]), (100, older)]
    assert "leaves out 1.50 MiB in 2 blocks older than the history" in timeline(path, tmp_path)[2]
    assert timeline(path, tmp_path, "--include-older")[2] == ""
    assert [row[1] for row in timeline(path, tmp_path, "--include-older", "--view", "reserved")[1]] == [2 * PAGE]


@pytest.mark.parametrize("old", [False, True])
def test_a_bare_list_of_segments(tmp_path, old):
    segments = [segment(BASE, PAGE, [(BASE + 1024, 700, frames("load"))], device=3, old=old)]
    segments[0]["blocks"][1]["state"] = "active_pending_free"
    path = save(tmp_path, segments)
    (device,) = report_of(path)["devices"]
    assert (device["index"], figures(device), sites(device)) == (3, [700, 700, PAGE, PAGE], [(700, ["load"])])
    shapes, rows, notes = timeline(path, tmp_path)
    assert (shapes, rows) == (b"[]", []) and "700 B in 1 block older" in notes


def test_the_timeline_takes_the_first_device_that_has_events(tmp_path):
    events = [event("alloc", BASE + PAGE, 5, frames("busy"))]
    segments = [segment(BASE, PAGE, [(BASE, 9, [])]), segment(BASE + PAGE, PAGE, [(BASE + PAGE, 5, [])], device=2)]
    path = save(tmp_path, {"segments": segments, "device_traces": [[], [], events, []]})
    assert timeline(path, tmp_path) == (*expected_timeline(events), "")
    assert timeline(path, tmp_path, "-d", 0)[0] == b"[]"
    assert "0, 2" in tool("export", "timeline", path, "-d", 1, "-o", tmp_path / "none", status=2).stderr


def test_the_report_looks_at_the_oom(tmp_path):
    events = [
        event("segment_alloc", BASE, PAGE, time=0),
        event("alloc", BASE, 9000, frames("peak"), 0),
        event("free_completed", BASE, 9000, time=100),
        event("alloc", BASE, 600, frames("held"), 200),
        event("oom", 4096, 1 << 33, frames("attention", "step"), 2_500_000),
        event("free_completed", BASE, 600, time=2_600_000),
        event("segment_free", BASE, PAGE, time=2_700_000),
    ]
    path = save(tmp_path, {"segments": [], "device_traces": [[], events]})
    answer = report_of(path)
    (failure,), (device,) = answer["failures"], answer["devices"]
    assert [failure[key] for key in ("pid", "device", "time", "size", "recovered")] == [None, 1, 2.5, 1 << 33, False]
    assert functions(failure) == ["attention", "step"]
    assert (device["at"]["kind"], device["at"]["reserved"], sites(device)) == ("oom", PAGE, [(600, ["held"])])
    text = tool("report", path).stdout
    assert "OUT OF MEMORY  the process, GPU 1" in text and "PyTorch wanted 8.00 GiB" in text


def test_the_report_shows_the_user_s_frames_or_else_the_operation(tmp_path):
    def native(name, file="??", line=0):
        return {"filename": file, "line": line, "name": name}

    inside = [native("torch::unwind::unwind()"), native("at::detail::empty_cuda()", "RegisterCUDA.cpp")]
    interpreter = [native("call", "/src/Objects/call.c", 9), native("wrap", r"C:\site-packages\torch\_ops.py", 5)]
    events = [
        event("alloc", BASE, 200, inside + interpreter + frames("train")),
        event("alloc", BASE + 512, 100, inside + [native("torch::autograd::BmmBackward0::apply()")]),
    ]
    text = tool("report", save(tmp_path, {"device_traces": [events]})).stdout
    assert "train.py:10" in text and "BmmBackward0" in text
    assert not any(name in text for name in ("unwind", "empty_cuda", "call.c", "_ops.py"))


def test_times_may_be_missing_or_run_backwards(tmp_path):
    events = [event("alloc", BASE, 1, time=50), event("free_completed", BASE, 1, time=10), event("alloc", BASE, 2)]
    assert timeline(save(tmp_path, {"device_traces": [events]}), tmp_path)[:2] == expected_timeline(events)
    untimed = save(tmp_path, {"device_traces": [events[2:]]})
    assert "time" in tool("report", untimed, "--at", "1", status=2).stderr
    assert report_of(untimed)["devices"][0]["at"]["time"] is None
    assert "(an unknown time)" in tool("report", untimed).stdout


def test_the_dump_decides_the_end_when_the_history_stops_early(tmp_path):
    events = [
        event("segment_alloc", BASE + PAGE, PAGE),
        event("alloc", BASE + PAGE, 5000),
        event("alloc", BASE, 100),
        event("free_completed", BASE, 100),
    ]
    path = save(tmp_path, {"segments": [segment(BASE, PAGE, [(BASE, 300, [])])], "device_traces": [events]})
    answer = report_of(path)
    assert figures(answer["devices"][0]) == [5100, 300, 2 * PAGE, PAGE]
    assert "does not lead to the dumped segments" in answer["health"]["warnings"][0]
    assert timeline(path, tmp_path)[:2] == expected_timeline(events)


def test_pinned_host_memory_is_no_device_s(tmp_path):
    host = {
        "host_segments": [segment(BASE, 1024, [(BASE, 1024, [])], device=-1)],
        "host_traces": [event("alloc", BASE + PAGE, 512), event("free_completed", BASE + PAGE, 512)],
    }
    answer = report_of(save(tmp_path, {"segments": [], "device_traces": [[]], **host}))
    assert answer["devices"] == []
    assert (answer["pinned"]["peak_allocated"], answer["pinned"]["end_allocated"]) == (1536, 1024)


def test_annotations_are_regions(tmp_path):
    marks = [("END", "lost", 0), ("START", "step", 1), ("START", "load", 20), ("END", "step", 40), ("END", "load", 60)]
    annotations = [{"stage": stage, "name": name, "device": 0, "time_us": EPOCH_US + at} for stage, name, at in marks]
    events = [event("alloc", BASE + 512 * size, size, time=time) for size, time in enumerate([10, 30, 50, 70], 1)]
    path = save(tmp_path, {"device_traces": [events], "external_annotations": annotations})
    lines = tool("export", "regions", path, "--top", 4, "--depth", 2).stdout.splitlines()[2:-1]
    peaks = {name: float(gibibytes) * 2**30 for name, gibibytes in map(str.split, lines)}
    assert peaks == {"step": 1, "step;load": 2, "load": 3, "root": 4}


def test_snapshots_of_several_ranks_stay_apart(tmp_path):
    for rank, size in enumerate([100, 200]):
        save(tmp_path, [segment(BASE, PAGE, [(BASE, size, [])])], name=f"rank {rank}.pickle")
    devices = report_of(tmp_path)["devices"]
    assert [(device["index"], device["end_allocated"]) for device in devices] == [(0, 100), (1, 200)]
