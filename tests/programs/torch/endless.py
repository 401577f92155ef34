"""endless.py MODEL BATCH [STEPS]: train for a million steps. Under torchrun, later ranks take larger batches."""

import os
import sys

import networks
import torch
from torch import distributed

name, batch = sys.argv[1], int(sys.argv[2])
steps = int(sys.argv[3]) if len(sys.argv) > 3 else 1_000_000
rank = int(os.environ.get("LOCAL_RANK", 0))
batch *= 1 + rank
torch.cuda.set_device(rank)
with torch.device("cuda"):
    model = networks.image_model() if name == "image" else networks.LanguageModel(depth=2)
if "RANK" in os.environ:
    distributed.init_process_group("nccl")
    model = torch.nn.parallel.DistributedDataParallel(model)
optimizer = torch.optim.AdamW(model.parameters())

for _ in range(steps):
    for _ in range(40 if name == "accumulating" else 1):
        shape, kind = ((batch, 3, 224, 224), torch.float) if name == "image" else ((batch, 128), torch.long)
        model(torch.zeros(shape, dtype=kind, device="cuda")).mean().backward()
    optimizer.step()
    optimizer.zero_grad()
print(torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved())
