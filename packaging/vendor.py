"""Copy the libraries that an installed tree needs out of a conda environment, with their licences.

usage: vendor.py ENVIRONMENT TREE LICENCES

Each stays a shared library that a user can replace. It gets a name of its own, so that the loader never takes it for
the one that a program, or a GPU vendor's runtime, asks for, and never takes theirs for ours.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

GLIBC = ("ld-linux", "libc.so", "libdl.so", "libm.so", "libpthread.so", "librt.so")
FONT = "fonts/DejaVuSans.ttf"
GPL_3 = Path("/usr/share/common-licenses/GPL-3")
# conda-forge keeps the licence of these with another package of the same recipe.
LICENSED_AS = {"libfreetype6": "freetype"}

NOTICE = """This wheel holds these works of others, as conda-forge built them. Their licences are in the folders here.

Each library is a separate shared file under gpumemtrace/lib/gpumemtrace/, changed only in its name, the names of the
libraries that it needs, and its search path. You may replace it with another build of the same interface.
A copyleft package's folder has conda-forge's recipe, with the address and checksum of its source, and its patches.

Portions of this software are copyright (c) The FreeType Project (www.freetype.org), used under the FreeType License.
The command includes the demangler of GCC's libsupc++, under the GCC Runtime Library Exception.
"""


def patchelf(file: Path, *options: str) -> str:
    return subprocess.run(["patchelf", *options, file], check=True, stdout=subprocess.PIPE, text=True).stdout


def private_name(name: str) -> str:
    return name.replace(".so", "-gpumemtrace.so", 1)


class Vendor:
    def __init__(self, environment: Path, tree: Path) -> None:
        self.environment = environment.resolve()
        self.folder = tree / "lib/gpumemtrace/vendor"
        self.copies: dict[Path, Path] = {}  # From where each file came.

    def copy(self, source: str, target: Path) -> None:
        self.copies[target] = (self.environment / source).resolve().relative_to(self.environment)
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(self.environment / source, target)

    def add_library(self, name: str, target: Path) -> None:
        if target not in self.copies:
            self.copy(f"lib/{name}", target)
            patchelf(target, "--set-soname", private_name(name))
            self.add_needs(target, "$ORIGIN" if target.parent == self.folder else "$ORIGIN/vendor")

    def add_needs(self, file: Path, search_path: str) -> None:
        for name in patchelf(file, "--print-needed").split():
            if not name.startswith(GLIBC):
                self.add_library(name, self.folder / private_name(name))
                patchelf(file, "--replace-needed", name, private_name(name))
        patchelf(file, "--set-rpath", search_path)

    def add_licence(self, package: dict[str, Any], folder: Path) -> None:
        kept = self.environment / "info" / LICENSED_AS.get(package["name"], package["name"])
        if package["license"] == "blessing":  # SQLite is in the public domain.
            return
        shutil.copytree(kept / "licenses", folder)
        if "GPL" in package["license"]:
            shutil.copytree(kept / "recipe", folder / "recipe")
        if "LGPL-3" in package["license"]:  # It is a list of additions to the GPL, and asks for both texts.
            shutil.copyfile(GPL_3, folder / "COPYING-GPLV3")

    def add_licences(self, folder: Path) -> None:
        notice, unowned = NOTICE, set(self.copies)
        for record in sorted(self.environment.glob("conda-meta/*.json")):
            package = json.loads(record.read_text())
            files = {copy for copy in unowned if str(self.copies[copy]) in package["files"]}
            if files:
                unowned -= files
                self.add_licence(package, folder / package["name"])
                names = ", ".join(sorted(file.name for file in files))
                notice += f"\n{package['name']} {package['version']}, build {package['build']}: {package['license']}\n"
                notice += f"    {names}\n"
        if unowned:
            sys.exit(f"vendor.py: no package, and so no licence, is known for {min(unowned).name}")
        (folder / "NOTICE").write_text(notice)


def main() -> None:
    environment, tree, licences = map(Path, sys.argv[1:])
    vendor = Vendor(environment, tree)
    vendor.add_needs(tree / "bin/gpumemtrace", "$ORIGIN/../lib/gpumemtrace/vendor")
    # These two are opened by their paths: see cairo_library.c and preload/unwind.c.
    vendor.add_library("libcairo.so.2", vendor.folder / private_name("libcairo.so.2"))
    vendor.add_library("libunwind.so.8", vendor.folder.parent / "libunwind.so.8")
    vendor.copy(FONT, vendor.folder / FONT)
    vendor.add_licences(licences)


if __name__ == "__main__":
    main()
