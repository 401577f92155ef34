"""
leaks.py COUNT NAME...: run each loop in a process of its own, and print what PyTorch said that it held at the end
of each step. A line that ends in "# leak" is the one to blame.
"""

import collections
import json
import os
import random
import sys
import time
from typing import Iterator

import torch
import torch._dynamo  # Every optimizer would import it anew.
from networks import LanguageModel
from torch import nn

COUNT = int(sys.argv[1])
held: list = []
kept: list = []


def steps() -> Iterator[int]:
    for step in range(COUNT):
        yield step
        held.append(torch.cuda.memory_allocated())


def perceptron() -> nn.Module:
    return nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 64)).cuda()


def batch(rows: int = 8) -> torch.Tensor:
    return torch.rand(rows, 64, device="cuda")


def training(lengths=None) -> Iterator[torch.Tensor]:
    model = LanguageModel(depth=1, width=64).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    for step in steps():
        optimizer.zero_grad()
        loss = model(torch.randint(100, (2, lengths[step] if lengths else 16)).cuda())
        loss.backward()
        optimizer.step()
        yield loss


def leak_scalar() -> None:
    for loss in training():
        kept.append(loss.detach().clone())  # leak


def leak_list() -> None:
    for _ in training():
        kept.append(torch.empty(2**20, dtype=torch.uint8, device="cuda"))  # leak


def leak_graph() -> None:
    model, total = LanguageModel(depth=2, width=64).cuda(), 0
    for _ in steps():
        total += model(torch.randint(100, (2, 16)).cuda())  # leak


def leak_hook() -> None:
    model = perceptron()
    model[1].register_forward_hook(lambda module, inputs, output: kept.append(output))
    with torch.no_grad():
        for _ in steps():
            model(batch())


@torch.no_grad()
def leak_concatenation() -> None:
    model, outputs = perceptron(), batch()
    for _ in steps():
        outputs = torch.cat([outputs, model(batch())])  # leak


def leak_models() -> None:
    for _ in steps():
        kept.append(perceptron())
        kept[-1](batch()).sum().backward()


def leak_after_training() -> None:
    for _ in training():
        pass
    model = perceptron()
    held.clear()
    for _ in range(200):
        kept.append(model(batch()))  # leak
        held.append(torch.cuda.memory_allocated())


def leak_without_steps() -> None:
    for _ in range(50):
        kept.append(torch.empty(128, device="cuda"))  # leak
        held.append(torch.cuda.memory_allocated())
        time.sleep(0.025)


def leak_until_out_of_memory() -> None:
    size = torch.cuda.mem_get_info()[1] * 2 // 7
    try:
        for _ in training():
            kept.append(torch.empty(size, dtype=torch.uint8, device="cuda"))  # leak
    except torch.OutOfMemoryError:
        pass


def outsized_batch() -> None:
    model, rows = nn.Sequential(*(perceptron() for _ in range(4))), torch.cuda.mem_get_info()[1] // 2**15
    try:
        for step in range(6):
            model(batch(rows * (12 if step == 5 else 1))).sum().backward()
            kept.append(batch(rows * 2))
    except torch.OutOfMemoryError:
        pass


def steady_training() -> None:
    for _ in training():
        pass


def steady_varying_lengths() -> None:
    for _ in training(random.Random(1).choices(range(8, 200), k=COUNT)):
        pass


def steady_sorted_lengths() -> None:
    for _ in training(range(64, 64 * COUNT + 1, 64)):
        pass


def steady_recent_losses() -> None:
    recent: collections.deque = collections.deque(maxlen=COUNT // 2)
    for loss in training():
        recent.append(loss.detach())


@torch.no_grad()
def steady_cache_of_masks() -> None:
    model, masks = perceptron(), {}
    for step in steps():
        key = step % (COUNT * 2 // 3)
        if key not in masks:
            masks[key] = batch()
        model(masks[key])


def steady_epochs() -> None:
    for step, loss in enumerate(training()):
        if step % (COUNT // 2) == 0:
            kept.clear()
        kept.append(loss.detach())


def steady_single_pass() -> None:
    model = nn.Sequential(*(nn.Linear(64, 64) for _ in range(100))).cuda()
    kept.append(model(batch()))


def steady_first_update() -> None:
    model = nn.Sequential(*(nn.Linear(64, 64) for _ in range(100))).cuda()
    model(batch()).sum().backward()
    torch.optim.Adam(model.parameters()).step()


def steady_set_up() -> None:
    kept.append(nn.Sequential(*(nn.Linear(64, 64, device="cuda") for _ in range(100))))


def steady_only_tensors() -> None:
    kept.extend(torch.empty(2**18, device="cuda") for _ in range(200))


def steady_layers_converted_in_turn() -> None:
    for layer in [nn.Linear(64, 64) for _ in range(24)]:
        kept.append(layer.cuda().half())


@torch.no_grad()
def steady_layers_calibrated_in_turn() -> None:
    model, states = nn.Sequential(*(nn.Linear(64, 64) for _ in range(24))), batch()
    for layer in model:
        states = layer.cuda()(states)
    for _ in range(5):
        model(batch())


def steady_plain_generation() -> None:
    weights, keys, values, state = batch(64), batch(1), batch(1), batch(1)
    for _ in steps():
        keys = torch.cat([keys, batch(2) @ weights])
        values = torch.cat([values, batch(2) @ weights])
        state = torch.softmax(state @ keys.T, -1) @ values


def steady_search() -> None:
    model, rows = perceptron(), 2**12
    try:
        while True:
            model(batch(rows)).sum().backward()
            rows *= 2
    except torch.OutOfMemoryError:
        pass


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project, self.cache = nn.Linear(64, 64), torch.empty(8, 0, 64, device="cuda")

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        self.cache = torch.cat([self.cache, self.project(states)], 1)
        return states @ self.cache.mT @ self.cache


@torch.no_grad()
def steady_generation() -> None:
    model, sequence = nn.Sequential(Attention(), Attention()).cuda(), batch()[:, None]
    for _ in steps():
        sequence = torch.cat([sequence, model(sequence[:, -1:])], 1)


for name in sys.argv[2:]:
    if not os.fork():
        globals()[name]()
        print(json.dumps({"name": name, "pid": os.getpid(), "held": held}), flush=True)
        sys.exit()
    assert os.wait()[1] == 0, name
