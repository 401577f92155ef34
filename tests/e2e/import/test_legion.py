"""Reading Legion Prof logs."""

import gzip
import json
import struct
from collections import Counter

import pytest
from harness import dump, functions, report_of, shared, tool

MAGIC = b"FileType: BinaryLegionProf v: 1.0\n"
NONE = 2**64 - 1
SYSTEM, FRAMEBUFFER, SECOND, ZERO_COPY, DYNAMIC = (0x1E00000000000000 + index for index in range(5))
GPU, SECOND_GPU = 0x1D00000000000001, 0x1D00000000000002
EVENT = 0x8000000000100001
HOSTILE = 'solve "A"\\ <é>\x1b[2J'

# Each record with the tag and the format that release 25.06 gives it in an ASCII log.
RUN = [
    ("Machine Desc %d %d %d %s %d %d", "MachineDesc",
     dict(node_id=0, num_nodes=1, version=1008, hostname="gpu7", host_id=5, process_id=321)),
    *[("Prof Inst Timeline %x %x %x %d %d %d %d %d", "InstTimelineInfo",
       dict(inst_uid=EVENT + uid, inst_id=1, mem_id=memory, size=size, op_id=op, create=1, ready=ready, destroy=end))
      for uid, (memory, size, op, ready, end) in enumerate([
          (FRAMEBUFFER, 200, 8, 2000, 3000), (FRAMEBUFFER, 100, 7, 1000, 2000), (FRAMEBUFFER, 7, 8, 500, 500),
          (SECOND, 30, 8, 1000, 3000), (DYNAMIC, 4, 8, 1000, 3000), (ZERO_COPY, 50, 9, 1000, 3000)])],
    ("Prof Copy Info %d %d %d %d %d %d %x %x %x %d", "CopyInfo",
     dict(op_id=8, size=50, create=1, ready=2, start=2100, stop=2400, creator=0, critical=0, fevent=EVENT,
          collective=0)),
    *[("Prof Copy Inst Info %x %x %d %d %x %x %x %d %d", "CopyInstInfo",
       dict(src=source, dst=FRAMEBUFFER, src_fid=1, dst_fid=1, src_inst=1, dst_inst=2, fevent=EVENT, num_hops=1,
            indirect=indirect))
      for source, indirect in [(SYSTEM, 1), (ZERO_COPY, 0), (ZERO_COPY, 0)]],
    *[("Prof Mem Desc %x %d %d", "MemDesc", dict(mem_id=memory, kind=kind, capacity=1000))
      for memory, kind in [(DYNAMIC, 14), (ZERO_COPY, 5), (SECOND, 6), (FRAMEBUFFER, 6), (FRAMEBUFFER, 6)]],
    *[("Prof Mem Proc Affinity Desc %x %x %d %d", "ProcMDesc",
       dict(proc_id=processor, mem_id=memory, bandwidth=bandwidth, latency=1))
      for processor, memory, bandwidth in [
          (GPU, FRAMEBUFFER, 9), (GPU, SECOND, 1), (SECOND_GPU, SECOND, 9), (SECOND_GPU, DYNAMIC, 9)]],
    *[("Prof Operation %d %d %d %d", "OperationInstance", dict(op_id=op, parent_id=parent, kind=kind, provenance=0))
      for op, parent, kind in [(2, NONE, 30), (7, 2, 0), (8, 2, 30)]],
    ("Prof Op Desc %d %s", "OpDesc", dict(kind=0, name="Post-Task Mapping")),
    *[("Prof Multi %d %d", "MultiTask", dict(op_id=op, task_id=task)) for op, task in [(2, 1), (3, 5)]],
    ("Prof Slice Owner %d %d", "SliceOwner", dict(parent_id=3, op_id=8)),
    *[("Prof Task Kind %d %s %d", "TaskKind", dict(task_id=task, name=name, overwrite=overwrite))
      for task, name, overwrite in [(1, "unnamed_task_1", 0), (1, "top level", 1), (5, HOSTILE, 1), (5, "late", 0)]],
]


def ascii_log(lines, node=0):
    return "".join(f"[{node} - 7f49110ac6c0]    0.01 {{2}}{{legion_prof}}: {line}\n" for line in lines).encode()


def as_ascii(records):
    return ascii_log(layout % tuple(fields.values()) for layout, _, fields in records)


def as_binary(records):
    """The ids and widths are not Legion's, and fields come last first: a reader must go by the preamble."""
    ids, preamble, data = {}, MAGIC, b""
    for _, name, fields in records:
        members = list(fields.items())[::-1]
        if name not in ids:
            ids[name] = 900 - len(ids)
            types = [f"{key}:{'string:-1' if isinstance(value, str) else 'new type:8'}" for key, value in members]
            preamble += f"{name} {{id:{ids[name]}, {', '.join(types)}}}\n".encode()
        data += struct.pack("<I", ids[name])
        for _, value in members:
            data += value.encode() + b"\0" if isinstance(value, str) else struct.pack("<Q", value)
    return preamble + b"\n" + data


def save(tmp_path, content, name="prof 0"):
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


def raw(path):
    return [{key: value for key, value in line.items() if key not in ("host", "pid")} for line in dump(path, "--raw")]


@pytest.fixture(
    params=[as_ascii, as_binary, lambda run: gzip.compress(as_ascii(run)), lambda run: gzip.compress(as_binary(run)),
            lambda run: b"\xef\xbb\xbf" + as_ascii(run).replace(b"\n", b" \r\n\r\n").rstrip()],
    ids=["ascii", "binary", "ascii.gz", "binary.gz", "windows"],
)
def log(request, tmp_path):
    return save(tmp_path, request.param(RUN))


def test_every_record_and_field_is_dumped(log):
    assert raw(log) == [{"record": name, **fields} for _, name, fields in RUN]
    assert "\x1b" not in tool("dump", "--raw", log).stdout


def test_instances_are_allocations_named_by_their_operation(log):
    result = report_of(log)
    assert [(process["host"], process["pid"], process["rank"]) for process in result["processes"]] == [("gpu7", 321, 0)]
    totals = [*result["devices"], result["pinned"]]
    assert [(total["allocations"], total["peak_allocated"], total["end_allocated"]) for total in totals] == [
        (3, 200, 0), (2, 34, 0), (1, 50, 0)]
    assert [functions(site) for site in result["devices"][0]["sites"]] == [[HOSTILE, "top level"]]
    assert result["health"]["warnings"] == []
    lines = tool("export", "regions", log, "--memory", "all").stdout.splitlines()
    assert [line.rsplit(" ", 1)[0] for line in lines[2:-1]] == [
        HOSTILE.replace("\x1b", r"\x1b"), "Post-Task Mapping", "unknown operation"]


def test_copies(log):
    assert tool("export", "memcopy", log).stdout.splitlines()[1:] == [
        '2100,2400,321,0,"Copy","HtoD","pinned","device",50,"1"']
    assert "\n1 copy moved 50 B\n" in tool("report", log, "--details").stdout


@pytest.mark.parametrize("shift", [0, 1], ids=["2017", "2021"])
def test_older_logs(tmp_path, shift):
    lines = [
        f"Prof Mem Desc {FRAMEBUFFER:x} {5 + shift} 999", f"Prof Mem Desc {SYSTEM:x} {1 + shift} 999",
        "Prof Task Variant 4 11 stencil<2>", f"Prof Task Info 3 11 {GPU:x} 1 2 3 4",
        "Prof Inst Timeline 3 60 1500 2500", "Prof Inst Create 3 60 1000", f"Prof Inst Usage 3 60 {FRAMEBUFFER:x} 64",
        "Prof Inst Create 5 60 3001", f"Prof Inst Usage 5 60 {SYSTEM:x} 8", "Prof Inst Create 6 61 1",
        f"Prof Copy Info 3 {FRAMEBUFFER:x} {SYSTEM:x} 64 1 2 2000 2100",
    ]
    path = save(tmp_path, ascii_log(lines))
    assert [(e["event"], e["time"], e["size"], e["memory"] or e["direction"], *functions(e))
            for e in dump(path, "--memory", "all")] == [
        ("allocate", 1.5e-6, 64, "device", "stencil<2>"), ("copy", 2e-6, 64, "DtoH", "stencil<2>"),
        ("free", 2.5e-6, 64, "device", "stencil<2>"), ("allocate", 3.001e-6, 8, "host", "unknown operation")]
    assert "left out 1 instance with no record of a size" in report_of(path)["health"]["warnings"][0]


@pytest.mark.parametrize(
    "line, fields",
    [
        (f"Prof Copy Info 1 {SYSTEM:x} {SYSTEM:x} 64 3 4 5 6 {EVENT:x} 2", dict(src=SYSTEM, size=64, num_requests=2)),
        (f"Prof Copy Info 1 64 3 4 5 6 7 8 {EVENT:x}", dict(size=64, num_hops=7, fevent=EVENT)),
        (f"Prof Copy Info 1 64 3 4 5 6 8 {EVENT:x}", dict(size=64, request_type=8, fevent=EVENT)),
        (f"Prof Copy Info 1 64 3 4 5 6 {EVENT:x}", dict(size=64, stop=6, fevent=EVENT)),
        (f"Prof Copy Info 1 64 3 4 5 6 0 {EVENT:x} 0", dict(size=64, creator=0, fevent=EVENT)),
        ("Prof Inst Timeline 1 a 3 4 5", dict(inst_id=10, ready=4, destroy=5)),
        ("Prof Operation 4 2 30 main.cc:12", dict(parent_id=2, provenance="main.cc:12")),
        ("Prof Operation 4 2 30 ", dict(kind=30, provenance="")),
        ("Prof Meta Desc 1 Post-Task Execution", dict(name="Post-Task Execution")),
        ("Prof Meta Desc 1 0 1 Scheduler", dict(ordered_vc=1, name="Scheduler")),
        (f"Prof Mapper Name 0 {GPU:x}default", dict(mapper_proc=GPU, name="default")),
        ("Index Space Rect Desc 9 1 -4 4", dict(record="IndexSpaceRectDesc", rem=[-4, 4])),
        ("Prof Inst Timeline 1 a 3 4 \x1b[1;31m5\x1b[0m", dict(ready=4, destroy=5)),
        ("Calibration Err -12", dict(calibration_err=-12)),
        ("Prof Multi 4 2 and other output", dict(op_id=4, task_id=2)),
    ],
)
def test_ascii_layouts(tmp_path, line, fields):
    (record,) = raw(save(tmp_path, ascii_log([line])))
    assert {key: record[key] for key in fields} == fields


def test_binary_types(tmp_path):
    preamble = b"Max {id:1, m:maxdim:4}\nAll {id:0, p:point:8, a:array:2, k:MemKind:4, u:unsigned:4, b:bool:1, "
    preamble += b"n:uuid_size:4, id:uuid:1, empty:string:-1, name:string:-1}\n\n"
    data = struct.pack("<II I2q4hiI?I", 1, 2, 0, -1, 2, 3, -4, 5, 6, -7, 2**32 - 8, True, 2) + b"\x00\xab\0a\n\xff\0"
    assert raw(save(tmp_path, MAGIC + preamble + data))[1] == dict(
        record="All", p=[-1, 2], a=[3, -4, 5, 6], k=-7, u=2**32 - 8, b=True, n=2, id="00ab", empty="", name="a\n\ufffd")


def test_each_node_is_a_rank(tmp_path):
    lines = {
        node: [f"Prof Mem Desc {FRAMEBUFFER + (node << 40):x} 6 999",
               f"Prof Inst Timeline {EVENT + node:x} 1 {FRAMEBUFFER + (node << 40):x} {10 + node} 1 1 2 3"]
        for node in (0, 1, 2)
    }
    save(tmp_path, ascii_log(lines[2], 2) + ascii_log(lines[0], 0), "shared")
    save(tmp_path, ascii_log(lines[1], 1), "alone")
    assert [(gpu["host"], gpu["peak_allocated"]) for gpu in report_of(tmp_path)["devices"]] == [
        ("node0", 10), ("node1", 11), ("node2", 12)]
    assert [record["size"] for record in dump(tmp_path, "--raw", "--rank", 2) if "size" in record] == [12]


@pytest.mark.parametrize("content", [as_binary(RUN[:3])[:-20], as_ascii(RUN[:3])[:-15]], ids=["binary", "ascii"])
def test_a_cut_keeps_what_came_before(tmp_path, content):
    result = tool("dump", "--raw", save(tmp_path, content))
    assert len(result.stdout.splitlines()) == 2
    assert result.stderr.count("cut short") == 1


def test_other_lines_are_counted(tmp_path):
    path = save(tmp_path, b"starting\n" * 999 + as_ascii(RUN) + ascii_log(["Prof Mem Desc zz", "Prof News 1"]))
    assert len(raw(path)) == len(RUN)
    assert "skipped 1,001 lines" in report_of(path)["health"]["warnings"][0]


def test_a_line_that_other_output_broke_into_is_not_read_as_an_older_record(tmp_path):
    path = save(tmp_path, as_ascii(RUN[:2]) + ascii_log(["Prof Inst Timeline 1 2 3 4 step 5 done"]))
    assert len(raw(path)) == 2
    assert "skipped 1 line" in report_of(path)["health"]["warnings"][0]


def test_a_cycle_of_parents_ends(tmp_path):
    lines = ["Prof Operation 1 1 0 0", "Prof Slice Owner 1 1", "Prof Inst Timeline 1 1 1 8 1 1 2 3"]
    assert len(dump(save(tmp_path, ascii_log(lines)), "--memory", "all")[0]["stack"]) == 64


@pytest.mark.parametrize(
    "rest, cause",
    [
        (b"A {id:1, x:int:4}\n\n\2\0\0\0", "at byte 53 has the id 2"),
        (b"A {id:1, x:int:400}\n\n", 'line 2 gives "x" a width'),
        (b"A {id:1, x}\n\n", "line 2 declares a field"),
        (b"A\n\n", "line 2 is not the declaration"),
        (b"A {id:1" + b", x:int:4" * 65 + b"}\n\n", "more than 64 fields"),
        (b"A {id:1, x:maxdim:1}\n\n\1\0\0\0\xff", "more than 32 dimensions"),
        (b"A {id:1, x:uuid_size:2}\n\n\1\0\0\0\xff\xff", "more than 256 bytes"),
        (b"A {id:1", "cut short in line 2"),
    ],
)
def test_bad_binary_logs_are_refused(tmp_path, rest, cause):
    (line,) = tool("report", save(tmp_path, MAGIC + rest), status=2).stderr.splitlines()
    assert "prof 0: " in line and cause in line


@pytest.mark.parametrize("name", ["flexflow_gpu.gz", "circuit2017_binary.gz", "circuit2017_ascii.log"])
def test_real_logs(name):
    folder = shared("corpus/legion")
    expected = json.loads((folder / "expected.json").read_text())[name]
    assert Counter(record["record"] for record in dump(folder / name, "--raw")) == expected["record_counts"]
    result = report_of(folder / name)
    assert result["copies"]["bytes"] == expected.get("copy_bytes", 0)
    for memory, figures in expected.get("memory", {}).items():
        found = result["devices"][0] if memory == "device" else result[memory]
        assert {key: found[key] for key in figures} == figures
