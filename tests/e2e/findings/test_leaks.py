"""Leak findings and `check --max-leak`, on hand-written traces."""

import json

import pytest
from harness import MIB, SOURCE, as_json, columns, report_of, shared, tool
from sites import Program, name
from trace_writer import IMPORTED, INNER, NOTE_INNER_BLOCKS, PINNED

AFTER_CONTEXT = 2


def leaks(*arguments):
    return [finding for finding in report_of(*arguments)["findings"] if finding["kind"] == "leak"]


def loop(folder, steps, body, **options):
    run = Program()
    run.allocate("model", 100 * MIB)
    for step in range(steps):
        run.work()
        body(run, step)
    return run.write(folder, **options)


@pytest.mark.parametrize("steps, every", [(4, 1), (5, 1), (300, 1), (40, 10), (5000, 3)])
def test_the_smallest_leak_is_measured(tmp_path, steps, every):
    (leak,) = leaks(loop(tmp_path, steps, lambda run, step: step % every or run.allocate("site", 512)))
    assert (name(leak), leak["bytes"]) == ("site", 512 * len(range(0, steps, every)))
    assert f": {512 // every} B a step" in leak["summary"]
    assert [(remedy["name"], name(remedy)) for remedy in leak["remedies"]] == [("drop_reference", "site")]
    assert columns(report_of(tmp_path)["growth"], "trend", "leaked") == [("growing", leak["bytes"])]


@pytest.mark.parametrize("short_steps", [150, 250, 290, 350])
def test_a_leak_is_whole_where_its_early_steps_have_few_events(tmp_path, short_steps):
    def leak_and_copy(run, step):
        block = run.allocate("site", 512)
        for _ in range(0 if step < short_steps else 400):
            run.process.copy(0x1000, block, 8)

    assert [leak["bytes"] for leak in leaks(loop(tmp_path, 400, leak_and_copy))] == [400 * 512]


@pytest.mark.parametrize("steps, size", [(10, 8), (20, 15), (200, 160)])
@pytest.mark.parametrize("comes_first", [False, True])
def test_a_cache_that_fills_is_no_leak(tmp_path, steps, size, comes_first):
    run = Program()
    run.work(not comes_first)
    for step in range(steps):
        if step < size:
            run.allocate("cache", MIB)
        run.work()
    assert leaks(run.write(tmp_path)) == []


@pytest.mark.parametrize("keeps_from, leaked", [(20, 20), (40, 0)])
def test_a_steady_site_that_starts_to_leak_halfway(tmp_path, keeps_from, leaked):
    def replace(run, step):
        blocks.append(run.allocate("site", MIB))
        if 0 < step < keeps_from:
            run.free(blocks.pop(0))

    blocks = []
    assert sum(leak["bytes"] for leak in leaks(loop(tmp_path, 40, replace))) == pytest.approx(leaked * MIB, abs=MIB)


def test_a_killed_run_shows_its_leak(tmp_path):
    run = Program()
    for _ in range(6):
        run.work()
        run.allocate("site", MIB)
    run.process.write(tmp_path, pending=0)
    assert [leak["bytes"] for leak in leaks(tmp_path)] == [6 * MIB]
    tool("check", tmp_path, "--max-leak", "5MiB", status=1)
    tool("check", tmp_path, "--max-leak", "6MiB", status=2)


def test_the_predicted_peak_is_that_of_the_mended_program(tmp_path):
    (leak,) = leaks(loop(tmp_path / "leaky", 20, lambda run, _: run.allocate("site", 8 * MIB)))
    mended = report_of(loop(tmp_path / "mended", 20, lambda run, _: run.free(run.allocate("site", 8 * MIB))))
    assert leak["remedies"][0]["predicted_peak"] == mended["devices"][0]["peak_allocated"]


def test_a_leak_over_many_stacks_names_their_caller(tmp_path):
    run = Program()
    for site in ["load", *(f"layer{number}" for number in range(12))]:
        run.stack(site)
    load, *layers = ((number << 32) + 17 for number in range(1, 14))
    stacks = [run.process.stack([layer, load]) for layer in layers]
    for _ in range(4):
        for stack in stacks:
            run.allocate("load", MIB, stack=stack)
        run.work()
    (leak,) = leaks(run.write(tmp_path))
    assert (name(leak), leak["bytes"]) == ("load", 48 * MIB) and "12.0 MiB a step" in leak["summary"]


def test_a_leak_from_another_stack_at_every_step(tmp_path):
    (leak,) = leaks(loop(tmp_path, 30, lambda run, step: run.allocate(f"handler{step}", MIB)))
    assert 28 * MIB <= leak["bytes"] <= 30 * MIB and "1.00 MiB a step" in leak["summary"]


def test_a_result_that_each_step_hands_to_the_next_is_no_leak(tmp_path):
    def hand_on(run, step):
        blocks.append(run.allocate(f"layer{step}", MIB))
        run.free(*blocks[-2:-1])

    blocks = []
    assert leaks(loop(tmp_path, 30, hand_on)) == []


@pytest.mark.parametrize("keeps", [False, True])
def test_a_reserve_that_grows_is_a_leak_of_its_own_only_if_it_is_unused(tmp_path, keeps):
    def sync(run, _):
        run.process.record("note", kind=NOTE_INNER_BLOCKS)
        segment = run.allocate("pack", 64 * MIB)
        run.process.allocate(segment, 64 * MIB, device=run.gpu, stack=run.stack("pack"), flags=INNER)
        if not keeps:
            run.process.free(segment, flags=INNER)

    (leak,) = leaks(loop(tmp_path, 10, sync))
    assert (name(leak), leak["bytes"], "never reused" in leak["summary"]) == ("pack", 640 * MIB, not keeps)


@pytest.mark.parametrize("in_set_up", [False, True])
def test_contexts(tmp_path, in_set_up):
    run = Program()
    for number in range(1, 9):
        began = run.process.call("context", "cuCtxCreate_v2", owner=number, device=run.gpu, stack=run.stack("session"))
        run.process.record("usage", reason=AFTER_CONTEXT, device=run.gpu, used=number * 300 * MIB, time=began + 1)
        run.work(not in_set_up)
    run.work(8 * in_set_up)
    found = [(name(leak), leak["bytes"]) for leak in leaks(run.write(tmp_path))]
    assert found == ([] if in_set_up else [("session", 2400 * MIB)])


@pytest.mark.parametrize("kept_open, leaked", [(0, 0), (4, 0), (20, 20)])
def test_imports_that_a_peer_never_closes(tmp_path, kept_open, leaked):
    owner, peer, opened = Program(pid=1, uuid="GPU-a"), Program(pid=2, uuid="GPU-a"), []
    for key in range(1, 21):
        block = owner.allocate("produce", 8 * MIB)
        owner.process.record("share", key=key, address=block, time=owner.process.now)
        peer.process.now = owner.process.now + 1000
        opened.append(peer.allocate("receive", 8 * MIB, flags=IMPORTED))
        peer.process.record("share", key=key, address=opened[-1], flags=IMPORTED, time=peer.process.now)
        if len(opened) > kept_open:
            peer.free(opened.pop(0))
        owner.process.now = peer.process.now + 1000
        owner.free(block)
    peer.pause(1)
    owner.write(tmp_path)
    found = leaks(peer.write(tmp_path))
    assert [(name(leak), leak["bytes"], name(leak["evidence"][0])) for leak in found] == (
        [("receive", leaked * 8 * MIB, "produce")] if leaked else []
    )


def test_ranks_that_leak_alike_are_told_once(tmp_path):
    for rank in range(8):
        run = Program(pid=rank + 1, ordinal=rank, uuid=f"GPU-{rank}")
        for _ in range(6):
            run.work()
            run.allocate("site", MIB)
        run.write(tmp_path)
    text = tool("report", tmp_path).stdout
    assert len(leaks(tmp_path)) == 8 and text.count("LEAK") == 1 and "7 other GPUs" in " ".join(text.split())


def test_no_snapshot_of_the_corpus_leaks():
    paths = list(shared("corpus/torch").glob("*.pickle"))
    assert paths
    for path in paths:
        report = report_of(path)
        assert "leak" not in [finding["kind"] for finding in report["findings"]], path
        assert "growing" not in [site["trend"] for site in report["growth"]], path


@pytest.fixture(params=["trace", "packed", "saved"])
def freed_at_shutdown(tmp_path, request):
    run, blocks = Program(), []
    for _ in range(10):
        run.work()
        blocks += [run.allocate("outputs", MIB), run.allocate("staging", 2 * MIB, memory=PINNED)]
    run.free(*blocks)
    folder, path = run.write(tmp_path / "trace"), tmp_path / request.param
    if request.param == "packed":
        tool("pack", folder, "-o", path)
    elif request.param == "saved":
        path.write_text(json.dumps(report_of(folder)))
    return path


def test_the_budget_catches_what_is_freed_at_shutdown(freed_at_shutdown, tmp_path):
    tool("check", freed_at_shutdown, "--max-live-at-exit", 0, "--max-leak", "20MiB")
    budgets = as_json("check", freed_at_shutdown, "--max-leak", "9MiB", status=1)["budgets"]
    assert columns(budgets, "budget", "device", "bytes") == [("leak", 0, 10 * MIB), ("leak", None, 20 * MIB)]
    assert [name(site) for budget in budgets for site in budget["sites"]] == ["outputs", "staging"]
    tool("check", freed_at_shutdown, "--max-leak", "10MiB", "--device", 0)

    (tmp_path / "known").write_text("staging\n")
    result = tool("check", freed_at_shutdown, "--max-leak", "10MiB", "--suppressions", tmp_path / "known")
    assert result.stdout.startswith("ok  leaked on GPU 0: 10.0 MiB") and "staging: 1 growing site" in result.stdout


def test_a_suppressed_leak_is_no_finding(tmp_path):
    folder = loop(tmp_path / "trace", 8, lambda run, _: [run.allocate(site, MIB) for site in ("known", "new")])
    (tmp_path / "known").write_text("^/nowhere/known\n")
    assert [name(leak) for leak in leaks(folder, "--suppressions", tmp_path / "known")] == ["new"]


def test_an_old_saved_report_cannot_pass_the_budget():
    old = SOURCE / "tests/e2e/releases/0.1.0/demo.report.json"
    assert "save it again" in tool("check", old, "--max-leak", "1GiB", status=2).stderr
