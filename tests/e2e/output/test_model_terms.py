"""Every output speaks of a model's roles, modules, operators and steps."""

import json
import pickle
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from browser import open_page
from harness import MIB, SOURCE, as_json, columns, refusal, report_of, tool
from layered import MEAN_LINE, recorded, written
from pages import canvas_text, choose, chosen, embedded, holdings, opened, write_page
from profiles import by_tag
from trace_processor import query
from trace_writer import OnOneGpu, finish
from varied import HOSTILE, export

NO_ASAN = pytest.mark.plain_library("ASan's runtime cannot follow the C++ exceptions of a library that Python loads")
SOURCES = [written, pytest.param(recorded, marks=NO_ASAN)]
COMPONENTS = {"body.layers.*.mlp": ".mlp.", "body.layers.*.mix": ".mix.", "head": "head."}


@pytest.fixture(scope="module", params=SOURCES)
def trained(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("trained"))


def weights(said, part=""):
    return sum(size for name, size in said["parameters"].items() if part in name)


def by_component(said):
    return {component: weights(said, part) for component, part in COMPONENTS.items()}


def test_the_text_leads_with_roles_and_components(trained):
    path, said = trained
    text = tool("report", path).stdout
    assert text.splitlines()[0].endswith(f". {said['steps']} steps ran")
    held, rows = re.search(r"^(Held on .*)\n((?:  .*\n)+)Largest sites:\n", text, re.MULTILINE).groups()
    assert f"in the backward pass of step {said['peak_step']})" in held
    mlp, mix, head = (size / MIB for size in by_component(said).values())
    beside = f"layers.*.mlp {mlp:.1f} MiB, layers.*.mix {mix:.2f} MiB, head {head:.2f} MiB"
    assert re.search(rf"^ +{weights(said) / MIB:.1f} MiB +\d+%  parameters +{re.escape(beside)}$", rows, re.MULTILINE)
    assert re.search(rf"^ +{2 * weights(said) / MIB:.1f} MiB +\d+%  optimizer state ", rows, re.MULTILINE)
    assert f"MeanBackward0, from forward layered.py:{MEAN_LINE}\n" in text
    assert "  learn\n" in text and "Optimizer.step" not in text and "libtorch" not in text

    assert "  body.layers.11.mlp.2\n" in tool("report", path, "--by", "module", "--top", 1000).stdout
    assert "Optimizer.step#AdamW.step" in tool("report", path, "--by", "region").stdout


def test_the_json(trained):
    path, said = trained
    (device,) = report_of(path)["devices"]
    roles = {row["role"]: row for row in device["roles"]}
    assert dict(columns(roles["parameter"]["components"], "component", "bytes")) == by_component(said)
    for name in "roles", "components", "modules":
        assert sum(columns(device[name], "bytes")) == device["peak_allocated"]
    assert columns([device["at"]], "step", "phase", "module") == [(said["peak_step"], "backward", "Model")]

    (device,) = report_of(path, "--where", "role=parameter")["devices"]
    assert {f"{row['module']}.weight": row["bytes"] for row in device["modules"]} == said["parameters"]


@pytest.mark.parametrize("source", SOURCES)
def test_an_oom_in_the_backward_pass_names_its_step_operator_and_forward_line(tmp_path, source):
    path, said = source(tmp_path, runs_out=True)
    lines = tool("report", path).stdout.partition("OUT OF MEMORY")[2].splitlines()
    assert lines[1] == f"  in the backward pass of step {said['steps']}, in module Model"
    assert lines[2] == f"    {said['operator']}, from forward  layered.py:{MEAN_LINE}"
    ooms = [failure for failure in report_of(path)["failures"] if failure["oom"]]
    expected = said["steps"], "backward", "Model", said["operator"]
    assert columns(ooms, "step", "phase", "module", "operator") == [expected]


@pytest.mark.parametrize(
    "module, component",
    [
        ("model.layers.3.self_attn.q_proj", "model.layers.*.self_attn"),
        ("layers.10", "layers.*"),
        ("layers.1.norms.0", "layers.*.norms"),
        ("stages.0.blocks.1.attention.qkv", "stages.*.blocks.*.attention"),
        ("features.0.1.conv2.inner", "features.*.*.conv2"),
        ("7.project", "*.project"),
        ("decoder.fc1", "decoder.fc1"),
        (HOSTILE, HOSTILE),
    ],
)
def test_the_component_of_a_path(tmp_path, module, component):
    path, _ = written(tmp_path, weights={module: MIB})
    (device,) = report_of(path, "--by", "component", "--where", "role=parameter")["devices"]
    assert columns(device["groups"], "key") == [{"component": component}]
    assert "\033" not in tool("report", path, "--at", "end").stdout


@pytest.mark.parametrize(
    "modules, shown",
    [
        (["model.layers.0.mlp", "model.norm", "head"], ["layers.*.mlp", "norm", "head"]),
        (["model.layers.0.mlp", "model.norm", "norm"], ["model.layers.*.mlp", "model.norm", "norm"]),
        (["net.encoder.layers.0.mlp", "net.decoder.layers.0.mlp"], ["encoder.layers.*.mlp", "decoder.layers.*.mlp"]),
    ],
)
def test_text_drops_only_a_prefix_that_tells_nothing_apart(tmp_path, modules, shown):
    path, _ = written(tmp_path, weights={module: (9 - place) * MIB for place, module in enumerate(modules)})
    (row,) = re.findall(r"%  parameters +(.*)", tool("report", path).stdout)
    assert [part.split()[0] for part in row.split(", ")] == shown


def test_sql(trained):
    path, said = trained

    def ask(text):
        return [tuple(row.values()) for row in as_json("sql", path, text)]

    steps = list(range(1, said["steps"] + 1))
    gradients = "SELECT in_step, sum(size) FROM tensors WHERE role = 'gradient' AND operator = 'MmBackward0' GROUP BY 1"
    assert ask(gradients) == [(step, weights(said)) for step in steps]
    assert ask("SELECT number FROM steps WHERE time < end_time") == [(step,) for step in steps]
    of_peak = "SELECT number FROM steps, devices WHERE step <= peak_step AND peak_step < end_step"
    assert ask(of_peak) == [(said["peak_step"],)]

    examples = (SOURCE / "docs/sql.md").read_text().partition("## A PyTorch run")[2]
    first, second = re.findall(r"```sql\n(.*?)```", examples, re.DOTALL)
    assert {component: size for role, component, size in ask(first) if role == "parameter"} == by_component(said)
    assert max(ask(second), key=lambda row: row[-1])[0] == said["peak_step"]


def test_diff_and_top_give_the_roles(tmp_path):
    old, _ = written(tmp_path / "old", weights={"head": MIB})
    new, _ = written(tmp_path / "new", weights={"head": 3 * MIB})
    saved = tmp_path / "old.json"
    saved.write_text(tool("report", old, "--json").stdout)
    for before in old, saved:
        changes = "  By role: parameters +2.00 MiB, optimizer state +4.00 MiB, activations +2.00 MiB"
        assert tool("diff", before, new).stdout.splitlines()[1] == changes
        (device,) = as_json("diff", before, new)["devices"]
        assert {"role": "parameter", "bytes": 3 * MIB, "old_bytes": MIB} in device["peak"]["roles"]
    assert "\n  parameters 3.00 MiB, optimizer state 6.00 MiB\n" in tool("top", new).stdout


def test_flame_graphs(trained, tmp_path):
    path, said = trained
    profile = export("pprof", path, tmp_path)
    assert by_tag(profile, "-unit=B", "-tagfocus=role=parameter", tag="component") == by_component(said)
    assert by_tag(profile, "-unit=B", "-alloc_space", tag="role")["gradient"] == said["steps"] * weights(said)

    folded = Counter()
    for line in tool("export", "folded", path, "--by", "role,component").stdout.splitlines():
        _, role, component, *_ = line.split(";")
        folded[component] += int(line.split()[-1]) * (role == "parameter")
    assert +folded == by_component(said)

    document = json.loads(tool("export", "speedscope", path, "--by", "role").stdout)
    peak, frames = document["profiles"][0], document["shared"]["frames"]
    roots = [frames[stack[0]]["name"] for stack in peak["samples"]]
    assert sum(size for root, size in zip(roots, peak["weights"]) if root == "parameter") == weights(said)
    assert "does not take --by" in refusal("export", "memcopy", path, "--by", "role")


def test_perfetto(trained, tmp_path):
    path, said = trained
    problems, steps, peaks, heads = query(
        export("perfetto", path, tmp_path),
        "SELECT name FROM stats WHERE value AND severity != 'info'",
        "SELECT slice.name, thread.name FROM slice JOIN thread_track t ON t.id = track_id JOIN thread USING (utid) "
        "WHERE category = 'step' AND depth = 0 AND dur > 0 ORDER BY ts",
        "SELECT name, max(value) FROM counter JOIN counter_track t ON t.id = track_id GROUP BY name",
        "SELECT extract_arg(arg_set_id, 'args.operator') FROM slice WHERE extract_arg(arg_set_id, 'args.role') = "
        "'gradient' AND extract_arg(arg_set_id, 'args.module') = 'head'",
    )
    assert problems == [] and steps == [(f"step {step + 1}", "steps") for step in range(said["steps"])]
    assert dict(peaks)["GPU 0 parameter"] == dict(peaks)["GPU 0 gradient"] == weights(said)
    assert heads == [("MmBackward0",)] * said["steps"]


def test_the_snapshot_has_roles_as_categories(trained, tmp_path):
    path, said = trained
    (events,) = pickle.loads(export("snapshot", path, tmp_path).read_bytes())["device_traces"]
    sizes = [event["size"] for event in events if event["action"] == "alloc" and event.get("category") == "parameter"]
    assert sorted(sizes) == sorted(said["parameters"].values())


@pytest.mark.parametrize("options", [[], ["--from", "step:1"]], ids=str)
def test_the_page_stacks_the_roles_of_the_report(trained, tmp_path, options):
    path, said = trained
    data = embedded(write_page(path, tmp_path, *options), "page")
    (track,) = data["tracks"]
    (held,) = [dict(held) for moment, held in holdings(track) if moment["step"] == track["peakStep"]]
    roles = Counter()
    for holder, size in held.items():
        roles[track["groups"][track["holders"][holder]["groups"][track["keys"].index("role")]]["value"]] += size
    assert (roles["parameter"], roles["optimizer"]) == (weights(said), 2 * weights(said))
    assert columns(data["steps"], "number") == list(range(1, said["steps"] + 1))


def test_the_page(trained, tmp_path):
    path, said = trained
    with open_page() as page, opened(page, write_page(path, tmp_path)):
        assert f"in the backward pass of step {said['peak_step']}" in page.text("#verdict")
        assert f"{said['steps']} steps" in page.text("#health") and "\nlayers.*.mlp" in page.text("#roles")
        assert chosen(page, "grouping") == chosen(page, "frames") == "Role"
        assert re.search(rf"parameter\s+{weights(said) / MIB:.1f} MiB", page.text("#legend"))
        details = r"Role\s+temporary\s+Module\s+Model\s+Operator\s+MeanBackward0.*in step 3"
        choose(page, "tabs", "Blocks")
        assert re.search(details, page.text("#block-detail"), re.DOTALL)

        choose(page, "axis", "Events")
        choose(page, "grouping", "Module")
        choose(page, "frames", "Operator")
        assert "body.layers.*.mlp" in page.text("#legend")
        choose(page, "tabs", "Who")
        assert re.search(r"body\.layers\.\d+\.mlp", page.text("#groups"))
        assert {"timeline: step 2", "flame: MeanBackward0"} <= set(canvas_text(page))


def test_a_long_loop_is_counted_and_listed_only_when_asked(tmp_path):
    process, count = OnOneGpu(), 100_500
    stack = process.stack_through("/bin/app")
    for _ in range(count):
        process.allocate(0x1000, 64, stack=stack)
        process.free(0x1000, stack=stack)
    path = finish(tmp_path / "trace", process)
    assert tool("report", path).stdout.splitlines()[0].endswith(f". {count:,} steps ran")
    assert as_json("sql", path, "SELECT count(DISTINCT in_step) AS count FROM allocations") == [{"count": count}]
    assert "steps of so long a trace are left out" in tool("export", "sqlite", path, "-o", tmp_path / "some").stderr
    with closing(sqlite3.connect(export("sqlite", path, tmp_path, "--where", "step=*"))) as database:
        assert database.execute("SELECT count(*) FROM steps").fetchall() == [(count,)]
