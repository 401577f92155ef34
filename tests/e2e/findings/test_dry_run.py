"""What the report, the page and `check` say of a run on the mock GPU."""

import re

import pytest
from browser import open_page
from harness import SOURCE, as_json, dependency, executable, program, report_of, run, tool
from pages import opened, write_page
from sites import Program
from trace_writer import Process

PROGRAMS = SOURCE / "tests/programs/dry_run"
LINES = (PROGRAMS / "reader.c").read_text().splitlines()
COUNT, LOSS = (
    next(f"reader.c:{number}" for number, line in enumerate(LINES, 1) if line.endswith(comment))
    for comment in ("// the operator", "// the loss")
)


def dry_run(folder, *command, options=()):
    tool("run", "-o", folder / "trace", "--mock-card", "h100", *options, "--", *command, cwd=folder)
    return folder / "trace"


def reader(folder, *words, options=()):
    return dry_run(folder, program("dry_run_reader"), *words, options=["--mock-memory", "8GiB", *options])


def read_backs(trace, *options):
    return [(row["operator"], row["count"]) for row in report_of(trace, *options)["dry_run"]["read_backs"]]


def paragraph(text, start):
    (found,) = [part for part in text.split("\n\n") if part.startswith(start)]
    return found.splitlines()


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    return reader(tmp_path_factory.mktemp("sized"), "log", "nonzero", "log", "nonzero", "log")


def test_a_logged_loss_is_listed_and_fails_nothing(tmp_path):
    trace = reader(tmp_path, "log", "log")
    text = tool("report", trace).stdout
    _, peak, title, left_out = text.split("\n\n")[0].splitlines()
    assert re.fullmatch("DRY RUN  on a mock .*H100.*: no kernel ran", title)
    assert peak == "GPU 0 peaked at 96.0 MiB allocated and 96.0 MiB reserved, of 8.00 GiB"
    assert re.search("nvidia-smi .* more: kernels' code, NCCL.* cuDNN", left_out)
    assert [line.split() for line in paragraph(text, "Read back")[1:]] == [["2", "copies", "log_loss", LOSS]]
    assert "at least" not in text and "LOWER BOUND" not in text
    assert tool("check", trace, "--max-peak", "96MiB").stdout.startswith("ok")


@pytest.mark.parametrize(
    "option, word, said",
    [
        ("--mock-card=h100", "wait", ["never ends"]),
        ("--mock-card=h100", "save", ["checkpoint"]),
        ("--mock-card=h100", "log", []),
        ("--mock-gpu", "save", []),
    ],
)
def test_an_endless_wait_and_a_checkpoint_of_zeros_are_named_once_as_they_happen(tmp_path, option, word, said):
    stderr = tool("run", option, "--", program("dry_run_reader"), word, word, cwd=tmp_path).stderr
    assert re.findall("gpumemtrace mock: .*(never ends|checkpoint)", stderr) == said


def test_a_few_lines_are_listed(tmp_path):
    trace = reader(tmp_path, "many")
    lines = paragraph(tool("report", trace).stdout, "Read back")[1:]
    assert len(lines) == 6 and lines[-1].strip() == "and 2 more lines"
    assert read_backs(trace) == [(None, 1)] * 7


def test_a_context_without_a_size_is_left_out(tmp_path):
    assert "context" in report_of(reader(tmp_path, options=["--mock-context-memory", "0"]))["dry_run"]["left_out"]


def test_a_context_that_has_a_size_is_not_left_out(tmp_path):
    left_out = report_of(reader(tmp_path, options=["--mock-context-memory", "400MiB"]))["dry_run"]["left_out"]
    assert "NCCL" in left_out and "context" not in left_out


def test_amd_has_its_own_words(tmp_path):
    process = Process()
    process.allocate(1 << 40, 4096, api="hipMalloc", device=process.device(name="gpumemtrace mock MI300X"))
    process.end()
    process.write(tmp_path / "trace")
    text = tool("report", tmp_path / "trace").stdout.split("\n\n")[0]
    assert re.search("mock MI300X.*rocm-smi.*RCCL.*MIOpen", text, re.S) and "CUDA" not in text


def test_a_real_gpu_has_none_of_this(tmp_path):
    real = Program()
    real.process.copy(real.allocate("weights", 4096), 1 << 20, 4)
    trace = real.write(tmp_path / "trace")
    report = report_of(trace)
    assert report["dry_run"] is None and report["copies"]["routes"][0]["direction"] == "DtoH"
    assert not re.search("DRY RUN|Read back", tool("report", trace).stdout)


def test_an_output_sized_by_the_data_makes_the_peak_a_lower_bound(sized):
    text = tool("report", sized).stdout
    (line,) = paragraph(text, "LOWER BOUND")[1:]
    assert re.fullmatch(rf" +2 copies  nonzero .* {COUNT}", line)
    assert len(re.findall("at least 96.0 MiB", text)) == 3
    assert read_backs(sized) == read_backs(sized, "--memory", "pinned") == [("nonzero", 2), (None, 3)]


@pytest.mark.parametrize("form", ["trace", "pack", "saved"])
def test_check_cannot_pass_a_lower_bound(sized, tmp_path, form):
    path = sized if form == "trace" else tmp_path / form
    if form == "pack":
        tool("pack", sized, "-o", path)
        assert report_of(path)["dry_run"] == report_of(sized)["dry_run"]
    elif form == "saved":
        path.write_text(tool("report", sized, "--json", "--top", 0).stdout)
    result = tool("check", path, "--max-peak", "1GiB", status=2)
    assert result.stdout.startswith("CANNOT JUDGE  peak on GPU 0: at least 96.0 MiB")
    assert f"nonzero, at {COUNT}" in result.stderr
    verdict = as_json("check", path, "--baseline", sized, "--max-growth", 1, status=2)
    assert verdict["is_lower_bound"] and not verdict["passed"] and not verdict["budgets"][0]["passed"]
    assert tool("check", path, "--max-peak", "1MiB", status=1).stdout.startswith("OVER BUDGET  peak on GPU 0: at least")


def test_a_refused_function_is_named_and_does_not_pass(tmp_path):
    trace = reader(tmp_path, "refuse")
    tool("pack", trace, "-o", tmp_path / "packed")
    for path in trace, tmp_path / "packed":
        assert paragraph(tool("report", path).stdout, "LOWER BOUND")[1:] == ["    cusolverDnSgesvd"]
        assert report_of(path)["dry_run"]["refused"] == ["cusolverDnSgesvd"]
        assert "cusolverDnSgesvd" in tool("check", path, "--max-peak", "1GiB", status=2).stderr


def test_a_refusal_before_any_event_is_still_a_dry_run(tmp_path):
    trace = dry_run(tmp_path, program("dry_run_warner"), "the mock GPU refused cuInit")
    assert report_of(trace)["dry_run"]["refused"] == ["cuInit"]


def test_a_compaction_keeps_each_line_that_read_back(tmp_path):
    trace = reader(tmp_path, "nonzero", "nonzero", "churn", options=["--max-size", "1MiB"])
    assert report_of(trace)["health"]["folded"]["copies"] > 1000
    assert read_backs(trace)[0] == ("nonzero", 1)
    assert "--max-size compacted away" in paragraph(tool("report", trace).stdout, "LOWER BOUND")[-1]
    tool("check", trace, "--max-peak", "1GiB", status=2)


def test_the_page_says_the_same(sized, tmp_path):
    with open_page() as page, opened(page, write_page(sized, tmp_path)):
        assert page.text("h1") == "GPU 0 needed at least 96.0 MiB of 8.00 GiB"
        assert re.search(f"H100.*no kernel ran.*NCCL.*lower bound: nonzero, at {COUNT}.*{LOSS}", page.text("#dry-run"))


def assert_named_as_commented(trace, source, comment):
    expected = {
        (number, found[1])
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (found := re.search(comment, line))
    }
    report = report_of(trace)["dry_run"]
    named = {
        (next(frame["line"] for frame in row["stack"] if (frame["file"] or "").endswith(source.name)), row["operator"])
        for row in report["read_backs"]
        if row["operator"]
    }
    assert named == expected and not report["refused"]
    assert report["read_backs"][-1]["operator"] is None


def test_pytorch_s_operators_are_named_and_ordinary_training_is_not(tmp_path):
    source = PROGRAMS / "operators.py"
    trace = dry_run(tmp_path, dependency("torch-cuda") / "bin/python", source)
    assert_named_as_commented(trace, source, r",  # (.*)")


def test_thrust_s_algorithms_are_named(tmp_path):
    dependency("torch-cuda")  # Compiling Thrust takes too long for the tests that need no client.
    source = PROGRAMS / "algorithms.cu"
    run([executable("nvcc").resolve(), "-g", "-Xcompiler", "-O2", "-cudart", "shared", source, "-o", tmp_path / "app"])
    assert_named_as_commented(dry_run(tmp_path, tmp_path / "app"), source, r"; +// (.*)")
