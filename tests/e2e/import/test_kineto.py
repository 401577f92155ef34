"""torch.profiler traces: what their events mean."""

import gzip
import json

import pytest
from harness import MIB, as_json, by_device, columns, dump, functions, report_of, shared, tool
from kineto_writer import PID, annotation, copy, function, memory, node, operator, save, span, training

FIGURES = "peak_allocated", "peak_reserved", "end_allocated", "allocations", "frees"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "worker.pt.trace.json"


def events_of(path, kind):
    return [event for event in dump(path) if event["event"] == kind and event["api"] != "inferred"]


def groups(path, key, *options):
    found = report_of(path, "--by", key, *options)["devices"][0]["groups"]
    return {group["key"][key]: group["bytes"] for group in found}


def test_the_figures_include_what_was_live_before(path):
    report = report_of(save(path, training(), distributedInfo={"rank": 3}))
    assert by_device(report, *FIGURES, "name", "capacity") == {0: (15872, 2**21, 12288, 7, 6, "Card", 2**34)}
    assert columns(report["processes"], "pid", "rank", "steps") == [(PID, 3, 2)]
    assert groups(path, "line", "--at", "end") == {"Allocated before the history": 8192, "train.py:10": 4096}


def test_the_order_of_events_and_of_keys_means_nothing(path):
    expected = dump(save(path, training(), baseTimeNanoseconds=10**18))
    whole = json.loads(path.read_text())
    whole["traceEvents"].reverse()
    path.write_text(json.dumps(whole, sort_keys=True))
    assert dump(path) == expected
    filler = [{"ph": "M", "name": "thread_name", "pid": PID, "tid": PID, "args": {"name": "x" * 100}}] * 1000
    path.write_text(json.dumps({"traceEvents": filler + whole.pop("traceEvents"), **whole}))
    assert dump(path) == expected


def test_the_index_orders_events_of_one_instant(path):
    events = [memory(5, 0x10, 700, 700, Ev_Idx=3), memory(5, 0x10, -512, 0, Ev_Idx=2)]
    save(path, [*events, memory(5, 0x10, 512, 512, Ev_Idx=1)])
    assert by_device(report_of(path), "peak_allocated", "end_allocated") == {0: (700, 700)}


def test_a_time_since_1970_keeps_its_nanoseconds(path):
    save(path, [memory("A", 0x10, 512, 512), memory("B", 0x20, 512, 1024), memory("C", 0x30, 512, 1536)])
    times = {"A": "1669783687464181.001", "B": "1669783687464181.25", "C": "1.669783687464182e15"}
    for name, time in times.items():
        path.write_text(path.read_text().replace(f'"{name}"', time))
    assert columns(events_of(path, "allocate"), "time") == [0, 249e-9, 999e-9]


def test_stacks_places_and_roles(path):
    given, activation, gradient, state = events_of(save(path, training()), "allocate")[:4]
    assert functions(activation) == ["aten::addmm", "aten::linear", "forward", "step"]
    assert columns(activation["stack"][2:], "line") == [134, 12]
    assert functions(gradient) == ["aten::mm", "AddmmBackward0", *functions(activation)]
    assert columns([given, activation, gradient, state], "role", "operator", "module") == [
        ("input", "aten::to", None),
        ("activation", "aten::linear", "Linear.1"),
        ("gradient", "AddmmBackward0", "Linear.1"),
        ("optimizer", "aten::zeros_like", None),
    ]
    assert groups(path, "line")["train.py:12"] == 3072
    assert groups(path, "region")["ProfilerStep#6 > load"] == 512


def test_roles_need_no_python_stacks(path):
    save(path, [event for event in training() if event["cat"] != "python_function"])
    roles = {None: 8192, "optimizer": 4096, "activation": 2048, "gradient": 1024, "input": 512}
    assert groups(path, "role") == roles
    assert "with_stack=True" in tool("report", path).stderr


def test_the_profiler_s_steps_go_before_the_optimizer_s(path):
    events = [event for event in training(4) if not event["name"].startswith("ProfilerStep")]
    assert report_of(save(path, events))["processes"][0]["steps"] == 4
    steps = [annotation(f"ProfilerStep#{number}", 1000 + 2000 * number, 2000) for number in range(3)]
    assert report_of(save(path, events + steps))["processes"][0]["steps"] == 2  # Nothing ran in the third.
    assert groups(path, "step", "--at", "step:1")["1"] == 4096
    assert report_of(path, "--where", "step=2")["devices"][0]["allocations"] == 6


def test_a_recomputed_operator_does_not_take_the_place_of_a_forward_one(path):
    engine = {"tid": PID + 1}
    events = [operator("aten::relu", 10, 5, 0), operator("Checkpoint", 20, 5, 1)]
    events += [*node("CheckpointBackward", 100, 50, 1, **engine), operator("aten::tanh", 105, 5, 0, **engine)]
    events += [*node("TanhBackward0", 120, 10, 0, **engine), *node("ReluBackward0", 200, 10, 0, **engine)]
    save(path, [*events, memory(125, 0x10, 512, 512, **engine), memory(205, 0x20, 512, 1024, **engine)])
    inner, outer = events_of(path, "allocate")
    assert functions(inner)[:2] == ["TanhBackward0", "aten::tanh"]
    assert functions(outer) == ["ReluBackward0", "aten::relu"]


def test_spans_that_overlap_or_touch(path):
    events = [annotation("outer", 0, 100), annotation("gloo:all_reduce", 10, 20), annotation("next", 28, 30)]
    events += [function("a.py(1): enter", 1, 3), operator("Long", 2, 50), operator("aten::a", 40, 5)]
    save(path, [*events, operator("aten::b", 45, 5), memory(46, 0x10, 512, 512)])
    assert functions(events_of(path, "allocate")[0]) == ["aten::b", "Long"]
    assert groups(path, "region") == {"outer > next": 512}


def test_older_blocks_and_other_threads_are_known_by_the_total(path):
    events = [memory(1, 0x10, -1024, 3072), memory(2, 0x20, 512, 9728, reserved=2**22)]
    save(path, [*events, memory(3, 0x90, -6144, 3584), memory(4, 0x20, -512, 1024)])
    assert by_device(report_of(path), *FIGURES[:4]) == {0: (9728, 2**22, 1024, 1)}
    assert groups(path, "function") == {
        "Allocated by a thread that was not profiled": 6144,
        "Allocated before the history": 3072,
        None: 512,
    }


def test_a_free_that_is_missing_is_told(path):
    save(path, [memory(1, 0x10, 2048, 2048), memory(2, 0x20, 512, 512)])
    assert "up to 2.00 KiB above PyTorch's own" in tool("report", path).stderr


def test_a_file_of_2021(path):
    old = {"tid": str(PID), "Trace_iteration": 0}
    stack = "/env/lib/python3.7/site-packages/torch/nn/functional.py(9): relu;net.py(4): <module>"
    events = [span("Operator", "ProfilerStep#2", 0, 100, **old), span("Operator", "mine", 5, 50, **old)]
    events += [span("Operator", "aten::relu", 10, 10, **old, Call_stack=stack)]
    events += [memory(time, None, change, None) for time, change in [(2, -64), (12, 512), (30, 512), (40, -512)]]
    events += [span("Memcpy", "Memcpy DtoH (Device -> Pinned)", 61, 2, "stream 7", 0, bytes=8, correlation=4)]
    events += [span("Runtime", "cudaMemcpy", 60, 5, str(PID), correlation=4)]
    assert by_device(report_of(save(path, events)), "peak_allocated", "end_allocated") == {0: (1024, 512)}
    assert groups(path, "line", "--at", "end") == {"net.py:4": 512}
    assert groups(path, "region", "--at", "end") == {"ProfilerStep#2 > mine": 512}
    assert columns(events_of(path, "copy"), "api", "direction", "size") == [("cudaMemcpy", "DtoH", 8)]
    assert "matched by its size" in tool("report", path).stderr


def test_copies_have_the_host_s_time_and_the_gpu_s(path):
    events = copy("Memcpy HtoD (Pinned -> Device)", 10, 100, 1) + copy("Memcpy DtoH (Device -> Pageable)", 20, 200, 2)
    copies = events_of(save(path, events + copy("Memcpy DtoD (Device -> Device)", 30, 300, 3)[:1]), "copy")
    assert columns(copies, "direction", "size", "time", "duration", "device_time", "device_duration") == [
        ("HtoD", 100, 0, 4e-6, 1e-6, 2e-6),
        ("DtoH", 200, 10e-6, 4e-6, 11e-6, 2e-6),
        ("DtoD", 300, 21e-6, 0, 21e-6, 2e-6),
    ]
    assert "pinned   to device" in tool("report", path).stdout


def test_rocm_has_the_size_in_the_call(path):
    events = [span("gpu_memcpy", "Memcpy HtoD (Host -> Device)", 11, 2, 0, 1, device=1, correlation=1, kind="HtoD")]
    events += [span("cuda_runtime", "hipMemcpyWithStream", 10, 5, correlation=1, size="2560", kind="1", dst="0xf0")]
    events += [span("cuda_runtime", "hipMemcpyAsync", 20, 5, correlation=2, size="64", kind="3")]
    copies = events_of(save(path, events), "copy")
    assert columns(copies, "direction", "size", "device") == [("HtoD", 2560, 1), ("DtoD", 64, 1)]


def test_with_no_memory_events_the_report_says_how_to_get_them(path):
    save(path, [event for event in training() if event["ph"] == "X"])
    text = tool("report", path).stdout
    assert "profile_memory=True" in text and "2 copies moved 1.00 KiB" in text and "No memory was" not in text
    assert "profile_memory=True" in tool("check", path, "--max-peak", "1G", status=2).stderr


@pytest.mark.parametrize(
    "used, reserved, wanted, cause",
    [
        (15_000, 15_500, 2048, "too_large"),
        (14_900, 14_960, 64, "too_large"),  # The rest of the card is the context's, and not free.
        (6_000, 15_500, 2048, "fragmentation"),
        (3_000, 3_100, 512, "outside"),
    ],
)
def test_out_of_memory(path, used, reserved, wanted, cause):
    used, reserved, wanted = used * MIB, reserved * MIB, wanted * MIB
    events = [memory(1, 0x1000, 512, used, reserved), operator("aten::cat", 5, 10)]
    save(path, [*events, memory(7, None, wanted, used, reserved, name="[OutOfMemory]")])
    assert columns(report_of(path)["findings"][:1], "kind", "cause", "bytes") == [("oom", cause, wanted)]
    text = tool("report", path).stdout
    assert "aten::cat" in text and "at most 0 B" not in text


def test_what_a_failed_forward_pass_held_is_activations(path):
    events = [function("nn.Module: Net_0", 0, 50), memory(5, 0x10, MIB, MIB), memory(60, 0x10, -MIB, 0)]
    save(path, [*events, memory(10, None, 2**40, MIB, name="[OutOfMemory]")])
    assert groups(path, "role") == {"activation": MIB}


@pytest.mark.parametrize("gpus, peaks", [((1, 0), {0: 1024, 1: 512}), ((0, 0), {0: 512, 1: 1024})])
def test_the_gpus_of_two_ranks_are_never_added(tmp_path, gpus, peaks):
    for name, rank, gpu, size in zip("ba", (2, 10), gpus, (512, 1024)):
        events = [memory(5, 0x10, size, size, gpu=gpu), memory(9, 0x10, -size, 0, gpu=gpu)]
        save(tmp_path / name, events, distributedInfo={"rank": rank}, baseTimeNanoseconds=rank * 100)
    (tmp_path / "args.json").write_text('{"schemaVersion": 1, "lr": 0.1}')
    report = report_of(tmp_path)
    assert dict(columns(report["devices"], "index", "peak_allocated")) == peaks
    assert columns(report["processes"], "rank") == [2, 10]
    assert columns(events_of(tmp_path, "allocate"), "time") == [0, 800e-9]


def test_two_cycles_of_one_process_share_a_gpu(tmp_path):
    for cycle in range(2):
        save(tmp_path / str(cycle), [memory(100 * cycle, 0x10, 512, 1024 * (cycle + 1))])
    assert by_device(report_of(tmp_path), "peak_allocated") == {0: (2048,)}


def test_one_pass_through_layers_is_no_leak_but_steps_that_keep_a_block_are(path):
    size = 2**24
    events = [operator("aten::mul", 100 * count, 10) for count in range(1, 41)]
    events += [memory(100 * count + 5, count * size, size, count * size, 2**30) for count in range(1, 41)]
    report = report_of(save(path, events))
    assert "leak" not in columns(report["findings"], "kind") and report["processes"][0]["steps"] is None
    save(path, events + [annotation(f"ProfilerStep#{count}", 100 * count, 100) for count in range(1, 41)])
    assert report_of(path)["findings"][0]["kind"] == "leak"
    failure = memory(4050, None, 2**40, 40 * size, 2**30, name="[OutOfMemory]")
    save(path, [*json.loads(path.read_text())["traceEvents"], failure])
    assert report_of(path)["findings"][0]["cause"] == "too_large"


def test_a_pack_gives_the_same_report(path, tmp_path):
    tool("pack", save(path, training(3)), "-o", tmp_path / "packed")
    original, packed = (as_json("report", source, "--by", "role,module,step") for source in (path, tmp_path / "packed"))
    assert all(packed[key] == original[key] for key in ("devices", "processes", "findings", "copies"))


def test_a_real_file_with_memory_events():
    path = shared("corpus/kineto/memory.json.gz")
    report = report_of(path)
    assert by_device(report, *FIGURES) == {1: (6_629_508_096, 12_782_141_440, 4_096_614_400, 13_385, 13_385)}
    assert columns(report["processes"], "rank", "steps") == [(1, 5)]
    assert groups(path, "line")["Allocated before the history"] == 4_096_614_400
    assert columns(report["copies"]["routes"], "direction", "count", "bytes") == [("DtoD", 2040, 5_892_787_600)]


@pytest.mark.parametrize("name, count, size", [("copies", 16, 244_403_360), ("rocm", 2, 5120)])
def test_real_files_with_copies(name, count, size):
    path = shared(f"corpus/kineto/{name}.json.gz")
    routes = report_of(path)["copies"]["routes"]
    assert columns(routes, "direction", "source_type", "count", "bytes") == [("HtoD", "pageable", count, size)]
    on_gpu = [event["dur"] for event in json.load(gzip.open(path))["traceEvents"] if event.get("cat") == "gpu_memcpy"]
    ours = round(1e9 * sum(columns(events_of(path, "copy"), "device_duration")))
    assert ours == round(1000 * sum(on_gpu)) and (name != "copies" or ours == 55_503_000)
