"""What HIP and ROCr take for themselves is in the balance, under the call that caused it, and can be the OOM."""

import pytest
from harness import GIB, MIB, SOURCE, program, report_of, tool, trace
from rocm import compiled_tables, hip_command, on_every_hip, since_hip_6

TABLE = 40 * MIB  # The variable of tables.hip.
# The buffer for kernels' arguments that each stream has, as HIP's source sets it.
ARGUMENTS = {"6.3": MIB, "6.4": MIB, "7.2": 4 * MIB}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return {"CODE": compiled_tables(tmp_path_factory.mktemp("code"))}


def own(folder, version, case, name="hip_own", **options):
    return trace([*hip_command(name, version), case], folder, memory=GIB, **options)


def line_of(text, file="hip_own.c"):
    lines = (SOURCE / "tests/programs/rocm/mock" / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def users_line(stack):
    return next(frame["line"] for frame in stack if frame["file"] and "tests/programs" in frame["file"])


def taken(items, kind, api=None):
    return sum(item["bytes"] for item in items if item["kind"] == kind and api in (None, item["api"]))


def explained(traced, version):
    """The GPU at the OOM, once it is known that its balance leaves nothing of HIP's own figure unexplained."""
    (device,) = traced.report()["devices"]
    assert device["at"]["unexplained"] == 0
    if version != "system":  # HIP 5.2 does not ask the GPU.
        assert device["at"]["used"] == int(traced.stdout)
    return device


@since_hip_6
def test_streams_take_the_gpus_memory_on_a_card_with_a_large_bar(tmp_path, version):
    items = explained(own(tmp_path, version, "streams", card="mi300x"), version)["balance"]["driver"]
    streams = next(item for item in items if item["kind"] == "streams")
    assert (streams["api"], streams["count"], streams["bytes"]) == ("hipStreamCreate", 12, 12 * ARGUMENTS[version])
    assert users_line(streams["stack"]) == line_of("CHECK(hipStreamCreate(&stream));")
    assert taken(items, "streams") == streams["bytes"] and not streams["estimated"]


@on_every_hip
def test_streams_pin_the_hosts_memory_on_any_other(tmp_path, version):
    traced = own(tmp_path, version, "streams")
    assert taken(explained(traced, version)["balance"]["driver"], "streams") == 0
    pinned = traced.report()["pinned"]
    each = {"system": MIB // 2, "6.3": MIB, "6.4": 5 * MIB, "7.2": 8 * MIB}[version]
    assert (pinned["peak_allocated"], taken(pinned["driver"], "streams", "hipStreamCreate")) == (0, 12 * each)
    text = tool("report", traced.folder).stdout
    assert ("by 12 calls of hipStreamCreate" in text) == (12 * each > 50 * MIB)


@on_every_hip
@pytest.mark.parametrize("case, asked", [("odd_sizes", 100 * (MIB + 4096)), ("scattered", 100 * MIB // 16)])
def test_each_slab_that_a_block_touches_is_rounding(tmp_path, version, case, asked):
    rounding = taken(explained(own(tmp_path, version, case), version)["balance"]["driver"], "rounding")
    # HIP 5.2 has a block of its own in the first.
    assert rounding == pytest.approx(100 * 2 * MIB - asked, abs=MIB if version == "system" else 0)


@on_every_hip
def test_the_blocks_beneath_pools_and_arrays_are_rounded_too(tmp_path, version):
    traced = own(tmp_path, version, "pools_and_arrays")
    balance = explained(traced, version)["balance"]
    assert taken(balance["driver"], "rounding") >= 29 * (4 * MIB - 1024 * 2100) - 2 * MIB
    pooled = [item for item in balance["driver"] if (item["kind"], item["api"]) == ("rounding", "hipMallocAsync")]
    assert len(pooled) == (0 if version == "7.2" else 1)  # Its pool packs them into one reservation of whole pages.
    for item in pooled:
        assert users_line(item["stack"]) == line_of("hipMallocAsync(&block, MIB + 4096") and item["count"] in (29, 30)
        assert item["bytes"] == pytest.approx(item["count"] * (MIB - 4096), rel=0.05)
    tool("pack", traced.folder, "-o", tmp_path / "packed")
    packed = report_of(tmp_path / "packed")
    assert packed["devices"][0]["balance"] == balance and packed["pinned"] == traced.report()["pinned"]


@on_every_hip
def test_code_counts_from_the_call_that_loads_it_until_it_is_unloaded(tmp_path, code, version):
    items = explained(own(tmp_path, version, "loads", "hip_code", env=code), version)["balance"]["driver"]
    loads = {item["api"]: item for item in items if item["kind"] == "code" and item["bytes"] > MIB}
    assert loads.keys() == {"hipLaunchKernel", "hipModuleLoad", "hipModuleLoadData"}
    for api, item in loads.items():
        assert TABLE < item["bytes"] < TABLE + MIB and users_line(item["stack"]) == line_of(f"({api}(", "hip_code.c")


def test_so_does_the_code_that_a_program_loads_through_hsa(tmp_path, code):
    events = trace([program("hsa_code", "the HSA headers")], tmp_path, env=code).all_events
    assert [(event["api"], round(event["size"] / TABLE, 2)) for event in events] == [
        ("hsa_executable_load_agent_code_object", 1),
        ("hsa_executable_load_code_object", 1),
        ("hsa_executable_destroy", -1),
    ]


@since_hip_6
@pytest.mark.parametrize("case, size", [("graph_keeps", 600 * MIB), ("graph_frees_on_launch", 100 * MIB)])
def test_a_graphs_block_is_what_fills_the_gpu(tmp_path, version, case, size):
    device = explained(own(tmp_path, version, case), version)
    (site,) = device["sites"]
    assert (device["peak_allocated"], device["peak_reserved"], site["bytes"]) == (size, size, size)
    assert users_line(site["stack"]) == line_of("hipMallocAsync(&block, size")


@since_hip_6
def test_what_a_trim_does_not_give_back_is_the_runtimes(tmp_path, version):
    balance = explained(own(tmp_path, version, "graph_is_trimmed"), version)["balance"]
    assert taken(balance["driver"], "cache") == (100 * MIB if version == "7.2" else 0)


@since_hip_6
def test_remedies_name_hips_own_functions(tmp_path, version):
    texts = [tool("report", own(tmp_path, version, case).folder, "--details").stdout
             for case in ("pool_refilled", "pool_idle")]
    assert "hipMemPoolAttrReleaseThreshold" in texts[0] and "hipMemPoolTrimTo" in texts[1]
    assert "cuda" not in "".join(texts)


def assert_oom(traced, api, size):
    report = traced.report()
    (failure,) = report["failures"]
    assert report["findings"][0]["kind"] == "oom"
    assert (failure["api"], failure["size"]) == (api, pytest.approx(size, rel=0.001))


# HIP says that the graph's launch went well, and some releases crash on the others.
@on_every_hip
@pytest.mark.parametrize(
    "case, api", [("module_too_large", "hipModuleLoadData"), ("kernel_too_large", "hipLaunchKernel")]
)
def test_code_that_does_not_fit_is_an_oom(tmp_path, code, version, case, api):
    assert_oom(own(tmp_path, version, case, "hip_code", env=code, status=None), api, TABLE)


@since_hip_6
@pytest.mark.plain_library("HIP crashes when a stream does not fit, and ASan takes the signal for an error")
def test_so_is_a_stream_or_a_graph(tmp_path, version):
    streams = own(tmp_path, version, "stream_too_many", card="mi300x", status=None)
    assert_oom(streams, "hipStreamCreate", ARGUMENTS[version])
    assert_oom(own(tmp_path, version, "graph_too_large"), "hipGraphLaunch", 100 * MIB)
