"""Random OOMs of real PyTorch on the mock, whose truth is a rerun, set against the report's verdict.

python tests/e2e/oom_scores.py FOLDER SEED COUNT
"""

import json
import random
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import GIB, MEASURED_COSTS, MIB, columns, dependency, json_lines, report_of, trace
from pytorch import SCRIPTS, allocator

ROOMY = 80 * GIB
TWISTS = {
    "from_driver": "outside",
    "fraction": "limit",
    **dict.fromkeys(["on_side_stream", "in_graph", "in_pool"], "held_elsewhere"),
    **dict.fromkeys(["list", "validation", "gradients"], "leak"),
    **dict.fromkeys(["in_gaps", "in_wide_gaps"], "fragmentation"),
}
# With no twist, the card is too small for the tensors, or lies between their peak and what was reserved.
KINDS = ["small", "tight", "from_driver", "fraction", "small", "tight", "tight", *TWISTS]


@dataclass
class Outcome:
    scenario: dict
    cause: str
    gets_past: bool  # With expandable segments.
    finishes: bool  # Likewise.
    folder: Path

    def finding(self):
        return report_of(self.folder)["findings"][0]


def play(scenarios, parent):
    """How each ended, with a `folder` that has its trace alone."""
    command = [dependency("torch-cuda") / "bin/python", SCRIPTS / "ooms.py"]
    env = {**allocator("plain"), **MEASURED_COSTS}
    traced = trace(command, parent, card="h100", env=env, input=json.dumps(scenarios), timeout=900)
    endings = json_lines(traced.stdout)
    for ending in endings:
        folder = ending["folder"] = traced.folder.with_name(str(ending["pid"]))
        folder.mkdir()
        for file in [*traced.folder.glob(f"*.{ending['pid']}.*"), *traced.folder.glob("*.names")]:
            (folder / file.name).hardlink_to(file)
    return endings


def draw_training(chance, kind):
    steps = 14 if TWISTS.get(kind) == "leak" else 4
    length = chance.choice([192, 256, 384, 512])
    varies = chance.random() < 0.3
    return {
        "model": chance.choice(["language", "encoder", "recomputed", "mlp", "images"]),
        "depth": chance.randint(1, 3),
        "width": chance.choice([512, 768, 1024]),
        "batch": chance.choice([8, 12, 16, 24, 32]),
        "lengths": [length - 8 * chance.randrange(length // 24) * varies for _ in range(steps)],
        "autocast": chance.random() < 0.5,
        "fused": chance.random() < 0.5,
        "to_none": chance.random() < 0.7,
        "card": ROOMY,
    }


def squeeze(chance, kind, training, needs):
    """The training on a card and with a twist that should make it fail."""
    allocated, reserved = needs["allocated"], needs["reserved"]
    if kind in ("small", "tight"):
        room = allocated * chance.uniform(0.5, 0.97) if kind == "small" else chance.uniform(allocated, reserved)
        return {**training, "card": int(room + needs["outside"]) // MIB * MIB}
    room = reserved * chance.uniform(1.1, 1.6)
    size = room - allocated * chance.uniform(0.6, 0.95)
    size /= chance.uniform(4, 9) if kind == "list" else 1
    card = int(room + needs["outside"]) // MIB * MIB
    return {**training, "card": card, "twist": kind, "size": int(size) // MIB * MIB}


def judge(scenarios, parent):
    """Run them, and again with expandable segments. A twist is the cause, since its card fits without it."""
    endings = play([*scenarios, *({**scenario, "expandable": True} for scenario in scenarios)], parent)
    count = len(scenarios)
    for scenario, ending, again in zip(scenarios, endings, endings[count:]):
        if ending["failed"]:
            cause = TWISTS.get(scenario.get("twist"), "too_large" if again["failed"] else "fragmentation")
            gets_past = again["allocations"] > ending["allocations"]
            yield Outcome(scenario, cause, gets_past, not again["failed"], ending["folder"])


def generate(seed, count, parent):
    chance = random.Random(seed)
    kinds = [KINDS[i % len(KINDS)] for i in range(count)]
    trainings = [draw_training(chance, kind) for kind in kinds]
    scenarios = [squeeze(chance, *row) for row in zip(kinds, trainings, play(trainings, parent))]
    return list(judge(scenarios, parent))


def promise_of(finding):
    """Whether it says that expandable segments get past the request: "yes", "close", or "no" by its silence."""
    said = " ".join(columns(finding["remedies"] + finding["evidence"], "summary"))
    return "yes" if "past this request" in said else "close" if "too close to say" in said else "no"


def print_scores(outcomes):
    right, total, promises = Counter(), Counter(), Counter()
    for outcome in outcomes:
        finding = outcome.finding()
        total[outcome.cause] += 1
        right[outcome.cause] += finding["cause"] == outcome.cause
        promise = promise_of(finding)
        promises[promise, "finishes" if outcome.finishes else "gets past" if outcome.gets_past else "fails"] += 1
        if finding["cause"] != outcome.cause or promise == ("no" if outcome.gets_past else "yes"):
            print(f"{outcome.cause} taken for {finding['cause']}, promise {promise}: {outcome}\n  {finding['summary']}")
    for cause in sorted(total):
        print(f"{cause}: {right[cause]} of {total[cause]}")
    for (promise, truth), count in sorted(promises.items()):
        print(f"expandable segments: said {promise}, rerun {truth}: {count}")


if __name__ == "__main__":
    print_scores(generate(int(sys.argv[2]), int(sys.argv[3]), sys.argv[1]))
