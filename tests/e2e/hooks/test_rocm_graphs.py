"""What HIP's graphs allocate, free and copy counts at each launch, under the line that made the node."""

import csv
from collections import Counter
from functools import lru_cache

import pytest
from expectations import assert_launches, said
from harness import MIB, by_device, tool, trace, untraced
from rocm import compiled_tables, hip_command, mock_preloaded, on_every_hip


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    @lru_cache(maxsize=None)
    def trace_once(version):
        return trace(hip_command("hip_graphs", version), tmp_path_factory.mktemp("graphs"))

    return trace_once


@on_every_hip
def test_each_launch_has_its_nodes_events(graphs, version):
    assert_launches(graphs(version))


@on_every_hip
def test_last_errors_are_those_of_an_untraced_run(graphs, version):
    alone = said(untraced(hip_command("hip_graphs", version), env=mock_preloaded()))
    assert alone and said(graphs(version)) == alone


@on_every_hip
def test_copies_are_in_the_table_once_for_each_launch(tmp_path, graphs, version):
    tool("export", "memcopy", graphs(version).folder, "-o", tmp_path / "copies.csv")
    with open(tmp_path / "copies.csv", newline="") as file:
        rows = Counter((row["Name"], row["Direction"], int(row["Size"])) for row in csv.DictReader(file))
    copies = [line for line in graphs(version).expected if line["event"] == "copy"]
    assert rows == Counter((copy["api"], copy["direction"], copy["size"]) for copy in copies)
    assert rows["hipMemcpyAsync", "HtoD", 1000] == 8


@on_every_hip
def test_totals_have_the_graphs_blocks_and_no_warning(graphs, version):
    # HIP 5.2 has no nodes that allocate.
    peak, end = (0, 0) if version == "system" else (16 * MIB, 10 * MIB)
    report = graphs(version).report()
    assert by_device(report, "peak_allocated", "end_allocated") == {0: (peak + 4096, end + 4096)}
    assert report["incomplete"] == [] and "Graph" not in tool("report", graphs(version).folder).stderr


@on_every_hip
def test_copies_to_and_from_variables(tmp_path, version):
    command = [*hip_command("hip_code", version), "graph_of_symbols"]
    assert_launches(trace(command, tmp_path, env={"CODE": compiled_tables(tmp_path)}))
