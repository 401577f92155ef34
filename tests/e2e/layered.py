"""Runs of a model of repeated layers: tests/programs/torch/layered.py on the mock, and a written trace like it.

Each gives the trace's folder, and what the program knew of itself. The third step takes the most, or runs out, at the
start of its backward pass.
"""

import json

from harness import MIB, dependency, trace
from pytorch import SCRIPTS
from trace_writer import INNER, NOTE_INNER_BLOCKS, OUT_OF_MEMORY, PYTHON_SCHEMA, Process

SCHEMA = {
    **PYTHON_SCHEMA,
    "framework_stack": "forward operation module phase stack id",
    "passes": "thread time forward backward update",
    "claim": "thread time address module role",
    "push": "time name thread",
    "pop": "time thread",
}
FORWARD, BACKWARD, UPDATE = 1, 2, 4
PARAMETER, GRADIENT, OPTIMIZER = 1, 2, 3
SCRIPT = SCRIPTS / "layered.py"
MEAN_LINE = 1 + ["wide.mean()" in line for line in SCRIPT.read_text().splitlines()].index(True)
PARTS = [f"body.layers.{layer}.{part}" for layer in range(12) for part in ("mix", "mlp.0", "mlp.2")]
WEIGHTS = {module: MIB // 4 if module.endswith("mix") else MIB for module in [*PARTS, "head"]}


def recorded(folder, runs_out=False):
    command = [dependency("torch-cuda") / "bin/python", SCRIPT, "oom" if runs_out else "train"]
    traced = trace(command, folder, card="h100")
    return traced.folder, json.loads(traced.stdout)


class Trainer(Process):
    """Records what the library does of PyTorch, in one segment."""

    def __init__(self):
        super().__init__(schema=SCHEMA)
        self.gpu, self.native = self.device(), self.stack_through("/lib/libc10_cuda.so")
        self.passes, self.stacks, self.top = dict.fromkeys(["forward", "backward", "update"], 0), {}, 1 << 40
        self.record("note", kind=NOTE_INNER_BLOCKS, time=self.now)
        self.allocate(self.top, 8 << 30, device=self.gpu, stack=self.native)

    def note(self, record, **fields):
        self.now += 1000
        self.record(record, time=self.now, thread=self.pid, **fields)

    def count(self, name):
        self.passes[name] += 1
        self.note("passes", **self.passes)

    def called_at(self, function, line, native):
        frame = self.define("python_frame", function=function, file="layered.py", line=line)
        return self.define("python_stack", native=native, frames=[frame], places=[int(native != 0)])

    def stack_of(self, line, phase, module, operation):
        if phase == BACKWARD:
            fields = {"stack": self.native, "forward": self.called_at("forward", line, 0)}
        else:
            fields = {"stack": self.called_at("forward" if phase == FORWARD else "main", line, self.native)}
        names = {"module": self.name(module), "operation": self.name(operation)}
        return self.define("framework_stack", phase=phase, **names, **fields)

    def tensor(self, size, line, phase=0, module=None, operation=None, claim=0, **fields):
        place = line, phase, module, operation
        if place not in self.stacks:
            self.stacks[place] = self.stack_of(*place)
        address, self.top = self.top, self.top + size
        fields["stack"] = self.stacks[place]
        self.allocate(address, size, api="torch.allocate", flags=INNER, device=self.gpu, **fields)
        if claim:
            self.note("claim", address=address, module=self.name(module), role=claim)
        return address

    def drop(self, *addresses):
        for address in addresses:
            self.free(address, api="torch.free", flags=INNER, device=self.gpu, stack=self.native)


def written(folder, runs_out=False, weights=WEIGHTS):
    run = Trainer()
    said = {"steps": 4, "peak_step": 3, "parameters": {f"{module}.weight": size for module, size in weights.items()}}
    for module, size in weights.items():
        run.tensor(size, 1, module=module, claim=PARAMETER)
    for step in range(1, 5):
        run.note("push", name=run.name("learn"))
        run.count("forward")
        saved = {module: run.tensor(size, 2, FORWARD, module) for module, size in weights.items()}
        run.note("pop")
        run.count("backward")
        mean = {"line": MEAN_LINE, "phase": BACKWARD, "module": "Model", "operation": "MeanBackward0"}
        if runs_out and step == 3:
            run.tensor(1 << 41, **mean, status=OUT_OF_MEMORY)
            said.update(steps=3, operator="MeanBackward0")
            break
        run.drop(run.tensor(1000 * MIB if step == 3 else MIB, **mean))
        gradients = []
        for module, size in reversed(weights.items()):
            gradients.append(run.tensor(size, 2, BACKWARD, module, "MmBackward0", GRADIENT))
            run.drop(saved[module])
        run.count("backward")
        run.note("push", name=run.name("Optimizer.step#AdamW.step"))
        run.count("update")
        for module, size in weights.items() if step == 1 else []:
            run.tensor(2 * size, 3, UPDATE, module, claim=OPTIMIZER)
        run.count("update")
        run.note("pop")
        run.drop(*gradients)
    run.end()
    run.write(folder / "written")
    return folder / "written", said
