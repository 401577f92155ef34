"""The manylinux wheel, and what pip builds from the source. Each is used with its checkout gone."""

import json
import re
import shutil
import signal
import sys
import tarfile
import zipfile

import pytest
from harness import MIB, SOURCE, as_json, dependency, executable, run, tool
from wheels import BUILD_SECONDS, BareSystem, Installed, binaries, checkout, pip, portable_wheel, virtual_environment

TENSORS = """import torch
kept = []
for _ in range(3):
    kept.append(torch.empty(2**20, device="cuda"))
"""

BUDGETS = """import ctypes, pytest
runtime = ctypes.CDLL("libcudart.so.12")
@pytest.mark.gpu_memory(max_peak="3MiB")
@pytest.mark.parametrize("mebibytes", [2, 4])
def test_block(mebibytes):
    block = ctypes.c_void_p()
    assert runtime.cudaMalloc(ctypes.byref(block), ctypes.c_size_t(mebibytes << 20)) == runtime.cudaFree(block) == 0
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return portable_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    """In the oldest Python, under a name that means something to the loader, a shell and glob()."""
    folder = tmp_path_factory.mktemp("installed") / "my env [1], {a}"
    installed = virtual_environment(folder, dependency("python-3.8") / "bin/python")
    pip("install", wheel, python=installed.python)
    return installed


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """Its environment sees scikit-build-core, since there is no index to take it from. -O0 saves time."""
    folder = tmp_path_factory.mktemp("git")
    python = dependency("wheel-tools") / "bin/python"
    installed = virtual_environment(folder / "env", python, "--system-site-packages", "--without-pip")
    url = f"git+{checkout(folder / 'checkout').as_uri()}"
    quickly = ["-C", "cmake.define.CMAKE_C_FLAGS_RELWITHDEBINFO=-O0"]
    pip("install", "--no-build-isolation", *quickly, url, python=installed.python, timeout=BUILD_SECONDS)
    shutil.rmtree(folder / "checkout")
    return installed


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


def leaking_line():
    lines = (SOURCE / "tests/programs/demo/train.c").read_text().split("\n")
    return next(number for number, line in enumerate(lines, 1) if "// the leak" in line)


def assert_traces_the_demo(start, command, **options):
    start(*command, "run", "--mock-gpu", "-o", "trace", "gpumemtrace-demo", **options)
    (device,) = json.loads(start(*command, "report", "trace", "--json", "--at", "end", **options).stdout)["devices"]
    assert device["end_allocated"] == 24 * 12 * MIB  # What log_loss() keeps in each of 24 steps.
    text = start(*command, "report", "trace", **options).stdout
    assert f"LEAK  log_loss (train.c:{leaking_line()}), called by train_step" in text
    assert "INCOMPLETE" not in text


def test_it_traces_the_demo(installed, tmp_path):
    assert_traces_the_demo(installed.run, [installed.tool], cwd=tmp_path, env={"TMPDIR": tmp_path})


def test_it_traces_pytorch(installed, tmp_path):
    (tmp_path / "tensors.py").write_text(TENSORS)
    command = ["--mock-card", "h100", "-o", "trace", dependency("torch-cuda") / "bin/python", "tensors.py"]
    installed.run(installed.tool, "run", *command, cwd=tmp_path, env={"TMPDIR": tmp_path})
    report = installed.run(installed.tool, "report", "trace", "--by", "line", "--json", cwd=tmp_path)
    (group,) = json.loads(report.stdout)["devices"][0]["groups"]
    assert (group["key"]["line"], group["bytes"]) == ("tensors.py:4", 3 * 4 * MIB)


def test_doctor_finds_nothing_missing(installed, tmp_path):
    text = installed.run(installed.tool, "doctor", cwd=tmp_path, env={"TMPDIR": tmp_path}).stdout
    assert "CUDA and HSA, in " in text


def test_there_is_one_version_and_each_tag_is_true(wheel, from_git):
    version = tool("--version").stdout.split()[1]
    assert wheel.name == f"gpumemtrace-{version}-py3-none-manylinux_2_28_x86_64.whl"
    (metadata,) = from_git.scripts.parent.glob(f"lib/*/site-packages/gpumemtrace-{version}.dist-info/WHEEL")
    assert re.findall("Tag: (.*)", metadata.read_text()) == ["py3-none-linux_x86_64"]


def test_auditwheel_agrees_with_the_tag(wheel):
    said = " ".join(run([dependency("wheel-tools") / "bin/auditwheel", "show", wheel]).stdout.split())
    assert int(re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_x86_64"', said)[1]) <= 28


def test_it_needs_nothing_but_glibc_2_28(wheel, tmp_path):
    system, command = BareSystem(tmp_path, wheel), "/opt/bin/gpumemtrace"
    assert "version 2.28" in system.run("/lib64/libc.so.6").stdout
    files = [f"/opt/{name}" for name in binaries(wheel) if ".so" in name]
    everything = ["LD_BIND_NOW=1", "LD_PRELOAD=" + ":".join(files)]
    assert len(files) > 70 and system.run(command, "--version", env=everything).stderr == ""

    assert_traces_the_demo(system.run, [command])
    assert re.search("libunwind +/opt/gpumemtrace/", system.run(command, "doctor").stdout)
    assert system.run(command, "sql", "trace", "select count(*) from processes", "--csv").stdout.split()[1] == "1"
    assert system.run(command, "export", "regions", "trace", "-o", "plot.pdf").stderr == ""
    system.run(command, "export", "regions", "trace", "-o", "plot.svg")
    assert len(set(re.findall(r'id="(glyph[^"]*)"', (tmp_path / "tmp/plot.svg").read_text()))) > 20


def test_each_bundled_library_has_a_private_name_and_a_licence(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    (licences,) = tmp_path.glob("*.dist-info/licenses")
    notice = (licences / "NOTICE").read_text()
    bundled = [tmp_path / name for name in binaries(wheel) if "/lib/gpumemtrace/" in name and "/mock/" not in name]
    assert {"libdw-gpumemtrace.so.1", "libunwind.so.8"} <= {file.name for file in bundled}
    for file in bundled:
        assert file.name in notice
        assert re.search(r"soname: \[\S+-gpumemtrace\.so", run([executable("readelf"), "--dynamic", file]).stdout)
    for package, licence in re.findall(r"^(\S+) \S+, build \S+: (.*)", notice, re.MULTILINE):
        assert licence == "blessing" or any((licences / package).iterdir())
    assert "MIT License" in (licences / "LICENSE").read_text()
    assert "GNU LESSER GENERAL" in (licences / "elfutils/COPYING-LGPLV3").read_text()
    assert "GNU GENERAL PUBLIC" in (licences / "elfutils/COPYING-GPLV3").read_text()


def test_no_binary_looks_where_it_was_built(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        files = [archive.extract(name, tmp_path) for name in binaries(wheel)]
    assert not re.findall(r"(?:RPATH|RUNPATH|NEEDED).*[\[:]/.*", run(["readelf", "--dynamic", *files]).stdout)


def test_a_traced_program_gets_none_of_the_commands_libraries(from_wheel, tmp_path):
    script = "import sqlite3, zlib; print(open('/proc/self/maps').read(), open('/proc/self/environ').read())"
    command = [from_wheel.tool, "run", "--mock-gpu", from_wheel.python, "-c", script]
    seen = from_wheel.run(*command, cwd=tmp_path, env={"TMPDIR": tmp_path}).stdout
    assert "libgpumemtrace.so" in seen and "/vendor" not in seen


@pytest.mark.parametrize("name", ["libcuda.so", "libhsa-runtime64.so"])
def test_a_name_with_no_version_is_the_same_mock(from_wheel, tmp_path, name):
    card, function = ("h100", "cuDriverGetVersion") if "cuda" in name else ("mi300x", "hsa_status_string")
    script = f"""from ctypes import *
print(len({{cast(CDLL(name).{function}, c_void_p).value for name in ("{name}", "{name}.1")}}))"""
    command = [from_wheel.tool, "run", "--mock-card", card, from_wheel.python, "-c", script]
    assert from_wheel.run(*command, cwd=tmp_path, env={"TMPDIR": tmp_path}).stdout == "1\n"


def test_plain_ld_preload_takes_the_path_that_it_prints(from_wheel, tmp_path):
    script = 'GPUMEMTRACE_OUTPUT=trace LD_PRELOAD="$(gpumemtrace --library)" gpumemtrace-demo'
    from_wheel.run("sh", "-c", script, cwd=tmp_path, env={"TMPDIR": tmp_path})
    assert as_json("report", tmp_path / "trace")["devices"][0]["end_allocated"] == 24 * 12 * MIB


def test_the_header_is_under_the_prefix_that_it_prints(from_wheel, tmp_path):
    (tmp_path / "user.c").write_text('#include <gpumemtrace/annotate.h>\nint main(void) { gpumemtrace_mark("a"); }\n')
    from_wheel.run("sh", "-c", 'cc -I"$(gpumemtrace --prefix)/include" user.c -ldl && ./a.out', cwd=tmp_path)


@pytest.mark.parametrize("way", ["command", "module"])
def test_a_program_cannot_tell_it_from_the_binary(from_wheel, tmp_path, way):
    binary = [from_wheel.run(from_wheel.tool, "--prefix").stdout.strip() + "/bin/gpumemtrace"]
    ours = [from_wheel.tool] if way == "command" else [from_wheel.python, "-m", "gpumemtrace"]
    # Python's own start-up cannot be undone where it hides that SIGPIPE was ignored.
    ignored = "INT,HUP,PIPE" if way == "command" else "INT,HUP"

    def outcome(command, script):
        shutil.rmtree(tmp_path / "trace", ignore_errors=True)
        start = ["env", "-i", f"--ignore-signal={ignored}", "--block-signal=USR1", f"TMPDIR={tmp_path}", "ODD=\udcff"]
        result = run([*start, *command, "run", "-o", "trace", "--", *script], cwd=tmp_path, status=None)
        return result.returncode, re.sub("_(RUN|INTERNAL_LAUNCH)=.*", "", result.stdout)  # Each run has its own.

    for script in ["env"], ["grep", "^Sig[BI]", "/proc/self/status"], ["printf", "%s|", "a b", "", "\udcff"]:
        assert outcome(ours, script) == outcome(binary, script) != (0, "")
    assert outcome(ours, ["sh", "-c", "exit 7"])[0] == 7
    killed = ["sh", "-c", "kill -TERM $$"]
    assert outcome(ours, killed)[0] == outcome(binary, killed)[0] in (-signal.SIGTERM, 128 + signal.SIGTERM)
    # The process that was started is the program's parent, so a signal to it has no one else to pass through.
    start = ["sh", "-c", 'echo $$; exec "$@"', "sh", *ours, "run", "--", "sh", "-c", "echo $PPID"]
    started, parent = from_wheel.run(*start, cwd=tmp_path, env={"TMPDIR": tmp_path}).stdout.split()
    assert started == parent


@pytest.mark.parametrize("scheme", ["user", "target", "prefix"])
def test_it_works_wherever_pip_puts_it(wheel, tmp_path, scheme):
    python, top = dependency("wheel-tools") / "bin/python", tmp_path / "my place"
    options, env = {
        "user": (["--user"], {"PYTHONUSERBASE": top}),
        "target": (["--target", top], {"PYTHONPATH": top}),
        "prefix": (["--prefix", top], {"PYTHONPATH": top / "lib/python3.12/site-packages"}),
    }[scheme]
    pip("install", *options, wheel, env=env)
    installed = Installed(python, top / "bin", {**env, "TMPDIR": tmp_path})
    assert_traces_the_demo(installed.run, [python, "-m", "gpumemtrace"], cwd=tmp_path)
    (tmp_path / "link").symlink_to(installed.tool)  # As pipx makes.
    assert installed.run(tmp_path / "link", "--prefix").stdout.startswith(f"{top}/")


def test_pytest_finds_the_plugin(wheel, tmp_path):
    pip("install", "--target", tmp_path / "packages", wheel)
    (tmp_path / "test_budgets.py").write_text(BUDGETS)
    installed = Installed(sys.executable, tmp_path / "packages/bin", {"PYTHONPATH": tmp_path / "packages"})
    command = [installed.tool, "run", "--mock-gpu", installed.python, "-m", "pytest", "test_budgets.py"]
    said = installed.run(*command, cwd=tmp_path, status=1).stdout
    assert "FAILED test_budgets.py::test_block[4]" in said and "1 failed, 1 passed" in said


def test_a_command_that_was_copied_away_says_so(from_wheel, tmp_path):
    (tmp_path / "bin").mkdir()
    said = run([shutil.copy(from_wheel.tool, tmp_path / "bin"), "--version"], status=2).stderr
    assert said.count("\n") == 1 and "python -m gpumemtrace" in said


def test_uninstalling_leaves_nothing(wheel, tmp_path):
    installed = virtual_environment(tmp_path / "env", dependency("python-3.14") / "bin/python")
    before = set((tmp_path / "env").rglob("*"))
    pip("install", wheel, python=installed.python)
    assert_traces_the_demo(installed.run, [installed.python, "-m", "gpumemtrace"], cwd=tmp_path)
    pip("uninstall", "gpumemtrace", python=installed.python)
    assert set((tmp_path / "env").rglob("*")) == before


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    make = "import sys, scikit_build_core.build as backend; backend.build_sdist(sys.argv[1])"
    run([dependency("wheel-tools") / "bin/python", "-c", make, folder], cwd=checkout(folder / "checkout"))
    return next(folder.glob("*.tar.gz"))


def test_the_sdist_has_every_file_of_the_checkout(sdist):
    with tarfile.open(sdist) as archive:
        packed = {name.split("/", 1)[1] for name in archive.getnames()}
    tracked = run(["git", "ls-files", "-z"], cwd=sdist.parent / "checkout").stdout.split("\0")[:-1]
    assert packed == {"PKG-INFO", *tracked}


def test_a_build_names_all_that_is_missing_at_once(sdist, tmp_path):
    for name in "cmake", "ninja", "pkg-config":
        (tmp_path / name).symlink_to(executable(name))
    shutil.copy(dependency("wheel-libraries") / "lib/pkgconfig/zlib.pc", tmp_path)
    bare = {"PATH": tmp_path, "PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": None, "CC": None}
    said = pip("wheel", "--no-build-isolation", sdist, env=bare, cwd=tmp_path, status=1).stderr
    assert said.count("CMake Error") == 1
    assert "without: a C compiler, sqlite3, libdw, libelf, libzstd, libutf8proc, yajl\n" in said
    assert "sudo apt install gcc" in said and "conda install -c conda-forge gcc" in said
