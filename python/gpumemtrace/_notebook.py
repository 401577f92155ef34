"""Makes each cell of IPython, and so of Jupyter, a region, and the file of its frames."""

from __future__ import annotations

import sys
from typing import Any

from . import _library, _regions


def _name_file(file: str, number: int) -> None:
    assert _library.annotate is not None
    _library.annotate(_library.CELL, _library.encode(file), None, number)


def name_cells() -> None:
    """Does nothing outside IPython."""
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    shell = get_shell() if get_shell else None
    if shell is None:
        return
    numbers: list[int] = []  # A cell can run others, as %%capture does. They are part of it.

    # The history grows by one just after pre_run_cell. When execution_count does depends on the release.
    def begin(info: Any = None, is_stored: bool = False) -> None:
        numbers.append(numbers[-1] if numbers else len(shell.history_manager.input_hist_raw) - is_stored)
        _regions.set_base(f"cell {numbers[-1]}")
        if info is not None and hasattr(shell.compile, "get_code_name"):
            code = getattr(info, "transformed_cell", None) or info.raw_cell
            _name_file(shell.compile.get_code_name(info.raw_cell, code, numbers[-1]), numbers[-1])

    def end(result: Any = None) -> None:
        del numbers[-1:]
        _regions.set_base(f"cell {numbers[-1]}" if numbers else None)

    for file, number in getattr(shell.compile, "_filename_map", {}).items():  # The cells so far.
        _name_file(file, number)
    shell.events.register("pre_run_cell", begin)
    shell.events.register("post_run_cell", end)
    if shell.displayhook.exec_result is not None:  # A cell is importing us.
        begin(is_stored=True)
