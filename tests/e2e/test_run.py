"""`gpumemtrace run`: what the program is given, and that it starts, is signalled and ends as it would alone."""

import contextlib
import json
import os
import pty
import select
import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from harness import BUILD, LIBRARY, MOCK, TOOL, environment, executable, need, run, tool

ALLOCATE = """
import ctypes
cuda = ctypes.CDLL("libcuda.so.1")
context, block = ctypes.c_void_p(), ctypes.c_uint64()
assert cuda.cuInit(0) == 0
assert cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
assert cuda.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(12288)) == 0
"""

# Prints the name of each signal as it arrives. A real-time signal is delivered after the others, and ends it.
LISTEN = """
import os, signal, sys
signals = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGTSTP,
           signal.SIGCONT, signal.SIGRTMAX}
signal.pthread_sigmask(signal.SIG_BLOCK, signals)
exec(sys.argv[1])
print(os.getpid(), flush=True)
while (received := signal.sigwaitinfo(signals)).si_signo != signal.SIGRTMAX:
    print(signal.Signals(received.si_signo).name, flush=True)
"""


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(source, *arguments):
    return [sys.executable, "-I", "-S", "-c", source, *arguments]


def variables(*flags, **options):
    lines = tool("run", *flags, "env", "-0", **options).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


def sizes(folder):
    events = map(json.loads, tool("dump", folder, "--json").stdout.splitlines())
    return [event["size"] for event in events if event["event"] == "allocate"]


def compile_c(source, *arguments):
    run([executable("gcc"), "-x", "c", "-", "-x", "none", *arguments], input=source)


def assert_refused(result, *words):
    (line,) = result.stderr.splitlines()
    assert result.stdout == ""
    assert all(word in line for word in words), line


def test_default_folder_is_named_after_the_program_and_announced(tmp_path):
    result = tool("run", "--mock-gpu", *python(ALLOCATE))
    (folder,) = tmp_path.iterdir()
    assert folder.name.startswith(f"gpumemtrace.{os.path.basename(sys.executable)}.")
    assert result.stdout == ""
    assert result.stderr.splitlines() == [
        f"gpumemtrace: the trace is in {folder.name}",
        f"gpumemtrace: next: gpumemtrace report {folder.name}",
    ]
    assert sizes(folder) == [12288]


@pytest.mark.parametrize("name", ["it's $HOME; *", "-dash", "a/b/c/"])
def test_suggested_command_can_be_pasted(name):
    hint = tool("run", "--mock-gpu", f"--output={name}", *python(ALLOCATE)).stderr.split("next: ")[1]
    _, _, operand = shlex.split(hint)
    assert sizes(operand) == [12288]


def test_children_write_to_the_same_folder_wherever_they_move(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    tool("run", "--mock-gpu", "-o", "trace", "sh", "-c", '"$@"; cd elsewhere && "$@"', "sh", *python(ALLOCATE))
    assert sizes("trace") == [12288, 12288]
    assert not list((tmp_path / "elsewhere").iterdir())


def test_program_without_events_leaves_nothing(tmp_path):
    assert "nothing was recorded" in tool("run", "true").stderr
    assert not list(tmp_path.iterdir())


def test_existing_folder_is_kept_and_an_older_trace_is_not_claimed(tmp_path):
    (tmp_path / "trace").mkdir()
    tool("run", "-o", "trace", "true")
    assert (tmp_path / "trace").is_dir()
    assert "the trace is in" in tool("run", "--mock-gpu", "-o", "trace", *python(ALLOCATE)).stderr
    assert "nothing was recorded" in tool("run", "-o", "trace", "true").stderr
    assert sizes("trace") == [12288]


def test_output_is_absolute_and_the_option_beats_the_variable(tmp_path):
    inherited = {"GPUMEMTRACE_OUTPUT": "inherited"}
    assert variables(env=inherited)["GPUMEMTRACE_OUTPUT"] == str(tmp_path.resolve() / "inherited")
    assert variables("-o", "given", env=inherited)["GPUMEMTRACE_OUTPUT"] == str(tmp_path.resolve() / "given")


def test_options_set_the_librarys_variables():
    given = variables("--run-id", "night 7", "--filesystem", "network")
    assert (given["GPUMEMTRACE_RUN"], given["GPUMEMTRACE_FILESYSTEM"]) == ("night 7", "network")
    assert variables(env={"GPUMEMTRACE_FILESYSTEM": "local"})["GPUMEMTRACE_FILESYSTEM"] == "local"


def test_ranks_of_a_job_share_folder_and_run():
    job = {"SLURM_JOB_ID": 77, "SLURM_STEP_ID": 3, "SLURM_STEP_NUM_TASKS": 2}
    first, second = variables(env=job), variables(env=job)
    assert first["GPUMEMTRACE_OUTPUT"].endswith("/gpumemtrace.env.77.3")
    assert first["GPUMEMTRACE_RUN"] == second["GPUMEMTRACE_RUN"]
    assert variables()["GPUMEMTRACE_RUN"] != variables()["GPUMEMTRACE_RUN"]


@pytest.mark.parametrize("output", ["file", "file/below", "dangling", "/proc", "x" * 300])
def test_unusable_folder_is_refused_before_the_program_starts(tmp_path, output):
    (tmp_path / "file").write_text("kept")
    (tmp_path / "dangling").symlink_to("absent")
    assert_refused(tool("run", "-o", output, "echo", "started", status=2), output, "cannot write a trace")
    assert (tmp_path / "file").read_text() == "kept"


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ([], "command"),
        (["--"], "command"),
        (["--unknown", "echo"], "--unknown"),
        (["-o", "", "echo"], "--output"),
        (["--filesystem=loc", "echo"], "auto|local|network"),
        (["--run-id", "x" * 96, "echo"], "--run-id"),
        (["--mock-gpu=many", "echo"], "many"),
        (["--mock-gpu=65", "echo"], "65"),
        (["--mock-gpu", "--mock-memory", "0", "echo"], "--mock-memory"),
        (["--mock-gpu", "--mock-memory", "17T", "echo"], "17T"),
        (["--mock-memory", "1G", "echo"], "--mock-gpu"),
    ],
)
def test_bad_usage_is_one_line(tmp_path, arguments, word):
    assert_refused(tool("run", *arguments, status=2), word)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--mock-gpu", "--mock-memory", "2GB"], [1, 2 * 10**9]),
        (["--mock-gpu=64", "--mock-memory=16TiB"], [64, 2**44]),
    ],
)
def test_mock_options_reach_the_mock(flags, expected):
    ask = """
import ctypes
cuda, count, capacity = ctypes.CDLL("libcuda.so"), ctypes.c_int(), ctypes.c_size_t()
cuda.cuInit(0), cuda.cuDeviceGetCount(ctypes.byref(count)), cuda.cuDeviceTotalMem_v2(ctypes.byref(capacity), 0)
print([count.value, capacity.value])
"""
    assert json.loads(tool("run", *flags, *python(ask)).stdout) == expected


def test_arguments_and_streams_belong_to_the_program():
    script = 'cat; printf "[%s]" "$@"; echo own >&2'
    result = tool("run", "sh", "-c", script, "sh", "--help", "-o", "", "--", "a b", input="in")
    assert result.stdout == "in[--help][-o][][--][a b]"
    assert result.stderr.startswith("own\n")


def test_program_inherits_descriptors_and_signal_state_unchanged():
    launch = """
import os, signal, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN), signal.signal(signal.SIGHUP, signal.SIG_IGN)
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})
os.dup2(1, 9)
os.execvp(sys.argv[1], sys.argv[1:])
"""
    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        assert run(python(launch, TOOL, "run", *command)).stdout == run(python(launch, *command)).stdout


@pytest.mark.plain_library("it compares the whole of LD_PRELOAD")
def test_users_libraries_follow_ours():
    own = {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/own"}
    plain, mocked = variables(env=own), variables("--mock-gpu", env=own)
    first, second = plain["LD_PRELOAD"].split(":")
    assert os.path.basename(first) == LIBRARY.name
    assert (second, plain["LD_LIBRARY_PATH"]) == ("libm.so.6", "/own")
    assert mocked["LD_PRELOAD"].startswith(f"{first}:")
    assert mocked["LD_PRELOAD"].endswith(":libm.so.6")
    assert mocked["LD_LIBRARY_PATH"].endswith("/mock:/own")


@pytest.mark.parametrize(
    ("library", "function"),
    [
        ("libcuda.so.1", "cuInit"),
        ("libcudart.so.12", "cudaFree"),
        ("libcudart.so.13", "cudaFree"),
        ("libhsa-runtime64.so.1", "hsa_init"),
    ],
)
def test_mock_wins_over_a_library_in_the_rpath(tmp_path, library, function):
    need((MOCK / library).exists(), f"the vendor's headers, to build the mock {library}")
    compile_c(f"int {function}(long unused) {{ return 99; }}", "-shared", f"-Wl,-soname,{library}", "-o", library)
    source = f"int {function}(long); int main(void) {{ return {function}(0); }}"
    compile_c(source, library, f"-Wl,--disable-new-dtags,-rpath,{tmp_path}", "-o", "app")
    run(["./app"], env={"LD_LIBRARY_PATH": MOCK}, status=99)
    tool("run", "--mock-gpu", "./app", status=0)


@pytest.mark.parametrize("major", [12, 13])
def test_program_talks_to_one_mock_runtime_though_both_are_loaded(major):
    source = """
int cudaMalloc(void **, unsigned long), cudaGetLastError(void);
int main(void) { void *block; return cudaMalloc(&block, 1ul << 50) ? cudaGetLastError() : 99; }
"""
    compile_c(source, MOCK / f"libcudart.so.{major}", "-o", "app")
    tool("run", "--mock-gpu", "./app", status=2)  # cudaErrorMemoryAllocation


@pytest.mark.plain_library("the program brings its own sanitizer")
def test_address_sanitizer_starts_and_keeps_the_users_options():
    source = "#include <stdlib.h>\nint main(int n, char **v) { char *p = malloc(1); free(p); return n > 1 && *p; }"
    compile_c(source, "-fsanitize=address", "-o", "app")
    options = {"ASAN_OPTIONS": "exitcode=42:detect_leaks=0"}
    tool("run", "--mock-gpu", "./app", env=options)
    assert "heap-use-after-free" in tool("run", "./app", "fail", env=options, status=42).stderr


def install(prefix):
    (prefix / "bin").mkdir(parents=True)
    shutil.copytree(BUILD / "lib", prefix / "lib", symlinks=True)
    return shutil.copy(TOOL, prefix / "bin")


@pytest.mark.parametrize("name", ["plain", "a space", "a:colon", "a;semicolon", "$LIB"])
def test_installation_works_under_any_name_and_through_a_link(tmp_path, name):
    (tmp_path / "link").symlink_to(install(tmp_path / name))
    for folder in ("first", "second"):
        result = run(["./link", "run", "--mock-gpu", "-o", folder, *python(ALLOCATE)], env={"TMPDIR": tmp_path})
        assert len(result.stderr.splitlines()) == 2
        assert sizes(folder) == [12288]


def test_link_is_not_put_where_others_can_write(tmp_path):
    links = tmp_path / f"gpumemtrace-{os.geteuid()}"
    links.mkdir()
    links.chmod(0o777)
    result = run([install(tmp_path / "a space"), "run", "echo"], env={"TMPDIR": tmp_path}, status=2)
    assert_refused(result, str(links))


def test_missing_libraries_are_named(tmp_path):
    copy = install(tmp_path / "prefix")
    shutil.rmtree(tmp_path / "prefix/lib/gpumemtrace")
    assert_refused(run([copy, "run", "--mock-gpu", "echo"], status=2), "mock")
    (tmp_path / "prefix/lib" / LIBRARY.name).unlink()
    assert_refused(run([copy, "run", "echo"], status=2), LIBRARY.name)


@pytest.mark.parametrize("status", [0, 1, 2, 127, 130, 255])
def test_exit_status_is_the_programs(status):
    assert tool("run", "sh", "-c", f"exit {status}", status=None).returncode == status


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL", "SIGSEGV", "SIGPIPE"])
def test_death_by_signal_is_repeated_after_the_trace_is_announced(name):
    number = signal.Signals[name].value
    die = f"import os; libc = ctypes.CDLL(None); libc.signal({number}, None); os.kill(os.getpid(), {number})"
    result = tool("run", "--mock-gpu", "-o", "trace", *python(ALLOCATE + die), status=-number)
    assert "the trace is in trace" in result.stderr


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [("no-such-command", 127, "not found"), ("./absent", 127, "No such file"), ("./data", 126, "Permission denied")],
)
def test_command_that_cannot_start_ends_as_in_a_shell(tmp_path, command, status, cause):
    (tmp_path / "data").touch()
    assert_refused(tool("run", command, status=status), command, cause)
    assert os.listdir() == ["data"]


def test_status_survives_a_reader_of_stderr_that_has_gone():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([TOOL, "run", "sh", "-c", "exit 7"], stderr=writer, env=environment()).returncode == 7
    os.close(writer)


@contextlib.contextmanager
def started(command, **options):
    options = {"stdin": subprocess.PIPE, "start_new_session": True, **options}
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, env=environment(), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(process):
    assert select.select([process.stdout], [], [], 30)[0], "the program went quiet"
    return process.stdout.readline().decode().strip()


def assert_no_more_signals(process):
    process.send_signal(signal.SIGRTMAX)
    assert next_line(process) == ""
    assert process.wait(30) == 0


def test_closing_stdout_is_seen_at_once():
    with started([TOOL, "run", "sh", "-c", "exec >&-; read line"]) as process:
        assert next_line(process) == ""
        assert process.poll() is None


def test_signals_sent_to_us_are_forwarded_once():
    with started([TOOL, "run", *python(LISTEN, "")]) as process:
        next_line(process)
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1"):
            process.send_signal(signal.Signals[name])
            assert next_line(process) == name
        assert_no_more_signals(process)


def test_signal_from_the_program_is_not_sent_back():
    with started([TOOL, "run", *python(LISTEN, "os.kill(os.getppid(), signal.SIGUSR1)")]) as process:
        next_line(process)
        assert_no_more_signals(process)


def test_killing_us_kills_the_program():
    with started([TOOL, "run", *python(LISTEN, "signal.alarm(60)")]) as process:
        next_line(process)
        process.kill()
        assert next_line(process) == ""


def test_job_stops_and_continues():
    options = {"start_new_session": False, "preexec_fn": os.setpgrp}
    with started([TOOL, "run", *python(LISTEN, "")], **options) as process:
        next_line(process)
        process.send_signal(signal.SIGTSTP)
        assert next_line(process) == "SIGTSTP"
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        process.send_signal(signal.SIGCONT)
        assert next_line(process) == "SIGCONT"
        assert_no_more_signals(process)


@contextlib.contextmanager
def on_terminal(prelude):
    keyboard, terminal = pty.openpty()
    name = os.ttyname(terminal)
    options = {"stdin": terminal, "preexec_fn": lambda: os.close(os.open(name, os.O_RDWR))}
    with open(keyboard, "wb", buffering=0) as keys, started([TOOL, "run", *python(LISTEN, prelude)], **options) as job:
        os.close(terminal)
        next_line(job)
        yield job, keys


def test_control_c_is_not_doubled():
    with on_terminal("") as (process, keys):
        # While we are stopped the program takes its copy, so a second one could not merge with the first.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        keys.write(b"\x03")
        assert next_line(process) == "SIGINT"
        process.send_signal(signal.SIGCONT)
        assert next_line(process) == "SIGCONT"
        assert_no_more_signals(process)


def test_control_c_reaches_a_program_in_its_own_group():
    with on_terminal("os.setpgrp()") as (process, keys):
        keys.write(b"\x03")
        assert next_line(process) == "SIGINT"
        assert_no_more_signals(process)


def test_hang_up_reaches_the_program_when_we_lead_the_session():
    with on_terminal("") as (process, keys):
        keys.close()
        assert next_line(process) == "SIGHUP"
