"""PyTorch on the stand-ins. The first argument says what to do."""
import os
import sys

import torch
import torch.distributed as dist
from torch import nn


def random(*shape):
    return torch.randn(*shape, device="cuda")


def operators():
    for options in {}, {"bidirectional": True, "num_layers": 3, "dropout": 0.1}, {"proj_size": 8, "num_layers": 2}:
        on_host, network = nn.LSTM(10, 20, **options), nn.LSTM(10, 20, **options)
        network.load_state_dict(on_host.state_dict())
        network.cuda()(random(5, 3, 10))[0].sum().backward()
        # cuDNN's layout has a place for each weight, and no two overlap.
        assert all(torch.equal(a, b.cpu()) for a, b in zip(on_host.parameters(), network.parameters()))
        assert len({weight.untyped_storage().data_ptr() for weight in network.parameters()}) == 1
    nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8)).cuda()(random(2, 3, 16, 16)).sum().backward()
    for name in "inv", "svd", "qr", "cholesky", "eigh", "det":
        getattr(torch.linalg, name)(random(16, 16))
        getattr(torch.linalg, name)(random(4, 16, 16))
    torch.cholesky_solve(random(4, 16, 16), random(4, 16, 16))  # These two go to MAGMA.
    torch.linalg.inv(random(40, 600, 600))
    for shape in (16, 16), (4, 16, 16):
        assert all(1 <= row <= 16 for row in torch.linalg.lu_factor(random(*shape))[1].flatten().tolist())
    torch.fft.irfft2(torch.fft.rfft2(random(4, 32, 32)))


def reserves():
    for cell, options in (nn.LSTM, {}), (nn.GRU, {"bidirectional": True}), (nn.RNN, {"dtype": torch.half}):
        network = cell(512, 1024, 2, device="cuda", **options)
        network(torch.zeros(128, 32, 512, device="cuda", dtype=options.get("dtype")))


def compiled():
    if "LATE_CACHE" in os.environ:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.environ["TRITON_CACHE_DIR"] = os.environ["LATE_CACHE"]
    torch.special.i1(random(9))  # PyTorch compiles it with NVRTC.
    torch.compile(lambda x: x.sin() + 1)(random(9))


def groups():
    rank = int(os.environ["RANK"])
    torch.cuda.set_device(rank)
    dist.init_process_group("nccl", device_id=torch.device("cuda", rank))
    pair, gathered = dist.new_group([0, 2]), [None] * 3
    dist.all_gather_object(gathered, {"rank": rank})
    assert gathered == [{"rank": rank}] * 3
    if rank != 1:
        count = torch.tensor([5]).cuda()
        dist.all_reduce(count, group=pair)
        assert count.item() == 10
    dist.barrier()
    dist.destroy_process_group()


globals()[sys.argv[1]]()
print("done")
