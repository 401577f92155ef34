"""`import gpumemtrace`: regions, marks, labels, and notebooks."""

import json
import sys

import pytest
from harness import PYTHON_PACKAGE, SOURCE, dependency, joined, run, trace, untraced

SCRIPTS = SOURCE / "tests/programs/package"
ENV = {"PYTHONPATH": joined(PYTHON_PACKAGE, SCRIPTS), "PYTHONDONTWRITEBYTECODE": 1}


def python_of(client):
    return dependency(client) / "bin/python" if client else sys.executable


def allocations(traced):
    return [event for event in traced.all_events if event["event"] == "allocate"]


def labels(traced):
    """The sizes of the labelled blocks at the peak."""
    return {row["label"]: row["bytes"] for row in traced.report()["devices"][0]["labels"] if row["label"]}


@pytest.mark.parametrize("client", [None, "python-3.8", "python-3.14"])
def test_regions_follow_threads_generators_and_tasks(tmp_path, client):
    traced = trace([python_of(client), SCRIPTS / "annotated.py"], tmp_path, env=ENV)
    found = {str(event["size"]): event["region"] for event in allocations(traced) if event["size"] > 1}
    assert found == json.loads(traced.stdout)
    assert labels(traced) == {"array": 1000, "address": 1001, "pointer": 1002}
    assert [event["label"] for event in traced.all_events if event["event"] == "mark"] == ["done"]


def test_our_frames_are_not_shown(tmp_path):
    traced = trace([sys.executable, SCRIPTS / "annotated.py"], tmp_path, env=ENV)
    groups = traced.report("--by", "site", "--top", "100")["devices"][0]["groups"]
    sites = " ".join(group["key"]["site"] for group in groups)
    assert "recurse annotated.py" in sites and "_regions.py" not in sites


def test_untraced_nothing_is_loaded():
    untraced([sys.executable, SCRIPTS / "annotated.py"], env=ENV)
    script = """import sys, gpumemtrace
with gpumemtrace.region("a"): gpumemtrace.mark("b"), gpumemtrace.label(1, "c"), gpumemtrace.report()
assert gpumemtrace.region("a")(len) is len and not {"ctypes", "inspect", "subprocess"} & set(sys.modules)
assert "libgpumemtrace" not in open("/proc/self/maps").read()"""
    assert "not traced" in run([sys.executable, "-S", "-c", script], env=ENV).stderr


def test_a_decorator_without_a_name_is_refused():
    script = "import gpumemtrace\n@gpumemtrace.region\ndef f(): pass"
    assert 'gpumemtrace.region("load")' in run([sys.executable, "-c", script], env=ENV, status=1).stderr


def test_pytorch_and_its_compiler(tmp_path):
    traced = trace([python_of("torch-cuda"), SCRIPTS / "compiled.py"], tmp_path, card="h100", env=ENV)
    assert labels(traced) == {"weights": 4096}
    assert allocations(traced)[-1]["region"][0] == "step"


@pytest.mark.parametrize("client, array", [
    ("cupy-12", "import cupy; array = cupy.empty(1024, 'f4')[5:]"),
    ("jax-cuda", "import jax, numpy; array = jax.device_put(numpy.ones(1024, 'f4'))"),
])
def test_arrays_are_labelled(tmp_path, client, array):
    script = f"import gpumemtrace; {array}; gpumemtrace.label(array, 'mine')"
    script += "; import weakref; weak = weakref.ref(array); del array; assert weak() is None"
    env = {**ENV, "CONDA_PREFIX": dependency(client)}
    assert labels(trace([python_of(client), "-c", script], tmp_path, card="h100", env=env)) == {"mine": 4096}


def test_each_cell_of_a_notebook_is_a_region(tmp_path, how):
    cells = [
        "import gpumemtrace, asyncio, os; from gpu import *; a = Buffer(MIB)",
        "os.chdir('/')",
        "with gpumemtrace.region('load'):\n    await asyncio.sleep(0.01)\n    b = Buffer(2 * MIB)",
        "%%capture\nc = Buffer(4 * MIB)",
        "def make():\n    return Buffer(8 * MIB)\n",
        "\n\n!true\nd = make()",
        "gpumemtrace.report('--by', 'region'); gpumemtrace.report()",
    ]
    env = {**ENV, "HOME": tmp_path, "GPUMEMTRACE_OUTPUT": "relative"}
    traced = trace([python_of("pytest"), SCRIPTS / "notebook.py", *cells], tmp_path, how=how, env=env)
    rows = [" ".join(line.split()) for line in traced.stdout.splitlines()]
    for size, region in ("1.00 MiB", "cell 1"), ("2.00 MiB", "cell 3 > load"), ("4.00 MiB", "cell 4"):
        assert any(row.startswith(size) and row.endswith(region) for row in rows), traced.stdout
    for place in "<module> cell 1:1", "<module> cell 3:3", "make cell 5:2", "<module> cell 6:2":
        assert any(row.endswith(place) for row in rows), traced.stdout
