"""A snapshot inside the page of PyTorch's trace_plot or segment_plot."""

import base64
import gzip
import json
import pickle
import textwrap

import pytest
from browser import open_page
from harness import by_device, dependency, dump, refusal, report_of, run, tool
from snapshots import event, frames, save, segment

BASE = 0x7F00_0000_0000


def snapshot(count=3, name="train"):
    """Blocks of 512 bytes, of which the first is freed."""
    stack = frames(name, "main")
    blocks = [(BASE + 512 * k, 512, stack) for k in range(count)]
    history = [event("segment_alloc", BASE, 1 << 30, stack, 0)]
    history += [event("alloc", *block, time=k + 1) for k, block in enumerate(blocks)]
    history += [event(action, *blocks[0], time=count + 1) for action in ("free_requested", "free_completed")]
    return {"segments": [segment(BASE, 1 << 30, blocks[1:])], "device_traces": [history]}


def encoded(data):
    plain = data if isinstance(data, bytes) else pickle.dumps(data)
    return base64.b64encode(plain + bytes(3 - len(plain) % 3)).decode()


def page(*snapshots):
    files = json.dumps([{"name": "snapshot.pickle", "base64": encoded(data)} for data in snapshots])
    return f'\n<!DOCTYPE html>\n<html>\n<body>\n<script type="module">\nconst local_files = {files}\n</script>\n'


def write(folder, text, name="plot.html"):
    return save(folder, text if isinstance(text, bytes) else text.encode(), name=name)


def peaks(report):
    return sorted(device["peak_allocated"] for device in report["devices"])


def plot(folder, client, kind):
    """PyTorch's module is also a script, which need not load the rest of it."""
    (script, *_) = dependency(client).glob("lib/python3*/site-packages/torch/cuda/_memory_viz.py")
    run([dependency(client) / "bin/python", script, kind, save(folder, snapshot()), "-o", folder / "plot.html"])
    return folder / "plot.html"


@pytest.mark.parametrize("kind", ["trace_plot", "segment_plot"])
@pytest.mark.parametrize("client", ["torch-3.11", "torch", "torch-newest"])
def test_the_pages_of_real_releases(tmp_path, client, kind):
    path = plot(tmp_path, client, kind)
    assert by_device(report_of(path), "peak_allocated", "end_allocated", "peak_reserved") == {0: (1536, 1024, 1 << 30)}
    assert dump(path) == dump(tmp_path / "snapshot.pickle")


def filtered(tmp_path, history, segments):
    """The warnings for a whole snapshot, and for PyTorch's page of it without the freed blocks."""
    (script, *_) = dependency("torch-newest").glob("lib/python3*/site-packages/torch/cuda/_memory_viz.py")
    whole = save(tmp_path, {"segments": segments, "device_traces": [history]})
    code = ("import pickle, runpy, sys; plot = runpy.run_path(sys.argv[1])['trace_plot'];"
            "print(plot(pickle.load(open(sys.argv[2], 'rb')), filter_freed=True))")
    text = run([dependency("torch-newest") / "bin/python", "-c", code, script, whole]).stdout
    return [" ".join(report_of(path)["health"]["warnings"]) for path in (whole, write(tmp_path, text))]


@pytest.mark.parametrize("action", ["segment_alloc", "segment_map"])
@pytest.mark.parametrize("then", ["nothing", "reused", "another"])
def test_a_page_without_the_freed_blocks_is_told_by_their_segments(tmp_path, action, then):
    size, kept, freed = 2 << 20, frames("kept"), frames("freed")
    blocks = [[(BASE, 512, kept)], [], []]
    history = [event(action, BASE, size, kept), event("alloc", *blocks[0][0])]
    history += [event(name, BASE + size, size, freed) for name in (action, "alloc", "free_requested", "free_completed")]
    if then == "another":
        history.append(event(action, BASE + 2 * size, size, kept))
    if then != "nothing":
        place = 1 if then == "reused" else 2
        blocks[place].append((BASE + place * size, 512, kept))
        history.append(event("alloc", *blocks[place][0]))
    segments = [segment(BASE + k * size, size, blocks[k]) for k in range(3 if then == "another" else 2)]
    whole, page = filtered(tmp_path, history, segments)
    assert not whole and "filter_freed" in page


def test_a_history_in_which_nothing_was_freed_is_whole(tmp_path):
    stack = frames("kept")
    history = [event("segment_alloc", BASE, 2 << 20, stack), event("alloc", BASE, 512, stack)]
    assert filtered(tmp_path, history, [segment(BASE, 2 << 20, [(BASE, 512, stack)])]) == ["", ""]


def test_as_a_browser_saves_it(tmp_path):
    """It writes the document out anew, with what the script drew. Parsing alone fetches nothing."""
    text = plot(tmp_path, "torch", "trace_plot").read_text()
    with open_page() as browser:
        saved = browser.evaluate(f"""(() => {{
            const page = new DOMParser().parseFromString({json.dumps(text)}, "text/html");
            page.head.innerHTML = `<style>${{"pre {{ margin: 0 }} ".repeat(500)}}</style>`;
            page.body.insertAdjacentHTML("beforeend", "<svg><text>base64: [1]</text></svg>");
            return page.documentElement.outerHTML;
        }})()""")
    path = write(tmp_path, f"<!DOCTYPE html>\n<!-- saved from url=(0014)about:internet -->\n{saved}")
    assert dump(path) == dump(tmp_path / "snapshot.pickle")


def wrapped(text):
    data = text.split('"')[-2]
    return text.replace(data, "\n".join(textwrap.wrap(data, 76)))


UNTIDY = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "minified": lambda text: text.replace(" = ", "=").replace('"base64": ', "base64:").replace("\n", ""),
    "formatted": lambda text: text.replace('"base64": ', "\n  base64:\n    ").replace('"', "'"),
    "escaped": lambda text: text.replace("/", "\\/"),
    "wrapped": wrapped,
}


@pytest.mark.parametrize("change", UNTIDY)
def test_untidy_pages_read_as_clean_ones(tmp_path, change):
    result = tool("dump", "--json", write(tmp_path, UNTIDY[change](page(snapshot(300)))))
    assert (result.stdout, result.stderr) == (tool("dump", "--json", save(tmp_path, snapshot(300))).stdout, "")


@pytest.mark.parametrize("name", ["f", "fo", "foo"])
def test_each_amount_of_padding(tmp_path, name):
    assert dump(write(tmp_path, page(snapshot(name=name)))) == dump(save(tmp_path, snapshot(name=name)))


def test_the_snapshot_may_be_longer_than_a_line_may(tmp_path):
    path = write(tmp_path, page({"filler": "x" * (13 << 20), **snapshot()}))
    assert path.stat().st_size > 17 << 20 and peaks(report_of(path)) == [1536]


def test_a_cut_page_gives_what_came_before(tmp_path):
    text = page(snapshot(300))
    result = tool("dump", write(tmp_path, text[:-2000]))
    assert "cut short" in result.stderr and 200 < result.stdout.count("allocate 512 B") < 300


def test_pages_and_pickles_together(tmp_path):
    first, second = write(tmp_path, page(snapshot(2))), write(tmp_path, page(snapshot(4)), "other.html")
    assert peaks(report_of(tmp_path)) == [1024, 2048]
    second.unlink()
    pickled = save(tmp_path, snapshot(3))
    assert peaks(report_of(first, pickled)) == [1024, 1536]
    # In a folder, a page is most likely the plot of the pickle beside it.
    assert peaks(report_of(tmp_path)) == [1536]


@pytest.mark.parametrize("text, cause", [
    (page(snapshot(), snapshot()), "more than one snapshot"),
    (page(b"not a pickle"), "no pickle"),
    (page(pickle.dumps(print)), "builtins"),
    (page(snapshot()).replace("AAA", "A*A", 1), "not base64"),
    ("<html><script>const local_files = []</script>base64: ''", "not a trace"),
    ("<html>" + "<p>\n" * (5 << 20) + page(snapshot()), "not a trace"),
], ids=["two", "other data", "code", "damaged", "empty", "late"])
def test_refusals(tmp_path, text, cause):
    assert cause in refusal("report", write(tmp_path, text))


def test_the_made_up_snapshot_of_a_real_profile_plot(tmp_path):
    script = """if True:
        import torch.cuda._memory_viz
        with torch.profiler.profile(profile_memory=True, record_shapes=True, with_stack=True) as profile:
            kept = torch.ones(1000) + 1
        print(torch.cuda._memory_viz.profile_plot(profile))"""
    text = run([dependency("torch") / "bin/python", "-c", script]).stdout
    assert "export_chrome_trace" in refusal("report", write(tmp_path, text))
