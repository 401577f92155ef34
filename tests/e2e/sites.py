"""Hand-written traces whose sites have names."""

from harness import MIB
from trace_writer import Process


class Program:
    """A process with one GPU. A site is a name, which shows as the module of its only frame."""

    def __init__(self, ordinal=0, uuid=None, **keys):
        self.process = Process(**keys)
        self.gpu = self.process.device(ordinal, **({"uuid": uuid} if uuid else {}))
        self.stacks, self.addresses = {}, 0

    def stack(self, site):
        if site not in self.stacks:
            start = (len(self.stacks) + 1) << 32
            self.process.module(f"/nowhere/{site}", start, start + 4096, start)
            self.stacks[site] = self.process.stack([start + 17])
        return self.stacks[site]

    def allocate(self, site, size, **fields):
        self.addresses += 1 << 40
        self.process.allocate(self.addresses, size, **{"device": self.gpu, "stack": self.stack(site), **fields})
        return self.addresses

    def free(self, *addresses):
        for address in addresses:
            self.process.free(address)

    def work(self, count=1):
        for _ in range(count):
            self.free(self.allocate("scratch", MIB))

    def pause(self, seconds):
        self.process.now += int(seconds * 1e9)

    def write(self, folder, **options):
        self.process.end()
        self.process.write(folder, **options)
        return folder


def name(site):
    """The innermost frame that is the program's own."""
    frame = next(frame for frame in site["stack"] if "/lib/" not in (frame["module"] or ""))
    return frame["function"].split("+")[0]
