"""Run the scripts of tests/programs/torch/remedies.py, and set what a report predicts against reruns."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import dependency, json_lines, report_of, trace, untraced
from pytorch import SCRIPTS, Workload

REMEDIES = ["checkpointing", "fused_optimizer", "set_to_none", "no_grad", "half_batch", "drop_reference"]


def remedies_of(report):
    """Those with a predicted peak, by name, in their order."""
    findings = (finding for finding in report["findings"] if finding["kind"] in ("oom", "peak"))
    return {
        remedy["name"]: remedy for finding in findings for remedy in finding["remedies"] if remedy["name"] in REMEDIES
    }


@dataclass
class Run:
    folder: Path
    pid: int
    peak: int
    ran_out: bool

    @cached_property
    def remedies(self):
        return remedies_of(report_of(self.folder, "--pid", self.pid))


def run_scripts(scripts, parent, traced=True, **env):
    """One `Run` for each script. Those that only have to give their peak need no trace."""
    command = [dependency("torch-cuda") / "bin/python", SCRIPTS / "remedies.py", *map(json.dumps, scripts)]
    options = {"card": "h100", "env": {**Workload("remedies").env, "HOME": parent, **env}, "timeout": 600}
    if not traced:
        return [Run(None, **said) for said in json_lines(untraced(command, **options).stdout)]
    result = trace(command, parent, **options)
    return [Run(result.folder, **said) for said in json_lines(result.stdout)]


def remedied(script, name):
    """The script with that remedy applied, and all the room that it wants."""
    return {**script, name: True, "limit": None, "snapshot": None}


def applicable(script):
    """The remedies that the script lacks, and that it has a place for."""
    applied = {name for name in REMEDIES if script.get(name, name in ("set_to_none", "drop_reference"))}
    if not script.get("trains", True):
        applied |= {"checkpointing", "fused_optimizer", "set_to_none"}
    elif not script.get("validation_batch"):
        applied.add("no_grad")
    return [name for name in REMEDIES if name not in applied]
