"""Every build takes in the test programs, so an older CUDA toolkit on the machine must not break it."""

import json
import shlex

from harness import SOURCE, dependency, executable, run


def compilations(headers, folder, *options):
    """{C source: its compiler's command} for what a build would compile against the `headers`."""
    settings = ["-DGPUMEMTRACE_CAPTURE_ONLY=ON", "-DGPUMEMTRACE_WERROR=ON", f"-DCUDA_INCLUDE_DIR={headers}"]
    run([executable("cmake"), "-S", SOURCE, "-B", folder, *settings, *options])
    entries = json.loads((folder / "compile_commands.json").read_text())
    commands = {entry["file"]: shlex.split(entry["command"]) for entry in entries if entry["file"].endswith(".c")}
    return {source: command for source, command in commands.items() if str(headers) in command}


def test_cuda_12_with_an_nvcc_that_refuses_the_compiler(tmp_path):
    headers = dependency("cuda-12") / "targets/x86_64-linux/include"
    commands = compilations(headers, tmp_path, f"-DNVCC={executable('false')}")
    targets = run(["cmake", "--build", tmp_path, "--target", "help"]).stdout
    assert "cuda_door_lookup" in targets and "nvcc_" not in targets
    assert str(SOURCE / "tests/programs/cuda/door_lookup.c") in commands
    for command in commands.values():
        run([*command, "-fsyntax-only"], cwd=tmp_path)


def test_nothing_is_built_with_cuda_11(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/cuda.h").write_text("#define CUDA_VERSION 11080\n")
    assert compilations(tmp_path / "include", tmp_path / "build") == {}
