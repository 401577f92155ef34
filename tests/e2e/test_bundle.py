"""Pack the bundle, unpack it somewhere else, and rehearse the GPU suite from there."""

import re
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, dependency, executable, run

pytestmark = pytest.mark.plain_library("the bundled suite preloads no sanitizer")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    executable("patchelf")
    folder = tmp_path_factory.mktemp("bundle") / "a GPU host"
    folder.mkdir()
    archive = folder / "bundle.tar.gz"
    script = 'say() { echo "$*" >&2; }; die() { say "$@"; exit 2; }; source "$ROOT/.dev/bundle.sh"; pack_bundle "$1"'
    run(["bash", "-euo", "pipefail", "-c", script, "bash", archive], env={"ROOT": SOURCE, "GPUMEMTRACE_BUILD": BUILD})
    assert archive.stat().st_size < 40_000_000
    run(["tar", "xf", archive], cwd=folder)
    return folder / "gpumemtrace"


def test_only_the_c_and_cxx_runtimes_come_from_the_host(bundle):
    files = [bundle / "bin/gpumemtrace", *(bundle / "lib").rglob("*.so*")]
    assert bundle / "lib/gpumemtrace/libunwind.so.8" in files
    listing = run(["ldd", *files], env={"LD_LIBRARY_PATH": None}).stdout
    assert "not found" not in listing
    paths = {Path(path) for path in re.findall(r" => (.*) \(0x", listing)}
    from_host = {path.name.split(".")[0] for path in paths if bundle not in path.parents}
    assert from_host <= {"libc", "libm", "libdl", "libpthread", "librt", "libgcc_s", "libstdc++"}


def rehearse(bundle, folder, *options):
    command = [bundle / "dev", "gpu-test", "--mock", f"--basetemp={folder}/suite", *options]
    return run(command, cwd=folder, env={"LD_LIBRARY_PATH": None}, timeout=900).stdout


def test_the_gpu_suite_compares_a_card_with_its_dry_run(bundle, tmp_path):
    python = dependency("torch-cuda") / "bin/python"
    table = rehearse(bundle, tmp_path, f"--python={python}", "-k", "dry_run and (fp32 or ddp) or unexplained")
    pattern = r"L40S, (\w+): allocated [\d,]+ B, on the mock (\S+); reserved .*; the context cost 400 MiB"
    differences = dict(re.findall(pattern, table))
    # DDP's peak depends on when its threads run.
    assert differences.keys() == {"ddp", "fp32"} and differences["fp32"] == "equal"
    assert re.search(r"training with a graph: \S+ of \S+ MiB are unexplained \(-?0\.\d+%\)", table)


def test_the_gpu_suite_passes_on_the_mock(bundle, tmp_path):
    executable("nvcc")
    executable("hipcc")
    table = rehearse(bundle, tmp_path, "-k", "not dry_run and not unexplained")
    assert "Ran on: gpumemtrace mock" in table
    assert re.search(r"hipcc +nvcc_shared +nvcc_static +python\n", table)
    assert re.search(r"kernel result unchanged +ok +ok +skipped +-\n", table)
    reasons = set(re.findall(r"skipped \d+ for (.*)", table))
    reasons.discard("hipcc: needs a GPU: with HIP 6 or later")  # Device times, where the machine's hipcc is older.
    reasons.discard("nvcc_shared: needs a GPU: with the toolkit of CUDA 13.2")
    assert sorted(reasons) == [
        "nvcc_shared: needs a GPU: a second one, and these rules run on one",
        "nvcc_static: needs a GPU: NVIDIA's static runtime does not run on the mock",
        *(f"python: needs a GPU: {name} is not rehearsed on the mock" for name in ("cupy", "jax", "numba", "torch")),
    ]
