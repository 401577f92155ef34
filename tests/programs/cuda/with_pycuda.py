"""A round trip through PyCUDA, which links the driver. Prints its events as expect.h does."""

import os

from pycuda import driver

SIZE = 12288
CALLER = f"status=0 pid={os.getpid()} tid={os.getpid()}"

driver.init()
context = driver.Device(0).make_context()
block = driver.mem_alloc(SIZE)
address = int(block)
print(f"expect allocate api=cuMemAlloc_v2 memory=device device=0 address={address} size={SIZE} {CALLER}")

sent, received = bytes(index % 251 for index in range(SIZE)), bytearray(SIZE)
driver.memcpy_htod(block, sent)
print(f"expect copy direction=HtoD destination={address} size={SIZE} {CALLER}")
driver.memcpy_dtoh(received, block)
print(f"expect copy direction=DtoH source={address} size={SIZE} {CALLER}")
assert received == sent

block.free()
print(f"expect free api=cuMemFree_v2 address={address} {CALLER}")
context.detach()
