"""rocprof's results.db. test_rocprof.py has what each call means."""

import gzip
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import by_device, columns, dump, refusal, report_of, tool

CALLS = 'BeginNs, EndNs, pid, tid, Name, args, "Index", Data DEFAULT "", __section DEFAULT 2'
TABLES = {
    "HIP": CALLS,
    "HSA": CALLS,
    "COPY": 'BeginNs, EndNs, pid, tid, Name, "Index", "dev-id" DEFAULT 4, __section DEFAULT 1',
    "rocTX": 'BeginNs, EndNs, pid, tid, Name, __lane, __section DEFAULT 0',
    "KERN": '"Index", KernelName',
}
MALLOC = (100, 110, 7, 7, "hipMalloc", "( ptr(0xa000) size(4096))", 1)
HSA_COPY = "hsa_amd_memory_async_copy", "(0xa000, {handle=32}, 0xb000, {handle=16}, 64, 0, 0, {handle=5}) = 0"


def database(path, script="", layouts=TABLES, **tables):
    with closing(sqlite3.connect(path)) as connection:
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({layouts[name]})")
            names = [f'"{row[1]}"' for row in connection.execute(f"PRAGMA table_info({name})")]
            for row in rows:
                connection.execute(
                    f"INSERT INTO {name} ({', '.join(names[:len(row)])}) VALUES ({', '.join('?' * len(row))})", row)
        connection.executescript(script)
    return path


def allocations(count):
    return [(k * 10, k * 10 + 5, 7, 7, "hipMalloc", f"( ptr({k << 12:#x}) size(100))", k) for k in range(1, count + 1)]


def copies(path):
    return [event for event in dump(path) if event["event"] == "copy"]


def test_it_reads_as_the_text_that_it_was_made_from(tmp_path):
    extent = "kind=2, extent={depth=2, height=3, width=5}, dstArray=0, srcArray=0"
    (tmp_path / "text").write_text(
        "100:110 7:7 hipMalloc(ptr=0xa000, size=4096) :1\n"
        "120:130 7:7 hipMemcpyAsync(dst=0xa000, src=0xb000, sizeBytes=64, kind=4, stream=2) :2\n"
        f"140:150 7:7 hipMemcpy3D(p={{{extent}}}) :3\n"
        "160:161 7:7 hipLaunchKernel(args=0x1) kernel=add(float*, int) :4\n"
        "170:171 7:7 hipMemset(dst=0xa000, value=0, sizeBytes=8) :5\n"
        "180:181 7:7 hipSetDevice(deviceId=1) :6\n"
        "182:183 7:7 hipMalloc(ptr=(nil), size=999) :7\n"
        "184:185 7:7 hipDeviceSynchronize() :8\n"
        "190:191 7:7 hipFree(ptr=0xa000) :9\n"
        "125:300 4:0 CopyHostToDevice:2:7\n"
        "301:302 4:0 FillBuffer:5:7\n")
    path = database(tmp_path / "results.db", HIP=[
        MALLOC,
        (120, 130, 7, 7, "hipMemcpyAsync", "( dst(0xa000) src(0xb000) sizeBytes(64) kind(4) stream(2))", 2),
        (140, 150, 7, 7, "hipMemcpy3D",
         "( p({kind(2) extent({depth(2) height(3) width(5}) dstArray(0) srcArray(0}))", 3),
        (160, 161, 7, 7, "hipLaunchKernel", "( kernel(add(float*, int)) args(0x1))", 4),
        (170, 171, 7, 7, "hipMemset", "( dst(0xa000) value(0) sizeBytes(8))", 5),
        (180, 181, 7, 7, "hipSetDevice", "( deviceId(1))", 6),
        (182, 183, 7, 7, "hipMalloc", "( ptr((nil)) size(999))", 7),
        (184, 185, 7, 7, "hipDeviceSynchronize", "( ))", 8),
        (190, 191, 7, 7, "hipFree", "( ptr(0xa000))", 9),
    ], COPY=[(125, 300, 7, 7, "CopyHostToDevice", 2), (301, 302, 7, 7, "FillBuffer", 5)])
    assert columns(dump(path), "event", "size", "direction") == [
        ("allocate", 4096, None), ("copy", 64, "HtoD"), ("copy", 30, "DtoH"), ("allocate", 999, None),
        ("free", 4096, None)]
    assert dump(path) == dump(tmp_path / "text")
    assert tool("dump", path).stderr == ""


def test_a_blocking_copy_has_both_times(tmp_path):
    path = database(
        tmp_path / "results.db",
        HIP=[MALLOC, (1000, 9_000_001_000, 7, 7, "hipMemcpy", "( dst(0xb000) src(0xa000) sizeBytes(64) kind(4))", 2)],
        COPY=[(8_975_000_000, 9_000_000_000, 7, 7, "CopyDeviceToHost", 2)])
    assert columns(copies(path), "direction", "duration", "device_duration") == [("DtoH", 9, 0.025)]
    assert tool("export", "memcopy", path).stdout.splitlines()[1].startswith("1000,9000001000,")


@pytest.mark.parametrize("order", [1, -1])
def test_a_symbol_copy_counts_once(tmp_path, order):
    path = database(tmp_path / "results.db", HIP=[
        (200, 290, 7, 7, "hipMemcpy", "( dst(0xc000) src(0xb000) sizeBytes(24) kind(1))", 2),
        (200, 300, 7, 7, "hipMemcpyToSymbol", "( symbol(0x70) src(0xb000) sizeBytes(24) offset(0) kind(1))", 1),
    ][::order] + [
        (210, 280, 7, 8, "hipMemcpy", "( dst(0xc000) src(0xb000) sizeBytes(24) kind(1))", 3),
        (400, 410, 7, 7, "hipMemcpy", "( dst(0xc000) src(0xb000) sizeBytes(24) kind(1))", 4),
    ], COPY=[(250, 270, 7, 7, "CopyHostToDevice", 2)])
    found = report_of(path)
    assert (found["copies"]["count"], found["health"]["warnings"]) == (3, [])
    assert [copy["device_duration"] for copy in copies(path) if copy["api"] == "hipMemcpyToSymbol"] == [20e-9]


def test_ranges_and_marks(tmp_path):
    path = database(tmp_path / "results.db", HIP=allocations(4), rocTX=[
        (8, 18, 7, 7, "inner", 7), (19, 20, 7, 7, "here", 7), (8, 28, 7, 7, "outer", 7), (28, 38, 7, 7, "next", 7),
        (1, 99, 7, 7, "started", 0), (1, 99, 7, 8, "another thread's", 8)])
    events = dump(path)
    assert [event["region"] for event in events if event["event"] == "allocate"] == [
        ["outer", "inner"], ["outer"], ["next"], []]
    assert [event["label"] for event in events if event["event"] == "mark"] == ["here"]


def test_processes_keep_their_own_blocks_and_ids(tmp_path):
    copy = "hipMemcpyAsync", "( dst(0xa000) src(0xb000) sizeBytes(64) kind(4) stream(1))", 2
    path = database(
        tmp_path / "results.db", HIP=[MALLOC, (120, 130, 7, 7, *copy), (121, 130, 2, 9, *copy)],
        COPY=[(200, 210, 7, 7, "CopyDeviceToDevice", 2), (200, 230, 2, 9, "CopyDeviceToDevice", 2)])
    assert columns(copies(path), "pid", "direction", "device_duration") == [(7, "HtoD", 10e-9), (2, "HtoH", 30e-9)]


def test_the_layout_of_2020_has_sections_for_pids(tmp_path):
    layouts = {
        "HIP": 'BeginNs, EndNs, pid, tid, Name, args, "Index"',
        "COPY": 'BeginNs, EndNs, pid, tid, Name, "Index", "proc-id"',
        "rocTX": 'BeginNs, EndNs, pid, tid, Name, "Index"',
    }
    path = database(tmp_path / "results.db", layouts=layouts, HIP=[
        (100, 110, 2, 71, *MALLOC[4:]),
        (120, 130, 2, 70, "hipMemcpy", "( dst(0xa000) src(0xb000) sizeBytes(64) kind(4))", 2),
    ], COPY=[(121, 129, 1, 0, "CopyHostToDevice", 2, 70)], rocTX=[(115, 135, 0, 70, '"load"', 0)])
    assert columns(copies(path), "pid", "destination_type", "device_duration", "region") == [
        (70, "device", 8e-9, ["load"])]
    assert tool("dump", path).stderr == ""
    database(path, "INSERT INTO COPY VALUES (1, 2, 1, 0, 'FillBuffer', 1, 80)")
    assert "gives calls no pid" in tool("dump", path).stderr


@pytest.mark.parametrize("first_index", [0, 2])
def test_hsa_copies_by_their_count_or_their_id(tmp_path, first_index):
    path = database(tmp_path / "results.db", HSA=[
        (1, 2, 7, 7, "hsa_init", "() = 0", 1), (3, 4, 7, 7, *HSA_COPY, 2), (5, 6, 7, 7, *HSA_COPY, 3),
        (7, 7, 7, 7, "hsa_dispatch", "", 4),
    ], COPY=[(10, 20, 7, -1, "async-copy", first_index), (30, 60, 7, 7, "async-copy", first_index + 1)])
    assert columns(copies(path), "size", "device_duration") == [(64, 10e-9), (64, 30e-9)]
    assert tool("dump", path).stderr == ""


@pytest.mark.parametrize("tables", [{}, {"HIP": []}])
def test_kernels_alone_get_the_flags_to_record_with(tmp_path, tables):
    path = database(tmp_path / "results.db", KERN=[(0, "add")], **tables)
    assert "rocprof --hip-trace" in refusal("report", path)


def test_a_folder_prefers_the_text_and_passes_over_the_rest(tmp_path):
    database(tmp_path / "results.db", HIP=[MALLOC])
    (tmp_path / "results.csv").write_text("Index,KernelName,gpu-id\n")
    assert columns(dump(tmp_path), "event", "size") == [("allocate", 4096)]
    (tmp_path / "hip_api_trace.txt").write_text("1:2 7:7 hipMalloc(ptr=0xa000, size=8) :1\n")
    assert columns(dump(tmp_path), "event", "size") == [("allocate", 8)]


def state(folder):
    files = {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}
    return files, folder.stat().st_mtime_ns


@pytest.mark.parametrize("mode", [0o755, 0o555])
@pytest.mark.parametrize("log", [None, "merged", "pending"])
def test_nothing_is_changed_or_left_beside_it(tmp_path, log, mode):
    source, folder = database(tmp_path / "source", HIP=[MALLOC]), tmp_path / "50% of? #rüns"
    folder.mkdir()
    with closing(sqlite3.connect(source, isolation_level=None)) as connection:
        connection.execute(f"PRAGMA journal_mode = {'WAL' if log else 'DELETE'}")
        connection.execute("UPDATE HIP SET args = '( ptr(0xa000) size(77))'")
        if log == "pending":
            shutil.copy(f"{source}-wal", folder / "results.db-wal")
        else:
            connection.execute("PRAGMA wal_checkpoint")
        shutil.copy(source, folder / "results.db")
    (tmp_path / "link").symlink_to(folder / "results.db")
    for path in *folder.iterdir(), folder:
        os.chmod(path, mode)
    before = state(folder)
    for path in folder / "results.db", folder, tmp_path / "link":
        assert by_device(report_of(path), "peak_allocated") == {0: (77,)}
    assert state(folder) == before


@pytest.mark.parametrize("script", ["", "PRAGMA journal_mode = WAL"])
def test_gzipped(tmp_path, script):
    path = database(tmp_path / "results.db", script, HIP=allocations(3))
    (tmp_path / "packed").write_bytes(gzip.compress(path.read_bytes()))
    assert columns(dump(tmp_path / "packed"), "size") == [100] * 3


def test_a_cut_file_gives_the_rows_before_the_cut(tmp_path):
    path = database(tmp_path / "results.db", HIP=allocations(1000))
    whole, data = dump(path), path.read_bytes()
    path.write_bytes(data[:len(data) // 2 + 100])
    part = dump(path)
    assert 300 < len(part) < 500 and part == whole[:len(part)]
    assert "cut short or damaged in HIP" in tool("dump", path).stderr
    path.write_bytes(data[:4096])
    assert "none of its calls can be read" in refusal("dump", path)


def test_an_unfinished_file_and_bad_rows_are_warned_of(tmp_path):
    path = database(tmp_path / "results.db", HIP=[
        MALLOC, (None, *MALLOC[1:]), (1, 2, -7, *MALLOC[3:]), (*MALLOC[:5], "( ptr(0xb000))", 2),
        tuple(map(str, allocations(1)[0]))])
    (tmp_path / "results.db-journal").write_bytes(b"journal")
    warnings = tool("dump", path).stderr
    assert "skipped 3 rows" in warnings and "has not finished" in warnings
    assert columns(dump(path), "size") == [100, 4096]


ENDLESS = "WITH RECURSIVE n(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n) SELECT k FROM n"


@pytest.mark.parametrize("script, cause", [
    (f"DROP TABLE HIP; CREATE VIEW HIP AS {ENDLESS}", "HIP is a view"),
    ("ALTER TABLE HIP ADD slow AS (length(hex(zeroblob(8000000))))", "computed columns"),
    ("DROP TABLE HIP; CREATE VIRTUAL TABLE HIP USING fts4(Name)", "only plain tables"),
    ("UPDATE HIP SET args = zeroblob(17 << 20) WHERE rowid = 1", "limit of 16 MiB"),
    (f"ALTER TABLE HIP ADD filler DEFAULT '{'x' * 100_000}'", "more than 2 times the file's size"),
    ("ALTER TABLE HIP RENAME args TO other", "no column args"),
    ("BEGIN;" + "".join(f"CREATE VIEW v{k} AS SELECT 1;" for k in range(5000)) + "COMMIT", "more than 4,000 tables"),
], ids=["view", "computed", "virtual", "huge row", "huge default", "column", "schema"])
def test_limits(tmp_path, script, cause):
    assert cause in refusal("dump", database(tmp_path / "results.db", script, HIP=allocations(50)), timeout=20)


def test_other_views_and_triggers_never_run(tmp_path):
    script = f"CREATE VIEW B AS {ENDLESS}; CREATE TRIGGER t AFTER UPDATE ON HIP BEGIN SELECT count(*) FROM B; END"
    assert columns(dump(database(tmp_path / "results.db", script, HIP=[MALLOC])), "size") == [4096]
