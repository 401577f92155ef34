"""How a reader unfolds the launches of graphs, also in files that no library would write."""

from harness import columns, dump, report_of, tool
from trace_writer import DEVICE, SCHEMA, Process, finish

ALLOCATE, FREE, COPY = 1, 2, 3
GRAPH_SCHEMA = {
    **SCHEMA,
    "graph_end": "graph",
    "graph_launch": "frees thread graph device time",
    "graph_node": "size address memory kind graph place",
}


class WithGraph(Process):
    def __init__(self, *nodes):
        super().__init__(schema=GRAPH_SCHEMA)
        self.gpu = self.device()
        for place, kind in enumerate(nodes):
            self.node(place, kind)

    def node(self, place, kind, size=8):
        self.record("graph_node", graph=7, place=place, kind=kind, address=0x1000, size=size, memory=DEVICE)

    def launch(self, graph=7, **fields):
        self.now += 1000
        self.record("graph_launch", graph=graph, time=self.now, thread=1, device=self.gpu, **fields)


def warnings(folder):
    return " ".join(report_of(folder)["health"]["warnings"])


def test_a_launch_runs_the_nodes_as_they_are_by_then(tmp_path):
    process = WithGraph(ALLOCATE, COPY, 99)
    process.launch(frees=1)
    process.node(1, COPY, size=4)
    process.launch(frees=1)
    events = dump(finish(tmp_path, process, per_block=2))
    assert columns(events, "event", "size") == [("allocate", 8), ("copy", 8), ("free", 8), ("allocate", 8), ("copy", 4)]
    assert not warnings(tmp_path)


def test_launches_that_are_still_in_the_ring_of_a_killed_process_count(tmp_path):
    process = WithGraph(ALLOCATE)
    process.launch()
    process.write(tmp_path, pending=2)
    assert columns(report_of(tmp_path)["devices"], "end_allocated") == [8]


def test_a_free_keeps_an_outcome_that_follows_a_large_launch(tmp_path):
    process = WithGraph(*[COPY] * 200)
    process.allocate(0x9000, 64, device=process.gpu)
    time = process.free(0x9000)
    process.launch()
    process.record("outcome", thread=process.pid, time=time, status=1)
    finish(tmp_path, process, per_block=1)
    assert [event["status"] for event in dump(tmp_path) if event["event"] == "free"] == [1]


def test_a_copy_that_no_longer_fits_its_block_is_found(tmp_path):
    process = WithGraph()
    process.node(0, COPY, size=4096)
    process.allocate(0x1000, 4000, device=process.gpu)
    process.launch()
    assert "invalid_copy" in columns(report_of(finish(tmp_path, process))["findings"], "kind")


def test_launches_of_nothing_are_left_out_with_a_warning(tmp_path):
    process = WithGraph(COPY)
    process.node(2**40, COPY)
    process.launch()
    process.launch(graph=8)
    process.record("graph_end", graph=7)
    process.launch()
    assert columns(dump(finish(tmp_path, process)), "event") == ["copy"]
    assert "some graph launches of process 100 are left out" in warnings(tmp_path)


def test_a_small_file_stands_for_no_more_events_than_the_limit(tmp_path):
    """Idle nodes count against it too, and take little time."""
    nodes, launches = 20_000, 5_000
    process = WithGraph(COPY, *[0] * (nodes - 1))
    for _ in range(launches):
        process.launch()
    report = report_of(finish(tmp_path, process))
    assert report["copies"]["count"] == (2**25 + 4096 * launches) // nodes
    assert "more than 4096 events each" in " ".join(report["health"]["warnings"])
    tool("check", tmp_path, "--max-peak", "1G", status=2)


def test_a_trace_of_the_first_release_keeps_its_notes(tmp_path):
    process = Process()
    process.allocate(0x1000, 8, device=process.device())
    process.record("note", kind=1, text="cuGraphLaunch")
    process.record("note", kind=15, text="cuMemAllocAsync")
    result = tool("report", finish(tmp_path, process))
    assert "what a graph copies is in no total" in result.stdout + result.stderr
    assert columns(report_of(tmp_path)["incomplete"], "kind") == ["graph"]
