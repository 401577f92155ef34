"""What tests/e2e/hardware/ has a trace of: training under DDP, and then a batch that does not fit.

It prints what PyTorch says of itself as JSON.
"""

import json

import torch
from torch import distributed, nn

STEPS = 4

distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=1)
layer = nn.TransformerEncoderLayer(d_model=256, nhead=4, dim_feedforward=1024, batch_first=True)
encoder = nn.TransformerEncoder(layer, num_layers=2).cuda()
model = nn.parallel.DistributedDataParallel(encoder)
optimizer = torch.optim.AdamW(model.parameters())
for _ in range(STEPS):
    optimizer.zero_grad()
    model(torch.randn(16, 128, 256).cuda()).square().mean().backward()
    optimizer.step()

said = {
    "torch": torch.__version__,
    "steps": STEPS,
    "capacity": torch.cuda.mem_get_info()[1],
    "parameters": sum(parameter.nbytes for parameter in model.parameters()),
    "state": sum(value.nbytes for state in optimizer.state.values() for value in state.values() if value.is_cuda),
}
try:
    model(torch.zeros(2**17, 128, 256, device="cuda"))
except torch.OutOfMemoryError as error:
    said.update(error=str(error), allocated=torch.cuda.memory_allocated(), peak=torch.cuda.max_memory_allocated())
    print(json.dumps(said), flush=True)
    raise
