"""The installed tree, the packages, and what comes with them."""

import json
import re
import time

import pytest
from harness import PLAIN_BUILD, executable, run

pytestmark = pytest.mark.plain_library("only the plain build is installed")

USES_THE_HEADER = '#include <gpumemtrace/annotate.h>\nint main(void) { gpumemtrace_mark("here"); return 0; }\n'


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, and then moved to another."""
    folder = tmp_path_factory.mktemp("install")
    run([executable("cmake"), "--install", PLAIN_BUILD, "--prefix", folder / "first place"])
    return (folder / "first place").rename(folder / "second place")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    executable("dpkg-shlibdeps")
    folder = tmp_path_factory.mktemp("packages")
    run([executable("cpack"), "--config", PLAIN_BUILD / "CPackConfig.cmake", "-B", folder], cwd=folder)
    return folder


def assert_traces_the_demo(prefix, folder):
    tool, demo = prefix / "bin/gpumemtrace", prefix / "bin/gpumemtrace-demo"
    for file in tool, demo, *(prefix / "lib").rglob("*.so*"):  # Nothing may come from the build tree.
        assert not re.search(r"(RPATH|RUNPATH).*[\[:]/", run([executable("readelf"), "--dynamic", file]).stdout)
    run([tool, "run", "--mock-gpu", "-o", folder / "trace", demo], env={"TMPDIR": folder})
    (device,) = json.loads(run([tool, "report", folder / "trace", "--json", "--at", "end"]).stdout)["devices"]
    assert device["end_allocated"] == 24 * 12 * 2**20  # What log_loss() keeps in each of 24 steps.
    (leak,) = [frame for frame in device["sites"][0]["stack"] if frame["function"] == "log_loss"]
    assert "// the leak" in (prefix / "share/doc/gpumemtrace/train.c").read_text().split("\n")[leak["line"] - 1]


def test_the_moved_tree_traces_the_demo(prefix, tmp_path):
    assert_traces_the_demo(prefix, tmp_path)


def test_the_tarball_traces_the_demo(packages, tmp_path):
    run(["tar", "xf", next(packages.glob("*.tar.gz"))], cwd=tmp_path)
    assert_traces_the_demo(next(tmp_path.iterdir()), tmp_path)


def test_the_deb_traces_the_demo_and_puts_the_library_where_the_loader_looks(packages, tmp_path):
    deb = next(packages.glob("*.deb"))
    run(["dpkg-deb", "--extract", deb, tmp_path / "root"])
    assert (tmp_path / "root/usr/lib/libgpumemtrace.so").is_file()
    assert_traces_the_demo(tmp_path / "root/usr", tmp_path)
    searched = run([executable("zsh"), "-fc", "print -l $fpath"], env={"FPATH": None}).stdout.split()
    assert any((tmp_path / f"root{folder}/_gpumemtrace").exists() for folder in searched)
    needs = re.findall(r"lib[\w+.-]+", run(["dpkg-deb", "--field", deb, "Depends"]).stdout)
    assert "libunwind8" in needs and not [name for name in needs if re.search("cuda|hsa|hip", name)]


def test_the_python_package_finds_the_tree(prefix):
    script = "from importlib.metadata import version; print('gpumemtrace', version('gpumemtrace'))"
    python, env = executable("python3"), {"PYTHONPATH": prefix / "lib/gpumemtrace/python"}
    assert run([python, "-m", "gpumemtrace", "--prefix"], env=env).stdout == f"{prefix}\n"
    assert run([python, "-c", script], env=env).stdout == run([prefix / "bin/gpumemtrace", "--version"]).stdout


def test_pkg_config_finds_the_header(prefix, tmp_path):
    (tmp_path / "user.c").write_text(USES_THE_HEADER)
    build = 'eval "cc user.c $(pkg-config --cflags --libs gpumemtrace)" && ./a.out'
    run(["sh", "-c", build], cwd=tmp_path, env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})


def test_cmake_finds_the_header_and_the_command(prefix, tmp_path):
    (tmp_path / "user.c").write_text(USES_THE_HEADER)
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.18)
        project(user C)
        find_package(gpumemtrace 0.1 REQUIRED)
        add_executable(user user.c)
        target_link_libraries(user gpumemtrace::annotate)
        add_custom_target(version ALL gpumemtrace::gpumemtrace --version DEPENDS "${gpumemtrace_PRELOAD}")""")
    run(["cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"], cwd=tmp_path)
    assert re.search(r"^gpumemtrace \d", run(["cmake", "--build", "build"], cwd=tmp_path).stdout, re.MULTILINE)


def test_the_man_page_renders_cleanly(prefix):
    page = run([executable("groff"), "-man", "-ww", "-Tascii", "-P-cbu", prefix / "share/man/man1/gpumemtrace.1"])
    assert page.stderr == ""
    assert re.search("Example:\n +gpumemtrace run -o trace -- ./app\n", page.stdout)
    for line in ("report", "export", "-o, --output DIR", "--mock-memory SIZE", "EXIT STATUS"):
        assert re.search(f"^ *{line}$", page.stdout, re.MULTILINE)


COMPLETIONS = [("rep", "report"), ("export spe", "speedscope"), ("run --free-s", "--free-stacks")]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion_in_a_real_shell(prefix, tmp_path, shell):
    (tmp_path / "rc").write_text(f'source "{prefix}/share/bash-completion/completions/gpumemtrace"; PS1=ready:')
    (tmp_path / ".zshrc").write_text(
        f'fpath+=("{prefix}/share/zsh/site-functions"); autoload -U compinit; compinit -u; PS1=ready:'
    )
    start = {"bash": ["--rcfile", "rc"], "zsh": ["--no-globalrcs"]}[shell]
    tmux = [executable("tmux"), "-S", "socket", "-f", "/dev/null"]

    def wait_for(text):
        for _ in range(600):
            screen = run([*tmux, "capture-pane", "-p"], cwd=tmp_path).stdout
            if text in screen:
                return
            time.sleep(0.05)
        pytest.fail(f"no {text!r} in\n{screen}")

    env = {"ZDOTDIR": tmp_path, "HISTFILE": tmp_path / "history", "PATH": f"{prefix}/bin:/usr/bin:/bin"}
    run([*tmux, "new-session", "-d", executable(shell), *start], cwd=tmp_path, env=env)
    try:
        wait_for("ready:")
        for typed, word in COMPLETIONS:
            run([*tmux, "send-keys", "C-u", f"gpumemtrace {typed}", "Tab"], cwd=tmp_path)
            wait_for(" ".join(["gpumemtrace", *typed.split()[:-1], word]))
    finally:
        run([*tmux, "kill-server"], cwd=tmp_path)
