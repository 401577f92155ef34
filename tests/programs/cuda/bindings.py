"""A round trip through NVIDIA's cuda.bindings.driver, which prints its events as expect.h does."""

import ctypes
import os
from typing import Any

from cuda.bindings import driver

SIZE = 12288
PER_THREAD = os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM") == "1"


def call(function: Any, *arguments: Any) -> Any:
    status, *results = function(*arguments)
    assert status == driver.CUresult.CUDA_SUCCESS, f"{function} gave {status}"
    return results[0] if results else None


def expect(event: str, status: int = 0) -> None:
    print(f"expect {event} status={status} pid={os.getpid()} tid={os.getpid()}")


def main() -> None:
    call(driver.cuInit, 0)
    call(driver.cuCtxSetCurrent, call(driver.cuDevicePrimaryCtxRetain, call(driver.cuDeviceGet, 0)))
    stream = call(driver.cuStreamCreate, 0)

    block = call(driver.cuMemAlloc, SIZE)
    expect(f"allocate api=cuMemAlloc_v2 memory=device device=0 address={int(block)} size={SIZE}")
    pinned = call(driver.cuMemAllocHost, SIZE)
    expect(f"allocate api=cuMemAllocHost_v2 memory=pinned address={pinned} size={SIZE}")

    sent = bytes(index % 251 for index in range(SIZE))
    call(driver.cuMemcpyHtoD, block, sent, SIZE)
    expect(f"copy api=cuMemcpyHtoD_v2{'_ptds' * PER_THREAD} direction=HtoD source_type=pageable size={SIZE}")
    call(driver.cuMemcpyDtoHAsync, pinned, block, SIZE, stream)
    expect(f"copy api=cuMemcpyDtoHAsync_v2{'_ptsz' * PER_THREAD} destination_type=pinned stream={int(stream)}")
    call(driver.cuStreamSynchronize, stream)
    assert ctypes.string_at(pinned, SIZE) == sent

    status, _ = driver.cuMemAlloc(1 << 46)
    assert status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY
    expect(f"allocate api=cuMemAlloc_v2 size={1 << 46}", int(status))

    call(driver.cuMemFreeHost, pinned)
    expect(f"free api=cuMemFreeHost address={pinned}")
    call(driver.cuMemFree, block)
    expect(f"free api=cuMemFree_v2 address={int(block)}")


main()
