"""A small sample of each input format, with what it has and what each command needs."""

from harness import SOURCE

SEEDS = SOURCE / "tests/fuzz/seeds"
SAMPLES = {
    "pack": ("native", {"allocations", "stacks", "copies"}),
    "native": ("segment", {"allocations", "stacks", "copies", "records"}),
    "torch": ("snapshot", {"allocations", "stacks"}),
    "kineto": ("training.json", {"allocations", "stacks", "copies"}),
    "torch_page": ("plot.html", {"allocations", "stacks"}),
    "kokkos": ("regions.txt", {"allocations", "stacks"}),
    "legion": ("ascii.txt", {"allocations", "stacks", "copies", "records"}),
    "rocprof": ("mixed.txt", {"allocations", "copies"}),
    "rocprof_database": ("results.db", {"allocations", "copies"}),
    "austin": ("full.txt", {"stacks"}),
}
NEEDS = {
    "report": "allocations",
    "report --json": "allocations",
    "diff input": "allocations",
    "diff --json input": "allocations",
    "check --allow-incomplete --max-peak 1T --max-growth 0 --baseline input": "allocations",
    "html -o output": "allocations",
    "dump": "allocations",
    "dump --raw": "records",
    "export timeline": "allocations",
    "export memcopy": "copies",
    "export speedscope": "stacks",
    "export regions": "allocations",
    "export sqlite": None,
    "export perfetto": "allocations",
    "export snapshot": "allocations",
    "export pprof": "stacks",
    "export folded": "stacks",
}


def sample(name):
    return SEEDS / name / SAMPLES[name][0]
