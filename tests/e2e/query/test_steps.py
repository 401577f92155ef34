"""The steps of programs that use no framework, whose loops go round as often as the test says."""

import random
import signal

import pytest
from harness import MIB, as_json, program, refusal, report_of, shared, tool, trace
from live import size_of
from sites import Program

SHAPES = "flat staged_set_up nested layers_first forward_and_back only_copies evaluates threads".split()


def traced_loop(folder, shape, count, *words, **options):
    return trace([program("steps_loops"), shape, count, *words], folder, **options).folder


def steps_of(*arguments):
    return [process["steps"] for process in report_of(*arguments)["processes"]]


def held_by_step(*arguments):
    groups = report_of(*arguments, "--by", "step", "--top", 1000)["devices"][0]["groups"]
    return [(group["key"]["step"], group["bytes"]) for group in groups]


def kept_by_nested(count):
    kept = [(str(step), 512 * step) for step in range(1, count + 1) if step < 10 or step % 1000 == 0]
    return [(None, 7 * MIB), *kept]


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_loop_is_counted(tmp_path, shape, count):
    assert steps_of(traced_loop(tmp_path, shape, count)) == [count]


def test_a_buffer_may_outlive_its_step(tmp_path):
    assert steps_of(traced_loop(tmp_path, "replaces_its_buffer", 5)) == [5]


@pytest.mark.parametrize("shape", ["set_up", "staged_set_up", "flat", "forward_and_back", "only_copies", "threads"])
def test_set_up_and_a_single_pass_are_no_steps(tmp_path, shape):
    folder = traced_loop(tmp_path, shape, 1)
    assert steps_of(folder) == [None]
    assert "no loop was found" in refusal("report", folder, "--at", "step:1")


def test_a_loop_that_leaks_most_of_its_memory_has_steps(tmp_path):
    run = Program()
    for _ in range(9):
        run.allocate("leak", 8 * MIB)
        run.work()
    assert steps_of(run.write(tmp_path)) == [9]


def test_blocks_and_moments_go_by_their_step(tmp_path):
    folder = traced_loop(tmp_path, "nested", 8)
    assert held_by_step(folder, "--at", "end") == kept_by_nested(8)
    assert held_by_step(folder, "--at", "end", "--where", "step=[35]") == [("3", 1536), ("5", 2560)]
    for step in (1, 4, 8):
        wanted = [(None, 6 * MIB), *kept_by_nested(step)[1:]]
        assert held_by_step(folder, "--at", f"step:{step}") == wanted
        assert held_by_step(folder, "--to", f"step:{step}", "--at", "end") == wanted
    assert held_by_step(folder, "--at", "step:4", "--where", "step=2") == [("2", 1024)]
    # An input, six layers and a kept block in each of three steps.
    assert report_of(folder, "--from", "step:2", "--to", "step:5")["devices"][0]["allocations"] == 3 * 8
    assert "(+6.00 KiB" in tool("diff", folder, "--from", "step:2", "--to", "step:5").stdout


@pytest.mark.parametrize("flag", ["--at", "--from", "--to"])
def test_a_step_that_does_not_exist_is_refused(tmp_path, flag):
    folder = traced_loop(tmp_path, "flat", 3)
    assert "there is no step:4; the last is step:3" in refusal("report", folder, flag, "step:4")
    for text in ("step:0", "step:", "step:x"):
        assert "takes a number from 1" in refusal("report", folder, flag, text)


def test_each_process_is_taken_at_its_own_step(tmp_path):
    for pid, count, pause in ((1, 4, 1), (2, 6, 10)):
        run = Program(pid=pid)
        for _ in range(count):
            run.work()
            run.allocate("kept", pid * 512)
            run.pause(pause)
        run.write(tmp_path)
    assert steps_of(tmp_path) == [4, 6]
    assert as_json("report", tmp_path, "--at", "step:3")["devices"][0]["at"]["allocated"] == 3 * (512 + 1024)
    assert "step:5 never comes in 1 process" in tool("report", tmp_path, "--at", "step:5").stderr


@pytest.mark.parametrize("name, count", [("one_pass", None), ("training", 1), ("late_start", 1)])
def test_the_layers_and_parameters_of_a_snapshot_are_no_steps(name, count):
    """Each of these has one forward pass, and the last two a backward pass and an optimizer's step."""
    assert steps_of(shared(f"corpus/torch/{name}.pickle")) == [count]


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("shape", ["nested", "layers_first", "only_copies", "threads"])
def test_steps_survive_a_size_limit_a_kill_and_packing(tmp_path, shape, is_killed):
    count, limit = 30000 if shape in ("only_copies", "threads") else 9000, MIB
    words, status = (["kill"], -signal.SIGKILL) if is_killed else ([], 0)
    env = {"GPUMEMTRACE_MAX_SIZE": limit}
    folder = traced_loop(tmp_path, shape, count, *words, how="preload", env=env, status=status)
    assert size_of(folder) <= limit and "compacted away" in tool("report", folder).stderr
    tool("pack", folder, "-o", tmp_path / "packed")
    for path in (folder, tmp_path / "packed"):
        assert steps_of(path) == [count]
        if shape == "nested":
            assert held_by_step(path, "--at", "end") == kept_by_nested(count)
            assert "folded step:500 away" in tool("report", path, "--at", "step:500").stderr


@pytest.mark.parametrize("seed", range(40))
def test_a_random_loop_is_counted_and_numbered(tmp_path, seed):
    """It has set-up, a batch, any loops over layers, work that comes now and then, and a tail."""
    choose, run = random.Random(seed), Program()
    weights = choose.randint(0, 20)
    for _ in range(weights):
        run.allocate("weight", MIB)
    count, loops = choose.randint(2, 25), [choose.random() < 0.5 for _ in range(choose.randint(0, 3))]
    for step in range(1, count + 1):
        live = [run.allocate("batch", choose.randint(1, 9) * MIB)]
        for number, keeps in enumerate(loops):
            for _ in range(choose.randint(1, 6)):
                live.append(run.allocate(f"layer{number}", MIB))
                run.free(*[] if keeps else [live.pop()])
        # What first comes in the last step cannot be told from a second loop.
        run.work(choose.choice([0, 0, 0, 7]) if step < count else 0)
        run.allocate("kept", step)
        run.free(*choose.sample(live, len(live)))
    folder = run.write(tmp_path)
    assert steps_of(folder) == [count]
    wanted = [(None, weights * MIB)] * (weights > 0) + [(str(step), step) for step in range(1, count + 1)]
    assert held_by_step(folder, "--at", "end") == wanted
