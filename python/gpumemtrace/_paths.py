"""Where the command and the library that were installed with this package are."""

import os

# Links are not followed, since a build tree's package is a link to the source.
_PACKAGE = os.path.dirname(os.path.abspath(__file__))

# A wheel has the installed tree inside the package. CMake puts the package in the tree's lib/gpumemtrace/python/.
_IS_WHEEL = os.path.isdir(os.path.join(_PACKAGE, "bin"))
PREFIX: str = _PACKAGE if _IS_WHEEL else os.path.normpath(os.path.join(_PACKAGE, "../../../.."))

COMMAND: str = os.path.join(PREFIX, "bin", "gpumemtrace")
LIBRARY: str = os.path.join(PREFIX, "lib", "libgpumemtrace.so")
