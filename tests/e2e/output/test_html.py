"""html: the page in a real browser."""

import re
import shlex

import pytest
from browser import CONTROL, SHIFT, open_page
from formats import SAMPLES, sample
from harness import MIB, program, report_of, shared, tool, trace
from job import costs, library, script
from kokkos_writer import POP, allocate, free, mem_events, push
from pages import canvas_text, choose, chosen, column, embedded, holdings, opened, out_of_sight, write_page
from snapshots import event, frames, save, segment
from trace_writer import LOCAL_MEMORY, SCHEMA, OnOneGpu, Process, finish

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def page():
    with open_page() as browser:
        yield browser


@pytest.fixture(scope="module")
def demo_trace(tmp_path_factory):
    return trace([program("demo")], tmp_path_factory.mktemp("demo")).folder


@pytest.fixture(scope="module")
def demo(demo_trace):
    return write_page(demo_trace, demo_trace.parent)


@pytest.fixture
def stairs(tmp_path):
    """1, 2, 4 and 8 MiB come at 2, 3, 4 and 5 ms, and all but the first go at 7, 8 and 9."""
    names = ["mesh", "field", "halo", "scratch"]
    blocks = [((place + 1) << 32, MIB << place, name) for place, name in enumerate(names)]
    records = [push("solve"), *(allocate(*block) for block in blocks), POP, *(free(*block) for block in blocks[:0:-1])]
    (tmp_path / "run.mem_events").write_bytes(mem_events([*records, push("end")]))
    return write_page(tmp_path / "run.mem_events", tmp_path)


def test_the_demo_leads_with_the_answer_and_sorts_its_tables(page, demo):
    with opened(page, demo):
        assert page.text("h1") == "GPU 0 peaked at 4.54 GiB of 16.0 GiB"
        assert page.text("#health").split("\n") == ["1 process", "24 steps", "731 events", "none dropped", "mock GPU"]
        assert re.search(r"2.00 GiB.*attention.*forward.*evaluate.*main", page.text("#largest"), re.S)
        assert re.search(r"LEAK.*288 MiB.*4.27 GiB\s+Free what log_loss", page.text("#findings"), re.S)
        assert page.text("#findings").count("4.27 GiB") == 1 and "load_checkpoint" in page.text("#asides")
        assert column(page, "growth", "Site")[0].startswith("log_loss")
        assert not [text for text in canvas_text(page) if "_start" in text]
        choose(page, "frames", "All")
        assert "flame: _start" in canvas_text(page)

        choose(page, "tabs", "Copies")
        page.click("#copies th:last-child button")
        assert column(page, "copies", "Copies") == ["24", "24", "1"]
        page.press("Enter")
        assert column(page, "copies", "Copies") == ["1", "24", "24"]


def test_a_window_is_named_and_does_not_end_at_exit(page, demo_trace, tmp_path):
    with opened(page, write_page(demo_trace, tmp_path, "--to", 10**6)):
        assert "only --to 1000000" in page.text("#health")
        assert "Live at --to" in page.text("#growth")
        assert "at exit" not in page.text("body")


def test_managed_memory_does_not_stand_against_the_capacity(page, tmp_path):
    with opened(page, write_page(trace([program("figures_cases"), "oversubscribes"], tmp_path).folder, tmp_path)):
        assert page.text("h1") == "GPU 0 peaked at 21.0 GiB, of which 20.0 GiB is managed"


def test_search_finds_frames_in_the_flame_graph_and_the_sites(page, demo):
    with opened(page, demo):
        page.press("/", *"LOG_loss")
        assert page.text("#matches") == "288 MiB (6%) matches"
        assert column(page, "groups", "Live then") == ["288 MiB"]
        page.press("x")
        assert (page.text("#matches"), column(page, "groups", "Live then")) == ("nothing live matches", [])


def test_a_line_has_the_reports_figure(page, tmp_path):
    path = shared("corpus/torch/training.pickle")
    (device,) = report_of(path, "--by", "line")["devices"]
    (held,) = [group for group in device["groups"] if group["key"] == {"line": "model.py:39"}]
    text = tool("report", path, "--by", "line").stdout
    with opened(page, write_page(path, tmp_path)):
        choose(page, "table-grouping", "Line")
        page.press("/", *"model.py:39")
        assert column(page, "groups", "Line") == ["model.py:39"]
        assert column(page, "groups", "Blocks") == [f"{held['count']:,}"]
        assert column(page, "groups", "Live then") == [f"{held['bytes'] / 2**30:.2f} GiB"] == ["2.03 GiB"]
        assert re.search(r"2.03 GiB .* model.py:39\n", text)


def test_stacks_that_are_shown_alike_are_one_row_and_a_line_is_not_its_prefix(page, tmp_path):
    def stack(line, helper):
        inner = {"filename": f"/env/site-packages/torch/{helper}.py", "line": 1, "name": helper}
        return [inner, {"filename": "model.py", "line": line, "name": "forward"}]

    blocks = [(0x1000, 1024, stack(39, "add")), (0x2000, 2048, stack(39, "add")), (0x3000, 512, stack(399, "mul"))]
    blocks[1][2].insert(0, {"filename": "??", "line": 0, "name": "c10::allocate"})
    history = [event("alloc", *block) for block in blocks]
    snapshot = {"segments": [segment(0x1000, 0x3000, blocks)], "device_traces": [history]}
    with opened(page, write_page(save(tmp_path, snapshot), tmp_path)):
        assert column(page, "groups", "Live then") == ["3.00 KiB", "512 B"]
        page.press("/", *"model.py:39")
        assert column(page, "groups", "Live then") == ["3.00 KiB"] and page.text("#matches").startswith("3.00 KiB")
        page.press("9")
        choose(page, "table-grouping", "Line")
        assert (page.text("#groups th"), column(page, "groups", "Line")) == ("Line", ["model.py:399"])


def test_the_mouse_picks_a_moment_zooms_and_pans(page, stairs):
    with opened(page, stairs):
        assert "timeline: solve" in canvas_text(page)
        assert "15.0 MiB in 4 blocks" in page.text("#moment-title")
        page.click("#timeline", x=0.97)
        assert "1.00 MiB in 1 block" in page.text("#moment-title")
        assert "flame: halo" not in canvas_text(page)

        page.drag("#timeline", 0.6, 0.8)
        assert 4.5 < float(page.text("#zoom-reset")[:-1]) < 5
        assert "timeline: 0 s" not in canvas_text(page)
        page.click("#timeline", x=0.1)
        assert "15.0 MiB" in page.text("#moment-title")
        page.drag("#timeline", 0.9, 0.1, modifiers=SHIFT)
        page.click("#timeline", x=0.1)
        assert "7.00 MiB" in page.text("#moment-title")

        page.click("#zoom-reset")
        page.wheel("#timeline", -200, modifiers=CONTROL)
        page.wait("document.querySelector('#zoom-reset').innerText != '1×'")
        page.click("#zoom-reset")
        choose(page, "tabs", "Blocks")
        page.click("#blocks", x=0.5, y=0.8)
        assert re.search(r"2,097,152 bytes.*field.*solve.*0x200000000", page.text("#block-detail"), re.S)
        choose(page, "grouping", "Region")
        assert page.text("#legend").split() == ["solve", "7.00", "MiB"]


def test_the_keyboard_reaches_everything(page, stairs):
    def tab_to(name):
        for _ in range(30):
            page.press("Tab")
            if page.evaluate("document.activeElement.id") == name:
                return
        pytest.fail(f"Tab never reaches {name}")

    with opened(page, stairs):
        tab_to("theme")
        light = page.on("body", "getComputedStyle(it).backgroundColor")
        page.press("Enter")
        assert page.on("body", "getComputedStyle(it).backgroundColor") != light
        tab_to("timeline")
        page.press("ArrowLeft", "ArrowLeft", "+", "+")
        assert "3.00 MiB in 2 blocks" in page.text("#moment-title") and page.text("#zoom-reset") == "4×"
        page.press("0")
        tab_to("flame")
        page.press("ArrowDown", "ArrowDown", "ArrowRight", "Enter")
        assert re.match(r"mesh\s+1.00 MiB \(33%\)", page.text("#flame-detail"))
        assert "flame: field" not in canvas_text(page)
        page.press("Tab", "Tab", "Enter")
        tab_to("blocks")
        page.press("Escape", "ArrowRight")
        assert re.search(r"mesh.*live at exit", page.text("#block-detail"), re.S)


def test_a_narrow_dark_window_needs_no_scrolling_sideways(page, demo):
    with opened(page, demo, width=360, dark=True):
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.on("html", "getComputedStyle(it).colorScheme") == "dark"
        for tab in "Who", "Blocks", "Growth", "Copies":
            choose(page, "tabs", tab)
            assert not out_of_sight(page)
        assert {"flame: :93", "flame: train.c:93"} & set(canvas_text(page))


def test_a_hostile_name_stays_text_and_the_policy_stops_requests(page, tmp_path):
    stack = frames(HOSTILE, "<!--<script>")
    history = [event("alloc", 0x1000, 512, stack), event("oom", 0, 4096, stack)]
    snapshot = {"segments": [segment(0x1000, 1024, [(0x1000, 512, stack)])], "device_traces": [history]}
    path = write_page(save(tmp_path, snapshot, name="<img src=x onerror=alert(2)>"), tmp_path)
    with opened(page, path):
        page.press("/", *HOSTILE[:20])
        page.hover("#flame", y=0.9)
        for part in "#verdict", "#legend", "#groups", "#failures", "#block-detail", "#tip":
            assert HOSTILE in page.text(part)
        assert f"flame: {HOSTILE}" in canvas_text(page)
        assert page.evaluate("document.images.length") == 0

        page.evaluate(f"new Promise(done => Object.assign(new Image, {{onerror: () => done(), src: '{path.name}?'}}))")
        page.settle()
        assert "Content Security Policy" in page.errors.pop()
        page.requests.clear()


def test_a_function_with_a_very_long_name_is_still_the_users(page, tmp_path):
    stack = [{"filename": "solver.py", "line": 7, "name": "kernel" + "_of_T" * 300}, *frames("main")]
    history = [event("alloc", 0x1000, 512, stack), event("oom", 0, 4096, stack)]
    snapshot = {"segments": [segment(0x1000, 1024, [(0x1000, 512, stack)])], "device_traces": [history]}
    with opened(page, write_page(save(tmp_path, snapshot), tmp_path)):
        assert "kernel_of_T" in page.text("#verdict") and "kernel_of_T" in page.text("#failures")


def test_the_balance_has_the_drivers_memory_at_the_fullest_moment(page, tmp_path):
    process = OnOneGpu()
    process.allocate(0x200000, 64 * MIB)
    process.free(0x200000)
    process.call("overhead", "cuLaunchKernel", kind=LOCAL_MEMORY, size=528 * MIB, name=process.name("_Z5solvev"))
    with opened(page, write_page(finish(tmp_path / "trace", process), tmp_path)):
        assert re.search(r"at its fullest.*local memory for solve\s+528 MiB", page.text("#balance"), re.S)


def test_a_job_shows_its_oom_its_balance_and_its_ranks(page, tmp_path):
    steps = [
        f"use 0 {library('nccl', 200)} allocate 5000 post first await second fail 4096 post over",
        "await first use 0 allocate 1000 pin 1 post second await over",
    ]
    masks = ["0", "1,0"]
    commands = [
        f"RANK={rank} CUDA_VISIBLE_DEVICES={masks[rank]} {shlex.join(map(str, script(steps[rank])))}" for rank in (0, 1)
    ]
    command = ["sh", "-c", " & ".join(commands) + "; wait"]
    job = trace(command, tmp_path, gpus=2, memory=8192 * MIB, env=costs(400, shared=tmp_path))
    with opened(page, write_page(job.folder, tmp_path)):
        assert page.text("h1") == "4.00 GiB did not fit on GPU 0, with 2.14 GiB free"
        assert re.search(r"rank 0.*attention", page.text("#verdict"), re.S)
        assert re.search(r"5.86 GiB used.*NCCL\s+200 MiB", page.text("#balance"), re.S)
        assert re.search(r"stray context of rank 1.*\s400 MiB", page.text("#balance"))
        assert {"timeline: wanted 4.00 GiB", "timeline: capacity 8.00 GiB"} <= set(canvas_text(page))
        assert column(page, "ranks", "Rank") == ["0", "1"] and column(page, "ranks", "Peak") == ["5.08 GiB", "1000 MiB"]
        choose(page, "grouping", "Library")
        assert re.search(r"NCCL\s+200 MiB", page.text("#legend"))
        assert re.search(r"rank 0 on GPU 0\s+5.47 GiB \+ 4.00 GiB wanted", page.text("#job"))
        assert re.search(r"rank 1 on GPU 1\s+1.37 GiB\s+rank 1 on GPU 0\s+400 MiB", page.text("#job"))
        assert "timeline: out of memory · 5.08 GiB" in canvas_text(page)
        choose(page, "devices", "GPU 1")
        assert "timeline: at the OOM of GPU 0 · 1000 MiB" in canvas_text(page) and "OOM" not in chosen(page, "devices")
        assert "1000 MiB in 1 block" in page.text("#moment-title") and "GPU 1" in page.text("#balance")


def test_marks_and_a_recovered_failure_are_shown(page, tmp_path):
    process = Process(schema={**SCHEMA, "mark": "time name thread"})
    gpu = process.device(0)
    process.record("mark", time=process.allocate(0x1000, MIB, device=gpu), name=process.name("warm"), thread=100)
    process.allocate(0, 2 * MIB, device=gpu, status=2)
    process.allocate(0x4000000, 2 * MIB, device=gpu)
    process.end()
    process.write(tmp_path / "trace")
    with opened(page, write_page(tmp_path / "trace", tmp_path)):
        assert "timeline: warm" in canvas_text(page)
        assert page.text("h1").startswith("GPU 0 peaked at 3.00 MiB")
        assert column(page, "failures", "Outcome") == ["recovered"]


def assert_each_is_drawn(page, paths, tmp_path, *options):
    for path in paths:
        with opened(page, write_page(path, tmp_path, *options)):
            assert not re.search(r"NaN|undefined|null\b|\[object", page.text() + " ".join(canvas_text(page))), path


@pytest.mark.parametrize("options", [(), ("--memory", "all", "--view", "reserved"), ("--memory", "managed")])
def test_every_format_is_drawn(page, tmp_path, options):
    paths = [sample(name) for name in SAMPLES if "allocations" in SAMPLES[name][1]]
    assert_each_is_drawn(page, paths, tmp_path, *options)


def test_a_part_of_a_trace_is_drawn_and_its_groups_add_up(page, tmp_path):
    traced = trace([program("demo")], tmp_path)
    for options in ("--where", "function=attention"), ("--from", "peak"), ("--to", "peak"):
        assert_each_is_drawn(page, [traced.folder], tmp_path, *options)
        (track,) = embedded(tmp_path / "page.html", "page")["tracks"]
        totals = [(sum(held.values()), moment["allocated"]) for moment, held in holdings(track)]
        assert all(held == allocated for held, allocated in totals)
        assert max(totals)[0] == report_of(traced.folder, *options)["devices"][0]["peak_allocated"] > 0


def test_real_files_are_drawn(page, tmp_path):
    names = ["torch/training.pickle", "torch/no_frames.pickle", "torch/segments_only.pickle", "legion/flexflow_gpu.gz"]
    assert_each_is_drawn(page, [shared(f"corpus/{name}") for name in names], tmp_path)


def test_ten_million_events_give_a_small_page_with_the_reports_peak(page, tmp_path):
    unbounded = {"GPUMEMTRACE_MAX_SIZE": "off"}
    traced = trace([program("workload_gpu"), "--events", 10_000_000], tmp_path, env=unbounded, timeout=600)
    path, report = write_page(traced.folder, tmp_path), traced.report()
    assert report["health"]["events"] >= 10_000_000 and path.stat().st_size < 20_000_000
    peak = report["devices"][0]["peak_allocated"]
    assert max(sum(held.values()) for _, held in holdings(embedded(path, "page")["tracks"][0])) == peak
    with opened(page, path):
        assert page.on("h1", "it.title") == f"{peak:,} bytes"
        size = re.search(r"at the peak.*: (.*)", tool("report", traced.folder).stdout)[1]
        assert f"timeline: peak · {size}" in canvas_text(page)
        assert re.match(r"10,000,\d+ changes were merged into", page.text("#timeline-note"))
        assert re.search(r"20,000 of 5,000,\d+ blocks", page.text("#blocks-note"))
