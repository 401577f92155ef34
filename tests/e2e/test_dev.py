"""The parts of ./dev that decide whether a run counts as green."""

import re
import sys

import pytest
from harness import SOURCE, executable, run

CMOCKA_PROGRAM = """
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
static void good(void **state) {}
static void bad(void **state) { fail(); }
int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(good), cmocka_unit_test(bad), cmocka_unit_test(good)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
"""

PYTEST_FILE = """
import pytest
def test_good(): pass
def test_hardware(): pytest.skip("needs a GPU: for a kernel")
def test_client(): pytest.skip("needs a client, to build a program")
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """What CTest leaves after a cmocka program, a pytest file, a plain failure and a missing program."""
    folder = tmp_path_factory.mktemp("results")
    (folder / "unit.c").write_text(CMOCKA_PROGRAM)
    (folder / "test_some.py").write_text(PYTEST_FILE)
    run([executable("cc"), "unit.c", "-o", "unit", "-lcmocka"], cwd=folder)
    (folder / "CTestTestfile.cmake").write_text(
        "add_test(unit ./unit)\n"
        f'add_test(some "{sys.executable}" -m pytest test_some.py --junitxml=some.xml)\n'
        "add_test(plain false)\n"
        "add_test(absent ./absent)\n"
    )
    run([executable("ctest"), "--output-junit", "ctest.xml"], cwd=folder, status=None)
    return folder


@pytest.mark.parametrize("ci, line", [("", "3 passed, 3 failed, 2 skipped"), ("true", "3 passed, 4 failed, 1 skipped")])
def test_the_summary_counts_cases(results, ci, line):
    summary = run([sys.executable, SOURCE / ".dev/summary.py", results], env={"CI": ci}, status=1).stdout
    assert summary.splitlines()[-1] == line
    assert "failed: unit: bad\n" in summary
    assert re.search(r"^skipped: ./dev gpu-test .*\n +1  needs a GPU: for a kernel$", summary, re.MULTILINE)


def test_the_summary_groups_skips_and_says_how_to_get_what_they_need(results):
    summary = run([sys.executable, SOURCE / ".dev/summary.py", results, results], env={"CI": None}, status=1).stdout
    assert re.search(r"^skipped: ./dev test installs .*micromamba.*\n +2  needs a client$", summary, re.MULTILINE)


def test_the_summary_adds_up_passes_and_fails_one_that_never_ran(results, tmp_path):
    command = [sys.executable, SOURCE / ".dev/summary.py", results, results, tmp_path]
    summary = run(command, env={"CI": None}, status=1).stdout
    assert summary.endswith(f"failed: {tmp_path}: ctest (it did not run)\n6 passed, 7 failed, 4 skipped\n")


FAULTY_PROGRAM = """
#include <stdlib.h>
int main(int count, char **words)
{
    char *volatile block = malloc(1);
    if (*words[1] == 'o')
        block[1] = 0;
    block = NULL;
    return *words[1] == 's' ? count << 31 : 0;
}
"""

CARELESS_TESTS = """
import subprocess, pytest
@pytest.mark.parametrize("command", ["app overflow", "app shift", "app leak", "gpumemtrace leak"])
def test(command): subprocess.run(f"./{command} 2>/dev/null; true", shell=True)
"""


def test_a_sanitizer_report_fails_a_test_that_ignores_it(tmp_path):
    (tmp_path / "app.c").write_text(FAULTY_PROGRAM)
    (tmp_path / "test_careless.py").write_text(CARELESS_TESTS)
    run([executable("gcc"), "-fsanitize=address,undefined", "app.c", "-o", "app"], cwd=tmp_path)
    (tmp_path / "gpumemtrace").hardlink_to(tmp_path / "app")
    command = [sys.executable, "-m", "pytest", "-p", "sanitizers", "-rE"]
    output = run(command, cwd=tmp_path, env={"PYTHONPATH": SOURCE / "tests/e2e"}, status=1).stdout
    assert re.findall(r"^ERROR \S+\[(.*?)\]", output, re.MULTILINE) == ["app overflow", "app shift", "gpumemtrace leak"]


def install(deps, row, ci="", status=0):
    """Install `row` with an installer that leaves a file behind, and then runs its arguments."""
    script = """
        say() { echo "$*"; }
        source "$ROOT/.dev/setup.sh"
        install_with_test() { mkdir "$1" && touch "$1/file" && "${@:2}"; }
        install_clients "$1"
    """
    env = {"ROOT": SOURCE, "GPUMEMTRACE_DEPS": deps, "CI": ci}
    return run(["bash", "-euc", script, "bash", row], env=env, status=status).stdout


def test_only_a_finished_install_counts(tmp_path):
    assert "cannot install client" in install(tmp_path, "client test false")
    assert "cannot install client" in install(tmp_path, "client test false", ci="true", status=2)
    assert not (tmp_path / "client/.installed").exists()

    assert install(tmp_path, "client test true") == "installing client\n"
    assert install(tmp_path, "client test true") == ""
    assert install(tmp_path, "client test true 2.0") == "installing client\n"


def test_a_missing_conda_is_named_once(tmp_path):
    script = """
        say() { echo "$*"; }
        source "$ROOT/.dev/setup.sh"
        find_conda() { false; }
        install_with_test() { mkdir "$1"; }
        install_clients "first conda a" "second test b" "third conda c" "had conda d"
    """
    (tmp_path / "had").mkdir()
    (tmp_path / "had/.installed").write_text("d\n")
    env = {"ROOT": SOURCE, "GPUMEMTRACE_DEPS": tmp_path, "CI": None}
    installing, missing = run(["bash", "-euc", script], env=env).stdout.splitlines()
    assert installing == "installing second"
    assert missing.startswith("cannot install first third: ") and "micromamba" in missing
    run(["bash", "-euc", script], env={**env, "CI": "true"}, status=2)
