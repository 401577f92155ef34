"""Run a scenario of tests/programs/harm with and without the tracer, and hold the two runs to each other."""

import json
from pathlib import Path

from expectations import assert_events, said
from harness import MOCK, PROGRAMS, Traced, joined, preload_environment, program, run, tool

STUB = PROGRAMS / "harm/stub"


def built(name):
    return program(f"harm/{name}")


def scenario(name, *arguments):
    return [built(f"harm_{name}"), *arguments]


def compare(command, parent, *, driver=MOCK, before=None, after=None, env=None, tracer_env=None, complaint=None):
    """Assert that the tracer changes nothing but one `complaint` on stderr, and return the traced run.

    `before` and `after` are preloaded on either side of the tracer, and also in the untraced run.
    """
    env = {"LD_LIBRARY_PATH": joined(driver), **(env or {})}
    alone = run(command, env={**env, "LD_PRELOAD": joined(before, after)}, cwd=parent)

    env = preload_environment(parent / "trace", {**env, "LD_PRELOAD": after, **(tracer_env or {})})
    env["LD_PRELOAD"] = joined(before, env["LD_PRELOAD"])
    result = run(command, env=env, cwd=parent)
    assert said(result) == said(alone)
    assert result.stdout.count("\n") == alone.stdout.count("\n")
    assert alone.stderr == ""
    if complaint:
        assert_one_line(result.stderr, complaint)
    else:
        assert result.stderr == ""
    return Traced(parent / (env.get("GPUMEMTRACE_OUTPUT") or "."), result.stdout, result.stderr)


def assert_one_line(stderr, words):
    assert stderr.startswith("gpumemtrace: ") and stderr.count("\n") == 1 and words in stderr, stderr


def calls(traced):
    return [event for event in traced.events if event["event"] in ("allocate", "free")]


def sizes(traced):
    return [event["size"] for event in traced.events if event["event"] == "allocate"]


def assert_whole(traced, idle_parent=False):
    """Assert that every process finished, and that the reader has no doubt about the trace."""
    result = tool("report", traced.folder, "--json")
    report = json.loads(result.stdout)
    assert all(process["finished"] for process in report["processes"])
    assert report["health"]["dropped"] == 0
    assert report["health"]["warnings"] == []
    assert ("loaded libcuda" in result.stderr) == idle_parent


def assert_unharmed(command, parent, idle_parent=False, **options):
    """compare(), and the trace is whole and holds exactly what the program expected."""
    traced = compare(command, parent, **options)
    assert_events(traced.expected, calls(traced))
    assert_whole(traced, idle_parent)
    return traced


def shared_rings(folder):
    """The rings that the processes of the trace in `folder` have in shared memory."""
    stems = [segment.name.removesuffix(".0.segment") for segment in folder.glob("*.0.segment")]
    return [ring for stem in stems if (ring := Path(f"/dev/shm/gpumemtrace.{stem}.ring")).exists()]
