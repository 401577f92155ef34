"""The mock's libraries win however a program finds the vendor's, spare real caches, and explain what cannot load."""
import os
import sys

import pytest
from harness import MOCK, NO_COSTS, dependency, executable, install, joined, need, run, trace, untraced
from test_mock_libraries import SCRIPTS, toolkit

LOADER = MOCK / "libgpumemtrace-mock.so"
VENDOR_FAILS = "int cublasCreate_v2(void **handle) { return 1; } int cudaMalloc(void **block) { return 35; }"
USES_BOTH = """
int cublasCreate_v2(void **), cudaMalloc(void **, unsigned long);
int main(void) { void *result; return cublasCreate_v2(&result) || cudaMalloc(&result, 4096); }
"""


def build(path, source, *flags):
    path.parent.mkdir(exist_ok=True)
    run([executable("cc"), "-fPIC", "-xc", "-", "-xnone", "-o", path, "-Wl,--no-as-needed", *flags], input=source)
    return path


def library(path, source, version=None):
    script = path.parent.parent / "versions"
    script.write_text(f"{version or path.name} {{ global: *; }};")
    return build(path, source, "-shared", f"-Wl,-soname,{path.name},--version-script={script}")


def linking(*libraries):
    return *libraries, f"-Wl,--disable-new-dtags,-rpath,{libraries[0].parent}"


@pytest.fixture(params=["real", "beside", "renamed"])
def vendor(request, tmp_path):
    """A cuBLAS and a runtime with which no program can run here."""
    names = "libcublas.so.13", "libcudart.so.13"
    if request.param == "real":
        return [need((path := toolkit().parent / "lib64" / name).exists() and path, name) for name in names]
    suffix = "-1a2b3c4d.so" if request.param == "renamed" else ".so"
    sources = VENDOR_FAILS.replace("} ", "}\n").splitlines()
    return [library(tmp_path / "libs" / name.replace(".so", suffix), text, name) for name, text in zip(names, sources)]


def dry_run(command, tmp_path, how, env=None, **options):
    """Under `run`, with one file preloaded, or with only the library path."""
    env = env or {}
    if how == "one file":
        env = {**env, **NO_COSTS, "LD_PRELOAD": LOADER, "GPUMEMTRACE_MOCK_CARD": "h100"}
        return trace(command, tmp_path, how="preload", mock=False, env=env, **options)
    return trace(command, tmp_path, how="run" if how == "run" else "preload", card="h100", env=env, **options)


def sizes(traced):
    return [event["size"] for event in traced.events if event["event"] == "allocate"]


@pytest.mark.parametrize("how", ["run", "one file"])
def test_a_programs_run_path_loses(tmp_path, vendor, how):
    app = build(tmp_path / "app", USES_BOTH, *linking(*vendor))
    assert sizes(dry_run(["sh", "-c", app], tmp_path, how)) == [4096]


@pytest.mark.parametrize("how", ["run", "one file"])
def test_libraries_loaded_by_full_path_lose(tmp_path, vendor, how):
    module = build(tmp_path / "module.so", USES_BOTH, "-shared", *linking(*vendor))
    script = """
import ctypes, sys
cublas, runtime, module = (ctypes.CDLL(path, ctypes.RTLD_GLOBAL) for path in sys.argv[1:])
result = ctypes.byref(ctypes.c_void_p())
assert (cublas.cublasCreate_v2(result), runtime.cudaMalloc(result, ctypes.c_size_t(512)), module.main()) == (0, 0, 0)
"""
    assert sizes(dry_run([sys.executable, "-c", script, *vendor, module], tmp_path, how)) == [512, 4096]


@pytest.mark.plain_library("a sanitizer's own dlopen loses the caller's run path")
def test_dlopen_keeps_the_callers_run_path_and_its_failures(tmp_path):
    library(tmp_path / "plugins/libplugin.so", "int plugin;")
    source = """#include <dlfcn.h>
    int main(void) { return !dlopen("libplugin.so", RTLD_NOW) || dlopen("/absent/libcublas.so.13", RTLD_NOW); }"""
    dry_run([build(tmp_path / "app", source, "-ldl", "-Wl,-rpath,$ORIGIN/plugins")], tmp_path, "run")


def test_the_one_file_works_where_it_is_moved_to(tmp_path):
    install(tmp_path / "moved")
    moved = tmp_path / "moved/lib/gpumemtrace/mock"
    env = {"LD_PRELOAD": moved / LOADER.name}
    maps = trace(["cat", "/proc/self/maps"], tmp_path, how="preload", mock=False, env=env).stdout
    assert str(MOCK) not in maps and f"{moved}/libcudnn.so.9" in maps


def test_run_preloads_all_that_the_one_file_brings_and_spares_an_amd_card(tmp_path):
    needed = {line.split()[1] for line in run(["objdump", "-p", LOADER]).stdout.splitlines() if "NEEDED" in line}
    nvidia, amd = (trace(["printenv", "LD_PRELOAD"], tmp_path, card=card).stdout for card in ("h100", "mi300x"))
    preloaded = {os.path.basename(path) for path in nvidia.strip().split(":") if str(MOCK) in path}
    assert preloaded == {name for name in needed if (MOCK / name).exists()} | {LOADER.name}
    assert "libnccl" not in amd


@pytest.mark.parametrize("name, function, advice", [
    ("libcudart.so.10.2", "cudaMalloc", "no stand-in for that library"),
    ("libcutensor.so.2", "cutensorGetVersion", "no stand-in for that library"),
    ("libcublas.so.13", "cublasOfTheFuture", "do not know that function"),
])
def test_what_cannot_load_is_named_with_advice(tmp_path, name, function, advice):
    linked = library(tmp_path / "gone" / name, f"int {function}(void) {{ return 0; }}")
    source = f"int {function}(void); int main(void) {{ return {function}(); }}"
    app, module = build(tmp_path / "app", source, linked), build(tmp_path / "module.so", source, "-shared", linked)
    opens = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", module]
    for command, status in ([app], 127), (opens, 1):
        said = dry_run(command, tmp_path, "run", status=status).stderr
        assert advice in said and (name in said or function in said)


def test_a_card_of_the_other_vendor_is_named(tmp_path):
    script = "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))"
    result = untraced([sys.executable, "-c", script], card="mi300x")
    assert result.stdout == "100\n" and "NVIDIA GPU, and the card mi300x" in result.stderr


@pytest.mark.parametrize("how", ["run", "one file", "library path"])
def test_cache_variables_are_replaced_for_python_and_its_children(tmp_path, how):
    script = """
import ctypes, os
driver = ctypes.CDLL("libcuda.so.1")
os.environ["CUPY_CACHE_DIR"] = "/real"
driver.cuInit(0)
for name in "CUPY_CACHE_DIR", "TRITON_CACHE_DIR", "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE":
    print(os.environ.get(name, ""), os.popen(f"bash -c 'echo ${name}'").read().strip())
"""
    env = {"XDG_CACHE_HOME": tmp_path, "TRITON_CACHE_DIR": "/real", "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE": 1}
    folders = [f"{tmp_path}/gpumemtrace/dry-run/{name}" for name in ("cupy", "cupy", "triton", "triton")]
    assert dry_run([sys.executable, "-c", script], tmp_path, how, env).stdout.split() == folders


def test_torch_compile_fills_only_the_dry_runs_caches(tmp_path):
    client = dependency("torch-cuda")
    real, home = tmp_path / "real", tmp_path / "home"
    for folder in real, home:
        folder.mkdir()
    env = {
        **dict.fromkeys(["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "PYTORCH_KERNEL_CACHE_PATH"], real),
        "HOME": home,
        "XDG_CACHE_HOME": None,
        "CONDA_PREFIX": client,
        "PATH": joined(client / "bin", os.environ["PATH"]),
        "TORCHINDUCTOR_COMPILE_THREADS": 1,
    }
    command = [client / "bin/python", SCRIPTS / "with_torch.py", "compiled"]
    private, kernels = home / ".cache/gpumemtrace/dry-run", []
    for how, more in ("library path", {}), ("run", {"LATE_CACHE": real}):
        assert dry_run(command, tmp_path, how, {**env, **more}).stdout == "done\n"
        kernels.append({path: path.stat().st_mtime_ns for path in private.rglob("*.cubin")})
    assert kernels[0] and kernels[1] == kernels[0]
    assert not any(real.iterdir()) and all(private in path.parents for path in home.rglob("*") if path.is_file())
