"""Shows who holds the GPU's memory, and who moved it.

Under `gpumemtrace run`, these name the parts of a program in its trace. Otherwise they do nothing.
"""

from . import _library
from ._annotations import Region, label, mark, region
from ._report import report

__all__ = ["Region", "label", "mark", "region", "report"]

if _library.annotate is not None:
    from . import _notebook

    _notebook.name_cells()
