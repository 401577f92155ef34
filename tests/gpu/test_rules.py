"""The rules that the mock is held to, on one real GPU. Those that count free bytes need it to themselves."""

import re

import pytest
from harness import SOURCE, need_gpu, run, untraced

PROGRAMS = [
    "cuda/semantics",
    "cuda/device/contexts",
    *(f"cuda_memory/{name}" for name in ("arrays", "capacity", "outputs", "settings")),
    *(f"streams/{name}_rules" for name in ("stream", "capture")),
    *(f"streams/graph_{name}" for name in ("nodes", "launches", "symbols")),
]
ONLY_FOR_THE_MOCK = {
    "arrays exact_sizes",  # A card counts in pages.
    "arrays sampling_is_kept",
    "capacity context",  # It only prints.
    "graph_nodes endless_loop",
    "graph_symbols kernels",  # These two register code as nvcc would, but with no real fat binary.
    "graph_symbols variables",
    "settings ipc",  # These two use the GPU after a fork.
    "stream_rules event_of_a_parent",
    "stream_rules waiting",  # It needs copies that take hours.
}
NEED_TWO_GPUS = {
    "contexts peers",
    "settings advice",
    "settings mappings",
    "settings parameters_of_cuda_12",
    "settings pools",
    "settings registrations_go_with_their_device",
    "stream_rules properties",
}
NEED_AN_H100 = {"capacity stacks_of_h100", "contexts limits_of_hopper"}
OLDEST_TOOLKIT = {"graph_symbols": (13, 2), "semantics": (12, 0), "contexts": (12, 0)}
USUAL_TOOLKIT = (13, 0)

RULES = {
    f"{program.split('/')[-1]} {case}": f"programs/{program}.c"
    for program in PROGRAMS
    for case in re.findall(r"CASE\((\w+)\)", (SOURCE / f"tests/programs/{program}.c").read_text())
}


def toolkit_release(rig):
    return tuple(map(int, re.search(r"release (\d+)\.(\d+)", run([rig.compiler, "--version"]).stdout).groups()))


def has_h100(rig):
    names = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return rig.mock or run(names).stdout.startswith("NVIDIA H100 80GB HBM3")


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in ONLY_FOR_THE_MOCK])
@pytest.mark.parametrize("toolchain", ["nvcc_shared"])
def test_rule(rig, toolchain, rule):
    name, case = rule.split()
    oldest = OLDEST_TOOLKIT.get(name, USUAL_TOOLKIT)
    need_gpu(rule not in NEED_TWO_GPUS, "a second one, and these rules run on one")
    need_gpu(toolkit_release(rig) >= oldest, "with the toolkit of CUDA {}.{}".format(*oldest))
    need_gpu(rule not in NEED_AN_H100 or has_h100(rig), "that is an H100")

    command = [rig.build(RULES[rule], "-lcuda"), case]
    if rig.mock:
        result = untraced(command, card="h100", cwd=rig.scratch)
    else:
        result = rig.untraced(*command, cwd=rig.scratch)
    assert result.stderr == ""
