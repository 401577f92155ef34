"""Slow leaks, suppressions and copy advice."""

import random

import pytest
from harness import MIB, program, report_of, tool, trace
from sites import Program, name
from snapshots import event, frames, save, segment
from trace_writer import ASYNC, HOST_TO_DEVICE, PINNED


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return trace([program("budget_server"), 30], tmp_path_factory.mktemp("server")).folder


def growing(folder):
    return {name(site): site for site in report_of(folder)["growth"] if site["trend"] == "growing"}


def test_a_small_leak_ranks_above_a_large_arena_and_a_sawtooth_is_not_flagged(server):
    leak, arena = report_of(server)["growth"]
    assert (name(leak), leak["trend"], leak["live_at_exit"], leak["allocations"]) == ("reload", "growing", 60 * MIB, 30)
    assert 40 * MIB <= leak["bytes"] <= 50 * MIB
    assert (name(arena), arena["trend"], arena["held"], arena["bytes"]) == ("grow_arena", "levelled", 4096 * MIB, 0)

    text = tool("report", server).stdout
    assert text.count("LEAK") == 1 and "LEAK  reload" in text


def leak(run, rounds, size=2 * MIB, work=6):
    blocks = []
    for _ in range(rounds):
        run.work(work)
        blocks.append(run.allocate("site", size))
    return blocks


def few_reloads(run, _):
    leak(run, 10)


def cleaned_up_at_exit(run, _):
    for block in leak(run, 50):
        run.process.copy(block, 0x1000, 8)
        run.free(block)


def uneven(run, generator):
    for _ in range(80):
        leak(run, 1, work=generator.randrange(12))
        run.pause(generator.choice([0, 0, 0, 0, 3600]))


def slow_start_and_idle_end(run, _):
    run.work(20)
    run.pause(600)
    leak(run, 50)
    run.pause(86400)
    run.work(2)


def after_a_busy_start(run, _):
    run.work(3000)
    for _ in range(40):
        leak(run, 1)
        run.pause(1)


def after_a_warm_up(run, _):
    leak(run, 32, size=128 * MIB, work=0)
    leak(run, 60)


def before_a_last_phase(run, _):
    leak(run, 100)
    run.work(60)


def beneath_a_sawtooth(run, _):
    for _ in range(100):
        run.free(*leak(run, 10, size=64 * MIB, work=0)[1:])
        run.work()


def replaced_by_larger(run, _):
    block = run.allocate("site", MIB)
    for size in range(2, 60):
        run.work(3)
        run.free(block)
        block = run.allocate("site", size * MIB)


def nothing_else(run, _):
    leak(run, 100, work=0)


LEAKS = [few_reloads, cleaned_up_at_exit, uneven, slow_start_and_idle_end, after_a_busy_start, after_a_warm_up]
LEAKS += [before_a_last_phase, beneath_a_sawtooth, replaced_by_larger, nothing_else]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", LEAKS)
def test_what_keeps_growing(tmp_path, shape, seed):
    run = Program()
    run.work(seed * 3)
    shape(run, random.Random(seed))
    found = growing(run.write(tmp_path))
    assert set(found) == {"site"}
    if shape is after_a_warm_up:
        assert found["site"]["bytes"] <= 120 * MIB


def arena(run, generator):
    leak(run, 40)
    run.work(generator.randrange(150, 2000))


def arena_and_then_little_work(run, _):
    leak(run, 500, work=0)
    for _ in range(20):
        run.work()
        run.pause(1)


def loaded_and_then_only_kernels(run, _):
    blocks = leak(run, 200, work=0)
    run.pause(60)
    run.free(*blocks)


def ever_slower(run, _):
    for gap in range(11):
        leak(run, 1, work=2**gap)


def bounded_cache(run, _):
    blocks = []
    for _ in range(200):
        blocks += leak(run, 1)
        if len(blocks) > 110:
            run.free(blocks.pop(0))


def sawtooth(run, generator):
    tooth = generator.randrange(5, 60)
    for _ in range(generator.randrange(1, 8)):
        run.free(*leak(run, tooth))
    leak(run, generator.randrange(2, tooth))


def noise(run, generator):
    blocks = leak(run, 8)
    for _ in range(150):
        run.free(blocks.pop(generator.randrange(8)))
        blocks += leak(run, 1, size=generator.randrange(1, 100) * MIB, work=1)


def short(run, _):
    leak(run, 3, work=1)


def built_at_the_very_end(run, _):
    run.work(1000)
    leak(run, 50, work=0)


OTHERS = [arena, arena_and_then_little_work, loaded_and_then_only_kernels, ever_slower, bounded_cache]
OTHERS += [short, built_at_the_very_end]


@pytest.mark.parametrize("shape, seeds", [(shape, 2) for shape in OTHERS] + [(sawtooth, 40), (noise, 20)])
def test_what_does_not(tmp_path, shape, seeds):
    for seed in range(seeds):
        run = Program()
        shape(run, random.Random(seed))
        assert not growing(run.write(tmp_path / str(seed))), seed


def test_the_rate_and_the_order(tmp_path):
    run = Program()
    for _ in range(200):
        run.allocate("slow", MIB)
        run.allocate("fast", 3 * MIB)
        run.pause(2)
    fast, slow = growing(run.write(tmp_path)).values()
    assert (name(fast), name(slow)) == ("fast", "slow")
    assert slow["bytes_per_second"] == pytest.approx(MIB / 2, rel=0.01)


def test_workers_that_start_one_after_another_are_no_leak(tmp_path):
    for pid in range(1, 41):
        worker = Program(pid=pid, monotonic=10**9 + pid * 10**6)
        worker.allocate("site", MIB)
        worker.pause(1)
        worker.write(tmp_path)
    assert not growing(tmp_path)


@pytest.mark.parametrize("renewals, expected", [(100, set()), (30, {"site"})])
def test_renewing_what_is_older_than_the_history_is_no_leak(tmp_path, renewals, expected):
    """In the second case the older blocks cover the rise too, but are gone long before it ends."""
    start, old_size = 1 << 40, 100 // renewals * 2 * MIB
    history, live = [], []
    for number in range(100):
        live.append((start + (1000 + 2 * number) * MIB, 2 * MIB, frames("site")))
        history.append(event("alloc", *live[-1]))
        if number < renewals:
            history.append(event("free_completed", start + number * old_size, old_size, frames("user")))
    path = save(tmp_path, {"segments": [segment(start, 2000 * MIB, live)], "device_traces": [history]})
    assert set(growing(path)) == expected


def test_suppressions_say_what_they_hid_and_change_no_total(server, tmp_path):
    path = tmp_path / "known.txt"
    path.write_bytes(b"\xef\xbb\xbf# On purpose\r\n\r\n  leak: ^rel*d$  # a table\r\ngrow_\r\n^load$")
    plain, result = report_of(server), report_of(server, "--suppressions", path)
    assert result["suppressions"] == [
        {"pattern": "^rel*d$", "line": 3, "bytes": 60 * MIB, "count": 30, "growing_sites": 1},
        {"pattern": "grow_", "line": 4, "bytes": 4096 * MIB, "count": 32, "growing_sites": 0},
        {"pattern": "^load$", "line": 5, "bytes": 0, "count": 0, "growing_sites": 0},
    ]
    assert result["growth"] == []
    assert (result["devices"], result["baseline"]) == (plain["devices"], plain["baseline"])

    text = tool("report", server, "--suppressions", path).stdout
    at_exit = text[text.index("Live at exit"):]
    assert "enqueue" in at_exit and "reload" not in at_exit and "62 blocks  suppressed" in at_exit
    assert "^load$: nothing" in at_exit and "other site" not in at_exit


@pytest.mark.parametrize("pattern, hidden", [("a[1]", 1), ("a?", 0), ("a[1]#2", 1), ("a[1]#3", 0), ("^/nowhere/", 1)])
def test_only_the_star_and_the_anchors_are_special(tmp_path, pattern, hidden):
    run = Program()
    run.allocate("a[1]#2", MIB)
    (tmp_path / "known").write_text(pattern)
    result = report_of(run.write(tmp_path / "trace"), "--suppressions", tmp_path / "known")
    assert result["suppressions"][0]["count"] == hidden


@pytest.mark.parametrize(
    "text, cause", [("a\n*\n", "line 2"), ("leak:", "line 1"), ("{\n", "Valgrind"), (None, "No such")]
)
def test_bad_suppressions(server, tmp_path, text, cause):
    if text:
        (tmp_path / "known").write_text(text)
    result = tool("report", server, "--suppressions", "known", cwd=tmp_path, status=2)
    assert result.stderr.startswith("gpumemtrace: known: ") and cause in result.stderr and not result.stdout


def test_copy_advice_on_the_mock(server):
    sites = {name(site): site for site in report_of(server)["copies"]["sites"]}
    keys = ["direction", "source_type", "destination_type", "count", "async", "tiny", "advice"]
    assert {site: [sites[site][key] for key in keys] for site in sites} == {
        "upload_request": ["HtoD", "pageable", "device", 240, 240, 0, ["pageable_async"]],
        "read_score": ["DtoH", "device", "pageable", 240, 0, 240, ["tiny"]],
    }


def test_copies_rank_by_blocked_time_and_advice_outlasts_top(tmp_path):
    run = Program()
    device, pinned = run.allocate("site", 64 * MIB), run.allocate("site", 64 * MIB, memory=PINNED)

    def copy(site, source, size, duration, count=1, flags=0):
        for _ in range(count):
            run.process.copy(source, device, size, stack=run.stack(site), duration=duration, flags=flags,
                             sides=HOST_TO_DEVICE)

    copy("good", pinned, MIB, 90_000_000, flags=ASYNC)
    copy("large", 0x1000, 64 * MIB, 50_000_000)
    copy("few", pinned, 4, 800_000, count=99)
    copy("storm", pinned, 4, 70_000, count=1000)
    sites = report_of(run.write(tmp_path))["copies"]["sites"]
    assert [(name(site), site["advice"]) for site in sites] == [
        ("good", []), ("few", []), ("storm", ["tiny"]), ("large", ["pageable"])
    ]
    longest, *others = tool("report", tmp_path, "--top", 1).stdout.split("Blocked longest")[1].split("\n\n")
    assert "good" in longest and "few" not in longest and "3 other sites" in longest
    assert any(part.startswith("SLOW COPY") and "large" in part for part in others)


def test_a_mock_lists_only_the_copies_that_have_advice(tmp_path):
    text = tool("report", trace([program("demo")], tmp_path).folder, "--details").stdout
    (advice,) = (part for part in text.split("\n\n") if part.startswith("SLOW COPY"))
    assert "load_checkpoint" in advice and "Blocked longest" not in text
