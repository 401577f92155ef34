"""layered.py train|oom: train a small model of repeated layers, and print what its outputs must show as JSON."""

import json
import sys

import torch
from torch import nn

STEPS, DEPTH, WIDTH, BATCH = 4, 12, 256, 512


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(WIDTH, WIDTH, bias=False)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH, bias=False), nn.ReLU(), nn.Linear(4 * WIDTH, WIDTH, False))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return states + self.mlp(self.mix(states))


class Body(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(*(Layer() for _ in range(DEPTH)))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.layers(states)


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body, self.head = Body(), nn.Linear(WIDTH, 4 * WIDTH, bias=False)

    def forward(self, states: torch.Tensor, repeats: int) -> torch.Tensor:
        wide = self.head(self.body(states)).expand(repeats, -1, -1)
        return wide.mean()  # Its gradient has the whole size of `wide`, which itself takes no memory.


def main(runs_out: bool) -> None:
    model = Model().cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    said: dict = {"steps": STEPS, "parameters": {name: value.nbytes for name, value in model.named_parameters()}}
    peaks = []
    for step in range(1, STEPS + 1):
        # The third step takes the most, at the start of its backward pass.
        repeats = 1 if step != 3 else 10**6 if runs_out else 500
        torch.cuda.reset_peak_memory_stats()
        with torch.profiler.record_function("learn"):
            loss = model(torch.rand(BATCH, WIDTH).cuda(), repeats)
        try:
            loss.backward()
        except torch.OutOfMemoryError:
            said.update(steps=step, operator=loss.grad_fn.name())
            break
        optimizer.step()
        optimizer.zero_grad()
        peaks.append(torch.cuda.max_memory_allocated())
    print(json.dumps({**said, "peak_step": 1 + peaks.index(max(peaks)), "peak": max(peaks)}))


if __name__ == "__main__":
    main(sys.argv[1] == "oom")
