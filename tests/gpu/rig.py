"""Build a test program with a vendor's compiler, and run it on this host's GPU or on the mock."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from harness import SOURCE, executable, joined, need_gpu, run, trace, untraced


class Toolchain(NamedTuple):
    vendor: str
    compiler: str
    flags: tuple = ()


TOOLCHAINS = {
    "nvcc_static": Toolchain("NVIDIA", "nvcc"),
    "nvcc_shared": Toolchain("NVIDIA", "nvcc", ("-cudart", "shared")),
    "hipcc": Toolchain("AMD", "hipcc"),
}
NVIDIA = ["nvcc_static", "nvcc_shared"]
AMD = ["hipcc"]

# /dev/dxg is how WSL passes a GPU through.
DEVICE_FILES = {"NVIDIA": ["/dev/nvidiactl", "/dev/dxg"], "AMD": ["/dev/kfd"]}
MOCK_GPUS = 2
MOCK_AMD_ARCHITECTURE = "gfx906"


def vendors_present():
    return [vendor for vendor, files in DEVICE_FILES.items() if any(map(os.path.exists, files))]


class Rig:
    def __init__(self, toolchain, mock, workshop, scratch):
        self.toolchain = TOOLCHAINS[toolchain]
        self.mock, self.workshop, self.scratch = mock, workshop, scratch
        self.devices = set()
        if mock:
            need_gpu(toolchain != "nvcc_static", "NVIDIA's static runtime does not run on the mock")
        else:
            need_gpu(self.toolchain.vendor in vendors_present(), f"this host has none from {self.toolchain.vendor}")
        self.compiler = executable(self.toolchain.compiler)
        self.env = {}
        if self.toolchain.vendor == "NVIDIA" and not mock:
            # nvcc gives its programs no run path, and not every toolkit is on the loader's.
            home = self.compiler.resolve().parents[1]
            self.env["LD_LIBRARY_PATH"] = joined(os.environ.get("LD_LIBRARY_PATH"), home / "lib64")

    def vendor_flags(self, source):
        if self.toolchain.vendor == "NVIDIA":
            return []
        flags = [f"--offload-arch={MOCK_AMD_ARCHITECTURE}"] if self.mock else []
        return flags + (["-x", "hip"] if source.endswith(".cu") else ["-D__HIP_PLATFORM_AMD__"])

    def build(self, source, *flags):
        """Compile `source`, a path under tests/. Paths stay relative, since both compilers split them at spaces."""
        command = [self.compiler, *self.toolchain.flags, *self.vendor_flags(source), "-g", "-D_GNU_SOURCE"]
        command += ["-Iprograms", source, *flags, "-ldl", "-lpthread"]
        output = self.workshop / f"{Path(source).stem}-{hashlib.sha1(repr(command).encode()).hexdigest()[:8]}"
        if not output.exists():
            run([*command, "-o", output], cwd=SOURCE / "tests", env={"HIP_PLATFORM": "amd"}, timeout=600)
        return output

    def untraced(self, *command, **options):
        return untraced(command, gpus=MOCK_GPUS, **options) if self.mock else run(command, env=self.env, **options)

    def trace(self, *command, how="preload"):
        traced = trace(command, self.scratch, how=how, mock=self.mock, gpus=MOCK_GPUS, env=self.env)
        report = traced.report()
        assert report["health"]["dropped"] == 0
        if report["devices"]:
            assert report["health"]["mock"] == self.mock
        self.devices.update(device["name"] for device in report["devices"] if device["name"])
        return traced
