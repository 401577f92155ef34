"""check passes only a run that the trace shows whole, and a healthy run still passes."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from harness import (
    GIB,
    MIB,
    SOURCE,
    as_json,
    columns,
    executable,
    install,
    mock_environment,
    program,
    refusal,
    report_of,
    run,
    tool,
    trace,
)
from job import costs, script
from live import serving

BUDGET = ["--max-peak", "1G"]
IMPORTS = "import multiprocessing, os, subprocess, time\n"


def python(code):
    return [sys.executable, SOURCE / "tests/programs/complete/gpu.py", IMPORTS + code]


def hold(size):
    return [str(word) for word in script(f"use 0 allocate {size}")]


def shell(text):
    """HOLD stands for the program that takes steps."""
    return ["sh", "-c", text.replace("HOLD", f"{hold(0)[0]} use 0 allocate")]


def assert_incomplete(path, kind, word=""):
    result = tool("check", path, *BUDGET, status=2)
    assert result.stdout.startswith("CANNOT JUDGE") and word in result.stderr
    assert kind in columns(as_json("check", path, *BUDGET, "--allow-incomplete")["incomplete"], "kind")


def assert_whole(path):
    assert tool("check", path, *BUDGET).stdout.startswith("ok")
    report = report_of(path)
    assert report["incomplete"] == report["health"]["warnings"] == []


@pytest.mark.parametrize(
    "code, kind",
    [
        ("cuda.cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(1 << 40))", "oom"),
        ("os.abort()", "unfinished"),
        ("os.kill(os.getpid(), 9)", "unfinished"),
        ("os.kill(os.getpid(), 15)", "unfinished"),
        ("raise RuntimeError", "failed"),
    ],
)
def test_a_run_that_was_cut_short_fails_by_default(tmp_path, how, code, kind):
    assert_incomplete(trace(python(f"hold(100); {code}"), tmp_path, how=how, status=None).folder, kind)


crashes = pytest.mark.plain_library("ASan takes the signal for an error")


@crashes
@pytest.mark.parametrize("ending, word", [("kill -SEGV $$", "signal 11"), ("kill -9 $$", "signal 9"), ("exit 3", "3")])
def test_the_end_of_a_launcher_without_events_counts(tmp_path, ending, word):
    assert_incomplete(trace(shell(f"HOLD 100; {ending}"), tmp_path, status=None).folder, "failed", word)


@crashes
def test_a_crash_counts_though_the_script_goes_on(tmp_path, how):
    traced = trace(shell("HOLD 100; sh -c 'kill -SEGV $$'; true"), tmp_path, how=how)
    assert_incomplete(traced.folder, "failed", "signal 11")


def test_reasons_are_shown_and_kept_and_can_be_waived(tmp_path):
    folder = trace(shell("HOLD 100; env -i HOLD 9000; exit 3"), tmp_path, status=3).folder
    assert re.search(r"\nINCOMPLETE .*\n? *job_script could reach a GPU", tool("report", folder).stdout)
    tool("pack", folder, "-o", tmp_path / "pack")
    (tmp_path / "saved").write_text(tool("report", folder, "--json").stdout)
    for path in folder, tmp_path / "pack", tmp_path / "saved":
        verdict = as_json("check", path, *BUDGET, "--require-complete", status=2)
        assert sorted(columns(verdict["incomplete"], "kind")) == ["failed", "unrecorded"] and not verdict["passed"]
        assert tool("check", path, *BUDGET, "--allow-incomplete").stdout.startswith("ok  peak on GPU 0: at least 100")
        assert tool("check", path, "--max-peak", "1M", status=1).stdout.startswith("OVER BUDGET")
    assert "opposites" in refusal("check", folder, *BUDGET, "--allow-incomplete", "--require-complete")
    tool("check", *folder.glob("[!.]*"), *BUDGET, "--allow-incomplete")

    tool("run", "-o", folder, "--mock-gpu", "--", *hold(100))
    assert_whole(folder)


def test_an_earlier_use_of_a_launchers_id_does_not_count(tmp_path):
    launcher = {"TORCHELASTIC_RUN_ID": "again", "RANK": 0}
    start = ["run", "-o", tmp_path / "trace", "--mock-gpu", "--"]
    tool(*start, *shell("env -i HOLD 9000; HOLD 100"), env=launcher)
    assert_incomplete(tmp_path / "trace", "unrecorded")
    tool(*start, *hold(100), env=launcher)
    assert_whole(tmp_path / "trace")


ROUTES = {
    "subprocess": "subprocess.run(child, env={}, check=True)",
    "posix_spawn": "os.waitpid(os.posix_spawn(child[0], child, {}), 0)",
    "posix_spawnp": "os.environ['PATH'], name = os.path.split(child[0]); os.posix_spawnp(name, child, {}); os.wait()",
    "execve": "os.execve(child[0], child, {})",
    "fexecve": "os.execve(os.open(child[0], os.O_RDONLY), child, {})",
    "system": "del os.environ['LD_PRELOAD']; os.system(' '.join(child))",
    "popen": "del os.environ['LD_PRELOAD']; libc.popen(' '.join(child).encode(), b'r'); os.wait()",
    "no folder": "del os.environ['GPUMEMTRACE_OUTPUT']; subprocess.run(child, check=True)",
    "script": "open('go.sh', 'w').write('# Go.\\n' + ' '.join(child)); subprocess.run(['sh', 'go.sh'], env={})",
    "python": "subprocess.run([sys.executable, '-S', '-c', ''], env={})",
}


@pytest.mark.parametrize("route", ROUTES)
def test_an_unrecorded_child_that_could_reach_a_gpu_fails(tmp_path, route):
    traced = trace(python(f"hold(100); child = {hold(9000)}; {ROUTES[route]}"), tmp_path)
    assert_incomplete(traced.folder, "unrecorded", "could reach a GPU")


@pytest.mark.parametrize("child", ["env -i HOLD 9000", "env -i {engine_user}", "{static_opener}"])
def test_a_parent_without_events_leaves_word(tmp_path, how, child):
    child = child.format(**{name: program(name) for name in ("engine_user", "static_opener")})
    assert_incomplete(trace(shell(f"{child}; HOLD 100"), tmp_path, how=how).folder, "unrecorded")


@pytest.mark.plain_library("a process has room for one ASan runtime")
def test_a_plugin_in_a_namespace_of_its_own_fails(tmp_path):
    plugin = bytes(program("libengine.so"))
    traced = trace(python(f"hold(100); assert libc.dlmopen(ctypes.c_long(-1), {plugin}, 2)"), tmp_path)
    assert_incomplete(traced.folder, "unrecorded", "libengine.so")


def test_a_child_that_can_write_no_file_fails(tmp_path, how):
    traced = trace(shell("HOLD 100; ulimit -f 0; HOLD 9000"), tmp_path, how=how)
    assert_incomplete(traced.folder, "unrecorded", "job_script could not write")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can become another user")
@pytest.mark.plain_library("the sanitizers' reports go to a folder of root's")
@pytest.mark.parametrize("obstacle", ["folder", "library", "setuid"])
def test_a_child_of_another_user_fails(obstacle):
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        installed, child = install(top / "prefix"), shutil.copy(hold(0)[0], top)
        if obstacle == "library":
            (top / "prefix/lib/libgpumemtrace.so").chmod(0o700)
        if obstacle == "setuid":
            os.chown(child, 65534, -1)
            os.chmod(child, 0o4755)
        become = "" if obstacle == "setuid" else f"{executable('setpriv')} --reuid 65534"
        command = shell(f"HOLD 100; {become} {child} use 0 allocate 9000; true")
        run([installed, "run", "-o", top / "trace", "--mock-gpu", "--", *command])
        assert_incomplete(top / "trace", "unrecorded", "job_script could")
        assert not list(Path("/dev/shm").glob(f"*{next((top / 'trace').glob('*.gap')).name}"))


@pytest.mark.plain_library("the child is given no sanitizer to preload")
@pytest.mark.parametrize("size, rose", [(10, False), (9000, True)])
def test_a_child_without_a_sign_fails_if_the_devices_figure_rose(tmp_path, size, rose):
    # Only at run time does the shell learn what it starts.
    shared = costs(shared=tmp_path)
    variables = {name: str(value) for name, value in mock_environment(env=shared).items() if value is not None}
    variables["CHILD"] = " ".join([*hold(size), "post", "holds", "await", "done"])
    code = f"""
hold(1)
child = subprocess.Popen(['sh', '-c', '$CHILD'], env={variables})
while not os.path.exists('holds'):
    time.sleep(0.01)
hold(900)
open('done', 'w')
assert child.wait() == 0"""
    folder = trace(python(code), tmp_path, memory=16 * GIB, env=shared).folder
    assert_incomplete(folder, "unrecorded", "sh was not recorded, and then 8.79 GiB") if rose else assert_whole(folder)


@pytest.mark.parametrize(
    "code",
    [
        "import ctypes.util; assert ctypes.util.find_library('m')",
        "subprocess.run(['sh', '-c', 'uname | cat'], env={}, check=True)",
        "subprocess.run(STATIC, check=True); subprocess.run(STATIC, env={}, check=True)",
        "subprocess.run([sys.executable, '-S', '-c', 'exit(1)']); os.system('false')",
        "with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(hold, [10] * 4)",
    ],
)
def test_a_healthy_job_passes(tmp_path, how, code):
    code = code.replace("STATIC", repr(str(program("static_plain"))))
    assert_whole(trace(python(f"{code}\nhold(100)"), tmp_path, how=how).folder)


def test_a_harmless_child_makes_no_folder(tmp_path):
    assert not trace(shell(f"env -i uname; {program('static_plain')}"), tmp_path, how="preload").folder.exists()


def test_word_of_a_child_is_no_trace(tmp_path):
    assert "nothing was recorded" in trace(shell("env -i HOLD 100"), tmp_path).stderr


def test_a_static_command_is_named_as_the_cause(tmp_path):
    static = Path(program("static_plain"))
    for name in static, static.name:
        result = tool("run", name, cwd=tmp_path, env={"PATH": f"/nowhere:{static.parent}"})
        assert re.search("nothing was recorded: a statically linked .*static_plain", result.stderr)
    assert "static" not in tool("run", "true", cwd=tmp_path).stderr


def test_a_kill_that_is_known_is_said_plainly(tmp_path, how):
    report = tool("report", trace(python("hold(100); os.kill(os.getpid(), 9)"), tmp_path, how=how, status=-9).folder)
    assert "1 process was killed" in report.stdout and "was killed or still" not in report.stdout


def test_compaction_keeps_what_got_over_a_failure(tmp_path):
    with serving(tmp_path / "trace", "--max-size", "1M") as server:
        server.do(f"hold 0 {MIB}", f"spike {900 * MIB}", f"fail {2048 * MIB}", *[f"spike {256 * MIB}"] * 8)
        server.do(*["serve 6000"] * 12)
        server.finish()
    assert report_of(tmp_path / "trace")["health"]["folded"]["events"]
    assert_whole(tmp_path / "trace")


BUILDERS = ["captured(", "built('cuGraphAddNode', ", "built('cuGraphAddNode_v2', "]


@pytest.mark.parametrize("builder", [*BUILDERS, "built('cuGraphAddMemAllocNode', "])
def test_a_graph_that_allocates_is_held_to_the_budget(tmp_path, builder):
    folder = trace(python(f"hold(1); launch({builder}4096))"), tmp_path).folder
    assert as_json("check", folder, *BUDGET, status=1)["incomplete"] == []


@pytest.mark.parametrize("builder", BUILDERS)
def test_any_other_graph_passes(tmp_path, builder):
    assert_whole(trace(python(f"hold(1); launch({builder}0))"), tmp_path).folder)
