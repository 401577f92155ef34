"""Run each scenario of a JSON list on stdin in a child with a mock card of its own, and print how it ended."""

import ctypes
import json
import os
import sys
import traceback

import torch
import torch._dynamo  # An optimizer imports it, which would take each child seconds.
from networks import WORDS, LanguageModel, image_model
from torch import nn
from torch.nn import functional

kept: list = []


def tensor(size: int) -> torch.Tensor:
    return torch.empty(size, dtype=torch.uint8, device="cuda")


def from_driver(size: int) -> None:
    tensor(1)
    if ctypes.CDLL("libcuda.so.1").cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(size)):
        raise torch.OutOfMemoryError


def on_side_stream(size: int) -> None:
    """A small tensor that stays keeps the whole segment from being given back."""
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor(size)
        kept.append(tensor(2 << 20))


def in_graph(size: int) -> None:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        kept.extend([graph, tensor(size).fill_(1)[:8].clone()])


def in_pool(size: int) -> None:
    kept.append(torch.cuda.MemPool())
    with torch.cuda.use_mem_pool(kept[-1]):
        tensor(size)


def in_gaps(size: int, gap: int = 14 << 20) -> None:
    """One segment, in which small tensors stay between the gaps."""
    tensor(size)
    pairs = [(tensor(gap), tensor(2 << 20)) for _ in range(size // (gap + (2 << 20)))]
    kept.extend(small for _, small in pairs)


def in_wide_gaps(size: int) -> None:
    in_gaps(size, 70 << 20)


def fraction(size: int) -> None:
    torch.cuda.set_per_process_memory_fraction(1 - size / torch.cuda.mem_get_info()[1])


def build(name: str, depth: int, width: int) -> tuple:
    """A model, and a function from a batch size and a length to its loss."""
    if name == "images":
        model = image_model().cuda()
        return model, lambda batch, length: model(torch.rand(batch * 8, 3, length, length, device="cuda")).sum()
    with torch.device("cuda"):
        if name == "mlp":
            pairs = ((nn.Linear(4 * width, 4 * width), nn.GELU()) for _ in range(3 * depth))
            model = nn.Sequential(*(layer for pair in pairs for layer in pair))
            return model, lambda batch, length: functional.softplus(
                model(torch.rand(8 * batch * length, 4 * width, device="cuda"))
            ).mean()
        if name == "encoder":
            model = nn.TransformerEncoder(nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True), 2 * depth)
            return model, lambda batch, length: model(torch.rand(2 * batch, length, width, device="cuda")).sum()
        model = LanguageModel(depth, width, recompute=name == "recomputed")
    return model, lambda batch, length: model(torch.randint(WORDS, (batch, length)).cuda())


def train(model, loss_of, /, batch, lengths, autocast, fused, to_none=True, twist=None, size=0, **_) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), fused=fused)
    for length in lengths:
        with torch.autocast("cuda", torch.bfloat16, enabled=autocast):
            loss = loss_of(batch, length)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad(set_to_none=to_none)
        if twist == "list":
            kept.append(tensor(size))
        elif twist == "validation":
            kept.append(loss_of(1, length))
        elif twist == "gradients":
            kept.append([parameter.detach().clone() for parameter in model.parameters()])


def search(model, loss_of, /, batch, search, **options) -> None:
    """Halve the batch until it fits, or double it until it does not, and then train or only evaluate."""

    def fits(size: int) -> bool:
        try:
            train(model, loss_of, size, **options)
        except torch.OutOfMemoryError:
            model.zero_grad()
            return False
        return True

    if search == "halving":
        while not fits(batch):
            batch //= 2
        return
    while fits(2 * batch):
        batch *= 2
    if search == "doubling":
        train(model, loss_of, batch, **options)
    else:
        with torch.no_grad():
            for length in options["lengths"] * 2:
                loss_of(batch, length)


def play(scenario: dict) -> dict:
    os.environ["GPUMEMTRACE_MOCK_MEMORY"] = str(scenario["card"])
    if scenario.get("expandable"):
        torch._C._accelerator_setAllocatorSettings("expandable_segments:True")
    free, total = torch.cuda.mem_get_info()
    if scenario.get("snapshot"):
        torch.cuda.memory._record_memory_history(stacks="python")
    failed = False
    try:
        model, loss_of = build(scenario["model"], scenario["depth"], scenario["width"])
        for twist in from_driver, on_side_stream, in_graph, in_pool, in_gaps, in_wide_gaps, fraction:
            if twist.__name__ == scenario.get("twist"):
                twist(scenario["size"])
        (search if "search" in scenario else train)(model, loss_of, **scenario)
    except RuntimeError as error:
        failed = isinstance(error, torch.OutOfMemoryError) or "ALLOC_FAILED" in str(error)
        assert failed, error
    if scenario.get("snapshot"):
        torch.cuda.memory._dump_snapshot(scenario["snapshot"])
    stats = torch.cuda.memory_stats()
    return {
        "pid": os.getpid(),
        "failed": failed,
        "allocations": stats["allocation.all.allocated"],
        "allocated": stats["allocated_bytes.all.peak"],
        "reserved": stats["reserved_bytes.all.peak"],
        "outside": total - torch.cuda.mem_get_info()[0] - torch.cuda.memory_reserved(),
    }


def main() -> None:
    for scenario in json.load(sys.stdin):
        if not os.fork():
            try:
                print(json.dumps(play(scenario)), flush=True)
                os._exit(0)
            except Exception:
                traceback.print_exc()
                os._exit(1)
        status = os.wait()[1]
        assert status == 0, (status, scenario)


if __name__ == "__main__":
    main()
