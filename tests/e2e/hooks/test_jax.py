"""JAX's pool: the real one on the mock, and stand-ins for the plugins of releases that differ."""

import json
import struct
import sys

import pytest
from harness import GIB, MIB, MOCK, SOURCE, by_device, columns, dependency, program, report_of, tool, trace
from pytorch import patched_library

PROGRAMS = SOURCE / "tests/programs/jax"
WORKLOADS = PROGRAMS / "workloads.py"
STEPS = 9
UNREAD_BUFFERS, UNREAD_NAMES = "the buffers in JAX's pool", "the names of JAX's executables"


def command(name):
    return [dependency("jax-cuda") / "bin/python", WORKLOADS, name]


def play(name, folder, **options):
    """The trace of a workload, and JAX's own counters for each GPU."""
    traced = trace(command(name), folder, card="a100-40", memory=8 * GIB, **options)
    return traced, json.loads(traced.stdout.splitlines()[-1])


def line_of(name):
    lines = WORKLOADS.read_text().splitlines()
    return f"workloads.py:{next(number for number, text in enumerate(lines, 1) if text.endswith(f'# line: {name}'))}"


def held_by(traced, keys, *options):
    devices = traced.report("--by", keys, "--top", 1000, "--where", "api=jax.allocate", *options)["devices"]
    return [{tuple(group["key"].values()): group["bytes"] for group in device["groups"]} for device in devices]


def blocks_of(traced):
    return [event for event in traced.all_events if event["api"] == "jax.allocate" and event["memory"] == "device"]


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return play("train", tmp_path_factory.mktemp("training"))


@pytest.fixture(scope="module")
def two_gpus(tmp_path_factory):
    return play("two_gpus", tmp_path_factory.mktemp("two_gpus"), gpus=2)


@pytest.fixture(params=["training", "two_gpus"])
def healthy(request):
    return request.getfixturevalue(request.param)


def test_peak_and_final_bytes_are_jaxs_own(healthy):
    traced, said = healthy
    expected = {index: (stats["peak_bytes_in_use"], stats["bytes_in_use"]) for index, stats in enumerate(said)}
    assert by_device(traced.report(), "peak_allocated", "end_allocated") == expected
    assert len(blocks_of(traced)) == sum(columns(said, "num_allocs"))


def test_every_buffer_has_its_line(healthy):
    blocks = blocks_of(healthy[0])
    assert len(set(columns(blocks, "tid"))) > 1
    assert all(any(frame["file"] == str(WORKLOADS) for frame in event["stack"]) for event in blocks)


def test_a_healthy_loop_has_its_steps_and_no_alarm_also_when_packed(healthy, tmp_path):
    traced, _ = healthy
    tool("pack", traced.folder, "-o", tmp_path / "packed")
    for report in (traced.report(), report_of(tmp_path / "packed")):
        assert (columns(report["processes"], "steps"), set(columns(report["findings"], "kind"))) == ([STEPS], {"peak"})
    result = tool("report", traced.folder)
    assert result.stderr == "" and "xla_cuda_plugin" not in result.stdout and "cuda_async" not in result.stdout
    tool("check", traced.folder, "--max-leak", 0, "--allow-incomplete")


def test_temporaries_and_autotuning_are_named(training):
    traced, _ = training
    last = held_by(traced, "label,operator,line", "--from", f"step:{STEPS - 1}", "--at", "peak")[0]
    # The backward pass keeps 2 MiB for each of four layers. The weights were donated, so the only results are losses.
    assert last["temporaries of jit_update", "jit_update", line_of("step")] > 8 * MIB
    assert last[None, "jit_update", line_of("step")] in (256, 512)
    assert held_by(traced, "region,line", "--at", "end")[0]["jit_update", line_of("step")] == 256
    assert held_by(traced, "line", "--where", "operator=XLA autotuning")[0].keys() == {(line_of("step"),)}


def test_workers_of_two_gpus_have_the_callers_line_and_the_executables_name(two_gpus):
    expected = {(line_of("from_host"), None, None): 32 * MIB, (line_of("double"), "jit_double", "jit_double"): 32 * MIB,
                (line_of("total"), "jit_total", "jit_total"): MIB}
    first, second = held_by(two_gpus[0], "line,operator,region", "--at", "end")
    # The pool leaves a chunk whole if the request is over half of it.
    for held in (first, second):
        assert held.keys() == expected.keys() and all(size <= held[key] < 2 * size for key, size in expected.items())


def test_a_list_that_is_filled_once_is_no_leak_but_one_that_a_loop_feeds_is(tmp_path):
    assert columns(play("fill_a_list", tmp_path)[0].report()["findings"], "kind") == ["peak"]
    text = tool("report", play("leak", tmp_path)[0].folder).stdout
    assert f"LEAK  leak ({line_of('keep')}) leaks GPU memory: 1.00 MiB a step" in text


@pytest.mark.parametrize("name, line", [("keep_every_result", "history"), ("log_seldom", "seldom")])
def test_a_leak_is_the_cause_of_the_oom_that_it_ends_in(tmp_path, name, line):
    traced, _ = play(name, tmp_path, status=1)
    assert traced.report()["findings"][0]["cause"] == "leak"
    assert f"({line_of(line)}) leaks GPU memory: 256 MiB a step" in tool("report", traced.folder).stdout


def test_its_oom_is_the_first_finding(tmp_path):
    traced, (said,) = play("too_large", tmp_path, status=1, env={"XLA_FLAGS": "--xla_gpu_autotune_level=0"})
    report = traced.report()
    finding = report["findings"][0]
    assert (finding["kind"], finding["cause"], finding["bytes"]) == ("oom", "too_large", 9000 * MIB)
    assert report["devices"][0]["peak_allocated"] == said["peak_bytes_in_use"]
    text = tool("report", traced.folder).stdout
    lead = text[text.index("OUT OF MEMORY"):text.index("Why:")]
    assert line_of("too_large") in lead and "jit_repeat" in lead


@pytest.mark.plain_library("it preloads a patched copy of the library")
def test_a_wrong_layout_leaves_real_jax_alone_with_a_note(tmp_path, monkeypatch):
    slots = struct.pack("I", 1 << 7 | 1 << 11)  # As before there was a DeallocateRaw with a size.
    monkeypatch.setattr("harness.LIBRARY", patched_library(tmp_path, "jax_inherited_slots", slots))
    traced, (said,) = play("fill_a_list", tmp_path, how="preload", env={"LD_PRELOAD": MOCK / "libgpumemtrace-mock.so"})
    assert said["bytes_in_use"] == 24 * 8 * MIB
    assert blocks_of(traced) == [] and UNREAD_BUFFERS in tool("report", traced.folder).stderr


@pytest.mark.parametrize(
    "plugins, operators, notes",
    [
        (["known"], ["jit_first", "jit_second"], []),
        (["added_method"], [], [UNREAD_BUFFERS]),
        (["removed_method"], [], [UNREAD_BUFFERS]),
        (["next_major"], [None, None], [UNREAD_NAMES]),
        (["next_major", "known"], [None, None, "jit_first", "jit_second"], [UNREAD_NAMES]),
    ],
)
def test_only_what_is_known_of_a_stripped_plugin_is_used(tmp_path, plugins, operators, notes):
    paths = [program(f"jax/xla_{name}.so", "a C++ compiler").resolve() for name in plugins]
    traced = trace([sys.executable, PROGRAMS / "load_plugins.py", *paths], tmp_path)
    assert columns(blocks_of(traced), "operator", "size", "requested") == [(name, 1024, 1000) for name in operators]
    said = tool("report", traced.folder).stderr
    assert [note for note in (UNREAD_BUFFERS, UNREAD_NAMES) if note in said] == notes
