"""The mock CUDA driver itself, and the demo that runs on it."""

import uuid

import pytest
from harness import GIB, MIB, functions, program, trace, untraced
from nvidia import read_books


def devices(**options):
    """(uuid, pci, capacity, name) of each device that a program sees."""
    return [tuple(line.split("\t")) for line in untraced([program("cuda_mock_machine")], **options).stdout.splitlines()]


@pytest.mark.parametrize(
    "case", ["pools", "virtual_memory", "teardown", "boxes", "capture", "ruined_capture", "pool_beside_a_capture"]
)
def test_documented_rules_hold_with_and_without_the_tracer(case, tmp_path):
    command = [program("cuda_semantics"), case]
    assert trace(command, tmp_path, how="preload").stdout == untraced(command).stdout


def test_runtime_pools_registration_and_rows():
    untraced([program("cuda_runtime_semantics")])


def test_devices_have_their_own_identity_and_the_capacity_asked_for():
    uuids, addresses, capacities, names = zip(*devices(gpus=8, memory=80 * GIB))
    assert len(set(uuids)) == len(set(addresses)) == 8
    assert set(capacities) == {str(80 * GIB)}
    assert all(name.startswith("gpumemtrace mock") for name in names)


def test_mask_chooses_and_orders_devices():
    machine = devices(gpus=4)
    masks = {"2,0": [2, 0], "1,7,2": [1], "3,": [3], f"GPU-{uuid.UUID(machine[2][0])},1": [2, 1]}
    for mask, places in masks.items():
        assert devices(gpus=4, env={"CUDA_VISIBLE_DEVICES": mask}) == [machine[place] for place in places]


@pytest.mark.parametrize(
    "env", [{"CUDA_VISIBLE_DEVICES": ""}, {"CUDA_VISIBLE_DEVICES": "-1"}, {"GPUMEMTRACE_MOCK_GPUS": 0}]
)
def test_no_device(env):
    assert "cuInit(0) gave 100" in untraced([program("cuda_mock_machine")], env=env, status=1).stderr


@pytest.mark.parametrize("name", ["GPUMEMTRACE_MOCK_GPUS", "GPUMEMTRACE_MOCK_MEMORY"])
@pytest.mark.parametrize("value", ["-1", "2x", " 2", "9" * 30])
def test_bad_setting_is_named(name, value):
    first, second = untraced([program("cuda_mock_machine")], env={name: value}, status=1).stderr.splitlines()
    assert first.startswith(f"gpumemtrace mock: {name} must be")
    assert "cuInit(0) gave 100" in second


def test_books_count_what_the_program_did(tmp_path):
    untraced([program("cuda_mock_machine")], memory=GIB, env={"GPUMEMTRACE_MOCK_BOOKS": tmp_path / "books"})
    books = read_books(tmp_path / "books")
    wanted = {"allocations": 4, "frees": 3, "bytes": GIB + 4 * MIB, "peak": GIB, "live": GIB - 100}
    assert wanted.items() <= books[0, "device"].items()
    assert books[0, "managed"]["live"] == GIB


def test_demo_has_a_peak_a_leak_and_a_pageable_copy(tmp_path):
    traced = trace([program("demo")], tmp_path, env={"GPUMEMTRACE_MOCK_BOOKS": tmp_path / "books"})
    books = read_books(tmp_path / "books")[0, "device"]
    (device,) = traced.report()["devices"]
    keys = {"allocations": "allocations", "frees": "frees", "peak_allocated": "peak", "end_allocated": "live"}
    assert {key: device[key] for key in keys} == {key: books[name] for key, name in keys.items()}

    assert {"attention", "evaluate"} <= set(functions(device["sites"][0]))
    (leak,) = traced.report("--at", "end")["devices"][0]["sites"]
    assert (leak["bytes"], leak["count"]) == (24 * 12 * MIB, 24) and "log_loss" in functions(leak)
    largest = max((event for event in traced.events if event["event"] == "copy"), key=lambda event: event["size"])
    assert largest["source_type"] == "pageable" and "load_checkpoint" in functions(largest)
