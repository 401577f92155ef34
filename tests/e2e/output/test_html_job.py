"""html: real PyTorch runs out of memory in one rank of three, on the mock."""

import re

import pytest
from browser import open_page
from harness import GIB, dependency, tool, trace
from job import TORCHRUN_ON_LOOPBACK
from pages import canvas_text, choose, column, opened, out_of_sight, write_page
from pytorch import SCRIPTS, Workload

pytestmark = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")


def test_the_page_tells_what_pytorch_and_the_text_tell(tmp_path):
    python = dependency("torch-cuda") / "bin/python"
    command = [python, *TORCHRUN_ON_LOOPBACK, "--nproc-per-node", 3, SCRIPTS / "uneven_job.py"]
    job = trace(command, tmp_path, gpus=3, card="h100", memory=8 * GIB, env=Workload("ddp").env, status=1)
    wanted = re.search(r"Tried to allocate (\S+ GiB)\. GPU 1 ", job.stderr)[1]
    reserved = {rank: int(size) for rank, size in re.findall(r"rank (\d) reserves (\d+)", job.stdout)}
    text = tool("report", job.folder).stdout
    path = write_page(job.folder, tmp_path)

    with open_page() as page:
        with opened(page, path):
            assert page.text("h1").startswith(f"{wanted} did not fit on GPU 1")
            assert re.search(r"rank 1 .* backward pass of step 3.*networks.py:\d+.*Why:", page.text("#verdict"), re.S)
            advice = text.partition("What would help")[2]
            remedies = re.findall(r"^  (?:at least )? *(\S+ GiB)  (.*?\.)  ", advice, re.M)
            assert "Halve the batch." in dict(remedies).values()
            for peak, action in remedies:
                assert re.search(rf"{peak}\s+{re.escape(action)}", page.text("#verdict"))
                assert page.text("#verdict").count(peak) == 1
            assert re.search(r"activations +(\S+ \S+ GiB)", text)[1] in page.text("#roles")
            assert page.on("#job", "it.getBoundingClientRect().bottom < innerHeight")

            held = dict(re.findall(r"rank (\d) on GPU \1\s+(\S+) GiB", page.text("#job")))
            assert list(held) == ["1", "0", "2"] and f"+ {wanted} wanted" in page.text("#job")
            for rank in "02":  # The driver's own memory comes on top.
                assert -0.01 < float(held[rank]) - reserved[rank] / GIB < 0.25
            assert re.search(r"rank [02] \(process \d+ on .*killed", page.text("#warnings"))
            assert sorted(column(page, "ranks", "Outcome")) == ["killed", "killed", "out of memory"]

            assert any("out of memory" in words for words in canvas_text(page))
            choose(page, "devices", "GPU 0")
            assert not any("out of memory" in words for words in canvas_text(page))
            assert page.text("#moment-title").startswith("Live at the OOM of GPU 1")

        with opened(page, f"{path.as_uri()}#by=site", width=400):
            for tab in "Who", "Blocks", "Copies", "Ranks", "Failures":
                choose(page, "tabs", tab)
                assert not out_of_sight(page) and page.evaluate("document.documentElement.scrollWidth") == 400
