"""Each remedy's predicted peak, against PyTorch's own figure when the script is run again with the remedy applied."""

from types import SimpleNamespace

import pytest
from harness import GIB, MIB, report_of, tool
from pytorch import SCRIPTS
from remedy_scores import applicable, remedied, remedies_of, run_scripts

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")

GPT, MLP = {"network": "gpt", "batch": 16}, {"network": "mlp", "batch": 6000, "width": 1024}
CONVNET, LLAMA = {"network": "convnet", "batch": 16, "width": 64}, {"network": "llama", "batch": 16}
COMPLETE = {
    "gpt": GPT,
    "gpt_autocast": {**GPT, "autocast": True, "words": 16000, "set_to_none": False, "drop_reference": False},
    "peak_in_optimizer": {**GPT, "batch": 2, "width": 1024},
    "already_remedied": {**GPT, "checkpointing": True, "fused_optimizer": True},
    "many_steps": {**GPT, "depth": 2, "steps": 30},
    "convnet": {**CONVNET, "optimizer": "SGD"},
    "convnet_autocast": {**CONVNET, "width": 128, "autocast": True},
    "mlp": {**MLP, "set_to_none": False},
    "mlp_autocast": {**MLP, "batch": 8192, "autocast": True},
    "accumulation": {**MLP, "batch": 3000, "accumulation": 3, "set_to_none": False},
    "clears_late": {**GPT, "batch": 12, "width": 1024, "words": 500, "set_to_none": False, "clears_late": True},
    "llama": LLAMA,
    "llama_autocast": {**LLAMA, "autocast": True},
    "evaluation": {**GPT, "trains": False, "drop_reference": False},
    "llama_evaluation": {**LLAMA, "trains": False, "autocast": True},
    "inference": {**LLAMA, "trains": False, "no_grad": True, "drop_reference": False},
    "oom_in_second_step": {**GPT, "batch": 32, "width": 1024, "limit": 3 * GIB},
    "oom_in_third_step": {**GPT, "batch": 8, "width": 1024, "limit": int(1.5 * GIB)},
}
BOUNDED = {
    "oom_in_forward": {**GPT, "batch": 32, "limit": GIB},
    "oom_in_backward": {**GPT, "words": 32000, "limit": 2 * GIB},
    "oom_with_old_gradients": {**MLP, "set_to_none": False, "limit": int(1.9 * GIB)},
    "oom_in_optimizer": {**MLP, "batch": 64, "width": 2048, "limit": int(2.4 * GIB)},
    "oom_in_validation": {**GPT, "batch": 8, "validation_batch": 64, "limit": 2 * GIB},
    "varying": {**GPT, "batch": 8, "varies": True},
}
OTHERS = {
    "validation": {**CONVNET, "batch": 8, "validation_batch": 32},
    "snapshot": {**GPT, "set_to_none": False, "snapshot": "snapshot.pickle"},
}
SCRIPTS_BY_NAME = {**COMPLETE, **BOUNDED, **OTHERS}
TOLERANCES = {"checkpointing": 0.12}
WORTH_SAYING = 0.06


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """By script: its traced run, its peak on a large card, and its peak with each remedy that it lacks."""
    folder = tmp_path_factory.mktemp("remedies")
    traced = run_scripts(SCRIPTS_BY_NAME.values(), folder)
    results = {
        name: SimpleNamespace(run=run, reruns={}, folder=folder) for name, run in zip(SCRIPTS_BY_NAME, traced)
    }
    keys = [(name, remedy) for name, script in SCRIPTS_BY_NAME.items() for remedy in applicable(script)]
    reruns = run_scripts([remedied(SCRIPTS_BY_NAME[name], remedy) for name, remedy in keys], folder, traced=False)
    for (name, remedy), rerun in zip(keys, reruns):
        results[name].reruns[remedy] = rerun.peak
    return results


def assert_true(remedy, rerun):
    predicted = remedy["predicted_peak"]
    if not remedy["is_bound"]:
        assert predicted == pytest.approx(rerun, rel=TOLERANCES.get(remedy["name"], 0.05)), remedy["summary"]
    elif "at most" in remedy["summary"]:
        assert rerun <= predicted, remedy["summary"]
    else:
        assert "at least" in remedy["summary"] and rerun >= predicted, remedy["summary"]


def line_of(remedy):
    frame = next(frame for frame in remedy["stack"] if (frame["file"] or "").startswith(str(SCRIPTS)))
    return (SCRIPTS / "remedies.py").read_text().splitlines()[frame["line"] - 1]


@pytest.mark.parametrize("name", COMPLETE)
def test_what_is_offered_comes_true_and_what_helps_is_offered(runs, name):
    run, reruns = runs[name].run, runs[name].reruns
    assert run.ran_out == name.startswith("oom")
    helpful = {remedy for remedy, peak in reruns.items() if peak < run.peak * (1 - WORTH_SAYING)}
    assert helpful and helpful <= run.remedies.keys() <= reruns.keys()
    for remedy in run.remedies.values():
        assert remedy["is_bound"] == (remedy["name"] == "no_grad"), remedy["summary"]
        assert run.ran_out or reruns[remedy["name"]] < 0.99 * run.peak
        assert_true(remedy, reruns[remedy["name"]])
    peaks = [remedy["predicted_peak"] for remedy in run.remedies.values()]
    assert peaks == sorted(peaks)


@pytest.mark.parametrize("name", BOUNDED)
def test_a_bound_holds(runs, name):
    run = runs[name].run
    predicted = [remedy for remedy in run.remedies.values() if remedy["predicted_peak"]]
    assert predicted and run.ran_out == name.startswith("oom")
    for remedy in predicted:
        assert remedy["is_bound"] and "at least" in remedy["summary"]
        assert_true(remedy, runs[name].reruns[remedy["name"]])


def test_no_grad_is_only_a_guess_before_any_backward_pass(runs):
    *_, last = runs["oom_in_forward"].run.remedies.values()
    assert (last["name"], last["summary"].split()[0]) == ("no_grad", "If") and not last["predicted_peak"]
    assert "no_grad" not in runs["oom_in_backward"].run.remedies
    assert next(iter(runs["oom_in_validation"].run.remedies)) == "no_grad"


def test_gradients_that_outlive_the_first_step_get_set_to_none(runs):
    assert "set_to_none" in runs["oom_with_old_gradients"].run.remedies


def test_validation_after_training_gets_no_grad(runs):
    remedy = runs["validation"].run.remedies["no_grad"]
    assert "at most" in remedy["summary"] and "evaluate" in [frame["function"] for frame in remedy["stack"]]
    assert_true(remedy, runs["validation"].reruns["no_grad"])


@pytest.mark.parametrize(
    "name, remedy, words, code",
    [
        ("gpt", "checkpointing", "layers.*", "layer(states)"),
        ("mlp", "checkpointing", "layers.*", "layer(states)"),
        ("llama", "checkpointing", "model.layers.* with gradient_checkpointing_enable()", "model(data)"),
        ("gpt", "half_batch", "batch", "make_data(batch"),
        ("peak_in_optimizer", "fused_optimizer", "fused=True", "optimizer.step()"),
        ("mlp", "set_to_none", "set_to_none=True", "optimizer.step()"),
        ("clears_late", "set_to_none", "Move", "optimizer.zero_grad()"),
        ("evaluation", "no_grad", "torch.no_grad()", "model(data)"),
        ("inference", "drop_reference", "output", "model(data)"),
    ],
)
def test_the_line_to_change(runs, name, remedy, words, code):
    found = runs[name].run.remedies[remedy]
    assert words in found["summary"] and code in line_of(found)


def test_a_snapshot_gets_what_its_frames_allow(runs):
    remedies = remedies_of(report_of(runs["snapshot"].folder / "snapshot.pickle"))
    assert remedies.keys() == {"checkpointing", "half_batch", "set_to_none"}
    for name, remedy in remedies.items():
        assert_true(remedy, runs["snapshot"].reruns[name])
    assert "layer(states)" in line_of(remedies["checkpointing"])


def test_a_packed_trace_gives_the_same(runs, tmp_path):
    run = runs["gpt_autocast"].run
    tool("pack", run.folder, "-o", tmp_path / "packed")
    assert remedies_of(report_of(tmp_path / "packed", "--pid", run.pid)) == run.remedies


def test_a_compacted_trace_gives_bounds(runs, tmp_path):
    (run,) = run_scripts([{**COMPLETE["many_steps"], "steps": 250}], tmp_path, GPUMEMTRACE_MAX_SIZE=MIB)
    assert run.remedies.keys() == runs["many_steps"].run.remedies.keys()
    for name, remedy in run.remedies.items():
        assert remedy["is_bound"]
        assert_true(remedy, runs["many_steps"].reruns[name])


def test_a_part_of_the_blocks_predicts_nothing(runs):
    run = runs["gpt"].run
    assert run.remedies and not remedies_of(report_of(run.folder, "--pid", run.pid, "--where", "role=activation"))
