"""Read a pprof file with `go tool pprof`."""

import re

from harness import executable, run


def pprof(path, *options):
    result = run([executable("go"), "tool", "pprof", *options, path], env={"GOCACHE": path.parent / "go"})
    assert result.stderr == ""
    return result.stdout


def by_tag(path, *options, tag="device|thread"):
    printed = pprof(path, "-tags", f"-tagshow=^({tag})$", *options)
    pairs = re.findall(r"(\d+)(?:\.0)?\w* \([^)]*\): (.*)", printed)
    return {name: int(weight) for weight, name in pairs if int(weight)}
