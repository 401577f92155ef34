"""The real HIP runtimes that the tests run on the mock HSA runtime, and the doors into them."""

import os
from pathlib import Path

import pytest
from harness import MOCK, SOURCE, dependency, executable, joined, need, program, run

# Those of `./dev test --rocm-7`.
UNPACKED = ["6.4", "7.2"] if os.environ.get("GPUMEMTRACE_ROCM_7") == "on" else []
SINCE_6 = ["6.3", *UNPACKED]
VERSIONS = ["system", *SINCE_6]
# hipGetProcAddress, the "lookup" door, is new in 6.1.
DOORS = [(version, door) for version in VERSIONS for door in ("linked", "dlsym")] + [(v, "lookup") for v in SINCE_6]
on_every_hip = pytest.mark.parametrize("version", VERSIONS)
since_hip_6 = pytest.mark.parametrize("version", SINCE_6)


def mock_hsa():
    library = MOCK / "libhsa-runtime64.so.1"
    need(library.exists(), "the HSA headers, to build the mock HSA runtime")
    return library


def real_library(name, version):
    """The file of AMD's own `name`, such as libamdhip64, that came with this HIP."""
    if version == "6.3":
        return next((dependency("hip-6") / "lib").glob(f"{name}.so.?"))
    if version in UNPACKED:
        return next(dependency(f"hip-{version}").glob(f"usr/lib/*/{name}.so.?"))
    path = Path(run([executable("cc"), f"-print-file-name={name}.so"]).stdout.strip())
    need(path.is_absolute(), name)
    return path


def hip_command(name, version, door="linked"):
    """The command that runs a program of tests/programs/rocm on this HIP, through this door."""
    mock_hsa()
    library = "libamdhip64.so" if version == "system" else real_library("libamdhip64", version)
    suffix = f"_{version}" if version in UNPACKED else ""
    if door == "linked":
        return [program(name + ("_hip6" if version == "6.3" else suffix), "HIP")]
    return [program(f"{name}_opened{suffix}", "HIP"), door, library]


def mock_preloaded():
    """For runs without `gpumemtrace run`: a run path would find the real HSA runtime first."""
    # The loader splits LD_PRELOAD at spaces. A bare name serves unless the program itself has the run path.
    return {"LD_PRELOAD": mock_hsa().name if " " in str(MOCK) else str(mock_hsa())}


def clang_19(*arguments):
    """Run a compiler that knows every AMD card of the mock. Returns the library path of its OpenMP runtime."""
    root = dependency("openmp-19") / "usr/lib"
    tools = root / "llvm-19/bin"
    libraries = joined(root / "llvm-19/lib", next(root.glob("*/libLLVM.so.19*")).parent)
    run([tools / "clang", *arguments], env={"LD_LIBRARY_PATH": libraries, "PATH": joined(tools, os.environ["PATH"])})
    return libraries


def compiled_tables(folder):
    """The code object that hip_code loads, for the GPU that is no card."""
    flags = ["--cuda-device-only", "-O2", "-nogpuinc", "-nogpulib", "-mcode-object-version=4", "--offload-arch=gfx906"]
    clang_19(*flags, SOURCE / "tests/programs/rocm/mock/tables.hip", "-o", folder / "tables")
    return folder / "tables"
