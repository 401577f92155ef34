"""A traced Python program, written call by call."""

from trace_writer import HOST_TO_DEVICE, PYTHON_SCHEMA, Process

SCHEMA = {
    **PYTHON_SCHEMA,
    "push": "thread name time",
    "pop": "thread time",
    "mark": "thread name time",
    "label": "thread name address time",
}


class Script(Process):
    """A Python program on one GPU, each of whose calls takes a second."""

    def __init__(self, **keys):
        super().__init__(schema=SCHEMA, **keys)
        self.gpu, self.address = self.device(), 0

    def tick(self):
        self.now += 10**9
        return self.now

    def at(self, *frames):
        """A stack of "function:line", innermost first, under main()."""
        parts = [frame.split(":") for frame in (*frames, "main:1")]
        ids = [self.define("python_frame", function=name, line=int(line), file="/app/a.py") for name, line in parts]
        return self.define("python_stack", native=self.stack([]), frames=ids, places=[0] * len(ids))

    def take(self, size, *frames, **fields):
        self.address += 1 << 40
        self.allocate(self.address, size, device=self.gpu, stack=self.at(*frames), time=self.tick(), **fields)
        return self.address

    def give(self, address):
        self.free(address, time=self.tick())

    def send(self, size, *frames):
        self.copy(16, 1 << 40, size, sides=HOST_TO_DEVICE, device=self.gpu, stack=self.at(*frames), time=self.tick())

    def say(self, record, name="", **fields):
        self.record(record, thread=self.pid, name=self.name(name), time=self.tick(), **fields)
