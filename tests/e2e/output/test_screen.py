"""The default report fits on a screen and keeps its answer, and --details has all that it leaves out."""

import pytest
from harness import SOURCE, dependency, program, tool, trace
from pytorch import Workload

SCREEN_LINES = 40


def assert_fits(folder, *answers):
    text, details = tool("report", folder).stdout, tool("report", folder, "--details").stdout
    assert text.count("\n") <= SCREEN_LINES < details.count("\n")
    assert "--details" in text.splitlines()[-2] and "--details" not in details
    assert text.splitlines()[:2] == details.splitlines()[:2] and " reserved, of " in text.splitlines()[1]
    assert [answer for answer in answers if answer not in text] == []


def test_the_demo(tmp_path):
    assert_fits(trace([program("demo")], tmp_path).folder, "LEAK  ", "log_loss", "attention")


def test_a_job_with_something_for_every_section():
    assert_fits(SOURCE / "tests/e2e/releases/0.1.0/job.pack", "OUT OF MEMORY  rank 0", "Why: ", "INCOMPLETE")


@pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")
def test_a_pytorch_oom(tmp_path):
    workload = Workload("oom_in_backward")
    command = workload.command(dependency("torch-cuda") / "bin/python")
    folder = trace(command, tmp_path, card="h100", env=workload.env).folder
    assert_fits(folder, "LogSoftmaxBackward0", "Why: ", "What would help", "activations")
    remedies = tool("report", folder).stdout.split("What would help")[1].split("\n\n")[0].splitlines()[1:]
    assert remedies and all(len(line) <= 110 and line.count("iB") <= 1 for line in remedies)


@pytest.mark.parametrize("option", [["--top", "5"], ["--frames", "4"]])
def test_whoever_says_how_much_to_show_gets_all_of_it(tmp_path, option):
    text = tool("report", trace([program("demo")], tmp_path).folder, *option).stdout
    assert text.count("\n") > SCREEN_LINES and "Read back" in text
