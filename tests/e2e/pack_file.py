"""Packed traces, written and taken apart from docs/pack.md alone."""

import ctypes
import struct

from trace_writer import varint

SKIPPABLE = 0x184D2A5A
HEADER = struct.pack("<II", SKIPPABLE, 19) + b"gpumemtrace pack 1\n"
WORD = 2**64


def text(value):
    return value.encode() + b"\0"


def column(name, kind, values):
    """Equal values take no planes, and any others take all eight."""
    values = [value % WORD for value in values]
    base, width = (values[0], 0) if len(set(values)) == 1 else (0, 8)
    planes = bytes(value >> 8 * plane & 255 for plane in range(width) for value in values)
    return text(name) + text(kind) + varint(0) + varint(base) + varint(0) + varint(width) + planes


def content(place, table, rows):
    texts, columns = {}, b""
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        if any(isinstance(value, str) for value in values):
            numbers = [texts.setdefault(value, len(texts) + 1) if value else 0 for value in values]
            columns += column(name, "text", numbers)
        else:
            signed = name.endswith("device") or name in ("status", "pid", "parent", "rank", "ordinal")
            columns += column(name, "signed" if signed else "unsigned", [value or 0 for value in values])
    return varint(place) + text(table) + varint(len(rows)) + varint(len(texts)) + b"".join(map(text, texts)) + columns


def block(data):
    """A frame that stores `data` as it is, with no checksum, so that a fuzzer can change it."""
    assert len(data) <= 128 << 10
    frame = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data)) + (len(data) << 3 | 1).to_bytes(3, "little") + data
    return struct.pack("<III", SKIPPABLE, 4, len(frame)) + frame


def build(*tables):
    """A file from (table, rows) pairs."""
    return HEADER + b"".join(block(content(place, *table)) for place, table in enumerate([*tables, ("end", [])]))


def split(data):
    """Each block's place in the file, and its content."""
    zstd = ctypes.CDLL("libzstd.so.1")
    offset = len(HEADER)
    while offset < len(data):
        _, skipped, size = struct.unpack_from("<III", data, offset)
        frame = data[offset + 8 + skipped:][:size]
        length = zstd.ZSTD_getFrameContentSize(frame, ctypes.c_size_t(size))
        target = ctypes.create_string_buffer(length)
        assert zstd.ZSTD_decompress(target, ctypes.c_size_t(length), frame, ctypes.c_size_t(size)) == length
        yield offset, target.raw
        offset += 8 + skipped + size
