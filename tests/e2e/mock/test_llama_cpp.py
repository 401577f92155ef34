"""llama.cpp's CUDA build runs on the mock, and the trace has the buffers that its own log names."""

import math
import re
import struct

import pytest
from harness import MIB, dependency, tool, trace

pytestmark = pytest.mark.plain_library("it loads its backends with a C++ library of its own")

WIDTH, HIDDEN, WORDS, LAYERS = 2048, 5632, 32000, 8
GGUF_UINT32, GGUF_FLOAT32, GGUF_STRING = 4, 6, 8
SETTINGS = {
    "general.architecture": "llama",
    "tokenizer.ggml.model": "none",
    "llama.vocab_size": WORDS,
    "llama.context_length": 2048,
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": HIDDEN,
    "llama.block_count": LAYERS,
    "llama.attention.head_count": 16,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
}
LAYER = {
    **dict.fromkeys(["attn_norm", "ffn_norm"], (WIDTH,)),
    **dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (WIDTH, WIDTH)),
    **dict.fromkeys(["ffn_gate", "ffn_up"], (WIDTH, HIDDEN)),
    "ffn_down": (HIDDEN, WIDTH),
}
SHAPES = {
    **dict.fromkeys(["token_embd", "output"], (WIDTH, WORDS)),
    "output_norm": (WIDTH,),
    **{f"blk.{layer}.{name}": shape for layer in range(LAYERS) for name, shape in LAYER.items()},
}


def text(words):
    return struct.pack("<Q", len(words)) + words.encode()


def setting(value):
    if isinstance(value, str):
        return struct.pack("<I", GGUF_STRING) + text(value)
    if isinstance(value, float):
        return struct.pack("<If", GGUF_FLOAT32, value)
    return struct.pack("<II", GGUF_UINT32, value)


def write_model(path):
    """A GGUF file whose weights are a hole: matrices of 16-bit zeros, and vectors of 32-bit ones."""
    header = b"GGUF" + struct.pack("<IQQ", 3, len(SHAPES), len(SETTINGS))
    header += b"".join(text(name) + setting(value) for name, value in SETTINGS.items())
    offset = 0
    for name, shape in SHAPES.items():
        is_matrix = len(shape) == 2
        header += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, is_matrix, offset)
        offset += math.prod(shape) * (2 if is_matrix else 4)
    with open(path, "wb") as file:
        file.write(header)
        file.truncate(len(header) + -len(header) % 32 + offset)


def test_its_buffers_are_those_of_its_log(tmp_path):
    bench = dependency("llama-cpp") / "bin/llama-bench"
    write_model(tmp_path / "model.gguf")
    options = "--model model.gguf --n-gpu-layers 99 --n-prompt 256 --n-gen 8 --repetitions 1 --verbose".split()
    traced = trace([bench, *options], tmp_path, card="h100")
    assert "gpumemtrace mock:" not in traced.stderr and re.search(r"\| CUDA .* tg8 ", traced.stdout)

    logged = re.findall(r"CUDA0 +(model|KV|compute) buffer size = +([\d.]+) MiB", traced.stderr)
    assert {kind for kind, _ in logged} == {"model", "KV", "compute"}
    allocated = [event for event in traced.events if event["event"] == "allocate" and event["memory"] == "device"]
    assert {size for _, size in logged} <= {f"{event['size'] / MIB:.2f}" for event in allocated}

    assert any(event["in_graph"] for event in traced.events), "it replays a graph for each token"
    assert "graph" not in tool("report", traced.folder).stderr and traced.report()["incomplete"] == []
