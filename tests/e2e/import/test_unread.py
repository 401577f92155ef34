"""Other profilers' files are known by name, and refused with a next step."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from formats import sample
from harness import dependency, dump, refusal, run, tool

RUN, DATABASE = "gpumemtrace run", "results.db"
TIMELINE = """{ "traceEvents":[{}
,{"args":{"name":"CPU HIP API"},"ph":"M","pid":2,"name":"process_name"}
,{"ph":"X","name":"hipMemcpy","pid":"2","tid":"7","ts":"1","dur":"2","args":{"Name":"hipMemcpy"}}
]}"""
TEXTS = {
    "rocprofv3 json": ('{"rocprofiler-sdk-tool":[{"metadata":{"pid":7}}]}', "rocprofv3", RUN),
    "rocprofv3 copies": ('"Kind","Direction","Correlation_Id"\n"MEMORY_COPY",1,1\n', "rocprofv3", RUN),
    "rocprofv3 calls": ('"Domain","Function","Process_Id","Thread_Id","Correlation_Id"\n', "rocprofv3", RUN),
    "rocprofv3 stats": ('"Name","Calls","TotalDurationNs","AverageNs","MinNs","MaxNs","StdDev"\n', "rocprofv3", RUN),
    "rocprof json": (TIMELINE, "rocprof's timeline", DATABASE),
    "rocprof json, indented": (json.dumps(json.loads(TIMELINE), indent=2), "rocprof's timeline", DATABASE),
    "rocprof csv": ('Index,KernelName,gpu-id\n0,"add",4\n', "rocprof's CSV", DATABASE),
    "rocprof csv, from a spreadsheet": ('"Index";"KernelName"', "rocprof's CSV", DATABASE),
    "rocprof stats": ('"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n', "rocprof's CSV", DATABASE),
    "trace plot": ('\n<!DOCTYPE html>\n<script>\nlet alloc_data = {"actions": [0]}', "plot of 2023", "pickle"),
    "segment plot": ('<!DOCTYPE html>\n<script>\nlet trace_data = {"string_table": []}', "plot of 2023", "pickle"),
    "web archive": ("From: <Saved by Blink>\r\nMIME-Version: 1.0\r\n", "web archive", "HTML"),
}


def assert_named(path, name, step):
    what, next_step = refusal("report", path).split("; ")
    assert name in what and step in next_step


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", TEXTS)
def test_texts(tmp_path, kind, encoding):
    text, name, step = TEXTS[kind]
    (tmp_path / "file").write_text(text, encoding)
    assert_named(tmp_path / "file", name, step)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("table, name", [
    ("StringIds", "Nsight Systems"), ("CUPTI_ACTIVITY_KIND_MEMCPY", "Nsight Systems"),
    ("rocpd_string_0000_63ce", "rocprofv3"), ("students", "an SQLite database")])
def test_databases(tmp_path, table, name, pack):
    path = tmp_path / "results.db"
    with closing(sqlite3.connect(path)) as connection:
        others = "".join(f"CREATE TABLE ENUM_{k} (id, name);" for k in range(200))
        connection.executescript(f"BEGIN; {others} CREATE TABLE {table} (id); COMMIT")
    path.write_bytes(pack(path.read_bytes()))
    assert_named(path, name, RUN)


def test_the_device_memory_profile_of_real_jax(tmp_path):
    script = "import jax; kept = jax.numpy.ones(9); jax.profiler.save_device_memory_profile('memory.prof')"
    run([dependency("jax-cuda") / "bin/python", "-c", script], env={"JAX_PLATFORMS": "cpu"}, cwd=tmp_path)
    assert_named(tmp_path / "memory.prof", "JAX's device memory profile", RUN)


@pytest.mark.parametrize("verb, name", [
    ("export pprof", "output of gpumemtrace"), ("export sqlite", "output of gpumemtrace"),
    ("html", "output of gpumemtrace"), ("export speedscope", "speedscope"), ("export perfetto", "Perfetto")])
def test_our_own_outputs(tmp_path, verb, name):
    tool(*verb.split(), sample("torch"), "-o", tmp_path / "file")
    assert_named(tmp_path / "file", name, "the trace that it was made from")


def test_our_own_dump(tmp_path):
    (tmp_path / "file").write_text(tool("dump", "--json", sample("torch")).stdout)
    assert_named(tmp_path / "file", "output of gpumemtrace", "the trace that it was made from")


def test_wherever_a_trace_is_taken(tmp_path):
    path = tmp_path / "report1.nsys-rep"
    path.write_bytes(b"NVIDIA Tegra Profiler Report 2024@5@1.\0\1\2")
    for command in ["dump", path], ["report", tmp_path], ["diff", path, sample("torch")]:
        assert f"{path}: this is an Nsight Systems report" in refusal(*command)
    shutil.copy(sample("rocprof"), tmp_path)
    assert dump(tmp_path) == dump(sample("rocprof"))


def test_a_mention_is_not_enough(tmp_path):
    text = "loaded librocprofiler-sdk-tool.so\nKind Correlation_Id\n" + sample("rocprof").read_text()
    (tmp_path / "log").write_text(text)
    assert dump(tmp_path / "log") == dump(sample("rocprof"))
