"""`pack`: nothing is lost, no binary is needed, and a flawed file never passes for a whole one."""

import json
import random
import re
import shutil

import pack_file
import pytest
from formats import NEEDS, SEEDS
from harness import SOURCE, program, report_of, tool, trace

EVENTS = 60_000
COMMANDS = [command for command, needs in NEEDS.items() if needs != "records"]
INPUTS = [
    "native/segment",
    "torch/snapshot",
    "torch/two-devices-protocol-5",
    "kokkos/regions.txt",
    "legion/recent.txt",
    "rocprof/mixed.txt",
    "rocprof_database/results.db",
    "austin/full.txt",
    "pack/native",
]


def outputs(folder):
    """What each command prints and writes for the trace called `input` in `folder`."""
    found = {}
    for place, command in enumerate(COMMANDS):
        target = folder / f"output-{place}"
        target.mkdir()
        writes = command.split()[0] in ("export", "html") and command != "export regions"
        output = ["-o", f"{target.name}/result"] if writes else []
        result = tool(*command.split(), "input", *output, cwd=folder, status=None)
        files = {path.name: path.read_bytes() for path in target.rglob("*") if path.is_file()}
        found[command] = result.returncode, result.stdout, result.stderr, files
    return found


def pack_beside(folder):
    """Pack `folder`/input to the same name in another folder, since some outputs show the name."""
    other = folder / "elsewhere"
    other.mkdir()
    tool("pack", "input", "-o", other / "input", cwd=folder)
    return other


def assert_same(original, packed):
    assert any(status == 0 for status, *_ in original.values())
    for command in COMMANDS:
        assert packed[command] == original[command], command


@pytest.mark.parametrize("name", INPUTS)
def test_every_format_gives_the_same_outputs(tmp_path, name):
    shutil.copy(SEEDS / name, tmp_path / "input")
    assert_same(outputs(tmp_path), outputs(pack_beside(tmp_path)))


@pytest.mark.parametrize("name", ["demo", "cuda_door_linked"])
def test_the_outputs_are_the_same_once_the_binary_is_gone(tmp_path, name):
    binary = shutil.copy(program(name), tmp_path / "app")
    trace([binary], tmp_path, gpus=2, memory=64 << 20, status=None).folder.rename(tmp_path / "input")
    original, other = outputs(tmp_path), pack_beside(tmp_path)
    assert re.search(r"\w+ +\S*/(demo|tests)/\S*:\d+", original["dump"][1])

    binary.unlink()
    shutil.rmtree(tmp_path / "input")
    assert_same(original, outputs(other))


def test_a_file_packed_by_the_first_version_still_reads():
    assert tool("dump", SEEDS / "pack/native").stdout == tool("dump", SEEDS / "native/segment").stdout != ""


def header(name):
    return re.sub(r"//.*|/\*(?s:.*?)\*/", "", (SOURCE / "analyzer/model" / name).read_text())


MODEL = header("event.h") + header("trace.h")
TABLES = (SOURCE / "analyzer/trace/pack/fields.c").read_text()


@pytest.mark.parametrize(
    "enumeration", ["event_kind", "event_flag", "layer", "memory_kind", "measure", "capability", "usage_reason"]
)
def test_every_constant_of_the_model_is_packed(enumeration):
    body = re.search(rf"enum {enumeration} {{(.*?)}};", MODEL, re.DOTALL)[1]
    constants = {name for name in re.findall(r"\b[A-Z_]{4,}\b", body) if not name.endswith("_COUNT")}
    assert constants and constants <= set(re.findall(r"\w+", TABLES))


def test_every_stored_name_is_specified():
    stored = re.findall(r'[{(, ]"(\w+)"[,}]|FIELD\(\w+, ([\w.]+), PACK', TABLES)
    page = re.findall(r"`([\w.]+)`", (SOURCE / "docs/pack.md").read_text())
    assert len(stored) > 100 and {"".join(groups) for groups in stored} <= set(page)


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workload")
    traced = trace([program("workload_gpu"), "--events", EVENTS, "--threads", 2], folder)
    tool("pack", traced.folder, "-o", folder / "packed")
    return traced, (folder / "packed").read_bytes()


def read(tmp_path, data, *command, status=0):
    (tmp_path / "input").write_bytes(data)
    return tool(*command, "input", cwd=tmp_path, status=status)


def flip(data, place, bit):
    changed = bytearray(data)
    changed[place] ^= 1 << bit
    return changed


def test_many_blocks_read_back(tmp_path, workload):
    traced, data = workload
    report = json.loads(read(tmp_path, data, "report", "--json", "--top", 1000).stdout)
    assert report == traced.report("--top", 1000)
    assert report["health"]["events"] == EVENTS


@pytest.mark.parametrize("flaw", ["cut inside", "cut between", "overwritten", "block lost"])
def test_a_flaw_among_the_events_leaves_those_before_it(tmp_path, workload, flaw):
    data = workload[1]
    _, second, third, *_ = (offset for offset, content in pack_file.split(data) if content[1:8] == b"events\0")
    middle = (second + third) // 2
    flawed = {
        "cut inside": data[:middle],
        "cut between": data[:second],
        "overwritten": data[:middle] + b"x" * 32 + data[middle + 32:],
        "block lost": data[:second] + data[third:],
    }[flaw]
    health = json.loads(read(tmp_path, flawed, "report", "--json").stdout)["health"]
    assert 16_000 < health["events"] <= 16_384
    assert any(f"at byte {second}; only the events before" in warning for warning in health["warnings"])
    assert "some LOST" in read(tmp_path, flawed, "report").stdout

    tool("pack", "input", "-o", "again", cwd=tmp_path)
    assert report_of(tmp_path / "again")["health"] == health


def test_no_cut_or_flipped_bit_changes_the_answer_in_silence(tmp_path):
    data = (SEEDS / "pack/native").read_bytes()
    whole = read(tmp_path, data, "dump").stdout
    chooser = random.Random(1)
    for place in chooser.sample(range(len(data)), 60):
        flipped = flip(data, place, chooser.randrange(8))
        for flawed in (data[:place], flipped):
            result = read(tmp_path, flawed, "dump", status=None)
            if result.returncode:
                assert result.returncode == 2 and re.fullmatch(r"gpumemtrace: input: .*\n", result.stderr)
            elif "only the events before" in result.stderr:
                assert whole.startswith(result.stdout)
            else:
                assert flawed is flipped and result.stdout == whole


HEAD = [
    ("processes", [{"host": "node", "command": "app", "pid": 7, "rank": -1, "finished": 1}]),
    ("devices", [{"index": 3}]),
    ("frames", [{"function": "inner", "file": "a.c", "line": 5}, {"function": "outer"}]),
    ("locations", [{"frames": 2}]),
    ("calls", [{"location": 0}]),
    ("stacks", [{"depth": 1}]),
    ("trace", [{"format": "by hand", "capabilities": "addresses,stacks"}]),
]
ALLOCATION = {"kind": "allocate", "memory": "device", "address": 4096, "size": 100, "stack": 1}


def with_events(*events):
    return pack_file.build(*HEAD, ("events", [ALLOCATION, *events]))


def test_a_file_written_from_the_specification_reads(tmp_path):
    result = read(tmp_path, with_events({**ALLOCATION, "address": 8192, "size": 2**40}), "report", "--json")
    (device,) = json.loads(result.stdout)["devices"]
    assert (device["index"], device["peak_allocated"], result.stderr) == (3, 2**40 + 100, "")
    frames = [(frame["function"], frame["line"]) for frame in device["sites"][0]["stack"]]
    assert frames == [("inner", 5), ("outer", None)]


def test_the_number_that_a_process_gave_its_gpu_survives(tmp_path):
    """`diff` pairs GPUs by that number: here the two runs swapped them, so nothing differs."""
    processes = ("processes", [{"host": "node", "pid": 7, "rank": 0}])
    for name, device in [("old", 0), ("input", 1)]:
        devices = ("devices", [{"index": 0}, {"index": 1, "host_index": 1}])
        ordinals = ("ordinals", [{"device": device, "ordinal": 57}])
        events = ("events", [{**ALLOCATION, "device": device}])
        (tmp_path / name).write_bytes(pack_file.build(processes, devices, ordinals, *HEAD[2:], events))
    assert "no site differs" in tool("diff", "../old", "input", cwd=pack_beside(tmp_path)).stderr


@pytest.mark.parametrize(
    ("change", "level", "peak"),
    [
        ({"novel": 1}, "note", 200),
        ({"flags": "async,novel"}, "warning", 200),
        ({"kind": "novel"}, "warning", 100),
        ({"memory": "novel"}, "warning", 100),
    ],
)
def test_what_a_newer_version_added_is_named(tmp_path, change, level, peak):
    data = with_events({**ALLOCATION, "address": 8192, **change})
    assert json.loads(read(tmp_path, data, "report", "--json").stdout)["devices"][0]["peak_allocated"] == peak
    assert re.fullmatch(f"gpumemtrace: {level}: input: a newer .*'novel'.*\n", read(tmp_path, data, "dump").stderr)


BAD = {
    "not of version 1": with_events().replace(b"pack 1", b"pack 2"),
    "before its first event": with_events()[:100],
    "describes no trace": pack_file.build(),
    "a stack that the file lacks": with_events({**ALLOCATION, "stack": 2}),
    "a GPU or": with_events({**ALLOCATION, "device": 1}),
    "names a process": with_events({**ALLOCATION, "process": 1}),
    "too large for its column": with_events({**ALLOCATION, "process": 2**32}),
    "after the end of its process": with_events({"kind": "end"}, ALLOCATION),
    "too many frames": pack_file.build(("locations", [{"frames": 1}])),
    "more calls than": pack_file.build(("stacks", [{"depth": 1}])),
    "names a location": pack_file.build(("calls", [{"location": 0}])),
    "comes too late": pack_file.build(*HEAD, HEAD[0]),
    "expands beyond the limit": pack_file.build(("processes", [{}] * 60_000)),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_file_that_breaks_the_rules_gets_one_line(tmp_path, cause):
    assert re.fullmatch(f"gpumemtrace: input: .*{cause}.*\n", read(tmp_path, BAD[cause], "report", status=2).stderr)


def test_what_compresses_beyond_the_limit_is_still_read(tmp_path):
    (tmp_path / "input").write_text("# mode: wall\n" + "P1;T1;a:f:1 5\n" * 20_000 + f"P1;T1;a:{'g' * 2_000_000}:1 5\n")
    other = pack_beside(tmp_path)
    original, packed = (tool("export", "speedscope", "input", cwd=folder) for folder in (tmp_path, other))
    assert (packed.stdout, packed.stderr) == (original.stdout, "")


def test_standard_output_and_refusals(tmp_path):
    folder = tmp_path / "trace"
    folder.mkdir()
    segment = shutil.copy(SEEDS / "native/segment", folder / "segment")
    tool("pack", folder, "-o", tmp_path / "packed")
    data = (tmp_path / "packed").read_bytes()
    assert tool("pack", folder, "-o", "-", text=False).stdout == data
    assert "the rest is left out" in read(tmp_path, data + data, "dump").stderr
    assert "read alone" in tool("report", tmp_path / "packed", SEEDS / "pack/native", status=2).stderr

    assert "-o FILE" in tool("pack", folder, status=2).stderr
    assert "No space left" in tool("pack", folder, "-o", "/dev/full", status=2).stderr
    for source, target in [(folder, folder / "packed"), (folder, segment), (segment, segment)]:
        assert "must go outside" in tool("pack", source, "-o", target, status=2).stderr
    assert "will not write over" in tool("pack", SEEDS / "native/segment", "-o", segment, status=2).stderr
    assert [path.read_bytes() for path in folder.iterdir()] == [(SEEDS / "native/segment").read_bytes()]
