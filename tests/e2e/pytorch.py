"""The workloads of tests/programs/torch/workloads.py, which run on the mock here and on a card in the GPU suite."""

import re
import shutil
from typing import NamedTuple

from harness import LIBRARY, SOURCE, executable, json_lines, run
from job import TORCHRUN_ON_LOOPBACK

SCRIPTS = SOURCE / "tests/programs/torch"
ALLOCATORS = {"expandable": "expandable_segments:True", "async": "backend:cudaMallocAsync", "plain": None}


def allocator(name):
    """The variables that choose it. The newer of PyTorch's two names would win, so it is cleared."""
    return {"PYTORCH_CUDA_ALLOC_CONF": ALLOCATORS[name], "PYTORCH_ALLOC_CONF": None}


class Workload(NamedTuple):
    name: str
    allocator: str = "plain"
    ranks: int = 1

    def __str__(self):
        return self.name if self.allocator == "plain" else f"{self.name}-{self.allocator}"

    @property
    def runs_out(self):
        return self.name.startswith("oom")

    def command(self, python):
        launcher = [*TORCHRUN_ON_LOOPBACK, "--nproc-per-node", self.ranks] if self.ranks > 1 else []
        return [python, *launcher, SCRIPTS / "workloads.py", self.name]

    @property
    def env(self):
        loopback = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
        return {**allocator(self.allocator), **loopback, "HF_HUB_OFFLINE": 1}


WORKLOADS = [
    *(Workload(name, kind) for name in ("bf16", "graph", "oom_in_forward") for kind in ALLOCATORS),
    *map(Workload, ["fp32", "checkpointed", "convnet", "pinned_loader", "private_pool"]),
    *map(Workload, ["oom_in_backward", "oom_by_fraction", "batch_search"]),
    *(Workload(name, ranks=2) for name in ("ddp", "fsdp1", "fsdp2")),
]


def counters(stdout):
    """What each rank's PyTorch said of itself, in the order of the ranks."""
    lines = "\n".join(line for line in stdout.splitlines() if line.startswith("{"))
    return sorted(json_lines(lines), key=lambda said: said["rank"])


def patched_library(folder, symbol, contents):
    """A copy of the library in which the constant `symbol` starts with `contents`."""
    symbols = run([executable("nm"), LIBRARY]).stdout
    address = int(re.search(rf"^(\w+) \w {symbol}(\.\S+)?$", symbols, re.MULTILINE)[1], 16)
    segments = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", run([executable("readelf"), "-lW", LIBRARY]).stdout)
    numbers = ([int(word, 16) for word in segment] for segment in segments)
    offset = next(at + address - start for at, start, size in numbers if start <= address < start + size)
    copy = shutil.copy(LIBRARY, folder)
    with open(copy, "r+b") as file:
        file.seek(offset)
        file.write(contents)
    return copy
