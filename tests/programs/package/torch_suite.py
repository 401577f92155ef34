"""A suite as a user of PyTorch writes one. test_too_large and test_keeps_outputs break their budgets."""

import pytest
import torch

history = []


@pytest.fixture(scope="module")
def table():
    return torch.zeros(2**28, device="cuda")  # 1 GiB, which is no test's.


@pytest.fixture
def model():
    return torch.nn.Linear(1024, 1024, bias=False, device="cuda")  # 4 MiB


@pytest.mark.gpu_memory(max_peak="17MiB", max_leak="0")
@pytest.mark.parametrize("turn", [1, 2])
def test_training(model, table, turn):
    """Whichever comes first also makes cuBLAS's workspaces, of 32 MiB for each thread."""
    model(torch.ones(1024, 1024, device="cuda")).sum().backward()


@pytest.mark.gpu_memory(max_peak="100MiB")
def test_too_large():
    weights = torch.ones(2**24, device="cuda", requires_grad=True)
    weights.sum().backward()  # The gradient is made in another thread.


@pytest.mark.gpu_memory(max_leak="0")
def test_keeps_outputs(model):
    with torch.no_grad():
        history.append(model(torch.ones(512, 1024, device="cuda")))


@pytest.mark.gpu_memory(max_peak=1000, max_leak=0)
def test_counts_what_was_asked_for():
    torch.empty(250, device="cuda")


@pytest.mark.gpu_memory(max_peak="1MiB", allow_incomplete=True)
def test_selects():
    """A dry run cannot know the size of the result."""
    torch.ones(8, device="cuda").nonzero()
