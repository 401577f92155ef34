"""What each release stored still reads the same, and what it offered is still there.

A folder in releases/ is made once, by its release, and never changed: the demo's trace and its packed form,
their `report --json`, and the lines that surface() gave.
"""

import csv
import json
import re
from pathlib import Path

import pytest
from harness import dump, report_of, tool

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def surface(trace):
    """Every verb, option, export format, key of `dump --json`, and SQL column."""
    lines = set()
    for verb in re.findall(r"^  ([a-z]+)  ", tool("--help").stdout, re.MULTILINE):
        text = tool(verb, "--help").stdout
        for letter, name, value in re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)(\[=| \S)?", text, re.MULTILINE):
            lines |= {f"{verb} {flag}{' VALUE' if value else ''}" for flag in (letter, name) if flag}
        if verb == "export":
            lines |= {f"export {name}" for name in re.findall(r"^  ([a-z]+)  ", text, re.MULTILINE)}
    for event in dump(trace):
        lines |= {f"dump {event['event']}.{key}" for key in event}
    query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
    _, *columns = csv.reader(tool("sql", trace, query, "--csv").stdout.splitlines())
    return lines | {f"sql {table}.{column}" for table, column in columns}


def assert_kept(old, new, ignored, place="report"):
    """Keys may be added. Everything else stays."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{place}.{key} is gone"
            if key not in ignored:
                assert_kept(old[key], new[key], ignored, f"{place}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), place
        for index, pair in enumerate(zip(old, new)):
            assert_kept(*pair, ignored, f"{place}[{index}]")
    else:
        assert old == new, place


@each_release
def test_its_packed_trace_gives_the_same_report(release):
    report = report_of(release / "demo.pack")
    assert_kept(json.loads((release / "demo.report.json").read_text()), report, ignored=())


@each_release
def test_its_trace_gives_the_same_figures(release):
    report = report_of(release / "trace")
    # Frames, and what is said of missing binaries, depend on which libc this machine has.
    assert_kept(json.loads((release / "trace.report.json").read_text()), report, ignored={"stack", "warnings"})


@each_release
def test_its_names_are_all_still_there(release):
    pinned = set((release / "surface.txt").read_text().splitlines())
    assert {"run -o VALUE", "export timeline", "dump allocate.size", "sql MM.Name"} <= pinned
    assert pinned <= surface(release / "demo.pack")
