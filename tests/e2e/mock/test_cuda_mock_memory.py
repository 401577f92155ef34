"""The mock's memory: NVIDIA's documented rules, and that no earlier block's bytes show through."""

import json
import re

import pytest
from harness import SOURCE, dependency, program, trace, untraced

PROGRAMS = SOURCE / "tests/programs/cuda_memory"
ON_A_CARD = ["skipped_copies", "no_host_memory", "many_mappings"]
ONLY_ON = {"large_copies_are_real": [None], "compression": ["t4", "h100"], **dict.fromkeys(ON_A_CARD, ["h100"])}


def cases(name):
    return re.findall(r"CASE\((\w+)\)", (PROGRAMS / f"{name}.c").read_text())


@pytest.mark.parametrize(
    "name, case", [(name, case) for name in ("arrays", "outputs", "settings") for case in cases(name)]
)
def test_documented_rule(name, case):
    assert untraced([program(f"cuda_memory_{name}"), case], gpus=2).stderr == ""


@pytest.mark.parametrize("case", [case for case in cases("capacity") if case != "context"])
def test_a_card_is_used_up_as_a_real_h100_is(case):
    assert untraced([program("cuda_memory_capacity"), case], card="h100").stderr == ""


@pytest.mark.parametrize(
    "card, setting, taken", [("h100", "", 552402944), ("h200", "", 552402944), ("h100", "0", 0), ("a100-80", "", 0)]
)
def test_only_a_measured_context_has_a_size_by_default(card, setting, taken):
    env = {"GPUMEMTRACE_MOCK_CONTEXT_MEMORY": setting}
    total, used = untraced([program("cuda_memory_capacity"), "context"], card=card, env=env).stdout.split()
    assert int(used) == taken and (card != "h100" or int(total) == 85017493504)


@pytest.mark.parametrize(
    "case, card", [(case, card) for case in cases("zeros") for card in ONLY_ON.get(case, [None, "h100"])]
)
def test_what_memory_holds(case, card):
    said = untraced([program("cuda_memory_zeros"), case], card=card).stderr.splitlines()
    reads_much_back = case in ("skipped_copies", "no_host_memory")
    assert ["give zeros in a dry run" in line for line in said] == [True] * reads_much_back


@pytest.mark.parametrize(
    "how, env",
    [
        ("run", {}),
        ("preload", {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}),
        (None, {}),
        (None, {"LD_PRELOAD": "libcudart.so.13:libcudart.so.12"}),
    ],
    ids=["run", "preload_expandable", "untraced", "untraced_preloaded"],
)
def test_tensor_does_not_keep_the_bytes_of_an_earlier_one(how, env, tmp_path):
    command = [dependency("torch-cuda") / "bin/python", PROGRAMS / "stale_tensors.py"]
    result = trace(command, tmp_path, how=how, card="h100", env=env) if how else untraced(command, card="h100", env=env)
    assert json.loads(result.stdout) == {
        "nonzero": 0,
        **dict.fromkeys(["small", "larger", "captured"], [True, 0]),
        "kept": [1, 2, 3],
        "profiled": [[4096, 0], [0, 8192]],
    }
