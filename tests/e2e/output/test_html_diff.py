"""diff --html in a real browser, and html on two runs."""

import pytest
from browser import open_page
from harness import MIB, as_json, columns, program, refusal, tool, trace
from pages import canvas_text, choose, embedded, opened
from sites import Program
from snapshots import event, save
from trace_writer import LOCAL_MEMORY, SCHEMA

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def page():
    with open_page() as browser:
        yield browser


def write(folder, sizes, freed=(), **keys):
    """Each site holds so many MiB at the peak."""
    run = Program(**keys)
    blocks = {site: run.allocate(site, size * MIB) for site, size in sizes.items()}
    run.free(*(blocks[site] for site in freed))
    return run.write(folder)


@pytest.fixture
def runs(tmp_path):
    """The peak goes from 190 to 246 MiB, and what is live at exit from 160 to 146."""
    old = write(tmp_path / "old", {"model": 100, "cache": 50, "warm_up": 30, "log": 10}, freed=["warm_up"])
    return old, write(tmp_path / "new", {"model": 116, "cache": 20, "replay": 100, "log": 10}, freed=["replay"])


def draw(folder, *arguments):
    assert tool("diff", *arguments, "--html", "-o", folder / "diff.html").stdout == ""
    return folder / "diff.html"


def words(page, selector):
    return " ".join(page.text(selector).split())


def rows(page, table="peak"):
    """A site is cut to its innermost function."""
    cells = page.on(f"#{table} tbody", "[...it.rows].map(row => [...row.cells].map(cell => cell.innerText.trim()))")
    return [(first.split()[0].split("+")[0], *rest) for first, *rest in cells]


def test_html_of_two_runs_draws_both_and_compares_nothing(page, tmp_path):
    old = write(tmp_path / "old", {"model": 100}, uuid="GPU-1", pid=1, run="first")
    new = write(tmp_path / "new", {"model": 30}, uuid="GPU-1", pid=2, run="second", monotonic=9 * 10**9)
    said = tool("html", old, new, cwd=tmp_path).stderr
    assert "are separate runs, and their figures are added up" in said and "`diff` compares" in said
    report = embedded(tmp_path / "gpumemtrace.html", "report")
    assert [process["pid"] for process in report["processes"]] == [1, 2]
    assert report["devices"][0]["end_allocated"] == 130 * MIB
    with opened(page, tmp_path / "gpumemtrace.html"):
        assert "peaked at 100 MiB" in page.text("h1")


def test_a_server_whose_index_doubled_against_a_saved_report(page, tmp_path):
    old = trace([program("budget_server"), 30], tmp_path).folder
    new = trace([program("budget_server_moved"), 20, 512], tmp_path).folder
    (tmp_path / "old.json").write_text(tool("report", old, "--json", "--top", 0).stdout)
    with opened(page, draw(tmp_path, tmp_path / "old.json", new)):
        assert words(page, "h1") == "The peak on GPU 0 grew by 232 MiB"
        assert "+232 MiB 5.00 GiB → 5.22 GiB, +4.5% +256 MiB load_model server.c:" in words(page, "#measure-peak")
        # The queue is last full at the 18th reload, and ends with 16 of its 24 blocks.
        assert rows(page) == [
            ("load_model", "+256 MiB", "256 MiB", "512 MiB", "1 → 1"),
            ("reload", "−24.0 MiB", "60.0 MiB", "36.0 MiB", "30 → 18"),
        ]
        choose(page, "tabs", "Live at exit")
        assert [row[:2] for row in rows(page, "live_at_exit")] == [("enqueue", "−64.0 MiB"), ("reload", "−20.0 MiB")]


def test_new_and_gone_sites_are_drawn_and_gains_do_not_cancel_losses(page, runs, tmp_path):
    path = draw(tmp_path, *runs, "--top", 2)
    with opened(page, path):
        assert words(page, "h1") == "The peak on GPU 0 grew by 56.0 MiB"
        assert words(page, "#measure-peak").endswith("−14.0 MiB 2 other sites")
        assert "−14.0 MiB 160 MiB → 146 MiB, −8.8%" in words(page, "#measure-live_at_exit")
        assert rows(page) == [
            ("replay", "+100 MiB", "new", "100 MiB", "0 → 1"),
            ("cache", "−30.0 MiB", "50.0 MiB", "20.0 MiB", "1 → 1"),
            ("warm_up", "−30.0 MiB", "30.0 MiB", "gone", "1 → 0"),
            ("model", "+16.0 MiB", "100 MiB", "116 MiB", "1 → 1"),
        ]
        drawn = {text.removeprefix("flame: ") for text in canvas_text(page)}
        assert {"+56.0 MiB", "grew", "+116 MiB", "shrank", "−60.0 MiB", "new", "gone"} <= drawn
        # Along the top of the second row, the plain branch has one colour and the hatched one several.
        pixels = "it.getContext('2d').getImageData(it.width * {}, 24, 40, 1).data.buffer"
        colours = f"new Set(new Uint32Array({pixels})).size"
        assert page.on("#flame", colours.format(0.3)) == 1 < page.on("#flame", colours.format(0.9))

    (drawn,), (said,) = embedded(path, "diff")["devices"], as_json("diff", *runs)["devices"]
    for gauge in "peak", "live_at_exit":
        assert columns([drawn[gauge], *drawn[gauge]["sites"]], "old_bytes", "bytes") == (
            columns([said[gauge], *said[gauge]["sites"]], "old_bytes", "bytes")
        )


def test_a_pasted_link_and_back_give_the_same_view(page, runs, tmp_path):
    def view():
        return rows(page, "live_at_exit"), words(page, "#matches"), words(page, "#flame-detail")

    path = draw(tmp_path, *runs)
    with opened(page, path):
        choose(page, "tabs", "Live at exit")
        page.click("#live_at_exit th:nth-child(2) button")
        assert [row[0] for row in rows(page, "live_at_exit")] == ["model", "cache"]
        page.click("#flame", x=0.9, y=0.5)
        page.press("/", *"mod")
        seen, link = view(), page.evaluate("location.href")
        assert seen[:2] == ([("model", "+16.0 MiB", "100 MiB", "116 MiB", "1 → 1")], "+16.0 MiB in 1 site")
        assert seen[2] == "grew +16.0 MiB in 1 site"
        page.evaluate("history.back()")
        page.wait("!document.querySelector('#search').value")
        page.settle()
        assert [row[0] for row in rows(page, "live_at_exit")] == ["model", "cache"]
    with opened(page, link):
        assert view() == seen
    with opened(page, f"{path.as_uri()}#gpu=9&tab=__proto__&sort.peak=-x&focus=%&direction=up&search=gone"):
        assert [row[0] for row in rows(page)] == ["warm_up"]


def test_ranks_open_on_the_one_that_changed_most(page, tmp_path):
    for side, sizes in ("old", [10, 10, 10]), ("new", [10, 70, 12, 5]):
        for rank, size in enumerate(sizes):
            write(tmp_path / side, {"shard": size}, rank=rank, pid=rank + 1, ordinal=rank, uuid=f"GPU-{rank}")
    with opened(page, draw(tmp_path, tmp_path / "old", tmp_path / "new")):
        assert words(page, "h1") == "The peak on GPU 1 (rank 1) grew by 60.0 MiB"
        assert words(page, "#devices").startswith("GPU 0 (rank 0) No change GPU 1 (rank 1) Peak +60.0 MiB")
        choose(page, "devices", "GPU 0")
        assert (words(page, "h1"), page.on("#flame", "it.hidden")) == ("No site differs on GPU 0 (rank 0)", True)
        choose(page, "devices", "GPU 3")
        link = page.evaluate("location.href")
    with opened(page, link):
        assert words(page, "h1") == "Only the new run used GPU 3 (rank 3)"
        assert rows(page) == [("shard", "+5.00 MiB", "new", "5.00 MiB", "0 → 1")]


def test_two_moments_by_two_keys_and_with_a_condition(page, tmp_path):
    run = Program(schema={**SCHEMA, "mark": "time name thread"})
    run.process.record("mark", time=run.process.now, name=run.process.name(HOSTILE), thread=run.process.pid)
    run.allocate("reply", 8 * MIB, api="cuMemAllocManaged")
    run.allocate("reply", 3 * MIB)
    run.allocate("log", 50 * MIB)
    options = "--from", f"mark:{HOSTILE}", "--to", "end", "--by", "file,api", "--where", "file=reply"
    with opened(page, draw(tmp_path, run.write(tmp_path / "run"), *options)):
        assert words(page, "h1") == "What is held on GPU 0 grew by 11.0 MiB"
        assert page.text("#trace").endswith(f"run: mark:{HOSTILE} → end") and "file=reply" in page.text("#health")
        assert [row[:3] for row in rows(page, "held")] == [
            ("reply", "cuMemAllocManaged", "+8.00 MiB"),
            ("reply", "cuMemAlloc_v2", "+3.00 MiB"),
        ]


def test_the_driver_leads_where_no_site_differs(page, tmp_path):
    for side, local in ("old", 0), ("new", 2048 * MIB):
        run = Program()
        run.allocate("model", MIB)
        run.process.record("usage", reason=4, device=run.gpu, used=MIB, time=run.process.now)
        run.process.call("overhead", "go", device=run.gpu, kind=LOCAL_MEMORY, size=local, name=run.process.name("fft"))
        run.write(tmp_path / side)
    with opened(page, draw(tmp_path, tmp_path / "old", tmp_path / "new")):
        assert words(page, "h1") == "The driver's own memory on GPU 0 grew by 2.00 GiB"
        assert words(page, "#measure-driver").endswith("+2.00 GiB kernels' local memory, for fft")
        assert "No change 1.00 MiB in both" in words(page, "#measure-peak")
    with opened(page, draw(tmp_path, tmp_path / "new", tmp_path / "new")):
        assert (words(page, "h1"), page.on("#explorer", "it.hidden")) == ("No site differs", True)


def snapshot(folder, name, *stacks):
    """A block of 1 MiB for each list of functions, innermost first."""
    frames = [[{"filename": f"{function}.py", "line": 1, "name": function} for function in stack] for stack in stacks]
    events = [event("alloc", place << 30, MIB, stack) for place, stack in enumerate(frames, 1)]
    return save(folder, {"segments": [], "device_traces": [events]}, name=name)


def test_a_site_is_drawn_beneath_no_caller_that_only_some_of_it_has(page, tmp_path):
    old = snapshot(tmp_path, "old", ["kept"])
    new = snapshot(tmp_path, "new", ["kept"], ["a", "b", "train"], ["a", "b", "test"], ["c", "d", "serve"])
    with opened(page, draw(tmp_path, old, new, "--frames", 2)):
        drawn = {text.removeprefix("flame: ") for text in canvas_text(page)}
        assert {"several callers", "serve"} <= drawn and not {"train", "test"} & drawn


@pytest.mark.parametrize("options", [[], ["--by", "function,line"]])
def test_hostile_names_stay_text_and_fit_a_narrow_window(page, tmp_path, options):
    old = snapshot(tmp_path, "<img src=y>", ["__proto__"], ["W" * 3000])
    path = draw(tmp_path, old, snapshot(tmp_path, "new", [HOSTILE, "constructor"]), *options)
    assert "onerror" not in path.read_text()
    with opened(page, path, width=400):
        page.hover("#flame", x=0.9, y=0.6)
        assert all("onerror=alert" in page.text(part) for part in ("#measure-peak", "#peak"))
        assert "<img src=y>" in page.text("#trace") and not page.evaluate("document.images.length")
        overflows = "[...it.querySelectorAll('*')].filter(each => each.getBoundingClientRect().right > 400).length"
        assert page.on("main", overflows) == 0


def test_the_page_is_written_whole_or_not_at_all(runs, tmp_path):
    path = tmp_path / "gpumemtrace-diff.html"
    assert f"wrote {path.name}" in tool("diff", *runs, "--html", cwd=tmp_path).stderr
    before = path.read_text(), sorted(tmp_path.iterdir())
    assert tool("diff", *runs, "--html", "-o", "-").stdout == before[0]
    assert "missing" in refusal("diff", "missing", runs[1], "--html", cwd=tmp_path)
    assert "not both" in refusal("diff", *runs, "--html", "--json", cwd=tmp_path)
    assert "--html" in refusal("diff", *runs, "-o", path)
    assert (path.read_text(), sorted(tmp_path.iterdir())) == before

    saved = tmp_path / "old.json"
    saved.write_text(tool("report", runs[0], "--json").stdout)
    assert "will not write over" in refusal("diff", saved, runs[1], "--html", "-o", saved)
