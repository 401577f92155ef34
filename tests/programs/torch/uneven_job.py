"""Data-parallel training in which rank 1 meets a long batch in its third step, and runs out of memory.

The mock's NCCL waits for no peer, so the ranks keep pace through Gloo.
"""

import os
import signal

import torch
from networks import WORDS, LanguageModel
from torch import distributed, nn

RANK = int(os.environ["RANK"])


def main() -> None:
    torch.cuda.set_device(RANK)
    distributed.init_process_group("nccl")
    peers = distributed.new_group(backend="gloo")
    with torch.device("cuda"):
        model = nn.parallel.DistributedDataParallel(LanguageModel())
    optimizer = torch.optim.AdamW(model.parameters())
    for step in 1, 2, 3:
        distributed.barrier(peers)
        is_long = (RANK, step) == (1, 3)
        if is_long:
            distributed.barrier(peers)
        loss = model(torch.randint(WORDS, (32 if is_long else 8, 512)).cuda())
        if step == 3 and not is_long:
            os.write(1, f"rank {RANK} reserves {torch.cuda.memory_reserved()}\n".encode())
            distributed.barrier(peers)
            signal.pause()  # As in a collective, until the launcher ends it.
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()


main()
