"""The pytest plugin, on Debian's pytest and on the newest."""

import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
from harness import PYTHON_PACKAGE, SOURCE, dependency, joined, trace, untraced

SCRIPTS = SOURCE / "tests/programs/package"
REVERSE = "def pytest_collection_modifyitems(items):\n    items.reverse()\n"


class Suite:
    def __init__(self, folder, source, python=sys.executable, packages=None):
        self.folder, self.python = folder, python
        self.env = {"PYTHONPATH": joined(PYTHON_PACKAGE, packages), "PYTHONDONTWRITEBYTECODE": 1,
                    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": None, "COLUMNS": 200}
        (folder / "test_it.py").write_text(source)
        (folder / "pytest.ini").write_text("[pytest]\naddopts = --strict-markers --junit-xml=junit.xml\n")
        shutil.copy(SCRIPTS / "gpu.py", folder)

    def command(self, *options):
        return [self.python, "-m", "pytest", "-p", "no:hypothesispytest", *options]

    def trace(self, *options, status=1, env=None, **settings):
        return trace(self.command(*options), self.folder, status=status, env={**self.env, **(env or {})}, **settings)

    def results(self):
        """By each test's name, the tag and the text of what the junit file says of it."""
        cases = ElementTree.parse(self.folder / "junit.xml").iter("testcase")
        return {case.get("name"): (case[0].tag, case[0].text) if len(case) else ("passed", "") for case in cases}

    def line(self, text):
        lines = (self.folder / "test_it.py").read_text().splitlines()
        return f"test_it.py:{next(number for number, line in enumerate(lines, 1) if text in line)}"


def peaks(stdout):
    return re.findall(r"^ *(\S.*?)  test_it.py::(\S+)$", stdout.partition("highest GPU memory peaks")[2], re.M)


def tag_for(name):
    tags = {"fails": "failure", "errs": "error", "xfails": "skipped", "skips": "skipped"}
    return tags.get(name.split("_")[1], "passed")


@pytest.mark.parametrize("client, way", [(None, "reversed"), ("pytest", "plain"), ("pytest", "xdist")])
def test_what_is_a_tests_own(tmp_path, client, way):
    python = dependency(client) / "bin/python" if client else sys.executable
    suite = Suite(tmp_path, (SCRIPTS / "budgets_suite.py").read_text(), python)
    (tmp_path / "conftest.py").write_text(REVERSE if way == "reversed" else "")
    traced = suite.trace("--gpu-memory-top=3", *(["-n2"] if way == "xdist" else []), gpus=2)

    results = suite.results()
    assert len(results) == 22
    assert {name: tag for name, (tag, _) in results.items()} == {name: tag_for(name) for name in results}
    assert "3.00 MiB on GPU 0 at its peak, 1 B over" in results["test_fails_by_a_byte"][1]
    assert suite.line("return Buffer(2 * MIB)") in results["test_fails_by_a_byte"][1]
    assert "on GPU 1" in results["test_fails_on_the_second_gpu"][1]
    assert "leaked" not in results["test_fails_by_itself"][1]
    assert "max_peak takes a size" in results["test_errs_in_a_size"][1]
    assert "'max_peek' is not a keyword" in results["test_errs_in_a_keyword"][1]
    assert peaks(traced.stdout) == [("7.00 MiB", "test_fails_though_the_wide_fixture_goes_next"),
                                    ("6.00 MiB", "test_fails_on_the_second_gpu"),
                                    ("5.00 MiB", "test_fails_in_a_thread")]
    regions = {event["size"] >> 20: event["region"] for event in traced.events if event["event"] == "allocate"}
    assert regions[64] == ["fixture wide"] and regions[6] == ["test_it.py::test_fails_on_the_second_gpu"]


@pytest.mark.parametrize("options", [[], ["-n2"]])
def test_pytorch(tmp_path, options):
    packages = next(dependency("pytest").glob("lib/python3.13/site-packages"))
    suite = Suite(tmp_path, (SCRIPTS / "torch_suite.py").read_text(), dependency("torch-cuda") / "bin/python", packages)
    traced = suite.trace("--gpu-memory-top=9", *options, card="h100")

    results = suite.results()
    assert {name for name in results if results[name][0] != "passed"} == {"test_keeps_outputs", "test_too_large"}
    assert len(results) == 6
    assert "held 128 MiB" in results["test_too_large"][1]
    assert suite.line("weights = torch.ones") in results["test_too_large"][1]
    assert "leaked 2.00 MiB" in results["test_keeps_outputs"][1]
    assert suite.line("history.append") in results["test_keeps_outputs"][1]
    listed = {name: size for size, name in peaks(traced.stdout)}
    assert listed["test_training[1]"] == listed["test_training[2]"]
    assert listed["test_selects"].startswith("at least")


JAX = """
import jax, pytest

@pytest.mark.gpu_memory(max_peak="5MiB", max_leak="0")
@pytest.mark.parametrize("turn", [1, 2])
def test_sum(turn):
    jax.jit(lambda array: (array * 2).sum())(jax.numpy.ones(2**20))
"""


def test_the_first_test_does_not_pay_for_jaxs_handles_and_tuning(tmp_path):
    jax, packages = dependency("jax-cuda"), next(dependency("pytest").glob("lib/python3.13/site-packages"))
    Suite(tmp_path, JAX, jax / "bin/python", packages).trace(status=0, card="h100", env={"CONDA_PREFIX": jax})


SMALL = """
import os, pytest, signal, subprocess
from gpu import *

@pytest.mark.gpu_memory(max_peak="1MiB")
def test_large(): Buffer(2 * MIB)

@pytest.mark.gpu_memory(max_peak="1MiB")
def test_small(): Buffer(MIB)
"""


def test_last_failed_under_plain_preload(tmp_path):
    suite = Suite(tmp_path, SMALL)
    suite.trace(how="preload")
    suite.trace("--lf", how="preload")
    assert list(suite.results()) == ["test_large"]


MOCKING = """
import pytest
from unittest import mock
from gpu import MIB, Buffer

@pytest.fixture(scope="module", autouse=True)
def mocks():
    with mock.patch("os.write", side_effect=OSError), mock.patch("os.getpid"), mock.patch("json.loads"), \\
         mock.patch("time.sleep", side_effect=AssertionError):
        yield

pytestmark = pytest.mark.gpu_memory(max_peak=1.1 * MIB, max_leak=0)

def test_fits():
    cycle = [Buffer(MIB)]
    cycle.append(cycle)

def test_is_over(): Buffer(2 * MIB)
"""


def test_a_computed_budget_in_a_suite_that_mocks_the_standard_library(tmp_path):
    suite = Suite(tmp_path, MOCKING)
    suite.trace()
    results = suite.results()
    assert results["test_fits"][0] == "passed" and "over its max_peak of 1.10 MiB" in results["test_is_over"][1]


def test_a_suite_that_uses_no_gpu_is_told_so(tmp_path):
    assert "no test allocated GPU memory" in Suite(tmp_path, "def test_plain(): pass").trace(status=0).stdout


@pytest.mark.parametrize("client", [None, "pytest"])
def test_untraced(tmp_path, client):
    suite = Suite(tmp_path, SMALL, dependency(client) / "bin/python" if client else sys.executable)
    stdout = untraced(suite.command(*(["-n1"] if client else [])), env=suite.env, cwd=tmp_path).stdout
    assert "marks of 2 tests were not checked" in stdout and "2 passed" in stdout
    (tmp_path / "test_it.py").write_text("def test_plain(): pass")
    assert "gpumemtrace" not in untraced(suite.command("-q"), env=suite.env, cwd=tmp_path).stdout.replace(
        str(tmp_path), "")


LONG = """
import os, pytest, signal
from gpu import *

def signal_reader(number):
    for pid in open(f"/proc/self/task/{os.getpid()}/children").read().split():
        if "--follow-tests" in open(f"/proc/{pid}/cmdline").read():
            os.kill(int(pid), number)

@pytest.mark.gpu_memory(max_peak="8MiB")
def test_early_peak():
    Buffer(9 * MIB)
    churn(60000)

@pytest.mark.gpu_memory(max_peak="8MiB")
def test_unread():
    signal_reader(signal.SIGSTOP)
    churn(20000)
    Buffer(9 * MIB)
    churn(80000)
    signal_reader(signal.SIGCONT)

@pytest.mark.gpu_memory(max_peak="8MiB", max_leak="0")
def test_afterwards():
    Buffer(8 * MIB)
"""


def test_compaction_gives_no_wrong_pass(tmp_path):
    suite = Suite(tmp_path, "larger = __import__('gpu').Buffer(2**30); del larger\n" + LONG)
    traced = suite.trace(env={"GPUMEMTRACE_MAX_SIZE": "1M"})
    assert traced.report()["health"]["folded"]
    results = suite.results()
    assert results["test_early_peak"][0] == results["test_unread"][0] == "failure"
    assert re.search("held 9.00 MiB|cannot be judged", results["test_early_peak"][1])
    assert "cannot be judged" in results["test_unread"][1]
    assert results["test_afterwards"][0] == "passed"


def test_each_event_is_read_once(tmp_path):
    suite = Suite(tmp_path, LONG.partition("@")[0].replace("signal_reader(number)", "bytes_read()").replace(
        "os.kill(int(pid), number)", 'return int(open(f"/proc/{pid}/io").read().split()[1])') + """
readings = []

@pytest.mark.gpu_memory(max_peak="1MiB", max_leak="0")
@pytest.mark.parametrize("turn", range(301))
def test_many(turn):
    churn(20)
    readings.append(bytes_read())

def test_the_last_cost_as_much_as_the_first():
    assert readings[300] - readings[200] < 1.5 * (readings[110] - readings[10])
""")
    assert "302 passed" in suite.trace(status=0).stdout
