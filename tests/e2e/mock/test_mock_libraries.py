"""The stand-ins for NVIDIA's libraries, held to the real libraries' names and headers."""
import json
import re
import sys
from pathlib import Path

import pytest
from harness import (
    GIB,
    MEASURED_COSTS,
    MOCK,
    NO_COSTS,
    PLAIN_BUILD,
    SOURCE,
    columns,
    dependency,
    executable,
    need,
    run,
    trace,
)
from prototypes import Headers

SCRIPTS = SOURCE / "tests/programs/libraries"
# The file, its headers, and its name for the status of a refusal.
LIBRARIES = [
    ("libcublas.so.13", ["cublas_v2.h", "cublasXt.h"], "CUBLAS_STATUS_NOT_SUPPORTED"),
    ("libcublasLt.so.13", ["cublasLt.h"], "CUBLAS_STATUS_NOT_SUPPORTED"),
    ("libcudnn.so.9", ["cudnn.h"], "CUDNN_STATUS_NOT_SUPPORTED"),
    ("libcufft.so.12", ["cufftXt.h"], "CUFFT_NOT_SUPPORTED"),
    ("libcupti.so.13", ["cupti.h"], "CUPTI_ERROR_NOT_SUPPORTED"),
    ("libcurand.so.10", ["curand.h"], "CURAND_STATUS_ARCH_MISMATCH"),
    ("libcusolver.so.12", ["cusolverDn.h", "cusolverSp.h", "cusolverRf.h"], "CUSOLVER_STATUS_NOT_SUPPORTED"),
    ("libcusparse.so.12", ["cusparse.h"], "CUSPARSE_STATUS_NOT_SUPPORTED"),
    ("libnccl.so.2", ["nccl.h"], "ncclInvalidUsage"),
    ("libnvrtc.so.13", ["nvrtc.h"], "NVRTC_ERROR_INTERNAL_ERROR"),
]
# These come from a client, as many toolkits are installed without them.
IMAGE_LIBRARIES = [
    ("libnvjpeg.so.13", ["nvjpeg.h"], "NVJPEG_STATUS_IMPLEMENTATION_NOT_SUPPORTED"),
    *((f"libnpp{part}.so.13", ["npp.h"], "NPP_NOT_SUPPORTED_MODE_ERROR")
      for part in "c ial icc idei if ig im ist isu itc s".split()),
]
# Arrays of these types, and integers with these names, are in device memory, unless they are a result.
DEVICE_TYPES = r"void|float|double|cu(Double)?Complex|cufft(Double)?(Real|Complex)|unsigned char"
DEVICE_INTEGERS = r"(?i)p|(dev)?ipiv|outputPtr|(bsr|bsc|coo|csc|csr)\w*(Ind|Ptr|Rows|Cols)[AC]?"
RESULTS = r"result|h_\w+|residual|dropout|coef|[lr]clip"
# None of these is an output, though the header does not say const.
INPUTS = r"n|[io]nembed|file|callback_routine|caller_info|workArea|mantissaBitCount|config|algo|tag|valueSize"
INPUTS += r"|deviceId|whichGPUs|\w+_allocator|destinations?|decode_params"
# NPP's pointers are to the device, or are inputs, unless they have these names or the function takes no stream.
NPP_ON_HOST = r"hp\w+|nBufferSize|\w+Host|pNewNumber|pConnectedRegion"
# These take a structure by value, read through a pointer that they also write, or wait for other ranks.
UNCALLED = r"ncclCommInitRank(Config)?|nvrtcDestroyProgram|cufftXtSetWorkAreaPolicy|ncclCommSplit"
UNCALLED += r"|cufftXtFree"


def toolkit():
    found = re.search("^CUDA_INCLUDE_DIR:PATH=(.*)", (PLAIN_BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return Path(found[1])


def exports(path):
    lines = run([executable("nm"), "-D", "--defined-only", path]).stdout.splitlines()
    return {line.split()[2] for line in lines if line.split()[1] in "TW"}


def kind_of(parameter, handles):
    if parameter.stars:
        return "output" if parameter.is_writable else "input"
    if parameter.type in handles or parameter.type.endswith("Info_t"):
        return "handle"
    return "real" if parameter.type in ("float", "double", "Npp32f", "Npp64f", "NppPointPolar") else "integer"


def may_stay_unset(function, parameter):
    if function.startswith("npp"):
        return function.endswith("_Ctx") and not re.fullmatch(NPP_ON_HOST, parameter.name)
    if function.startswith("cufftXtExecDescriptor"):
        return True
    if re.search("[bB]uffer(Size|Info)", function):  # These take all the arguments of the real work.
        return parameter.type != "size_t" and not re.search("(?i)lwork|BufferSize", parameter.name)
    if re.fullmatch(RESULTS, parameter.name):
        return False
    is_array = re.fullmatch(DEVICE_TYPES, parameter.type) and parameter.stars == 1
    is_batch = parameter.stars == 2 and re.fullmatch("A|Aarray|B", parameter.name)
    is_getter = re.search("Get(?!r[fs])", function) and not re.search("WeightParams|Size|Vector|Matrix", function)
    is_named = re.fullmatch(f"{DEVICE_INTEGERS}|{INPUTS}", parameter.name)
    return is_named or is_batch or (is_array and not is_getter)


@pytest.mark.parametrize("file, headers, refusal", LIBRARIES, ids=columns(LIBRARIES, 0))
def test_every_function_exists_and_none_succeeds_with_an_output_unset(tmp_path, file, headers, refusal):
    real = toolkit().parent / "lib64" / file
    need(real.exists() and (toolkit() / headers[0]).exists(), f"NVIDIA's {file} and its headers")
    check_functions(tmp_path, real, headers, refusal, [toolkit()])


@pytest.mark.parametrize("file, headers, refusal", IMAGE_LIBRARIES, ids=columns(IMAGE_LIBRARIES, 0))
def test_the_same_holds_for_the_image_libraries(tmp_path, file, headers, refusal):
    folder, = (dependency("cuda-images") / "targets").iterdir()
    check_functions(tmp_path, folder / "lib" / file, headers, refusal, [folder / "include", toolkit()])


def check_functions(tmp_path, real, headers, refusal, includes):
    file, declared = real.name, Headers(headers, *includes)
    public = {name for name in exports(real) if name.split("@")[0] in declared.functions}
    assert public and public - exports(MOCK / file) == set()

    called = {
        name: prototype.parameters
        for name, prototype in declared.functions.items()
        if {name, f"{name}@@{file}"} & public and re.search("Status|[rR]esult", prototype.result)
        and not re.fullmatch(UNCALLED, name)
    }
    kinds = {name: [kind_of(parameter, declared.handles) for parameter in called[name]] for name in called}
    result = trace([sys.executable, SCRIPTS / "call_each.py", file], tmp_path, input=json.dumps(kinds))
    answers = json.loads(result.stdout)
    unset = [
        (name, called[name][place].name)
        for name, (status, untouched) in answers.items() if status == 0
        for place in untouched if not may_stay_unset(name, called[name][place])
    ]
    assert unset == []

    source = "".join(f"#include <{name}>\n" for name in ["stdio.h", *headers])
    source += f'int main(void) {{ printf("%d", {refusal}); }}'
    run(["cc", "-w", *(f"-I{path}" for path in includes), "-xc", "-", "-o", tmp_path / "refusal"], input=source)
    status = int(run([tmp_path / "refusal"]).stdout)
    named = set(re.findall(r"cannot do (\w+)", result.stderr))
    assert named == {name for name in answers if answers[name][0] == status}


def use(name, tmp_path, **options):
    traced = trace([sys.executable, SCRIPTS / "with_ctypes.py", name], tmp_path, **options)
    return json.loads(traced.stdout), traced


def test_cublas_copies_are_real_and_traced(tmp_path):
    (matrix, vector), traced = use("cublas", tmp_path)
    assert matrix == [1, 2, 0, 0, 4, 5, 0, 0]
    assert vector == [1, 0, 4, 0, 7, 0, 0, 0]
    assert [event["size"] for event in traced.events if event["event"] == "copy"] == [32, 16, 32, 32, 12]


@pytest.mark.parametrize(
    "card, env, sizes",
    [("h100", MEASURED_COSTS, [1024, 131072, 67108864, 25344, 4]), ("h100", NO_COSTS, []), ("l4", MEASURED_COSTS, [])],
)
def test_handles_allocate_what_they_did_on_a_real_card(card, env, sizes, tmp_path):
    _, traced = use("handles", tmp_path, card=card, env=env)
    for kind in "allocate", "free":
        assert [event["size"] for event in traced.events if event["event"] == kind] == [8, *sizes]


def test_cublaslt_gives_back_its_descriptors_attributes(tmp_path):
    assert use("cublaslt", tmp_path)[0] == [[14, 0, 30, 20, 32, 1, 640], [68, 2, 1, 1]]


def test_nvml_tells_of_a_pcie_link_and_of_no_nvlink(tmp_path):
    assert use("links", tmp_path)[0] == [[4, 16], [0, 0], 3]


def test_no_function_without_a_status_is_left_to_the_runtimes_refusal():
    declared = Headers(["cuda_runtime_api.h"], toolkit()).functions
    for major in 12, 13:
        symbols = run([executable("nm"), "-D", MOCK / f"libcudart.so.{major}"]).stdout
        refusing = set(re.findall(r" W (\w+)", symbols))
        assert {declared[name].result for name in refusing & set(declared)} == {"cudaError_t"}
        assert not [name for name in refusing if name.startswith("__cuda")]


def test_cublasxt_sets_only_the_part_of_a_host_matrix_that_is_its_result(tmp_path):
    (product, triangle), _ = use("cublasxt", tmp_path)
    assert (product, triangle) == ([0, 0, 7, 0, 0, 7], [0, 7, 7, 0, 0, 7])


def test_cufft_shares_a_transform_out_among_gpus(tmp_path):
    (work, back), traced = use("cufft", tmp_path, gpus=2)
    assert (work, back) == ([0, 0, 7], list(range(40)))
    blocks = [(event["device"], event["size"]) for event in traced.events if event["event"] == "allocate"]
    assert blocks == [(1, 3 * 4 * 8), (0, 2 * 4 * 8)]
    assert [event["event"] for event in traced.events].count("free") == 2


def test_npp_allocates_and_is_loaded_only_on_demand_even_by_another_path(tmp_path):
    (tmp_path / "libnppisu.so.13").write_text("NVIDIA's own, which must not be opened")
    seen, traced = use("npp", tmp_path, env={"NPP_FOLDER": str(tmp_path)})
    # NVIDIA's library gives these levels.
    assert seen == {"preloaded": False, "step": 1024, "levels": [0, 3, 6, 8, 10], "major": 13}
    assert [event["size"] for event in traced.events if event["event"] == "allocate"] == [1024 * 10, 80]
    assert [event["event"] for event in traced.events].count("free") == 2


def test_nvjpeg_takes_sizes_from_the_header_and_rejects_one_cut_short(tmp_path):
    (info, statuses), _ = use("nvjpeg", tmp_path)
    assert info == [[3], [2], [301, 151, 151, 0], [200, 100, 100, 0]]  # 2 is NVJPEG_CSS_420.
    assert statuses == [3]  # NVJPEG_STATUS_BAD_JPEG


def test_nccl_splits_by_color_and_key_and_takes_each_rank_to_be_alike(tmp_path):
    (places, gathered, summed), traced = use("nccl", tmp_path, gpus=4)
    assert places == [[2, 1, 0], None, [2, 0, 2], [1, 0, 3]]
    assert (gathered, summed) == ([3, 4, 3, 4, 0, 0], [12, 16])
    assert [event["size"] for event in traced.events if event["event"] == "allocate"] == [24, 8, 12345]


def test_nvml_sees_the_whole_machine_and_the_drivers_free_memory(tmp_path):
    seen, _ = use("nvml", tmp_path, gpus=2, memory=8 * GIB, env={"CUDA_VISIBLE_DEVICES": "1"})
    assert (seen["index"], seen["runtime"]) == (1, [8 * GIB, 7 * GIB])
    assert seen["memory"] == [[8 * GIB, 8 * GIB, 0], [8 * GIB, 7 * GIB, GIB]]


def test_nvml_tells_of_an_idle_gpu_that_is_in_no_fabric(tmp_path):
    seen, _ = use("sensors", tmp_path)
    assert seen == [[0, 0, 1], [0, 1], [0, 1], [0] * 8 + [1]]


def test_ranges_of_the_nvtx_library_reach_the_trace(tmp_path):
    _, traced = use("nvtx", tmp_path)
    assert [event["region"] for event in traced.events if event["event"] == "allocate"] == [["upload"], []]


def test_pytorch_runs_recurrent_networks_convolutions_linear_algebra_and_transforms(tmp_path):
    python = dependency("torch-cuda") / "bin/python"
    traced = trace([python, SCRIPTS / "with_torch.py", "operators"], tmp_path, card="h100")
    assert traced.stdout == "done\n" and "cannot do" not in traced.stderr


def test_recurrent_networks_reserve_what_they_did_on_an_h100(tmp_path):
    python = dependency("torch-cuda") / "bin/python"
    events = trace([python, SCRIPTS / "with_torch.py", "reserves"], tmp_path, card="h100").events
    in_blocks_of_512 = {size + 256 for size in (184_549_632, 436_207_872, 25_166_080)}
    assert in_blocks_of_512 <= {event["size"] for event in events if event["api"] == "torch.allocate"}


def test_pytorch_makes_a_group_of_some_ranks(tmp_path):
    torchrun = [dependency("torch-cuda") / "bin/python", "-m", "torch.distributed.run", "--standalone"]
    command = [*torchrun, "--local-addr=127.0.0.1", "--nproc-per-node=3", SCRIPTS / "with_torch.py", "groups"]
    traced = trace(command, tmp_path, card="h100", gpus=3)
    assert traced.stdout.count("done") == 3 and "cannot do" not in traced.stderr
