"""--by, --where, --from, --to and marks, in the report and in the other verbs."""

import re

import pytest
from harness import MIB, as_json, columns, dump, refusal, report_of, shared, tool
from scripts import Script
from trace_writer import OUT_OF_MEMORY, START, finish


@pytest.fixture
def run(tmp_path):
    script = Script(rank=2)
    weights = script.take(1000, "load:10")  # At 1 s.
    script.send(11, "load:11")
    script.say("push", "train")
    script.take(5, "train:19")
    script.say("mark", "step")  # At 5 s.
    script.say("push", "forward")
    big = script.take(700, "layer:20", "train:21", api="cuMemAllocAsync")
    script.say("pop")
    script.give(big)
    script.say("mark", "step")  # At 10 s.
    script.say("label", "weights", address=weights)
    small = script.take(300, "layer:20", "train:22")
    script.send(13, "train:23")
    script.give(small)
    script.say("mark", "done")
    script.say("pop")
    script.give(weights)
    return finish(tmp_path / "trace", script)


def gpu(*arguments):
    return report_of(*arguments)["devices"][0]


def groups(*arguments):
    return [(*group["key"].values(), group["bytes"]) for group in gpu(*arguments)["groups"]]


@pytest.mark.parametrize(
    "keys, expected",
    [
        ("line", [("a.py:10", 1000), ("a.py:20", 700), ("a.py:19", 5)]),
        ("file,rank,process,thread", [("a.py", "2", "100", "100", 1705)]),
        ("api", [("cuMemAlloc_v2", 1005), ("cuMemAllocAsync", 700)]),
        ("region", [(None, 1000), ("train > forward", 700), ("train", 5)]),
        ("label,function", [("weights", "load", 1000), (None, "layer", 700), (None, "train", 5)]),
    ],
)
def test_groups(run, keys, expected):
    assert groups(run, "--by", keys) == expected


def test_groups_in_text(run):
    text = tool("report", run, "--by", "function,label", "--top", "2").stdout
    rows = r" +1,?000 B +1 block +load +weights\n +700 B +1 block +layer +\(no label\)\n +5 B +1 block +in 1 other\n"
    assert re.search("By function, label:\n" + rows, text)


@pytest.mark.parametrize(
    "options, peak, end, allocations, copied",
    [
        ("--where function=layer", 700, 0, 2, 0),
        ("--where function!=layer", 1005, 5, 2, 24),
        ("--where frame=train", 705, 5, 3, 13),
        ("--where frame=train --where api!=*Async", 305, 5, 2, 13),
        ("--where region=train", 705, 5, 3, 13),
        ("--where label=weights", 1000, 0, 1, 0),
        ("--from mark:step#2", 1305, 5, 1, 13),
        ("--from 9.5 --to 12.5", 1305, 1305, 1, 0),
        ("--to mark:step", 1005, 1005, 2, 11),
        ("--to peak", 1705, 1705, 3, 11),
        ("--from peak --to end", 1705, 5, 1, 13),
        ("--from 8 --to mark:step#2 --where label!=weights", 705, 5, 0, 0),
    ],
)
def test_every_figure_obeys_the_filter(run, options, peak, end, allocations, copied):
    report = report_of(run, *options.split())
    assert columns(report["devices"], "peak_allocated", "end_allocated", "allocations") == [(peak, end, allocations)]
    assert sum(site["bytes"] for site in report["devices"][0]["sites"]) == peak
    assert report["copies"]["bytes"] == copied
    assert as_json("sql", run, "SELECT sum(size) AS n FROM live_at_peak", "--json", *options.split()) == [{"n": peak}]
    folded = tool("export", "folded", run, *options.split()).stdout
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == peak


@pytest.mark.parametrize("options", ["--from 6.5 --to 12.5", "--where function=layer", "--from 99"])
@pytest.mark.parametrize("verb", ["html", "perfetto", "snapshot", "speedscope", "pprof", "sqlite", "memcopy"])
def test_every_output_takes_a_part(run, tmp_path, verb, options):
    words = ["html"] if verb == "html" else ["export", verb]
    tool(*words, run, "-o", tmp_path / "out", *options.split())
    assert (tmp_path / "out").stat().st_size


def test_dump_lists_only_that_part(run):
    sizes = [event["size"] for event in dump(run, "--from", "9.5", "--where", "frame=train") if event["size"]]
    assert sizes == [300, 13, 300]


def test_marks(run):
    assert gpu(run, "--at", "mark:step#2")["at"]["time"] == 10
    first = tool("report", run, "--at", "mark:step")
    assert "at 5.00 s: 1005 B" in first.stdout.replace(",", "") and "comes 2 times" in first.stderr
    assert tool("report", run, "--at", "mark:done").stderr == ""


@pytest.mark.parametrize(
    "options, figure",
    [
        ("--max-peak 1000 --from mark:step#2", "peak on GPU 0 (rank 2): 1.27 KiB, 305 B over"),
        ("--max-peak 1000 --from mark:step#2 --to 11.5", "peak on GPU 0 (rank 2): 1005 B, 5 B over"),
        ("--max-live-at-exit 1000 --to mark:step", "live at --to on GPU 0 (rank 2): 1005 B, 5 B over"),
    ],
)
def test_check_judges_a_window(run, options, figure):
    assert f"OVER BUDGET  {figure}" in tool("check", run, *options.split(), status=1).stdout.replace("1,0", "10")


def test_check_compares_a_window_with_the_same_of_a_baseline(run, tmp_path):
    saved, window = tmp_path / "saved.json", ("--from", "mark:step#2")
    saved.write_text(tool("report", run, "--json", *window).stdout)
    check = ("check", run, "--baseline", saved, "--max-growth", "0")
    assert "1.27 KiB -> 1.27 KiB" in tool(*check, *window).stdout
    assert "saved with --from mark:step#2" in refusal(*check)


def test_an_oom_is_found_whatever_the_conditions(tmp_path):
    script = Script()
    script.take(1000, "load:10")
    script.take(70, "layer:20")
    script.take(2**34, "head:30", status=OUT_OF_MEMORY)
    device = gpu(finish(tmp_path, script), "--where", "function=layer")
    assert (device["at"]["kind"], device["at"]["allocated"], device["balance"]) == ("oom", 70, None)
    assert gpu(tmp_path, "--from", "oom", "--at", "peak")["at"]["time"] == (script.now - START) // 10**9


@pytest.mark.parametrize("options", ["--where line=b.py:*", "--from 99"])
def test_a_filter_that_matches_nothing_says_so(run, options):
    result = tool("report", run, *options.split())
    assert "No allocation matches." in result.stdout and f"nothing matches {options}" in result.stderr


def test_ranks_of_which_nothing_matches_are_not_compared(tmp_path):
    scripts = [Script(rank=rank, pid=100 + rank) for rank in range(2)]
    for script in scripts:
        script.take(1000, "load:10")
    folder = finish(tmp_path, *scripts)
    assert "Peaks of 2 ranks" in tool("report", folder, "--where", "function=load").stdout
    assert "Peaks of" not in tool("report", folder, "--where", "function=save").stdout


@pytest.mark.parametrize(
    "options, words",
    [
        ("--by colour", "site, line, function"),
        ("--by frame", "no key 'frame'"),
        ("--by line,", "no key ''"),
        ("--by line,line", "twice"),
        ("--where line", "KEY=PATTERN"),
        ("--where colour=red", " or frame"),
        ("--at mark:never", "no mark called 'never'"),
        ("--to mark:step#3", "only 2 times"),
        ("--at mark:step#0", "from 1"),
        ("--from mark:done --to mark:step", "comes after"),
        ("--from end", "nothing happens"),
        ("--to oom", "no process ran out"),
        ("--from 5 --at 4", "not between"),
        ("--from soon", "mark:NAME"),
    ],
)
def test_refusals(run, options, words):
    assert words in refusal("report", run, *options.split())


def test_a_saved_part_is_compared_only_with_the_same_part(run, tmp_path):
    saved, where = tmp_path / "saved.json", ("--where", "function=layer")
    saved.write_text(tool("report", run, "--json", *where).stdout)
    check = ("check", run, "--baseline", saved, "--max-growth", "0")
    tool(*check, *where)
    assert "saved with --where function=layer" in refusal(*check)


def test_regions_include_those_inside_them(run):
    assert re.search(r" 705 B +2 blocks +train\n +700 B +1 block +train > forward\n", tool("report", run).stdout)


@pytest.mark.parametrize("options", [(), ("--by", "function")])
def test_many_small_sites_show_as_their_caller(tmp_path, options):
    script = Script()
    for part in range(24):
        script.take(384 * MIB, f"part{part}:{part + 2}", "load_model:40")
    script.take(1024 * MIB, "cache:50")
    text = tool("report", finish(tmp_path, script), *options).stdout
    assert re.search(r"By caller.*\n +9.00 GiB +24 blocks +load_model +a.py +\(24 sites\)\n(?! )", text)


def test_a_line_of_a_real_model():
    text = tool("report", shared("corpus/torch/training.pickle"), "--by", "line").stdout
    assert re.search(r"2.03 GiB +339 blocks +model.py:39\n", text)
