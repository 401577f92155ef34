"""Train a small model on the CPU. Print where its tensors are, and what torch.profiler saw."""

import json
import sys

import torch

tensors = []


def made(tensor: torch.Tensor, lines_up: int = 0) -> torch.Tensor:
    """Note @tensor as one that belongs to the caller's line, or to one above it."""
    caller = sys._getframe(1)
    line = caller.f_lineno - lines_up
    tensors.append([tensor.data_ptr(), tensor.untyped_storage().nbytes(), caller.f_code.co_name, line])
    return tensor


def step(weights: torch.Tensor, rows: int) -> float:
    batch = made(torch.randn(rows, 24))
    hidden = made(batch @ weights)
    active = made(hidden.tanh())
    loss = active.sum()
    weights.grad = made(torch.autograd.grad(loss, weights)[0], lines_up=3)  # The forward line.
    with torch.no_grad():
        weights -= 0.01 * weights.grad
    return loss.item()


def profile(weights: torch.Tensor) -> list:
    older = torch.ones(1234)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True) as profiler:
        del older  # The profiler never saw it allocated, and must not see it freed.
        step(weights, 50)
        torch.ones(321).share_memory_()
    profiler.export_chrome_trace("profile.json")
    with open("profile.json") as file:
        events = [event for event in json.load(file)["traceEvents"] if event["name"] == "[memory]"]
    events.sort(key=lambda event: event["ts"])
    return [[event["args"][key] for key in ("Bytes", "Total Allocated", "Total Reserved")] for event in events]


torch.manual_seed(1)
torch.set_num_threads(1)
parameters = made(torch.randn(24, 40, requires_grad=True))
losses = [step(parameters, rows) for rows in (7, 19, 33)]
profiled = profile(parameters)
print(json.dumps({"losses": losses, "profiled": profiled, "tensors": tensors}))
