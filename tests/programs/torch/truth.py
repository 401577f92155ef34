"""What PyTorch itself knows of each tensor, written into the trace for the tests of roles to compare with.

label "ROLE|PATH"               the block has that role, and belongs to that module if PATH is not empty
region "@PATH||"                that module's forward pass is the innermost that runs
region "@PATH|NODE|FILE:LINE"   that node runs, which was made in that module at that line
mark "step"                     a step has ended
mark "over", then "cleared"     what is freed between the two is a workspace
"""

import contextlib
import ctypes
import os
import re
from unittest import mock

import torch
from torch.utils import _pytree, checkpoint

# A parameter is saved for the backward pass too, and so is an input.
STRENGTH = {"activation": 1, "input": 2, "gradient": 3, "optimizer": 4, "parameter": 5}
REQUESTS = {"push": 1, "pop": 2, "mark": 3, "label": 4}
OUR_FILES = re.compile(rf'File "{re.escape(os.path.dirname(os.path.abspath(__file__)))}/(\w+\.py)", line (\d+)')

entry = ctypes.PyDLL(None).gpumemtrace_annotate


def annotate(request: str, text: str = "", address: int = 0) -> None:
    entry(REQUESTS[request], text.encode(), ctypes.c_void_p(address), ctypes.c_size_t(0))


def tensors_in(tree) -> list[torch.Tensor]:
    return [leaf for leaf in _pytree.tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def declare(role: str, tree, path: str = ""):
    for tensor in tensors_in(tree):
        tensor = getattr(tensor, "_local_tensor", tensor)
        if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or not tensor.is_cuda:
            continue
        storage = tensor.untyped_storage()
        # FSDP gives one storage new memory again and again.
        address, strength = getattr(storage, "declared", (0, 0))
        if storage.data_ptr() and (address != storage.data_ptr() or STRENGTH[role] >= strength):
            storage.declared = storage.data_ptr(), STRENGTH[role]
            annotate("label", f"{role}|{path}", storage.data_ptr())
    return tree


def save(tensor: torch.Tensor) -> torch.Tensor:
    return declare("activation", tensor).detach()


def declare_gradient(weight: torch.Tensor) -> None:
    declare("gradient", weight.grad, weight.path)


class Witness:
    """Follows one model. torch.compile would trace hooks on its modules, so there `eager` must be off."""

    def __init__(self, model: torch.nn.Module, eager: bool = True) -> None:
        self.modules = [(path or type(model).__name__, module) for path, module in model.named_modules()]
        self.optimizers: list[torch.optim.Optimizer] = []
        self.open_paths: list[str] = []
        for path, module in self.modules if eager else []:
            self.follow(path, module)
        self.take_stock()

    def follow(self, path: str, module: torch.nn.Module) -> None:
        def enter(_, *arguments) -> None:
            if self.open_paths:
                self.adopt_nodes(arguments, self.open_paths[-1])
            self.open_paths.append(path)
            annotate("push", f"@{path}||")

        def leave(_, __, result) -> None:
            self.adopt_nodes(result, self.open_paths.pop(), module)
            annotate("pop")

        module.register_forward_pre_hook(enter, prepend=True, with_kwargs=True)
        module.register_forward_pre_hook(lambda *_: self.declare_weights(path, module))
        module.register_forward_hook(leave, always_call=True)

    def adopt_nodes(self, tree, path: str, module: torch.nn.Module | None = None) -> None:
        """The nodes behind `tree` that have no module yet were made in `path`. Anomaly mode knows their lines."""
        waiting = [tensor.grad_fn for tensor in tensors_in(tree)]
        for node in waiting:
            if node is None or node.name().endswith("AccumulateGrad") or "path" in node.metadata:
                continue
            node.metadata["path"] = path
            places = OUR_FILES.findall("".join(node.metadata.get("traceback_", [])))
            line = ":".join(places[-1]) if places else ""

            def enter(_, region=f"@{path}|{node.name().split('::')[-1]}|{line}") -> None:
                if module:
                    self.declare_weights(path, module)
                annotate("push", region)

            node.register_prehook(enter)
            node.register_hook(lambda *_: annotate("pop"))
            waiting.extend(following for following, _ in node.next_functions)

    def declare_weights(self, path: str, module: torch.nn.Module) -> None:
        declare("parameter", list(module.buffers(recurse=False)), path)
        for weight in module.parameters(recurse=False):
            if getattr(weight, "path", None) is None:
                weight.path = path
                if weight.requires_grad and weight.is_leaf:
                    weight.register_post_accumulate_grad_hook(declare_gradient)
            declare("parameter", weight, weight.path)
            declare("gradient", weight.grad if weight.is_leaf else None, weight.path)

    def take_stock(self) -> None:
        for path, module in self.modules:
            self.declare_weights(path, module)
        for optimizer in self.optimizers:
            for weight, state in optimizer.state.items():
                declare("optimizer", state, weight.path)

    def end_step(self) -> None:
        self.take_stock()
        annotate("mark", "step")


@contextlib.contextmanager
def saved_tensors_declared():
    """Only the innermost hooks on saved tensors run, so those of a recomputation have to declare too."""
    start = checkpoint._recomputation_hook.__init__

    def start_declaring(hooks, *arguments) -> None:
        start(hooks, *arguments)
        pack = hooks.pack_hook
        hooks.pack_hook = lambda tensor: pack(declare("activation", tensor))

    with (
        mock.patch.object(checkpoint._recomputation_hook, "__init__", start_declaring),
        torch.autograd.graph.saved_tensors_hooks(save, lambda tensor: tensor),
    ):
        yield


def clear_workspaces() -> None:
    annotate("mark", "over")
    torch._C._cuda_clearCublasWorkspaces()
    annotate("mark", "cleared")
