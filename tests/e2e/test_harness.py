"""Every capture test rests on the harness's comparison, so show that each kind of wrong trace fails it."""

import subprocess

import pytest
from expectations import assert_events, parse_expectations
from harness import need, run

PRINTED = """\
expect allocate address=0x1000 size=64 status=0 pid=7 tid=7 file=a.c line=10
the program's own output
expect copy async=1 stream=(nil) status=0 pid=7 tid=8 file=a.c line=20
expect free address=0x1000 status=0 pid=7 tid=7 file=a.c line=11
"""


def event(kind, tid, line, **fields):
    stack = [{"file": None, "line": None}, {"file": "/src/a.c", "line": line}, {"file": "/src/a.c", "line": 99}]
    return {"event": kind, "pid": 7, "tid": tid, "status": 0, "stack": stack, **fields}


ALLOCATE = event("allocate", 7, 10, address="0x1000", size=64)
FREE = event("free", 7, 11, address="0x1000")
COPY = event("copy", 8, 20, stream="0x0", **{"async": True})


def test_threads_may_interleave_in_any_way():
    assert_events(parse_expectations(PRINTED), [ALLOCATE, COPY, FREE])
    assert_events(parse_expectations(PRINTED), [COPY, ALLOCATE, FREE])


WRONG_TRACES = {
    "lost event": [ALLOCATE, COPY],
    "lost thread": [ALLOCATE, FREE],
    "twice": [ALLOCATE, COPY, FREE, FREE],
    "extra thread": [ALLOCATE, COPY, FREE, dict(COPY, tid=9)],
    "order": [FREE, COPY, ALLOCATE],
    "size": [dict(ALLOCATE, size=65), COPY, FREE],
    "line": [event("allocate", 7, 12, address="0x1000", size=64), COPY, FREE],
    "no stack": [dict(ALLOCATE, stack=[]), COPY, FREE],
    "no key": [event("allocate", 7, 10, address="0x1000"), COPY, FREE],
}


@pytest.mark.parametrize("fault", WRONG_TRACES)
def test_a_wrong_trace_fails(fault):
    with pytest.raises(AssertionError):
        assert_events(parse_expectations(PRINTED), WRONG_TRACES[fault])


def test_a_silent_program_fails():
    with pytest.raises(AssertionError):
        assert_events([], [])


@pytest.mark.parametrize("ci, outcome", [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_a_missing_dependency_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="needs a thing") as raised:
        need(False, "a thing")
    assert raised.type is outcome


def test_a_command_that_hangs_is_ended():
    with pytest.raises(subprocess.TimeoutExpired):
        run(["sh", "-c", "sleep 600 & wait"], timeout=0.1)
