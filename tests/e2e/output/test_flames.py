"""export pprof, read by `go tool pprof`; export folded; and export speedscope, shown by speedscope."""

import re
from collections import Counter

import pytest
from browser import open_page
from harness import MIB, dependency, functions, tool
from kokkos_writer import allocate, mem_events, push
from profiles import by_tag, pprof
from varied import AUSTIN, HOSTILE, TRACES, WITH_STACKS, device_name, export, hostile, job, whole_report


def folded(path, *options):
    lines = tool("export", "folded", path, *options).stdout.split("\n")[:-1]
    return [(stack.split(";"), int(weight)) for stack, weight in (line.rsplit(" ", 1) for line in lines)]


def by_root(lines):
    totals = Counter()
    for stack, weight in lines:
        totals[stack[0]] += weight
    return totals


@pytest.mark.parametrize("options", [[], ["--at", "end", "--view", "reserved", "--memory", "all"]], ids=str)
@pytest.mark.parametrize("name", WITH_STACKS)
def test_they_show_the_totals_of_the_report(tmp_path, name, options):
    path = TRACES[name](tmp_path)
    devices = whole_report(path, *options)["devices"]
    held = {device_name(device): device["at"][device["at"]["view"]] for device in devices}
    held = {name: size for name, size in held.items() if size}
    counts = {device_name(device): device["allocations"] for device in devices if device["allocations"]}
    exported, lines = export("pprof", path, tmp_path, *options), folded(path, *options)

    assert by_tag(exported, "-unit=B") == by_root(lines) == held
    assert by_tag(exported, "-alloc_objects") == counts
    assert by_root(folded(path, *options, "--sample-type", "alloc_objects")) == counts
    sites = [site for device in devices for site in device["sites"] if site["bytes"]]
    assert sorted((len(stack) - 1, weight) for stack, weight in lines) == sorted(
        (len(site["stack"]) or 1, site["bytes"]) for site in sites
    )


def test_at_picks_the_instant(tmp_path):
    path = job(tmp_path)
    for at, held in {
        "peak": {"GPU 0": 10 * MIB, "GPU 1": 19 * MIB},
        "oom": {"GPU 0": 8 * MIB, "GPU 1": 10 * MIB},
        "0.0000015": {"GPU 0": 8 * MIB},
    }.items():
        assert by_root(folded(path, "--at", at)) == held
        assert by_tag(export("pprof", path, tmp_path, "--at", at), "-unit=B") == held


def test_frames_run_from_the_outermost(tmp_path):
    path = TRACES["demo"](tmp_path)
    largest = whole_report(path)["devices"][0]["sites"][0]
    stack = next(stack for stack, weight in folded(path) if weight == largest["bytes"])
    names = functions(largest)
    assert [frame.split(" (")[0] for frame in stack[:0:-1]] == names
    own = next(frame for frame in largest["stack"] if frame["function"] == "main")
    assert f"main ({own['file']}:{own['line']})" in stack

    traces = pprof(export("pprof", path, tmp_path), "-traces", "-unit=B").split("-----------+")
    shown = next(text for text in traces if f"{largest['bytes']}B" in text.split())
    assert shown.split(f"{largest['bytes']}B")[1].split() == names


def test_samples(tmp_path):
    grow = ["thread 7:0:1f", "<module> (main.py:1)", "grow (lib.py:20)"]
    assert folded(AUSTIN) == [(grow, 4096)]
    assert folded(AUSTIN, "--sample-type", "cpu") == [(grow, 120)]
    exported = export("pprof", AUSTIN, tmp_path, "--sample-type", "wall")
    assert by_tag(exported, "-unit=us") == by_root(folded(AUSTIN, "--sample-type", "wall")) == {grow[0]: 200}
    assert by_tag(exported, "-sample_index=free_space", "-unit=B") == {grow[0]: 1024}


@pytest.mark.parametrize(
    "options, message",
    [
        (["--at", "peak"], "--at needs allocations"),
        (["--at", "soon"], "--at takes peak, oom, end"),
        (["--sample-type", "inuse_space"], "only alloc_space, wall, cpu, free_space"),
    ],
)
@pytest.mark.parametrize("kind", ["pprof", "folded"])
def test_what_a_trace_lacks_is_named(kind, options, message):
    result = tool("export", kind, AUSTIN, *options, status=2)
    assert re.fullmatch(f"gpumemtrace: .*{message}.*\n", result.stderr) and not result.stdout


def test_names_stay_text(tmp_path):
    path = hostile(tmp_path)
    assert f"{HOSTILE} {HOSTILE}:3" in pprof(export("pprof", path, tmp_path), "-raw")
    spelled = HOSTILE.replace(";", "\\x3b").replace("\n", "\\x0a").replace("\x1b", "\\x1b")
    assert folded(path) == [(["GPU 0", f"{spelled} ({spelled}:3)"], 1024)]


def test_a_name_that_ends_in_a_number_is_not_taken_for_a_weight(tmp_path):
    (tmp_path / "events").write_bytes(mem_events([push("level 1"), allocate(0x100, 64, "grid 2.5")]))
    assert folded(tmp_path / "events") == [(["GPU 0", "level 1", "grid\\x202.5"], 64)]


@pytest.mark.parametrize("name, function", [("demo", "_start"), ("hostile", "</script><img src=x onerror=alert(1)>")])
def test_speedscope_shows_the_peak_of_the_report(tmp_path, name, function):
    path = TRACES[name](tmp_path)
    peak, unit = whole_report(path)["devices"][0]["peak_allocated"] / 1024, "KB"
    for larger in "MB", "GB":
        peak, unit = (peak / 1024, larger) if peak >= 1024 else (peak, unit)
    with open_page(dependency("npm") / "node_modules/speedscope/dist/release/index.html") as page:
        page.wait("document.querySelector('input[type=file]')")
        page.choose_file("input[type=file]", export("speedscope", path, tmp_path))
        page.wait("document.body.innerText.includes('Live at the peak on GPU 0')")
        page.press("3")
        page.wait("document.querySelector('tbody tr')")
        rows = page.evaluate("[...document.querySelectorAll('tr')].map(row => [...row.cells].map(c => c.innerText))")
        assert page.errors == []
    totals = [row[0].strip() for row in rows if row[-1].strip().startswith(function)]
    assert totals == [f"{peak:.2f} {unit} (100%)"]
