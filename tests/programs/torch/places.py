"""places.py DEVICE CASE...: allocate in known places, and print a line of JSON for what each block must show.

Every block has a size of its own. This runs on PyTorch 1.11 and later.
"""

import itertools
import json
import os
import random
import sys
import threading
from typing import Any, Callable, Optional

import torch
from torch import nn
from torch.autograd.profiler import record_function

DEVICE = sys.argv[1]
sizes = itertools.count(7 * 2**20 + 512, 512)


def say(**fields: Any) -> None:
    os.write(sys.stdout.fileno(), f"{json.dumps(fields)}\n".encode())


def allocate(**expected: Any) -> None:
    size = next(sizes)
    torch.empty(size, dtype=torch.uint8, device=DEVICE)
    say(size=size, **expected)


def next_line() -> int:
    return sys._getframe(1).f_lineno + 1


class Leaf(nn.Module):
    """It has no parameter, so nothing but its calls tells of it."""

    expected: Optional[str] = None

    def forward(self, value: Any) -> Any:
        allocate(module=self.expected)
        return value


class Group(nn.Module):
    def __init__(self, **children: nn.Module) -> None:
        super().__init__()
        for name, child in children.items():
            setattr(self, name, child)

    def forward(self, value: Any) -> Any:
        for child in self.children():
            for part in child.children() if isinstance(child, (nn.ModuleList, nn.ModuleDict)) else [child]:
                value = part(value)
        return value


def named(model: nn.Module, prefix: str = "") -> nn.Module:
    for path, module in model.named_modules(prefix=prefix):
        module.expected = path  # type: ignore[assignment]
    return model


def paths() -> None:
    shared = Leaf()
    model = Group(
        layers=nn.ModuleList(Group(mlp=nn.Sequential(Leaf(), Leaf()), tied=shared) for _ in range(3)),
        heads=nn.ModuleDict({"größe": Leaf(), "頭": Leaf()}),
    )
    allocate(module=None)
    named(model)(None)
    model.layers[1](None)  # type: ignore[index]
    allocate(module=None)


def forward_called_directly() -> None:
    named(Group(encoder=Group(first=Leaf()), decoder=Leaf())).forward(None)


def two_models() -> None:
    class Critic(Group):
        pass

    named(Group(body=Leaf()))(None)
    named(Critic(body=Leaf()), "Critic")(None)
    alone = Leaf()
    alone.expected = "Leaf"
    alone(None)


def made_on_the_way() -> None:
    class Maker(nn.Module):
        def forward(self, value: Any) -> Any:
            stranger = Leaf()
            stranger.expected = "maker"
            return stranger(value)

    for _ in range(5):
        named(Group(before=Leaf(), maker=Maker()))(None)


def rebuilt() -> None:
    """Each model gets the addresses of the last, under other names."""
    chance = random.Random(1)
    for _ in range(40):
        named(Group(**{f"n{chance.randrange(1000)}_{index}": Leaf() for index in range(3)}))(None)


def rearranged() -> None:
    model = Group(stack=nn.Sequential(Leaf(), Leaf(), Leaf()))
    stack: Any = model.stack
    for turn in range(6):
        named(model)(trainable())
        if turn % 2:
            stack[0], stack[2] = stack[2], stack[0]
        else:
            stack[1] = Leaf()


class Step(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, value: torch.Tensor, action: Callable[[], None]) -> torch.Tensor:
        context.action = action
        return value.clone()

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        context.action()
        return gradients[0], None


def trainable() -> torch.Tensor:
    return torch.ones(4, device=DEVICE, requires_grad=True)


def backward() -> None:
    class Part(nn.Module):
        def forward(self, value: torch.Tensor) -> torch.Tensor:
            size, line = next(sizes), next_line()
            wide = value[:1].expand(size // 4).contiguous().sin()
            say(size=size, operator="SinBackward0", module="parts.1", line=line)
            line = next_line()
            return Step.apply(wide, lambda: allocate(operator="StepBackward", module="parts.1", line=line))

    Group(parts=nn.Sequential(nn.Identity(), Part()))(trainable()).sum().backward()
    allocate(module=None, in_backward=False)


def nested_backward() -> None:
    def inner() -> None:
        with torch.enable_grad():
            line = next_line()
            result = Step.apply(trainable(), lambda: allocate(line=line))
            result.sum().backward()
        allocate(operator="StepBackward", line=outer_line)

    outer_line = next_line()
    Step.apply(trainable(), inner).sum().backward()


def failed_backward() -> None:
    def fail() -> None:
        raise KeyError

    for _ in range(2):
        try:
            with record_function("doomed"):
                Step.apply(trainable(), fail).sum().backward()
        except KeyError:
            allocate(module=None, in_backward=False, region=[])
    line = next_line()
    Step.apply(trainable(), lambda: allocate(region=[], line=line)).sum().backward()


def ranges() -> None:
    with record_function("outer"):
        with record_function("inner"):
            allocate(region=["outer", "inner"])
            Step.apply(trainable(), lambda: allocate(region=["outer", "inner"])).sum().backward()
        allocate(region=["outer"])
    Step.apply(trainable(), lambda: allocate(region=[])).sum().backward()
    torch.optim.SGD([trainable()], lr=1).step(lambda: allocate(region=["Optimizer.step#SGD.step"]))  # type: ignore
    allocate(region=[])


def beside_the_profiler() -> None:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        with record_function("watched"):
            allocate(region=["watched"])
            trainable().exp().sum().backward()
    assert {"watched", "ExpBackward0"} <= {event.name for event in profile.events()}
    with record_function("afterwards"):
        allocate(region=["afterwards"])


def beside_the_history() -> None:
    torch.cuda.memory._record_memory_history()
    named(Group(watched=Leaf()))(None)
    entries = torch.cuda.memory._snapshot()["device_traces"][0]
    assert any(entry["frames"] and entry["size"] > 7 * 2**20 for entry in entries if entry["action"] == "alloc")
    torch.cuda.memory._record_memory_history(None)


def beside_a_writer() -> None:
    """Another thread grows and frees the dictionaries while they are read."""
    def rewrite() -> None:
        while not done:
            for index in range(200):
                spare[str(index)] = nn.Identity()
            spare._modules = {}  # type: ignore[assignment]

    class Keeper(Group):
        def forward(self, value: Any) -> Any:
            return self.used(value)  # type: ignore[operator]

    done, spare = False, nn.ModuleDict()
    writer = threading.Thread(target=rewrite)
    writer.start()
    for _ in range(40):
        used = Leaf()
        used.expected = "used"
        Keeper(spare=spare, used=used)(None)
    done = True
    writer.join()


def forked() -> None:
    model = named(Group(inherited=Leaf()))
    model(None)
    if not os.fork():
        next(itertools.islice(sizes, 1000, None))
        model(None)
        os._exit(0)
    assert os.wait()[1] == 0


def forked_in_backward() -> None:
    def fork() -> None:
        if not os.fork():
            next(itertools.islice(sizes, 2000, None))
            allocate(operator="StepBackward")
            os._exit(0)
        assert os.wait()[1] == 0

    Step.apply(trainable(), fork).sum().backward()


def after_odd_leaves() -> None:
    """The process's first nodes are no guide to the others: they are in used memory, and one has a sparse tensor."""

    class Borrower(Group):
        def forward(self, value: Any) -> Any:
            return self.lender.weight.sin().sum()  # type: ignore[union-attr]

    litter, sparse = trainable(), torch.eye(4).to_sparse().requires_grad_()
    for count in range(40, 140):
        torch.cat([litter] * count)
    torch.sparse.sum(sparse).backward()
    del litter
    for _ in range(3):
        size = next(sizes)
        weight = torch.zeros(size // 4, 1)
        Borrower(lender=nn.Embedding(size // 4, 1, _weight=weight))(None).backward()
        say(size=size, role="gradient", module="lender")


def numbers() -> None:
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 1)).to(DEVICE)
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(5):
        optimizer.zero_grad()
        model(torch.randn(4, 8, device=DEVICE)).square().sum().backward()
        optimizer.step()
    say(weights=[parameter.flatten().tolist() for parameter in model.parameters()])


for case in sys.argv[2:]:
    globals()[case]()
