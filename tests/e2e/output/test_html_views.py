"""html: keys, search, the flame graph and captions, on traces that are long, late, compacted or another tool's."""

import re

import pytest
from browser import open_page
from harness import MIB, program, report_of, shared, trace
from kokkos_writer import POP, allocate, mem_events, push
from pages import canvas_text, choose, chosen, column, opened, write_page
from snapshots import event, frames, save, segment
from trace_writer import SCHEMA, Process


@pytest.fixture(scope="module")
def page():
    with open_page() as browser:
        yield browser


@pytest.fixture(scope="module")
def quiet(tmp_path_factory):
    """1 MiB from main > load > read and 2 MiB from main > step > read at 0 s, and 4 MiB more from 10 s to 11 s."""
    folder = tmp_path_factory.mktemp("quiet")
    read, load, step, main = frames("read", "load", "step", "main")
    blocks = [(16 * MIB, MIB, [read, load, main]), (17 * MIB, 2 * MIB, [read, step, main])]
    history = [event("alloc", *block, time=0) for block in blocks]
    history += [event("alloc", 20 * MIB, 4 * MIB, [step, main], time=10**7)]
    history += [event("free_completed", 20 * MIB, 4 * MIB, [step, main], time=11 * 10**6)]
    history.insert(0, event("segment_alloc", 16 * MIB, 8 * MIB, [], time=0))
    snapshot = {"segments": [segment(16 * MIB, 8 * MIB, blocks)], "device_traces": [history]}
    return write_page(save(folder, snapshot), folder).as_uri()


def test_a_click_in_a_quiet_spell_is_captioned_with_its_own_time(page, quiet):
    with opened(page, f"{quiet}#axis=time"):
        page.click("#timeline", x=0.78)
        caption = page.text("#moment-title")
        assert re.fullmatch(r"Live at 8\.\d+ s.* 3.00 MiB in 2 blocks, unchanged since 0 s", caption)
        assert any(re.fullmatch(r"timeline: 8\.\d+ s · 3.00 MiB", words) for words in canvas_text(page))


def test_a_double_click_keeps_the_moment_and_a_search_the_widened_call(page, quiet):
    with opened(page, f"{quiet}#axis=time"):
        caption = page.text("#moment-title")
        page.drag("#timeline", 0.2, 0.6)
        page.double_click("#timeline")
        assert (page.text("#zoom-reset"), page.text("#moment-title")) == ("1×", caption)

        page.click("#flame", x=0.95, y=0.6)
        page.press("/", *"read")
        assert "flame: load" in canvas_text(page) and "flame: step" not in canvas_text(page)
        page.click("#timeline", x=0.5)
        assert "flame: load" in canvas_text(page) and "flame: step" not in canvas_text(page)


def test_bottom_up_adds_a_function_up_over_its_callers(page, quiet):
    with opened(page, quiet):
        choose(page, "direction", "Bottom-up")
        page.on("#flame", "it.focus()")
        page.press("ArrowDown", "ArrowRight")
        assert re.match(r"read read.py:10\s+3.00 MiB \(43%\) in 2 blocks", page.text("#flame-detail"))
        page.press("ArrowDown")
        assert re.match(r"step step.py:12\s+2.00 MiB", page.text("#flame-detail"))


def test_a_label_that_comes_late_is_a_key_and_can_be_searched_for(page, tmp_path):
    process = Process(schema={**SCHEMA, "label": "time name address thread"})
    gpu, stack = process.device(0), process.stack_through("/app")
    for size in 1, 2, 4:
        process.allocate(size << 24, size * MIB, device=gpu, stack=stack)
    for size, label in (4, "draft"), (4, "KV cache"), (1, "weights"):
        process.now += 1000
        process.record("label", time=process.now, name=process.name(label), address=size << 24, thread=100)
    process.end()
    process.write(tmp_path / "trace")
    with opened(page, write_page(tmp_path / "trace", tmp_path)):
        page.press("/", *"kv CACHE")
        assert page.text("#matches") == "4.00 MiB (57%) matches" and "flame: KV cache" in canvas_text(page)
        assert column(page, "groups", "Live then") == ["7.00 MiB"]
    with opened(page, f"{page.url}#by=label"):
        assert column(page, "groups", "Label") == ["KV cache", "no label", "weights"]
        assert column(page, "groups", "Live then") == ["4.00 MiB", "2.00 MiB", "1.00 MiB"]
        assert column(page, "groups", "Allocations") == ["1", "1", "1"]


def test_steps_have_numbers_and_are_a_key(page, tmp_path):
    folder = trace([program("demo")], tmp_path).folder
    (device,) = report_of(folder, "--by", "step")["devices"]
    expected = {f"step {row['key']['step']}".replace("step None", "no step"): row["count"] for row in device["groups"]}
    with opened(page, write_page(folder, tmp_path), width=400):
        assert ", in step 24)" in page.text("#moment-title")
        assert len([words for words in canvas_text(page) if re.fullmatch(r"timeline: ([1-9]|1\d|2[0-4])", words)]) > 3
        choose(page, "grouping", "Step")
        page.click("#groups .more")
        assert dict(zip(column(page, "groups", "Step"), map(int, column(page, "groups", "Blocks")))) == expected
        assert len(expected) == 25 and re.search(r"step 1\s+12.0 MiB", page.text("#legend"))


def test_a_late_history_starts_with_what_was_there(page, tmp_path):
    kept = (16 * MIB, 4 * MIB, frames("weights"))
    history = [event("alloc", 24 * MIB, MIB, frames("batch"), time=0)]
    history += [event("free_completed", size * MIB, MIB, frames("update"), time=size * 100) for size in (20, 24)]
    snapshot = {"segments": [segment(16 * MIB, 16 * MIB, [kept])], "device_traces": [history]}
    with opened(page, f"{write_page(save(tmp_path, snapshot), tmp_path).as_uri()}#tab=lifetimes"):
        page.on("#timeline", "it.focus()")
        page.press("Home", "ArrowLeft")
        assert re.match(r"Live at the start of the history .* 5.00 MiB in 2 blocks", page.text("#moment-title"))
        assert re.search(r"4.00 MiB.*Allocated\s+before the history", page.text("#block-detail"), re.S)
        page.on("#blocks", "it.focus()")
        page.press("ArrowDown")
        assert re.search(r"before the history\s+Freed\s+2 ms\s+Address", page.text("#block-detail"))


def test_a_compacted_trace_has_its_whole_count_and_fills_the_chart(page, tmp_path):
    traced = trace([program("workload_gpu"), "--events", 200_000], tmp_path, env={"GPUMEMTRACE_MAX_SIZE": "1M"})
    report = traced.report()
    assert report["health"]["folded"]["events"] > 120_000
    with opened(page, write_page(traced.folder, tmp_path)):
        counts = re.search(r"away ([\d,]+) of ([\d,]+) allocations", page.text("#groups-note")).groups()
        counts += tuple(column(page, "groups", "Allocations"))
        gone, whole, *rows = (int(count.replace(",", "")) for count in counts)
        assert gone + sum(rows) == whole == report["devices"][0]["allocations"]
        assert "compacted the first" in page.text("#timeline-note") and chosen(page, "axis") == "Events"
        row = "it.getContext('2d').getImageData(60, 200, it.width - 60, 1).data"
        assert page.on("#timeline", f"{row}.filter((value, at) => at % 4 == 3 && value == 255).length / it.width") > 0.6
        choose(page, "axis", "Time")
        assert "timeline: compacted" in canvas_text(page)


def band_names(page):
    return page.on("#legend", "[...it.querySelectorAll('.cut')].map(name => name.textContent)")


def test_bands_of_one_name_are_called_after_what_tells_them_apart(page, tmp_path):
    records = []
    for number, (outer, inner) in enumerate([("sort", "unmap"), ("find", "unmap"), ("sort", "scan")], 1):
        records += [push(outer), push(inner), allocate(number << 32, number * MIB, "Write allocation"), POP, POP]
    (tmp_path / "run").write_bytes(mem_events(records))
    with opened(page, write_page(tmp_path / "run", tmp_path)):
        assert sorted(band_names(page)) == ["scan", "unmap ← find", "unmap ← sort"]


def test_real_legion_and_kokkos_files_show_no_empty_figures_or_twin_bands(page, tmp_path):
    with opened(page, write_page(shared("corpus/legion/flexflow_gpu.gz"), tmp_path)):
        rates = column(page, "copies", "Rate on the device")
        assert len(rates) == 5 and all(rate.endswith("iB/s") for rate in rates)
        assert not column(page, "copies", "Host blocked")
        assert "3.73 GiB" in column(page, "growth", "Reached") and "0 B" not in page.text("#growth")
    with opened(page, write_page(shared("corpus/kokkos/mesh_as_cuda.mem_events"), tmp_path)):
        assert len(set(band_names(page))) == 12
