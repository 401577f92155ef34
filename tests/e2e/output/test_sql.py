"""export sqlite, read by the sqlite3 shell, and the verb sql."""

import csv
import io
import json
import os
import re
import shlex
import sqlite3
from contextlib import closing

import pytest
from formats import SEEDS
from harness import MIB, SOURCE, TOOL, as_json, executable, run, tool
from trace_writer import Process
from varied import AUSTIN, HOSTILE, TRACES, export, hostile, job, not_utf8, whole_report

PAGE = (SOURCE / "docs/sql.md").read_text()
EXAMPLES = re.findall(r"```sql\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGE.partition("## A PyTorch run")[0], re.DOTALL)


def shell(database, query):
    rows = json.loads(run([executable("sqlite3"), "-json", database, query]).stdout or "[]")
    return [tuple(row.values()) for row in rows]


def ask(path, query, *options):
    return [tuple(row.values()) for row in as_json("sql", path, query, *options)]


@pytest.mark.parametrize("view", ["allocated", "reserved"])
@pytest.mark.parametrize("name", TRACES)
def test_the_shell_shows_the_totals_of_the_report(tmp_path, name, view):
    path, options = TRACES[name](tmp_path), ["--view", view, "--memory", "all"]
    database, expected = export("sqlite", path, tmp_path, *options), whole_report(path, "--at", "peak", *options)
    assert shell(database, "PRAGMA integrity_check") == [("ok",)]
    assert shell(database, "SELECT events FROM trace") == [(expected["health"]["events"],)]
    listed = "SELECT count(*) FROM events WHERE event IN ('allocate', 'free', 'copy') AND memory IS NOT NULL"
    assert 0 < shell(database, listed)[0][0] <= expected["health"]["events"]
    for table in "copies", "MM":
        totals = shell(database, f"SELECT count(*), coalesce(sum(size), 0) FROM {table}")
        assert totals == [(expected["copies"]["count"], expected["copies"]["bytes"])]
    failures = [(failure["size"], failure["recovered"]) for failure in expected["failures"]]
    assert shell(database, "SELECT size, recovered FROM failures") == failures

    assert any(device["allocations"] for device in expected["devices"])
    for device in expected["devices"]:
        peak, end = device[f"peak_{view}"], device[f"end_{view}"]
        figures = {
            f"peak_{view} FROM devices": peak,
            f"end_{view} FROM devices": end,
            "count(*) FROM allocations": device["allocations"],
            "sum(size) FROM live_at_peak": peak,
            "sum(size) FROM live_at_end": end,
            "sum(peak_bytes) FROM sites": peak,
            "sum(end_bytes) FROM sites": end,
            "max(allocated) FROM memory_over_time": device["peak_allocated"],
            "max(reserved) FROM memory_over_time": device["peak_reserved"],
        }
        where = f"WHERE device IS {json.dumps(device['index'])}"
        columns = (f"coalesce((SELECT {figure} {where}), 0) AS '{figure}'" for figure in figures)
        assert shell(database, f"SELECT {', '.join(columns)}") == [tuple(figures.values())]
        sites = shell(database, f"SELECT peak_bytes FROM sites {where} AND peak_bytes ORDER BY 1 DESC")
        assert sites == [(site["bytes"],) for site in device["sites"] if site["bytes"]]


def test_rows_are_what_the_program_did(tmp_path):
    path = job(tmp_path)
    blocks = "SELECT address, size, allocated, reserved, ended_by FROM blocks WHERE device = 1 ORDER BY step"
    assert ask(path, blocks) == [
        (None, 32 * MIB, 0, 1, "exit"),
        (0x40000000, 7 * MIB, 1, 0, "exit"),
        (0x50000000, 2 * MIB, 1, 1, "exit"),
        (0x88, 9 * MIB, 1, 1, "free"),
        (0x98, MIB, 1, 1, "exit"),
    ]
    copies = "SELECT pid, direction, source, source_type, destination_device, size, duration"
    assert ask(path, f"{copies} FROM copies JOIN processes USING (process)", "--rank", 1) == [
        (12, "HtoD", 0x30000000, "pinned", 0, 4096, 5e-7),
        (12, "DtoH", 0x10000010, "device", None, 100, 7e-7),
    ]
    calls = "SELECT event, api, size, nested FROM events WHERE address = 0x20000000"
    assert ask(path, calls, "--pid", 11) == [
        ("allocate", "cuMemAlloc_v2", MIB, 0),
        ("allocate", "cuMemAlloc_v2", MIB, 1),
        ("free", "cuMemFree_v2", MIB, 0),
    ]
    assert ask(path, "SELECT device, size, status, oom FROM failures") == [(1, 2**35, 2, 1)]
    assert ask(path, "SELECT DISTINCT memory FROM blocks", "--memory", "pinned") == [("pinned",)]
    assert ask(path, "SELECT DISTINCT device FROM blocks", "-d", 1) == [(1,)]


def test_samples():
    query = "SELECT pid, thread, measure, sum(weight) FROM samples JOIN processes USING (process) GROUP BY measure"
    weights = {"allocation": 4096, "cpu": 120, "deallocation": 1024, "wall": 200}
    assert ask(AUSTIN, query) == [(7, "0:1f", *pair) for pair in weights.items()]


@pytest.mark.parametrize("name", ["demo", "job", "legion", "rocprof"])
def test_mm_is_the_copy_table(tmp_path, name):
    path = TRACES[name](tmp_path)
    table = tool("export", "memcopy", path).stdout
    assert tool("sql", path, "SELECT * FROM MM", "--csv").stdout == table and table.count("\n") > 1


@pytest.mark.parametrize("name", ["demo", "kokkos"])
def test_a_query_sees_each_table_as_the_export_has_it(tmp_path, name):
    path = TRACES[name](tmp_path)
    with closing(sqlite3.connect(export("sqlite", path, tmp_path))) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type != 'index'").fetchall():
            rows = database.execute(f"SELECT * FROM {table}").fetchall()
            assert ask(path, f'select*from"{table.upper()}"') == [pytest.approx(row, rel=1e-14) for row in rows]
        joined = "SELECT count(*) FROM blocks JOIN frames USING (stack)"
        assert ask(path, joined) == database.execute(joined).fetchall() != [(0,)]


def test_the_page_names_every_column_in_order(tmp_path):
    documented = {
        name: re.findall(r"`(\w+)`", columns)
        for name, columns in re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", re.sub(r"\([^)]*\)", "", PAGE), re.M)
    }
    query = "SELECT m.name, c.name AS field FROM sqlite_master m, pragma_table_info(m.name) c"
    actual = {}
    for table, column in ask(AUSTIN, query):
        actual.setdefault(table, []).append(column)
    for view in "live_at_peak", "live_at_end":
        assert actual[view] == actual["allocations"]
        actual[view] = ["allocations"]
    assert actual["tensors"][:-5] == actual["allocations"]
    actual["tensors"][:-5] = ["allocations"]
    assert actual["allocations"][:-3] == actual["blocks"]
    actual["allocations"][:-3] = ["blocks"]
    assert documented == actual


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    path = TRACES["demo"](folder)
    return path, export("sqlite", path, folder)


@pytest.mark.parametrize("number", range(max(len(EXAMPLES), 5)))
def test_the_examples_of_the_page(demo, number):
    query, shown = EXAMPLES[number]
    printed = tool("sql", demo[0], query).stdout
    assert printed == shown if shown else printed.count("\n") > 2
    assert len(shell(demo[1], query)) == printed.count("\n") - 2


def test_the_three_styles():
    query = "SELECT 'é' AS name, 1.5 AS number, NULL AS none, x'00ff' AS data"
    query += " UNION ALL SELECT '=a,\"b\"', -10, 9e999, ''"
    assert tool("sql", AUSTIN, query).stdout.splitlines() == [
        "name    number   none  data",
        "------  ------  -----  ----",
        "é          1.5         00ff",
        '=a,"b"     -10  9e999',
    ]
    rows = list(csv.reader(io.StringIO(tool("sql", AUSTIN, query, "--csv").stdout)))
    assert rows == [["name", "number", "none", "data"], ["é", "1.5", "", "00ff"], ["'=a,\"b\"", "-10", "9e999", ""]]
    assert ask(AUSTIN, query) == [("é", 1.5, None, "00ff"), ('=a,"b"', -10, float("inf"), "")]
    assert ask(AUSTIN, "SELECT 1 WHERE 0; -- nothing") == []


@pytest.mark.parametrize("count", [999, 1000, 1001, 2500])
def test_long_results_are_whole(count):
    query = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count}) SELECT i FROM n"
    assert tool("sql", AUSTIN, query).stdout.split()[2:] == [str(number + 1) for number in range(count)]
    assert ask(AUSTIN, query) == [(number + 1,) for number in range(count)]


def test_a_reader_that_leaves_ends_an_endless_query():
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    assert run(["sh", "-c", '"$0" sql "$1" "$2" --csv | head -2', TOOL, AUSTIN, query]).stdout == '"i"\n1\n'


def test_names_stay_text(tmp_path):
    path = hostile(tmp_path)
    query = "SELECT function, file FROM sites"
    assert shell(export("sqlite", path, tmp_path), query) == ask(path, query) == [(HOSTILE, HOSTILE)]
    for style in [], ["--csv"]:
        printed = tool("sql", path, query, *style).stdout
        assert "\x1b" not in printed and "onerror=alert(1)>'); DROP" in printed.splitlines()[-1]
    with closing(sqlite3.connect(export("sqlite", not_utf8(tmp_path), tmp_path))) as database:
        assert database.execute("SELECT module FROM frames").fetchall() == [("/x/lib\ufffd.so",)]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM blocks",
        "WITH x AS (SELECT 1) DELETE FROM blocks RETURNING size",
        "UPDATE blocks SET size = 0",
        "INSERT INTO messages VALUES (1, 2)",
        "DROP TABLE MM",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA temp_store_directory = '.'",
        "PRAGMA writable_schema = ON",
        "BEGIN",
        "SELECT * FROM pragma_optimize",
    ],
)
def test_a_query_can_only_read(tmp_path, query):
    result = tool("sql", AUSTIN, query, cwd=tmp_path, status=2)
    assert re.fullmatch(r"gpumemtrace: query: a query can only read.*\n", result.stderr)
    assert not result.stdout and not os.listdir(tmp_path)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["SELECT * FROM allocs"], "no such table: allocs; there are trace, .*region_paths"),
        (["SELECT bytes FROM blocks"], "no such column: bytes"),
        (["SELEC 1"], 'near "SELEC": syntax error'),
        (["SELECT 1; SELECT 2"], "one at a time"),
        (["SELECT ?"], "parameter"),
        ([" ; "], "empty"),
        (["SELECT load_extension('none')"], "not authorized"),
        (["SELECT abs(-9223372036854775807 - 1)"], "integer overflow"),
        (["SELECT b.size, c.step, c.size FROM blocks b, copies c", "--json"], 'two columns are named "size"'),
        (["SELECT 1", "--csv", "--json"], "not both"),
        ([], "needs a trace and then a query"),
        ([AUSTIN], "needs the query last"),
    ],
)
def test_mistakes_get_one_line(arguments, message):
    result = tool("sql", AUSTIN, *arguments, status=2)
    assert re.fullmatch(f"gpumemtrace: .*{message}.*\n", result.stderr) and not result.stdout


def test_a_database_can_go_to_a_pipe_but_not_to_a_terminal(tmp_path):
    path, scratch = SEEDS / "kokkos/regions.txt", tmp_path / "scratch"
    scratch.mkdir()
    piped = tool("export", "sqlite", path, text=False, env={"TMPDIR": scratch}).stdout
    assert piped == export("sqlite", path, tmp_path).read_bytes() and not os.listdir(scratch)
    command = shlex.join([str(TOOL), "export", "sqlite", str(path)])
    assert "give -o FILE" in run([executable("script"), "-qec", command, "/dev/null"], status=2).stdout


def test_a_full_disk_leaves_the_old_database(tmp_path):
    process = Process()
    gpu = process.device()
    for number in range(3000):
        process.allocate(4096 * number + 4096, 16, device=gpu)
    process.write(tmp_path / "trace")
    (tmp_path / "old.db").write_text("old")
    result = run(["sh", "-c", 'ulimit -f 200; exec "$0" export sqlite trace -o old.db', TOOL], cwd=tmp_path, status=2)
    assert re.fullmatch("gpumemtrace: old.db: cannot write: .*\n", result.stderr)
    assert (tmp_path / "old.db").read_text() == "old" and sorted(os.listdir(tmp_path)) == ["old.db", "trace"]
