"""remedies.py SCRIPT...: train or evaluate as each JSON object of `Script`'s fields says, in a process of its own.

Prints each process's pid and PyTorch's own peak. The processes are forked before CUDA starts, to import only once.
"""

import json
import os
import sys
from dataclasses import dataclass
from typing import Optional

import torch
import torch._dynamo  # noqa: F401 (optimizers and checkpointing would import it in every child)
from networks import Layer
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint


@dataclass
class Script:
    network: str
    batch: int
    width: int = 512
    depth: int = 4
    length: int = 256
    words: int = 4000
    autocast: bool = False
    optimizer: str = "AdamW"
    steps: int = 3
    accumulation: int = 1
    varies: bool = False
    trains: bool = True
    validation_batch: int = 0
    clears_late: bool = False
    limit: Optional[int] = None
    snapshot: Optional[str] = None

    # The remedies.
    checkpointing: bool = False
    fused_optimizer: bool = False
    set_to_none: bool = True
    no_grad: bool = False
    half_batch: bool = False
    drop_reference: bool = True


class Residual(nn.Module):
    def __init__(self, *parts: nn.Module) -> None:
        super().__init__()
        self.body = nn.Sequential(*parts)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return functional.relu(states + self.body(states))


class Network(nn.Module):
    def __init__(self, script: Script, stem: nn.Module, layer, head: nn.Module) -> None:
        super().__init__()
        self.recomputes = script.checkpointing
        self.stem, self.layers, self.head = stem, nn.ModuleList(layer() for _ in range(script.depth)), head

    def forward(self, data: torch.Tensor) -> torch.Tensor:
        states = self.stem(data)
        for layer in self.layers:
            states = checkpoint(layer, states, use_reentrant=False) if self.recomputes else layer(states)
        return self.head(states)


def gpt(script: Script):
    width, words = script.width, script.words
    model = Network(script, nn.Embedding(words, width), lambda: Layer(width), nn.Linear(width, words))
    return model, lambda batch: torch.randint(words, (batch, script.length))


def mlp(script: Script):
    width = script.width

    def layer() -> nn.Module:
        return nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width), nn.LayerNorm(width))

    model = Network(script, nn.Linear(100, width), layer, nn.Linear(width, script.words))
    return model, lambda batch: torch.empty(batch, 100)


def convnet(script: Script):
    width = script.width

    def unit() -> list:
        return [nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width)]

    head = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, 100))
    model = Network(script, nn.Conv2d(3, width, 4, stride=4), lambda: Residual(*unit(), nn.ReLU(True), *unit()), head)
    return model, lambda batch: torch.empty(batch, 3, script.length, script.length)


def llama(script: Script):
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"hidden_size": script.width, "intermediate_size": script.width * 11 // 4, "vocab_size": script.words}
    model = LlamaForCausalLM(LlamaConfig(**sizes, num_hidden_layers=script.depth, num_attention_heads=8))
    if script.checkpointing:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    return model, lambda batch: torch.randint(script.words, (batch, script.length))


def guess(script: Script, model: nn.Module, data: torch.Tensor):
    with torch.autocast("cuda", torch.bfloat16, enabled=script.autocast):
        output = model(data)
        scores = getattr(output, "logits", output).flatten(0, -2)
        return output, functional.cross_entropy(scores, torch.zeros(len(scores), dtype=torch.long, device="cuda"))


def evaluate(script: Script, model: nn.Module, make_data, batch: int) -> None:
    for _ in range(script.steps):
        with torch.set_grad_enabled(not script.no_grad):
            output, loss = guess(script, model, make_data(batch).cuda())
        if script.drop_reference:
            del output, loss


def train(script: Script, model: nn.Module, make_data, batch: int) -> None:
    options = {"momentum": 0.9} if script.optimizer == "SGD" else {}
    options.update({"fused": True} if script.fused_optimizer else {})
    optimizer = getattr(torch.optim, script.optimizer)(model.parameters(), lr=0.01, **options)
    clears_late = script.clears_late and not script.set_to_none
    for step in range(script.steps * script.accumulation):
        output, loss = guess(script, model, make_data(batch + batch * step // 2 * script.varies).cuda())
        if clears_late:
            optimizer.zero_grad()
        loss.backward()
        if (step + 1) % script.accumulation == 0:
            optimizer.step()
            if not clears_late:
                optimizer.zero_grad(script.set_to_none)
        if script.drop_reference:
            del output, loss


def follow(script: Script) -> None:
    if script.limit:
        torch.cuda.set_per_process_memory_fraction(script.limit / torch.cuda.mem_get_info()[1])
    if script.snapshot:
        torch.cuda.memory._record_memory_history(stacks="python")
    with torch.device("cuda"):
        model, make_data = globals()[script.network](script)
    divisor = 2 if script.half_batch else 1
    (train if script.trains else evaluate)(script, model, make_data, script.batch // divisor)
    if script.validation_batch:
        evaluate(script, model, make_data, script.validation_batch // divisor)
    if script.snapshot:
        torch.cuda.memory._dump_snapshot(script.snapshot)


def main(scripts: list) -> None:
    if any(script.network == "llama" for script in scripts):
        from transformers import LlamaForCausalLM  # noqa: F401
    for script in scripts:
        if os.fork():
            assert os.wait()[1] == 0, script
            continue
        said = {"pid": os.getpid(), "ran_out": False}
        try:
            follow(script)
        except torch.OutOfMemoryError:
            said["ran_out"] = True
        print(json.dumps({**said, "peak": torch.cuda.max_memory_allocated()}), flush=True)
        os._exit(0)


if __name__ == "__main__":
    main([Script(**json.loads(text)) for text in sys.argv[1:]])
