"""Makes each cell of IPython, and so of Jupyter, a region."""

from __future__ import annotations

import sys
from typing import Any

from . import _regions


def name_cells() -> None:
    """Does nothing outside IPython."""
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    shell = get_shell() if get_shell else None
    if shell is None:
        return
    names: list[str] = []  # A cell can run others, as %%capture does. They are part of it.

    # The history grows by one just after pre_run_cell. When execution_count does depends on the release.
    def begin(info: Any = None, is_stored: bool = False) -> None:
        names.append(names[-1] if names else f"cell {len(shell.history_manager.input_hist_raw) - is_stored}")
        _regions.set_base(names[-1])

    def end(result: Any = None) -> None:
        del names[-1:]
        _regions.set_base(names[-1] if names else None)

    shell.events.register("pre_run_cell", begin)
    shell.events.register("post_run_cell", end)
    if shell.displayhook.exec_result is not None:  # A cell is importing us.
        begin(is_stored=True)
