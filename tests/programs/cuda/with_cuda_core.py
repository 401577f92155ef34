"""A round trip through cuda.core, which allocates from a stream-ordered pool. Prints its events as expect.h does."""

import ctypes
import os

from cuda.core import Device, LegacyPinnedMemoryResource

SIZE = 12288
CALLER = f"status=0 pid={os.getpid()} tid={os.getpid()}"

device = Device(0)
device.set_current()
stream = device.create_stream()
block = device.allocate(SIZE, stream=stream)
address = int(block.handle)
print(f"expect allocate memory=device device=0 pooled=true address={address} size={SIZE} {CALLER}")
pinned = LegacyPinnedMemoryResource().allocate(SIZE)
host = int(pinned.handle)
print(f"expect allocate memory=pinned address={host} size={SIZE} {CALLER}")

sent = bytes(index % 251 for index in range(SIZE))
ctypes.memmove(host, sent, SIZE)
block.copy_from(pinned, stream=stream)
print(f"expect copy direction=HtoD source_type=pinned destination={address} size={SIZE} {CALLER}")
stream.sync()
ctypes.memset(host, 0, SIZE)
block.copy_to(pinned, stream=stream)
print(f"expect copy direction=DtoH source={address} size={SIZE} {CALLER}")
stream.sync()
assert ctypes.string_at(host, SIZE) == sent

block.close(stream)
print(f"expect free async=true address={address} {CALLER}")
pinned.close()
print(f"expect free address={host} {CALLER}")
