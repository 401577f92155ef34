"""Memory that is not a GPU's own, and copies between GPUs."""

import re

import pytest
from harness import MIB, as_json, columns, refusal, report_of, tool
from sites import Program, name
from trace_writer import HOST, MANAGED, PINNED, Process, finish


def on_the_host(folder, size):
    process = Process()
    process.allocate(0x1000, size, memory=HOST, stack=process.stack_through("/nowhere/mesh"))
    return finish(folder, process)


def test_a_run_without_a_gpu_needs_no_option(tmp_path):
    folder = on_the_host(tmp_path / "trace", 8 * MIB)
    assert [(name(site), site["bytes"]) for site in report_of(folder)["no_device"]["sites"]] == [("mesh", 8 * MIB)]
    assert "mesh" in tool("export", "folded", folder).stdout
    assert str(8 * MIB) in tool("sql", folder, "SELECT sum(size) FROM blocks").stdout
    assert "peak on the host: 8.00 MiB" in tool("check", folder, "--max-peak", "1MiB", status=1).stdout


@pytest.mark.parametrize("saved_with", [[], ["--memory", "host"]], ids=str)
@pytest.mark.parametrize("read_with", [[], ["--memory", "host"]], ids=str)
def test_a_baseline_without_a_gpu(tmp_path, saved_with, read_with):
    saved = tmp_path / "old.json"
    saved.write_text(tool("report", on_the_host(tmp_path / "old", MIB), "--json", *saved_with).stdout)
    new = on_the_host(tmp_path / "new", 3 * MIB)
    (device,) = as_json("diff", saved, new, *read_with)["devices"]
    assert (device["peak"]["old_bytes"], device["peak"]["bytes"]) == (MIB, 3 * MIB)
    assert "another --memory" in refusal("diff", saved, new, "--memory", "pinned")


def test_a_baseline_that_left_the_host_out_is_refused(tmp_path):
    folder, saved = on_the_host(tmp_path / "trace", MIB), tmp_path / "old.json"
    saved.write_text(tool("report", folder, "--json", "--memory", "device,managed").stdout)
    assert "without host memory" in refusal("diff", saved, folder)


def test_host_memory_beside_a_gpu_is_one_option_away(tmp_path):
    program = Program()
    program.allocate("model", MIB)
    program.allocate("mesh", 8 * MIB, memory=HOST, device=0)
    text = tool("report", program.write(tmp_path)).stdout
    assert "mesh" not in text and "add --memory host" in text


def held(sites):
    return [(name(site), site["bytes"], site["count"]) for site in sites]


def renderer(folder, memory, frame=32 * MIB):
    program = Program()
    image = program.allocate("image", 32 * MIB)
    for _ in range(200):
        program.allocate("frame_buffer", frame, memory=memory)
        program.work()
    program.free(image)
    return program.write(folder)


@pytest.mark.parametrize("memory, kind, title", [(PINNED, "pinned", "Pinned host"), (MANAGED, "managed", "Managed")])
def test_a_leak_is_in_the_default_report(tmp_path, memory, kind, title):
    report = report_of(renderer(tmp_path, memory))
    assert held(report[kind]["sites"]) == held(report[kind]["end_sites"]) == [("frame_buffer", 6400 * MIB, 200)]
    assert columns(report["growth"], "trend", "memory", "held") == [("growing", kind, 6400 * MIB)]
    text = tool("report", tmp_path).stdout
    assert re.search(rf"\n{title} memory at its peak .*: 6.25 GiB, all of it live at exit\n.* frame_buffer", text)
    assert re.search(rf"LEAK  frame_buffer.* leaks {kind} memory: .*6.25 GiB in all", text)
    narrowed = report_of(tmp_path, "--memory", "device")
    assert (narrowed["growth"], narrowed[kind]["sites"]) == ([], None)


@pytest.mark.parametrize("memory", [PINNED, MANAGED])
def test_a_window_does_not_end_at_exit(tmp_path, memory):
    folder, other, known = renderer(tmp_path / "run", memory), Program(), tmp_path / "known.txt"
    other.allocate("model", MIB)
    known.write_text("frame_buffer\n")
    for words in (["report"], ["diff", other.write(tmp_path / "other"), "--memory", "all"]):
        for options in ([], ["--suppressions", known]):
            text = tool(*words, folder, "--to", 10**6, *options).stdout
            assert "ive at --to" in text and "at exit" not in text


def test_pinned_memory_has_a_peak_of_its_own(tmp_path):
    program = Program()
    program.free(program.allocate("early", 100 * MIB, memory=PINNED), program.allocate("model", 900 * MIB))
    program.allocate("kept", 30 * MIB, memory=PINNED)
    program.free(program.allocate("staging", 90 * MIB, memory=PINNED))
    program.allocate("late", 10 * MIB, memory=PINNED)
    pinned = report_of(program.write(tmp_path))["pinned"]
    assert held(pinned["sites"]) == [("staging", 90 * MIB, 1), ("kept", 30 * MIB, 1)]
    assert held(pinned["end_sites"]) == [("kept", 30 * MIB, 1), ("late", 10 * MIB, 1)]
    assert "Pinned host memory live at exit: 40.0 MiB\n" in tool("report", tmp_path).stdout


@pytest.mark.parametrize("memory, kind", [(PINNED, "pinned"), (MANAGED, "managed")])
def test_by_groups_these_lists_too(tmp_path, memory, kind):
    program = Program()
    program.allocate("model", MIB)
    program.allocate("kept", 30 * MIB, memory=memory, thread=7)
    program.allocate("also_kept", 5 * MIB, memory=memory, thread=7)
    program.free(program.allocate("staging", 90 * MIB, memory=memory, thread=8))
    report = report_of(program.write(tmp_path), "--by", "thread")[kind]
    kept = {"key": {"thread": "7"}, "bytes": 35 * MIB, "count": 2}
    assert report["groups"] == [{"key": {"thread": "8"}, "bytes": 90 * MIB, "count": 1}, kept]
    assert report["end_groups"] == [kept]
    text = tool("report", tmp_path, "--by", "thread").stdout
    assert re.search(r"at its peak .*\nBy thread:\n +90.0 MiB +1 block +8\n +35.0 MiB +2 blocks +7\n", text)
    assert re.search(r"memory live at exit: 35.0 MiB\nBy thread:\n +35.0 MiB +2 blocks +7\n", text)
    assert report_of(tmp_path, "--by", "thread", "--memory", "device")[kind]["groups"] is None


def test_a_little_pinned_memory_is_one_row(tmp_path):
    program = Program()
    program.allocate("staging", 4 * MIB, memory=PINNED)
    text = tool("report", program.write(tmp_path)).stdout
    assert "\npinned " in text and "staging" not in text


def test_pinned_sites_obey_suppressions_and_conditions(tmp_path):
    folder = renderer(tmp_path / "trace", PINNED)
    (tmp_path / "known").write_text("frame_buffer\n")
    report = report_of(folder, "--suppressions", tmp_path / "known")
    assert (report["growth"], report["pinned"]["end_sites"], len(report["pinned"]["sites"])) == ([], [], 1)
    assert columns(report["suppressions"], "bytes", "growing_sites") == [(6400 * MIB, 1)]
    report = report_of(folder, "--where", "frame!=frame_buffer")
    assert (report["growth"], report["pinned"]["sites"]) == ([], [])


def exchange(folder, gpus, pairs):
    process = Process()
    devices = [process.device(ordinal, uuid=f"GPU-{ordinal}") for ordinal in range(gpus)]
    for ordinal, device in enumerate(devices):
        process.allocate(ordinal + 1 << 32, 64 * MIB, device=device)
    for source, destination, size in pairs:
        process.copy(source + 1 << 32, destination + 1 << 32, size, device=devices[0])
    return finish(folder, process)


def test_copies_between_gpus_name_the_pair(tmp_path):
    folder = exchange(tmp_path, 3, [(0, 1, 4 * MIB), (0, 1, 4 * MIB), (2, 0, 2 * MIB), (1, 1, MIB)])
    copies = report_of(folder)["copies"]
    expected = [(0, 1, 8 * MIB), (2, 0, 2 * MIB), (None, None, MIB)]
    for rows in copies["routes"], copies["sites"]:
        assert columns(rows, "source_device", "destination_device", "bytes") == expected
    text = tool("report", folder).stdout
    assert re.search(r"8.00 MiB .* 2 copies +GPU 0 +to GPU 1\n.* GPU 2 +to GPU 0\n.* device +to device\n", text)
    assert "2.00 MiB in 1 copy, GPU 2 to GPU 0" in text


def test_many_pairs_are_summed(tmp_path):
    folder = exchange(tmp_path, 4, [(a, b, MIB) for a in range(4) for b in range(4) if a != b])
    assert re.search(r"6.00 MiB .* 6 copies +between 6 other pairs of GPUs", tool("report", folder, "--details").stdout)
    assert len(report_of(folder)["copies"]["routes"]) == 12
