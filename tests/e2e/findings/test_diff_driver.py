"""diff on what the driver takes for itself."""

import json

import pytest
from harness import KIB, MEASURED_COSTS, MIB, as_json, columns, program, refusal, tool, trace
from trace_writer import CODE, ESTIMATED, LOCAL_MEMORY, SCHEMA, OnOneGpu, finish

AFTER_CONTEXT = 2
OF_0_1_0 = {record: fields for record, fields in SCHEMA.items() if record != "overhead"}


def write(folder, context=500 * MIB, code=0, local=0, **keys):
    """The same block in every run, which is freed before a kernel takes its local memory. No context is no reading."""
    process = OnOneGpu(**keys)
    process.call("context", owner=7)
    if context:
        process.record("usage", reason=AFTER_CONTEXT, device=process.gpu, used=context, time=process.now)
    if code:
        process.call("overhead", kind=CODE, size=code, owner=7, flags=ESTIMATED)
    process.allocate(1 << 32, 64 * MIB)
    process.free(1 << 32)
    process.now += 2 * 10**9
    if local:
        process.call("overhead", kind=LOCAL_MEMORY, size=local, owner=7, name=process.name("_Z5solvev"))
    return finish(folder, process)


def save(folder, *options):
    path = folder.with_suffix(".json")
    path.write_text(tool("report", folder, "--json", *options).stdout)
    return path


def pack(folder):
    tool("pack", folder, "-o", folder.with_suffix(".pack"))
    return folder.with_suffix(".pack")


def test_a_late_kernel_shows_though_no_site_differs(tmp_path):
    old, new = write(tmp_path / "old", code=100 * MIB), write(tmp_path / "new", code=40 * MIB, local=2048 * MIB)
    for runs in (old, new), (save(old, "--at", "end", "--top", 0), new), (pack(old), save(new)):
        assert tool("diff", *runs).stdout.splitlines() == [
            "The driver's own memory on GPU 0: 600 MiB -> 2.53 GiB (+1.94 GiB, +331.3%)",
            "   +2.00 GiB        new -> 2.00 GiB   kernels' local memory, for solve",
            "   -60.0 MiB    100 MiB -> 40.0 MiB   loaded code (estimated)",
        ]
        (device,) = as_json("diff", *runs)["devices"]
        assert (device["peak"]["sites"], device["driver"]["old_bytes"]) == ([], 600 * MIB)
        assert columns(device["driver"]["kinds"], "kind", "old_bytes", "bytes", "estimated", "kernel") == [
            ("local_memory", 0, 2048 * MIB, False, "solve"),
            ("code", 100 * MIB, 40 * MIB, True, None),
        ]
    tool("check", new, "--baseline", old, "--max-growth", 0)


def test_between_two_moments(tmp_path):
    run = write(tmp_path / "run", local=256 * MIB)
    assert tool("diff", run, "--from", 1, "--to", "end").stdout.splitlines() == [
        "The driver's own memory on GPU 0 from 1 to end: 500 MiB -> 756 MiB (+256 MiB, +51.2%)",
        "    +256 MiB        new -> 256 MiB    kernels' local memory, for solve",
    ]


def test_an_estimate_that_moves_by_a_page_is_no_change(tmp_path):
    old, new = write(tmp_path / "old", code=10 * MIB), write(tmp_path / "new", context=502 * MIB, code=12 * MIB)
    assert tool("diff", old, new).stdout == "" and as_json("diff", old, new)["devices"] == []


def test_a_side_that_does_not_know_is_not_taken_for_zero(tmp_path):
    new = write(tmp_path / "new", code=100 * MIB, local=256 * MIB)
    unread, released = write(tmp_path / "unread", context=0), write(tmp_path / "released", schema=OF_0_1_0)
    for old in unread, released, save(released), pack(released):
        assert tool("diff", old, new).stdout == tool("diff", new, old).stdout == ""
    assert tool("diff", write(tmp_path / "old"), new, "--where", "api=cuMemAlloc*").stdout == ""


@pytest.mark.parametrize("driver", [[], {"code": 3}, {"code": {"bytes": -1}}])
def test_a_damaged_baseline_is_refused(tmp_path, driver):
    run = write(tmp_path / "run")
    saved = save(run)
    report = json.loads(saved.read_text())
    report["baseline"]["devices"][0]["driver"] = driver
    saved.write_text(json.dumps(report))
    assert "baseline.devices[].driver" in refusal("diff", saved, run)


def test_a_program_that_gains_contexts_or_a_kernel(tmp_path):
    env = {**MEASURED_COSTS, "GPUMEMTRACE_MOCK_COSTS": "module=3MiB,kernel=96KiB"}
    old, new = (
        trace([program("cuda_filling", "the CUDA 13 toolkit"), case], tmp_path, card="h100", env=env).folder
        for case in ("sessions", "late_kernel")
    )
    context = 552402944  # The mock H100's.
    (device,) = as_json("diff", old, new)["devices"]
    assert columns(device["driver"]["kinds"], "kind", "old_bytes", "bytes")[:2] == [
        ("contexts", 12 * context, context),
        ("local_memory", 0, 8 * 264 * MIB),
    ]
    assert device["driver"]["bytes"] == context + 8 * 264 * MIB + 3 * MIB + 96 * KIB
