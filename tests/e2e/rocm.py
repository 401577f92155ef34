"""The two real HIP runtimes that the tests run on the mock HSA runtime, and the doors into them."""

import pytest
from harness import MOCK, dependency, need, program

VERSIONS = ["system", "6.3"]
# hipGetProcAddress, the "lookup" door, is new in 6.1.
DOORS = [(version, door) for version in VERSIONS for door in ("linked", "dlsym")] + [("6.3", "lookup")]
on_every_hip = pytest.mark.parametrize("version", VERSIONS)


def mock_hsa():
    library = MOCK / "libhsa-runtime64.so.1"
    need(library.exists(), "the HSA headers, to build the mock HSA runtime")
    return library


def hip_command(name, version, door="linked"):
    """The command that runs a program of tests/programs/rocm on this HIP, through this door."""
    mock_hsa()
    library = dependency("hip-6") / "lib/libamdhip64.so.6" if version == "6.3" else "libamdhip64.so"
    if door == "linked":
        return [program(name + ("_hip6" if version == "6.3" else ""), "HIP")]
    return [program(f"{name}_opened", "HIP"), door, library]


def mock_preloaded():
    """For runs without `gpumemtrace run`: HIP 6.3 has a run path, which would find the real HSA runtime first."""
    return {"LD_PRELOAD": mock_hsa().name}
