"""Marks and OOMs in a job whose ranks do not run in step: each process is taken at its own."""

import tempfile
from pathlib import Path

import pytest
from harness import as_json, dump, refusal, report_of, tool
from hypothesis import given, settings
from hypothesis import strategies as st
from scripts import Script
from trace_writer import OUT_OF_MEMORY, finish

# By rank: what it loads before the mark A, keeps and briefly uses between A and B, and takes after B.
LOADED, KEPT, BRIEF, LATE = (100, 200), (10, 20), (300, 400), (1, 2)


def rank(number, delay, marks="AB"):
    script = Script(rank=number, pid=100 + number)
    script.now += int(delay * 10**9)
    script.say("push", "train")
    warm_up = script.take(5000, "warm_up:5")
    script.take(LOADED[number], "load:10")
    script.give(warm_up)
    script.say("mark", "A" if "A" in marks else "other")  # 5 s after the delay.
    kept = script.take(KEPT[number], "keep:20")
    script.give(script.take(BRIEF[number], "use:30"))
    script.say("mark", "B" if "B" in marks else "other")  # 9 s after it.
    script.say("label", "cache", address=kept)
    script.take(LATE[number], "late:40")
    script.give(kept)
    script.take(2**34, "head:50", status=OUT_OF_MEMORY)
    return script


@pytest.fixture(params=[2.5, 60], ids=["overlapping", "apart"])
def job(tmp_path, request):
    """Both ranks share a GPU."""
    return finish(tmp_path / "trace", rank(0, 0), rank(1, request.param))


def held(*arguments):
    (device,) = report_of(*arguments, "--by", "rank")["devices"]
    groups = {int(group["key"]["rank"]): group["bytes"] for group in device["groups"]}
    assert device["at"]["allocated"] == sum(groups.values())
    return groups


ONE_RANK = pytest.mark.parametrize("option", ["--rank 1", "--where rank=1", "--where process=101", "--where rank!=0"])


@ONE_RANK
def test_one_rank_is_the_same_however_it_is_picked(job, option):
    only = option.split()
    assert held(job, "--at", "mark:B", *only) == {1: LOADED[1] + KEPT[1]}
    assert held(job, "--from", "mark:A", "--to", "mark:B", *only) == {1: LOADED[1] + KEPT[1] + BRIEF[1]}
    assert held(job, "--from", "mark:B", "--to", "oom", "--at", "peak", *only) == {1: LOADED[1] + KEPT[1] + LATE[1]}
    assert held(job, "--at", "oom", *only) == {1: LOADED[1] + LATE[1]}
    assert "Peaks of" not in tool("report", job, *only).stdout
    text = tool("diff", job, "--from", "mark:A", "--to", "mark:B", *only).stdout
    assert "200 B -> 220 B" in text and "keep" in text


def test_with_no_filter_every_rank_is_at_its_own_mark(job):
    assert held(job, "--at", "mark:A") == {0: 100, 1: 200}
    assert held(job, "--at", "mark:B") == held(job, "--to", "mark:B", "--at", "end") == {0: 110, 1: 220}
    assert held(job, "--from", "mark:A", "--at", "mark:B") == {0: 110, 1: 220}
    assert "300 B -> 330 B" in tool("diff", job, "--from", "mark:A", "--to", "mark:B").stdout
    assert "at each process's mark" in tool("report", job, "--at", "mark:A").stdout
    assert report_of(job, "--at", "mark:A")["devices"][0]["balance"] is None
    assert tool("report", job, "--at", "mark:A").stderr.count("comes") == 0


def test_a_window_has_what_each_rank_did_between_its_own_marks(job):
    window = ("--from", "mark:A", "--to", "mark:B")
    assert sorted(event["size"] for event in dump(job, *window) if event["size"]) == sorted(KEPT + BRIEF + BRIEF)
    assert held(job, *window, "--where", "label=cache", "--at", "end") == {0: 10, 1: 20}
    assert held(job, "--from", "mark:B", "--where", "label=cache", "--at", "peak").items() <= {0: 10, 1: 20}.items()
    query = "SELECT DISTINCT region FROM origins"
    assert as_json("sql", job, query, *window) == [{"region": "train"}]


def test_a_rank_without_the_mark_is_taken_when_the_first_makes_it(tmp_path):
    job = finish(tmp_path, rank(0, 0), rank(1, 1.5, marks=""))
    at_a, at_b = {0: 100, 1: 5000 + 200}, {0: 110, 1: 200 + 20 + 400}
    assert held(job, "--at", "mark:A") == held(job, "--to", "mark:A", "--at", "end") == at_a
    assert held(job, "--at", "mark:B") == held(job, "--from", "mark:A", "--to", "mark:B", "--at", "end") == at_b
    assert held(job, "--at", "mark:A", "--where", "rank=1") == {1: 5200}
    assert "no mark called 'A'" in refusal("report", job, "--at", "mark:A", "--rank", 1)


def test_marks_are_counted_in_each_process(job):
    assert "only 1 time in a process" in refusal("report", job, "--at", "mark:A#2")


def test_a_rank_that_falls_short_of_a_count_is_noted(tmp_path):
    ahead, behind = rank(0, 0), rank(1, 2.5)
    ahead.say("mark", "A")
    result = tool("report", finish(tmp_path, ahead, behind), "--at", "mark:A#2")
    assert "mark:A#2 never comes in 1 process" in result.stderr


def test_a_rank_whose_window_is_empty_is_left_out(job):
    options = ("--from", "mark:A", "--to", 6.5, "--at", "end")
    assert held(job, *options) == {0: 110}
    assert "leave out 1 process" in tool("report", job, *options).stderr
    assert held(job, "--from", 9.2, "--to", "mark:B", "--at", "end") == {1: 220}
    assert "comes after" in refusal("report", job, "--from", "mark:B", "--to", "mark:A")


def test_a_window_of_no_length(job):
    assert held(job, "--from", "mark:A", "--to", "mark:A", "--at", "end") == {0: 100, 1: 200}
    assert held(job, "--from", 5, "--to", "mark:A", "--at", "end") == {0: 100, 1: 200}


# A size is allocated, and None frees the oldest live block.
STRETCH = st.lists(st.one_of(st.integers(1, 99), st.none()), max_size=5)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 20), STRETCH, STRETCH, STRETCH), min_size=2, max_size=4))
def test_ranks_in_any_order(plans):
    scripts, at = [], {"A": {}, "B": {}, "C": {}}
    for number, (delay, *stretches) in enumerate(plans):
        script = Script(rank=number, pid=100 + number)
        script.now += delay * 10**9
        script.take(1000, "load:1")
        live = []
        for name, stretch in zip(at, stretches):
            for size in stretch:
                if size:
                    live.append((script.take(size, "work:2"), size))
                elif live:
                    script.give(live.pop(0)[0])
            script.say("mark", name)
            at[name][number] = 1000 + sum(size for _, size in live)
        scripts.append(script)
    with tempfile.TemporaryDirectory() as folder:
        job = finish(Path(folder), *scripts)
        for name, expected in at.items():
            assert held(job, "--at", f"mark:{name}") == expected
            assert held(job, "--from", "mark:A", "--to", f"mark:{name}", "--at", "end") == expected
        assert held(job, "--from", "mark:A", "--to", "mark:C", "--at", "mark:B") == at["B"]
