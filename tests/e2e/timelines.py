"""Export a timeline and read it back, and lay one out from its definition."""

import sqlite3
from contextlib import closing

from harness import tool


def timeline(path, folder, *options):
    """The bytes of allocations.json, the rows of elements.db, and what went to stderr."""
    notes = tool("export", "timeline", path, "-o", folder / "timeline", *options).stderr
    with closing(sqlite3.connect(folder / "timeline/elements.db")) as database:
        rows = database.execute("SELECT * FROM allocs ORDER BY idx").fetchall()
    return (folder / "timeline/allocations.json").read_bytes(), rows, notes


def lay_out(moves, older=0):
    """The records of allocations.json by the rules of docs/outputs.md, followed to the letter.

    A move is (name, size) for an allocation, and (name, None) for a free. The first `older` take no step.
    """
    records, pile, step = [], {}, 0

    def point(record, at, offset):
        record["timesteps"].append(at)
        record["offsets"].append(offset)

    for name, size in moves:
        if size is not None:
            record = {"elem": len(records), "timesteps": [], "offsets": [], "size": size, "color": len(records)}
            point(record, step, sum(other["size"] for other in pile.values()))
            records.append(record)
            pile[name] = record
            step += len(records) > older
            continue
        above = list(pile.values())[list(pile).index(name) + 1:]
        leaving = pile.pop(name)
        point(leaving, step, leaving["offsets"][-1])
        for record in above:
            point(record, step, record["offsets"][-1])
            point(record, step + 3, record["offsets"][-1] - leaving["size"])
        step += 4 if above else 1
    for record in pile.values():
        point(record, step, record["offsets"][-1])
    return records
