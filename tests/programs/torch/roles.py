"""roles.py NAME...: run workloads one after another, each after a mark of its name, while truth.py watches."""

import contextlib
import gc
import os
import signal
import sys

import torch
from networks import WORDS, LanguageModel, Layer, image_model
from torch import distributed, nn
from torch.utils.checkpoint import checkpoint
from truth import Witness, annotate, clear_workspaces, declare, saved_tensors_declared
from workloads import batch_whose_logits_fill, on_gpu, sharded

STEPS = 3


def tokens(batch: int = 2, length: int = 256) -> torch.Tensor:
    return declare("input", torch.randint(WORDS, (batch, length)).cuda())


def train(model, optimizer, loss_of=None, *, witness=None, passes=1, autocast=False) -> None:
    witness = witness or Witness(model)
    witness.optimizers.append(optimizer)
    witness.take_stock()
    for _ in range(STEPS):
        for _ in range(passes):
            with torch.autocast("cuda", torch.bfloat16, enabled=autocast):
                loss = loss_of() if loss_of else model(tokens())
            loss.backward()
        witness.take_stock()
        optimizer.step()
        optimizer.zero_grad()
        witness.end_step()


def adam(model: nn.Module, batch: int = 2, fused: bool | None = None, **options) -> None:
    train(model, torch.optim.AdamW(model.parameters(), fused=fused), lambda: model(tokens(batch)), **options)


def foreach() -> None:
    adam(on_gpu(depth=2))


def fused() -> None:
    adam(on_gpu(depth=2), batch=8, fused=True)


class SignDescent(torch.optim.Optimizer):
    @torch.no_grad()
    def step(self) -> None:
        for weight in self.param_groups[0]["params"]:
            state = self.state[weight]
            if not state:
                state["trend"] = torch.zeros_like(weight)
            weight -= 0.01 * (state["trend"].lerp_(weight.grad, 0.1) + weight.grad).sign()


def hand_written() -> None:
    model = on_gpu(depth=2)
    train(model, SignDescent(model.parameters(), {}), lambda: model(tokens(1, 64)))


class Moments:
    """An optimizer that PyTorch knows nothing of."""

    def __init__(self, weights, in_place: bool) -> None:
        self.in_place = in_place
        self.state = {weight: [torch.zeros_like(weight), torch.zeros_like(weight)] for weight in weights}

    @torch.no_grad()
    def step(self) -> None:
        for weight, moments in self.state.items():
            for index, news in enumerate([weight.grad, weight.grad.square()]):
                moments[index] = (torch.Tensor.lerp_ if self.in_place else torch.lerp)(moments[index], news, 0.1)
            weight -= 0.01 * moments[0] / moments[1].sqrt()

    def zero_grad(self) -> None:
        for weight in self.state:
            weight.grad = None


def home_made(in_place: bool = True) -> None:
    model = on_gpu(depth=2)
    train(model, Moments(model.parameters(), in_place))


def home_made_anew() -> None:
    home_made(in_place=False)


def keeps_copies() -> None:
    """What piles up is no optimizer's state, whatever its size."""
    model, kept = on_gpu(depth=2), []
    witness = Witness(model)
    for step in range(6):
        model(tokens(8 if step == 5 else 1)).backward()
        if step in (1, 2):
            kept.append([weight.grad.clone() for weight in model.parameters()])
        witness.end_step()


def no_modules() -> None:
    """The module is only for the witness. Nothing calls it."""
    weights = nn.ParameterList(torch.randn(1024, 1024, device="cuda") for _ in range(4))

    def loss_of() -> torch.Tensor:
        states = declare("input", torch.randn(4096, 1024).cuda())
        for weight in weights:
            states = (states @ weight).relu()
        return states.square().mean()

    train(weights, Moments(weights, in_place=True), loss_of)


def autocast() -> None:
    adam(on_gpu(depth=2), batch=16, autocast=True)


def accumulation() -> None:
    adam(on_gpu(depth=2), batch=8, passes=2)


class Tower(nn.Module):
    """Its peak comes while a storey is recomputed."""

    def __init__(self, reentrant: bool) -> None:
        super().__init__()
        self.reentrant = reentrant
        self.storeys = LanguageModel(depth=3).layers

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        states = self.storeys[0].norms[1](states)
        for storey in self.storeys:
            states = checkpoint(storey, states, use_reentrant=self.reentrant)
        return states.mean()


def recompute(reentrant: bool) -> None:
    model = Tower(reentrant).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    train(model, optimizer, lambda: model(declare("input", torch.randn(32, 512, 512, device="cuda"))))


def checkpointing() -> None:
    recompute(reentrant=False)


def reentrant() -> None:
    recompute(reentrant=True)


def convnet() -> None:
    model, criterion = image_model().cuda(), nn.CrossEntropyLoss()

    def loss_of() -> torch.Tensor:
        pixels, classes = declare("input", (torch.empty(64, 3, 256, 256).cuda(), torch.zeros(64).long().cuda()))
        return criterion(model(pixels), classes)

    train(model, torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9), loss_of)


def assigned() -> None:
    """As from_pretrained does it."""
    with torch.device("meta"):
        model = LanguageModel(depth=2)
    weights = {name: torch.empty(weight.shape).cuda() for name, weight in model.state_dict().items()}
    model.load_state_dict(weights, assign=True)
    adam(model)


def resumed() -> None:
    model = on_gpu(depth=2)
    optimizer = torch.optim.AdamW(model.parameters())
    saved = optimizer.state_dict()
    for number, weight in enumerate(model.parameters()):
        moments = {name: torch.empty(weight.shape) for name in ("exp_avg", "exp_avg_sq")}
        saved["state"][number] = {"step": torch.tensor(100.0), **moments}
    optimizer.load_state_dict(saved)
    train(model, optimizer)


@torch.no_grad()
def inference() -> None:
    model = on_gpu(depth=2).eval()
    witness = Witness(model)
    for _ in range(STEPS):
        model(tokens(8))
        witness.end_step()


def run_out(share: float) -> None:
    with contextlib.suppress(torch.OutOfMemoryError):
        adam(on_gpu(depth=2), batch_whose_logits_fill(2 * share))
        sys.exit("it fitted")


def oom_in_forward() -> None:
    run_out(0.6)


def oom_in_backward() -> None:
    run_out(0.3)


def killed_in_backward() -> None:
    def die(_) -> None:
        clear_workspaces()
        os.kill(os.getpid(), signal.SIGKILL)

    model = on_gpu(depth=2)
    model.layers[0].mlp[2].weight.register_hook(die)
    adam(model, batch=8)


def small_llama() -> nn.Module:
    from transformers import LlamaConfig, LlamaForCausalLM

    with torch.device("cuda"):
        sizes = {"hidden_size": 1024, "intermediate_size": 2816, "num_attention_heads": 8, "num_hidden_layers": 2}
        return LlamaForCausalLM(LlamaConfig(**sizes))


def llama() -> None:
    model = small_llama()

    def loss_of() -> torch.Tensor:
        words = tokens(4, 1024)
        return model(words, labels=words, use_cache=False).loss

    train(model, torch.optim.AdamW(model.parameters()), loss_of)


def compiled() -> None:
    model = on_gpu(depth=1)
    with torch.autograd.set_detect_anomaly(False):
        adam(torch.compile(model), batch=8, witness=Witness(model, eager=False))


@contextlib.contextmanager
def rank_of_two():
    """The mock's NCCL waits for no peer."""
    distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=2)
    yield
    distributed.destroy_process_group()


def fsdp2() -> None:
    with rank_of_two():
        adam(sharded(on_gpu(depth=2)), batch=4)


def fsdp1() -> None:
    from torch.distributed.fsdp import FullyShardedDataParallel, wrap

    with rank_of_two():
        model = on_gpu(depth=2)
        witness = Witness(model, eager=False)
        policy = wrap.ModuleWrapPolicy([Layer])
        adam(FullyShardedDataParallel(model, auto_wrap_policy=policy, use_orig_params=True), witness=witness)


def ddp(**options) -> None:
    with rank_of_two():
        model = on_gpu(depth=2)
        adam(nn.parallel.DistributedDataParallel(model, init_sync=False, **options), batch=8, witness=Witness(model))


def ddp_with_views() -> None:
    ddp(gradient_as_bucket_view=True)


def main(workloads: dict) -> None:
    torch.empty(1, device="cuda")  # Marks are recorded from the first event on.
    for name in sys.argv[1:]:
        annotate("mark", f"workload {name}")
        with saved_tensors_declared(), torch.autograd.set_detect_anomaly(True, check_nan=False):
            workloads[name]()
        gc.collect()
        clear_workspaces()
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main(globals())
