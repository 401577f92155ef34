"""torch.profiler traces that are untidy, damaged, cut short or past a limit."""

import gzip
import json
import zlib

import pytest
from harness import assert_refused, by_device, columns, functions, json_lines, report_of, tool
from kineto_writer import document, memory, operator, training

TEXT = json.dumps(document(training()), indent=1).encode()
UNTIDY = {
    "crlf": TEXT.replace(b"\n", b"\r\n"),
    "one line": json.dumps(document(training()), separators=(",", ":")).encode(),
    "mark": b"\xef\xbb\xbf\n" + TEXT,
    "utf-16-le": f"\ufeff{TEXT.decode()}".encode("utf-16-le"),
    "utf-16-be": f"\ufeff{TEXT.decode()}".encode("utf-16-be"),
    "gzip": gzip.compress(TEXT),
    "zeros after": TEXT + bytes(100_000),
    "stray bytes": TEXT.replace(b'"args": {', b'"args": {"note": "\xff\x00\x1b\n\t\xc3", "x": [{"Bytes": 1}],')
    .replace(b"],}", b"]}"),
}


def read(tmp_path, data, status=0):
    (tmp_path / "input").write_bytes(data)
    return tool("dump", "--json", tmp_path / "input", status=status)


def encode(events):
    return json.dumps(document(events)).encode()


@pytest.mark.parametrize("change", UNTIDY)
def test_untidy_files_read_as_clean_ones(tmp_path, change):
    clean, untidy = read(tmp_path, TEXT), read(tmp_path, UNTIDY[change])
    assert (untidy.stdout, untidy.stderr) == (clean.stdout, "") and clean.stdout


def test_a_name_may_hold_any_bytes(tmp_path):
    text = encode([operator("NAME", 1, 5), memory(2, 0x10, 512, 512)]).replace(b"NAME", b"a\xff\x01b\\u001b")
    assert functions(json_lines(read(tmp_path, text).stdout)[-1]) == ["a\ufffd b\x1b"]
    assert "\x1b" not in tool("report", tmp_path / "input").stdout


@pytest.mark.parametrize("flaw", [b'"a "quoted" name"', b'"C:\\work"', b"nan", b"[1, 2", b"", b'"open'])
@pytest.mark.parametrize("padding", [0, 65_300])
def test_an_event_that_is_no_json_is_skipped(tmp_path, flaw, padding):
    events = [operator("a", 1, 1, x="x" * padding), operator("b", 2, 1, y="FLAW"), operator("c", 3, 1)]
    text = json.dumps(document(events + training(), distributedInfo={"rank": 4})).encode()
    result = read(tmp_path, text.replace(b'"FLAW"', flaw))
    assert "skipped 1 event that is no valid JSON, at byte" in result.stderr
    assert result.stdout == read(tmp_path, text).stdout


@pytest.mark.parametrize("how", ["plain", "gzip", "zeros"])
def test_a_cut_file_gives_what_came_before(tmp_path, how):
    text = encode([memory(count, 16 * count, 512, 512 * count) for count in range(1, 6)])
    cut = text[: text.rindex(b"2560") + 2]
    if how == "gzip":
        packer = zlib.compressobj(wbits=31)
        cut = packer.compress(cut) + packer.flush(zlib.Z_SYNC_FLUSH)
    assert "is cut short" in read(tmp_path, cut + bytes(5 << 20) * (how == "zeros")).stderr
    report = report_of(tmp_path / "input")
    assert by_device(report, "peak_allocated") == {0: (2048,)} and "incomplete" in columns(report["findings"], "kind")


def test_a_second_trace_in_one_file_is_told(tmp_path):
    assert "skipped what follows the JSON" in read(tmp_path, TEXT + b"\n" + TEXT).stderr


def test_the_memory_of_another_kind_of_device_is_told(tmp_path):
    assert "neither CUDA's nor ROCm's" in read(tmp_path, encode([memory(1, 16, 512, 512, Device_Type=13)])).stderr


REFUSED = {
    "cut short before traceEvents": lambda: TEXT[: TEXT.index(b"totalGlobalMem")],
    "not a trace": lambda: b'{"traceEvents": [{"ph": "X", "name": "paint", "ts": 1, "dur": 2}]}',
    "nests more than 1000 deep": lambda: TEXT.replace(b'"args": {', b'"args": ' + b"[" * 10**6, 1),
    "longer than the limit of 4 MiB": lambda: TEXT.replace(b"load", b"x" * (5 << 20), 1),
    "more than 65536 threads": lambda: encode([operator("a", 1, 1, tid=tid) for tid in range(65537)]),
    "more than 4096 pairs": lambda: encode([memory(1, 16, 512, 512, pid=pid) for pid in range(4097)]),
}


@pytest.mark.parametrize("words", REFUSED)
def test_refusals(tmp_path, words):
    assert_refused(read(tmp_path, REFUSED[words](), 2), words)


def test_a_deep_stack_is_cut(tmp_path):
    events = [operator(f"op{depth}", depth, 10_000 - 2 * depth) for depth in range(2000)]
    allocation = json_lines(read(tmp_path, encode([*events, memory(5000, 0x10, 512, 512)])).stdout)[-1]
    assert len(allocation["stack"]) == 256
