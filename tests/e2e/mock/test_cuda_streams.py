"""The mock's streams, captures and graphs follow NVIDIA's documentation."""

import re

import pytest
from harness import columns, program, trace, untraced
from nvidia import both_streams

CASES = {
    "stream_rules": ["properties", "host_functions", "values", "events", "event_of_a_parent"],
    "capture_rules": ["fork_and_join", "mistakes", "own_graph", "other_work"],
    "graph_nodes": ["shape", "kernels", "copies", "children", "conditions", "endless_loop"],
    "graph_launches": ["updates", "switches", "memory", "user_objects"],
    "graph_symbols": ["kernels", "variables", "ids"],
}


def command(name, *arguments):
    return [program(f"cuda_{name}", "the CUDA 13 toolkit"), *arguments]


@both_streams
@pytest.mark.parametrize("name, case", [(name, case) for name, cases in CASES.items() for case in cases])
def test_documented_rules(name, case, stream, tmp_path):
    assert untraced(command(name + stream, case), gpus=2, cwd=tmp_path).stderr == ""


def test_forms_of_cuda_12():
    assert untraced(command("first_forms")).stderr == ""


def test_a_stream_is_busy_until_the_event_that_it_waits_for():
    assert untraced(command("stream_rules", "waiting"), env={"GPUMEMTRACE_MOCK_BANDWIDTH": 1}).stderr == ""


def test_a_capture_of_100000_nodes_is_updated_and_launched():
    assert untraced(command("capture_rules", "long_chain")).stderr == ""


def test_dot_file_has_each_node_and_edge(tmp_path):
    untraced(command("graph_nodes", "shape"), cwd=tmp_path)
    text = (tmp_path / "graph.dot").read_text()
    late, early, middle = re.findall(r'(\w+) \[label="HOST"\]', text)
    assert text.startswith("digraph") and set(re.findall(r"(\w+) -> (\w+)", text)) == {(early, middle), (middle, late)}


@both_streams
def test_a_joined_streams_copy_is_traced_as_captured_until_the_capture_ends(stream, tmp_path):
    events = trace(command("capture_rules" + stream, "fork_and_join"), tmp_path).events
    uploads = [event for event in events if event["api"].startswith("cudaMemcpyAsync")]
    assert columns(uploads, "size", "captured", "in_graph") == [(4, True, False), (4, False, True), (3, False, False)]


def test_the_tracer_changes_no_answer_to_a_mistaken_capture(tmp_path):
    assert trace(command("capture_rules", "mistakes"), tmp_path, how="preload").stdout == ""
