"""Where the command and the library that were installed with this package are."""

import os
import sys

# Links are not followed, since a build tree's package is a link to the source.
_PACKAGE = os.path.dirname(os.path.abspath(__file__))

# pip puts the installed tree inside the package, which has two folders after `pip install -e`.
# CMake puts the package in the tree's lib/gpumemtrace/python/.
_TREES = [folder for folder in sys.modules["gpumemtrace"].__path__ if os.path.isdir(os.path.join(folder, "bin"))]
PREFIX: str = os.path.abspath(_TREES[0] if _TREES else os.path.join(_PACKAGE, "../../../.."))

COMMAND: str = os.path.join(PREFIX, "bin", "gpumemtrace")
LIBRARY: str = os.path.join(PREFIX, "lib", "libgpumemtrace.so")
