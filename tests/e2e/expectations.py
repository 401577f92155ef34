"""Compare a trace with what its program said it did, in the lines of tests/programs/expect.h."""

from collections import defaultdict
from pathlib import Path


def plain(value):
    """One spelling for what printf and JSON write differently: 0x10 and 16, (nil) and 0, true and 1."""
    if not isinstance(value, str):
        return value
    try:
        return int(value, 0)
    except ValueError:
        return {"true": True, "false": False, "null": None, "(nil)": 0}.get(value, value)


def parse_expectations(stdout):
    """The `expect` lines, as dictionaries with the keys of `dump --json`."""
    expectations = []
    for line in stdout.splitlines():
        if line.startswith("expect "):
            _, event, *pairs = line.split()
            fields = (pair.split("=", 1) for pair in pairs)
            expectations.append({"event": event, **{key: plain(value) for key, value in fields}})
    return expectations


def said(result):
    """The other lines of a program's output."""
    return [line for line in result.stdout.splitlines() if not line.startswith("expect ")]


def differences(expectation, event):
    """{key: (expected, recorded)} for each key that differs. The line is the innermost one in the file."""
    recorded = dict(event, file=None, line=None)
    for frame in event["stack"]:
        if frame["file"] and Path(frame["file"]).name == expectation.get("file"):
            recorded.update(file=expectation["file"], line=frame["line"])
            break
    pairs = {key: (value, plain(recorded.get(key, "(no such key)"))) for key, value in expectation.items()}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def by_thread(events):
    threads = defaultdict(list)
    for event in events:
        threads[event["pid"], event["tid"]].append(event)
    return threads


def assert_events(expectations, events):
    """Assert that `events` are the `expectations` and nothing else: once each, in each thread's order."""
    assert expectations, "the program expected no event"
    expected, recorded = by_thread(expectations), by_thread(events)
    for thread in sorted(expected.keys() | recorded.keys()):
        wanted, found = expected[thread], recorded[thread]
        for index, (expectation, event) in enumerate(zip(wanted, found)):
            wrong = differences(expectation, event)
            assert not wrong, f"event {index} of {thread}: (expected, recorded) {wrong}\n{expectation}\n{event}"
        assert len(found) >= len(wanted), f"thread {thread} lacks {wanted[len(found)]}"
        assert len(found) <= len(wanted), f"thread {thread} has the extra {found[len(wanted)]}"


def assert_exact(traced):
    """Assert that the trace holds exactly the events that its program said it made."""
    assert_events(traced.expected, traced.events)


def assert_launches(traced):
    """The same for a program that expects its graphs' events at each launch, and says nothing of captured calls."""
    assert_events(traced.expected, [event for event in traced.events if not event["captured"]])
