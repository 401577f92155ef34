"""Run the product and the test programs, and read what they say.

    def test_copies(tmp_path):
        traced = trace([program("cuda_shapes")], tmp_path)
        assert_exact(traced)
"""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest
from expectations import parse_expectations

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUMEMTRACE_BUILD", SOURCE / "build")).resolve()
TOOL = BUILD / "bin/gpumemtrace"
LIBRARY = BUILD / "lib/libgpumemtrace.so"
MOCK = BUILD / "lib/gpumemtrace/mock"
PYTHON_PACKAGE = BUILD / "lib/gpumemtrace/python"  # On PYTHONPATH, it gives `import gpumemtrace`.
PLAIN_BUILD = Path(os.environ.get("GPUMEMTRACE_PLAIN_BUILD", BUILD)).resolve()
PROGRAMS = PLAIN_BUILD / "tests/programs"
# What a program must preload to take this build's libraries, if they are sanitized ones.
ASAN_RUNTIME = None if LIBRARY.resolve().is_relative_to(PLAIN_BUILD) else os.environ.get("GPUMEMTRACE_ASAN_RUNTIME")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
DEPS = Path(os.environ.get("GPUMEMTRACE_DEPS") or CACHE / "gpumemtrace-dev")
# The other system that the library and the programs are built for, if any. DEPS / PORT has its unwinders.
PORT = os.environ.get("GPUMEMTRACE_PORT")
UNDER_QEMU = PORT == "aarch64"

TIMEOUT_SECONDS = 120
PATIENCE_SECONDS = 60
KIB, MIB, GIB = 2**10, 2**20, 2**30
TESTS_THAT_SHARE_A_MOCK = set()


def need(present, name):
    """Return `present`. Where it is missing, skip the test by `name`; under CI=true, fail it."""
    if present:
        return present
    if os.environ.get("CI") == "true":
        pytest.fail(f"needs {name}, which ./dev test should have installed", pytrace=False)
    pytest.skip(f"needs {name}")


def need_gpu(present, reason):
    """Skip, in CI too, what only real hardware can run."""
    if not present:
        pytest.skip(f"needs a GPU: {reason}")


def shared(relative):
    """A path under the optional ../shared folder of sample files. Skips, in CI too, where it is absent."""
    path = SOURCE.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}")
    return path


def dependency(name):
    """The folder of a row of .dev/clients.sh. Asking for one puts a test in the second tier."""
    if os.environ.get("GPUMEMTRACE_CLIENTS") == "off":
        pytest.skip("needs a real client")
    need((DEPS / name / ".installed").exists(), name)
    return DEPS / name


def executable(name):
    """A program on PATH."""
    return Path(need(shutil.which(name), name))


def program(name, needs="the vendor's headers"):
    """A built test program or plugin. The build leaves it out where it lacks what `needs` names."""
    paths = [build / "tests/programs" / name for build in (BUILD, PLAIN_BUILD)]
    return need(next(filter(Path.exists, paths), None), f"{needs}, to build {name}")


def environment(changes=None, command=()):
    """Ours, less the tracer's and pytest's settings, with `changes` applied. A value of None removes a variable."""
    merged = {name: value for name, value in os.environ.items() if not name.startswith("GPUMEMTRACE_")}
    merged.update({"PYTEST_ADDOPTS": None, **(changes or {})})
    merged = {name: str(value) for name, value in merged.items() if value is not None}
    if merged.get("GPUMEMTRACE_MOCK_SHARED"):
        TESTS_THAT_SHARE_A_MOCK.add(os.environ.get("PYTEST_CURRENT_TEST"))
    if PORT:
        merged["LD_LIBRARY_PATH"] = joined(merged.get("LD_LIBRARY_PATH"), DEPS / PORT / "lib")
    paths = joined(merged.get("LD_PRELOAD"), merged.get("LD_LIBRARY_PATH"))
    if ASAN_RUNTIME and (str(LIBRARY.parent) in paths or (str(TOOL), "run") in zip(command, command[1:])):
        # UBSan's runtime would load the system's C++ library, which is too old for a HIP 6 that is opened later.
        newer = DEPS / "hip-6/lib/libstdc++.so.6"
        opens_hip_6 = any(str(newer.parent) in str(word) for word in command)
        merged["LD_PRELOAD"] = joined(ASAN_RUNTIME, opens_hip_6 and newer, merged.get("LD_PRELOAD"))
    return merged


def run(command, *, env=None, cwd=None, status=0, input=None, text=True, timeout=TIMEOUT_SECONDS):
    """Run `command` to its end and assert its exit `status` (None takes any). `env` holds changes only."""
    command = [os.fspath(word) if isinstance(word, (Path, bytes)) else str(word) for word in command]
    with subprocess.Popen(
        command,
        env=environment(env, command),
        cwd=cwd,
        stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8" if text else None,
        errors="surrogateescape" if text else None,
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(input, timeout)
        except BaseException:
            # The whole group, since a child that outlives the command would hold the pipes open.
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert status in (None, process.returncode), (
        f"{command} ended with {process.returncode}, not {status}\n{stdout[-2000:]}\n{stderr[-4000:]}"
    )
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def tool(*arguments, **options):
    """Run `gpumemtrace ARGUMENTS`, with the options of run()."""
    return run([TOOL, *arguments], **options)


def assert_refused(result, *words):
    """Assert that a command printed nothing but one line on stderr, which has each of the `words`."""
    assert result.stdout == "" and result.stderr.count("\n") == len(result.stderr.splitlines()) == 1, result.stderr
    assert all(word in result.stderr for word in words), result.stderr


def refusal(*arguments, **options):
    """The one line with which `gpumemtrace ARGUMENTS` exits 2."""
    result = tool(*arguments, status=2, **options)
    assert_refused(result)
    return result.stderr


def as_json(*arguments, **options):
    text = tool(*arguments, "--json", **options).stdout
    assert text.isascii()
    answer = json.loads(text)
    if arguments[0] == "report":
        assert_within_capacity(answer, arguments, options)
    return answer


def overfull_devices(report):
    return [
        (device["index"], device["peak_reserved"], device["capacity"])
        for device in report["devices"]
        if device["capacity"] and device["peak_reserved"] > device["capacity"]
    ]


def assert_within_capacity(report, arguments, options):
    """The mock gives out no more than a card has, to one process or to those that share it. More is our mistake."""
    is_one_card = len(report["processes"]) == 1 or os.environ.get("PYTEST_CURRENT_TEST") in TESTS_THAT_SHARE_A_MOCK
    if report["health"]["mock"] and not report["health"]["dropped"] and is_one_card and overfull_devices(report):
        # Managed memory may exceed it.
        device_memory = json.loads(tool(*arguments, "--memory=device", "--json", **options).stdout)
        assert not overfull_devices(device_memory), "the books hold more than the card"


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def report_of(*arguments):
    return as_json("report", *arguments)


def dump(*arguments):
    return json_lines(tool("dump", "--json", *arguments).stdout)


def raw_records(path, kind):
    return [record for record in dump(path, "--raw") if record["record"] == kind]


def columns(rows, *keys):
    """Each row's value for one key, or its tuple for several."""
    return [row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in rows]


def by_device(report, *keys):
    return {device["index"]: tuple(device[key] for key in keys) for device in report["devices"]}


def functions(holder):
    """The names in the stack of an event, a site or a failure, innermost first."""
    return [frame["function"] for frame in holder["stack"]]


def eventually(look, holds):
    """The first result of `look` that `holds`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(seen := look()):
        assert time.monotonic() < deadline, seen
        time.sleep(0.05)
    return seen


def install(prefix):
    """Copy the product to `prefix`, and return the copy of the tool."""
    (prefix / "bin").mkdir(parents=True)
    shutil.copytree(BUILD / "lib", prefix / "lib", symlinks=True)
    return shutil.copy(TOOL, prefix / "bin")


def joined(*paths):
    return ":".join(str(path) for path in paths if path)


# A test's card holds only what its program allocates. With MEASURED_COSTS in `env`, it is as a user gets it.
NO_COSTS = {"GPUMEMTRACE_MOCK_CONTEXT_MEMORY": 0}
MEASURED_COSTS = {"GPUMEMTRACE_MOCK_CONTEXT_MEMORY": None}


def mock_environment(gpus=1, memory=None, env=None, card=None):
    """The variables that put a program on the mock GPU without `gpumemtrace run`, added to `env`."""
    env = env or {}
    return {
        "GPUMEMTRACE_MOCK_GPUS": gpus,
        "GPUMEMTRACE_MOCK_MEMORY": memory,
        "GPUMEMTRACE_MOCK_CARD": card,
        **(NO_COSTS if card else {}),
        **env,
        "LD_LIBRARY_PATH": joined(MOCK, environment(env).get("LD_LIBRARY_PATH")),
    }


def preload_environment(folder, env=None):
    """The variables that trace a program into `folder`. Libraries in env's LD_PRELOAD follow ours."""
    env = env or {}
    library = LIBRARY
    if " " in str(library):  # The loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH.
        env = {**env, "LD_LIBRARY_PATH": joined(library.parent, environment(env).get("LD_LIBRARY_PATH"))}
        library = library.name
    return {"GPUMEMTRACE_OUTPUT": folder, **env, "LD_PRELOAD": joined(library, env.get("LD_PRELOAD"))}


def untraced(command, *, gpus=1, memory=None, card=None, env=None, **options):
    """Run `command` on the mock GPU with no tracer."""
    return run(command, env=mock_environment(gpus, memory, env, card), **options)


@dataclass
class Traced:
    """A finished program and its trace."""

    folder: Path
    stdout: str = ""
    stderr: str = ""

    @cached_property
    def all_events(self):
        """The objects of `dump --json`, nested ones included."""
        return dump(self.folder)

    @property
    def events(self):
        """The calls that the program itself made. Pools, contexts and names are left out unless it expects them."""
        unmentioned = {"pool", "context", "teardown", "mark", "label", "overhead"}
        unmentioned -= {line["event"] for line in self.expected}
        return [event for event in self.all_events if not event["nested"] and event["event"] not in unmentioned]

    @property
    def expected(self):
        return parse_expectations(self.stdout)

    def report(self, *arguments):
        return report_of(self.folder, *arguments)


def trace(command, parent, *, how="run", mock=True, gpus=1, memory=None, card=None, env=None, **options):
    """Trace `command` into a new folder under `parent`, which is also its working directory.

    `how` is "run" for `gpumemtrace run`, or "preload" for plain LD_PRELOAD. With mock=False the program
    gets whatever driver the machine or `env` gives it. `memory` is bytes per mock GPU, and `card` a name
    that --mock-card takes.
    """
    folder = Path(tempfile.mkdtemp(prefix="traced-", dir=parent)) / "trace"
    options.setdefault("cwd", parent)
    if how == "run":
        flags = [f"--mock-gpu={gpus}"] if mock else []
        if memory is not None:
            flags += ["--mock-memory", memory]
        if card:
            flags += ["--mock-card", card]
            env = {**NO_COSTS, **(env or {})}
        result = tool("run", "-o", folder, *flags, "--", *command, env=env, **options)
    else:
        assert how == "preload"
        env = mock_environment(gpus, memory, env, card) if mock else env
        result = run(command, env=preload_environment(folder, env), **options)
    return Traced(folder, result.stdout, result.stderr)
