"""The steps of CUDA PyTorch on the mock, against what the loops say of themselves."""

import pytest
from harness import MIB, columns, dependency, json_lines, report_of, tool, trace
from live import size_of
from pytorch import SCRIPTS, Workload

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

COUNT = 4
LOOPS = """foreach fused sgd accumulation checkpointed compiled hand_written convnet llama ddp fsdp2 gan two_optimizers
closure evaluation warm_up inference same_input parentless no_modules token_by_token with_a_cache""".split()
SINGLE_PASSES = ["single_pass", "single_parentless_pass"]


def traced_loops(folder, count, *names, limit="off"):
    command = [dependency("torch-cuda") / "bin/python", SCRIPTS / "steps.py", count, *names]
    return trace(command, folder, card="h100", env={**Workload("").env, "GPUMEMTRACE_MAX_SIZE": limit}, timeout=600)


@pytest.fixture(scope="module")
def loops(tmp_path_factory):
    """One run, since importing PyTorch takes longer than all of the loops."""
    traced = traced_loops(tmp_path_factory.mktemp("steps"), COUNT, *LOOPS, *SINGLE_PASSES)
    counts = dict(columns(traced.report()["processes"], "pid", "steps"))
    return traced, {said["name"]: {**said, "steps": counts[said["pid"]]} for said in json_lines(traced.stdout)}


@pytest.mark.parametrize("name", LOOPS)
def test_steps_are_counted_and_end_with_the_loops_body(loops, name):
    traced, said = loops[0], loops[1][name]
    assert said["steps"] == len(said["held"]) >= COUNT
    for step in (2, said["steps"]):
        report = traced.report("--pid", said["pid"], "--at", f"step:{step}")
        assert report["devices"][0]["at"]["allocated"] == said["held"][step - 1]


@pytest.mark.parametrize("name", SINGLE_PASSES)
def test_a_single_pass_is_no_step(loops, name):
    assert loops[1][name]["steps"] is None


def what_survives(path):
    reports = [report_of(path, "--at", at, "--by", "step,role,module", "--top", 10000) for at in ("peak", "end")]
    return columns(reports[0]["processes"], "steps"), [report["devices"][0]["groups"] for report in reports]


@pytest.mark.parametrize("name, count", [("keeps_outputs", 700), ("gan", 700), ("inference", 1000)])
def test_a_long_run_under_a_limit_agrees_with_its_twin(tmp_path, name, count):
    whole, limited = (traced_loops(tmp_path, count, name, limit=limit).folder for limit in ("off", "1M"))
    assert "compacted away" in tool("report", limited).stderr and size_of(limited) <= MIB
    tool("pack", limited, "-o", tmp_path / "packed")
    wanted = what_survives(whole)
    assert count in wanted[0]
    assert what_survives(limited) == wanted == what_survives(tmp_path / "packed")


def test_roles_modules_and_steps_survive_a_kill_under_a_limit(tmp_path):
    count = 1500
    folder = traced_loops(tmp_path, count, "killed", limit="1M").folder
    assert "compacted away" in tool("report", folder).stderr
    tool("pack", folder, "-o", tmp_path / "packed")
    weights = {"0": (64 + 1) * 256 * 4, "2": 256 * 64 * 4 + 512}
    copies = {"parameter": 1, "gradient": 1, "optimizer": 2}
    for path in folder, tmp_path / "packed":
        report = report_of(path, "--at", "end", "--by", "role,module", "--top", 100)
        assert count in columns(report["processes"], "steps")
        groups = columns(report["devices"][0]["groups"], "key", "bytes")
        held = {(key["role"], key["module"]): size for key, size in groups}
        assert {key: size for key, size in held.items() if key[0] in copies} == {
            (role, module): number * size for role, number in copies.items() for module, size in weights.items()
        }
