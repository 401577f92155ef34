"""report: the cause of an OOM, and the remedies that belong to it."""

import pytest
import snapshots
from figures import COMPACTING
from harness import GIB, MIB, columns, functions, program, report_of, tool, trace
from oom_scores import generate, judge, play, promise_of
from trace_writer import OUT_OF_MEMORY, START, Process

USAGE_FAILURE = 3

# The cause, a figure of the summary, the remedy, and a function that the evidence names.
CASES = {
    "too_much": ("too_large", "4.88 GiB were in use", None, None),
    "leaking": ("leak", "7.32 GiB had piled up", "drop_reference", "forget_result"),
    "idle_pool": ("held_elsewhere", "6.00 GiB were idle", "trim_pool", "borrow_scratch"),
    "unused_segments": ("held_elsewhere", "7.81 GiB were cached", "trim_pool", "use_new_segment"),
    "pinned_segments": ("fragmentation", "7.32 GiB were cached", "allocate_apart", "use_new_segment"),
    "capped_pool": ("limit", "which had 7.", "raise_limit", None),
    "full_arena": ("limit", "was stopped at 3.91 GiB", "raise_limit", None),
    "sparse_arena": ("fragmentation", "1.95 GiB were cached but unused, in gaps of at most 500 MiB", None, None),
    "refused_twice": ("too_large", "4.88 GiB were in use and 3.91 GiB more", None, None),
}


def oom_of(*arguments):
    first, *others = report_of(*arguments)["findings"]
    assert first["kind"] == "oom" and "oom" not in columns(others, "kind")
    return first


def assert_case(name, finding):
    cause, figure, remedy, function = CASES[name]
    assert finding["cause"] == cause and figure in finding["summary"]
    assert not remedy or columns(finding["remedies"], "name") == [remedy]
    assert not function or any(function in functions(line) for line in finding["evidence"] if line["stack"])


@pytest.mark.parametrize("name", CASES)
def test_a_plain_program_s_cause_is_the_same_however_it_is_asked(tmp_path, name):
    folder = trace([program("oom_cases"), name], tmp_path, memory=8 * GIB).folder
    finding = oom_of(folder)
    assert_case(name, finding)
    assert name in functions(finding)
    tool("pack", folder, "-o", tmp_path / "packed")
    assert_case(name, oom_of(tmp_path / "packed"))
    assert_case(name, oom_of(folder, "--at", "peak"))
    assert_case(name, oom_of(folder, "--view", "reserved"))


@pytest.mark.parametrize("name", ["too_much", "leaking", "idle_pool", "sparse_arena"])
def test_the_cause_survives_compaction_and_a_kill(tmp_path, name):
    env = {**COMPACTING, "CHURN": 1, "KILL": 1}
    traced = trace([program("oom_cases"), name], tmp_path, memory=8 * GIB, env=env, status=None)
    assert len(traced.all_events) < 200_000
    assert_case(name, oom_of(traced.folder))


@pytest.mark.parametrize(
    "name, is_oom",
    [("doubling_search", False), ("bisection", False), ("failed_search", True), ("doubling_buffer", True)],
)
def test_a_search_may_end_on_a_try_that_fails(tmp_path, name, is_oom):
    text = tool("report", trace([program("oom_cases"), name], tmp_path, memory=8 * GIB, status=None).folder).stdout
    assert ("OUT OF MEMORY" in text, "a search for a size ended" in text) == (is_oom, not is_oom)


@pytest.mark.parametrize("name, remedy", [("idle_pool", "Trim the pool"), ("leaking", "Free what")])
def test_the_text_gives_the_remedy_once(tmp_path, name, remedy):
    text = tool("report", trace([program("oom_cases"), name], tmp_path, memory=8 * GIB).folder).stdout
    assert text.count(remedy) == 1 and "IDLE CACHE" not in text


@pytest.mark.parametrize("name, calls", [("refused_twice", ["gpumemtrace_pool_allocate"]), ("later_request", [])])
def test_a_pools_failure_stands_for_the_drivers_and_an_unknown_request_for_nothing(tmp_path, name, calls):
    report = trace([program("oom_cases"), name], tmp_path, memory=8 * GIB).report()
    assert columns(report["failures"], "api") == calls


def test_a_compacted_leak_keeps_its_rate(tmp_path):
    traced = trace([program("oom_cases"), "leaking"], tmp_path, memory=8 * GIB, env={**COMPACTING, "CHURN": 1})
    assert "100 MiB a step, 7.32 GiB in all" in traced.report()["findings"][1]["summary"]


def fail(process, gpu, size, used, seconds=2, **fields):
    process.record("usage", reason=USAGE_FAILURE, device=gpu, used=used, time=START + seconds * 10**9 - 1)
    process.allocate(0, size, device=gpu, status=OUT_OF_MEMORY, time=START + seconds * 10**9, **fields)


@pytest.mark.parametrize(
    ("used", "wanted", "cause", "words"),
    [
        (15, 4, "outside", "13.0 GiB were held by no allocation in this trace"),
        (15, 15, "too_large", "13.0 GiB were held by no allocation in this trace"),
        (2, 4, "limit", "which had 14.0 GiB free"),
        (2, 15, "too_large", "room for 16.0 GiB"),
    ],
)
@pytest.mark.parametrize("api", ["cuMemAlloc_v2", "hipMalloc"])
def test_what_the_device_said_tells_a_neighbour_from_a_quota(tmp_path, api, used, wanted, cause, words):
    process = Process()
    gpu = process.device(capacity=16 * GIB)
    process.allocate(0x1000, 2 * GIB, device=gpu, api=api)
    fail(process, gpu, wanted * GIB, used * GIB, api=api)
    process.write(tmp_path)
    finding = oom_of(tmp_path)
    assert finding["cause"] == cause and words in " ".join(columns([finding, *finding["evidence"]], "summary"))


def test_a_job_has_one_finding_which_names_the_rank_that_held_the_card(tmp_path):
    for rank, held in enumerate([1, 1, 13]):
        process = Process(pid=10 + rank, rank=rank)
        gpu = process.device(uuid="GPU-0", capacity=16 * GIB)
        process.allocate(0x1000, held * GIB, device=gpu)
        if held == 1:
            fail(process, gpu, 2 * GIB, 15 * GIB, seconds=2 + rank)
        process.end(time=START + 9 * 10**9)
        process.write(tmp_path)
    finding = oom_of(tmp_path)
    assert (finding["cause"], columns(finding["remedies"], "name")) == ("outside", ["free_other"])
    assert columns(finding["evidence"], "summary") == [
        "14.0 GiB were held by other processes of this run, most by rank 2.",
        "1 more process ran out later.",
    ]


@pytest.mark.parametrize(
    ("wanted", "free", "stream", "cause", "words"),
    [
        (5000, 10, 0, "too_large", "room for 4.01 GiB"),
        (1500, 10, 0, "fragmentation", "gets past this request"),
        (1500, 10, 7, "held_elsewhere", "cached for another stream"),
        (1500, 9000, 0, "limit", "set_per_process_memory_fraction"),
        (1.5, 12, 7, "held_elsewhere", "needs a new segment of 20.0 MiB, and only 12.0 MiB were free"),
    ],
)
def test_a_snapshot_has_a_cause_too(tmp_path, wanted, free, stream, cause, words):
    """Four segments of 1 GiB, with 2 MiB of each in use."""
    stack = snapshots.frames("train")
    starts = [(2 * k + 1) * GIB for k in range(4)]
    segments = [{**snapshots.segment(start, GIB, [(start, 2 * MIB, stack)]), "stream": stream} for start in starts]
    oom = snapshots.event("oom", free * MIB, int(wanted * MIB), stack)
    finding = oom_of(snapshots.save(tmp_path, {"segments": segments, "device_traces": [[oom]]}))
    said = columns([finding, *finding["evidence"], *finding["remedies"]], "summary")
    assert finding["cause"] == cause and words in " ".join(said)


def test_pytorch_s_causes_and_promises_agree_with_reruns(tmp_path):
    outcomes = generate(seed=2, count=17, parent=tmp_path)
    findings = [outcome.finding() for outcome in outcomes]
    assert len({outcome.cause for outcome in outcomes}) == 6
    assert columns(findings, "cause") == [outcome.cause for outcome in outcomes]
    promised = [outcome for outcome, finding in zip(outcomes, findings) if promise_of(finding) == "yes"]
    assert len(promised) >= 3 and all(outcome.gets_past for outcome in promised)


SMALL = {"model": "mlp", "depth": 1, "width": 512, "batch": 16, "autocast": False, "fused": False, "card": 6 * GIB}


def test_expandable_segments_are_promised_only_where_pages_come_free(tmp_path):
    twisted = {**SMALL, "lengths": [256] * 3, "size": 4 * GIB}
    varying = {**SMALL, "lengths": [64, 80, 256], "size": 4 * GIB, "twist": "in_wide_gaps"}
    scenarios = [{**twisted, "twist": "in_gaps"}, {**twisted, "twist": "in_wide_gaps"}, varying]
    outcomes = list(judge(scenarios, tmp_path))
    findings = [outcome.finding() for outcome in outcomes]
    assert [outcome.gets_past for outcome in outcomes] == [False, True, True]
    assert [promise_of(finding) for finding in findings] == ["no", "yes", "yes"]
    assert columns(findings, "cause") == ["fragmentation"] * 3
    remedy = next(remedy for remedy in findings[2]["remedies"] if remedy["name"] == "expandable_segments")
    assert remedy["is_bound"] and "a larger input may still fail" in remedy["summary"]


def test_pytorch_s_own_snapshot_of_an_oom_has_its_cause(tmp_path):
    causes = {"in_wide_gaps": "fragmentation", "in_pool": "held_elsewhere", "fraction": "limit"}
    common = {**SMALL, "lengths": [256] * 3, "size": 9 * GIB // 2}
    play([{**common, "twist": twist, "snapshot": str(tmp_path / twist)} for twist in causes], tmp_path)
    assert {twist: oom_of(tmp_path / twist)["cause"] for twist in causes} == causes


def test_a_search_for_a_batch_size_is_no_oom(tmp_path):
    """The last fails in the backward pass, whose thread never allocates again."""
    common = {**SMALL, "lengths": [256] * 2, "card": 3 * GIB}
    searches = [{**common, "search": name, "batch": 1} for name in ("doubling", "evaluating")]
    for ending in play([{**common, "search": "halving", "batch": 256}, *searches], tmp_path):
        report = report_of(ending["folder"])
        assert not ending["failed"] and report["failures"] and "oom" not in columns(report["findings"], "kind")
    assert report["failures"][-1]["phase"] == "backward"
