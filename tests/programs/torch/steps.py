"""steps.py COUNT NAME...: run each loop in a process of its own, and print what that held at the end of each step."""

import json
import os
import signal
import sys
from typing import Callable, Iterator, Optional

import torch
import torch._dynamo  # Every optimizer would import it anew.
from networks import LanguageModel, image_model
from torch import distributed, nn

COUNT = int(sys.argv[1])
held: list = []


def steps() -> Iterator[int]:
    for step in range(1, COUNT + 1):
        yield step
        held.append(torch.cuda.memory_allocated())


def small(**options) -> nn.Module:
    return LanguageModel(depth=2, width=64, **options).cuda()


def tokens(length: int = 16) -> torch.Tensor:
    return torch.randint(100, (2, length)).cuda()


def perceptron() -> nn.Module:
    return nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 64)).cuda()


def train(model: nn.Module, optimizer: Optional[torch.optim.Optimizer] = None, micro_batches: int = 1) -> None:
    optimizer = optimizer or torch.optim.AdamW(model.parameters())
    for _ in steps():
        optimizer.zero_grad()
        for _ in range(micro_batches):
            loss = model(tokens())
            loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        loss.item()


def foreach() -> None:
    train(small())


def fused() -> None:
    model = small()
    train(model, torch.optim.AdamW(model.parameters(), fused=True))


def sgd() -> None:
    model = small()
    train(model, torch.optim.SGD(model.parameters()))


def accumulation() -> None:
    train(small(), micro_batches=3)


def checkpointed() -> None:
    train(small(recompute=True))


def compiled() -> None:
    model = torch.compile(perceptron(), backend="aot_eager")
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in steps():
        model(torch.rand(8, 64, device="cuda")).sum().backward()
        optimizer.step()
        optimizer.zero_grad()


def hand_written() -> None:
    model = small()
    for _ in steps():
        model(tokens()).backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= 0.1 * parameter.grad
        model.zero_grad()


def convnet() -> None:
    model = image_model().cuda()
    optimizer = torch.optim.SGD(model.parameters(), momentum=0.9)
    for _ in steps():
        batch = {name: torch.rand(2, 3, 32, 32).cuda() for name in ("left", "right")}
        nn.MSELoss()(model(batch["left"]), model(batch["right"])).backward()
        optimizer.step()
        optimizer.zero_grad()


def small_llama() -> nn.Module:
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"vocab_size": 100, "hidden_size": 64, "intermediate_size": 128}
    return LlamaForCausalLM(LlamaConfig(**sizes, num_hidden_layers=3, num_attention_heads=2)).cuda()


def llama() -> None:
    model = small_llama()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in steps():
        batch = tokens()
        model(batch, labels=batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()


def as_one_rank(wrap: Callable[[nn.Module], nn.Module]) -> None:
    distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=2)
    train(wrap(small()))
    distributed.destroy_process_group()


def ddp() -> None:
    as_one_rank(lambda model: nn.parallel.DistributedDataParallel(model, init_sync=False))


def fsdp2() -> None:
    from workloads import sharded

    as_one_rank(sharded)


def gan() -> None:
    generator, critic = perceptron(), perceptron()
    for_generator, for_critic = (torch.optim.Adam(network.parameters()) for network in (generator, critic))
    for _ in steps():
        for_critic.zero_grad()
        critic(torch.rand(8, 64).cuda()).sum().backward()
        fake = generator(torch.randn(8, 64, device="cuda"))
        critic(fake.detach()).sum().backward()
        for_critic.step()
        for_generator.zero_grad()
        critic(fake).sum().backward()
        for_generator.step()


def two_optimizers() -> None:
    model = small()
    optimizers = [torch.optim.Adam(p for p in model.parameters() if (p.dim() == 2) == flat) for flat in (False, True)]
    for _ in steps():
        model(tokens()).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()


def closure() -> None:
    model = perceptron()
    optimizer = torch.optim.Adam(model.parameters())
    for _ in steps():
        optimizer.step(lambda: model(torch.rand(8, 64, device="cuda")).sum().backward())


def evaluation() -> None:
    model = small()
    optimizer = torch.optim.AdamW(model.parameters())
    for step in steps():
        model(tokens(8 + step % 7)).backward()
        optimizer.step()
        optimizer.zero_grad()
        for _ in range(0 if step % 2 else 4):
            with torch.no_grad():
                model(tokens()).item()


def warm_up() -> None:
    model = small()
    optimizer = torch.optim.AdamW(model.parameters())
    model(tokens()).backward()
    optimizer.step()
    held.append(None)
    train(model, optimizer)


@torch.no_grad()
def inference() -> None:
    model = small()
    for step in steps():
        batch = [tokens(8 + step % 7) for _ in range(2)]
        guesses = model(torch.cat(batch))
        guesses.item()


@torch.no_grad()
def same_input() -> None:
    model, batch = small(), tokens()
    for _ in steps():
        model(batch)


@torch.no_grad()
def token_by_token() -> None:
    model, words = small(), tokens(4)
    for _ in steps():
        model(words).item()
        words = torch.cat([words, words[:, -1:]], dim=1)


@torch.no_grad()
def with_a_cache() -> None:
    """As generate() does it, which itself never ends where no kernel runs."""
    model, words, cache = small_llama(), tokens(), None
    for _ in steps():
        result = model(words, past_key_values=cache)
        words, cache = result.logits[:, -1:].argmax(-1), result.past_key_values


def through_layers(layers: list, states: torch.Tensor) -> torch.Tensor:
    for layer in layers:
        states = layer(states)
    return states


@torch.no_grad()
def parentless() -> None:
    layers, batch = [nn.Linear(64, 64).cuda() for _ in range(4)], torch.rand(8, 64).cuda()
    for _ in steps():
        through_layers(layers, batch)


@torch.no_grad()
def single_pass() -> None:
    small()(tokens())


@torch.no_grad()
def single_parentless_pass() -> None:
    through_layers([nn.Linear(64, 64).cuda() for _ in range(4)], torch.rand(8, 64).cuda())


def no_modules() -> None:
    weights = [torch.rand(64, 64, device="cuda") for _ in range(4)]
    for _ in steps():
        states = torch.rand(8, 64, device="cuda")
        for weight in weights:
            states = states @ weight


def keeps_outputs() -> None:
    model, kept = perceptron(), []
    optimizer = torch.optim.AdamW(model.parameters())
    for step in steps():
        optimizer.zero_grad()
        for _ in range(2):
            model(torch.rand(8, 64, device="cuda")).sum().backward()
        optimizer.step()
        if step % 100 == 1:
            kept.append(torch.empty(512 * step, dtype=torch.uint8, device="cuda"))
    torch.empty(2**28, device="cuda")


def killed() -> None:
    """It dies at the end of its last backward pass."""
    model = perceptron()
    optimizer = torch.optim.AdamW(model.parameters())
    for step in steps():
        optimizer.zero_grad()
        model(torch.rand(8, 64).cuda()).sum().backward()
        if step == COUNT:
            os.kill(os.getpid(), signal.SIGKILL)
        optimizer.step()


for name in sys.argv[2:]:
    if not os.fork():
        globals()[name]()
        print(json.dumps({"name": name, "pid": os.getpid(), "held": held}), flush=True)
        sys.exit()
    assert os.wait()[1] == (signal.SIGKILL if name == "killed" else 0), name
