"""The hook tables, hooks/VENDOR/table.h and left_out.h, as the compiler reads them.

Every list macro of table.h whose name ends in HOOKS is a table of wrapped functions, and every list macro of
left_out.h has rows X(name, "reason").
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from harness import SOURCE, dump, executable, run

NOTE_OF_A_CALL = 1
CLASSES = ("ALLOCATES", "FREES", "COPIES", "MAPS", "MANAGES", "CHARGES", "LOOKS_UP", "UNSEEN", "WATCHES")


@dataclass(frozen=True)
class Hook:
    name: str
    traits: frozenset  # The names from `enum hook_trait`.
    lists: frozenset  # The list macros that hold the row.

    @property
    def kind(self):
        return next(name for name in CLASSES if name in self.traits)

    @property
    def records(self):
        """Whether a call can leave a record that has this name in `hooked`."""
        return self.kind not in ("LOOKS_UP", "UNSEEN", "WATCHES")


def expand(header, suffix):
    """(list macro, name, the rest of the row) for each row of each list in `header` that ends with `suffix`."""
    lists = re.findall(rf"^#define (\w*{suffix})\(X\)", header.read_text(), re.MULTILINE)
    source = f'#include "{header}"\n#define ROW(name, ...) @row name __VA_ARGS__ @end\n'
    source += "".join(f'@list "{name}" {name}(ROW)\n' for name in lists)
    text = run([executable("cc"), "-E", "-P", "-I", SOURCE, "-I", SOURCE / "include", "-"], input=source).stdout
    for part in text.split("@list")[1:]:
        for name, rest in re.findall(r"@row\s+(\w+)(.*?)@end", part, re.DOTALL):
            yield part.split('"')[1], name, rest


@lru_cache(maxsize=None)
def hooks(vendor):
    """{name: Hook} for "cuda" or "rocm"."""
    traits, lists = {}, {}
    for macro, name, rest in expand(SOURCE / "hooks" / vendor / "table.h", "HOOKS"):
        traits[name] = frozenset(re.findall(r"\w+", rest.split(",")[0]))
        lists.setdefault(name, set()).add(macro)
    assert traits
    return {name: Hook(name, traits[name], frozenset(lists[name])) for name in traits}


@lru_cache(maxsize=None)
def left_out(vendor):
    """{name: reason}"""
    header = SOURCE / "hooks" / vendor / "left_out.h"
    rows = expand(header, "") if header.exists() else []
    return {name: "".join(re.findall(r'"([^"]*)"', rest)) for _, name, rest in rows}


def exported_functions(library):
    symbols = run([executable("nm"), "--dynamic", "--defined-only", library]).stdout
    return set(re.findall(r" [TWi] (\w+)", symbols))


def unaccounted(vendor, library, pattern):
    """What `library` exports under a name that has `pattern`, and is neither wrapped nor left out."""
    names = {name for name in exported_functions(library) if re.search(pattern, name)}
    assert names & hooks(vendor).keys(), f"{pattern} matches nothing that is wrapped"
    return sorted(names - hooks(vendor).keys() - left_out(vendor).keys())


def names_seen(traced):
    """The wrapped functions that a trace shows to have been called: in a record, or named as a blind spot."""
    records = dump(traced.folder, "--raw")
    return {
        record["text"]
        for record in records
        if record["record"] == "name" or (record["record"] == "note" and record["kind"] == NOTE_OF_A_CALL)
    }
