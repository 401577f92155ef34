"""Regions, marks and labels. Each program holds blocks whose sizes are powers of two, so a sum names them."""

import re

import pytest
from harness import LIBRARY, MIB, MOCK, SOURCE, executable, program, raw_records, run, tool, trace, untraced

VARIABLES = ["NVTX_INJECTION64_PATH", "KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"]


def by_region(holder):
    return {tuple(share["path"]): share["bytes"] for share in holder["regions"]}


def by_label(holder):
    return {share["label"]: share["bytes"] for share in holder["labels"]}


def at_end(traced, *arguments):
    (device,) = traced.report("--at", "end", *arguments)["devices"]
    return device


def marks(traced):
    return [event["label"] for event in traced.all_events if event["event"] == "mark"]


def header(tmp_path, *arguments, **options):
    return trace([program("regions_header"), *arguments], tmp_path, **options)


def nvtx():
    return program("regions_nvtx", "the NVTX headers")


def kokkos():
    return program("regions_kokkos", "libtrilinos-kokkos-dev")


def test_nvtx_ranges_of_every_form(tmp_path, how):
    traced = trace([nvtx()], tmp_path, how=how)
    assert by_region(at_end(traced)) == {
        ("narrow",): 1,
        ("narrow", "wide é世😀"): 2,
        ("scoped", "in a domain"): 4,
        ("registered", "registered wide"): 8,
        ("registered wide",): 16,
        ("early", "late"): 32,
        ("late",): 128,
        (): 64 + 256,
    }
    assert marks(traced) == ["wide mark", "registered wide"]
    assert traced.stdout == untraced([nvtx()]).stdout
    assert traced.report()["health"]["warnings"] == []
    assert "scoped;in a domain" in tool("export", "regions", traced.folder, "--top", 20, "--depth", 2).stdout


def test_regions_alone_make_no_file(tmp_path):
    script = "import ctypes, sys; c = ctypes.CDLL(sys.argv[1]); c.roctxRangePushA(b'a'); c.roctxMarkA(b'b')"
    traced = trace(["/usr/bin/python3", "-c", script, program("stub_roctx/libroctx64.so")], tmp_path, how="preload")
    assert "stub mark b" in traced.stdout and not traced.folder.exists()


def test_nvtx_ranges_that_begin_or_end_with_a_payload(tmp_path):
    events = trace([program("regions_nvtx_payload", "the NVTX headers of CUDA 13")], tmp_path).events
    assert [event["region"] for event in events] == [
        ["named"], ["named", "library"], ["named"], [], ["named", "library"], ["library"], []
    ]


def test_it_yields_to_the_users_nvtx_tool(tmp_path):
    traced = trace([nvtx()], tmp_path, env={"NVTX_INJECTION64_PATH": tmp_path / "profiler.so"})
    assert at_end(traced)["regions"] == []
    (warning,) = traced.report()["health"]["warnings"]
    assert "NVTX_INJECTION64_PATH names another tool" in warning


def test_an_inherited_setting_is_no_other_tool(tmp_path):
    traced = trace(["sh", "-c", '"$0"; true', nvtx()], tmp_path)
    assert by_region(at_end(traced))[("narrow",)] == 1
    assert traced.report()["health"]["warnings"] == []


@pytest.mark.parametrize(
    "assignments, expected",
    [
        ([], [LIBRARY, LIBRARY, None]),
        (["KOKKOS_TOOLS_LIBS=theirs.so"], [LIBRARY, "theirs.so", None]),
        (["KOKKOS_PROFILE_LIBRARY=theirs.so"], [LIBRARY, None, "theirs.so"]),
        (["NVTX_INJECTION64_PATH=theirs.so"], ["theirs.so", LIBRARY, None]),
    ],
)
def test_a_tool_set_further_down_is_left_alone(tmp_path, assignments, expected):
    printed = trace(["env", *assignments, "env"], tmp_path, how="preload", mock=False).stdout
    variables = dict(line.split("=", 1) for line in printed.splitlines() if "=" in line)
    assert [variables.get(name) for name in VARIABLES] == [value and str(value) for value in expected]


def test_the_setting_turns_it_all_off(tmp_path):
    off = {"GPUMEMTRACE_REGIONS": "off"}
    assert not re.search("|".join(VARIABLES), trace(["env"], tmp_path, env=off).stdout)
    device = at_end(header(tmp_path, "named", "x", env=off))
    assert (device["end_allocated"], device["regions"], device["labels"]) == (1024, [], [])


@pytest.mark.parametrize("library", ["roctx64", "rocprofiler-sdk-roctx"])
@pytest.mark.parametrize("door", ["linked", "dlsym"])
def test_roctx_on_a_stub(tmp_path, library, door):
    command = [program(f"regions_linked_{library}")]
    if door == "dlsym":
        command = [program("regions_roctx"), program(f"stub_roctx/lib{library}.so")]
    traced = trace(command, tmp_path)
    assert by_region(at_end(traced)) == {("outer",): 1, ("outer", "range"): 2, ("range",): 4, (): 8}
    assert marks(traced) == ["here"]
    assert "stub stop 123456789a" in traced.stdout
    assert traced.stdout == untraced(command).stdout


def test_kokkos_host_views(tmp_path, how):
    traced = trace([kokkos()], tmp_path, how=how, env={"GPUMEMTRACE_HOST": "on"})
    report = traced.report()
    labels, regions = by_label(report["no_device"]), by_region(report["no_device"])
    assert (labels["mesh"], labels["residual"]) == (8 * MIB, 4 * MIB)
    assert regions[("setup",)] >= 8 * MIB and regions[("setup", "solve")] >= 4 * MIB
    assert report["host"]["end_allocated"] == 0
    assert tool("report", traced.folder).stdout == tool("report", traced.folder, "--memory", "host").stdout
    views = [event for event in traced.events if event["event"] == "allocate" and event["size"] >= MIB]
    header_size = 128
    assert [hex(int(view["address"], 16) + header_size) for view in views] == traced.stdout.split()[-2:]
    freed = [event["label"] for event in traced.events if event["event"] == "free" and event["size"] >= MIB]
    assert sorted(freed) == ["mesh", "residual"]
    assert all(any(frame["function"] == "main" for frame in view["stack"]) for view in views)


def test_kokkos_labels_a_device_allocation(tmp_path):
    traced = trace([kokkos(), "device"], tmp_path)
    device = at_end(traced)
    assert (by_label(device), by_region(device)) == ({"on device": 4096}, {("setup", "solve"): 4096})
    assert traced.report()["host"]["allocations"] == 0
    assert marks(traced) == ["announced"]


@pytest.mark.parametrize("compiler, language", [("gcc", "c"), ("clang", "c"), ("g++", "c++"), ("clang++", "c++")])
@pytest.mark.parametrize("form", ["-fPIE -pie", "-fno-PIE -no-pie", "-fPIC -shared"])
def test_the_header_needs_no_linking(tmp_path, compiler, language, form):
    built, programs = tmp_path / "built", SOURCE / "tests/programs"
    flags = [*form.split(), "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-pthread"]
    flags += [f"-I{SOURCE}/include", f"-I{programs}/stacks", "-x", language, programs / "regions/header.c"]
    run([executable(compiler), *flags, "-o", built, f"-L{MOCK}", "-l:libcuda.so.1"])
    command = [built, "named", "phase"]
    if "-shared" in form:
        script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).run(b'named', b'phase')"
        command = ["/usr/bin/python3", "-c", script, built]
    untraced(command)
    device = at_end(trace(command, tmp_path))
    assert (by_region(device), by_label(device)) == ({("phase",): 1000, (): 24}, {"phase": 1000, None: 24})


def test_a_custom_pool(tmp_path):
    traced = header(tmp_path, "pool")
    device = at_end(traced)
    assert (device["end_allocated"], device["end_reserved"]) == (2100, MIB)
    assert by_label(device) == {"first": 100, "second": 2000}
    assert by_region(device) == {("carve",): 2100}
    assert "annotate.h" not in tool("report", traced.folder).stdout


def test_dump_shows_regions_labels_and_marks(tmp_path):
    traced = header(tmp_path, "named", "phase")
    events = [event for event in traced.all_events if event["event"] != "context"]
    assert [(event["event"], event["size"], event["label"], event["region"]) for event in events] == [
        ("allocate", 1000, None, ["phase"]),
        ("label", None, "phase", ["phase"]),
        ("mark", None, "phase", ["phase"]),
        ("allocate", 24, None, []),
    ]
    pointer = hex(int(events[0]["address"], 16) + 999)
    assert [event["address"] for event in events[1:3]] == [pointer, None]
    text = tool("dump", traced.folder).stdout
    assert re.search(r"allocate 1000 B .*, in phase\n", text) and not re.search("allocate 24 B .*phase", text)
    assert f' label {pointer} "phase", in phase\n' in text and ' mark "phase", in phase\n' in text
    assert " label " not in tool("dump", traced.folder, "--memory", "pinned").stdout


def test_threads_have_their_own_regions_and_a_fork_inherits_them(tmp_path):
    expected = {("parent",): 1 + 8, ("never popped",): 2, ("parent", "child"): 4}
    assert by_region(at_end(header(tmp_path, "family"))) == expected


def test_empty_regions_stay_out_of_the_trace(tmp_path):
    traced = header(tmp_path, "empty")
    assert by_region(at_end(traced)) == {(): 1, ("step 199999",): 2}
    assert len(raw_records(traced.folder, "push")) == len(raw_records(traced.folder, "pop")) == 1


def test_regions_nested_too_deep_stay_paired(tmp_path):
    traced = header(tmp_path, "deep")
    assert by_region(at_end(traced)) == {("level",) * 128: 1, ("level",): 2}
    assert "too many regions" in traced.report()["health"]["warnings"][0]


@pytest.mark.parametrize(
    "name, kept",
    [
        (b'\x1b[2J\n"%s%n\\\xe2\x80\xae', '\x1b[2J\n"%s%n\\\u202e'),
        (b"a\xffb", "a\ufffdb"),
        ("é".encode() * 5000, "é" * 127),
        (b"", ""),
    ],
    ids=["controls", "invalid", "long", "empty"],
)
def test_names_stay_text(tmp_path, name, kept):
    traced = header(tmp_path, "named", name)
    device = at_end(traced)
    assert (by_region(device)[(kept,)], by_label(device)[kept]) == (1000, 1000)
    report = tool("report", traced.folder).stdout
    assert re.search(r"By region:\n +1,?000 B +1 block .*\n +24 B +1 block +\(no region\)\nBy label:\n", report)
    for text in report, tool("export", "regions", traced.folder).stdout, tool("dump", traced.folder).stdout:
        assert text.replace("\n", "").isprintable()
