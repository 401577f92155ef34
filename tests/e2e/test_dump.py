"""`dump` on traces that trace_writer.py makes: the reader, the ledger and the shared options."""

import json
import random
import resource
import subprocess

import pytest

import trace_writer as tw
from harness import TOOL, executable, run, tool
from trace_writer import Process


def dump(*arguments):
    return [json.loads(line) for line in tool("dump", "--json", *arguments).stdout.splitlines()]


def columns(events, *keys):
    return [event[keys[0]] if len(keys) == 1 else tuple(event[key] for key in keys) for event in events]


def finish(folder, *processes, **layout):
    for process in processes:
        process.end()
        process.write(folder, **layout)
    return folder


def test_every_key(tmp_path):
    process = Process(pid=7, host="a b\\c")
    gpu, stack = process.device(3), process.stack([0x1234])
    process.allocate(
        0xFFFF_0000_0000_1000, 64, outer="cudaMalloc", device=gpu, stack=stack, thread=8, stream=2, flags=tw.ASYNC,
        time=3_500_000_001, duration=250,
    )
    process.end()
    process.write(tmp_path / "trace")

    result = tool("dump", tmp_path / "trace", "--json")
    assert result.stderr == ""
    assert json.loads(result.stdout) == {
        "event": "allocate", "host": "a b\\c", "pid": 7, "tid": 8, "time": 2.500000001, "duration": 250e-9,
        "device_time": None, "device_duration": None,
        "api": "cudaMalloc", "hooked": "cuMemAlloc_v2", "device": 3, "stream": "0x2", "status": 0, "nested": False,
        "async": True, "address": "0xffff000000001000", "size": 64, "memory": "device", "source": None,
        "captured": False, "imported": False, "pooled": False, "estimated": False, "registered": False,
        "array": False, "handle": None, "pool": None, "context": None, "region": [], "label": None,
        "destination": None, "direction": None, "source_type": None, "destination_type": None,
        "stack": [{"function": "0x1234", "file": None, "line": None, "module": None}],
    }


def test_text_shows_names_and_never_obeys_them(tmp_path):
    process = Process(pid=7)
    process.allocate(0x1000, 64, api="evil\x1b[2J\n", device=process.device(0), stack=process.stack([0x10]), status=2)
    assert tool("dump", finish(tmp_path, process)).stdout.splitlines() == [
        "0.000001 node:7:7 evil\\x1b[2J\\x0a: allocate 64 B device 0x1000, GPU 0, FAILED with status 2",
        "    0x10",
    ]


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"per_block": 1},
        {"per_block": 7, "per_segment": 3},
        {"pending": 0},
        {"per_block": 5, "pending": 40, "slots": 64},
        {"per_block": 5, "pending": 20, "overlap": 15, "slots": 64},
        {"pending": "all"},
    ],
    ids=str,
)
def test_layout_does_not_change_the_events(tmp_path, layout):
    generator, process, expected = random.Random(1), Process(), []
    for _ in range(100):
        frames = [generator.getrandbits(64) for _ in range(generator.randrange(40))]
        address, size = generator.getrandbits(64), generator.getrandbits(40)
        process.allocate(address, size, stack=process.stack(frames, id=generator.getrandbits(63)))
        expected.append((hex(address), size, [hex(frame) for frame in frames]))
    process.end()
    process.write(tmp_path, **{**layout, **({"pending": len(process.records)} if "all" in layout.values() else {})})

    assert tool("dump", tmp_path).stderr == ""
    events = dump(tmp_path)
    assert [(event["address"], event["size"], columns(event["stack"], "function")) for event in events] == expected


def test_unpublished_slots_are_skipped(tmp_path):
    process = Process()
    for size in (1, 2, 3):
        process.allocate(size * 0x1000, size)
    process.write(tmp_path, pending=3, holes=[len(process.records) - 2])
    assert columns(dump(tmp_path), "size") == [1, 3]


def test_unknown_records_and_fields_are_skipped_and_missing_ones_are_zero(tmp_path):
    schema = {"weather": "size sky:text winds:list", **tw.SCHEMA, "allocate": "colour size address memory note:text"}
    process = Process(schema=schema, season="winter")
    process.record("weather", size=5, sky="clear", winds=[3, 1])
    process.allocate(0x1000, 64, colour=9, note="hello")
    finish(tmp_path, process)

    assert columns(dump(tmp_path), "size", "address", "tid", "api") == [(64, "0x1000", 0, None)]
    assert dump(tmp_path, "--raw")[0] == {
        "record": "weather", "host": "node", "pid": 100, "size": 5, "sky": "clear", "winds": [3, 1],
    }


def test_raw_shows_every_record(tmp_path):
    process = Process()
    process.device(-1)
    process.free(0x1000, status=-3)
    finish(tmp_path, process, pending=2)
    records = dump(tmp_path, "--raw")
    assert columns(records, "record") == ["device", "name", "free", "outcome", "end"]
    assert (records[0]["ordinal"], records[3]["status"]) == (-1, -3)
    assert tool("dump", tmp_path, "--raw").stdout.splitlines()[1] == 'node:100 name id=2 text="cuMemFree_v2"'


@pytest.mark.parametrize("per_block", [1, 10, 1000])
def test_an_outcome_finds_its_free_at_any_distance(tmp_path, per_block):
    process, expected = Process(), []
    for distance in [*range(70), 300]:
        process.allocate(0x1000, 64 + distance)
        time = process.free(0x1000, thread=1)
        for other in range(distance):
            process.free(0x2000, thread=2 + other, time=time)
        process.record("outcome", thread=1, time=time, status=700, duration=5000)
        process.free(0x1000, thread=1)
        expected += [(700, 5e-6, 64 + distance), (0, 0, 64 + distance)]

    events = dump(finish(tmp_path, process, per_block=per_block))
    assert columns([event for event in events if event["tid"] == 1], "status", "duration", "size") == expected
    assert not any(event["status"] for event in events if event["tid"] != 1)


def test_a_free_matches_only_what_counts_in_its_own_process(tmp_path):
    first, second = Process(pid=1), Process(pid=2)
    first.allocate(0x1000, 4096, flags=tw.NESTED)
    first.allocate(0x1000, 100, memory=tw.MANAGED, device=first.device(1))
    first.allocate(0x2000, 200, status=2)
    first.free(0x1000, flags=tw.NESTED)
    for address in (0x1000, 0x1000, 0x2000):
        first.free(address)
    second.free(0x1000, time=10**9 + 2500)

    frees = [event for event in dump(finish(tmp_path, first, second)) if event["event"] == "free"]
    assert columns([event for event in frees if not event["nested"]], "pid", "size", "memory", "device") == [
        (2, None, None, None), (1, 100, "managed", 1), (1, None, None, None), (1, None, None, None),
    ]


def test_copies_are_classified_by_live_allocations_and_then_by_the_call(tmp_path):
    process = Process()
    process.allocate(0x10000, 0x1000)
    process.allocate(0x20000, 0x1000, memory=tw.PINNED)
    process.allocate(0x30000, 0x1000, memory=tw.MANAGED)
    process.copy(0x20FFF, 0x10800, 1, sides=tw.DEVICE_TO_HOST)
    process.copy(0x30001, 0x21000, 1)
    process.copy(0x10000, 0x30000, 1)
    process.copy(0x90000, 0x80000, 1, sides=tw.HOST_TO_DEVICE)
    process.free(0x20000)
    process.copy(0x20001, 0x90000, 1)

    copies = [event for event in dump(finish(tmp_path, process)) if event["event"] == "copy"]
    assert columns(copies, "direction", "source_type", "destination_type") == [
        ("HtoD", "pinned", "device"),
        ("DtoH", "managed", "pageable"),
        ("DtoD", "device", "managed"),
        ("HtoD", "pageable", "device"),
        ("HtoH", "pageable", "pageable"),
    ]


def test_processes_merge_by_instant_and_keep_their_own_order(tmp_path):
    first, second = Process(pid=1, monotonic=0), Process(pid=2, monotonic=0)
    first.allocate(1, 1, time=10, duration=40)
    first.free(2, time=20)
    first.free(3, time=70, duration=5000)
    second.free(4, time=30)
    second.free(5, time=60)
    second.free(6, time=80)
    assert columns(dump(finish(tmp_path, first, second)), "address") == ["0x4", "0x1", "0x2", "0x5", "0x3", "0x6"]


def test_hosts_are_aligned_by_their_wall_clocks(tmp_path):
    early = Process(host="b", monotonic=900 * 10**9, realtime=50 * 10**9)
    late = Process(host="a", monotonic=10**9, realtime=52 * 10**9)
    early.free(1, time=901 * 10**9)
    early.free(1, time=904 * 10**9)
    late.free(1, time=2 * 10**9)
    assert columns(dump(finish(tmp_path, early, late)), "host", "time") == [("b", 1), ("a", 3), ("b", 4)]


def on_devices(folder, *descriptions):
    """A process for each description of a GPU, whose pids and ranks count from 0."""
    for number, description in enumerate(descriptions):
        process = Process(pid=number, rank=number, host=description.pop("host", "node"))
        process.allocate(0x1000, 1, device=process.device(**description))
        finish(folder, process)
    return folder


@pytest.mark.parametrize(
    "descriptions, indexes",
    [
        ([dict(ordinal=5, uuid="x", pci="1"), dict(ordinal=2, uuid="y", pci="2")], [5, 2]),
        ([dict(uuid="x", pci="2"), dict(uuid="y", pci="1"), dict(uuid="x", pci="2")], [1, 0, 1]),
        ([dict(ordinal=4, uuid="x"), dict(ordinal=6, uuid="x")], [0, 0]),
        ([dict(ordinal=-1, pci="1"), dict(ordinal=3, uuid="x", pci="1"), dict(ordinal=-1, pci="0")], [3, 3, 4]),
        ([dict(ordinal=0, uuid="x", pci="1"), dict(ordinal=1, uuid="y", pci="1")], [0, 1]),
        ([dict(ordinal=1), dict(ordinal=0), dict(ordinal=1)], [1, 0, 1]),
        ([dict(host="node10", uuid="x"), dict(host="node9", uuid="x")], [1, 0]),
    ],
    ids=["agreed", "masked", "disputed", "nested only", "partitioned", "ordinals only", "two hosts"],
)
def test_device_indexes(tmp_path, descriptions, indexes):
    assert dict(columns(dump(on_devices(tmp_path, *descriptions)), "pid", "device")) == dict(enumerate(indexes))


@pytest.mark.parametrize(
    "options, pids",
    [
        (["-d", "2"], [2]), (["-d1"], [1]), (["--device=b:1"], [2]), (["-d", "a:0"], [0]), (["-d", "GPU-Y"], [1]),
        (["--pid", "1"], [1]), (["--rank", "2"], [2]), (["--memory", "pinned,host"], []),
        (["--view", "reserved"], [0, 1, 2]),
    ],
    ids=str,
)
def test_selection(tmp_path, options, pids):
    on_devices(tmp_path, dict(host="a", uuid="x"), dict(host="b", uuid="y"), dict(host="b", uuid="z", ordinal=1))
    assert columns(dump(tmp_path, *options), "pid") == pids


def test_only_the_latest_run_of_a_folder_is_read(tmp_path):
    old, long, short = (Process(pid, run=f"r{pid}", monotonic=pid * 10**9) for pid in (1, 2, 3))
    for process in (old, long, short):
        process.allocate(0x1000, 1)
    long.free(0x1000, time=4 * 10**9)
    finish(tmp_path / "both", old, long, short)
    assert columns(dump(tmp_path / "both"), "pid") == [2, 3, 2]
    assert "note: " in (said := tool("dump", tmp_path / "both").stderr) and "1 earlier run" in said

    old.write(tmp_path / "old")
    short.write(tmp_path / "new")
    assert columns(dump(tmp_path / "old", tmp_path / "new"), "pid") == [1, 3]
    said = tool("dump", tmp_path / "new", tmp_path / "old").stderr
    assert f"{tmp_path}/old and {tmp_path}/new are separate runs" in said
    long.write(tmp_path / "long")
    assert "separate runs" not in tool("dump", tmp_path / "long", tmp_path / "new").stderr


def test_files_count_once_and_others_are_ignored(tmp_path):
    process = Process()
    process.allocate(0x1000, 1)
    process.end()
    (segment,) = process.write(tmp_path)
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / ".half-made.ring").write_text("gpumemtrace trace\n")
    (tmp_path / "timeline").mkdir()
    result = tool("dump", tmp_path, segment, "--json")
    assert (len(result.stdout.splitlines()), result.stderr) == (1, "")

    (tmp_path / "renamed").write_bytes(segment.read_bytes())
    result = tool("dump", tmp_path, "--json")
    assert len(result.stdout.splitlines()) == 1 and "is a copy of" in result.stderr


def test_an_address_belongs_to_the_module_loaded_at_the_time(tmp_path):
    process = Process()
    for path in ("/missing/first.so", "/missing/second.so"):
        process.module(path, 0x7000, 0x8000, bias=0x7000)
        process.allocate(0x1000, 1, stack=process.stack([0x7100]))
    frames = [event["stack"][0] for event in dump(finish(tmp_path, process))]
    assert columns(frames, "module") == ["/missing/first.so", "/missing/second.so"]


def test_a_static_runtime_is_named_from_the_stack(tmp_path):
    names = ["runtime_internal", "cudaMalloc", "cudaMallocLogged", "cudaHelper"]
    (tmp_path / "app.c").write_text("".join(f"int {name}(void) {{ return 0; }}\n" for name in [*names, "main"]))
    run([executable("cc"), "app.c", "-o", "app", "-Wl,--build-id=0x0123456789abcdef"], cwd=tmp_path)
    symbols = [line.split() for line in run([executable("nm"), tmp_path / "app"]).stdout.splitlines()]
    inside = {words[2]: int(words[0], 16) + 2 for words in symbols if len(words) == 3}

    process = Process()
    process.module(tmp_path / "app", 0, 2**32, build_id="0123456789abcdef")
    through_runtime = process.stack([inside[name] for name in names[:3]])
    process.allocate(0x1000, 1, stack=through_runtime)
    process.allocate(0x2000, 1, stack=process.stack([inside["cudaHelper"]]))
    process.allocate(0x3000, 1, stack=through_runtime, api="hipMalloc")
    assert columns(dump(finish(tmp_path / "trace", process)), "api") == ["cudaMalloc", "cuMemAlloc_v2", "hipMalloc"]


def test_more_ranks_than_open_files(tmp_path):
    for rank in range(1024):
        process = Process(pid=rank, rank=rank, monotonic=0)
        process.allocate(0x1000, rank + 1, time=1024 - rank)
        process.free(0x1000, time=2000 + rank)
        finish(tmp_path, process)
    result = subprocess.run(
        [TOOL, "dump", "--json", tmp_path], capture_output=True, check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
    )
    sizes = [json.loads(line)["size"] for line in result.stdout.splitlines()]
    assert sizes == [*range(1024, 0, -1), *range(1, 1025)]


def test_a_trace_that_grows_is_read_as_it_was_when_opened(tmp_path):
    process = Process()
    for number in range(20000):
        process.allocate(number << 12, 1)
    (segment, _) = process.write(tmp_path / "trace", pending=10)
    before = segment.stat().st_size
    process.free(0)
    process.end()
    (grown,) = process.write(tmp_path / "later", per_block=len(process.records) - 13)

    # The pipe fills long before the last event, so the file grows in the middle of the replay.
    with subprocess.Popen([TOOL, "dump", tmp_path / "trace"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as reader:
        lines = [reader.stdout.readline()]
        with segment.open("ab") as file:
            file.write(grown.read_bytes()[grown.read_bytes().rindex(b"GBLK") - 8:])
        lines += reader.stdout.readlines()
    assert (len(lines), reader.returncode) == (20000, 0)
    assert segment.stat().st_size > before and len(dump(tmp_path / "trace")) == 20001
