"""Every row of the ROCm hook table is called by a program, and the books follow each kind of memory's rules."""

import re
from functools import lru_cache

import pytest
from expectations import assert_exact, said
from harness import MIB, SOURCE, by_device, program, tool, trace, untraced
from hook_table import expand, exported_functions, hooks, left_out, names_seen, unaccounted
from rocm import (
    SINCE_6,
    UNPACKED,
    compiled_tables,
    hip_command,
    mock_preloaded,
    on_every_hip,
    real_library,
    since_hip_6,
)

MEMORY_FUNCTION = (
    r"^_*(hip|hsa_).*((?i:mem|alloc|free(?!ze)|array|copy|file_(read|write)|reset|image|svm|dmabuf|shut_down)"
    r"|Host(Un)?[rR]egister|Register\w*Var|Map|map_|GraphLaunch|ProcAddress|EntryPoint)"
)
HIP_PROGRAMS = ["hip_allocations", "hip_copies", "hip_devices", "hip_shapes", "hip_lifetimes", "hip_capture"]
HIP_PROGRAMS += ["hip_graphs", "hip_own streams", "hip_code loads", "hip_code graph_of_symbols"]
HSA_PROGRAMS = ["hsa_direct", "hsa_mappings", "hsa_code"]


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    """Runs each program once. Beside its trace, the loader logs each function at its first call."""

    @lru_cache(maxsize=None)
    def trace_once(name, version=None, gpus=2):
        name, *case = name.split()
        command = (hip_command(name, version) if version else [program(name)]) + case
        folder = tmp_path_factory.mktemp(name)
        env = {"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": folder / "bindings", "LD_BIND_NOW": None}
        env.update(mock_preloaded() if version else {})
        env.update({"CODE": compiled_tables(folder)} if name.endswith("_code") else {})
        return trace(command, folder, how="preload", gpus=gpus, env=env)

    return trace_once


def blind_spots(traced):
    return set(re.findall(r"\b(?:hip|hsa_)\w+", tool("report", traced.folder).stderr))


@on_every_hip
@pytest.mark.parametrize("name", ["hip_shapes", "hip_lifetimes", "hip_capture"])
def test_events_are_exact(traced, name, version):
    assert_exact(traced(name, version))


@on_every_hip
@pytest.mark.parametrize("name", ["hip_shapes", "hip_capture"])
def test_last_errors_are_those_of_an_untraced_run(traced, name, version):
    alone = said(untraced(hip_command(name, version), gpus=2, env=mock_preloaded()))
    assert alone and said(traced(name, version)) == alone


@on_every_hip
def test_totals_of_arrays_and_shaped_copies(traced, version):
    lines, rows, boxes = (2, 15, 6) if version == "system" else (7, 20, 7)
    report = traced("hip_shapes", version).report()
    assert by_device(report, "allocations", "peak_allocated", "end_allocated")[0] == (8, 8192 + 2 * 768, 0)
    assert report["copies"]["count"] == lines + rows + boxes
    assert report["copies"]["bytes"] == 64 * lines + 256 * rows + 768 * boxes


@on_every_hip
def test_totals_of_pools_mappings_and_a_reset(traced, version):
    # Each GPU's peaks, allocated and reserved. HIP 7.2 makes the handle on the first, and its pools take 32 MiB.
    peaks = {"system": (5, 5, 8, 8), "7.2": (10, 34, 5, 32)}.get(version, (5, 5, 9, 9))
    lifetimes = traced("hip_lifetimes", version)
    report = lifetimes.report()
    assert said(lifetimes) == ["alive after the reset: far 1 pinned 1"]
    assert by_device(report, "peak_allocated", "peak_reserved", "end_allocated", "end_reserved") == {
        0: (peaks[0] * MIB, peaks[1] * MIB, 500, 500),
        1: (peaks[2] * MIB, peaks[3] * MIB, 7000, 7000),
    }
    assert (report["pinned"]["peak_allocated"], report["pinned"]["end_allocated"]) == (4096, 3000)


@on_every_hip
def test_resetting_the_only_gpu_frees_pinned_memory_too(traced, version):
    lifetimes = traced("hip_lifetimes", version, gpus=1)
    report = lifetimes.report()
    assert said(lifetimes) == ["alive after the reset: far 0 pinned 0"]
    assert (by_device(report, "end_allocated"), report["pinned"]["end_allocated"]) == ({0: (500,)}, 0)


# HIP 5.2 captures the peer copy and carries out the pooled allocation. HIP 6.3 does the opposite.
# HIP 5.2 also goes on capturing a joined stream after the capture has ended.
# HIP 7.2 carries out the batch and the driver's 3D copy too. One copy is that of the graph that is launched.
@on_every_hip
def test_captured_calls_are_in_no_total(traced, version):
    copies, peak = {"system": (4, 2000 + MIB), "7.2": (8, 2000)}.get(version, (6, 2000))
    report = traced("hip_capture", version).report()
    assert (report["copies"]["count"], report["copies"]["bytes"]) == (copies, copies * 1000)
    assert by_device(report, "peak_allocated")[0] == (peak,)
    assert blind_spots(traced("hip_capture", version)) == set() and report["incomplete"] == []


def test_hsa_mappings(traced):
    assert_exact(traced("hsa_mappings"))
    report = traced("hsa_mappings").report()
    assert by_device(report, "peak_allocated", "end_allocated") == {0: (8192 + 4 * MIB + 300, 8192)}
    assert (report["pinned"]["peak_allocated"], report["pinned"]["end_allocated"]) == (8192, 0)
    assert (report["copies"]["count"], report["copies"]["bytes"]) == (5, 4384)


def test_hip_7_on_the_stub(traced):
    assert_exact(traced("hip_7"))
    report = traced("hip_7").report()
    assert by_device(report, "peak_allocated", "end_allocated") == {0: (40824, 40000), 1: (700 + 8192, 700 + 8192)}
    assert report["copies"]["bytes"] == 300 + 24 + 192 + 2 * 32 + 9 * 10


def test_hip_7_times_copies_while_an_error_is_unread(tmp_path):
    timed = trace([program("hip_7")], tmp_path, gpus=2, env={"GPUMEMTRACE_DEVICE_TIMES": "on"})
    durations = [event["device_duration"] for event in timed.events if event["api"] == "hipMemcpyAsync"]
    assert durations == [pytest.approx(0.001), None]


@since_hip_6
def test_an_unread_error_stays_as_it_is_and_turns_nothing_off(tmp_path, version):
    command = hip_command("hip_errors", version)
    timed = trace(command, tmp_path, env={"GPUMEMTRACE_DEVICE_TIMES": "on"})
    assert timed.stdout == untraced(command, env=mock_preloaded()).stdout
    events = [event for event in timed.events if not event["status"]]
    imports = {event["api"]: event["size"] for event in events if event["event"] == "allocate" and event["imported"]}
    assert imports == {"hipIpcOpenMemHandle": MIB, "hipHostRegister": 4096}
    # Up to HIP 6, the event that would start the clock would also clear the error.
    assert [bool(event["device_duration"]) for event in events if event["event"] == "copy"] == [version == "7.2"] * 3


def test_only_an_unknown_function_is_noted_when_looked_up(traced):
    result = tool("report", traced("hip_7").folder)
    assert set(re.findall(r"looked up (\w+)", result.stdout + result.stderr)) == {"hipMemcpyOfTheFuture"}


def called(traced):
    """The rows that a program got through. Those that may leave no record are known from the loader."""
    recorded = {event["hooked"] for event in traced.events if not event["status"]}
    log = "".join(path.read_text() for path in traced.folder.parents[1].glob("bindings.*"))
    bound = re.findall(r"binding file \S*/h\w+ \[0\] to .*libgpumemtrace.*symbol `(h\w+)'", log)
    quiet = {name for name in bound if hooks("rocm")[name].kind in ("MANAGES", "CHARGES", "LOOKS_UP")}
    exports = names_seen(traced) & {"hipIpcGetMemHandle", "hsa_amd_ipc_memory_create"}  # A dump has only imports.
    return recorded | quiet | exports | blind_spots(traced)


def test_every_row_is_called(traced):
    runs = [traced(name, "6.3") for name in HIP_PROGRAMS] + list(map(traced, HSA_PROGRAMS))
    on_a_runtime = set().union(*map(called, runs))
    assert set(hooks("rocm")) - on_a_runtime - called(traced("hip_7")) == set()
    unverified = {name for name, hook in hooks("rocm").items() if "UNVERIFIED" in hook.traits}
    hip = {name for name in hooks("rocm") if name.startswith("hip")}
    assert hip & unverified == hip - on_a_runtime - {"hipGetProcAddress"}  # That one is a door in test_rocm.py.


@on_every_hip
@pytest.mark.parametrize("name", ["libamdhip64", "libhsa-runtime64"])
def test_every_exported_memory_function_is_wrapped_or_left_out(name, version):
    assert unaccounted("rocm", real_library(name, version), MEMORY_FUNCTION) == []


def test_the_tables_name_real_functions():
    def exported(version):
        return set().union(*(exported_functions(real_library(n, version)) for n in ("libamdhip64", "libhsa-runtime64")))

    assert all("UNVERIFIED" in hooks("rocm")[name].traits for name in hooks("rocm").keys() - exported("6.3"))
    newer = {name for _, name, _ in expand(SOURCE / "hooks/rocm/left_out.h", "ROCM_7_LEFT_OUT")}
    checked = left_out("rocm").keys() - (set() if UNPACKED else newer)
    assert checked <= set().union(*map(exported, SINCE_6)) - hooks("rocm").keys()
    assert all(left_out("rocm").values())
