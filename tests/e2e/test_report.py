"""report: its numbers, its JSON and its text."""

import json
import random
import re
from collections import Counter

import pytest
from harness import SOURCE, program, tool, trace
from trace_writer import HOST_TO_DEVICE, MANAGED, NESTED, PINNED, Process

START = 10**9
GIB = 2**30
OUT_OF_MEMORY, INVALID_VALUE = 2, 1


def report(folder, *arguments):
    return json.loads(tool("report", folder, "--json", *arguments, text=False).stdout.decode("ascii"))


def site_figures(device):
    return [(site["bytes"], site["count"]) for site in device["sites"]]


def named_stack(process, *modules):
    """A stack with one frame in each of `modules`. Each shows as NAME+0x..., since no such file exists."""
    frames = []
    for name in modules:
        start = (process.last_id + 1) << 32 | len(frames) << 16
        process.module(b"/nowhere/" + (name if isinstance(name, bytes) else name.encode()), start, start + 4096, start)
        frames.append(start + 17)
    return process.stack(frames)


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
    at = {"kind": "oom", "time": 1.5, "view": "allocated", "allocated": 100, "reserved": 100}
    failure = {"device": 0, "time": 1.5, "size": 950, "memory": "device", "api": "cudaMalloc", "status": 2}
    assert report(tmp_path) == {
        "schema": 1,
        "health": {
            "events": 8,
            "dropped": 0,
            "folded": {"events": 0, "copies": 0, "copied_bytes": 0, "failures": 0},
            "mock": False,
            "warnings": [],
        },
        "processes": [{**who, "command": "train --fast", "finished": True, "running": False}],
        "devices": [
            {
                **{"index": 0, "host": "node", "name": "Test GPU", "uuid": "GPU-a", "pci": "0000:3b:00.0"},
                **{"capacity": 1000, "allocations": 2, "frees": 1},
                **{"peak_allocated": 150, "peak_reserved": 150, "end_allocated": 100, "end_reserved": 100},
                "at": {**at, "used": None, "unexplained": None},
                "end_still_mapped": [],
                "balance": {
                    **{"reading_time": None, "owners": [{"name": "the program", "bytes": 100, "cached": 0}]},
                    **{"contexts": [], "still_mapped": [], "holders": [{**who, "reserved": 100, "contexts": 0}]},
                },
                "sites": [{"bytes": 100, "count": 1, "stack": []}],
                "cache": {"unused": 0, "largest_gap": None, "pinning_sites": []},
                "arena": None,
                **{"regions": [], "labels": []},
            }
        ],
        "job": {
            **dict.fromkeys(["minimum", "median", "worst"], {**who, "peak": 150}),
            **{"ranks": 1, "stray_contexts": []},
        },
        "no_device": None,
        "pinned": {"allocations": 1, "peak_allocated": 30, "end_allocated": 0},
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
            "devices": [
                {
                    **{"index": 0, "rank": 3, "ordinal": 0},
                    "peak": [{"bytes": 150, "count": 2, "stack_id": 0}],
                    "live_at_exit": [{"bytes": 100, "count": 1, "stack_id": 0}],
                }
            ],
            "stacks": [{"id": 0, "stack": []}],
        },
        "failures": [{**who, **failure, "free": None, "recovered": False, "oom": True, "stack": []}],
        "failures_omitted": 0,
    }
    assert site_figures(report(tmp_path, "--memory", "pinned", "--at", "peak")["no_device"]) == [(30, 1)]


@pytest.mark.parametrize("seed", range(8))
def test_sites_are_what_was_live_at_the_instant(tmp_path, seed):
    generator, process = random.Random(seed), Process()
    gpus = [process.device(ordinal, uuid=f"GPU-{ordinal}") for ordinal in range(2)]
    stacks = [named_stack(process, f"site{number}") for number in range(6)]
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
        [device] = report(tmp_path, "--at", when, "-d", gpu)["devices"]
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
    assert site_figures(report(tmp_path)["devices"][0]) == [(3, 2)]


def test_top_cuts_the_sites_and_the_text_accounts_for_the_rest(tmp_path):
    process = Process()
    gpu = process.device()
    for size in range(1, 9):
        process.allocate(size << 8, size, device=gpu, stack=named_stack(process, f"site{size}"))
    process.write(tmp_path)
    assert len(report(tmp_path)["devices"][0]["sites"]) == 8
    assert site_figures(report(tmp_path, "--top", 2)["devices"][0]) == [(8, 1), (7, 1)]
    assert re.search(r" 21 B +58% +6 blocks +at 6 other sites", tool("report", tmp_path, "--top", 2).stdout)


@pytest.mark.parametrize(
    ("retry", "recovered"),
    [
        ({}, True),
        ({"size": 200}, True),
        ({"size": 50, "stack": 1}, True),
        ({"size": 50}, False),
        ({"thread": 5}, False),
        ({"memory": PINNED}, False),
        ({"device": 3}, False),
        ({"flags": NESTED}, False),
    ],
)
def test_what_counts_as_a_retry(tmp_path, retry, recovered):
    process = Process()
    stack, gpu, _ = process.stack([0x1234]), process.device(0, uuid="GPU-0"), process.device(1, uuid="GPU-1")
    process.allocate(0, 100, device=gpu, stack=stack, status=OUT_OF_MEMORY)
    process.allocate(0x1000, **{"size": 100, "device": gpu, **retry})
    process.write(tmp_path)
    result = report(tmp_path)
    assert [failure["recovered"] for failure in result["failures"]] == [recovered]
    assert result["devices"][0]["at"]["kind"] == ("peak" if recovered else "oom")
    assert ("OUT OF MEMORY" in tool("report", tmp_path).stdout) != recovered


def test_the_oom_is_the_last_lack_of_memory_that_was_not_recovered(tmp_path):
    process = Process()
    gpu = process.device()
    process.allocate(0, 900, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0x1000, 1, device=gpu)
    process.allocate(0, 800, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0, 20, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0x2000, 20, device=gpu)
    process.allocate(0, 700, device=gpu, status=INVALID_VALUE)
    process.write(tmp_path)
    result = report(tmp_path)
    assert [failure["size"] for failure in result["failures"] if failure["oom"]] == [800]
    assert site_figures(result["devices"][0]) == [(1, 1)]
    assert site_figures(report(tmp_path, "--at", "peak")["devices"][0]) == [(21, 2)]


def test_an_oom_shows_every_process_of_its_host_and_no_other_host(tmp_path):
    for pid, host, fails in (1, "a", False), (2, "a", True), (3, "b", False):
        process = Process(pid=pid, host=host, rank=pid)
        gpu = process.device(uuid=f"GPU-{host}", capacity=4 * GIB)
        process.allocate(0x1000, GIB, device=gpu)
        if fails:
            process.allocate(0, 3 * GIB, device=gpu, status=OUT_OF_MEMORY, time=START + 2 * 10**9)
        process.allocate(2 * GIB, 1, device=gpu, time=START + 3 * 10**9)
        process.write(tmp_path, pending=0)
    instants = [(device["at"]["kind"], device["at"]["allocated"]) for device in report(tmp_path)["devices"]]
    assert instants == [("oom", 2 * GIB), ("peak", GIB + 1)]
    assert tool("report", tmp_path).stdout.splitlines()[:3] == [
        "3 processes (3 killed or still running), 7 events, none dropped",
        "",
        "OUT OF MEMORY  rank 2 on a, GPU 0, at 2.00 s: cuMemAlloc_v2 wanted 3.00 GiB, with 2.00 GiB of 4.00 GiB taken",
    ]
    assert "with 1.00 GiB of 4.00 GiB taken by what is selected" in tool("report", tmp_path, "--rank", 2).stdout
    assert "with 0 B of 4.00 GiB taken by what is selected" in tool("report", tmp_path, "--memory", "pinned").stdout


def test_a_trace_that_lost_its_events_does_not_say_that_nothing_was_allocated(tmp_path):
    process = Process()
    process.allocate(0x1000, 1, device=process.device())
    process.end()
    (segment,) = process.write(tmp_path)
    segment.write_bytes(segment.read_bytes()[:-1])
    text = tool("report", tmp_path).stdout
    assert "some LOST" in text and "No allocation is among the events that are left" in text


def test_endless_retries_are_counted_and_do_not_hide_the_oom(tmp_path):
    process = Process()
    gpu = process.device()
    process.allocate(0, GIB, device=gpu, status=OUT_OF_MEMORY)
    for _ in range(5000):
        process.allocate(0, 10, device=gpu, status=OUT_OF_MEMORY)
    process.allocate(0x1000, 10, device=gpu)
    process.write(tmp_path)
    result = report(tmp_path)
    assert len(result["failures"]) <= 1000 and len(result["failures"]) + result["failures_omitted"] == 5001
    assert [failure["size"] for failure in result["failures"] if not failure["recovered"]] == [GIB]


def test_text_folds_the_runtime_and_json_keeps_it(tmp_path):
    process = Process()
    gpu = process.device()
    modules = ["libcuda.so.1", "libcudart.so.12", "libmine.so", "libpython3.11.so.1.0", "app", "libc.so.6"]
    process.allocate(0x1000, 2, device=gpu, stack=named_stack(process, *modules))
    process.allocate(0x2000, 1, device=gpu, stack=named_stack(process, "libamdhip64.so.5"))
    process.write(tmp_path)
    shown = re.findall(r"(\S+)\+0x", tool("report", tmp_path, "--at", "end").stdout)
    assert shown == ["libmine.so", "app", "libamdhip64.so.5"]
    assert len(report(tmp_path)["devices"][0]["sites"][0]["stack"]) == len(modules)


def test_names_are_never_obeyed_by_a_terminal(tmp_path):
    name = b"\x1b[2J\xff\xc2\x9b\xe2\x80\xae\xed\xa0\x80\xc3\xa9\n"
    process = Process(host=name.decode(errors="surrogateescape"), command=(name,))
    gpu = process.device(name=name)
    process.allocate(0x1000, 1, device=gpu, stack=named_stack(process, name))
    process.allocate(0, 2, device=gpu, api=name, status=OUT_OF_MEMORY)
    process.write(tmp_path)
    result = tool("report", tmp_path, text=False)
    assert "\\x1b[2J\\xff\\xc2\\x9b\\xe2\\x80\\xae\\xed\\xa0\\x80é\\x0a" in result.stdout.decode()
    assert all(line.isprintable() for line in (result.stdout + result.stderr).decode().split("\n"))
    assert report(tmp_path)["devices"][0]["name"] == name.decode(errors="replace")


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
    result = tool("report", tmp_path, f"--at={when}", status=2)
    assert "--at" in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_the_demo_that_runs_out_of_memory_is_blamed_on_the_right_line(tmp_path):
    traced = trace([program("demo")], tmp_path, memory=64 << 20, status=None)
    text = tool("report", traced.folder).stdout
    line = int(re.search(r"OUT OF MEMORY.*cudaMalloc wanted.*\n.*train\.c:(\d+)", text)[1])
    assert "cudaMalloc(" in (SOURCE / "tests/programs/demo/train.c").read_text().split("\n")[line - 1]
    assert "on a mock GPU" in text and "__libc_start" not in text
