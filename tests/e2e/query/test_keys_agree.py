"""Every key splits the peak into the same groups in every output, and those are what the program held."""

import json
import re
import sqlite3
import tempfile
from collections import Counter, namedtuple
from contextlib import closing
from pathlib import Path

import pytest
from harness import SOURCE, as_json, refusal, report_of, shared, tool
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import embedded, holdings, write_page
from profiles import by_tag
from trace_writer import PYTHON_SCHEMA, Process
from varied import export, job

SCHEMA = {
    **PYTHON_SCHEMA,
    "push": "time name thread",
    "pop": "time thread",
    "mark": "time name thread",
    "label": "time name address thread",
}
BY_LINE = re.search(r"```sql\n(SELECT o\.line.*?)```", (SOURCE / "docs/sql.md").read_text(), re.DOTALL)[1]
FRAMES = [("forward", "model.py", 39), ("forward", "model.py", 40), ("load", "data.py", 7), ("main", "train.py", 3)]

Block = namedtuple("Block", "rank thread gpu size frames regions label api")
BLOCKS = st.builds(
    Block,
    rank=st.integers(0, 1),
    thread=st.integers(1, 2),
    gpu=st.integers(0, 1),
    size=st.integers(1, 30),  # All of them stay under 1 KiB, below which text does not round.
    frames=st.lists(st.sampled_from(FRAMES), min_size=1, max_size=3),
    regions=st.lists(st.sampled_from(["step", "layer"]), max_size=2),
    label=st.sampled_from([None, "weights", "cache"]),
    api=st.sampled_from(["cuMemAlloc_v2", "hipMalloc"]),
)
# A block is allocated, and a number picks a live one to free.
ACTIONS = st.lists(st.one_of(BLOCKS, BLOCKS, st.integers(0, 30)), min_size=8, max_size=30)

# What the keys mean. One that is not here is still held to the total, and to the other outputs.
MEANINGS = {
    "line": lambda block: "{1}:{2}".format(*block.frames[0]),
    "function": lambda block: block.frames[0][0],
    "file": lambda block: block.frames[0][1],
    "api": lambda block: block.api,
    "region": lambda block: " > ".join(block.regions) or None,
    "label": lambda block: block.label,
    "process": lambda block: str(10 + block.rank),
    "rank": lambda block: str(block.rank),
    "thread": lambda block: str(100 * block.rank + block.thread),
}


class Job:
    """Two ranks on two GPUs, with one clock."""

    def __init__(self):
        self.ranks = [Process(pid=10 + rank, rank=rank, schema=SCHEMA) for rank in range(2)]
        self.gpus = [[rank.device(gpu, uuid=f"GPU-{gpu}", pci=f"0:{gpu}") for gpu in range(2)] for rank in self.ranks]
        self.now = self.ranks[0].now

    def tick(self):
        self.now += 1000
        return self.now

    def mark(self, name):
        self.ranks[0].record("mark", time=self.tick(), name=self.ranks[0].name(name), thread=1)

    def allocate(self, address, block):
        process, thread = self.ranks[block.rank], 100 * block.rank + block.thread
        frames = [
            process.define("python_frame", function=function, file=file, line=line)
            for function, file, line in block.frames
        ]
        stack = process.define("python_stack", native=process.stack([]), frames=frames, places=[0] * len(frames))
        for name in block.regions:
            process.record("push", time=self.tick(), name=process.name(name), thread=thread)
        gpu = self.gpus[block.rank][block.gpu]
        process.allocate(address, block.size, api=block.api, device=gpu, stack=stack, thread=thread, time=self.tick())
        if block.label:
            process.record("label", time=self.tick(), name=process.name(block.label), address=address, thread=thread)
        for _ in block.regions:
            process.record("pop", time=self.tick(), thread=thread)


def play(actions, folder):
    """Write the trace, with a mark before each action and after the last. Return what is live at each mark."""
    run, live, moments = Job(), {}, []
    for number, action in enumerate([*actions, None]):
        run.mark(f"m{number}")
        moments.append(list(live.values()))
        if isinstance(action, Block):
            live[4096 * (number + 1)] = action
            run.allocate(4096 * (number + 1), action)
        elif action is not None and live:
            address = list(live)[action % len(live)]
            run.ranks[live.pop(address).rank].free(address, time=run.tick())
    for process in run.ranks:
        process.end(time=run.tick())
        process.write(folder)
    return moments


def total(blocks):
    return sum(block.size for block in blocks)


def sums(rows):
    """Bytes by all but the last of each row."""
    result = Counter()
    for *group, size in rows:
        result[tuple(group)] += size
    return +result


def in_text(text, key):
    rows = []
    for gpu, table in re.findall(rf"^Held on GPU (\d) at the peak.*\nBy {key}:\n((?:  .*\n)*)", text, re.MULTILINE):
        for size, value in re.findall(r"^ +(\d+) B +\d+ blocks? +(.*)$", table, re.MULTILINE):
            rows.append((int(gpu), None if value == f"(no {key})" else value, int(size)))
    return sums(rows)


def in_json(report, key):
    return sums((gpu["index"], row["key"][key], row["bytes"]) for gpu in report["devices"] for row in gpu["groups"])


def in_sql(database, key):
    return sums(database.execute(f'SELECT device, o."{key}", size FROM live_at_peak JOIN origins o USING (origin)'))


def in_folded(path, *options):
    lines = re.findall(r"^GPU (\d);.* (\d+)$", tool("export", "folded", path, *options).stdout, re.MULTILINE)
    return sums((int(gpu), int(size)) for gpu, size in lines)


def in_speedscope(path, *options):
    profiles = json.loads(tool("export", "speedscope", path, *options).stdout)["profiles"]
    return sums((int(each["name"][-1]), sum(each["weights"])) for each in profiles if "at the peak" in each["name"])


def on_page(data, key):
    """What the bands and the table show at each GPU's peak."""
    rows = []
    for track in data["tracks"]:
        at_peak = [dict(held) for moment, held in holdings(track) if moment["step"] == track["peakStep"]]
        for holder, size in (at_peak[0] if at_peak else {}).items():
            group = track["groups"][track["holders"][holder]["groups"][track["keys"].index(key)]]
            rows.append((track["device"], group["value"], size))
    return sums(rows)


def in_lists(report, name):
    return sums((gpu["index"], row["bytes"]) for gpu in report["devices"] for row in gpu[name])


def in_diff(path, key, *options):
    devices = as_json("diff", path, "--from", "mark:m0", "--to", "peak", "--by", key, "--top", 100, *options)["devices"]
    return sums((gpu["device"], row["key"][key], row["bytes"]) for gpu in devices for row in gpu["held"]["groups"])


def in_top(path, key, gpu):
    frame = tool("top", path, "--by", key, "--device", gpu).stdout
    table = frame.partition(f"by {key} on")[2].partition("\n\n")[0]
    rows = re.findall(r"^ +(\d+) B +(?:[-+]\d+ B +)?\d+  (.*)$", table, re.MULTILINE)
    return sums((gpu, None if value == f"(no {key})" else value, int(size)) for size, value in rows)


def keys_of(database):
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info('origins') WHERE NOT pk")]


@pytest.mark.parametrize("window", [False, True], ids=["whole", "window"])
@pytest.mark.parametrize("condition", [False, True], ids=["all", "where"])
@settings(max_examples=6)
@given(first=BLOCKS, actions=ACTIONS)
def test_every_output_has_the_same_groups(window, condition, first, actions):
    actions = [first, *actions]
    with tempfile.TemporaryDirectory() as name:
        path, options = Path(name) / "trace", []
        moments = play(actions, path)
        if window:
            start, end = len(actions) // 3, len(actions) - 2
            moments, options = moments[start:end + 1], ["--from", f"mark:m{start}", "--to", f"mark:m{end}"]
        if condition:
            file = MEANINGS["file"]
            moments = [[block for block in live if file(block) == file(first)] for live in moments]
            options += ["--where", f"file={file(first)}"]
        peaks = [max(([block for block in live if block.gpu == gpu] for live in moments), key=total) for gpu in (0, 1)]
        held = peaks[0] + peaks[1]
        totals = sums((block.gpu, block.size) for block in held)

        assert in_folded(path, *options) == in_speedscope(path, *options) == totals
        page = write_page(path, Path(name), *options)
        data, report = embedded(page, "page"), embedded(page, "report")
        assert in_lists(report, "sites") == totals
        for member, fact in ("regions", "regions"), ("labels", "label"):
            gpus = {block.gpu for block in held if getattr(block, fact)}
            assert in_lists(report, member) == sums((block.gpu, block.size) for block in held if block.gpu in gpus)
        with closing(sqlite3.connect(export("sqlite", path, Path(name), *options))) as database:
            for key in keys_of(database):
                question = [path, "--by", key, "--top", 100, *options]
                groups = in_sql(database, key)
                assert sums((gpu, size) for (gpu, _), size in groups.items()) == totals
                assert in_json(as_json("report", *question), key) == groups
                assert in_text(tool("report", *question).stdout, key) == groups
                assert key == "step" or on_page(data, key) == groups  # Steps have a series of their own.
                assert window or in_diff(path, key, *options) == groups
                if key in MEANINGS:
                    assert groups == sums((block.gpu, MEANINGS[key](block), block.size) for block in held)


@settings(max_examples=6)
@given(actions=st.lists(BLOCKS, min_size=1, max_size=8))  # No more than a frame has room for.
def test_top_has_the_same_groups(actions):
    with tempfile.TemporaryDirectory() as name:
        held = play(actions, Path(name))[-1]
        for key, meaning in MEANINGS.items():
            expected = sums((block.gpu, meaning(block), block.size) for block in held)
            assert in_top(name, key, 0) + in_top(name, key, 1) == expected


@settings(max_examples=3)
@given(first=BLOCKS, actions=ACTIONS)
def test_pprof_has_the_same_total(first, actions):
    with tempfile.TemporaryDirectory() as name:
        moments = play([first, *actions], Path(name) / "trace")
        peaks = [max(total(block for block in live if block.gpu == gpu) for live in moments) for gpu in (0, 1)]
        expected = {f"GPU {gpu}": peak for gpu, peak in enumerate(peaks) if peak}
        assert by_tag(export("pprof", Path(name) / "trace", Path(name)), "-unit=B") == expected


def test_sql_has_each_key_that_a_report_groups_by(tmp_path):
    path = job(tmp_path)
    with closing(sqlite3.connect(export("sqlite", path, tmp_path))) as database:
        keys = keys_of(database)
    assert set(MEANINGS) < set(keys)
    assert ", ".join(keys[:-1]) in refusal("report", path, "--by", "colour")


def test_a_line_of_a_real_model_has_one_figure(tmp_path):
    path = shared("corpus/torch/training.pickle")
    in_report = in_json(report_of(path, "--by", "line", "--at", "peak"), "line")
    assert {(0, row["line"]): row["bytes"] for row in as_json("sql", path, BY_LINE)} == in_report
    assert on_page(embedded(write_page(path, tmp_path), "page"), "line") == in_report
    assert round(in_report[0, "model.py:39"] / 2**30, 2) == 2.03
