"""The mock's devices, contexts and kernels, by NVIDIA's documents and headers."""

import re
import shutil

import pytest
from harness import MOCK, SOURCE, dependency, executable, program, run, trace, untraced

# From NVIDIA's data sheets: compute capability, multiprocessors, and the GiB that are left to a program.
CARDS = {
    "v100": "7.0 80 31",
    "t4": "7.5 40 14",
    "a100-40": "8.0 108 39",
    "a100-80": "8.0 108 79",
    "a10": "8.6 72 22",
    "rtx3090": "8.6 82 23",
    "l4": "8.9 58 21",
    "l40s": "8.9 142 44",
    "rtx4090": "8.9 128 23",
    "h100": "9.0 132 79",
    "h200": "9.0 132 139",
    "b200": "10.0 148 178",
    "rtx5090": "12.0 170 31",
}


def on_card(card, command, **options):
    return untraced(command, gpus=2, card=card, **options)


@pytest.mark.parametrize("card", CARDS)
def test_properties_agree_with_attributes(card):
    assert on_card(card, [program("cuda_properties")]).stdout.strip() == CARDS[card]


def test_properties_have_the_layout_of_cuda_12(tmp_path):
    (headers,) = dependency("cuda-12").glob("targets/*/include")
    programs = SOURCE / "tests/programs"
    source = programs / "cuda/device/properties.c"
    flags = [f"-I{programs}", f"-I{headers}", "-Wl,--allow-shlib-undefined"]
    run([executable("cc"), *flags, source, MOCK / "libcudart.so.12", "-o", tmp_path / "app"])
    assert on_card("h100", [tmp_path / "app"]).stdout.strip() == CARDS["h100"]


@pytest.mark.parametrize("case", ["settings", "peers", "linker"])
def test_contexts(case):
    assert on_card("a100-40", [program("cuda_contexts"), case]).stderr == ""


def test_limits_are_those_of_a_real_h100():
    assert on_card("h100", [program("cuda_contexts"), "limits_of_hopper"]).stderr == ""


# The program has machine code for 75, for 80 from the PTX of 75, and for 90a, and has the PTX of 86.
@pytest.mark.parametrize(
    "card, versions",
    {"t4": "75 75", "a100-80": "75 80", "l4": "75 80", "h100": "90 90", "b200": "86 100", "rtx5090": "86 120"}.items(),
)
def test_kernels_are_those_that_the_card_would_run(card, versions):
    assert on_card(card, [program("cuda_kernels", "nvcc")]).stdout.strip() == versions


def test_code_that_the_card_cannot_run_is_named():
    stderr = on_card("v100", [program("cuda_kernels", "nvcc")], status=1).stderr
    assert "-arch=sm_70" in stderr and "gave 209" in stderr


@pytest.mark.parametrize("kind", ["cubin", "fatbin"])
def test_images_are_read_and_damage_does_no_harm(kind, tmp_path):
    image = shutil.copy(program(f"cuda_kernels.{kind}", "nvcc"), tmp_path)
    assert untraced([program("cuda_images"), image]).stderr == ""


@pytest.mark.parametrize(
    "library, names",
    [
        ("libcuda.so.1", ["cuGraphicsGLRegisterBuffer", "cuGLMapBufferObject_v2_ptds", "cuMemAlloc"]),
        ("libcudart.so.12", ["cudaGraphicsGLRegisterBuffer", "cudaSetDoubleForHost"]),
        ("libcudart.so.13", ["cudaVDPAUGetDevice", "cudaGreenCtxCreate"]),
    ],
)
def test_what_the_mock_lacks_refuses_by_name(library, names, tmp_path):
    traced = trace([program("cuda_refusing"), library, *names, *names], tmp_path, how="preload")
    assert re.findall(r"cannot do (\w+);", traced.stderr) == names
    assert all(name in str(traced.report()) for name in names)
