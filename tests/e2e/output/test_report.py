"""report: its numbers, its JSON and its text."""

import random
import re
from collections import Counter

import pytest
from harness import columns, refusal, report_of, tool
from trace_writer import HOST_TO_DEVICE, MANAGED, NESTED, OUT_OF_MEMORY, PINNED, START, Process


def test_every_key(tmp_path):
    process = Process(pid=7, rank=3, command=("train", "--fast"))
    gpu = process.device(uuid="GPU-a", pci="0000:3b:00.0", capacity=1000)
    process.allocate(0x1000, 100, device=gpu)
    process.allocate(0x2000, 50, device=gpu, memory=MANAGED)
    process.allocate(0x3000, 70, device=gpu, flags=NESTED)
    process.allocate(0x4000, 30, memory=PINNED)
    process.copy(0x9000, 0x1000, 64, sides=HOST_TO_DEVICE, device=gpu, duration=500)
    process.free(0x2000)
    process.allocate(0, 950, device=gpu, status=OUT_OF_MEMORY, outer="cudaMalloc", time=START + 1_500_000_000)
    process.free(0x4000)
    process.end()
    process.write(tmp_path)

    who = {"host": "node", "pid": 7, "rank": 3}
    copied = {"count": 1, "bytes": 64, "blocked": 5e-7}
    route = {"direction": "HtoD", "source_type": "pageable", "destination_type": "device"}
    route |= {"source_device": None, "destination_device": None}
    at = {"kind": "oom", "time": 1.5, "view": "allocated", "allocated": 100, "reserved": 100}
    nowhere = dict.fromkeys(["step", "phase", "module", "operator"])
    failure = {"device": 0, "time": 1.5, "size": 950, "memory": "device", "api": "cudaMalloc", "status": 2, **nowhere}
    report = report_of(tmp_path)
    oom, peak = report.pop("findings")
    assert peak == {
        **{"kind": "peak", "device": 0, "bytes": 100, "stack": [], "cause": None, "evidence": [], "remedies": []},
        "summary": "GPU 0 peaked at 100 B allocated and 100 B reserved, of 1,000 B, and the program ran out",
    }
    assert oom.keys() == peak.keys() and (oom["kind"], oom["cause"], oom["device"]) == ("oom", "too_large", 0)
    assert report == {
        "schema": 1,
        "health": {
            "events": 8,
            "dropped": 0,
            "folded": {"events": 0, "copies": 0, "copied_bytes": 0, "failures": 0},
            "mock": False,
            "warnings": [],
        },
        "incomplete": [{"kind": "oom", "summary": "1 process ran out of memory"}],
        "dry_run": None,
        "processes": [
            {
                **{**who, "command": "train", "finished": True, "running": False},
                **{"ending": "exited", "exit_status": None, "signal": None, "steps": None},
            }
        ],
        "devices": [
            {
                **{"index": 0, "host": "node", "name": "Test GPU", "uuid": "GPU-a", "pci": "0000:3b:00.0"},
                **{"capacity": 1000, "allocations": 2, "frees": 1},
                **{"peak_allocated": 150, "peak_reserved": 150, "end_allocated": 100, "end_reserved": 100},
                **{"end_processes": 1, "end_largest": 100},
                **{"peak_resident": 100, "peak_managed": 50},
                "at": {**at, **nowhere, "managed": 0, "used": None, "unexplained": None},
                "end_still_mapped": [],
                "fullest": None,
                "balance": {
                    **{"reading_time": None, "owners": [{"name": "the program", "bytes": 100, "cached": 0}]},
                    **{"contexts": [], "driver": [], "still_mapped": [], "other_processes": None},
                    "holders": [{**who, "reserved": 100, "contexts": 0, "driver": 0}],
                },
                "sites": [{"bytes": 100, "count": 1, "stack": []}],
                "cache": {"unused": 0, "private": 0, "largest_gap": None, "held": [], "pools": [], "pinning_sites": []},
                "arena": None,
                **{"regions": [], "labels": [], "roles": [], "components": [], "modules": []},
            }
        ],
        "job": {
            **dict.fromkeys(["minimum", "median", "worst"], {**who, "peak": 150}),
            **{"ranks": 1, "stray_contexts": []},
        },
        "no_device": None,
        "pinned": {"allocations": 1, "peak_allocated": 30, "end_allocated": 0, "end_sites": [], "driver": [],
                   "sites": [{"bytes": 30, "count": 1, "stack": []}]},
        "managed": {"allocations": 1, "peak_allocated": 50, "end_allocated": 0, "end_sites": [],
                    "sites": [{"bytes": 50, "count": 1, "stack": []}]},
        "host": {"allocations": 0, "peak_allocated": 0, "end_allocated": 0},
        "copies": {
            **copied,
            "sites": [{**route, **copied, "async": 0, "tiny": 1, "bytes_per_second": None, "advice": [], "stack": []}],
            "routes": [{**route, **copied, "sites": [{**copied, "stack": []}]}],
        },
        **{"growth": [], "suppressions": []},
        "baseline": {
            **{"view": "allocated", "memory": ["device", "managed"], "pid": None, "rank": None},
            **{"events": 8, "unfinished_processes": 0, "processes_out_of_memory": 1, "lossy": False},
            "leaks": [],
            "leaks_folded": False,
            "devices": [
                {
                    **{"index": 0, "rank": 3, "ordinal": 0, "processes_at_exit": 1},
                    "peak": [{"bytes": 150, "count": 2, "stack_id": 0}],
                    "live_at_exit": [{"bytes": 100, "count": 1, "stack_id": 0}],
                }
            ],
            "stacks": [{"id": 0, "stack": []}],
        },
        "failures": [
            {
                **{**who, **failure, "free": None, "recovered": False, "oom": True},
                **{"overhead": None, "kernel": None, "region": [], "stack": []},
            }
        ],
        "failures_omitted": 0,
    }
    pinned = report_of(tmp_path, "--memory", "pinned", "--at", "peak")["no_device"]
    assert columns(pinned["sites"], "bytes", "count") == [(30, 1)]


@pytest.mark.parametrize("seed", range(8))
def test_sites_are_what_was_live_at_the_instant(tmp_path, seed):
    generator, process = random.Random(seed), Process()
    gpus = [process.device(ordinal, uuid=f"GPU-{ordinal}") for ordinal in range(2)]
    stacks = [process.stack_through(f"/nowhere/site{number}") for number in range(6)]
    live, history = {}, []
    for address in range(1, 300):
        if live and generator.random() < 0.48:
            freed = generator.choice(list(live))
            del live[freed]
            time = process.free(freed << 16)
        else:
            gpu, site, size = live[address] = generator.randrange(2), generator.randrange(6), generator.randint(1, 9)
            time = process.allocate(address << 16, size, device=gpus[gpu], stack=stacks[site])
        history.append((time, list(live.values())))
    process.end()
    process.write(tmp_path)

    def held(blocks, gpu):
        sites = Counter()
        for on, site, size in blocks:
            sites[f"site{site}"] += size * (on == gpu)
        return +sites

    def check(when, gpu, time, blocks):
        [device] = report_of(tmp_path, "--at", when, "-d", gpu)["devices"]
        found = [(site["stack"][0]["function"].split("+")[0], site["bytes"]) for site in device["sites"]]
        assert dict(found) == held(blocks, gpu)
        assert [size for _, size in found] == sorted(held(blocks, gpu).values(), reverse=True)
        assert device["at"]["allocated"] == sum(held(blocks, gpu).values())
        assert device["at"]["time"] == (time - START) / 1e9

    for gpu in range(2):
        check("peak", gpu, *max(history, key=lambda moment, gpu=gpu: sum(held(moment[1], gpu).values())))
        check("end", gpu, process.now, history[-1][1])
        check("0", gpu, START, [])
        time, blocks = generator.choice(history)
        check((time - START) / 1e9, gpu, time, blocks)


def test_stacks_with_the_same_frames_are_one_site(tmp_path):
    process = Process()
    gpu = process.device()
    for size in 1, 2:
        start = size << 32
        process.module("/nowhere/app", start, start + 4096, start, build_id=f"0{size}")
        process.allocate(size << 8, size, device=gpu, stack=process.stack([start + 17]))
    process.write(tmp_path)
    assert columns(report_of(tmp_path)["devices"][0]["sites"], "bytes", "count") == [(3, 2)]


def test_top_cuts_the_sites_and_the_text_accounts_for_the_rest(tmp_path):
    process = Process()
    gpu = process.device()
    for size in range(1, 9):
        process.allocate(size << 8, size, device=gpu, stack=process.stack_through(f"/nowhere/site{size}"))
    process.write(tmp_path)
    assert len(report_of(tmp_path)["devices"][0]["sites"]) == 8
    assert columns(report_of(tmp_path, "--top", 2)["devices"][0]["sites"], "bytes", "count") == [(8, 1), (7, 1)]
    assert re.search(r" 21 B +58% +6 blocks +at 6 other sites", tool("report", tmp_path, "--top", 2).stdout)


def test_a_trace_that_lost_its_events_does_not_say_that_nothing_was_allocated(tmp_path):
    process = Process()
    process.allocate(0x1000, 1, device=process.device())
    process.end()
    (segment,) = process.write(tmp_path)
    segment.write_bytes(segment.read_bytes()[:-1])
    text = tool("report", tmp_path).stdout
    assert "some LOST" in text and "No allocation is among the events that are left" in text


def test_text_folds_the_runtime_and_json_keeps_it(tmp_path):
    process = Process()
    gpu = process.device()
    modules = ["libcuda.so.1", "libcudart.so.12", "libmine.so", "libpython3.11.so.1.0", "app", "libc.so.6"]
    process.allocate(0x1000, 2, device=gpu, stack=process.stack_through(*(f"/nowhere/{name}" for name in modules)))
    process.allocate(0x2000, 1, device=gpu, stack=process.stack_through("/nowhere/libamdhip64.so.5"))
    process.write(tmp_path)
    shown = re.findall(r"(\S+)\+0x", tool("report", tmp_path, "--at", "end").stdout)
    assert shown == ["libmine.so", "app", "libamdhip64.so.5"]
    assert len(report_of(tmp_path)["devices"][0]["sites"][0]["stack"]) == len(modules)


def test_names_are_never_obeyed_by_a_terminal(tmp_path):
    name = b"\x1b[2J\xff\xc2\x9b\xe2\x80\xae\xed\xa0\x80\xc3\xa9\n"
    process = Process(host=name.decode(errors="surrogateescape"), command=(name,))
    gpu = process.device(name=name)
    process.allocate(0x1000, 1, device=gpu, stack=process.stack_through(b"/nowhere/" + name))
    process.allocate(0, 2, device=gpu, api=name, status=OUT_OF_MEMORY)
    process.write(tmp_path)
    result = tool("report", tmp_path, text=False)
    assert "\\x1b[2J\\xff\\xc2\\x9b\\xe2\\x80\\xae\\xed\\xa0\\x80é\\x0a" in result.stdout.decode()
    assert all(line.isprintable() for line in (result.stdout + result.stderr).decode().split("\n"))
    assert report_of(tmp_path)["devices"][0]["name"] == name.decode(errors="replace")


@pytest.mark.parametrize(
    ("size", "text"),
    [(1023, "1,023 B"), (1024, "1.00 KiB"), (10239, "10.0 KiB"), (2**20 - 1, "1.00 MiB"), (2**64 - 1, "16.0 EiB")],
)
def test_sizes(tmp_path, size, text):
    process = Process()
    process.allocate(0x1000, size, device=process.device())
    process.write(tmp_path)
    assert f"Live at exit on GPU 0: {text}\n" in tool("report", tmp_path).stdout


@pytest.mark.parametrize("when", ["oom", "soon", "-1", "nan", "1e30", ""])
def test_refuses_an_instant_that_there_is_not(tmp_path, when):
    process = Process()
    process.allocate(0x1000, 1, device=process.device())
    process.write(tmp_path)
    assert "--at" in refusal("report", tmp_path, f"--at={when}")
