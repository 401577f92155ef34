"""Trains under torch.profiler: profiled.py DEVICE FOLDER. Prints PyTorch's own figures for each trace."""

import json
import sys

import torch
from torch import nn
from torch.profiler import profile, record_function, schedule

DEVICE, FOLDER = sys.argv[1:]
WIDTH, BATCH, STEPS = (1024, 4096, 6) if DEVICE == "cuda" else (64, 32, 3)
TRAINS = not torch.__version__.startswith("1.11")  # That release often crashes as it writes a backward pass.


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(WIDTH, WIDTH)

    def forward(self, batch):
        return torch.relu(self.linear(batch))


def step(model, optimizer):
    with record_function("load"):
        batch = torch.ones(BATCH, WIDTH).to(DEVICE)
    result = model(batch)
    if TRAINS:
        result.sum().backward()
        optimizer.step()
        optimizer.zero_grad(set_to_none=True)
    return result.detach()


def counters():
    stats = torch.cuda.memory_stats() if DEVICE == "cuda" else {}
    names = {
        "peak_allocated": "allocated_bytes.all.peak",
        "peak_reserved": "reserved_bytes.all.peak",
        "end_allocated": "allocated_bytes.all.current",
        "allocations": "allocation.all.allocated",
        "frees": "allocation.all.freed",
    }
    return {ours: stats.get(theirs) for ours, theirs in names.items()}


def record(name, with_stack=True, leaks=False):
    model = nn.Sequential(Block(), Block(), Block()).to(DEVICE)
    optimizer, kept = torch.optim.Adam(model.parameters()), []
    if DEVICE == "cuda":
        torch.cuda.reset_peak_memory_stats()
        torch.cuda.reset_accumulated_memory_stats()
    plan = schedule(wait=0, warmup=0, active=1000)

    def save(profiler):
        profiler.export_chrome_trace(f"{FOLDER}/{name}.json")

    with profile(profile_memory=True, with_stack=with_stack, schedule=plan, on_trace_ready=save) as profiler:
        try:
            for _ in range(1000 if leaks else STEPS):
                kept.append(step(model, optimizer))
                if not leaks:
                    kept.clear()
                profiler.step()
        except RuntimeError as error:
            assert "out of memory" in str(error)
        figures = counters()
    weights = sum(4 * parameter.numel() for parameter in model.parameters())
    print(json.dumps({"name": name, "steps": STEPS, "weights": weights, "batch": 4 * BATCH * WIDTH, **figures}))


record("stacks")
if DEVICE == "cuda":
    record("operators", with_stack=False)
    record("leak", leaks=True)
