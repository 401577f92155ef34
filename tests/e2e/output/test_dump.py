"""`dump` on traces that trace_writer.py makes: the reader and the ledger."""

import json
import random
import subprocess

import pytest
import trace_writer as tw
from harness import TOOL, columns, dump, executable, run, tool
from trace_writer import Process, finish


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
        "captured": False, "in_graph": False,
        "imported": False, "pooled": False, "estimated": False, "registered": False,
        "array": False, "handle": None, "pool": None, "context": None, "region": [], "label": None,
        "role": None, "module": None, "operator": None, "requested": None, "overhead": None,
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


@pytest.mark.parametrize("per_block", [1, 10, 100, 1000])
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
