"""Writes torch.profiler traces. Times are microseconds."""

import json

PID = 70
GPUS = [{"id": number, "name": "Card", "totalGlobalMem": 2**34} for number in range(2)]


def span(category, name, start, length, tid=PID, pid=PID, **arguments):
    args = {key.replace("_", " "): value for key, value in arguments.items()}
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start, "dur": length, "args": args}


def operator(name, start, length, sequence=None, **more):
    return span("cpu_op", name, start, length, **more, **({} if sequence is None else {"Sequence_number": sequence}))


def function(name, start, length, **more):
    return span("python_function", name, start, length, **more)


def annotation(name, start, length, **more):
    return span("user_annotation", name, start, length, **more)


def node(name, start, length, sequence, **more):
    return [
        operator(f"autograd::engine::evaluate_function: {name}", start, length, sequence, **more),
        operator(name, start + 1, length - 2, sequence, **more),
    ]


def memory(time, address, change, total, reserved=2**21, gpu=0, tid=PID, pid=PID, name="[memory]", **more):
    """With no address or totals, it is as in 2021. A `gpu` of -1 is the host."""
    args = {"Device Type": int(gpu >= 0), "Device Id": gpu, "Addr": address, "Bytes": change}
    args |= {"Total Allocated": total, "Total Reserved": None if total is None else reserved}
    args |= {key.replace("_", " "): value for key, value in more.items()}
    args = {key: value for key, value in args.items() if value is not None}
    return {"ph": "i", "cat": "cpu_instant_event", "name": name, "pid": pid, "tid": tid, "ts": time, "args": args}


def copy(name, start, size, correlation, call="cudaMemcpyAsync"):
    """The call blocks for 4, and the GPU works for 2 from 1 later."""
    return [
        span("gpu_memcpy", name, start + 1, 2, pid=0, tid=7, device=0, stream=7, bytes=size, correlation=correlation),
        span("cuda_runtime", call, start, 4, correlation=correlation),
    ]


def document(events, **keys):
    return {"schemaVersion": 1, "deviceProperties": GPUS, "traceEvents": events, **keys}


def save(path, events, **keys):
    path.write_text(json.dumps(document(events, **keys), indent=1))
    return path


def training(steps=2, older=8192):
    """Each step has an input of 512, an activation of 2,048 and a gradient of 1,024. The first makes 4,096 of state."""
    events = []
    for step in range(steps):
        time, held, engine = 1000 * (step + 1), older + 4096 * (step > 0), {"tid": PID + 1}
        events += [
            annotation(f"ProfilerStep#{step + 5}", time, 1000),
            function("train.py(10): step", time + 10, 900),
            annotation("load", time + 20, 50),
            operator("aten::to", time + 30, 30),
            operator("aten::_to_copy", time + 31, 28),
            memory(time + 35, 0x1000, 512, held + 512),
            *copy("Memcpy HtoD (Pageable -> Device)", time + 40, 512, step + 1),
            function("nn.Module: Net_0", time + 100, 100, CallFrom="train.py:12"),
            function("nn.Module: Linear_0", time + 110, 10),
            function("nn.Module: Linear_1", time + 130, 60),
            function("torch/nn/modules/linear.py(130): forward", time + 135, 50),
            function("<built-in function linear>", time + 138, 45, CallFrom="torch/nn/modules/linear.py:134"),
            operator("aten::linear", time + 140, 40, 2 * step),
            operator("aten::addmm", time + 145, 30, 2 * step + 1),
            memory(time + 150, 0x2000, 2048, held + 2560),
            *node("AddmmBackward0", time + 300, 100, 2 * step + 1, **engine),
            operator("aten::mm", time + 310, 20, **engine),
            memory(time + 320, 0x3000, 1024, held + 3584, **engine),
            memory(time + 380, 0x2000, -2048, held + 1536, **engine),
            annotation("Optimizer.step#Adam.step", time + 500, 100),
            *([] if step else [operator("aten::zeros_like", time + 510, 20)]),
            *([] if step else [memory(time + 520, 0x4000, 4096, held + 5632)]),
            memory(time + 700, 0x3000, -1024, older + 4608),
            memory(time + 800, 0x1000, -512, older + 4096),
        ]
    return events
