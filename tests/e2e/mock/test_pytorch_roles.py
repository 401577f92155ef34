"""Roles, modules and operators on real PyTorch, against what PyTorch itself says from inside the program."""

import signal
from functools import cache
from types import SimpleNamespace

import pytest
from harness import SOURCE, as_json, columns, dependency, dump, report_of, tool, trace
from pytorch import SCRIPTS, Workload
from role_scores import scores_by_workload

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

# Each list is one process. Models of different classes with the same children would have to be told apart by a
# prefix, and a node that fails leaves its region open, which decides what goes together and in which order.
PROCESSES = {
    "eager": [
        *("foreach", "fused", "hand_written", "autocast", "accumulation", "checkpointing", "reentrant", "convnet"),
        *("assigned", "resumed", "inference", "ddp", "ddp_with_views", "killed_in_backward"),
    ],
    "llama": ["llama", "fsdp2"],
    "no_optimizer": ["no_modules", "home_made", "home_made_anew", "keeps_copies"],
    "failing": ["compiled", "oom_in_forward", "oom_in_backward"],
}
WORKLOADS = {name: process for process, names in PROCESSES.items() for name in names}
WITHOUT_BACKWARD = {"inference", "oom_in_forward"}
WITHOUT_GRADIENTS = {*WITHOUT_BACKWARD, "oom_in_backward"}
LEAST_ROLES = {"ddp": 0.93, "reentrant": 0.93, "no_modules": 0.93}


def run_workloads(names, folder, **env):
    command = [dependency("torch-cuda") / "bin/python", SCRIPTS / "roles.py", *names]
    status = -signal.SIGKILL if "killed_in_backward" in names else 0
    env = {**Workload("roles").env, "HOME": folder, "TORCHINDUCTOR_COMPILE_THREADS": 1, **env}
    return trace(command, folder, card="h100", env=env, status=status, timeout=600).folder


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    @cache
    def of_process(process):
        folder = run_workloads(PROCESSES[process], tmp_path_factory.mktemp(process))
        return SimpleNamespace(folder=folder, scores=scores_by_workload(folder))

    return of_process


@pytest.mark.parametrize("name", WORKLOADS)
def test_roles_at_the_peak(traced, name):
    score = traced(WORKLOADS[name]).scores[name]["role"]
    assert score.share >= LEAST_ROLES.get(name, 0.98), score


@pytest.mark.parametrize("name", sorted(WORKLOADS.keys() - {"no_modules"}))
def test_modules(traced, name):
    kinds = {"parameter", "forward", "backward", "gradient", "optimizer"}
    kinds -= {"backward"} if name in WITHOUT_BACKWARD else set()
    kinds -= {"gradient", "optimizer"} if name in WITHOUT_GRADIENTS else set()
    kinds -= {"optimizer"} if name in ("killed_in_backward", *PROCESSES["no_optimizer"]) else set()
    kinds -= {"forward", "backward"} if name == "compiled" else set()
    # One block holds the gradients of many modules there.
    kinds -= {"gradient"} if name in ("fsdp2", "ddp_with_views") else set()
    scores = traced(WORKLOADS[name]).scores[name]
    assert {kind: score for kind in kinds if (score := scores[f"module of {kind}"]).share < 0.98} == {}


@pytest.mark.parametrize("name", ["fsdp2", "ddp_with_views"])
def test_a_shared_block_has_a_module_that_holds_its_owners_or_none(traced, name):
    wrong = traced(WORKLOADS[name]).scores[name]["module of gradient"].wrong
    assert wrong and all(found is None or true.startswith(f"{found}.") for true, found in wrong), wrong


@pytest.mark.parametrize("name", sorted(WORKLOADS.keys() - WITHOUT_BACKWARD))
def test_the_backward_pass_has_operators_and_forward_lines(traced, name):
    scores = traced(WORKLOADS[name]).scores[name]
    kinds = ["has operator"] if name in ("compiled", "no_modules") else ["has operator", "operator", "line"]
    assert {kind: scores[kind] for kind in kinds if scores[kind].share < 0.99} == {}


def test_an_oom_in_the_backward_pass_names_its_node_and_line(traced):
    events = dump(traced("failing").folder, "--where", "operator=*Backward*", "--from", "mark:workload oom_in_backward")
    (failure,) = (event for event in events if event["status"] and event["api"] == "torch.allocate")
    frame = next(frame for frame in failure["stack"] if (frame["file"] or "").startswith(str(SOURCE)))
    assert failure["operator"] == "LogSoftmaxBackward0" and frame["file"].endswith("networks.py")
    assert "cross_entropy" in (SCRIPTS / "networks.py").read_text().splitlines()[frame["line"] - 1]


@pytest.mark.parametrize("process", PROCESSES)
def test_a_packed_trace_gives_the_same(traced, tmp_path, process):
    tool("pack", traced(process).folder, "-o", tmp_path / "packed")
    assert repr(scores_by_workload(tmp_path / "packed")) == repr(traced(process).scores)


def groups(path, by, *options):
    (device,) = report_of(path, "--by", by, "--top", 1000, *options)["devices"]
    return {group["key"][by]: group["bytes"] for group in device["groups"]}


def test_a_filter_knows_a_role_from_the_allocation_on(traced):
    """The end of the window comes before the blocks show what they are."""
    folder, moment = traced("eager").folder, "mark:step"
    whole = groups(folder, "role", "--at", moment)
    assert whole["optimizer"] >= 2 * whole["parameter"] > 0
    assert groups(folder, "role", "--to", moment, "--at", "end") == whole
    for role, size in whole.items():
        assert groups(folder, "role", "--where", f"role={role}", "--at", moment) == {role: size}
    inside = groups(folder, "module", "--where", "module=layers.1.mlp", "--where", "role=parameter", "--at", moment)
    assert inside == {"layers.1.mlp.0": (512 + 1) * 2048 * 4, "layers.1.mlp.2": (2048 + 1) * 512 * 4}


def test_a_flat_parameter_is_not_named_after_its_first_part(tmp_path):
    folder = run_workloads(["fsdp1"], tmp_path)
    for role in "parameter", "optimizer":
        modules = groups(folder, "module", "--where", f"role={role}", "--at", "mark:step")
        assert None in modules and modules.keys() <= {None, "layers.0", "layers.1"}, modules


def test_workspaces_are_those_of_cublas(traced):
    assert list(groups(traced("eager").folder, "library", "--where", "role=workspace")) == ["cuBLAS"]


def test_a_forward_block_has_the_operator_that_the_program_called(traced):
    query = """SELECT DISTINCT operator FROM origins WHERE module IN ('layers.0.mlp.1', 'head')
               AND role IN ('activation', 'temporary') AND operator NOT LIKE '%Backward%' ORDER BY 1"""
    assert columns(as_json("sql", traced("eager").folder, query), "operator") == ["aten::linear", "aten::silu"]


@pytest.mark.parametrize("name", ["foreach", "convnet"])
def test_frames_alone_give_roles_and_no_modules(tmp_path, name):
    scores = scores_by_workload(run_workloads([name], tmp_path, GPUMEMTRACE_FRAMEWORKS="off"))[name]
    assert scores["role"].share >= 0.98, scores["role"]
    assert {found for _, found in scores["module of parameter"].wrong} == {None}
