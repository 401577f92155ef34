"""What the README, the guides and each --help show must work as shown."""

import json
import re
import shutil
import sys

import pytest
from harness import PLAIN_BUILD, SOURCE, dependency, program, run, tool
from job import TORCHRUN_ON_LOOPBACK, mpirun, ranks, script
from manual import Desk, blocks

pytestmark = pytest.mark.plain_library("a shell starts the traced processes")

VERBS = re.findall(r"^ +X\((\w+), ", (SOURCE / "analyzer/cli/verbs.h").read_text(), re.MULTILINE)
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (SOURCE / "docs").glob("*.md"))]


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    shutil.copy(program("demo"), desk.folder / "app")
    shutil.copy(SOURCE / "tests/programs/torch/guide.py", desk.folder / "train.py")
    return desk


def use_pytorch(desk):
    python = dependency("torch-cuda") / "bin/python"
    desk.provide("python", python)
    desk.provide("torchrun", python, *TORCHRUN_ON_LOOPBACK)


def without_chance(text):
    return re.sub(r"[\d.]+ [num]?s\b|pid \d+", "...", re.sub(" +", " ", text))


def assert_shown(page, output):
    """The page's excerpt is in `output`. Three dots on a line stand for what it leaves out."""
    (shown,) = blocks(page, "console")
    for part in shown.split("...\n"):
        assert without_chance(part) in without_chance(output)


@pytest.mark.parametrize("verb", VERBS)
def test_help_ends_with_an_example_that_works(desk, verb):
    *_, gap, heading, example = tool(verb, "--help").stdout.splitlines()
    assert (gap, heading) == ("", "Example:") and example.startswith(f"  gpumemtrace {verb} ")
    desk.type("gpumemtrace run -o trace ./app; gpumemtrace report trace --json > baseline.json")
    before = set(desk.folder.rglob("*"))
    result = desk.type(example)
    assert result.stdout or set(desk.folder.rglob("*")) > before or (verb == "diff" and result.stderr)


def test_the_readme(desk):
    use_pytorch(desk)
    desk.provide("gpumemtrace-demo", PLAIN_BUILD / "bin/gpumemtrace-demo")
    outputs = desk.follow(
        "README.md",
        cannot_run={
            "./dev ": "it installs packages and runs these tests; test_dev.py covers it",
            "pip install ": "it installs; test_wheel.py covers it",
        },
    )
    app, dry_run, demo = (output for command, output in outputs.items() if "gpumemtrace report" in command)
    assert "attention" in app and "attention" in demo
    assert_shown("README.md", dry_run)


def test_the_dry_run_guide(desk):
    use_pytorch(desk)
    outputs = desk.follow("docs/dry-run.md")
    assert "\nh100 " in outputs["gpumemtrace run --mock-card list"]
    assert outputs["gpumemtrace check trace --max-peak 70GiB"].startswith("ok ")


def test_the_readmes_commands_for_its_claims_select_something():
    readme = (SOURCE / "README.md").read_text()
    tests = [path.stem.replace("test_", "e2e_", 1) for path in (SOURCE / "tests/e2e").rglob("test_*.py")]
    rows = run([sys.executable, "-B", SOURCE / "tests/bench/run.py", "--list"]).stdout.splitlines()
    patterns = re.findall(r"`\./dev test (?:--clients )?-R (.*?)`", readme)
    starts = re.findall(r"`\./dev bench (.*?)`", readme)
    assert patterns and starts
    assert [pattern for pattern in patterns if not any(re.search(pattern, test) for test in tests)] == []
    assert [start for start in starts if not any(row.startswith(start) for row in rows)] == []


def test_the_pytorch_guide(desk):
    use_pytorch(desk)
    desk.env["GPUMEMTRACE_MOCK_CARD"] = "t4"
    shutil.copy(SOURCE / "tests/programs/torch/host_training.py", desk.folder / "on_cpu.py")
    outputs = desk.follow("docs/pytorch.md", failing="python train.py")
    assert_shown("docs/pytorch.md", outputs["gpumemtrace report trace --top 3"])
    assert "train.py:" in outputs["gpumemtrace diff trace after --view reserved"]
    assert "on_cpu.py:" in outputs["gpumemtrace report cpu"]


def test_the_jobs_guide(desk):
    use_pytorch(desk)
    desk.env.update(GPUMEMTRACE_MOCK_CARD="h100", GPUMEMTRACE_MOCK_GPUS=2)
    desk.provide("./app", *script("use 0 allocate 5"))
    desk.provide("mpirun", *mpirun())
    desk.type("RANK=0 gpumemtrace run -o node1/trace --run-id job ./app")
    desk.type("RANK=1 gpumemtrace run -o node2/trace --run-id job ./app")
    outputs = desk.follow(
        "docs/jobs.md",
        cannot_run={"srun ": "it needs a Slurm cluster; test_job.py sets the variables that srun would"},
    )
    assert outputs["gpumemtrace report trace"].startswith("4 processes")
    assert outputs["gpumemtrace report trace --rank 3"].startswith("1 process")
    assert outputs["gpumemtrace report node1/trace node2/trace"].startswith("2 processes")
    for trace, expected in (("job.pack", [0, 1, 2, 3]), ("training", [0, 1])):
        found = ranks(json.loads(tool("report", desk.folder / trace, "--json").stdout)["processes"])
        assert [rank for rank in found if rank is not None] == expected  # torchrun itself has none.


def test_the_ci_guide(desk):
    record, gate = blocks("docs/ci.md", "sh")
    (desk.folder / "known.txt").write_text(blocks("docs/ci.md", "text")[0])

    def attempt(commands, binary, index, status):
        shutil.rmtree(desk.folder / "trace", ignore_errors=True)
        desk.provide("./server", program(binary), 30, index)
        return desk.type(commands, status).stdout

    attempt(record, "budget_server", 256, 0)
    attempt(gate, "budget_server_moved", 256, 0)
    assert [attempt(gate, "budget_server_moved", 512, 1)] == blocks("docs/ci.md", "console")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_source_paths_lead_somewhere(page):
    page = SOURCE / page
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert path == "" or target.parent == SOURCE / "docs", f"{path} is not installed with the manual"
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
    paths = re.findall(r"`((?:analyzer|hooks|mock|preload|include|tests)/[\w./]*)`", text)
    assert [path for path in paths if not (SOURCE / path).exists()] == []
