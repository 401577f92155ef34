"""TensorFlow's pool: the real one on the mock, and a stand-in for what one release cannot show."""

import json
import shutil

import pytest
from harness import GIB, MIB, SOURCE, by_device, columns, dependency, program, report_of, tool, trace, untraced

WORKLOADS = SOURCE / "tests/programs/tensorflow/workloads.py"


def play(name, folder, **options):
    """The trace of a workload, and TensorFlow's own counters for each GPU."""
    command = [dependency("tensorflow") / "bin/python", WORKLOADS, name]
    traced = trace(command, folder, card="a100-40", memory=8 * GIB, env={"KERAS_HOME": folder}, **options)
    return traced, json.loads(traced.stdout.splitlines()[-1])


def line_of(name):
    lines = WORKLOADS.read_text().splitlines()
    return f"workloads.py:{next(number for number, text in enumerate(lines, 1) if text.endswith(f'# line: {name}'))}"


def held_by(traced, keys, *options):
    devices = traced.report("--by", keys, "--top", 1000, *options)["devices"]
    return [{tuple(group["key"].values()): group["bytes"] for group in device["groups"]} for device in devices]


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return play("train", tmp_path_factory.mktemp("training"), gpus=2)


def test_peak_and_final_bytes_are_tensorflows_own(training, tmp_path):
    traced, said = training
    expected = {index: (counters["peak"], counters["current"]) for index, counters in enumerate(said)}
    assert len(expected) == 2 and by_device(traced.report(), "peak_allocated", "end_allocated") == expected
    tool("pack", traced.folder, "-o", tmp_path / "packed")
    assert by_device(report_of(tmp_path / "packed"), "peak_allocated", "end_allocated") == expected


def test_each_buffer_has_its_line_also_under_tf_function(training):
    traced, _ = training
    first, second = held_by(traced, "line", "--at", "end")
    assert first[line_of("function"),] == 64 * MIB
    assert second[line_of("ones"),] // MIB == 300 and first[line_of("ones"),] // MIB == 100
    blocks = [event for event in traced.all_events if event["api"] == "tensorflow.allocate"]
    on_gpu = [event for event in blocks if event["memory"] == "device"]
    assert len(set(columns(on_gpu, "tid"))) > 1
    assert all(any(frame["file"] == str(WORKLOADS) for frame in event["stack"]) for event in on_gpu)
    paths = {tuple(event["region"]) for event in on_gpu}
    assert {("predicting", "hidden/MatMul"), ("sequential/dense_1/MatMul",)} <= paths
    assert all(len(path) <= 1 + (path[:1] == ("predicting",)) for path in paths)


def test_a_healthy_run_has_no_alarm_and_its_arena_is_explained(training):
    traced, _ = training
    report = traced.report()
    assert set(columns(report["findings"], "kind")) == {"peak"}
    assert columns(report["processes"], "steps") == [2048 // 256]
    for device in report["devices"]:
        assert (device["arena"], device["cache"]["pinning_sites"]) == (None, [])
        assert columns(device["cache"]["pools"], "framework", "preallocated") == [("TensorFlow", True)]
    text = tool("report", traced.folder).stdout
    assert "TF_FORCE_GPU_ALLOW_GROWTH=true" in text and "libtensorflow" not in text and "autograph" not in text


@pytest.mark.parametrize(
    "name, size, remedy", [("too_large", 24576**2 * 4, "need_less"), ("limit", 320 * MIB, "raise_limit")]
)
def test_its_oom_is_the_first_finding(tmp_path, name, size, remedy):
    traced, (said,) = play(name, tmp_path, status=1)
    report = traced.report()
    finding = report["findings"][0]
    assert (finding["kind"], finding["cause"], finding["bytes"]) == ("oom", name, size)
    assert finding["remedies"][0]["name"] == remedy and report["devices"][0]["peak_allocated"] == said["peak"]
    text = tool("report", traced.folder).stdout
    assert line_of(name) in text[text.index("OUT OF MEMORY"):text.index("Why:")] and "torch" not in text.lower()


def pools(*specifications, scope="local"):
    """Each is a library or its name, where its memory is from, its limit, and its requests."""
    def word(library, source, limit, *requests):
        path = program(f"tensorflow/lib{library}.so") if isinstance(library, str) else library
        return f"{path}:{source}:{limit}:{','.join(map(str, requests))}"

    return [program("tensorflow_pools"), scope, *(word(*specification) for specification in specifications)]


def blocks_of(traced):
    events = [event for event in traced.all_events if event["api"] == "tensorflow.allocate"]
    return columns(events, "memory", "size", "requested")


@pytest.mark.parametrize("scope", ["local", "global"])
@pytest.mark.parametrize("order", [1, -1])
def test_every_copy_of_the_class_serves_the_calls_that_it_would_untraced(tmp_path, scope, order):
    copy = shutil.copy(program("tensorflow/libother_xla.so"), tmp_path / "libtensorflow_framework.so.3")
    copies = [("tensorflow_framework", 1024), ("other_xla", 2048), (copy, 4096)][::order]
    command = pools(*((library, "device", MIB, size, f"{size}!") for library, size in copies), scope=scope)
    traced = trace(command, tmp_path)
    assert traced.stdout == untraced(command).stdout
    # The first that is global serves them all.
    recorded = [size for library, size in copies if library != "other_xla" or scope == "global"]
    assert [size for _, size, _ in blocks_of(traced)[::2]] == recorded


def test_another_librarys_global_copy_is_left_alone(tmp_path):
    command = pools(("other_xla", "device", MIB, "1024!"), scope="global")
    traced = trace(command, tmp_path)
    assert (traced.stdout, blocks_of(traced)) == ("other_xla gave 1024\nother_xla took back\n", [])


def test_pools_are_told_apart_by_where_their_memory_is_from(tmp_path):
    sources = {"malloc": 100, "pinned": 300, "device": 1000}
    command = pools(*(("tensorflow_framework", source, MIB, size) for source, size in sources.items()))
    assert blocks_of(trace(command, tmp_path)) == [("pinned", 512, 300), ("device", 1024, 1000)]


def test_a_size_that_makes_no_sense_turns_it_off_with_a_note(tmp_path):
    command = pools(("tensorflow_framework", "unknown", 6 * GIB, 1024, "2048!"))
    traced = trace(command, tmp_path, memory=8 * GIB)
    assert (traced.stdout, blocks_of(traced)) == (untraced(command).stdout, [])
    report = traced.report()
    assert "not recorded: the buffers in TensorFlow's pool" in tool("report", traced.folder).stderr
    assert (report["devices"][0]["peak_allocated"], report["devices"][0]["arena"]["remedy"]) == (6 * GIB, None)


@pytest.mark.parametrize(
    "limit, requests, failures, cause",
    [
        (12 * GIB, [1024], [True] * 4, None),  # It backs off to what the card has.
        (4 * GIB, [1024, f"{5 * GIB}?"], [True], None),
        (4 * GIB, [5 * GIB], [False], "limit"),  # The driver is never asked.
        (16 * GIB, [9 * GIB], [False], "too_large"),  # The driver refuses six times.
    ],
)
def test_only_a_request_that_the_pool_refuses_and_that_is_needed_is_an_oom(tmp_path, limit, requests, failures, cause):
    report = trace(pools(("tensorflow_framework", "device", limit, *requests)), tmp_path, memory=8 * GIB).report()
    assert columns(report["failures"], "recovered", "device") == [(recovered, 0) for recovered in failures]
    assert report["findings"][0]["cause"] == cause
