"""How fast `export sqlite` writes, against SQLite's own way to load the same rows."""

import shutil
from pathlib import Path

from frame import TOOL, Pair, Row, Unavailable, Words, command, run
from workload import ON_GPU, cost, tracing


def against_import(folder: Path) -> Pair:
    if not shutil.which("sqlite3"):
        raise Unavailable("sqlite3")
    exported, imported = folder / "exported.db", folder / "imported.db"
    cost([ON_GPU, "--events", "500000"], tracing(folder / "trace"))
    export: Words = [TOOL, "export", "sqlite", folder / "trace", "-o", exported]
    run(export)

    # The shell gets the same tables, and the same freedom from the journal.
    steps = ["PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF", run(["sqlite3", exported, ".schema"])]
    for table in run(["sqlite3", exported, "SELECT name FROM sqlite_master WHERE type = 'table'"]).split():
        run(["sqlite3", "-csv", exported, f".once '{folder / table}.csv'", f"SELECT * FROM {table}"])
        steps.append(f".import --csv '{folder / table}.csv' {table}")
    return Pair(
        command(export, before=exported.unlink),
        command(["sqlite3", "-bail", imported, *steps], before=lambda: imported.unlink(missing_ok=True)),
    )


ROWS = [
    Row("export-sqlite", "500,000 events, against sqlite3 .import", against_import, {"time": 2, "cpu": None}, 3),
]
