"""Every CUDA function in the hook table is called by a test program, and each is accounted for by its rules."""

import pytest
from expectations import assert_exact
from harness import MIB, SOURCE, by_device, dependency, preload_environment, program, run, tool, trace, untraced
from hook_table import exported_functions, hooks, left_out, names_seen, unaccounted
from nvidia import STREAMS, both_streams, read_books, real_driver_folder

LIFETIMES = ["pools", "virtual_memory", "contexts", "imports", "registration", "capture"]
DRIVER_MEMORY_FUNCTIONS = (
    r"^cu(Mem|Array|MipmappedArray|Multicast|Ipc.*Mem|\w*ExternalMemory|\w*Ctx(Create|Destroy|Attach|Detach)"
    r"|DevicePrimaryCtx|Device\w*MemPool|DeviceGraphMem|GraphAdd(Mem|Node)|GraphLaunch|StreamAttachMem"
    r"|G\w*(Map|Unmap)(Resources|BufferObject))"
)


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    """Trace cuda_NAME with ARGUMENTS on two GPUs, once for all the tests here."""
    known = {}

    def get(name, *arguments):
        if (name, arguments) not in known:
            command = [program(f"cuda_{name}", "the CUDA 13 toolkit"), *arguments]
            known[name, arguments] = trace(command, tmp_path_factory.mktemp(name), gpus=2)
        return known[name, arguments]

    return get


@both_streams
@pytest.mark.parametrize("command", ["shapes", "runtime_shapes", *(f"lifetimes {case}" for case in LIFETIMES)])
def test_each_call_gives_the_events_that_the_program_expects(traced, command, stream):
    name, *arguments = command.split()
    assert_exact(traced(name + stream, *arguments))


def test_every_row_of_the_table_is_called(traced):
    commands = [("door_linked",), ("kernel_shared",), ("shapes",), ("runtime_shapes",), ("refusals", "unseen")]
    commands += [("lifetimes", case) for case in LIFETIMES]
    seen = set().union(*(names_seen(traced(name + stream, *rest)) for name, *rest in commands for stream in STREAMS))
    unrecorded = ("LOOKS_UP", "WATCHES", "CHARGES")  # See the next test, test_balance.py and test_overheads.py.
    # The events of a graph bear the names of the calls that made its nodes.
    graphs = "".join((SOURCE / "tests/programs/graphs" / name).read_text() for name in ("calls.c", "driver.h"))
    seen |= {name for name in hooks("cuda") if "Graph" in name and name.split("_")[0] in graphs}
    assert [name for name, hook in hooks("cuda").items() if hook.kind not in unrecorded and name not in seen] == []


def test_every_lookup_function_hands_out_a_wrapper(tmp_path):
    """The mock's runtime asks its driver's lookup, which would hide a broken row. These stubs ask no one."""
    lookups = [name for name, hook in hooks("cuda").items() if hook.kind == "LOOKS_UP"]
    driver = "int cuMemAlloc_v2(long *address) { *address = 4096; return 0; } void *allocator = cuMemAlloc_v2;"
    runtime = "extern void *allocator;"
    for name in lookups:
        definition = f"int {name}(char *name, void **result) {{ *result = allocator; return 0; }}"
        if name.startswith("cuda"):
            runtime += definition
        else:
            driver += definition
    build = ["cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-xc", "-", "-xnone", "-o"]
    run([*build, tmp_path / "libcuda.so.1"], input=driver)
    run([*build, tmp_path / "libcudart.so.13", tmp_path / "libcuda.so.1"], input=runtime)
    script = """if True:
        import sys
        from ctypes import CDLL, CFUNCTYPE, byref, c_int, c_size_t, c_void_p
        for size, name in enumerate(sys.argv[2:], 1):
            allocate = CFUNCTYPE(c_int, c_void_p, c_size_t)()
            CDLL(sys.argv[1])[name](b"cuMemAlloc", byref(allocate), 0, None, None)
            allocate(byref(c_void_p()), size)
    """
    result = trace(["/usr/bin/python3", "-c", script, tmp_path / "libcudart.so.13", *lookups], tmp_path, mock=False)
    assert [lookups[event["size"] - 1] for event in result.events] == lookups


def test_every_memory_function_of_the_real_driver_is_wrapped_or_left_out():
    driver = real_driver_folder() / "libcuda.so.1"
    assert unaccounted("cuda", driver, DRIVER_MEMORY_FUNCTIONS) == []
    assert not hooks("cuda").keys() & left_out("cuda").keys()
    listed = {name for name in (*hooks("cuda"), *left_out("cuda")) if not name.startswith("cuda")}
    assert listed - exported_functions(driver) == set()


def test_every_allocation_free_and_copy_of_the_real_runtime_is_wrapped_or_left_out():
    runtime = dependency("cuda-python") / "lib/libcudart.so.13"
    assert unaccounted("cuda", runtime, r"^cuda(Malloc|Free|Memcpy|Host(Alloc|Register|Unregister))") == []


def test_what_a_pool_gave_back_makes_no_false_peak(traced):
    report = traced("lifetimes", "pools").report()
    assert by_device(report, "peak_allocated", "peak_reserved", "end_reserved") == {
        0: (60 * MIB, 64 * MIB, 0),
        1: (MIB, 32 * MIB, 0),
    }
    assert report["pinned"]["peak_allocated"] == MIB


def test_virtual_memory_lasts_until_its_last_reference_and_mapping(traced):
    report = traced("lifetimes", "virtual_memory").report()
    assert by_device(report, "allocations", "peak_reserved", "end_reserved")[1] == (2, 6 * MIB, 4 * MIB)
    assert report["health"]["events"] == 6, "mappings are not counted as events"


def test_contexts_take_their_memory_with_them(traced):
    report = traced("lifetimes", "contexts").report()
    assert by_device(report, "peak_allocated", "end_allocated") == {0: (2 * MIB, 0), 1: (MIB, 0)}
    assert by_device(traced("runtime_shapes").report(), "end_allocated") == {0: (0,)}


def test_imports_are_in_no_total(traced):
    report = traced("lifetimes", "imports").report()
    assert by_device(report, "allocations", "peak_allocated") == {0: (2, 12288 + 4096), 1: (1, 2 * MIB)}


def test_captured_calls_are_in_no_total(traced):
    captured = traced("lifetimes", "capture")
    report = captured.report()
    assert by_device(report, "allocations", "peak_allocated") == {0: (1, 100)}
    assert (report["copies"]["count"], report["copies"]["bytes"]) == (1, 10)
    assert report["incomplete"] == []


def test_report_names_the_blind_spots_that_a_run_hit_and_no_others(traced):
    warnings = " ".join(traced("refusals", "unseen").report()["health"]["warnings"])
    assert "called cuMemPrefetchAsync_v2," in warnings and "Graph" not in warnings
    assert traced("shapes").report()["health"]["warnings"] == []


@both_streams
@pytest.mark.parametrize("case", ["uninitialized", "invalid"])
def test_bad_arguments_get_the_drivers_own_answer_and_change_no_total(traced, case, stream):
    refused = traced("refusals" + stream, case)
    assert refused.stdout == untraced([program("cuda_refusals" + stream), case], gpus=2).stdout
    assert refused.events and all(event["status"] for event in refused.events)
    assert all(device["allocations"] == 0 for device in refused.report()["devices"])


def test_bad_arguments_on_the_real_driver(tmp_path):
    real = {"LD_LIBRARY_PATH": real_driver_folder()}
    command = [program("cuda_refusals", "the CUDA 13 toolkit"), "early"]
    assert run(command, env=preload_environment(tmp_path, real)).stdout == run(command, env=real).stdout


def test_a_loaded_library_without_events_is_loud_only_if_no_process_had_any(tmp_path):
    refusals = program("cuda_refusals", "the CUDA 13 toolkit")
    idle = trace([refusals, "idle"], tmp_path, how="preload")
    assert "NOTHING RECORDED" in tool("report", idle.folder).stdout
    assert idle.report()["health"]["warnings"] == ["libcuda.so.1 was loaded, but no event arrived"]

    mixed = trace(["sh", "-c", '"$0" idle && "$1"', refusals, program("cuda_shapes")], tmp_path, how="preload")
    result = tool("report", mixed.folder)
    assert "NOTHING RECORDED" not in result.stdout and "a process loaded libcuda.so.1" in result.stderr
    assert mixed.report()["health"]["warnings"] == []


def test_lookup_of_a_memory_function_from_the_future_is_named(tmp_path):
    source = "int cuMemAllocNovel(void) { return 0; } int cuMemGetInfo_v2(void) { return 0; }"
    run(["cc", "-shared", "-fPIC", "-xc", "-o", tmp_path / "libcuda.so.1", "-"], input=source)
    script = "import ctypes; driver = ctypes.CDLL('libcuda.so.1'); driver.cuMemAllocNovel; driver.cuMemGetInfo_v2"
    result = trace(["/usr/bin/python3", "-c", script], tmp_path, mock=False, env={"LD_LIBRARY_PATH": tmp_path})
    notes = tool("report", result.folder).stderr
    assert "looked up cuMemAllocNovel" in notes and "cuMemGetInfo" not in notes


@pytest.mark.parametrize("mode", ["serial", "parallel"])
@pytest.mark.parametrize("seed", range(6))
def test_random_threads_agree_with_the_mocks_own_books(seed, mode, tmp_path):
    path = tmp_path / "books"
    command = [program("cuda_random", "the CUDA 13 toolkit"), seed, mode]
    result = trace(command, tmp_path, gpus=2, env={"GPUMEMTRACE_MOCK_BOOKS": path})
    books = read_books(path)
    spare = [int(line.split()[1]) for line in result.stdout.splitlines() if line.startswith("spare")]
    assert len(books) == 6
    for memory in ("device", "managed", "pinned"):
        report = result.report("--memory", memory)
        assert report["health"]["warnings"] == [] and len(report["devices"]) == 2
        for device in report["devices"]:
            row = books[device["index"], memory]
            assert (device["allocations"], device["end_allocated"]) == (row["allocations"], row["live"])
            assert device["end_reserved"] == row["live"] + (spare[device["index"]] if memory == "device" else 0)
            # The books see an allocation sooner and a free later, so racing threads can raise their peak.
            assert device["peak_allocated"] <= row["peak"]
            assert mode == "parallel" or device["peak_allocated"] == row["peak"]
