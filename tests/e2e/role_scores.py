"""Compares the roles, modules and operators of a trace with what tests/programs/torch/truth.py wrote into it."""

import math
from bisect import bisect
from collections import Counter, defaultdict

from harness import as_json

TENSORS = """
SELECT b.step AS born, end_step AS gone, size, b.label, o.region, role, module, operator, line,
       tid != (SELECT pid FROM processes p WHERE p.process = b.process) AS is_backward
FROM blocks b JOIN origins o USING (origin) WHERE o.api = 'torch.allocate' ORDER BY 1"""


class Score:
    """Bytes, by what was expected and what was found."""

    def __init__(self):
        self.right, self.wrong = 0, Counter()

    def add(self, size, expected, found):
        if expected == found:
            self.right += size
        else:
            self.wrong[expected, found] += size

    @property
    def share(self):
        return self.right / (self.right + self.wrong.total()) if self.right else 0

    def __repr__(self):
        return f"{self.share:.2%} {self.wrong.most_common(4)}"


def at_peak(tensors):
    changes = sorted([(t["born"], t["size"]) for t in tensors] + [(t["gone"], -t["size"]) for t in tensors])
    live, peak, instant = 0, 0, 0
    for step, change in changes:
        live += change
        if live > peak:
            peak, instant = live, step
    return [tensor for tensor in tensors if tensor["born"] <= instant < tensor["gone"]]


def true_role(tensor, marks):
    if tensor["label"]:
        return tensor["label"].split("|")[0]
    if marks["over"] and marks["over"][0] < tensor["gone"] < marks["cleared"][0]:
        return "workspace"
    steps = bisect(marks["step"], tensor["gone"]) - bisect(marks["step"], tensor["born"])
    return "other" if steps > 1 else "temporary"


def score(tensors, marks):
    scores = defaultdict(Score)
    for tensor in at_peak(tensors):
        scores["role"].add(tensor["size"], true_role(tensor, marks), tensor["role"])
    for tensor in tensors:
        size, region = tensor["size"], (tensor["region"] or "").rpartition("@")
        role, _, owner = (tensor["label"] or "").partition("|")
        path, node, line = region[2].split(" > ")[0].split("|") if region[1] else ("", "", "")
        # It runs a pass of its own, and what that does between its nodes is no work of this one.
        if node == "CheckpointFunctionBackward" and tensor["operator"] != node:
            path = node = line = ""
        if owner:
            scores[f"module of {role}"].add(size, owner, tensor["module"])
        elif path:
            scores["module of backward" if node else "module of forward"].add(size, path, tensor["module"])
        if tensor["is_backward"]:
            scores["has operator"].add(size, True, tensor["operator"] is not None)
        if node:
            scores["operator"].add(size, node, tensor["operator"])
        if line:
            scores["line"].add(size, line, tensor["line"])
    return dict(scores)


def scores_by_workload(path):
    tensors = as_json("sql", path, TENSORS)
    marks = as_json("sql", path, "SELECT step, label FROM events WHERE event = 'mark' ORDER BY 1")
    starts = [mark for mark in marks if mark["label"].startswith("workload ")]
    result = {}
    for start, end in zip(starts, [*(mark["step"] for mark in starts[1:]), math.inf]):
        steps = defaultdict(list)
        for mark in marks:
            if start["step"] < mark["step"] < end:
                steps[mark["label"]].append(mark["step"])
        result[start["label"].split()[1]] = score([t for t in tensors if start["step"] < t["born"] < end], steps)
    return result
