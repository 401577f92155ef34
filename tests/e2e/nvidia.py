"""What the CUDA tests share: the two default streams, NVIDIA's own driver, and the mock's books."""

import pytest
from harness import dependency, json_lines

# What the mock is to take besides an H100's measured costs. tests/programs/overhead/kernels.h has the same.
DRIVER_COSTS = "module=3MiB,kernel=96KiB,event=2KiB,printf=1"
STREAMS = ["", "_per_thread"]
both_streams = pytest.mark.parametrize("stream", STREAMS, ids=["legacy", "per_thread"])


def real_driver_folder():
    return dependency("cuda-compat") / "cuda-compat"


def read_books(path):
    """{(device, kind of memory): its row} in the file that GPUMEMTRACE_MOCK_BOOKS named."""
    return {(row["device"], row["memory"]): row for row in json_lines(path.read_text())}
