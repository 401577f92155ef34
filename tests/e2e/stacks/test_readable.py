"""What a site shows: the user's lines, the package's frame that allocated, and no plumbing."""

import re
from pathlib import Path

import pytest
from harness import GIB, MIB, SOURCE, dependency, executable, program, refusal, run, tool, trace
from pytorch import Workload
from rocm import clang_19
from trace_writer import PYTHON_SCHEMA, Process

PROGRAMS = SOURCE / "tests/programs"
PACKAGES = "/env/lib/python3.12/site-packages"
LINEAR = ("forward", f"{PACKAGES}/torch/nn/modules/linear.py")
CALL = ("_call_impl", f"{PACKAGES}/torch/nn/modules/module.py")
MLP = ("mlp", f"{PACKAGES}/transformers/modeling.py")
TRAIN = ("train", "/home/me/train.py")
SPAWN = [("spawn_main", "/env/lib/python3.12/multiprocessing/spawn.py"), ("<module>", "<string>")]
PLUMBING = re.compile(
    r"Allocator|c10|\bat::|::call\b|Engine::|_call_impl|thrust::|Kokkos|omptarget|std::|<string>|spawn\.py|\+0x|\.\.\."
)


def rows(text, heading="Held on"):
    """The size and the frames, as "function place", of each site in a table of the report."""
    [table] = [part for part in text.split("\n\n") if part.startswith(heading)]
    found = []
    for line in re.split(r"\nBy ", table)[0].split("Largest sites:")[-1].splitlines()[1:]:
        if start := re.match(r" +([\d.]+) (\w+) +<?\d+% +[\d,]+ blocks? +", line):
            found.append((float(start[1]) * {"GiB": GIB, "MiB": MIB, "KiB": 1024, "B": 1}[start[2]], []))
        found[-1][1].extend(" ".join(line[start.end() if start else 0:].split()).split(" < "))
    return [row for row in found if not re.match(r"at \d+ other", row[1][0])]


def write(folder, *stacks):
    """A block from each stack of (function, file), the first being the largest. Every line is 7."""
    process = Process(schema=PYTHON_SCHEMA)
    gpu, native = process.device(), process.stack([])
    for index, places in enumerate(stacks):
        frames = [process.define("python_frame", function=name, file=file, line=7) for name, file in places]
        stack = process.define("python_stack", native=native, frames=frames, places=[0] * len(frames))
        process.allocate((index + 1) << 32, (len(stacks) - index) * MIB, device=gpu, stack=stack)
    process.end()
    process.write(folder)
    return folder


def shown(folder, *options):
    return [frames for _, frames in rows(tool("report", folder, *options).stdout)]


def test_one_line_is_split_by_the_package_s_innermost_frame(tmp_path):
    write(tmp_path, [LINEAR, CALL, MLP, CALL, TRAIN, MLP], [CALL, MLP, CALL, TRAIN], [CALL, TRAIN, MLP])
    assert shown(tmp_path) == [
        ["forward linear.py:7", "train train.py:7"],
        ["mlp modeling.py:7", "train train.py:7"],
        ["train train.py:7"],
    ]


def test_a_spawned_process_and_a_launcher_are_nobody_s(tmp_path):
    write(tmp_path, [LINEAR, CALL, MLP, *SPAWN], [MLP, ("<module>", "/env/bin/serve")], SPAWN[1:])
    assert shown(tmp_path) == [
        ["forward linear.py:7", "mlp modeling.py:7"],
        ["mlp modeling.py:7"],
        ["<module> <string>:7"],
    ]


@pytest.mark.parametrize(
    "file, place",
    [
        (r"C:\me\.venv\Lib\site-packages\einops\einops.py", "einops.py"),
        ("/usr/lib/python3/dist-packages/einops/einops.py", "einops.py"),
        ("/tmp/torchinductor_me/ab/kernel.py", "kernel.py"),
        (f"/cache/ab/{'cab2' * 13}.py", f"{'cab2' * 13}.py"),
    ],
)
def test_what_counts_as_a_package(tmp_path, file, place):
    write(tmp_path, [("inner", file), ("outer", file), ("train", r"C:\me\train.py")])
    assert shown(tmp_path) == [[f"inner {place}:7", "train train.py:7"]]


def test_a_folder_named_after_a_framework_is_the_user_s(tmp_path):
    write(tmp_path, [("inner", "/home/me/jax/model.py"), ("outer", "/home/me/torch/layers.py"), TRAIN])
    assert shown(tmp_path) == [["inner model.py:7", "outer layers.py:7", "train train.py:7"]]


DEEP = [LINEAR, CALL, MLP, *((name, "app.py") for name in "abcde"), *SPAWN]


@pytest.mark.parametrize(
    "options, functions, rest",
    [
        ([], "forward a b c", "(+2 callers)"),
        (["--frames", 1], "a", "(+4 callers)"),
        (["--frames", 6], "forward a b c d e", "app.py:7"),
        (["--frames", 99], "forward mlp a b c d e", "app.py:7"),
        (["--frames", "all"], "forward _call_impl mlp a b c d e spawn_main <module>", "<string>:7"),
    ],
)
def test_frames_shows_more(tmp_path, options, functions, rest):
    [frames] = shown(write(tmp_path, DEEP), *options)
    assert [frame.split()[0] for frame in frames] == functions.split() and frames[-1].endswith(rest)


def test_diff_and_check_take_frames_for_saved_reports_too(tmp_path):
    old, new = write(tmp_path / "old", DEEP, [TRAIN]), write(tmp_path / "new", [TRAIN])
    (tmp_path / "old.json").write_text(tool("report", old, "--json").stdout)
    for command in (["diff", tmp_path / "old.json", new], ["diff", old, new], ["check", old, "--max-peak", "1M"]):
        assert "spawn_main" not in tool(*command, status=None).stdout
        assert "spawn_main" in tool(*command, "--frames", "all", status=None).stdout


@pytest.mark.parametrize("value", ["0", "-1", "some"])
def test_frames_refuses_what_is_no_count(tmp_path, value):
    assert "--frames" in refusal("report", write(tmp_path, DEEP), f"--frames={value}")


def readable_rows(traced, *options):
    text = tool("report", traced.folder, *options).stdout
    assert not PLUMBING.search(text.split("\nNext:")[0]), text
    return rows(text)


def place_of(source: Path, words):
    [number] = [number for number, line in enumerate(source.read_text().splitlines(), 1) if words in line]
    return f"{source.name}:{number}"


def test_kokkos(tmp_path):
    traced = trace([program("regions_kokkos", "libtrilinos-kokkos-dev")], tmp_path, env={"GPUMEMTRACE_HOST": "on"})
    [source] = PROGRAMS.glob("*/kokkos.cc")
    assert readable_rows(traced, "--memory", "host") == [
        (8 * MIB, [f"main {place_of(source, '> mesh(')}"]),
        (4 * MIB, [f"main {place_of(source, '> residual(')}"]),
    ]


def test_openmp_offload(tmp_path):
    source = PROGRAMS / "rocm/mock/openmp.c"
    flags = ["-g", "-fopenmp", "-nogpulib", "--offload-arch=gfx906", "-I", PROGRAMS]
    libraries = clang_19(*flags, source, "-lomptarget.devicertl", "-o", tmp_path / "openmp")
    found = readable_rows(trace([tmp_path / "openmp"], tmp_path, env={"LD_LIBRARY_PATH": libraries}))
    assert (5 * MIB, [f"main {place_of(source, 'omp_target_alloc(ALLOCATED')}"]) in found
    assert found[0][1] == [f"main {place_of(source, 'enter data')}"]


def test_thrust_has_the_same_sites_for_another_architecture(tmp_path):
    dependency("torch-cuda")  # Compiling Thrust takes too long for the tests that need no client.
    source, runs = PROGRAMS / "readable/containers.cu", []
    for flags in (["-arch=sm_80"], ["-arch=sm_90", "-O2"]):
        run([executable("nvcc").resolve(), "-g", *flags, "-cudart", "shared", source, "-o", tmp_path / "app"])
        runs.append(trace([tmp_path / "app"], tmp_path))
        assert readable_rows(runs[-1])[:2] == [
            (12 * MIB, [f"Mesh::refine {place_of(source, '.resize(')}", f"main {place_of(source, 'mesh.refine')}"]),
            (4 * MIB, [f"Mesh::Mesh {place_of(source, 'explicit')}", f"main {place_of(source, '> mesh(')}"]),
        ]
    assert "no site differs" in tool("diff", runs[0].folder, runs[1].folder).stderr


def torch_rows(folder, *command, env=None):
    return readable_rows(trace([dependency("torch-cuda") / "bin/python", *command], folder, card="h100", env=env))


def test_llama_s_largest_rows_are_its_weights_gradients_and_optimizer(tmp_path):
    source = PROGRAMS / "torch/workloads.py"
    found = torch_rows(tmp_path, source, "llama_7b", env=Workload("llama_7b").env)
    # Each is a copy of nearly all the 6.74 billion parameters, in two bytes.
    assert all(size == pytest.approx(2 * 6.74e9, rel=0.03) for size, _ in found[:4])
    # The gradients go by their forward lines. These are the three matrices of 4,096 x 11,008 in 32 layers.
    assert found[4][0] == pytest.approx(2 * 3 * 32 * 4096 * 11008, rel=0.01)
    assert len({frames[0] for _, frames in found}) == 5
    assert sorted(frames[0].split(":")[0] for _, frames in found) == [
        "MmBackward0, from forward modeling_llama.py",
        "__init__ linear.py",
        "_init_group adam.py",
        "_init_group adam.py",
        "_multi_tensor_adam adam.py",
    ]
    assert f"llama_7b {place_of(source, 'LlamaConfig()')}" in [frame for _, frames in found for frame in frames]


def test_transformer_encoder(tmp_path):
    source = PROGRAMS / "readable/encoder.py"
    found = torch_rows(tmp_path, source)
    by_function = {frames[0].split()[0]: (size, frames[1:]) for size, frames in found}
    # Four layers keep 16 x 512 x 2,048 floats each.
    assert by_function["relu"] == (256 * MIB, [f"<module> {place_of(source, '.backward()')}"])
    assert {"dropout", "_in_projection_packed"} < by_function.keys()


def test_a_process_spawned_into_a_package(tmp_path):
    found = torch_rows(tmp_path, PROGRAMS / "readable/spawned.py")
    # The two matrices of the feed-forward part have 512 x 4,096 floats, and the first block is rounded up.
    assert [size // MIB for size, _ in found[:3]] == [9, 8, 3]
    assert len({frames[-1] for _, frames in found[:3]}) == 3
    assert all("transformer.py" in frames[-1] for _, frames in found)
