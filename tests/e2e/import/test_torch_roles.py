"""A snapshot has no claims and no counts of passes, so its roles and operators come from its frames."""

import pytest
from harness import columns, dump, report_of
from snapshots import event, frames, save


def python(name, file):
    return {"filename": f"/env/site-packages/torch/{file}", "line": 7, "name": name}


def native(*names):
    return [{"filename": "??", "line": 0, "name": f"{name}(at::Tensor const&)"} for name in names]


MAIN = frames("main")
MOVE = [python("_apply", "nn/modules/module.py"), *MAIN]
FORWARD = [*frames("forward"), python("_call_impl", "nn/modules/module.py"), *MAIN]
UPDATE = [python("wrapper", "optim/optimizer.py"), *MAIN]
NODE = native("torch::autograd::generated::MmBackward0::apply", "torch::autograd::Engine::evaluate_function")
SIZES = {"parameter": 512, "input": 1024, "activation": 2048, "temporary": 4096, "gradient": 8192, "optimizer": 16384}


def history(folder, *steps):
    """Each step is an action, the role that its block should get, and frames."""
    events = [event(action, SIZES.get(role, 1 << 20) << 8, SIZES.get(role, 1 << 20), at) for action, role, at in steps]
    return save(folder, {"device_traces": [events]})


def roles_by_size(path):
    return {row["size"]: row["role"] for row in dump(path) if row["event"] == "allocate"}


@pytest.mark.parametrize("backward", [NODE, []], ids=["native", "python"])
def test_a_training_step(tmp_path, backward):
    path = history(
        tmp_path,
        ("free_completed", None, MAIN),
        ("alloc", "parameter", MOVE),
        ("alloc", "input", MAIN),
        ("alloc", "activation", FORWARD),
        ("alloc", "temporary", FORWARD),
        ("free_completed", "temporary", FORWARD),
        ("alloc", "gradient", backward),
        ("free_completed", "activation", backward),
        ("alloc", "optimizer", UPDATE),
        ("free_completed", "gradient", MAIN),
        ("free_completed", "input", MAIN),
        ("alloc", "input", MAIN),
        ("alloc", "activation", FORWARD),
    )
    assert roles_by_size(path) == {1 << 20: None, **{size: role for role, size in SIZES.items()}}
    (device,) = report_of(path, "--where", "role=gradient", "--by", "module,operator")["devices"]
    assert columns(device["groups"], "key", "bytes") == [
        ({"module": None, "operator": "MmBackward0" if backward else None}, SIZES["gradient"])
    ]


@pytest.mark.parametrize("count", [1, 3])
def test_a_history_that_ends_with_a_backward_pass_has_that_step_too(tmp_path, count):
    blocks = [("input", MAIN), ("activation", FORWARD), ("gradient", [])]
    step = [(action, role, at) for action in ("alloc", "free_completed") for role, at in blocks]
    assert columns(report_of(history(tmp_path, *count * step))["processes"], "steps") == [count]


def test_frames_that_show_nothing_give_no_role(tmp_path):
    path = history(tmp_path, ("alloc", "input", []), ("alloc", "gradient", MAIN), ("free_completed", "input", []))
    assert set(roles_by_size(path).values()) == {None}


SPELLINGS = {
    "linear": "linear", "add_Tensor": "add", "add__Tensor": "add_", "_to_copy": "_to_copy", "to_dtype_layout": "to",
    "sum_dim_IntList": "sum", "empty_memory_format": "empty", "randint_low_generator": "randint",
    "_foreach_div_ScalarList": "_foreach_div", "take_along_dim": "take_along_dim", "__and___Tensor": "__and__",
    "_softmax_backward_data_out": "_softmax_backward_data", "conv_transpose2d_input": "conv_transpose2d",
}  # fmt: skip


def test_the_outermost_operator_is_named_without_its_overload(tmp_path):
    stacks = [native("at::_ops::empty_strided::call", f"at::_ops::{entry}::call") for entry in SPELLINGS]
    events = [event("alloc", 512 * number, 512, stack) for number, stack in enumerate(stacks, 1)]
    found = columns(dump(save(tmp_path, {"device_traces": [events]})), "operator")
    assert found == [f"aten::{name}" for name in SPELLINGS.values()]
